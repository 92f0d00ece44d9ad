// Scans fix a blend of a patient's effects (shrinkage less regrowth, say) far better than any one,
// so the posterior lies along a curved ridge that narrows at one end. This change of variables bends
// a Gaussian onto it. It is a triangular transport map (Parno and Marzouk 2018, SIAM/ASA J
// Uncertain Quantif 6, 645-682), learnt in lfo_core/integrals/ridges.py.
//
// Rows are patients. Entry (a, b) of a patient's n by n matrix is in column (a - 1) * n + b.

/** Each patient's shift + map x. */
matrix affine(data matrix shift, data matrix map, matrix x) {
  int n = cols(x);
  matrix[rows(x), n] mapped = rep_matrix(0, rows(x), n);
  for (a in 1 : n) {
    vector[rows(x)] total = fma(map[ : , (a - 1) * n + 1], x[ : , 1], shift[ : , a]);
    for (b in 2 : n) {
      total = fma(map[ : , (a - 1) * n + b], x[ : , b], total);
    }
    mapped[ : , a] = total;
  }
  return mapped;
}

/**
 * Each axis is skewed, then widened and shifted by where the point lies on the axes before it.
 *
 * @param root sqrt(1 + u^2), whose mean is 1.3545 for a standard normal
 * @param bend of axis a by axis b < a; where b = a it is the skew, between -1 and 1
 */
matrix bent(matrix u, matrix root, data matrix bend, data matrix widening) {
  int n = cols(u);
  matrix[rows(u), n] hump = root - 1.3545;
  matrix[rows(u), n] y = rep_matrix(0, rows(u), n);
  for (a in 1 : n) {
    vector[rows(u)] along = fma(bend[ : , (a - 1) * n + a], hump[ : , a], u[ : , a]);
    if (a > 1) {
      vector[rows(u)] log_width = widening[ : , (a - 1) * n + 1] .* u[ : , 1];
      for (b in 2 : a - 1) {
        log_width = fma(widening[ : , (a - 1) * n + b], u[ : , b], log_width);
      }
      along = along .* exp(log_width);
    }
    for (b in 1 : a - 1) {
      along = fma(bend[ : , (a - 1) * n + b], hump[ : , b], along);
    }
    y[ : , a] = along;
  }
  return y;
}

/** The log Jacobian of bent(). total_widening sums each axis's widening of those after it. */
vector log_bent_stretch(matrix u, matrix root, data matrix skew, data matrix total_widening) {
  vector[rows(u)] stretch = 1 + skew[ : , 1] .* u[ : , 1] ./ root[ : , 1];
  for (a in 2 : cols(u)) {
    stretch = stretch .* (1 + skew[ : , a] .* u[ : , a] ./ root[ : , a]);
  }
  vector[rows(u)] log_stretch = log(stretch);
  for (b in 1 : cols(u) - 1) {
    log_stretch = fma(total_widening[ : , b], u[ : , b], log_stretch);
  }
  return log_stretch;
}
