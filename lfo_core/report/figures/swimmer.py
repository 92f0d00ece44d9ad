"""The swimmer plot: what one cutoff knew of each patient, and what it was scored on."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import date2num

from lfo_core.report.figures.marks import GOLD, ORANGE, Key
from lfo_core.report.figures.sheet import Sheet
from lfo_core.report.figures.svg import as_svg
from lfo_core.report.figures.ticks import date_ticks, fixed_ticks
from lfo_core.report.wording import day, shortened

_NAVY, _PALE = "#12355B", "#B5B5B5"
_EVENTS = {"progression_day": ("Progression", "D"), "death_day": ("Death", "v")}
_FILLS = {"known": (_NAVY, _NAVY), "scored": (GOLD, "black"), "not scored": ("white", "#888888")}


@as_svg
def swimmer_figure(
    then: pd.DataFrame, final: pd.DataFrame, scores: pd.DataFrame, n_patients: int
) -> Sheet:
    """`final` has a lane's row of the last snapshot, `then` the rows of the cutoff's, and `scores`
    one model's at that cutoff and one horizon.
    """
    cutoff, horizon, model, complete = scores.iloc[0][
        ["cutoff", "horizon_days", "model", "complete"]
    ]
    some = f"{len(final)} of" if len(final) < n_patients else "all"
    title = f"What was known on {day(cutoff)}, and scored in the next {horizon} days"
    title += f": {some} {n_patients} patients" + " (window incomplete)" * (not complete)
    sheet = Sheet(title, scores, columns=4, height=0.115 * len(final) + 0.3, left=0.2)
    lanes = final.set_index("patient_id")
    then, scores = (rows.set_index("patient_id").reindex(lanes.index) for rows in (then, scores))

    axes = sheet.panel("", "Calendar date", span=3)
    start, end = date2num(cutoff), date2num(cutoff) + horizon
    sheet.key["Cutoff"] = axes.axvline(start, color="black", lw=1)
    sheet.key["Scoring window"] = axes.axvspan(start, end, color="#FCF0D4", lw=0, zorder=0)
    sheet.key |= _draw_lanes(axes, lanes, then, scores["elpd"].notna().to_numpy(), end)
    date_ticks(axes, most=8)

    beside = sheet.panel(shortened(model, 24), "Patient's ELPD")
    for cohort, marker in (("enrolled", "o"), ("new", "s")):
        if len(rows := np.flatnonzero(scores["cohort"] == cohort)):
            style: dict[str, Any] = {
                "color": ORANGE,
                "mfc": "white" if cohort == "new" else ORANGE,
                "ms": 4,
            }
            (dots,) = beside.plot(scores["elpd"].iloc[rows], rows, marker, **style)
            sheet.key[f"Score, {cohort} cohort"] = dots
            beside.hlines(rows, 0, scores["elpd"].iloc[rows], ORANGE, lw=0.5, zorder=1)
    for panel in (axes, beside):
        panel.set_ylim(len(lanes), -1)
        fixed_ticks(panel.yaxis, [])
    return sheet


def _draw_lanes(
    axes: Axes, lanes: pd.DataFrame, then: pd.DataFrame, scored: np.ndarray, window_end: float
) -> Key:
    lane, entry = np.arange(len(lanes)), date2num(lanes["enrolment_date"])

    def on(rows: pd.DataFrame, column: str) -> np.ndarray:
        return entry + rows[column].to_numpy(float)

    def rail(start: np.ndarray, stop: np.ndarray, colour: str, **style: Any) -> Any:
        # One line with gaps draws far faster than a segment for each patient.
        x = np.column_stack([start, stop, np.full(len(lane), np.nan)]).ravel()
        return axes.plot(x, lane.repeat(3), color=colour, solid_capstyle="butt", **style)[0]

    known_to, last = on(then, "follow_up_day"), on(lanes, "follow_up_day")
    unknown_from = np.fmax(entry, known_to)
    scored_to = np.where(scored, np.minimum(last, window_end), unknown_from)
    key = {
        "Known: scans": rail(entry, np.maximum(on(then, "last_visit_day"), entry), _NAVY, lw=3.5),
        "Known: survival": rail(entry, known_to, _NAVY, lw=1),
        "Scored": rail(unknown_from, scored_to, GOLD, lw=2.2),
        "Not scored": rail(scored_to, last, _PALE, lw=1, ls=(0, (2, 1))),
    }
    for column, (name, marker) in _EVENTS.items():
        when, known = on(lanes, column), then[column].notna().to_numpy()
        inside = ~known & scored & (when <= window_end)
        for (kind, (fill, edge)), who in zip(
            _FILLS.items(), (known, inside, ~known & ~inside), strict=True
        ):
            (key[f"{name}, {kind}"],) = axes.plot(
                when[who], lane[who], marker, mfc=fill, mec=edge, mew=0.7, ms=5.5
            )
    for place, patient in enumerate(lanes.index):
        axes.text(entry[place], place, shortened(patient, 12) + "\xa0\xa0", size=6.5, ha="right",
                  va="center")  # fmt: skip
    span = max(last.max(), window_end) - entry.min()
    axes.set_xlim(entry.min() - 0.1 * span, entry.min() + 1.02 * span)
    return key
