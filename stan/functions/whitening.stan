// A change of variables for sampling and integrating, not an approximation. A patient's records are
// summarised by a Gaussian term (site_precision, site_shift), which is multiplied by the population
// distribution. Effects are standardised under that product, so well-measured patients are centred
// and new ones are not (Papaspiliopoulos, Roberts and Skold 2007, Statistical Science 22, 59-73).
//
// Rows are patients. Entry (a, b) of a patient's n by n matrix is in column (a - 1) * n + b.

/** Cholesky factors of site_weight * site_precision + prior_precision. */
matrix precision_factors(data matrix site_precision, real site_weight,
                         array[,] real prior_precision) {
  int n = size(prior_precision);
  matrix[rows(site_precision), n * n] factor = rep_matrix(0, rows(site_precision), n * n);
  for (a in 1 : n) {
    for (b in 1 : a) {
      vector[rows(factor)] rest = scaled(site_weight, site_precision[ : , (a - 1) * n + b])
                                  + prior_precision[a, b];
      for (c in 1 : b - 1) {
        rest = rest - factor[ : , (a - 1) * n + c] .* factor[ : , (b - 1) * n + c];
      }
      if (b < a) {
        factor[ : , (a - 1) * n + b] = rest ./ factor[ : , (b - 1) * n + b];
      } else {
        factor[ : , (a - 1) * n + a] = sqrt(rest);
      }
    }
  }
  return factor;
}

/** Each patient's L^-1 x, where L is the patient's factor. */
matrix forward_solve(matrix factor, matrix x) {
  int n = cols(x);
  matrix[rows(x), n] solved = rep_matrix(0, rows(x), n);
  for (a in 1 : n) {
    vector[rows(x)] rest = x[ : , a];
    for (b in 1 : a - 1) {
      rest = rest - factor[ : , (a - 1) * n + b] .* solved[ : , b];
    }
    solved[ : , a] = rest ./ factor[ : , (a - 1) * n + a];
  }
  return solved;
}

/** Each patient's L'^-1 x. */
matrix back_solve(matrix factor, matrix x) {
  int n = cols(x);
  matrix[rows(factor), n] solved = rep_matrix(0, rows(factor), n);
  for (back in 1 : n) {
    int a = n + 1 - back;
    vector[rows(factor)] rest = x[ : , a];
    for (b in a + 1 : n) {
      rest = rest - factor[ : , (b - 1) * n + a] .* solved[ : , b];
    }
    solved[ : , a] = rest ./ factor[ : , (a - 1) * n + a];
  }
  return solved;
}
