"""What the lead model said six months ago, what happened, and what it says now."""

import pandas as pd

from lfo_core.report import estimates, events
from lfo_core.report.scores import lead_model
from lfo_core.report.selection import groups_in_order, issued_model, of_fit, six_months_ago
from lfo_core.report.wording import (
    EVENT,
    EXTRAPOLATED,
    NOT_CONVERGED,
    day,
    interval,
    level,
    outcome,
    shortened,
)
from lfo_core.results.result import Result

# What fits on the first screen.
_MOST_ARMS, _MOST_LANDMARKS, _MOST_TARGETS = 3, 2, 2

Column = dict[str, str]


def outlook_table(result: Result) -> pd.DataFrame:
    """A heading's first line says what its column is, and the second whom it covers."""
    summary = _today(result, "forecast_summary")
    if summary.empty:
        return pd.DataFrame()
    now = _now(result, summary[summary["group_by"] == "all"])
    until, size = day(summary["followed_until"].iloc[0]), summary["n_patients"].max()
    columns = _then(result) | {f"Forecast now, for {until}\nall {size} patients": now}
    arms = [arm for group_by, arm in groups_in_order(summary) if group_by == "arm"]
    for place, arm in enumerate(arms if 1 < len(arms) <= _MOST_ARMS else []):
        rows = summary[(summary["group_by"] == "arm") & (summary["group"] == arm)]
        # Trailing spaces keep apart two arms whose names shorten alike.
        heading = f"Now: {shortened(arm, 22)}\n{rows['n_patients'].max()} patients" + " " * place
        columns[heading] = {name: estimates.forecast(row) for name, row in estimates.named(rows)}
    return pd.DataFrame(columns).reindex(list(now)).fillna("").rename_axis("").reset_index()


def target_lines(result: Result) -> list[str]:
    """The next dates of each endpoint or, where all its targets are reached, the last of them."""
    lines = []
    for _, rows in _today(result, "event_dates").groupby("endpoint"):
        ahead = events.pending(rows)
        shown = ahead.head(_MOST_TARGETS) if len(ahead) else rows.tail(1)
        dates = (
            f"{events.target_name(row)}: {events.target_date(row)}." for _, row in shown.iterrows()
        )
        lines.append(" ".join(dates))
    return lines


def issued_line(result: Result) -> str:
    """The counts that the cut of about six months ago really published."""
    counts = result.tables["event_forecast_as_issued"].dropna(subset="observed")
    if (cutoff := six_months_ago(counts, result.data_cutoff)) is None:
        return ""
    counts = counts[counts["cutoff"] == cutoff]
    model = issued_model(counts, lead_model(result))
    last = of_fit(counts, model, cutoff).query("date == date.max()")
    said = "; ".join(
        f"{interval(row, 'median', events.whole)} {EVENT[row['endpoint']]}s in all, and there were "
        f"{events.whole(row['observed'])}"
        for _, row in last.iterrows()
    )
    doubts = {f"FIT {NOT_CONVERGED}": "converged", "patients may differ": "same_patients"}
    doubt = "".join(f" ({text})" for text, column in doubts.items() if not last[column].all())
    band = result.tables["issued"].set_index("issued_id")["band"][last["issued_id"].iloc[0]]
    doubt += f" ({level(band)} intervals)" * int(band != result.study.band)
    until = day(last["date"].max())
    return f"from the cut of {day(cutoff)}, {model} forecast by {until}: {said}{doubt}."


def outlook_lines(result: Result) -> list[str]:
    """Today's forecast in a few lines of plain text."""
    summary = _today(result, "forecast_summary")
    if summary.empty:
        return []
    now = _now(result, summary[summary["group_by"] == "all"])
    doubt = "" if summary["converged"].all() else f" (FIT {NOT_CONVERGED})"
    lines = [
        f"Forecast by {lead_model(result)}{doubt} for {day(summary['followed_until'].iloc[0])}, "
        f"with {level(result.study.band)} intervals:",
        *(f"- {name}: {value}" for name, value in now.items()),
        *(f"- {line}" for line in target_lines(result)),
    ]
    return lines + [f"- {EXTRAPOLATED} Extrapolation."] * any(EXTRAPOLATED in s for s in lines)


def _today(result: Result, table: str) -> pd.DataFrame:
    return of_fit(result.tables[table], lead_model(result), result.data_cutoff)


def _now(result: Result, summary: pd.DataFrame) -> Column:
    landmarks = summary[(summary["statistic"] == "landmark") & summary["predicted"].notna()]
    latest = landmarks["day"].drop_duplicates().nlargest(_MOST_LANDMARKS)
    shown = summary[(summary["statistic"] != "landmark") | summary["day"].isin(latest)]
    column = {name: estimates.forecast(row) for name, row in estimates.named(shown)}
    counts = events.new_events(_today(result, "event_forecast"), result.study.horizons_days[-1:])
    for _, row in counts.iterrows():
        column[_to_come(row)] = f"{_count(row)}; {row['before']:.0f} so far"
    return column


def _then(result: Result) -> dict[str, Column]:
    model, today = lead_model(result), pd.Timestamp(result.data_cutoff)
    if (cutoff := six_months_ago(result.tables["forecast_summary"], today)) is None:
        return {}
    summary = of_fit(result.tables["forecast_summary"], model, cutoff).query("group_by == 'all'")
    said, seen = {}, {}
    for name, row in estimates.named(summary):
        said[name], seen[name] = estimates.forecast(row), estimates.observed_later(row)
    counts = of_fit(result.tables["event_forecast"], model, cutoff)
    for _, row in events.new_events(counts, [(today - cutoff).days]).iterrows():
        said[_to_come(row)] = _count(row)
        seen[_to_come(row)] = outcome(row, "observed", events.whole) + _planned(row)
    size = summary["n_patients"].max()
    doubt = "" if summary["converged"].all() else f", {NOT_CONVERGED}"
    return {
        f"Back-test from {day(cutoff)}\n{size} patients{doubt}": said,
        f"What happened\nto them, by {day(today)}": seen,
    }


def _to_come(row: pd.Series) -> str:
    return f"Further {EVENT[row['endpoint']]}s"


def _count(row: pd.Series) -> str:
    return interval(row, "median", events.whole) + _planned(row)


def _planned(row: pd.Series) -> str:
    """Such a count covers more patients than its column's heading names."""
    return f" in {row['n_patients']} planned" if row["covers"] == "planned" else ""
