"""How patients get scanned and get lost, estimated from one snapshot or stated in the study."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.forecasts.kaplan_meier import kaplan_meier
from lfo_core.model.stan_data import StanData
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import ScanPeriod

# Used until the trial has a follow-up scan to learn from.
_FIRST_GUESS = (ScanPeriod(every_days=56),)
_FEWEST_GAPS = 30
# Waiting this many usual gaps is evidence that imaging has stopped, and not of a missed visit.
_STOPPED_AFTER_GAPS = 3
# A last contact more recent than this is a record that lags, not a lost patient.
_LOST_AFTER_DAYS = 90


def each_trial(snapshot: Snapshot) -> Iterator[Snapshot]:
    """Each has its own scan schedule, and the survivors of one that has closed say nothing of how
    fast another loses its patients.
    """
    labels = snapshot.covariates.reindex(columns=["trial"])["trial"].factorize(sort=True)[0]
    for label in np.unique(labels):
        members = labels == label
        yield snapshot if members.all() else snapshot.select(snapshot.patients.index[members])


def scan_process(snapshot: Snapshot, schedule: Sequence[ScanPeriod]) -> StanData:
    """For each period of a patient's time on trial, P(no next scan within d days)."""
    gaps = _gaps(snapshot)
    if schedule or not gaps["ended"].any():
        periods = schedule or _FIRST_GUESS
        starts = [float(period.from_day) for period in periods]
        curves = [_stated_gaps(period.every_days) for period in periods]
    else:
        starts = _period_starts(np.sort(gaps.loc[gaps["ended"], "start"]))
        by_period = gaps.groupby(np.digitize(gaps["start"], starts))
        curves = [_estimated_gaps(period) for _, period in by_period]
    length = max(map(len, curves))
    return {
        "n_periods": len(starts),
        "longest_gap": length - 1,
        "period_start": starts,
        "gap_survival": np.array([np.pad(c, (0, length - len(c)), "edge") for c in curves]),
    }


def smallest_reading_mm(snapshot: Snapshot, limit_mm: float) -> float:
    """Under this a simulated scan reads 0. Trials that record sizes under the detection limit
    have nadirs there too, from which a small rise is not a reappearance.
    """
    sizes = snapshot.scans["sld_mm"]
    return float(np.min(sizes[sizes > 0].to_numpy(), initial=limit_mm))


def reading_limits_mm(snapshot: Snapshot, limit_mm: float) -> NDArray:
    """Each patient's, which is that of the patient's trial."""
    limits = np.empty(len(snapshot.patients))
    for own in each_trial(snapshot):
        limits[snapshot.patients.index.isin(own.patients.index)] = smallest_reading_mm(
            own, limit_mm
        )
    return limits


def unmeasured_share(snapshot: Snapshot) -> float:
    """A scan with no size cannot show target PD, which is then declared later. Non-target
    progressions are left out, since a recorded one often has no scan at all.
    """
    scans, patients = snapshot.scans, snapshot.patients
    non_target_day = scans["patient_id"].map(patients["progression_day"][patients["non_target"]])
    routine = scans[(scans["day"] > 0) & ~scans["is_baseline"] & (scans["day"] != non_target_day)]
    return float(routine[["sld_mm", "at_least_mm"]].isna().all(axis=1).sum() / max(len(routine), 1))


def is_lost(snapshot: Snapshot) -> pd.Series:
    patients = snapshot.patients
    lag = patients["cutoff_day"] - patients["follow_up_day"]
    return patients["death_day"].isna() & (lag > _LOST_AFTER_DAYS)


def days_until_lost(snapshot: Snapshot, size: tuple[int, ...], rng: np.random.Generator) -> NDArray:
    """At the constant rate at which the snapshot's patients were lost."""
    patients = snapshot.patients
    judged_until = (patients["cutoff_day"] - _LOST_AFTER_DAYS).clip(lower=0)
    n_lost = is_lost(snapshot).sum()
    days_at_risk = np.minimum(patients["follow_up_day"], judged_until).sum()
    if not n_lost:
        return np.full(size, np.inf)
    return np.floor(rng.exponential(days_at_risk / n_lost, size))


def _gaps(snapshot: Snapshot) -> pd.DataFrame:
    """The waits between assessments, with the one still open for each unprogressed patient."""
    scans = snapshot.scans[(snapshot.scans["day"] > 0) & ~snapshot.scans["is_baseline"]]
    start = scans.groupby("patient_id")["day"].shift(fill_value=0)
    waiting = snapshot.patients[snapshot.patients["progression_day"].isna()]
    closed = {"start": start, "days": scans["day"] - start, "ended": True}
    waited = waiting["follow_up_day"] - waiting["clear_day"]
    still_open = {"start": waiting["clear_day"], "days": waited, "ended": False}
    return pd.concat([pd.DataFrame(closed), pd.DataFrame(still_open)], ignore_index=True)


def _period_starts(gap_starts: NDArray) -> list[float]:
    """Periods double in size going back, since the latest one is what forecasts carry on."""
    starts, size = [np.inf], _FEWEST_GAPS
    while gap_starts.size > size:
        boundary = gap_starts[-size]
        gap_starts = gap_starts[gap_starts < boundary]
        if gap_starts.size < _FEWEST_GAPS:
            break
        starts.append(float(boundary))
        size *= 2
    return [0.0, *reversed(starts[1:])]


def _estimated_gaps(gaps: pd.DataFrame) -> NDArray:
    days, ended = gaps["days"].to_numpy(), gaps["ended"].to_numpy()
    longest, usual = int(days.max()), int(np.median(days[ended]))
    survival = kaplan_meier(days, ended, max(longest + 1, 2 * usual)).survival
    if longest <= _STOPPED_AFTER_GAPS * usual:
        survival[-1] = 0
    return survival


def _stated_gaps(every_days: int) -> NDArray:
    # A slight chance of missing each visit gives an overdue patient the next planned one.
    return 1e-4 ** (np.arange(_STOPPED_AFTER_GAPS * every_days + 1) // every_days)
