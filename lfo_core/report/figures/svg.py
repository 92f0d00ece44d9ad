"""Save a sheet as a small SVG in which text stays text."""

import gc
import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

import matplotlib

from lfo_core.report.figures.sheet import Sheet

_STYLE: dict[Any, Any] = {
    "axes.titlesize": 9,
    # Left to itself, matplotlib measures every tick to place a title.
    "axes.titley": 1.0,
    # No offset or power of ten is drawn beside an axis, so none may be taken out of its labels.
    "axes.formatter.limits": (-99, 99),
    "axes.formatter.useoffset": False,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "font.size": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "svg.fonttype": "none",
    "svg.hashsalt": "lfo",
    # An arm named $x$ is text, not mathematics.
    "text.parse_math": False,
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Users' text cannot match, since its "<" is escaped.
_LONG_PATH = re.compile(r'<path (?:id="\w+" )?d="[^"]{1000,}')
_SPARE_DIGITS = re.compile(r"(?<=\.\d)\d+| \n")

_Arguments = ParamSpec("_Arguments")


class Drawing(NamedTuple):
    title: str
    svg: bytes


def as_svg(draw: Callable[_Arguments, Sheet]) -> Callable[_Arguments, Drawing]:
    @wraps(draw)
    def render(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Drawing:
        with _collector_paused(), matplotlib.rc_context(), warnings.catch_warnings():
            # A user's matplotlibrc could hand text to LaTeX, or turn a layout engine on.
            matplotlib.rcdefaults()
            matplotlib.rcParams.update(_STYLE)
            # Text stays text in the file, so the reader's fonts supply what ours lack.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            return _saved(draw(*args, **kwargs))

    return render


def _saved(sheet: Sheet) -> Drawing:
    buffer, metadata = io.StringIO(), {"Title": sheet.title, "Date": None, "Creator": None}
    sheet.finished().savefig(buffer, format="svg", metadata=metadata)
    svg = _LONG_PATH.sub(lambda path: _SPARE_DIGITS.sub("", path[0]), buffer.getvalue())
    return Drawing(sheet.title, _NOT_IN_XML.sub("\ufffd", svg).encode())


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A figure is thousands of cycles. Collected only once it is garbage, they never grow old
    and set off sweeps of the whole heap.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
