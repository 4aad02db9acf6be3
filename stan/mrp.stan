// A multilevel logistic regression on cells, eta = Z u, for any formula.
//
// The posterior is exact. NUTS moves in coordinates that a pilot fit has made nearly standard
// normal; docs/sampler.md derives them. Effect j is u[j] = s[j] a[j], with a[j] standard normal.
// The many small effects ("low") come first, in tiers from coarse to fine, each by itself. The few
// large ones ("top") follow in blocks, each block jointly. All are drawn given those before them.
//
// Every long vector here is stored as an array of doubles under `stanc --O1`. One unsupported
// call would undo that for all that it touches; a test checks it.
functions {
  #include functions/sparse.stan
}
data {
  #include data/coordinates.stan
  #include data/likelihood.stan
}
transformed data {
  vector[n_cell] ones = rep_vector(1, n_cell);
  matrix[n_top, n_top] parent_matrix = identity_matrix(n_top)[top_parent];
  int n_bend = n_scale * n_knot;
  array[n_bend] int bend_scale;
  vector[n_bend] bend_knot;
  for (j in 1 : n_bend) {
    bend_scale[j] = (j - 1) %/% n_knot + 1;
    bend_knot[j] = knots[(j - 1) % n_knot + 1];
  }
  vector[n_bend] bend_size = to_vector(scale_bends');
  vector[n_bend] bend_ones = rep_vector(1, n_bend);
  array[n_bend] int bend_column = linspaced_int_array(n_bend, 1, n_bend);
  array[n_scale + 1] int bend_start = linspaced_int_array(n_scale + 1, 1, n_bend + 1);
}
parameters {
  vector[n_scale] z_scale;
  vector[n_correlation] z_correlation;
  vector[n_low] z_low;
  vector[n_top] z_top;
}
transformed parameters {
  vector[n_scale] sigma;
  vector[n_correlation] rho;
  vector[n_low + n_top] u;
  real log_jacobian;  // of (sigma, rho, a), up to a constant
  real log_prior;  // of a, given rho, and of rho
  {
    vector[n_bend] odds = exp((z_scale[bend_scale] - bend_knot) / bend_width);
    vector[n_bend] more_odds = bend_ones + odds;
    vector[n_scale] bent = csr_matrix_times_vector(n_scale, n_bend, bend_size, bend_column,
                                                   bend_start, log(more_odds));
    vector[n_scale] turned = csr_matrix_times_vector(n_scale, n_bend, bend_size, bend_column,
                                                     bend_start, odds ./ more_odds);
    vector[n_scale] log_sigma = scale_shift + scale_slope .* z_scale + bend_width * bent;
    sigma = exp(log_sigma);
    vector[n_correlation] unit_rho = tanh(correlation_shift + correlation_stretch .* z_correlation);
    rho = correlation_floor + 0.5 * (1 - correlation_floor) .* (1 + unit_rho);
    log_jacobian = sum(log_sigma + log(scale_slope + turned)) + sum(log(1 - square(unit_rho)));
    log_prior = dot_product(correlation_eta - 1, log(1 - square(rho)));

    for (t in 1 : n_tier) {
      int first = tier_start[t];
      int last = tier_start[t + 1] - 1;
      int k = last - first + 1;
      vector[k] s = sigma[low_scale[first : last]];
      vector[k] pull = low_pull[first : last];
      if (tie_start[last + 1] > tie_start[first]) {
        pull = pull - sparse_rows_times(first, last, tie_value, tie_column, tie_start, u);
      }
      vector[k] expected;
      if (tier_is_linked[t]) {
        // A slope is its regression on its intercept, plus an independent innovation.
        array[k] int parent = low_parent[first : last];
        vector[k] slope_rho = rho[low_correlation[first : last]];
        expected = s .* slope_rho .* u[parent] ./ sigma[low_scale[parent]];
        s = s .* sqrt(1 - square(slope_rho));
        pull = pull - low_precision[first : last] .* expected;
      }
      // Non-centred where the data are weak, and centred where they are strong.
      vector[k] kept = inv_sqrt(1 + square(s) .* low_precision[first : last]);
      vector[k] a = kept .* (kept .* s .* pull + z_low[first : last]);
      if (tier_is_linked[t]) {
        u[first : last] = expected + s .* a;
      } else {
        u[first : last] = s .* a;
      }
      log_jacobian += sum(log(kept));
      log_prior += -0.5 * dot_self(a);
    }

    vector[n_top] top_pull = top_base_pull;
    if (n_summary > 0) {
      vector[n_summary] summaries = csr_matrix_times_vector(n_summary, n_low + n_top, summary_value,
                                                            summary_column, summary_start, u);
      top_pull = top_base_pull - summary_pull * summaries;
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
