// Patient i's history under one draw, for simulate.stan.
row_vector[n_effects] effect;
if (new_patients) {
  effect = predictor[i,  : n_effects]
           + (effect_root * to_vector(normal_rng(zeros_vector(n_effects), 1)))';
} else {
  effect = known_effects[s, i];
}
real nadir = nadir_mm[i] < 0 ? positive_infinity() : nadir_mm[i];
if (from_baseline) {
  nadir = measured_sld_rng([effect[1]]', error_sd, error_df, limit_mm)[1];
  if (prints_scans) {
    n_printed += 1;
    scan_count[i] = 1;
    scan_day[n_printed] = 0;
    scan_size[n_printed] = printable_size(nadir);
  }
}
if (n_readings > 0) {
  vector[n_readings] sld = measured_sld_rng(effect[1] + log_size_on(curve, reading_day[i], effect),
                                            error_sd, error_df, limit_mm);
  for (j in 1 : n_readings) {
    reading[(i - 1) * n_readings + j] = printable_size(sld[j]);
  }
}
row_vector[3] own_log_rate = log_rate[i] + (effect - link_centre) * effect_link;
real progression = known_progression_day[i];
real death = positive_infinity();

if (progression < 0) {
  int n_scans;
  vector[to_int(fmax(end_day[i] - follow_up_day[i], 0))] scan_days;
  if (scans_are_given) {
    n_scans = given_start[i + 1] - given_start[i];
    scan_days[ : n_scans] = given_day[given_start[i] : given_start[i + 1] - 1];
  } else {
    (n_scans, scan_days) = scan_days_rng(last_scan_day[i], follow_up_day[i], end_day[i],
                                         gap_survival, period_start);
  }
  vector[n_scans] scans = head(scan_days, n_scans);
  vector[n_scans] sld = measured_sld_rng(effect[1] + log_size_on(curve, scans, effect), error_sd,
                                         error_df, limit_mm);
  for (j in 1 : scans_are_given * n_scans) {
    if (given_is_measured[given_start[i] + j - 1] == 0) {
      sld[j] = not_a_number();
    }
  }
  progression = positive_infinity();
  if (reads_recist) {
    progression = target_progression_day(scans, sld, nadir, pd_ratio, pd_increase_mm);
  }
  // Non-target disease may have begun since the last scan, and death cannot have.
  for (h in 1 : 2) {
    real from = h == 1 ? last_scan_day[i] : follow_up_day[i];
    real to = fmin(progression, end_day[i]);
    vector[n_pieces(from, to)] days = piece_middles(from, to);
    vector[rows(days)] log_multiplier
      = own_log_rate[h] + steps_on(days, log_knot_years, step_height[ : , h])
        + link_on(curve, days, effect, change_link[h], slope_link[h]);
    real day = event_day(from, to, shape[h], log_multiplier, exponential_rng(1));
    if (h == 1) {
      progression = fmin(progression, first_from(scans, day));
    } else {
      death = day;
    }
  }
  for (j in 1 : prints_scans * n_scans) {
    if (scans[j] <= progression && scans[j] < death && !is_nan(sld[j])) {
      n_printed += 1;
      scan_count[i] += 1;
      scan_day[n_printed] = to_int(scans[j]);
      scan_size[n_printed] = printable_size(sld[j]);
    }
  }
}

if (is_inf(death) && !is_inf(progression)) {
  real origin = state_1_on_trial_clock ? 0 : progression;
  real from = fmax(follow_up_day[i], progression) - origin;
  real to = end_day[i] - origin;
  vector[n_pieces(from, to)] log_multiplier
    = own_log_rate[3] + steps_on(piece_middles(from, to), log_knot_years, step_height[ : , 3])
      + link_on(curve, [progression]', effect, change_link[3], slope_link[3])[1];
  progression_day[i] = to_int(progression);
  death = origin + event_day(from, to, shape[3], log_multiplier, exponential_rng(1));
}
if (!is_inf(death)) {
  death_day[i] = to_int(death);
}
