// A Gaussian summary of each patient's records, for the curve's effects; see whitening.stan.
matrix[n_patients, (n_effects - 1) * (n_effects - 1)] site_precision;
matrix[n_patients, n_effects - 1] site_shift;
real<lower=0> site_error_sd;

// The ridge that each patient's posterior follows; see ridges.stan.
int<lower=0, upper=1> has_ridges;
matrix[has_ridges * n_patients, n_effects - 1] into_ridge_shift;
matrix[has_ridges * n_patients, cols(site_precision)] into_ridge;
matrix[has_ridges * n_patients, cols(site_precision)] ridge_bend;
matrix[has_ridges * n_patients, cols(site_precision)] ridge_widening;
matrix[has_ridges * n_patients, n_effects - 1] out_of_ridge_shift;
matrix[has_ridges * n_patients, cols(site_precision)] out_of_ridge;
// A Student-t error discounts some scans, which moves and widens the posterior of baseline size.
vector[has_ridges * n_patients] baseline_offset;
matrix[has_ridges * n_patients, n_effects - 1] baseline_lean;
vector<lower=0>[has_ridges * n_patients] baseline_width;
