"""RECIST classes of real and simulated scans, read alike: from sizes, under one detection limit.

`now` is the snapshot that a forecast was made from. `known` has the same patients, at any date.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lfo_core.forecasts.follow_up import reading_limits_mm
from lfo_core.forecasts.histories import Forecast
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.forecasts.simulation import Scans
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.snapshot.recist import target_response
from lfo_core.study import Study

STATUSES = ("CR", "PR", "SD", "PD", "NE", "death")
RESPONSES = STATUSES[:4]
CR, PR, SD, PD, NE, DEATH = range(len(STATUSES))


def response_codes(sld_mm: ArrayLike, nadir_mm: ArrayLike, baseline_mm: ArrayLike) -> NDArray:
    names = target_response(sld_mm, nadir_mm, baseline_mm)
    codes = np.full(names.shape, NE, np.int8)
    for code, name in enumerate(RESPONSES):
        codes[names == name] = code
    return codes


def real_sizes(now: Snapshot, known: Snapshot, study: Study) -> NDArray:
    """For each row of `known.scans`, the size as the forecast would have read it."""
    patient = now.patients.index.get_indexer(known.scans["patient_id"])
    sizes = known.scans["sld_mm"].to_numpy()
    return np.where(sizes < reading_limits_mm(now, study.detection_limit_mm)[patient], 0, sizes)


def real_responders(now: Snapshot, known: Snapshot, study: Study) -> NDArray:
    real = Outcomes.of(known.patients)
    smallest = _smallest(_real_scans(now, known, study), Outcomes(*np.array(real)[:, None]))[0]
    return response_codes(smallest, np.nan, known.patients["baseline_mm"]) <= PR


def simulated_responders(now: Snapshot, ahead: Forecast, study: Study) -> NDArray:
    """Draws by patients: who has had a CR or PR before progression, by the forecast's end."""
    responded = np.tile(real_responders(now, now, study), (len(ahead.readings), 1))
    smallest = _smallest(ahead.scans, ahead.censored)[:, ahead.unprogressed]
    to_come = response_codes(smallest, np.nan, _baselines(now, ahead, study))
    responded[:, ahead.unprogressed] |= to_come <= PR
    return responded


def real_status(now: Snapshot, known: Snapshot, study: Study) -> NDArray:
    """Where each patient's follow-up in `known` ends."""
    real = Outcomes.of(known.patients)
    latest = _latest(_real_scans(now, known, study), real.follow_up_day[None])[0]
    codes = response_codes(latest, np.nan, known.patients["baseline_mm"])
    return _status(codes, real, real.follow_up_day)


def simulated_status(now: Snapshot, ahead: Forecast, horizon: int, study: Study) -> NDArray:
    """Draws by patients, with nobody lost to follow-up."""
    end = now.patients["cutoff_day"].to_numpy() + horizon
    codes = np.tile(real_status(now, now, study), (len(ahead.readings), 1))
    latest = _latest(ahead.scans, np.broadcast_to(end, codes.shape))[:, ahead.unprogressed]
    to_come = response_codes(latest, np.nan, _baselines(now, ahead, study))
    codes[:, ahead.unprogressed] = np.where(np.isnan(latest), codes[:, ahead.unprogressed], to_come)
    return _status(codes, ahead.uncensored, end)


def _status(latest_class: NDArray, outcomes: Outcomes, day: NDArray) -> NDArray:
    alive = np.where(outcomes.progression_day <= day, PD, latest_class)
    return np.where(outcomes.death_day <= day, DEATH, alive)


def _baselines(now: Snapshot, ahead: Forecast, study: Study) -> NDArray:
    """Of the unprogressed. One that is still due is read on the day of the cutoff."""
    patients = now.patients[ahead.unprogressed]
    is_due = patients["baseline_mm"].isna() & (patients["cutoff_day"] < study.baseline_window_days)
    if not is_due.any():
        return patients["baseline_mm"].to_numpy()
    return np.where(is_due, ahead.readings[..., 0], patients["baseline_mm"])


def _real_scans(now: Snapshot, known: Snapshot, study: Study) -> Scans:
    """The measured ones after baseline, as a single draw."""
    rows, sizes = known.scans, real_sizes(now, known, study)
    patient = now.patients.index.get_indexer(rows["patient_id"])
    scans = Scans(np.zeros_like(patient), patient, rows["day"].to_numpy(), sizes)
    return scans.take(~rows["is_baseline"].to_numpy() & ~np.isnan(sizes))


def _smallest(scans: Scans, trials: Outcomes) -> NDArray:
    """A scan that declares progression is no response, however small the target lesions."""
    seen = scans.up_to(np.fmin(trials.progression_day - 1, trials.follow_up_day))
    sizes = np.full(trials.follow_up_day.shape, np.inf, seen.sld_mm.dtype)
    np.minimum.at(sizes.ravel(), seen.draw * sizes.shape[1] + seen.patient, seen.sld_mm)
    return np.where(np.isinf(sizes), np.nan, sizes)


def _latest(scans: Scans, last_day: NDArray) -> NDArray:
    seen = scans.up_to(last_day)
    sizes = np.full(last_day.shape, np.nan, seen.sld_mm.dtype)
    # Of repeated positions NumPy keeps the last, and scans are in order of day.
    sizes[seen.draw, seen.patient] = seen.sld_mm
    return sizes
