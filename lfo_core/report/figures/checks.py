"""Each predictive check: the real records against their replicates."""

import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from lfo_core.checks.registry import CHECKS
from lfo_core.report.checks import CHECK_KEY, subject, tail_area
from lfo_core.report.figures.marks import BLUE, ORANGE, PALE_BLUE, Key
from lfo_core.report.figures.sheet import Sheet
from lfo_core.report.figures.svg import as_svg
from lfo_core.report.figures.ticks import round_ticks
from lfo_core.report.wording import FLAGGED, day, level, shortened

_TITLE_WIDTH = 43


@as_svg
def check_figure(
    title: str, checks: pd.DataFrame, histograms: pd.DataFrame, curves: pd.DataFrame, band: float
) -> Sheet:
    """A panel for each row of `checks`, which says which fit it is of where they differ."""
    sheet = Sheet(title, checks, columns=3, height=1.3, left=0.8)
    bins, points = (dict(iter(rows.groupby(CHECK_KEY))) for rows in (histograms, curves))
    for _, row in checks.iterrows():
        check, key = CHECKS[row["check"]], tuple(row[CHECK_KEY])
        lines = [textwrap.fill(check.title, _TITLE_WIDTH), f"{subject(row)}: {tail_area(row)}"]
        if checks["flagged"].all():
            model, target = shortened(row["model"], 18), row["target"].replace("_", " ")
            lines.append(f"{model}, {day(row['cutoff'])}, {target}")
        if row["flagged"]:
            lines[1] = f"{subject(row)}: {FLAGGED}"
        if key in points:
            axes = sheet.panel("\n".join(lines), check.x, check.value)
            sheet.key |= _draw_curve(axes, points[key], level(band))
        else:
            axes = sheet.panel("\n".join(lines), check.value, "Share of replicates")
            sheet.key |= _draw_histogram(axes, bins[key], row["observed"])
        if row["flagged"]:
            axes.title.set(color=ORANGE, weight="bold", size=8.5)
    return sheet


def _draw_curve(axes: Axes, rows: pd.DataFrame, band: str) -> Key:
    x = rows["x"].to_numpy()
    axes.fill_between(x, rows["lower"], rows["upper"], color=PALE_BLUE, lw=0)
    edges = rows[["lower_simultaneous", "upper_simultaneous"]].to_numpy()
    return {
        "Replicates (median)": axes.plot(x, rows["median"], color=BLUE, ls=(0, (4, 1.5)))[0],
        f"{band} pointwise envelope": Patch(color=PALE_BLUE),
        f"{band} simultaneous envelope": axes.plot(x, edges, ":", color=BLUE, lw=1)[0],
        "Observed": axes.plot(x, rows["observed"], color="black", marker="." * (len(x) < 4))[0],
    }


def _draw_histogram(axes: Axes, rows: pd.DataFrame, observed: float) -> Key:
    edges, shares = rows[["left", "right"]].to_numpy().ravel(), rows["share"].to_numpy().repeat(2)
    axes.fill_between(edges, shares, facecolor="#DDDDDD", edgecolor="#777777", lw=0.6)
    axes.set_ylim(bottom=0)
    round_ticks(axes.yaxis, most=2)
    return {
        "Replicates": Patch(facecolor="#DDDDDD", edgecolor="#777777"),
        "Observed": axes.axvline(observed, color="black"),
    }
