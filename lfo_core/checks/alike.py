"""Put the real records and the replicates on one footing, so that only the model can part them.

A replicate has a baseline on day 0, a size at every progression, and no lag in its follow-up. Real
records have none of these for sure.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lfo_core.checks.trials import Trials
from lfo_core.forecasts.follow_up import is_lost
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.forecasts.simulation import Histories
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.snapshot.recist import is_progression
from lfo_core.study import Study

# Kinds of scan, which go unmeasured at different rates: a recorded progression often has no size.
_KINDS = _BASELINE, _ROUTINE, _NON_TARGET_PD, _TARGET_PD = range(4)
# A replicate's size can underflow or overflow, and its log must not.
_SMALLEST, _LARGEST = 1e-30, 1e30


class Footing(NamedTuple):
    """`judged` marks the snapshot's patients who are checked; other arrays are of those alone."""

    judged: NDArray
    has_baseline: NDArray
    cutoff_day: NDArray
    longest_lag: float
    limit: float
    recist: bool

    @classmethod
    def of(cls, now: Snapshot, study: Study) -> "Footing":
        patients = now.patients
        has_baseline = patients["baseline_mm"].notna().to_numpy()
        # Without a baseline RECIST has no nadir to start from, and every replicate has one.
        judged = has_baseline | (not study.recist)
        lags = patients["cutoff_day"] - patients["follow_up_day"]
        lagging = lags[patients["death_day"].isna() & ~is_lost(now)].to_numpy()
        return cls(
            judged,
            has_baseline[judged],
            patients["cutoff_day"].to_numpy()[judged],
            lagging.max(initial=0),
            study.detection_limit_mm,
            study.recist,
        )

    def outcomes(self, everyone: Outcomes) -> Outcomes:
        """A last contact that merely lags counts as follow-up to the cutoff."""
        progression, death, end = (np.atleast_2d(days)[:, self.judged] for days in everyone)
        lags = np.isnan(death) & (self.cutoff_day - end <= self.longest_lag)
        return Outcomes(progression, death, np.where(lags, self.cutoff_day, end))

    def log_size(self, size: NDArray) -> NDArray:
        """A size under the detection limit is read as the limit."""
        return np.log(np.clip(size.astype(float), max(self.limit, _SMALLEST), _LARGEST))


def real_trial(now: Snapshot, footing: Footing) -> tuple[Trials, NDArray]:
    """The records as one trial, and the share of each kind of scan that has no complete size."""
    own = now.select(now.patients.index[footing.judged])
    patient = own.patients.index.get_indexer(own.scans["patient_id"])
    day = own.scans["day"].mask(own.scans["is_baseline"], 0).to_numpy(dtype=int)
    size = own.scans["sld_mm"].to_numpy(dtype=float)
    outcomes = footing.outcomes(Outcomes.of(now.patients))
    non_target = own.patients["non_target"].to_numpy()[None]

    kind, measured = _kinds(patient, day, outcomes, non_target), ~np.isnan(size)
    n_scans, n_unmeasured = (np.bincount(k, minlength=len(_KINDS)) for k in (kind, kind[~measured]))
    scans = patient[measured], day[measured], footing.log_size(size[measured])
    return Trials(outcomes, non_target, *scans), n_unmeasured / np.maximum(n_scans, 1)


def replicated_trials(
    replicates: Histories, footing: Footing, unmeasured: NDArray, rng: np.random.Generator
) -> Trials:
    """The replicates, less as many sizes of each kind as the real trial lacks."""
    outcomes, scans = footing.outcomes(replicates.outcomes), replicates.scans
    if not footing.judged.all():
        scans = scans.take(footing.judged[scans.patient])
    patient = (footing.judged.cumsum() - 1)[scans.patient]
    history = scans.draw * np.int64(footing.cutoff_day.size) + patient
    day, size = scans.day.astype(int), scans.sld_mm

    non_target = ~np.isnan(outcomes.progression_day)
    if footing.recist:
        non_target &= ~_ends_in_target_pd(day, size).reshape(non_target.shape)
    if unmeasured.any() or not footing.has_baseline.all():
        kind = _kinds(history, day, outcomes, non_target)
        # The simulation has already left routine scans unmeasured, before RECIST read them.
        seen = (kind == _ROUTINE) | (rng.random(day.size) >= unmeasured[kind])
        seen &= footing.has_baseline[patient] | (kind != _BASELINE)
        history, day, size = history[seen], day[seen], size[seen]
    return Trials(outcomes, non_target, history, day, footing.log_size(size))


def _kinds(history: NDArray, day: NDArray, outcomes: Outcomes, non_target: NDArray) -> NDArray:
    declaring = np.where(non_target, _NON_TARGET_PD, _TARGET_PD).ravel()[history]
    kind = np.where(day == outcomes.progression_day.ravel()[history], declaring, _ROUTINE)
    return np.where(day <= 0, _BASELINE, kind)


def _ends_in_target_pd(day: NDArray, size: NDArray) -> NDArray:
    """For each history. Every simulated one begins with a scan on day 0."""
    first = np.flatnonzero(day == 0)
    last = np.append(first[1:], day.size) - 1
    # The nadir may include the last scan, since a scan that lowers it is not PD either way.
    return is_progression(size[last], np.minimum.reduceat(size, first))
