// Scales: log(sigma) is a line in z, bent smoothly at a few knots.
int<lower=1> n_scale;  // a model without one gets one that nothing uses
real<lower=0> scale_df;  // 0 for a half-normal prior
real<lower=0> scale_width;
vector[n_scale] scale_shift;
vector<lower=0>[n_scale] scale_slope;
int<lower=1> n_knot;
vector[n_knot] knots;
matrix[n_scale, n_knot] scale_bends;  // the changes of slope, which stays positive
real<lower=0> bend_width;

// Correlations, and the phi of AR(1) terms: tanh(shift + stretch * z), mapped onto (floor, 1).
int<lower=1> n_correlation;  // likewise
vector<lower=0>[n_correlation] correlation_eta;  // of the LKJ prior; 1 is uniform
vector<lower=-1, upper=0>[n_correlation] correlation_floor;
vector[n_correlation] correlation_shift;
vector<lower=0>[n_correlation] correlation_stretch;

// Low effects. The data alone give each a precision, and a pull (precision times mean).
int<lower=0> n_low;
int<lower=0> n_tier;
array[n_tier + 1] int<lower=1, upper=n_low + 1> tier_start;
array[n_low] int<lower=1, upper=n_scale> low_scale;
vector<lower=0>[n_low] low_precision;
vector[n_low] low_pull;
// A linked tier has slopes, each correlated with an intercept in an earlier tier.
array[n_tier] int<lower=0, upper=1> tier_is_linked;
array[n_low] int<lower=1, upper=n_correlation> low_correlation;
array[n_low] int<lower=1, upper=n_low> low_parent;
// How the effects of earlier tiers move each pull.
int<lower=0> n_tie_entry;
vector[n_tie_entry] tie_value;
array[n_tie_entry] int<lower=1, upper=n_low> tie_column;
array[n_low + 1] int<lower=1, upper=n_tie_entry + 1> tie_start;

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
array[n_summary_entry] int<lower=1, upper=n_low> summary_column;
array[n_summary + 1] int<lower=1, upper=n_summary_entry + 1> summary_start;
