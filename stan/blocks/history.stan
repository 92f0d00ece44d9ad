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
  nadir = measured_sld_rng(effect[1], error_sd, error_df, limit_mm);
  if (last_printed_day[i] >= 0) {
    n_printed += 1;
    scan_count[i] = 1;
    scan_day[n_printed] = 0;
    scan_size[n_printed] = printable_size(nadir);
  }
}
if (n_readings > 0) {
  vector[n_readings] log_size = log_size_on(curve, reading_day[i], effect);
  for (j in 1 : n_readings) {
    real sld = measured_sld_rng(effect[1] + log_size[j], error_sd, error_df, limit_mm);
    reading[(i - 1) * n_readings + j] = printable_size(sld);
  }
}
row_vector[3] own_log_rate = log_rate[i];
if (links_effects) {
  own_log_rate += (effect - link_centre) * effect_link;
}
real progression = known_progression_day[i] < 0 ? positive_infinity() : known_progression_day[i];
real death = positive_infinity();

if (is_inf(progression)) {
  // Non-target disease may have begun since the last scan, and death cannot have.
  array[2] real from = {last_scan_day[i], follow_up_day[i]};
  array[2] real left = {exponential_rng(1), exponential_rng(1)};
  array[2] real event = rep_array(positive_infinity(), 2);
  int n_before = to_int(min(from) / piece_days());
  int given = scans_are_given ? given_start[i] : 0;
  real next_scan;
  if (scans_are_given) {
    next_scan = given < given_start[i + 1] ? given_day[given] : positive_infinity();
  } else {
    next_scan = next_scan_rng(from[1], from[2], gap_survival, period_start);
  }
  while (is_inf(progression) && is_inf(event[2]) && n_before * piece_days() < end_day[i]) {
    int n_days = stretch;
    int first_given = given;
    days[ : stretch] = segment(middles, n_before + 1, stretch);
    while (next_scan <= fmin((n_before + stretch) * piece_days(), end_day[i])) {
      n_days += 1;
      days[n_days] = next_scan;
      if (scans_are_given) {
        given += 1;
        next_scan = given < given_start[i + 1] ? given_day[given] : positive_infinity();
      } else {
        next_scan = next_scan_rng(next_scan, next_scan, gap_survival, period_start);
      }
    }
    vector[n_days] log_size = log_size_on(curve, head(days, n_days), effect);
    vector[links_slope * stretch] growth;
    if (links_slope) {
      growth = growth_on(curve, head(days, stretch), effect, head(log_size, stretch));
    }
    for (h in 1 : 2) {
      if (is_inf(event[h])) {
        vector[stretch] hazard = exp(own_log_rate[h] + change_link[h] * head(log_size, stretch)
                                     + (links_slope ? slope_link[h] * growth : zeros_vector(stretch)));
        tuple(real, real) found = event_day(from[h], n_before,
                                            hazard .* segment(baseline[h], n_before + 1, stretch),
                                            shape[h], left[h]);
        event[h] = found.1;
        left[h] = found.2;
      }
    }
    for (j in stretch + 1 : n_days) {
      if (days[j] >= event[2]) {
        break;
      }
      int grown = 0;
      int is_measured = 1;
      if (scans_are_given) {
        is_measured = given_is_measured[first_given + j - stretch - 1] > 0;
      } else if (unmeasured_share > 0 && days[j] < event[1]) {
        is_measured = !bernoulli_rng(unmeasured_share);
      }
      if (is_measured) {
        real sld = measured_sld_rng(effect[1] + log_size[j], error_sd, error_df, limit_mm);
        grown = reads_recist && is_target_progression(sld, nadir, pd_ratio, pd_increase_mm);
        nadir = fmin(nadir, sld);
        if (days[j] <= last_printed_day[i]) {
          n_printed += 1;
          scan_count[i] += 1;
          scan_day[n_printed] = to_int(days[j]);
          scan_size[n_printed] = printable_size(sld);
        }
      }
      if (grown || days[j] >= event[1]) {
        progression = days[j];
        break;
      }
    }
    n_before += stretch;
  }
  death = event[2];
}

if (!is_inf(progression)) {
  real origin = state_1_on_trial_clock ? 0 : progression;
  vector[1] log_size = log_size_on(curve, [progression]', effect);
  real log_multiplier = own_log_rate[3] + change_link[3] * log_size[1];
  if (links_slope) {
    log_multiplier += slope_link[3] * growth_on(curve, [progression]', effect, log_size)[1];
  }
  tuple(real, real) found = event_day(fmax(follow_up_day[i], progression) - origin, 0, baseline[3],
                                      shape[3], exponential_rng(1) / exp(log_multiplier));
  progression_day[i] = to_int(progression);
  death = origin + found.1;
}
if (death <= end_day[i]) {
  death_day[i] = to_int(death);
}
