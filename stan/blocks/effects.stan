// From baseline_z and curve_z to each patient's effects, and the curve at every point.
matrix[n_patients, n_curve] off_centre = centre + curve_z;
matrix[n_patients, n_curve] curve_effect = back_solve(factor, off_centre);
vector[n_patients] log_jacobian = log_z_constant;
vector[n_patients] own_baseline_z = baseline_z;
if (has_ridges) {
  matrix[n_patients, n_curve] straight = affine(into_ridge_shift, into_ridge, curve_effect);
  matrix[n_patients, n_curve] root = sqrt(1 + square(straight));
  matrix[n_patients, n_curve] on_ridge = bent(straight, root, ridge_bend, ridge_widening);
  curve_effect = affine(out_of_ridge_shift, out_of_ridge, on_ridge);
  vector[n_patients] baseline_move = fma(baseline_lean[ : , 1], on_ridge[ : , 1], baseline_offset);
  for (a in 2 : n_curve) {
    baseline_move = fma(baseline_lean[ : , a], on_ridge[ : , a], baseline_move);
  }
  own_baseline_z = fma(site_error_sd / error_sd, baseline_move, baseline_width .* baseline_z);
  log_jacobian = log_jacobian + log_baseline_width
                 + log_bent_stretch(straight, root, ridge_skew, total_widening);
}
vector[rows(point_years)] log_size = log_relative_size(curve, point_years, curve_effect,
                                                       point_patient);

// Given the curve, the measured scans and the population make log baseline size nearly normal.
vector[n_patients] baseline_shift = precision[1, 1] * predictor[ : , 1];
for (a in 1 : correlated * n_curve) {
  baseline_shift = baseline_shift
                   - precision[1, a + 1] * (curve_effect[ : , a] - predictor[ : , a + 1]);
}
if (n_measured > 0) {
  vector[n_patients] unexplained = log_sld_sum
                                   - segment_sums(head(log_size, n_measured), measured_start);
  baseline_shift = baseline_shift + scan_precision * unexplained;
}
vector[n_patients] log_baseline = (baseline_shift ./ baseline_root + own_baseline_z)
                                  ./ baseline_root;
matrix[n_patients, n_effects] effect = rep_matrix(0, n_patients, n_effects);
effect[ : , 1] = log_baseline;
effect[ : , 2 : ] = curve_effect;
