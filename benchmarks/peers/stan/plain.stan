// The usual non-centred parameterisation, on the same small tables as ours, and written so that
// `stanc --O1` keeps its fast storage too.
data {
  int n_effect;
  int n_scale;
  int n_rho;
  real fixed_sd;
  real scale_df;
  real scale_width;
  real lkj_eta;
  array[n_effect] int scale;  // n_scale + 1 for a fixed effect
  int n_slope;
  array[n_slope] int slope;
  array[n_slope] int slope_intercept;
  array[n_slope] int slope_rho;
  int n_series;
  array[n_series] int series;
  array[n_series] int periods;
  real phi_floor;

  int n_cell;
  int n_middle;
  int n_inner;
  vector[n_cell] trials;
  vector[n_effect] success_sums;
  int n_inner_entry;
  vector[n_inner_entry] inner_value;
  array[n_inner_entry] int inner_column;
  array[n_inner + 1] int inner_start;
  int n_middle_entry;
  vector[n_middle_entry] middle_value;
  array[n_middle_entry] int middle_column;
  array[n_middle + 1] int middle_start;
  int n_gather_entry;
  vector[n_gather_entry] gather_value;
  array[n_gather_entry] int gather_column;
  array[n_cell + 1] int gather_start;
}
transformed data {
  vector[n_cell] ones = rep_vector(1, n_cell);
  array[n_effect] int own_scale;
  vector[n_effect] is_fixed;
  for (j in 1 : n_effect) {
    own_scale[j] = min(scale[j], n_scale);
    is_fixed[j] = scale[j] > n_scale;
  }
  vector[n_effect] prior_precision = is_fixed / square(fixed_sd) + (1 - is_fixed);
  // phi^lag is (odd * phi + even) * (phi^2)^half.
  matrix[n_series, n_series] odd = rep_matrix(0, n_series, n_series);
  matrix[n_series, n_series] even = odd;
  matrix[n_series, n_series] half = odd;
  vector[n_series] gap = rep_vector(0, n_series);
  vector[n_series] has_past = gap;
  for (t in 1 : n_series) {
    has_past[t] = t > 1;
    gap[t] = periods[t] - periods[max(t - 1, 1)];
    for (s in 1 : t) {
      odd[t, s] = (periods[t] - periods[s]) % 2;
      even[t, s] = 1 - odd[t, s];
      half[t, s] = (periods[t] - periods[s]) %/% 2;
    }
  }
}
parameters {
  vector<lower=0>[n_scale] sigma;
  real<lower=phi_floor, upper=1> phi;
  vector<lower=-1, upper=1>[n_rho] rho;
  vector[n_effect] z;
}
transformed parameters {
  vector[n_effect] u;
  {
    // Under --O1, `a = z` would share z's storage, and the assignments below would change z.
    vector[n_effect] a = z + zeros_vector(n_effect);
    if (n_slope > 0) {
      vector[n_slope] tie = rho[slope_rho];
      a[slope] = tie .* z[slope_intercept] + sqrt(1 - square(tie)) .* z[slope];
    }
    if (n_series > 0) {
      real log_square = log(square(phi));
      matrix[n_series, n_series] powers = (odd * phi + even) .* exp(half * log_square);
      vector[n_series] steps = sqrt(1 - has_past .* exp(gap * log_square)) .* z[series];
      a[series] = powers * steps / sqrt(1 - square(phi));
    }
    u = (is_fixed + (1 - is_fixed) .* sigma[own_scale]) .* a;
  }
}
model {
  target += -0.5 * dot_product(prior_precision, square(z));
  if (scale_df > 0) {
    sigma ~ student_t(scale_df, 0, scale_width);
  } else {
    sigma ~ normal(0, scale_width);
  }
  target += (lkj_eta - 1) * sum(log1m(square(rho)));
  vector[n_inner] inner_sums = csr_matrix_times_vector(n_inner, n_effect, inner_value,
                                                       inner_column, inner_start, u);
  vector[n_middle] middle_sums = csr_matrix_times_vector(n_middle, n_inner, middle_value,
                                                         middle_column, middle_start, inner_sums);
  vector[n_cell] eta = csr_matrix_times_vector(n_cell, n_middle, gather_value, gather_column,
                                               gather_start, middle_sums);
  target += dot_product(success_sums, u) - dot_product(trials, log(ones + exp(eta)));
}
