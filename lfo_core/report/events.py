"""Event counts and dates, as tables and sentences."""

from collections.abc import Iterable

import pandas as pd

from lfo_core.report.wording import (
    EVENT,
    EVENTS,
    NOT_REACHED,
    day,
    fit_status,
    interval,
    level,
    number,
    ordinal,
    percent,
)

_COUNTS = ["median", "lower", "upper", "observed"]
_FORECAST = ["model", "cutoff", "endpoint"]


def coverage_of(rows: pd.DataFrame) -> str:
    covers, n_patients = rows.iloc[0][["covers", "n_patients"]]
    return f"the {n_patients} patients {'planned' if covers == 'planned' else 'enrolled by then'}"


def whole(count: float) -> str:
    return number(count, 0)


def new_events(counts: pd.DataFrame, horizons: Iterable[int]) -> pd.DataFrame:
    """Each forecast at each horizon, less the events that had happened by its cutoff."""
    ahead = (counts["date"] - counts["cutoff"]).dt.days
    before = counts.loc[ahead == 0, [*_FORECAST, "observed"]].rename(columns={"observed": "before"})
    rows = counts.assign(horizon_days=ahead)[ahead.isin(list(horizons))].merge(before)
    return rows.assign(**{name: rows[name] - rows["before"] for name in _COUNTS})


def count_back_tests(counts: pd.DataFrame, horizons: Iterable[int]) -> pd.DataFrame:
    windows = new_events(counts, horizons)
    return windows[windows["complete"]]


def count_table(counts: pd.DataFrame, horizons: Iterable[int]) -> pd.DataFrame:
    """Today's forecasts, of every model."""
    return pd.DataFrame(
        {
            "Model": row["model"],
            "Events": EVENTS[row["endpoint"]],
            "So far": whole(row["before"]),
            "By": day(row["date"]),
            "To come": interval(row, "median", whole),
            "Fit": fit_status(row["converged"]),
        }
        for _, row in new_events(counts, horizons).iterrows()
    )


def record_table(windows: pd.DataFrame, band: float) -> pd.DataFrame:
    """How often the back-tests' intervals held the count that was observed."""
    return pd.DataFrame(
        {
            "Model": model,
            "Events": EVENTS[endpoint],
            "Days": horizon,
            "Cutoffs": len(rows),
            f"Inside the {level(band)} interval": inside(rows).sum(),
            "More happened": (rows["observed"] > rows["upper"]).sum(),
            "Fewer happened": (rows["observed"] < rows["lower"]).sum(),
            "Extrapolated": rows["extrapolated"].sum(),
            "Fits": fit_status(rows["converged"].all()),
        }
        for (model, endpoint, horizon), rows in windows.groupby(
            ["model", "endpoint", "horizon_days"]
        )
    )


def inside(windows: pd.DataFrame) -> pd.Series:
    return windows["observed"].between(windows["lower"], windows["upper"])


def pending(dates: pd.DataFrame) -> pd.DataFrame:
    """The targets that their cutoff had yet to reach."""
    return dates[dates["events_then"] < dates["target"]]


def target_name(row: pd.Series) -> str:
    return f"{ordinal(row['target'])} {EVENT[row['endpoint']]}"


def target_date(row: pd.Series) -> str:
    if row["events_then"] >= row["target"]:
        return "reached" + ("" if pd.isna(row["observed"]) else f" on {day(row['observed'])}")
    if row["target"] > row["n_patients"]:
        return f"{NOT_REACHED}, since the forecast covers only {row['n_patients']} patients"
    text = interval(row, "median", lambda date: NOT_REACHED if pd.isna(date) else day(date))
    if pd.isna(row["upper"]):
        text += f"; {percent(row['share_reached'])} chance by {day(row['searched_until'])}"
    return text


def date_table(dates: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": row["model"],
            "Event": target_name(row),
            "So far": row["events_then"],
            "Date": target_date(row),
            "Fit": fit_status(row["converged"]),
        }
        for _, row in dates.iterrows()
    )
