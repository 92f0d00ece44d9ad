"""Which checks of a run to flag."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.weighted import tail_area

# The share of runs of a correct model in which any check may be flagged.
FALSE_ALARM_RATE = 0.1


def flag_tail_areas(checks: pd.DataFrame) -> pd.DataFrame:
    """Share the false-alarm rate among all the checks of a run (Bonferroni)."""
    threshold = FALSE_ALARM_RATE / max(checks["extremity"].count(), 1)
    return checks.assign(
        flag_threshold=np.where(checks["extremity"].notna(), threshold, np.nan),
        flagged=checks["flagged"].eq(True) | (checks["extremity"] < threshold),
    )


def upper_extremity(replicated: NDArray, observed: float, weights: NDArray, step: float) -> float:
    """The chance of a replicate at least as large as `observed`, also where that is too small to
    count. `step` is the least by which a discrete statistic can change.

    A run's threshold is often under one over the number of replicates, and a right model lies
    beyond them all more often than that. So the largest replicates are given an exponential tail,
    which is longer than that of a mean or a count, and the larger of the two answers stands.
    """
    counted, _ = tail_area(replicated, observed, weights)
    order = np.argsort(-replicated, kind="stable")
    values, shares = replicated[order], weights[order]
    n_draws = 1 / (weights @ weights)
    n_top = min(np.searchsorted(shares.cumsum(), min(0.2, 1.5 / n_draws**0.5)) + 1, len(order) - 1)
    edge, top = values[n_top], shares[:n_top]
    if observed <= edge:
        return counted
    if not top.any():
        return 1.0
    # Ties at the edge hide part of the excess, and all of it if the replicates never differ.
    mean_excess = np.hypot(np.average(values[:n_top] - edge, weights=top), step / 2)
    # Averaged over the error in `mean_excess`, the exponential becomes a Lomax tail.
    n = top.sum() ** 2 / (top @ top)
    beyond = (1 + (observed - edge) / (n * mean_excess)) ** -n
    return float(np.clip(top.sum() * (1 + 1 / n) * beyond, counted, 1))
