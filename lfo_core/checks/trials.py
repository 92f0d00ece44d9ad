"""Trials as arrays: the one form in which a statistic sees the real records and the replicates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lfo_core.forecasts.outcomes import Outcomes


@dataclass(frozen=True)
class Trials:
    """`outcomes` and `non_target` (progression without target PD) are trials by patients.

    The others have an entry per measured scan, sorted by history and day. A history is one patient
    in one trial, numbered as in a flattened outcome. `size` is on the scale to be checked.
    """

    outcomes: Outcomes
    non_target: NDArray
    history: NDArray
    day: NDArray
    size: NDArray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.non_target.shape

    @cached_property
    def trial(self) -> NDArray:
        return self.each_scan(np.indices(self.shape)[0])

    @cached_property
    def n_scans(self) -> NDArray:
        return np.bincount(self.history, minlength=self.non_target.size)

    @cached_property
    def number(self) -> NDArray:
        """Each scan's place in its history, from 0."""
        return np.arange(self.history.size) - self.each_scan(self.n_scans.cumsum() - self.n_scans)

    @cached_property
    def later(self) -> NDArray:
        """The positions of the scans that follow another."""
        return np.flatnonzero(self.number)

    @cached_property
    def precision(self) -> NDArray:
        """Trials by patients: that of the slope, in units of one scan's."""
        return self._sums(self._centred_day**2)

    @cached_property
    def slopes(self) -> NDArray:
        """Trials by patients: least-squares change in size per day, NaN with under two scans."""
        return ratio(self._sums(self._centred_day * self.size), self.precision)

    def each_scan(self, per_history: NDArray) -> NDArray:
        return per_history.ravel().repeat(self.n_scans)

    def mean_by_trial(self, trial: NDArray, values: NDArray) -> NDArray:
        n_trials = self.shape[0]
        return ratio(np.bincount(trial, values, n_trials), np.bincount(trial, minlength=n_trials))

    @cached_property
    def _centred_day(self) -> NDArray:
        return self.day - self.each_scan(ratio(self._sums(self.day).ravel(), self.n_scans))

    def _sums(self, per_scan: NDArray) -> NDArray:
        return np.bincount(self.history, per_scan, self.non_target.size).reshape(self.shape)


def ratio(top: NDArray, bottom: NDArray) -> NDArray:
    """NaN where `bottom` is not positive: the statistic is undefined there."""
    return top / np.where(bottom > 0, bottom, np.nan)


def sums_in_cells(
    row: NDArray, column: NDArray, shape: tuple[int, int], values: NDArray | None = None
) -> NDArray:
    """Counts, if there are no `values`."""
    return np.bincount(row * shape[1] + column, values, shape[0] * shape[1]).reshape(shape)
