vector[rows(ridge_bend)] log_baseline_width = log(baseline_width);
matrix[rows(ridge_bend), n_curve] ridge_skew;
matrix[rows(ridge_bend), n_curve] total_widening = rep_matrix(0, rows(ridge_bend), n_curve);
for (a in 1 : n_curve) {
  ridge_skew[ : , a] = ridge_bend[ : , (a - 1) * n_curve + a];
  for (b in 1 : a - 1) {
    total_widening[ : , b] += ridge_widening[ : , (a - 1) * n_curve + b];
  }
}
