// The likelihood: each patient's log density given theta and the patient's own effects.
// Fitting and scoring both include this file, after baselines.stan and effects.stan.
vector[n_patients] log_lik = rep_vector(0, n_patients);
if (n_measured > 0) {
  vector[n_measured] residual = log_sld - head(log_size, n_measured)
                                - log_baseline[measured_patient];
  log_lik = measured_log_lik(residual, measured_start, measured_count, error_sd, error_df)
            - log_sld_sum;
}
if (n_bounded > 0) {
  vector[n_bounded] margin = bound_side .* (log_bound - log_baseline[bounded_patient]
                                            - segment(log_size, n_measured + 1, n_bounded));
  log_lik = log_lik + segment_sums(bounded_log_lik(margin, error_sd, error_df), bounded_start);
}

#include blocks/links.stan
if (n_nodes > 0) {
  vector[2 * n_patients] non_target = interval_hazards(non_target_log_hazard, node_weight,
                                                       interval_start);
  vector[2 * n_patients] death = interval_hazards(death_log_hazard, node_weight, interval_start);
  log_lik = log_lik - non_target_rate .* head(non_target, n_patients)
            - death_rate .* (head(death, n_patients) + tail(death, n_patients));
  if (n_non_target > 0) {
    vector[n_patients] since_clear = non_target_rate .* tail(non_target, n_patients);
    log_lik = log_lik + segment_sums(log1m_exp(-since_clear[non_target_patient]), non_target_start);
  }
}

vector[n_patients] stay_log_rate = in_state_1 .* state_1_log_rate;
log_lik = log_lik + event_log_lik(died_in_state_0, death_0_log_hazard)
          + event_log_lik(died_in_state_1, death_1_baseline + stay_log_rate)
          - state_1_exposure .* exp(stay_log_rate);

// With the population's density of the effects, as a density of z.
matrix[n_patients, n_effects] deviation = effect - predictor[ : ,  : n_effects];
vector[n_patients] log_joint = log_lik + log_jacobian;
for (a in 1 : n_effects) {
  vector[n_patients] standard = fma(standardiser[a, a], deviation[ : , a], 0);
  for (b in 1 : correlated * (a - 1)) {
    standard = fma(standardiser[a, b], deviation[ : , b], standard);
  }
  log_joint = fma(-0.5, square(standard), log_joint);
}
