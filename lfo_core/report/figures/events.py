"""Forecasts of the number of events, and of the date on which a number is reached."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import date2num

from lfo_core.forecasts.outcomes import ENDPOINTS, Outcomes
from lfo_core.report.events import coverage_of
from lfo_core.report.figures.marks import (
    BLUE,
    GREY,
    Key,
    cross_out_failures,
    draw_forecast,
    draw_models,
    draw_observed,
    steps,
)
from lfo_core.report.figures.sheet import Sheet
from lfo_core.report.figures.svg import as_svg
from lfo_core.report.figures.ticks import date_ticks, fixed_ticks, round_ticks
from lfo_core.report.figures.titles import forecast_title
from lfo_core.report.wording import EVENT, EVENTS, NOT_REACHED, day, level, ordinal

_MOST_BARS_IN_HALF = 36


@as_svg
def count_figure(counts: pd.DataFrame, snapshot: pd.DataFrame, band: float) -> Sheet:
    """One fit's cumulative counts, after the events that its `snapshot` holds."""
    title = f"{forecast_title(counts)}, of events among {coverage_of(counts)}"
    sheet = Sheet(title, counts, columns=len(ENDPOINTS), height=2)
    cutoff, today = counts.iloc[0][["cutoff", "data_cutoff"]]
    for endpoint, rows in counts.groupby("endpoint"):
        axes = sheet.panel(EVENTS[endpoint], "", "Events in all")
        sheet.key |= draw_forecast(axes, rows, "date", "median", level(band))
        later = steps(rows[rows["cutoff"] < today], "date", "observed")
        sheet.key |= draw_observed(
            axes, (day(cutoff), _history(snapshot, endpoint)), (day(today), later)
        )
        sheet.key["Cutoff"] = axes.axvline(date2num(cutoff), color=GREY, lw=0.8, ls=":")
        round_ticks(axes.yaxis, whole=True)
        date_ticks(axes)
    return sheet


def _history(snapshot: pd.DataFrame, endpoint: str) -> list[np.ndarray]:
    if snapshot.empty:
        return [np.empty(0), np.empty(0)]
    entry = date2num(snapshot["enrolment_date"])
    dates = entry + Outcomes.of(snapshot).event_day(endpoint)
    events = np.sort(dates[~np.isnan(dates)])
    dates = np.unique([entry.min(), *events, date2num(snapshot["cutoff"].iloc[0])])
    return [dates, np.searchsorted(events, dates, side="right")]


@as_svg
def count_back_test_figure(windows: pd.DataFrame, band: float) -> Sheet:
    """`windows` is from `events.count_back_tests`."""
    title = f"Back-tests of the number of new events (medians and {level(band)} intervals)"
    crowded = windows["cutoff"].nunique() * windows["model"].nunique() > _MOST_BARS_IN_HALF
    sheet = Sheet(title, windows, columns=1 if crowded else len(ENDPOINTS), height=1.6)
    margin = pd.Timedelta(days=45)
    first, last = windows["cutoff"].min() - margin, windows["cutoff"].max() + margin
    room = (last - first) / max(windows["cutoff"].nunique(), 8) / 2
    for (horizon, endpoint), rows in windows.groupby(["horizon_days", "endpoint"]):
        axes = sheet.panel(f"{EVENTS[endpoint]} in the next {horizon} days", "Cutoff", "New events")
        rows = rows.assign(x=rows["cutoff"], y=rows["median"])
        sheet.key |= draw_models(axes, rows, room / rows["model"].nunique(), joined=False)
        ends = rows["cutoff"] - room / 1.5, rows["cutoff"] + room / 1.5
        sheet.key["Observed"] = axes.hlines(rows["observed"], *ends, "black", lw=1.5, zorder=3)
        axes.set(xlim=(first, last), ylim=(0, None))
        round_ticks(axes.yaxis, whole=True)
        date_ticks(axes)
    return sheet


@as_svg
def date_figure(dates: pd.DataFrame, band: float) -> Sheet:
    """One model's forecasts of the targets that each cutoff had yet to reach: a line for each."""
    title = f"{dates['model'].iloc[0]}: date of the Nth event, as forecast at each cutoff"
    height = 0.16 * dates["endpoint"].value_counts().max() + 0.3
    sheet = Sheet(title, dates, columns=len(ENDPOINTS), height=height, left=1.65)
    for endpoint, rows in dates.groupby("endpoint"):
        rows = rows.sort_values(["target", "cutoff"])
        axes = sheet.panel(f"Nth {EVENT[endpoint]}")
        names = [f"{ordinal(row.target)}, from {day(row.cutoff)}" for row in rows.itertuples()]
        fixed_ticks(axes.yaxis, range(len(rows)), names)
        sheet.key |= _draw_dates(axes, rows.assign(lane=range(len(rows))), level(band))
        date_ticks(axes, most=4)
    return sheet


def _draw_dates(axes: Axes, rows: pd.DataFrame, band: str) -> Key:
    columns = ["cutoff", "lower", "median", "upper", "observed"]
    rows = rows.assign(**{name: date2num(rows[name]) for name in columns})
    first, last = rows["cutoff"].min(), max(rows[columns].max().max(), rows["cutoff"].min() + 60)
    edge = last + 0.08 * (last - first)
    bars = axes.hlines(rows["lane"], rows["lower"].fillna(edge), rows["upper"].fillna(edge), BLUE)
    key: Key = {f"{band} interval": bars}
    rows = rows.assign(edge=edge, shown=rows["median"].fillna(edge))
    beyond, unreached = rows["extrapolated"], rows["median"].isna()
    for label, column, which, style in (
        ("Forecast (median)", "median", ~beyond, {"marker": "o"}),
        ("Extrapolated median", "median", beyond, {"marker": "o", "mfc": "white"}),
        (f"Upper end {NOT_REACHED}", "edge", rows["upper"].isna() & ~unreached, {"marker": "4"}),
        (f"Median {NOT_REACHED}", "edge", unreached, {"marker": ">"}),
        ("Cutoff", "cutoff", slice(None), {"marker": "|", "color": GREY}),
        ("Observed", "observed", slice(None), {"marker": "d", "color": "black", "ms": 4}),
    ):
        if len(own := rows[which].dropna(subset=column)):
            (key[label],) = axes.plot(own[column], own["lane"], ls="", **{"color": BLUE} | style)
    for lane in rows.loc[rows["lower"].isna(), "lane"]:
        axes.text(last, lane, NOT_REACHED, size=8, ha="right", va="center")
    margin = 0.03 * (last - first)
    axes.set(xlim=(first - margin, edge + margin), ylim=(len(rows), -1))
    return key | cross_out_failures(axes, rows, "shown", "lane")
