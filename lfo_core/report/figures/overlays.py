"""Forecast Kaplan-Meier curves, under what was observed then and later."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from lfo_core.report.figures.marks import GREY, Key, draw_forecast, draw_observed, steps
from lfo_core.report.figures.sheet import Sheet
from lfo_core.report.figures.svg import as_svg
from lfo_core.report.figures.ticks import LABEL_GAP, fixed_ticks
from lfo_core.report.figures.titles import forecast_title
from lfo_core.report.selection import groups_in_order, spread
from lfo_core.report.wording import day, group_name, level, number, shortened

_PANEL = ["endpoint", "group_by", "group"]
_UPDATE_MARKERS = "os^DvPX"
_AT_RISK = {"at_risk_then": "At risk then", "at_risk_later": "At risk later"}


@as_svg
def overlay_figure(km: pd.DataFrame, updates: pd.DataFrame, band: float) -> Sheet:
    """One fit's rows of km or km_as_issued, and its cutoff's of km_updates."""
    first, groups = km.iloc[0], groups_in_order(km)
    title = f"{forecast_title(km)}, for follow-up to {day(first['followed_until'])}"
    at_risk = [column for column in _AT_RISK if column in km and km[column].notna().any()]
    columns = 2 if len(groups) in (1, 2, 4) else 3
    sheet = Sheet(title, km, columns, height=1.75, left=1.02, tick_lines=1 + len(at_risk))
    between = sorted(updates["known_at"].unique())[:-1]
    markers = dict(zip(spread(between, len(_UPDATE_MARKERS)), _UPDATE_MARKERS, strict=False))
    if len(markers) < len(between):
        sheet.title += f". {len(markers)} of the {len(between)} cutoffs in between are drawn"
    panels, later = (dict(iter(rows.groupby(_PANEL))) for rows in (km, updates))
    known_on = day(first.get("observed_until", first["data_cutoff"]))
    for endpoint in km["endpoint"].unique():
        for group in groups:
            if (rows := panels.get((endpoint, *group))) is None:
                continue
            size = rows["at_risk_then" if "at_risk_then" in km else "n_patients"].max()
            name = f"{endpoint.upper()}, {shortened(group_name(*group), 30)} (n = {size:.0f})"
            axes = sheet.panel(name, "Days since enrolment", "Kaplan-Meier estimate")
            sheet.key |= draw_forecast(axes, rows, "day", "predicted", level(band))
            sheet.key |= draw_observed(
                axes,
                (day(first["cutoff"]), steps(rows, "day", "observed_then")),
                (known_on, steps(rows, "day", "observed_later")),
            )
            if (endpoint, *group) in later:
                sheet.key |= _draw_updates(axes, later[endpoint, *group], markers)
            _label_axes(axes, rows, at_risk, last_day=km["day"].max())
        if len(groups) > 1:
            sheet.new_row()
    known = sorted(label for label in sheet.key if label.startswith("Known"))
    sheet.key |= {label: sheet.key.pop(label) for label in known}
    return sheet


def _draw_updates(axes: Axes, updates: pd.DataFrame, markers: dict[pd.Timestamp, str]) -> Key:
    key: Key = {}
    known_at, days, observed = (
        updates[name].to_numpy() for name in ("known_at", "day", "observed")
    )
    for cutoff, marker in markers.items():
        if (own := known_at == cutoff).any():
            (key[f"Known on {day(cutoff)}"],) = axes.plot(
                days[own], observed[own], color=GREY, lw=0.6, drawstyle="steps-post", zorder=1.9,
                marker=marker, markevery=[-1], ms=4, mfc="white", mew=0.8,
            )  # fmt: skip
    return key


def _label_axes(axes: Axes, rows: pd.DataFrame, at_risk: list[str], last_day: int) -> None:
    """The numbers at risk are further lines of the ticks' labels."""
    last_day = max(last_day, 1)
    rounded = MaxNLocator(6, steps=[1, 2, 5, 10], integer=True).tick_values(0, last_day)
    ticks = [int(tick) for tick in rounded if tick <= last_day]
    counts = rows.set_index("day")[at_risk].reindex(ticks).fillna(0).to_numpy()
    lines = np.column_stack([ticks, counts])
    fixed_ticks(
        axes.xaxis, ticks, ["\n".join(number(value, 0) for value in line) for line in lines]
    )
    axes.set(xlim=(0, 1.01 * last_day), ylim=(-0.02, 1.02))
    fixed_ticks(axes.yaxis, [0, 0.25, 0.5, 0.75, 1])
    names = [_AT_RISK[column] if len(at_risk) > 1 else "At risk" for column in at_risk]
    beside = axes.transAxes + ScaledTranslation(-0.22, -LABEL_GAP, axes.figure.dpi_scale_trans)
    labels = "\n".join(["Day", *names])
    axes.text(0, 0, labels, ha="right", va="top", color=GREY, transform=beside)
