"""The Kaplan-Meier estimator on whole days, for one trial or many replicates at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lfo_core.weighted import sums_by


class Curves(NamedTuple):
    """Values at the end of days 0, 1, 2, ... along the last axis."""

    survival: NDArray
    at_risk: NDArray

    @property
    def known(self) -> NDArray:
        """False once the last patient is censored: the estimate says nothing from there on."""
        return (self.at_risk > 0) | (self.survival == 0)

    @property
    def where_known(self) -> NDArray:
        return np.where(self.known, self.survival, np.nan)

    @property
    def median_day(self) -> NDArray:
        """The first day at or under a half, however the product was rounded; else infinity."""
        reached = self.survival <= 0.5 + 1e-9
        return np.where(reached[..., -1], reached.argmax(axis=-1), np.inf)

    def on(self, day: int) -> "Curves":
        """Any later day has the last one's values, so that must be past all follow-up."""
        return Curves(*(values.take(day, axis=-1, mode="clip") for values in self))


def kaplan_meier(day: NDArray, event: NDArray, last_day: int) -> Curves:
    """Patients run along the last axis. Someone censored on a day is at risk on it."""
    shape = (*day.shape[:-1], last_day + 2)
    n_curves = int(np.prod(shape[:-1]))
    first_cell = np.arange(n_curves).reshape(*shape[:-1], 1) * shape[-1]
    cell = first_cell + np.minimum(day, last_day + 1).astype(int)
    leaving, events = (
        np.bincount(cells, minlength=n_curves * shape[-1]).reshape(shape)[..., :-1]
        for cells in (cell.ravel(), cell[event])
    )
    return _product_limit(day.shape[-1], leaving, events)


def resampled_kaplan_meier(day: NDArray, event: NDArray, counts: NDArray, last_day: int) -> Curves:
    """A curve for each row of `counts`, which says how many times each patient is in it."""
    cell = np.minimum(day, last_day + 1).astype(int)
    leaving = sums_by(counts, cell, last_day + 2)[:, :-1]
    events = sums_by(counts[:, event], cell[event], last_day + 2)[:, :-1]
    return _product_limit(counts.sum(axis=1, keepdims=True), leaving, events)


def _product_limit(n_patients: int | NDArray, leaving: NDArray, events: NDArray) -> Curves:
    at_risk = n_patients - leaving.cumsum(axis=-1) + leaving
    return Curves(np.cumprod(1 - events / np.maximum(at_risk, 1), axis=-1), at_risk)
