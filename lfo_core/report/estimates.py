"""Medians, landmark rates and the response rate, as tables."""

import math
from collections.abc import Iterator

import pandas as pd

from lfo_core.report.selection import groups_in_order
from lfo_core.report.wording import (
    NOT_REACHED,
    day,
    fit_status,
    group_name,
    interval,
    number,
    outcome,
    percent,
)

UNFOLLOWED = "not followed so long"
_ORDER = {"median": 0, "landmark": 1, "rate": 2}


def named(summary: pd.DataFrame) -> Iterator[tuple[str, pd.Series]]:
    """Rows of forecast_summary with the name of what they estimate, medians first."""
    ranked = summary.assign(rank=summary["statistic"].map(_ORDER))
    for _, row in ranked.sort_values(["rank", "endpoint", "day"], kind="stable").iterrows():
        endpoint = row["endpoint"].upper()
        names = {
            "median": f"Median {endpoint}, days",
            "landmark": f"{endpoint} at day {number(row['day'], 0)}",
            "rate": "Response rate",
        }
        yield names[row["statistic"]], row


def forecast(row: pd.Series) -> str:
    if pd.isna(row["predicted"]):
        return UNFOLLOWED
    return interval(row, "predicted", lambda value: _written(row, value))


def observed_then(row: pd.Series) -> str:
    return _written(row, row["observed_then"]) or UNFOLLOWED


def observed_later(row: pd.Series) -> str:
    return outcome(row, "observed_later", lambda value: _written(row, value)) or UNFOLLOWED


def group_table(summary: pd.DataFrame) -> pd.DataFrame:
    """One fit's estimates in each group: as they stand, and as they are forecast to become."""
    order = {group: place for place, group in enumerate(groups_in_order(summary))}
    places = [order[pair] for pair in zip(summary["group_by"], summary["group"], strict=True)]
    return pd.DataFrame(
        {
            "Estimate": name,
            "Group": group_name(row["group_by"], row["group"]),
            "Patients": row["n_patients"],
            "Observed so far": observed_then(row),
            "Forecast": forecast(row),
        }
        for name, row in named(summary.assign(place=places).sort_values("place"))
    )


def model_table(summary: pd.DataFrame) -> pd.DataFrame:
    """Today's forecasts for all patients: a column for each model."""
    columns = {
        model: {name: forecast(row) for name, row in named(rows)}
        | {"Fit": fit_status(rows["converged"].all())}
        for model, rows in summary[summary["group_by"] == "all"].groupby("model")
    }
    # A model may be named as any heading could, but never with a space.
    return pd.DataFrame(columns).rename_axis("All patients").reset_index()


def back_test_table(summary: pd.DataFrame) -> pd.DataFrame:
    """One model's medians and response rate for all patients, at each past cutoff."""
    rows = []
    chosen = summary[(summary["group_by"] == "all") & (summary["statistic"] != "landmark")]
    for cutoff, own in chosen.groupby("cutoff"):
        line = {"Cutoff": day(cutoff), "Patients": own["n_patients"].max()}
        for name, row in named(own):
            line[name] = f"{forecast(row)} → {observed_later(row)}"
        rows.append(line | {"Fit": fit_status(own["converged"].all())})
    return pd.DataFrame(rows).fillna("")


def _written(row: pd.Series, value: float) -> str:
    if row["statistic"] != "median":
        return percent(value)
    return NOT_REACHED if math.isinf(value) else number(value, 0)
