// Pieces of a simulated history. Times are days since enrolment; infinity means never.

/**
 * The day of the next scan, for a patient seen to have had none from last_scan to quiet_until.
 *
 * @param gap_survival for each period of the trial, P(gap > d days) at d = 0, 1, ...; what is
 *   left at the last entry is the chance that imaging has stopped
 * @param period_start the first day of each period, which is that of the scan before the gap
 */
real next_scan_rng(data real last_scan, data real quiet_until, array[] vector gap_survival,
                   vector period_start) {
  int longest = rows(gap_survival[1]) - 1;
  int waited = min(to_int(quiet_until - last_scan), longest);
  int period = 1;
  while (period < rows(period_start) && period_start[period + 1] <= last_scan) {
    period += 1;
  }
  real level = uniform_rng(0, 1) * gap_survival[period, waited + 1];
  // Someone who has waited longer than anyone who was scanned again has stopped too.
  if (level <= gap_survival[period, longest + 1]) {
    return positive_infinity();
  }
  int gap = waited + 1;
  while (gap_survival[period, gap + 1] >= level) {
    gap += 1;
  }
  return last_scan + gap;
}

/** Student's t for even df, whose chi-square needs only uniforms. Stan's own is far slower. */
real even_t_rng(int df) {
  real product = 1;
  for (k in 1 : df %/% 2) {
    product *= 1 - uniform_rng(0, 1);
  }
  return std_normal_rng() * sqrt(df / (-2 * log(product)));
}

/** A scan's reading: 0 under the detection limit. */
real measured_sld_rng(real log_latent_size, real error_sd, int df, real limit) {
  real noise = df > 0 ? even_t_rng(df) : std_normal_rng();
  real reading = exp(log_latent_size + error_sd * noise);
  return reading < limit ? 0 : reading;
}

/** Millionths of the log, held where the exponential is exactly 0 or infinite. */
int printable_size(data real size_mm) {
  return to_int(round(1e6 * fmin(fmax(log(size_mm), -1000), 1000)));
}

/** RECIST target progression, as in lfo_core/snapshot/recist.py. No nadir yet is infinity. */
int is_target_progression(real sld, real nadir, real ratio, real increase) {
  if (is_inf(nadir)) {
    return 0;
  }
  return nadir == 0 ? sld > 0 : sld >= ratio * nadir && sld >= nadir + increase;
}

/** One patient's log size over baseline size, on the given days. */
vector log_size_on(int curve, vector days, row_vector effect) {
  return log_relative_size(curve, days / 365.25, to_matrix(effect[2 : ]), ones_int_array(rows(days)));
}

/** The slope of one patient's log size, per year, on the given days. */
vector growth_on(int curve, data vector days, row_vector effect, vector log_size) {
  return growth_rate(curve, days / 365.25, to_matrix(effect[2 : ]), ones_int_array(rows(days)),
                     log_size);
}

/** Hazards are followed in pieces of this many days, from the start of their clock. */
real piece_days() {
  return 14;
}

/** The day in the middle of each of the first n pieces. */
vector piece_middles(int n) {
  return piece_days() * (cumulative_sum(ones_vector(n)) - 0.5);
}

/** A baseline hazard's integral over each piece: exact for the Weibull, times the steps' height. */
vector piece_baselines(real shape, vector log_height) {
  int n = rows(log_height);
  vector[n + 1] exposure = weibull_exposure(log(linspaced_vector(n + 1, 0, n * piece_days() / 365.25)),
                                            shape);
  return (exposure[2 : ] - exposure[ : n]) .* exp(log_height);
}

/**
 * The day after from on which a transition happens, on its own clock, and the exposure left over
 * if it does not happen in these pieces.
 *
 * @param hazard integrated over each of some consecutive pieces, which begin after n_before others
 * @param shape of the Weibull, which is far from flat only within the very first piece
 * @param exposure a unit exponential: the event happens once the cumulative hazard reaches it
 */
tuple(real, real) event_day(data real from, int n_before, vector hazard, real shape, real exposure) {
  real left = exposure;
  for (k in max(n_before, to_int(from / piece_days())) : n_before + rows(hazard) - 1) {
    real whole = hazard[k - n_before + 1];
    real passed = fmax(from / piece_days() - k, 0);
    if (k == 0) {
      passed = passed ^ shape;
    }
    if (whole * (1 - passed) >= left) {
      real share = passed + left / whole;
      real day = piece_days() * (k + (k == 0 ? share ^ inv(shape) : share));
      return (fmax(ceil(day), from + 1), 0.0);
    }
    left -= whole * (1 - passed);
  }
  return (positive_infinity(), left);
}
