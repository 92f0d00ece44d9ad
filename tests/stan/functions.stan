// Calls each function once, on numbers that test_functions.py works out by hand.
functions {
#include curve.stan
#include functions/vectors.stan
#include functions/covariance.stan
#include functions/measurement.stan
#include functions/hazards.stan
#include functions/whitening.stan
#include functions/ridges.stan
#include functions/printing.stan
#include functions/simulation.stan
}
data {
  int n_pairs;
  vector[n_pairs] sld;
  vector[n_pairs] nadir;
  matrix[1, 9] precision;
}
transformed data {
  vector[72] flat = piece_baselines(1, zeros_vector(72));
}
generated quantities {
  vector[4] curve = log_relative_size(1, [0, 1, 0.5, 3]', log([[2, 0.5], [1, 400]]), {1, 1, 1, 2});
  vector[3] others = [log_relative_size(2, [1]', log([[2, 0.5, 3]]), {1})[1],
                      log_relative_size(3, [1]', log([[2, 0.5, 2]]), {1})[1],
                      log_relative_size(4, [2]', [[-0.25]], {1})[1]]';
  vector[1] growth = growth_rate(1, [0]', log([[2, 0.5]]), {1}, [0]');
  vector[3] sums = segment_sums([1, 2, 4]', {1, 3, 3, 4});
  vector[2] log_sums = row_log_sums([[-1000, -1000], [not_a_number(), 1]]);
  vector[2] measured = [measured_log_lik([0.1, -0.2]', {1, 3}, [2]', 0.1, 0)[1],
                        measured_log_lik([0.1, -0.2]', {1, 3}, [2]', 0.1, 4)[1]]';
  vector[4] bounded = bounded_log_lik([0, 0.196, -1, -10]', 0.1, 0);
  matrix[4, 3] bounded_t;
  for (j in 1 : 3) {
    bounded_t[ : , j] = bounded_log_lik([0, 0.196, -1, -1000]', 0.1, {2, 4, 30}[j]);
  }
  vector[1] weibull = log_weibull_hazard([log(4)]', 1.5);
  vector[1] weibull_cumulative = log(weibull_exposure([log(4)]', 1.5));
  matrix[3, 1] steps = smooth_steps(log([0.5, 1, 1e6]'), [log(0.5)]');
  vector[2] hazards = interval_hazards(log([1, 0.5, 12]'), [0.5, 1, 0.25]', {1, 3, 4});
  vector[2] events = event_log_lik([1, 0]', log([0.7305, 5]'));
  // Inlined by --O1, whole numbers would be divided as integers.
  vector[7] days = [event_day(0.0, 0, flat, 1, 1).1,
                    event_day(100.0, 0, piece_baselines(2, rep_vector(log(2), 72)), 2, 1).1,
                    event_day(0.0, 0, piece_baselines(1, piece_middles(72) / 365.25), 1, 1).1,
                    fmin(event_day(0.0, 0, flat[ : 26], 1, 1).1, 9999),
                    event_day(0.0, 26, flat[27 : ], 1, event_day(0.0, 0, flat[ : 26], 1, 1).2).1,
                    event_day(0.0, 0, piece_baselines(0.5, zeros_vector(72)), 0.5, 0.1).1,
                    event_day(2.0, 0, piece_baselines(0.5, zeros_vector(72)), 0.5, 0.1).1]';
  // Constant hazards per month, on a clock whose "days" are thousandths of a month.
  vector[3] latent;
  for (i in 1 : 3) {
    vector[1500] hazard = piece_baselines(1, rep_vector(log({0.10, 0.05, 0.20}[i] * 0.36525), 1500));
    latent[i] = event_day(0.0, 0, hazard, 1, -log({0.20, 0.50, 0.80}[i])).1;
  }
  array[3, 3] real covariance_root = covariance_factor({1.0, 2.0, 3.0}, {0.6, 0.0, 0.8});
  array[2, 2] real rest = without_first(gram(inverse_triangle(covariance_root)));
  matrix[1, 9] factor = precision_factors(precision, 2, {{1.0, 0, 0}, {0, 4.0, 0}, {0, 0, 0.25}});
  matrix[1, 3] solved = back_solve(factor, forward_solve(factor, [[1, 2, 3]]));
  matrix[1, 2] mapped = affine([[10, 20]], [[1, 2, 3, 4]], [[1, -2]]);
  matrix[1, 2] ridge = bent([[0.75, -2.4]], [[1.25, 2.6]], [[0.5, 0, 2, 0.1]], [[0, 0, 0.4, 0]]);
  vector[1] stretch = log_bent_stretch([[0.75, -2.4]], [[1.25, 2.6]], [[0.5, 0.1]], [[0.4, 0]]);
  vector[4] printed = to_vector(printable([[-1.234567, -1e300], [98765.432, 0]])) / 1e8;
  vector[4000] noise;
  for (j in 1 : 4000) {
    noise[j] = even_t_rng(j <= 2000 ? 2 : 6);
  }
  vector[n_pairs] progressed;
  for (j in 1 : n_pairs) {
    progressed[j] = is_target_progression(sld[j], nadir[j], 1.2, 5);
  }
}
