// A multilevel logistic regression on cells, eta = Z u, for any formula.
//
// The posterior is exact. NUTS moves in coordinates that a pilot fit has made nearly standard
// normal; docs/sampler.md derives them. Effect j is u[j] = s[j] a[j], with a[j] standard normal.
// The many small effects ("low") come first, each by itself. The few large ones ("top") follow
// in blocks, each block jointly and given all that came before.
//
// Every long vector here is stored as an array of doubles under `stanc --O1`. One unsupported
// call would undo that for all that it touches; a test checks it.
functions {
  #include functions/coordinates.stan
}
data {
  #include data/coordinates.stan
  #include data/likelihood.stan
}
transformed data {
  int n_low = n_single + n_slope;
  vector[n_cell] ones = rep_vector(1, n_cell);
  matrix[n_top, n_top] parent_matrix = identity_matrix(n_top)[top_parent];
}
parameters {
  vector[n_scale] z_scale;
  vector[n_correlation] z_correlation;
  vector[n_single] z_single;
  vector[n_slope] z_slope;
  vector[n_top] z_top;
}
transformed parameters {
  vector[n_scale] sigma;  // signed: only its size means anything
  vector[n_correlation] rho;
  vector[n_low + n_top] u;
  real log_jacobian;  // of (sigma, rho, a), up to a constant
  real log_prior;  // of a, given rho, and of rho
  {
    vector[n_scale] tau = scale_shift + scale_stretch .* z_scale;
    sigma = scale_unit .* sinh(tau);
    vector[n_correlation] unit_rho = tanh(correlation_shift + correlation_stretch .* z_correlation);
    rho = correlation_floor + 0.5 * (1 - correlation_floor) .* (1 + unit_rho);
    log_jacobian = sum(log(cosh(tau))) + sum(log(1 - square(unit_rho)));
    log_prior = dot_product(correlation_eta - 1, log(1 - square(rho)));

    vector[n_top] top_pull = top_base_pull;
    if (n_single > 0) {
      vector[n_single] s = sigma[single_scale];
      vector[n_single] kept = kept_share(s, single_precision);
      vector[n_single] a = around_cavity(z_single, s, kept, single_pull);
      u[1 : n_single] = s .* a;
      log_jacobian += sum(log(kept));
      log_prior += -0.5 * dot_self(a);

      if (n_slope > 0) {
        // A slope is its regression on its intercept, plus an independent innovation.
        vector[n_slope] slope_s = sigma[slope_scale];
        vector[n_slope] slope_rho = rho[slope_correlation];
        vector[n_slope] expected = slope_s .* slope_rho .* a[slope_intercept];
        vector[n_slope] rest_s = slope_s .* sqrt(1 - square(slope_rho));
        vector[n_slope] rest_kept = kept_share(rest_s, slope_precision);
        vector[n_slope] rest_pull = slope_pull - slope_precision .* expected;
        vector[n_slope] innovation = around_cavity(z_slope, rest_s, rest_kept, rest_pull);
        u[n_single + 1 : n_low] = expected + rest_s .* innovation;
        real log_rest = 0.5 * sum(log(1 - square(slope_rho)));
        log_jacobian += sum(log(rest_kept)) + log_rest;
        log_prior += -0.5 * dot_self(innovation) - log_rest;
      }
      if (n_summary > 0) {
        vector[n_low] u_low = u[1 : n_low];
        vector[n_summary] summaries = csr_matrix_times_vector(n_summary, n_low, summary_value,
                                                              summary_column, summary_start, u_low);
        top_pull = top_base_pull - summary_pull * summaries;
      }
    }

    if (n_top > 0) {
      vector[n_top] top_rho = rho[top_correlation];
      // The scale of an AR(1) term is that of its innovations.
      vector[n_top] top_s = (top_fixed_sd + top_has_scale .* sigma[top_scale])
                            .* inv_sqrt(1 - top_is_ar1 .* square(top_rho));
      // Each effect has a correlation of rho^gap with its parent, or of zero with nothing.
      vector[n_top] link = (top_gap_is_odd .* top_rho + top_gap_is_even)
                           .* exp(top_half_gap .* log(square(top_rho) + 1e-300));
      vector[n_top] sharpness = inv(1 - square(link));
      vector[n_top] tie = link .* sharpness;
      vector[n_top] top_a;
      for (b in 1 : n_block) {
        int first = block_start[b];
        int last = block_start[b + 1] - 1;
        int k = last - first + 1;
        vector[k] block_s = top_s[first : last];
        vector[k] pull = top_pull[first : last];
        if (b > 1) {
          pull = pull - top_precision[first : last, 1 : first - 1]
                        * u[n_low + 1 : n_low + first - 1];
        }
        matrix[k, k] m = top_precision[first : last, first : last] .* (block_s * block_s');
        if (block_is_linked[b]) {
          matrix[k, k] ties = diag_pre_multiply(tie[first : last],
                                                parent_matrix[first : last, first : last]);
          vector[k] own = sharpness[first : last] + ties' * link[first : last];
          m = m + diag_pre_multiply(own, identity_matrix(k)) - ties - ties';
        } else {
          m = m + identity_matrix(k);
        }
        matrix[k, k] c = cholesky_decompose(m);
        vector[k] block_a = mdivide_left_spd(m, block_s .* pull + c * z_top[first : last]);
        top_a[first : last] = block_a;
        u[n_low + first : n_low + last] = block_s .* block_a;
        log_jacobian += -sum(log(diagonal(c)));
      }
      log_prior += 0.5 * (sum(log(sharpness))
                          - dot_product(sharpness, square(top_a - link .* top_a[top_parent])));
    }
  }
}
model {
  target += log_jacobian + log_prior;
  if (scale_df > 0) {
    target += -0.5 * (scale_df + 1) * sum(log(1 + square(sigma / scale_width) / scale_df));
  } else {
    target += -0.5 * dot_self(sigma / scale_width);
  }

  vector[n_inner] inner_sums = csr_matrix_times_vector(n_inner, n_low + n_top, inner_value,
                                                       inner_column, inner_start, u);
  vector[n_middle] middle_sums = csr_matrix_times_vector(n_middle, n_inner, middle_value,
                                                         middle_column, middle_start, inner_sums);
  vector[n_cell] eta = csr_matrix_times_vector(n_cell, n_middle, gather_value, gather_column,
                                               gather_start, middle_sums);
  // Adding a vector keeps stanc from rewriting this as log1p_exp, which is not vectorised.
  target += dot_product(success_sums, u) - dot_product(trials, log(ones + exp(eta)));
}
