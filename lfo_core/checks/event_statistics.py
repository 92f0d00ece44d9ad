"""Statistics of the events. Each gives a value, or a curve, per trial."""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import triang

from lfo_core.checks.trials import Trials, sums_in_cells


def deaths_by_day(trials: Trials, days: NDArray) -> NDArray:
    return _count_by(trials.outcomes.death_day, days)


def progressions_by_day(trials: Trials, days: NDArray, width: float) -> NDArray:
    """Each progression is spread over `width` days either side of its scan. Real ones bunch on the
    protocol's days, from which simulated scans drift, and that is no fault of a model.
    """
    daily = _daily_counts(trials.outcomes.progression_day)
    share_by = triang.cdf(days - np.arange(daily.shape[1])[:, None], 0.5, -width, 2 * width)
    return daily @ share_by


def still_followed(trials: Trials, days: NDArray) -> NDArray:
    """How many patients are alive and under follow-up after each day."""
    return trials.shape[1] - _count_by(trials.outcomes.follow_up_day, days)


def deaths(trials: Trials, members: NDArray) -> NDArray:
    return np.isfinite(trials.outcomes.death_day[:, members]).sum(axis=1)


def progressions(trials: Trials, members: NDArray) -> NDArray:
    return np.isfinite(trials.outcomes.progression_day[:, members]).sum(axis=1)


def _count_by(event_day: NDArray, days: NDArray) -> NDArray:
    so_far = _daily_counts(event_day).cumsum(axis=1)
    return so_far[:, np.minimum(days, so_far.shape[1] - 1)]


def _daily_counts(event_day: NDArray) -> NDArray:
    happened = ~np.isnan(event_day)
    day = event_day[happened].astype(int).clip(min=0)
    return sums_in_cells(happened.nonzero()[0], day, (len(event_day), day.max(initial=0) + 1))
