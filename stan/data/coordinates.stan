// Scales: sigma = unit * sinh(shift + stretch * z).
int<lower=1> n_scale;  // a model without one gets one that nothing uses
real<lower=0> scale_df;  // 0 for a half-normal prior
real<lower=0> scale_width;
vector<lower=0>[n_scale] scale_unit;
vector[n_scale] scale_shift;
vector<lower=0>[n_scale] scale_stretch;

// Correlations, and the phi of AR(1) terms: tanh(shift + stretch * z), mapped onto (floor, 1).
int<lower=1> n_correlation;  // likewise
vector<lower=0>[n_correlation] correlation_eta;  // of the LKJ prior; 1 is uniform
vector<lower=-1, upper=0>[n_correlation] correlation_floor;
vector[n_correlation] correlation_shift;
vector<lower=0>[n_correlation] correlation_stretch;

// Low effects. The data alone give each a precision, and a pull (precision times mean).
int<lower=0> n_single;
array[n_single] int<lower=1, upper=n_scale> single_scale;
vector<lower=0>[n_single] single_precision;
vector[n_single] single_pull;

// Low slopes that are correlated with an intercept among the singles.
int<lower=0> n_slope;
array[n_slope] int<lower=1, upper=n_scale> slope_scale;
array[n_slope] int<lower=1, upper=n_correlation> slope_correlation;
array[n_slope] int<lower=1, upper=n_single> slope_intercept;
vector<lower=0>[n_slope] slope_precision;
vector[n_slope] slope_pull;

// Top effects. Where one has no scale, correlation or parent, a mask of 0 voids its index.
int<lower=0> n_top;
int<lower=0> n_block;
array[n_block + 1] int<lower=1, upper=n_top + 1> block_start;
array[n_block] int<lower=0, upper=1> block_is_linked;
vector<lower=0>[n_top] top_fixed_sd;
array[n_top] int<lower=1, upper=n_scale> top_scale;
array[n_top] int<lower=1, upper=n_correlation> top_correlation;
vector<lower=0, upper=1>[n_top] top_has_scale;
vector<lower=0, upper=1>[n_top] top_is_ar1;
// The periods since the effect's parent. Without a parent, the gap is neither odd nor even.
vector<lower=0, upper=1>[n_top] top_gap_is_odd;
vector<lower=0, upper=1>[n_top] top_gap_is_even;
vector<lower=0>[n_top] top_half_gap;  // rounded down
array[n_top] int<lower=1, upper=n_top> top_parent;  // in the same block
// The data's precision and pull for each block, with the later blocks integrated out.
matrix[n_top, n_top] top_precision;
vector[n_top] top_base_pull;

// The low effects move that pull through a few sparse sums.
int<lower=0> n_summary;
matrix[n_top, n_summary] summary_pull;
int<lower=0> n_summary_entry;
vector[n_summary_entry] summary_value;
array[n_summary_entry] int<lower=1, upper=n_single + n_slope> summary_column;
array[n_summary + 1] int<lower=1, upper=n_summary_entry + 1> summary_start;
