"""Marks that several figures share. Whatever differs in colour differs in shape too."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from lfo_core.report.wording import NOT_CONVERGED
from lfo_core.scores.at_risk import YARDSTICK

# Okabe and Ito's palette, which the colour-blind can tell apart.
BLUE, ORANGE, GREEN, GOLD = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PALE_BLUE, GREY = "#BFDCEC", "#666666"
_PALETTE = (BLUE, ORANGE, GREEN, "#CC79A7", GOLD, "#56B4E9")
_MOST_STEPS = 200
_MARKERS = "osD^vPX<>*h"
_YARDSTICK = {"color": GREY, "marker": "o", "mfc": "white", "ls": "--", "zorder": 1}
_BEYOND: dict[str, Any] = {"facecolor": "none", "edgecolor": "#BBBBBB", "hatch": "//", "lw": 0}

Key = dict[str, Any]
# The day on which a curve was known, and its steps.
Curve = tuple[str, list[np.ndarray]]


def model_styles(models: pd.Series) -> dict[str, dict[str, Any]]:
    styles = {
        model: {
            "color": _PALETTE[place % len(_PALETTE)],
            "marker": _MARKERS[place % len(_MARKERS)],
            "markersize": 5,
        }
        for place, model in enumerate(sorted(set(models) - {YARDSTICK}))
    }
    return styles | ({YARDSTICK: _YARDSTICK} if (models == YARDSTICK).any() else {})


def draw_models(axes: Axes, rows: pd.DataFrame, gap: Any, joined: bool = True) -> Key:
    """`rows` have x, y, lower and upper. Models stand `gap` apart, so that no bar is hidden."""
    styles = model_styles(rows["model"])
    place = rows["model"].map({model: n - (len(styles) - 1) / 2 for n, model in enumerate(styles)})
    rows, key = rows.assign(x=rows["x"] + gap * place), {}
    for model, style in styles.items():
        own = rows[rows["model"] == model]
        style = style if joined else style | {"ls": ""}
        (key[model],) = axes.plot(own["x"], own["y"], **style)
        axes.vlines(own["x"], own["lower"], own["upper"], style["color"], linewidth=1)
    return key | cross_out_failures(axes, rows, "x", "y")


def cross_out_failures(axes: Axes, rows: pd.DataFrame, x: str, y: str) -> Key:
    if (failed := rows[~rows["converged"]]).empty:
        return {}
    (crosses,) = axes.plot(failed[x], failed[y], "kx", markersize=11, zorder=3)
    return {f"Fit {NOT_CONVERGED}": crosses}


def steps(rows: pd.DataFrame, x: str, *columns: str) -> list[np.ndarray]:
    """Only the points at which something changes and, of those too close to tell apart, the
    last. That keeps a file small.
    """
    values = np.column_stack([rows[column].to_numpy(float) for column in columns])
    known = ~np.isnan(values).any(axis=1)
    at, values = rows[x].to_numpy()[known], values[known]
    kept = np.ones(len(at), bool)
    kept[1:-1] = (values[1:-1] != values[:-2]).any(axis=1)
    at, values = at[kept], values[kept]
    if len(at) <= _MOST_STEPS:
        return [at, *values.T]
    bins = np.ceil((at - at[0]) / (at[-1] - at[0]) * _MOST_STEPS)
    last = np.diff(bins, append=np.inf) > 0
    return [at[last], *values[last].T]


def draw_forecast(axes: Axes, rows: pd.DataFrame, x: str, median: str, band: str) -> Key:
    """A stepped median in its band, hatched where it is extrapolation."""
    at, lower, upper = steps(rows, x, "lower", "upper")
    axes.fill_between(at, lower, upper, step="post", color=PALE_BLUE, lw=0)
    (line,) = axes.step(*steps(rows, x, median), where="post", color=BLUE, ls=(0, (4, 1.5)))
    key = {"Forecast (median)": line, f"{band} pointwise band": Patch(color=PALE_BLUE)}
    return key | hatch_extrapolation(axes, rows.loc[rows["extrapolated"], x])


def hatch_extrapolation(axes: Axes, beyond: pd.Series) -> Key:
    if beyond.empty:
        return {}
    return {"Extrapolation": axes.axvspan(beyond.min(), beyond.max(), **_BEYOND)}


def draw_observed(axes: Axes, then: Curve, later: Curve) -> Key:
    """The broad line lies under the thin one, so both show where they agree."""
    key: Key = {}
    for (when, points), colour, width in ((then, GOLD, 3), (later, "black", 1.1)):
        if len(points[0]):
            (key[f"Known on {when}"],) = axes.step(
                *points, where="post", color=colour, lw=width, zorder=1.8 if width > 2 else 2.1
            )
    return key
