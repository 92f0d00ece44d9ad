// Each patient's joint density of records and effects, at given draws of theta and given nodes.
// Summed over weighted nodes it is m_i, the likelihood with the patient's effects integrated out.
// Nodes are values of z, so the effects that they stand for follow theta from draw to draw.
// A node picked by its term is a draw of the patient's effects, given theta and the records.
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
#include blocks/site_data.stan
  int<lower=1> n_draws;
  array[n_draws] vector[n_parameters] draws;
  int<lower=1> n_z;
  // Patients share sets of nodes, each moving its set to where its own posterior lies.
  int<lower=1> n_sets;
  array[n_sets] matrix[n_z, n_effects] node_set;
  array[n_sets] row_vector[n_z] log_set_weight;
  array[n_patients] int<lower=1, upper=n_sets> own_set;
  array[n_patients] row_vector[n_effects] z_shift;
  array[n_patients] matrix[n_effects, n_effects] z_scale;
  int<lower=0, upper=1> sum_over_z; // otherwise over draws, which shows where nodes belong
  int<lower=0, upper=sum_over_z> draw_effects;
}
transformed data {
#include blocks/history_constants.stan
#include blocks/ridge_constants.stan
  array[n_z] matrix[n_patients, n_effects] z;
  matrix[n_patients, n_z] log_z_weight;
  for (i in 1 : n_patients) {
    matrix[n_z, n_effects] moved = node_set[own_set[i]] * z_scale[i] + rep_matrix(z_shift[i], n_z);
    for (k in 1 : n_z) {
      z[k, i] = moved[k];
    }
    log_z_weight[i] = log_set_weight[own_set[i]];
  }
}
generated quantities {
  {
    // The terms of each sum that is still open.
    array[sum_over_z ? 1 : n_z] matrix[n_patients, sum_over_z ? n_z : n_draws] terms;
    for (s in 1 : n_draws) {
      vector[n_parameters] theta = draws[s];
#include blocks/population.stan
#include blocks/whitening.stan
#include blocks/baselines.stan
      for (k in 1 : n_z) {
        vector[n_patients] baseline_z = z[k,  : , 1];
        matrix[n_patients, n_curve] curve_z = z[k,  : , 2 : ];
#include blocks/effects.stan
#include blocks/log_lik.stan
        terms[sum_over_z ? 1 : k,  : , sum_over_z ? k : s] = log_joint + log_z_weight[ : , k];
      }
      if (sum_over_z && !draw_effects) {
        print("draw", printable(to_matrix(row_log_sums(terms[1]))));
      }
      if (draw_effects) {
        matrix[n_patients, n_effects] picked;
        for (i in 1 : n_patients) {
          picked[i] = z[categorical_logit_rng(fmax(terms[1, i]', -1e300)), i];
        }
        vector[n_patients] baseline_z = picked[ : , 1];
        matrix[n_patients, n_curve] curve_z = picked[ : , 2 : ];
#include blocks/effects.stan
        print("draw", printable(effect));
      }
    }
    if (!sum_over_z) {
      for (k in 1 : n_z) {
        print("draw", printable(to_matrix(row_log_sums(terms[k]))));
      }
    }
  }
}
