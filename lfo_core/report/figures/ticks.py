"""Axes' ticks, drawn as plain text and one line.

Making and drawing matplotlib's own ticks is nearly half the cost of a panel. So figures set
locators and formatters, through these functions, and never call `set_xticks`.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import date2num, num2date
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator

# In inches.
_LENGTH, LABEL_GAP = 0.045, 0.09


def round_ticks(axis: Axis, most: int = 5, whole: bool = False) -> None:
    steps = [1, 2, 5, 10] if whole else [1, 2, 2.5, 5, 10]
    axis.set_major_locator(MaxNLocator(most, steps=steps, integer=whole))


def fixed_ticks(axis: Axis, places: Iterable[float], labels: Iterable[str] | None = None) -> None:
    axis.set_major_locator(FixedLocator(list(places)))
    if labels is not None:
        axis.set_major_formatter(FixedFormatter(list(labels)))


def date_ticks(axes: Axes, most: int = 5) -> None:
    """Call once the limits are set. Matplotlib's own choice fails for some lengths of axis."""
    first, last = axes.get_xlim()
    if last - first < 75:
        places, pattern = (
            np.arange(np.ceil(first), last, np.ceil((last - first) / most)),
            "%d %b %y",
        )
    else:
        start, stop = (np.datetime64(num2date(end).date(), "M") for end in (first, last))
        months = np.arange(start + 1, stop + 1)
        years = 12 * -(-len(months) // (12 * most))
        step = next(step for step in (1, 2, 3, 6, years) if len(months) <= step * most)
        places, pattern = date2num(months[months.astype(int) % step == 0]), "%b %Y"
    fixed_ticks(axes.xaxis, places, [num2date(place).strftime(pattern) for place in places])


def draw_frame(axes: Axes, width: float, height: float) -> None:
    """The panel's size is in inches. A side with no ticks has no line."""
    axes.set_axis_off()
    strokes: list[list[tuple[float, float]]] = []
    if across := _labels(axes.xaxis, axes.get_xlim()):
        strokes.append([(0, 0), (1, 0)])
    if up := _labels(axes.yaxis, axes.get_ylim()):
        strokes.append([(0, 0), (0, 1)])
    for x, label in across:
        strokes.append([(x, 0), (x, -_LENGTH / height)])
        write(axes, x, -LABEL_GAP / height, label, ha="center", va="top")
    for y, label in up:
        strokes.append([(0, y), (-_LENGTH / width, y)])
        write(axes, -LABEL_GAP / width, y, label, ha="right", va="center_baseline")
    points = np.reshape([[*stroke, (np.nan, np.nan)] for stroke in strokes], (-1, 2))
    axes.figure.add_artist(Line2D(*points.T, color="black", lw=0.8, transform=axes.transAxes))


def write(axes: Axes, x: float, y: float, text: str, **style: Any) -> None:
    """At a fraction of the panel's width and height, which may lie outside it."""
    if text:
        axes.figure.add_artist(Text(x, y, text, transform=axes.transAxes, **style))


def _labels(axis: Axis, limits: tuple[float, float]) -> list[tuple[float, str]]:
    places = axis.get_majorticklocs()
    labels = axis.get_major_formatter().format_ticks(list(places))
    shares = (np.asarray(places) - limits[0]) / (limits[1] - limits[0])
    return [pair for pair in zip(shares, labels, strict=True) if -1e-9 <= pair[0] <= 1 + 1e-9]
