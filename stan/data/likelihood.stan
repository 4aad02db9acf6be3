// Z is the product of three sparse matrices: gather * middle * inner.
int<lower=1> n_cell;
int<lower=1> n_middle;
int<lower=1> n_inner;
vector<lower=0>[n_cell] trials;  // need not be whole numbers
vector[n_low + n_top] success_sums;  // Z' y

int<lower=0> n_inner_entry;
vector[n_inner_entry] inner_value;
array[n_inner_entry] int<lower=1, upper=n_low + n_top> inner_column;
array[n_inner + 1] int<lower=1, upper=n_inner_entry + 1> inner_start;

int<lower=0> n_middle_entry;
vector[n_middle_entry] middle_value;
array[n_middle_entry] int<lower=1, upper=n_inner> middle_column;
array[n_middle + 1] int<lower=1, upper=n_middle_entry + 1> middle_start;

int<lower=0> n_gather_entry;
vector[n_gather_entry] gather_value;
array[n_gather_entry] int<lower=1, upper=n_middle> gather_column;
array[n_cell + 1] int<lower=1, upper=n_gather_entry + 1> gather_start;
