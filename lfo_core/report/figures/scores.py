"""ELPD, Brier score, AUC and calibration."""

import numpy as np
import pandas as pd

from lfo_core.forecasts.outcomes import ENDPOINTS
from lfo_core.report.figures.marks import cross_out_failures, draw_models, model_styles
from lfo_core.report.figures.sheet import Sheet
from lfo_core.report.figures.svg import as_svg
from lfo_core.report.figures.ticks import date_ticks, fixed_ticks
from lfo_core.report.wording import level

_PER_PATIENT = "ELPD per patient (± SE)"
_METRICS = {"brier": "Brier score (lower is better)", "auc": "AUC (higher is better)"}
_EVENT = {"os": "Death (OS)", "pfs": "Progression or death (PFS)"}


@as_svg
def score_figure(by_cutoff: pd.DataFrame) -> Sheet:
    totals = _with_bars(by_cutoff[by_cutoff["component"] == "total"], "cutoff", "mean", "se_mean")
    title = "ELPD at each cutoff, of the patients then under follow-up (higher is better)"
    sheet = Sheet(title, totals, columns=1, height=1.7)
    margin = pd.Timedelta(days=30)
    first, last = totals["cutoff"].min() - margin, totals["cutoff"].max() + margin
    for horizon, rows in totals.groupby("horizon_days"):
        axes = sheet.panel(f"{horizon} days ahead", "Cutoff", _PER_PATIENT)
        sheet.key |= draw_models(axes, rows, gap=(last - first) / 200)
        axes.set_xlim(first, last)
        date_ticks(axes, most=9)
    return sheet


@as_svg
def horizon_figure(elpd: pd.DataFrame) -> Sheet:
    columns = ("horizon_days", "mean_on_shared_cutoffs", "se_on_shared_cutoffs")
    totals = _with_bars(elpd[elpd["component"] == "total"], *columns)
    title = "ELPD against horizon, on the cutoffs that are complete at every horizon"
    sheet = Sheet(title, totals, columns=2)
    for cohort, rows in totals.groupby("cohort"):
        axes = sheet.panel(f"{cohort.capitalize()} cohort", "Days ahead", _PER_PATIENT)
        sheet.key |= draw_models(axes, rows, gap=np.ptp(totals["x"]) / 60)
        fixed_ticks(axes.xaxis, rows["x"].unique())
    return sheet


@as_svg
def accuracy_figure(accuracy: pd.DataFrame, band: float) -> Sheet:
    title = f"Accuracy on the cutoffs that are complete at every horizon ({level(band)} intervals)"
    shown = {"y": "estimate", "lower": "lower", "upper": "upper"}
    accuracy = accuracy.assign(**{a: accuracy[f"{b}_on_shared_cutoffs"] for a, b in shown.items()})
    sheet = Sheet(title, accuracy, columns=len(ENDPOINTS), height=1.6, left=0.85)
    for metric, label in _METRICS.items():
        for endpoint, rows in accuracy[accuracy["metric"] == metric].groupby("endpoint"):
            axes = sheet.panel(_EVENT[endpoint], "Days ahead", label)
            place, ticks = rows["horizon_days"].factorize(sort=True)
            rows = rows.assign(x=place)
            sheet.key |= draw_models(axes, rows, gap=0.4 / rows["model"].nunique())
            fixed_ticks(axes.xaxis, range(len(ticks)), list(map(str, ticks)))
            axes.set_xlim(-0.5, len(ticks) - 0.5)
            if metric == "auc":
                sheet.key["Coin toss"] = axes.axhline(0.5, color="black", lw=0.8, ls=":")
            else:
                axes.set_ylim(bottom=0)
            for empty in set(rows["x"]) - set(rows.dropna(subset="y")["x"]):
                place = axes.get_xaxis_transform()
                axes.text(empty, 0.7, "no estimate", ha="center", transform=place)
        sheet.new_row()
    return sheet


@as_svg
def calibration_figure(calibration: pd.DataFrame, band: float) -> Sheet:
    title = f"Calibration by group of risk, over all cutoffs ({level(band)} intervals)"
    sheet = Sheet(title, calibration, columns=len(ENDPOINTS), height=2.3)
    for (horizon, endpoint), rows in calibration.groupby(["horizon_days", "endpoint"]):
        title = f"{_EVENT[endpoint]} within {horizon} days"
        axes = sheet.panel(title, "Mean forecast risk", "Observed risk (Kaplan-Meier)")
        diagonal = axes.axline((0, 0), slope=1, color="black", lw=0.8, ls=":")
        sheet.key["Perfect calibration"] = diagonal
        for model, style in model_styles(rows["model"]).items():
            own = rows[rows["model"] == model]
            (sheet.key[model],) = axes.plot(own["predicted"], own["observed"], **style)
            axes.vlines(own["predicted"], own["lower"], own["upper"], style["color"], lw=0.8)
        top = max(0.05, rows[["predicted", "observed", "upper"]].max().max())
        axes.set(xlim=(-0.04 * top, 1.04 * top), ylim=(-0.04 * top, 1.04 * top))
        sheet.key |= cross_out_failures(axes, rows, "predicted", "observed")
    return sheet


def _with_bars(rows: pd.DataFrame, x: str, y: str, error: str) -> pd.DataFrame:
    return rows.assign(
        x=rows[x], y=rows[y], lower=rows[y] - rows[error], upper=rows[y] + rows[error]
    )
