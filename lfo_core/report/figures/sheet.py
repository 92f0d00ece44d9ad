"""A titled grid of panels with a key, laid out by arithmetic.

Matplotlib's layout engines draw everything twice, so margins here are fixed, in inches.
"""

import textwrap
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lfo_core.report.figures.ticks import draw_frame, round_ticks, write
from lfo_core.report.wording import NOT_CONVERGED, shortened

WIDTH = 10.0
_LINE, _TITLE_LINE, _RIGHT = 0.16, 0.21, 0.26
_CHARACTERS_PER_INCH, _TITLE_CHARACTERS = 14.5, 112


class _Panel(NamedTuple):
    axes: Axes
    place: int
    span: int
    x: str
    y: str


class Sheet:
    """Panels fill rows of `columns`. Each is `height` tall, with `left` for its labels."""

    def __init__(
        self,
        title: str,
        rows: pd.DataFrame,
        columns: int,
        height: float = 1.9,
        left: float = 0.7,
        tick_lines: int = 1,
    ) -> None:
        """`rows` are those to be drawn, so that no figure can hide a fit that failed."""
        failed = "converged" in rows and not rows["converged"].all()
        self.title = title + f" (FIT {NOT_CONVERGED})" * failed
        self.columns, self.height, self.left, self.tick_lines = columns, height, left, tick_lines
        self.figure = Figure()
        self.key: dict[str, Any] = {}
        self._panels: list[_Panel] = []
        self._filled = 0

    def panel(self, title: str, x: str = "", y: str = "", span: int = 1) -> Axes:
        """`x` and `y` label the axes."""
        axes = self.figure.add_axes((0, 0, 1, 1))
        round_ticks(axes.xaxis)
        round_ticks(axes.yaxis)
        width = self._width(span)
        room = int((width + self.left) * _CHARACTERS_PER_INCH)
        axes.set_title("\n".join(shortened(line, room) for line in title.split("\n")))
        if max(map(len, title.split("\n"))) > (width + 2 * _RIGHT) * _CHARACTERS_PER_INCH:
            axes.title.set_x(0.5 - (self.left - _RIGHT) / 2 / width)
        x = textwrap.fill(x, int((width + 0.4) * _CHARACTERS_PER_INCH))
        y = textwrap.fill(y, int((self.height + 0.5) * _CHARACTERS_PER_INCH))
        self._panels.append(_Panel(axes, self._filled, span, x, y))
        self._filled += span
        return axes

    def new_row(self) -> None:
        self._filled += -self._filled % self.columns

    def finished(self) -> Figure:
        title = textwrap.wrap(self.title, _TITLE_CHARACTERS)
        widest = max(map(len, self.key), default=0) / _CHARACTERS_PER_INCH + 0.6
        key_columns = max(int(WIDTH / widest), 1)
        key_rows = -(-len(self.key) // key_columns)
        above = 0.13 + _LINE * max(len(p.axes.get_title().splitlines()) for p in self._panels)
        below = 0.18 + _LINE * (self.tick_lines + max(len(p.x.splitlines()) for p in self._panels))
        pitch, top = above + self.height + below, 0.12 + _TITLE_LINE * len(title)
        n_rows = self._panels[-1].place // self.columns + 1
        height = top + n_rows * pitch + 0.2 * key_rows + 0.15
        self.figure.set_size_inches(WIDTH, height)
        last_label = ""
        for axes, place, span, x, y in self._panels:
            (row, column), width = divmod(place, self.columns), self._width(span)
            left = column / self.columns + self.left / WIDTH
            bottom = 1 - (top + row * pitch + above + self.height) / height
            axes.set_position((left, bottom, width / WIDTH, self.height / height))
            draw_frame(axes, width, self.height)
            under = -(0.12 + _LINE * self.tick_lines) / self.height
            write(axes, 0.5, under, x, ha="center", va="top")
            if column == 0 or y != last_label:
                beside = (0.08 - self.left) / width
                write(axes, beside, 0.5, y, rotation=90, ha="left", va="center", ma="center")
            last_label = y
        heading = "\n".join(title)
        self.figure.text(0.008, 1 - 0.06 / height, heading, va="top", size=10.5, weight="bold")
        if self.key:
            self.figure.legend(self.key.values(), self.key, loc="lower center", ncols=key_columns)
        return self.figure

    def _width(self, span: int) -> float:
        return span * WIDTH / self.columns - self.left - _RIGHT
