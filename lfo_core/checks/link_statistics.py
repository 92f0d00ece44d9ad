"""Statistics that tie scans to events: a value per trial, NaN where it is undefined.

Each is a standardised score for a covariate in a hazard that is constant within strata. Positive
means that more growth goes with earlier events. RECIST alone makes some of them positive, in the
replicates too, so a value means something only beside theirs.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from lfo_core.checks.trials import Trials, ratio, sums_in_cells

# A change is held within this many times the trial's mean absolute change, so no one scan decides.
_FARTHEST = 3


def slope_link(trials: Trials, endpoint: str) -> NDArray:
    """Of the rank of a patient's slope, with the time to an OS or PFS event."""
    has_slope = ~np.isnan(trials.slopes)
    rank = rankdata(np.where(has_slope, trials.slopes, np.inf), axis=1)[has_slope]
    day, event = (values[has_slope] for values in trials.outcomes.time_to(endpoint))
    return _standardised(_score(trials, has_slope.nonzero()[0], 0, day, event, rank))


def change_link(trials: Trials, arm: NDArray) -> NDArray:
    """Of the latest change from a patient's first scan, with the next event that the sizes do not
    themselves declare. One score for all three transitions finds a link that each alone would miss.

    Patients are compared within arms, since a model with no link passes it off as an arm's effect.
    """
    trial, number, day = trials.trial, trials.number, trials.day
    change = trials.size - trials.size[np.arange(day.size) - number]
    farthest = (_FARTHEST * trials.mean_by_trial(trial, np.abs(change)))[trial]
    change = np.clip(change, -farthest, farthest)

    progression, death, end = (days.ravel() for days in trials.outcomes)
    scanned = np.flatnonzero(trials.n_scans)
    last = trials.n_scans.cumsum()[scanned] - 1
    progression, died, end = progression[scanned], ~np.isnan(death[scanned]), end[scanned]
    progressed = ~np.isnan(progression)
    declares = day[last] == progression
    non_target = trials.non_target.ravel()[scanned]

    # Strata are scan numbers and not days, on which real scans bunch and simulated ones do not.
    own_arm = trials.each_scan(np.tile(arm, trials.shape[0]))
    stratum = number * (arm.max() + 1) + own_arm
    wait, dies = np.diff(day, append=0).astype(float), np.zeros(day.size, dtype=bool)
    wait[last] = np.fmin(progression, end) - day[last]
    dies[last] = died & ~progressed
    before_progression = _score(trials, trial, stratum, wait, dies, change)

    # A scan with target PD does not say whether there was non-target progression too.
    since, found = np.roll(wait, 1) * (number > 0), np.zeros(day.size, dtype=bool)
    since[last[declares & ~non_target]] = 0
    found[last[declares & non_target]] = True
    midway = (change + np.roll(change, 1)) / 2
    at_scans = _score(trials, trial, stratum, since, found & (number > 0), midway)

    at, stay = last[progressed], (end - progression)[progressed]
    after_progression = _score(trials, trial[at], own_arm[at], stay, died[progressed], change[at])
    return _standardised(before_progression + at_scans + after_progression)


def _score(
    trials: Trials,
    trial: NDArray,
    stratum: NDArray | int,
    days: NDArray,
    event: NDArray,
    x: NDArray,
) -> NDArray:
    """Each trial's score and its variance, from spells of `days` at risk with covariate `x`."""
    stratum = np.broadcast_to(stratum, trial.shape)
    shape = trials.shape[0], stratum.max(initial=0) + 1
    at_risk, first, second = (
        sums_in_cells(trial, stratum, shape, values) for values in (days, days * x, days * x * x)
    )
    events, total = (
        sums_in_cells(trial[event], stratum[event], shape, values) for values in (None, x[event])
    )
    mean = ratio(first, at_risk)
    parts = total - events * mean, events * (ratio(second, at_risk) - mean**2)
    return np.nansum(parts, axis=-1)


def _standardised(score_and_variance: NDArray) -> NDArray:
    score, variance = score_and_variance
    # Rounding leaves a trace of variance where every x is the same.
    return ratio(score, np.sqrt(variance * (variance > 1e-9)))
