"""Hold an observed value or curve against its replicates: its row, and what to plot it from."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.checks.flags import upper_extremity
from lfo_core.forecasts.draws import band_of
from lfo_core.results.check_schema import CHECK_TABLES
from lfo_core.weighted import mean_and_sd, quantiles, tail_area

_MOST_BINS = 30
_MOST_POINTS = 60
# A statistic is judged where at least this share of the replicates has it too.
_MOSTLY = 0.9
_OF_THE_RUN = ["model", "cutoff", "converged", "study", "data_cutoff", "result_id"]


class Verdict(NamedTuple):
    """A row of `checks`, and columns of the table named `plotted_in`."""

    row: dict[str, float]
    plotted_in: str
    plot: dict[str, NDArray]


class Name(NamedTuple):
    check: str
    target: str
    group_by: str
    group: str


def judge_value(
    observed: float, replicated: NDArray, weights: NDArray, band: float, resolution: float
) -> Verdict | None:
    """Too large and too small both count. None if the statistic is undefined."""
    defined = ~np.isnan(replicated)
    if np.isnan(observed) or weights @ defined < _MOSTLY:
        return None
    replicated, weights = replicated[defined], weights[defined] / weights[defined].sum()
    nearer_end = min(
        upper_extremity(sign * replicated, sign * observed, weights, resolution) for sign in (1, -1)
    )
    row = _row(observed, replicated, weights, band) | {"extremity": min(2 * nearer_end, 1)}
    return Verdict(row, "check_histograms", _histogram(replicated, weights))


def judge_curve(
    x: NDArray,
    observed: NDArray,
    replicated: NDArray,
    weights: NDArray,
    band: float,
    resolution: float,
    shown: Callable[[NDArray], NDArray] = np.asarray,
) -> Verdict | None:
    """By the curve's largest gap from the replicates' mean, in their standard deviations.

    No SD is taken as less than `resolution`, or one early death, on a day when nearly no replicate
    has any, would be a vast gap. `shown` is an increasing change of scale for the plot.
    """
    points = ~np.isnan(observed) & (weights @ ~np.isnan(replicated) >= _MOSTLY)
    x, observed, replicated = x[points], observed[points], replicated[:, points]
    whole = ~np.isnan(replicated).any(axis=1)
    if not points.any() or not weights @ whole:
        return None
    replicated, weights = replicated[whole], weights[whole] / weights[whole].sum()
    mean, sd = mean_and_sd(replicated, weights)
    sd = np.maximum(sd, resolution)
    gap, gaps = ((np.abs(curve - mean) / sd).max(axis=-1) for curve in (observed, replicated))
    extremity = upper_extremity(gaps, gap, weights, np.mean(resolution / sd))
    row = _row(gap, gaps, weights, band) | {"extremity": extremity}

    kept = np.linspace(0, x.size - 1, min(x.size, _MOST_POINTS)).round().astype(int)
    reach = quantiles(gaps, weights, band) * sd[kept]
    curves = _envelopes(observed[kept], replicated[:, kept], weights, band, mean[kept], reach)
    plot = {name: shown(curve) for name, curve in curves.items()}
    return Verdict(row, "check_curves", {"x": x[kept].astype(float), **plot})


def tabulate(verdicts: Iterable[tuple[Name, Verdict | None]]) -> dict[str, pd.DataFrame]:
    """The rows of each table. One with no rows still has its columns."""
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in CHECK_TABLES}
    for name, verdict in verdicts:
        if verdict:
            labels = name._asdict()
            parts["checks"].append(pd.DataFrame([labels | verdict.row]))
            parts[verdict.plotted_in].append(pd.DataFrame(labels | verdict.plot))
    empty = {name: table.empty().drop(columns=_OF_THE_RUN) for name, table in CHECK_TABLES.items()}
    return {name: pd.concat(rows or [empty[name]]) for name, rows in parts.items()}


def _row(observed: float, replicated: NDArray, weights: NDArray, band: float) -> dict[str, float]:
    area, mcse = tail_area(replicated, observed, weights)
    return {"observed": observed, "tail_area": area, "mcse": mcse} | _band(
        replicated, weights, band
    )


def _band(replicated: NDArray, weights: NDArray, band: float) -> dict:
    return dict(zip(("lower", "median", "upper"), band_of(replicated, weights, band), strict=True))


def _envelopes(
    observed: NDArray,
    replicated: NDArray,
    weights: NDArray,
    band: float,
    mean: NDArray,
    reach: NDArray,
) -> dict[str, NDArray]:
    pointwise = _band(replicated, weights, band)
    # The envelope holds the same curves without running on to values that none of them takes,
    # such as a negative count.
    every = np.vstack([observed, replicated])
    return pointwise | {
        "observed": observed,
        "lower_simultaneous": np.clip(mean - reach, every.min(axis=0), pointwise["lower"]),
        "upper_simultaneous": np.clip(mean + reach, pointwise["upper"], every.max(axis=0)),
    }


def _histogram(values: NDArray, weights: NDArray) -> dict[str, NDArray]:
    bins: int | NDArray = _MOST_BINS
    if (values % 1 == 0).all():
        # Each bin spans as many whole numbers as the next, or the bars would zigzag.
        width = np.ptp(values) // _MOST_BINS + 1
        bins = values.min() - 0.5 + width * np.arange(np.ptp(values) // width + 2)
    elif np.ptp(values) < 1e-9:
        bins = 1
    share, edges = np.histogram(values, bins, weights=weights)
    return {"bin": np.arange(1, edges.size), "left": edges[:-1], "right": edges[1:], "share": share}
