// Pieces of a simulated history. Times are days since enrolment; infinity means never.

/**
 * How many scans there are up to end, and a vector that begins with their days, for a patient seen
 * to have had none from last_scan to quiet_until.
 *
 * @param gap_survival for each period of the trial, P(gap > d days) at d = 0, 1, ...; what is
 *   left at the last entry is the chance that imaging has stopped
 * @param period_start the first day of each period, which is that of the scan before the gap
 */
tuple(int, vector) scan_days_rng(data real last_scan, data real quiet_until, data real end,
                                 array[] vector gap_survival, vector period_start) {
  int longest = rows(gap_survival[1]) - 1;
  vector[to_int(fmax(end - quiet_until, 0))] days;
  int count = 0;
  int period = 1;
  real previous = last_scan;
  int waited = min(to_int(quiet_until - last_scan), longest);
  while (1) {
    while (period < rows(period_start) && period_start[period + 1] <= previous) {
      period += 1;
    }
    real level = uniform_rng(0, 1) * gap_survival[period, waited + 1];
    // Someone who has waited longer than anyone who was scanned again has stopped too.
    if (level <= gap_survival[period, longest + 1]) {
      break;
    }
    int gap = waited + 1;
    while (gap_survival[period, gap + 1] >= level) {
      gap += 1;
    }
    previous += gap;
    if (previous > end) {
      break;
    }
    count += 1;
    days[count] = previous;
    waited = 0;
  }
  return (count, days);
}

/** Scans' readings: 0 under the detection limit. */
vector measured_sld_rng(vector log_latent_size, real error_sd, int df, real limit) {
  vector[rows(log_latent_size)] sld;
  for (j in 1 : rows(sld)) {
    real noise = df > 0 ? student_t_rng(df, 0, 1) : std_normal_rng();
    real reading = exp(log_latent_size[j] + error_sd * noise);
    sld[j] = reading < limit ? 0 : reading;
  }
  return sld;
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

/** What one patient's changing tumour adds to a log hazard, on the given days. */
vector link_on(int curve, data vector days, row_vector effect, real change_link, real slope_link) {
  vector[rows(days)] log_size = log_size_on(curve, days, effect);
  vector[rows(days)] link = change_link * log_size;
  if (slope_link != 0) {
    link += slope_link * growth_rate(curve, days / 365.25, to_matrix(effect[2 : ]),
                                     ones_int_array(rows(days)), log_size);
  }
  return link;
}

/** The day of the first scan that shows target progression. One with no size is passed over. */
real target_progression_day(vector scan_days, vector sld, real first_nadir, real ratio,
                            real increase) {
  real nadir = first_nadir;
  for (j in 1 : rows(scan_days)) {
    if (is_target_progression(sld[j], nadir, ratio, increase)) {
      return scan_days[j];
    }
    nadir = fmin(nadir, sld[j]);
  }
  return positive_infinity();
}

/** A hazard is followed through (from, to] in equal pieces of at most two weeks. */
int n_pieces(data real from, data real to) {
  return to_int(ceil(fmax(to - from, 0) / 14));
}

/** The day in the middle of each piece. */
vector piece_middles(data real from, data real to) {
  int n = n_pieces(from, to);
  return from + (to - from) * (cumulative_sum(ones_vector(n)) - 0.5) / max(n, 1);
}

/**
 * The day in (from, to] on which a transition happens, on that transition's own clock.
 *
 * @param log_multiplier of the Weibull hazard in each piece, over which that is integrated exactly
 * @param exposure a unit exponential: the event happens once the cumulative hazard reaches it
 */
real event_day(data real from, data real to, real shape, vector log_multiplier, real exposure) {
  int n = rows(log_multiplier);
  if (n == 0) {
    return positive_infinity();
  }
  real width = (to - from) / n;
  vector[n + 1] baseline = weibull_exposure(log(linspaced_vector(n + 1, from, to) / 365.25), shape);
  vector[n] hazard = (baseline[2 : ] - baseline[ : n]) .* exp(log_multiplier);
  real left = exposure;
  for (j in 1 : n) {
    if (hazard[j] >= left) {
      return fmin(fmax(ceil(from + width * (j - 1 + left / hazard[j])), from + 1), to);
    }
    left -= hazard[j];
  }
  return positive_infinity();
}

/** What a flexible baseline adds to a log hazard, on the given days of its clock. */
vector steps_on(data vector days, data vector log_knot_years, vector height) {
  if (rows(height) == 0 || rows(days) == 0) {
    return zeros_vector(rows(days));
  }
  return smooth_steps(log(days / 365.25), log_knot_years) * height;
}

/** The first of the days that is not before day. */
real first_from(vector days, real day) {
  for (candidate in days) {
    if (candidate >= day) {
      return candidate;
    }
  }
  return positive_infinity();
}
