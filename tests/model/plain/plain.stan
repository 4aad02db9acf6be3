// The model of support/small_model.py, written directly, as the independent check on the sampler.
data {
  int n;
  int n_state;
  int n_region;
  int n_age;
  int n_year;
  array[n] int successes;
  array[n] int trials;
  array[n] int state;
  array[n] int age;
  array[n] int year;
  array[n_state] int region;
  vector[n] female;
  vector[n] income;
  vector[n] time;
}
parameters {
  vector[3] fixed;
  real<lower=0> sd_year;
  real<lower=-1, upper=1> phi;
  vector<lower=0>[2] sd_state;
  vector<lower=0>[2] sd_age;
  cholesky_factor_corr[2] root_state;
  cholesky_factor_corr[2] root_age;
  vector<lower=0>[n_region] sd_trend;
  real<lower=0> sd_region;
  real<lower=0> sd_age_state;
  vector[n_year] raw_year;
  matrix[2, n_state] raw_state;
  matrix[2, n_age] raw_age;
  vector[n_state] raw_trend;
  vector[n_region] raw_region;
  matrix[n_age, n_state] raw_age_state;
}
transformed parameters {
  matrix[2, n_state] by_state = diag_pre_multiply(sd_state, root_state) * raw_state;
  matrix[2, n_age] by_age = diag_pre_multiply(sd_age, root_age) * raw_age;
  vector[n_state] trend = sd_trend[region] .* raw_trend;
  vector[n_region] by_region = sd_region * raw_region;
  matrix[n_age, n_state] by_age_state = sd_age_state * raw_age_state;
  vector[n_year] by_year;
  by_year[1] = raw_year[1] * sd_year / sqrt(1 - phi ^ 2);
  for (t in 2 : n_year) {
    by_year[t] = phi * by_year[t - 1] + sd_year * raw_year[t];
  }
}
model {
  vector[n] eta;
  for (i in 1 : n) {
    eta[i] = fixed[1] + fixed[2] * income[i] + fixed[3] * female[i] + by_year[year[i]]
             + by_state[1, state[i]] + by_state[2, state[i]] * income[i]
             + by_age[1, age[i]] + by_age[2, age[i]] * income[i] + trend[state[i]] * time[i]
             + by_region[region[state[i]]] + by_age_state[age[i], state[i]];
  }
  successes ~ binomial_logit(trials, eta);
  fixed ~ normal(0, 2);
  sd_year ~ student_t(5, 0, 0.5);
  sd_state ~ student_t(5, 0, 0.5);
  sd_age ~ student_t(5, 0, 0.5);
  sd_trend ~ student_t(5, 0, 0.5);
  sd_region ~ student_t(5, 0, 0.5);
  sd_age_state ~ student_t(5, 0, 0.5);
  root_state ~ lkj_corr_cholesky(2);
  root_age ~ lkj_corr_cholesky(2);
  raw_year ~ std_normal();
  to_vector(raw_state) ~ std_normal();
  to_vector(raw_age) ~ std_normal();
  raw_trend ~ std_normal();
  raw_region ~ std_normal();
  to_vector(raw_age_state) ~ std_normal();
}
