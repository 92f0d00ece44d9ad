"""Statistics of the scans. Each gives a value, or a curve, per trial: NaN where it is undefined."""

import numpy as np
from numpy.typing import NDArray

from lfo_core.checks.trials import Trials, ratio, sums_in_cells
from lfo_core.model.stan_data import DAYS_PER_YEAR
from lfo_core.weighted import sums_by

# In mean absolute departures: where the slopes' density is taken, and its kernel's half-width.
SHAPE_GRID, SHAPE_WIDTH = np.linspace(-3, 3, 25), 0.6
_FINE_GRID, _FINE_STEP = np.linspace(-4, 4, 401, retstep=True)
# A jump is large at this many times the trial's mean absolute step: 2.4 SDs of a normal step.
_LARGE = 3
_FEWEST_SLOPES = 8


def mean_trajectory(
    trials: Trials, members: NDArray, days: NDArray, width: float, fewest: float = 5
) -> NDArray:
    """The mean size of the baselines on day 0, and on other days of the later scans less than
    `width` away, the nearer counting for more. It needs `fewest` scans' worth of weight.
    """
    every_day = np.arange(trials.day.max(initial=0) + 1)
    kernel = _triangle(every_day, days, width) * np.equal.outer(every_day > 0, days > 0)
    own = slice(None) if members.all() else trials.each_scan(np.tile(members, trials.shape[0]))
    cells = trials.trial[own], trials.day[own], (trials.shape[0], every_day.size)
    weight, total = (sums_in_cells(*cells, values) @ kernel for values in (None, trials.size[own]))
    return ratio(total, weight * (weight >= fewest))


def slope_spread(trials: Trials, arm: NDArray, usual_precision: float) -> NDArray:
    """The mean distance of a slope from its arm's mean, per year. Arms are numbered from 0."""
    return _departures(trials, arm, usual_precision)[2] * DAYS_PER_YEAR


def slope_shape(trials: Trials, arm: NDArray, usual_precision: float) -> NDArray:
    """The density of the slopes at SHAPE_GRID, once their centre and spread are taken out. A model
    fits those two whatever the shape, and its doubt about them would hide a second hump.
    """
    departure, share, spread = _departures(trials, arm, usual_precision)
    standard = ratio(departure, spread[:, None])
    near = np.abs(standard) < _FINE_GRID[-1]
    cell = np.rint((standard[near] - _FINE_GRID[0]) / _FINE_STEP).astype(int)
    binned = sums_in_cells(near.nonzero()[0], cell, (len(share), _FINE_GRID.size), share[near])
    density = binned @ _triangle(_FINE_GRID, SHAPE_GRID, SHAPE_WIDTH) / SHAPE_WIDTH
    return np.where(spread[:, None] > 0, density, np.nan)


def residual_spread(trials: Trials) -> NDArray:
    """How far a scan lies, on average, from the line through the scans on either side of it.

    Each distance is scaled to have the variance of one measurement error, whatever the gaps.
    """
    middle = np.flatnonzero(trials.number > 1) - 1
    (before, day, after), sizes = (
        [values[middle + shift] for shift in (-1, 0, 1)] for values in (trials.day, trials.size)
    )
    pull = (day - before) / (after - before)
    distance = np.abs(sizes[1] - (1 - pull) * sizes[0] - pull * sizes[2])
    scaled = distance / np.sqrt(1 + pull**2 + (1 - pull) ** 2)
    return trials.mean_by_trial(trials.trial[middle], scaled)


def large_jumps(trials: Trials, direction: int) -> NDArray:
    """The share of steps from scan to scan that are large, and up (1) or down (-1)."""
    trial, step = trials.trial[trials.later], np.diff(trials.size)[trials.later - 1]
    large = _LARGE * trials.mean_by_trial(trial, np.abs(step))
    return trials.mean_by_trial(trial, direction * step > large[trial])


def _triangle(points: NDArray, centres: NDArray, width: float) -> NDArray:
    return np.maximum(1 - np.abs(points[:, None] - centres) / width, 0)


def _departures(trials: Trials, arm: NDArray, usual: float) -> tuple[NDArray, NDArray, NDArray]:
    """Each slope less its arm's mean, its share of the weight, and the mean absolute departure.

    A slope of the `usual` precision counts half as much as an exact one. Counted alike, the slopes
    of two close scans, which are nearly all noise, would blur any shape.
    """
    slope, weight = np.nan_to_num(trials.slopes), trials.precision / (trials.precision + usual)
    total, arm_weight = (sums_by(values, arm, arm.max() + 1) for values in (weight * slope, weight))
    departure = slope - np.nan_to_num(ratio(total, arm_weight))[:, arm]
    enough = np.count_nonzero(weight, axis=1) >= _FEWEST_SLOPES
    share = ratio(weight, (weight.sum(axis=1) * enough)[:, None])
    return departure, share, (share * np.abs(departure)).sum(axis=1)
