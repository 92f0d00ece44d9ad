"""The units of work for forecasts. Snapshots come with every trial, and the target's is used."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

import pandas as pd

from lfo_core.fit.refit import Fit
from lfo_core.forecasts import confusion
from lfo_core.forecasts.confusion import Tally
from lfo_core.forecasts.events import event_tables
from lfo_core.forecasts.histories import Forecast, forecast
from lfo_core.forecasts.overlays import overlay_table, overlays, update_table
from lfo_core.forecasts.patients import patient_table
from lfo_core.forecasts.responses import RESPONSES, STATUSES
from lfo_core.forecasts.scan_classes import scan_classes
from lfo_core.forecasts.status import status_at
from lfo_core.forecasts.subgroups import forecast_groups, membership_table
from lfo_core.forecasts.summaries import Row, curve_summaries, response_summaries
from lfo_core.pipeline.tasks import Resamples
from lfo_core.scores.at_risk import WindowEnds, model_risks, yardstick_risks
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study

Tables = dict[str, pd.DataFrame]


class Hindsight(NamedTuple):
    """What a forecast is compared with: the snapshot at the data cutoff, `days_left` later, and
    the ends of the complete windows.
    """

    today: Snapshot
    days_left: int
    ends: WindowEnds


class Tallies(NamedTuple):
    converged: bool
    scans: list[Tally]
    statuses: list[Tally]


def days_ahead(days_left: int, study: Study) -> int:
    return days_left or max(study.horizons_days)


def forecast_rows(
    fit: Fit, now: Snapshot, cutoff: date, hindsight: Hindsight, study: Study
) -> tuple[Tables, Tallies]:
    """Every forecast of one fit, in one task: the histories that they share are too big to move."""
    fit, now = fit.of_trial(now, study.target_trial)
    today, days_left, ends = hindsight
    today, converged = today.of_trial(study.target_trial), not fit.diagnostics.problems
    ahead = forecast(fit, now, study, days_ahead(days_left, study))
    tables = {
        **curve_rows(fit, now, today if days_left else None, ahead, study),
        **event_tables(fit, now, ahead, cutoff, today, days_left, study),
        "patient_forecasts": patient_table(now, ahead, fit.weights, study),
    }
    if ends:
        risks = model_risks(now, ends, ahead.uncensored, fit.weights)
        tables["risks"] = risks.assign(converged=converged)
    tallies = Tallies(converged, [], [])
    horizons = ends if days_left else study.horizons_days
    if study.recist and horizons:
        statuses = [status_at(fit, now, ahead, days, ends.get(days), study) for days in horizons]
        tables["status"] = pd.concat(rows for rows, _ in statuses)
        tallies.statuses.extend(tally for _, tally in statuses if tally)
    del ahead
    if study.recist and ends:
        tables["recist_scans"], by_horizon = scan_classes(fit, now, ends, study)
        tallies.scans.extend(by_horizon)
    return tables, tallies


def curve_rows(
    fit: Fit, now: Snapshot, later: Snapshot | None, ahead: Forecast, study: Study
) -> Tables:
    groups, later = (
        forecast_groups(now.covariates, study),
        later and later.select(now.patients.index),
    )
    curves, summaries = [], list[Row]()
    for overlay in overlays(now, ahead.censored, later, groups):
        curves.append(overlay_table(overlay, fit.weights, study.band))
        summaries += curve_summaries(
            overlay, fit.weights, study.forecasts.landmark_days, study.band
        )
    if study.recist:
        summaries += response_summaries(now, ahead, fit.weights, later, groups, study)
    return {"km": pd.concat(curves, ignore_index=True), "forecast_summary": pd.DataFrame(summaries)}


def observed_rows(snapshots: dict[date, Snapshot], study: Study) -> Tables:
    """What needs no model: each cutoff's groups, and their curves at each later cutoff."""
    members, updates = [], []
    for cutoff, snapshot in snapshots.items():
        now, label = snapshot.of_trial(study.target_trial), pd.Timestamp(cutoff)
        groups = forecast_groups(now.covariates, study)
        members.append(membership_table(now.patients.index, groups).assign(cutoff=label))
        if later := {day: known for day, known in snapshots.items() if day > cutoff}:
            updates.append(update_table(now.patients.index, later, groups).assign(cutoff=label))
    return {"groups": pd.concat(members)} | ({"km_updates": pd.concat(updates)} if updates else {})


def confusion_rows(cutoffs: list[Tallies], resamples: Resamples, band: float) -> Tables:
    """One model's tables, over all its cutoffs."""
    rows, counts = defaultdict(list), resamples.counts()
    for total, labels in _totals([(each.converged, each.scans) for each in cutoffs]):
        tables = {
            "recist_confusion": confusion.confusion_table(total, RESPONSES, band),
            "recist_accuracy": confusion.accuracy_table(total, counts, band),
            "recist_draws": confusion.draw_table(total),
        }
        for name, table in tables.items():
            rows[name].append(table.assign(**labels))
    for total, labels in _totals([(each.converged, each.statuses) for each in cutoffs]):
        table = confusion.confusion_table(total, STATUSES, band)
        rows["status_confusion"].append(table.assign(**labels))
    return {name: pd.concat(parts) for name, parts in rows.items()}


def yardstick_rows(now: Snapshot, ends: WindowEnds, study: Study) -> pd.DataFrame:
    return yardstick_risks(now.of_trial(study.target_trial), ends)


def _totals(cutoffs: list[tuple[bool, list[Tally]]]) -> list[tuple[Tally, dict[str, int]]]:
    """Each horizon's sum, with the columns that say what it is."""
    by_horizon = defaultdict(list)
    for converged, tallies in cutoffs:
        for tally in tallies:
            by_horizon[tally.horizon_days].append((converged, tally))
    return [
        (
            confusion.added([tally for _, tally in own]),
            {"horizon_days": horizon, "converged": all(converged for converged, _ in own)},
        )
        for horizon, own in by_horizon.items()
    ]
