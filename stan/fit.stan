// The posterior of the population parameters and of every patient's effects.
functions {
#include curve.stan
#include functions/vectors.stan
#include functions/covariance.stan
#include functions/measurement.stan
#include functions/hazards.stan
#include functions/whitening.stan
#include functions/ridges.stan
#include functions/printing.stan
}
data {
#include blocks/design_data.stan
#include blocks/history_data.stan
  vector[n_parameters] prior_mean;
  vector<lower=0>[n_parameters] prior_sd;
  vector<lower=0, upper=1>[n_parameters] centring; // 1 - uncentring where pooled, and else 0

  // The rest choose the sampler's coordinates. Any values give the same posterior.
#include blocks/site_data.stan
  vector[n_parameters] theta_centre;
  matrix[n_parameters, n_parameters] theta_scale;
}
transformed data {
#include blocks/history_constants.stan
#include blocks/ridge_constants.stan
}
parameters {
  vector[n_parameters] theta_z;
  vector[n_patients] baseline_z;
  matrix[n_patients, n_curve] curve_z;
}
model {
  vector[n_parameters] theta = theta_centre + theta_scale * theta_z;
#include blocks/population.stan
#include blocks/whitening.stan
#include blocks/baselines.stan
#include blocks/effects.stan
#include blocks/log_lik.stan
  theta ~ normal(prior_mean, prior_sd .* exp(centring .* log_spread));
  target += sum(log_joint);
}
generated quantities {
  vector[n_parameters] theta_draw = theta_centre + theta_scale * theta_z;
  {
    vector[n_parameters] theta = theta_draw;
#include blocks/population.stan
#include blocks/whitening.stan
#include blocks/effects.stan
    print("draw", printable(effect));
  }
}
