"""Which figures report.html has, and where. Every figure is a file, and a page shows some."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from lfo_core.checks.registry import TARGETS
from lfo_core.report import events
from lfo_core.report.checks import CHECK_KEY, in_order
from lfo_core.report.figures.checks import check_figure
from lfo_core.report.figures.events import count_back_test_figure, count_figure, date_figure
from lfo_core.report.figures.overlays import overlay_figure
from lfo_core.report.figures.recist import class_accuracy_figure, confusion_figure
from lfo_core.report.figures.sampler import sampler_figure
from lfo_core.report.figures.scores import (
    accuracy_figure,
    calibration_figure,
    horizon_figure,
    score_figure,
)
from lfo_core.report.figures.svg import Drawing
from lfo_core.report.selection import issued_model, of_fit, shown_cutoffs
from lfo_core.report.wording import day
from lfo_core.results.result import Result

MOST_CUTOFFS, MOST_ISSUES, _PANELS_TO_A_PAGE = 6, 4, 15
_MAIN_GROUPS = ["all", "trial", "arm"]


class Picture(NamedTuple):
    """`place` names where a page shows it, and is empty for one that is only a file."""

    name: str
    place: str
    drawing: Drawing


def report_pictures(result: Result, lead: str) -> Iterator[Picture]:
    for section in (_overlays, _as_issued, _events, _scores, _recist, _checks):
        yield from section(result, lead)
    yield Picture("sampler", "sampler", sampler_figure(result.tables["fits"]))


def _overlays(result: Result, lead: str) -> Iterator[Picture]:
    km, today = result.tables["km"], pd.Timestamp(result.data_cutoff)
    past = shown_cutoffs(km, today, MOST_CUTOFFS)
    places = {(lead, cutoff): "back_tests" for cutoff in past} | {(lead, today): "now"}
    others = dict.fromkeys(past[:1], "back_tests_others") | {today: "now_others"}
    updates = dict(iter(result.tables["km_updates"].groupby("cutoff")))
    subgroups = {name: n for n, name in enumerate(result.study.forecasts.subgroups, start=1)}
    order = {cutoff: n for n, cutoff in enumerate(past)}
    fits = sorted(km.groupby(["model", "cutoff"]), key=lambda fit: order.get(fit[0][1], 0))
    for (model, cutoff), rows in fits:
        place, fit = places.get((model, cutoff), ""), f"{model}_{day(cutoff)}"
        later = updates.get(cutoff, result.tables["km_updates"].iloc[:0])
        main = overlay_figure(rows[rows["group_by"].isin(_MAIN_GROUPS)], later, result.study.band)
        yield Picture(f"km_{fit}", place if model == lead else others.get(cutoff, ""), main)
        if place and cutoff in (today, *past[:1]):
            # Files are numbered, since a column's name need not be fit for a path.
            for name, own in rows[~rows["group_by"].isin(_MAIN_GROUPS)].groupby("group_by"):
                drawing = overlay_figure(own, later, result.study.band)
                yield Picture(f"subgroup{subgroups[name]}_{fit}", place, drawing)


def _as_issued(result: Result, lead: str) -> Iterator[Picture]:
    tables, bands = result.tables, result.tables["issued"].set_index("issued_id")["band"]
    km = tables["km_as_issued"].query("group_by in @_MAIN_GROUPS")
    for cutoff in shown_cutoffs(km, result.data_cutoff, MOST_ISSUES):
        model = issued_model(km[km["cutoff"] == cutoff], lead)
        curves, fit = of_fit(km, model, cutoff), f"{model}_{day(cutoff)}"
        band = bands[curves["issued_id"].iloc[0]]
        drawing = overlay_figure(curves, tables["km_updates"].iloc[:0], band)
        yield Picture(f"issued_km_{fit}", "issued", drawing)
        counts = of_fit(tables["event_forecast_as_issued"], model, cutoff)
        if len(counts := counts[counts["date"] <= counts["data_cutoff"]]):
            drawing = count_figure(counts, tables["snapshots"].iloc[:0], band)
            yield Picture(f"issued_events_{fit}", "issued", drawing)


def _events(result: Result, lead: str) -> Iterator[Picture]:
    counts, band = result.tables["event_forecast"], result.study.band
    today, snapshots = pd.Timestamp(result.data_cutoff), result.tables["snapshots"]
    fits = [(model, today, "counts" * (model == lead)) for model in result.study.models]
    fits += [(lead, cutoff, "past_counts") for cutoff in shown_cutoffs(counts, today, 3)]
    for model, cutoff, place in fits:
        rows = of_fit(counts, model, cutoff)
        if len(rows := rows if cutoff == today else rows[rows["date"] <= today]):
            drawing = count_figure(rows, snapshots[snapshots["cutoff"] == cutoff], band)
            yield Picture(f"events_{model}_{day(cutoff)}", place, drawing)
    if len(windows := events.count_back_tests(counts, result.study.horizons_days)):
        yield Picture("event_back_tests", "windows", count_back_test_figure(windows, band))
    for model, rows in events.pending(result.tables["event_dates"]).groupby("model"):
        yield Picture(f"event_dates_{model}", "dates" * (model == lead), date_figure(rows, band))


def _scores(result: Result, _: str) -> Iterator[Picture]:
    tables, band = result.tables, result.study.band
    by_horizon = tables["elpd"].dropna(subset="mean_on_shared_cutoffs")
    if by_horizon["horizon_days"].nunique() > 1:
        yield Picture("elpd_by_horizon", "elpd", horizon_figure(by_horizon))
    if len(by_cutoff := tables["elpd_by_cutoff"].query("cohort == 'enrolled'")):
        yield Picture("elpd_by_cutoff", "elpd", score_figure(by_cutoff))
    if len(tables["accuracy"]):
        yield Picture("accuracy_by_horizon", "accuracy", accuracy_figure(tables["accuracy"], band))
    if len(tables["calibration"]):
        yield Picture("calibration", "calibration", calibration_figure(tables["calibration"], band))


def _recist(result: Result, lead: str) -> Iterator[Picture]:
    for table in ("recist_confusion", "status_confusion"):
        for model, cells in result.tables[table].groupby("model"):
            drawing = confusion_figure(cells, result.study.band)
            yield Picture(f"{table}_{model}", table * (model == lead), drawing)
    if len(accuracy := result.tables["recist_accuracy"]):
        drawing = class_accuracy_figure(accuracy, result.study.band)
        yield Picture("recist_accuracy", "recist_accuracy", drawing)


def _checks(result: Result, lead: str) -> Iterator[Picture]:
    plots = result.tables["check_histograms"], result.tables["check_curves"]
    plotted = pd.concat([rows[CHECK_KEY] for rows in plots]).drop_duplicates()
    checks = in_order(result.tables["checks"].merge(plotted))

    def draw(title: str, rows: pd.DataFrame) -> Drawing:
        histograms, curves = (table.merge(rows[CHECK_KEY]) for table in plots)
        return check_figure(title, rows, histograms, curves, result.study.band)

    if len(flagged := checks[checks["flagged"]]):
        # Of each model's check, the latest cutoff and the furthest group stand for the rest.
        worst = flagged.assign(other=flagged["model"] != lead)
        worst = worst.sort_values(["other", "cutoff", "extremity"], ascending=[True, False, True])
        worst = worst.drop_duplicates(["model", "check"]).head(_PANELS_TO_A_PAGE)
        title = f"Flagged checks: {len(worst)} of {len(flagged)}"
        yield Picture("checks_flagged", "flagged", draw(title, worst))
    for (model, cutoff, target), rows in checks.groupby(["model", "cutoff", "target"], sort=False):
        today = cutoff.date() == result.data_cutoff
        if not (today or rows["flagged"].any() or result.study.predictive_checks == "every_cutoff"):
            continue
        for page, start in enumerate(range(0, len(rows), _PANELS_TO_A_PAGE), start=1):
            title = f"{model} at {day(cutoff)}. {TARGETS[target]}"
            drawing = draw(title, rows.iloc[start : start + _PANELS_TO_A_PAGE])
            name = f"checks_{model}_{day(cutoff)}_{target}_{page}"
            yield Picture(name, "checks" * (today and model == lead), drawing)
