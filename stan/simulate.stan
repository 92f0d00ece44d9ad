// Carries each living patient's history forward: scans, RECIST, progression and death, all from
// one draw. Times are days since enrolment, and -1 means none.
//
// Each draw is printed as a line of whole numbers: histories differ in length, which CmdStan's CSV
// cannot hold, and whole numbers are several times quicker to write and to read.
functions {
#include curve.stan
#include functions/vectors.stan
#include functions/covariance.stan
#include functions/hazards.stan
#include functions/simulation.stan
}
data {
#include blocks/design_data.stan
  int<lower=1> n_draws;
  array[n_draws] vector[n_parameters] draws;
  int<lower=0, upper=1> new_patients; // who take their effects from the population
  array[new_patients ? 0 : n_draws] matrix[n_patients, n_effects] known_effects;

  int<lower=0, upper=1> from_baseline; // the history starts with a scan on day 0
  vector<lower=0>[n_patients] last_scan_day;
  vector<lower=0>[n_patients] follow_up_day;
  vector<lower=-1>[n_patients] known_progression_day;
  vector<lower=-1>[n_patients] nadir_mm;
  vector<lower=0>[n_patients] end_day;

  int<lower=1> n_periods;
  int<lower=1> longest_gap;
  vector[n_periods] period_start;
  array[n_periods] vector<lower=0, upper=1>[longest_gap + 1] gap_survival;
  // These scans can take the place of random ones. Each patient has a run of them.
  int<lower=0, upper=1> scans_are_given;
  int<lower=0> n_given;
  vector<lower=0>[n_given] given_day;
  vector<lower=0, upper=1>[n_given] given_is_measured;
  array[scans_are_given ? n_patients + 1 : 0] int given_start;
  vector<lower=-1>[n_patients] last_printed_day; // of scans

  real<lower=0, upper=1> unmeasured_share; // of random scans that find no non-target progression
  real<lower=0> limit_mm;
  int<lower=0, upper=1> reads_recist;
  real<lower=1> pd_ratio;
  real<lower=0> pd_increase_mm;

  // Days on which to read each patient's SLD, whatever else has happened by then.
  int<lower=0> n_readings;
  array[n_patients] vector<lower=0>[n_readings] reading_day;
}
transformed data {
  int most_scans = n_patients + to_int(sum(fmax(last_printed_day - follow_up_day, 0)));
  // A history is worked out a stretch at a time, so that nothing is spent on years after its end.
  int stretch = 16; // pieces
  int n_pieces = to_int(max(end_day) / piece_days()) + stretch + 1;
  vector[n_pieces] middles = piece_middles(n_pieces);
  matrix[n_pieces, n_steps] steps = smooth_steps(log(middles / 365.25), log_knot_years);
}
generated quantities {
  {
    array[most_scans] int scan_day;
    array[most_scans] int scan_size;
    // The middles of a stretch's pieces, then the days of its scans.
    vector[stretch + to_int(stretch * piece_days())] days;
    for (s in 1 : n_draws) {
      array[n_patients] int progression_day = rep_array(-1, n_patients);
      array[n_patients] int death_day = rep_array(-1, n_patients);
      array[n_patients] int scan_count = zeros_int_array(n_patients);
      array[n_patients * n_readings] int reading;
      int n_printed = 0;
      vector[n_parameters] theta = draws[s];
#include blocks/population.stan
      matrix[n_effects, n_effects] effect_root = to_matrix(effect_factor);
      array[3] vector[n_pieces] baseline;
      for (h in 1 : 3) {
        baseline[h] = piece_baselines(shape[h],
                                      n_steps > 0 ? steps * step_height[ : , h] : zeros_vector(n_pieces));
      }
      for (i in 1 : n_patients) {
#include blocks/history.stan
      }
      print("draw", progression_day, death_day, scan_count, reading, head(scan_day, n_printed),
            head(scan_size, n_printed));
    }
  }
}
