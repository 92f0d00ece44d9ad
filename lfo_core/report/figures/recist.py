"""Confusion matrices of response classes, and each class's sensitivity and specificity."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lfo_core.report.figures.marks import draw_models
from lfo_core.report.figures.sheet import Sheet
from lfo_core.report.figures.svg import as_svg
from lfo_core.report.figures.ticks import fixed_ticks
from lfo_core.report.recist import classes_in
from lfo_core.report.wording import counted, level, number, percent


@as_svg
def confusion_figure(cells: pd.DataFrame, band: float) -> Sheet:
    """One model's rows of recist_confusion or status_confusion: a panel for each horizon."""
    of_scans = "n_scans" in cells
    what = "RECIST class of each scan" if of_scans else "status of each patient at the horizon"
    title = (
        f"{cells['model'].iloc[0]}: {what}. Share of each row, over the mean count "
        f"({level(band)} interval)"
    )
    classes = classes_in(cells["observed"], cells["predicted"])
    columns = 2 if of_scans else 1
    sheet = Sheet(title, cells, columns, height=0.42 * len(classes), left=0.95)
    for horizon, rows in cells.groupby("horizon_days"):
        size = rows["n_scans" if of_scans else "n_forecasts"].iloc[0]
        name = f"Within {horizon} days" if of_scans else f"{horizon} days ahead"
        name += f": {counted(size, 'scan' if of_scans else 'forecast')}"
        axes = sheet.panel(
            f"{name}, {counted(rows['n_cutoffs'].iloc[0], 'cutoff')}", "Predicted", "Observed"
        )
        _draw_matrix(axes, rows, classes)
    return sheet


def _draw_matrix(axes: Axes, rows: pd.DataFrame, classes: list[str]) -> None:
    totals = rows.groupby("observed")["mean"].sum().reindex(classes, fill_value=0)
    shares = np.zeros((len(classes), len(classes)))
    for cell in rows[rows["observed"].map(totals) > 0].itertuples():
        down, across = classes.index(cell.observed), classes.index(cell.predicted)
        shares[down, across] = share = cell.mean / totals[cell.observed]
        count = f"{number(cell.mean, int(cell.mean < 9.95))} ({cell.lower:.0f} to {cell.upper:.0f})"
        text = f"{percent(share)}\n{count}" if cell.mean else "0"
        axes.text(across, down, text, size=7.5, ha="center", va="center")
    edges = np.arange(len(classes) + 1) - 0.5
    # Pale throughout, so that black text reads on every cell.
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1.8, edgecolor="white")
    fixed_ticks(axes.xaxis, range(len(classes)), classes)
    fixed_ticks(
        axes.yaxis, range(len(classes)), [f"{name}\nn = {n:.0f}" for name, n in totals.items()]
    )
    axes.invert_yaxis()


@as_svg
def class_accuracy_figure(accuracy: pd.DataFrame, band: float) -> Sheet:
    title = f"RECIST classes: posterior means, with {level(band)} intervals over draws and patients"
    sheet, classes = Sheet(title, accuracy, 2, height=1.4), classes_in(accuracy["response"])
    for (horizon, metric), rows in accuracy.groupby(["horizon_days", "metric"]):
        axes = sheet.panel(f"Within {horizon} days", "", metric.capitalize())
        rows = rows.assign(
            x=rows["response"].map(classes.index),
            y=rows["mean"],
            lower=rows["lower_resampled"],
            upper=rows["upper_resampled"],
        )
        sheet.key |= draw_models(axes, rows, 0.5 / rows["model"].nunique(), joined=False)
        for place in set(rows["x"]) - set(rows.dropna(subset="y")["x"]):
            axes.text(place, 0.5, "no scans", ha="center")
        fixed_ticks(axes.xaxis, range(len(classes)), classes)
        axes.set(xlim=(-0.5, len(classes) - 0.5), ylim=(-0.05, 1.05))
    return sheet
