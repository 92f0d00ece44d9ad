"""The accuracy of risks at each cutoff and over all of them, with paired bootstrap errors."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.errors import InputError
from lfo_core.scores import accuracy
from lfo_core.scores.accuracy import Observed, Ratio
from lfo_core.scores.replicated import STANDARD_ERRORS, Replicated

ACCURACY_TABLES = ("accuracy", "accuracy_by_cutoff", "accuracy_comparison", "calibration")
_LOWEST = {"brier": 0, "auc": 0, "excess_risk": -1}
# The sign of a difference that favours the first model.
_BETTER = {"brier": -1, "auc": 1}
# A bootstrap knows only the events that happened, so on a handful it is too sure.
_FEWEST_EVENTS = 10
_ERRORS = ["se", "lower", "upper"]

Row = dict[str, Any]


class _Score(NamedTuple):
    """`values` has the estimate and then each replicate. `row` holds the table's other columns."""

    values: NDArray
    row: Row


class _Window(NamedTuple):
    risks: pd.DataFrame
    ratio: Ratio


def accuracy_tables(
    risks: pd.DataFrame, counts: pd.DataFrame, band: float
) -> dict[str, pd.DataFrame]:
    """`risks` has the rows of patients/risks.parquet, and `counts` is replicates by patients."""
    # The trial as it was goes first, so that one pass gives the estimate and its replicates.
    counts = pd.DataFrame(np.vstack([np.ones(counts.shape[1]), counts]), columns=counts.columns)
    risks = risks.sort_values(["model", "cutoff", "patient_id"])
    scores: dict[str, list[_Score]] = {name: [] for name in ACCURACY_TABLES}
    horizons = risks.groupby("cutoff")["horizon_days"].nunique()
    shared = horizons.index[horizons == risks["horizon_days"].nunique()]
    on_shared: list[_Score] = []
    for (horizon, endpoint), rows in risks.groupby(["horizon_days", "endpoint"]):
        key, totals = {"horizon_days": horizon, "endpoint": endpoint}, {}
        for (model, metric), windows in _windows(rows, counts).items():
            which = key | {"model": model, "metric": metric}
            totals[model, metric] = _pooled(windows, which)
            if alike := [window for window in windows if window.risks["cutoff"].iloc[0] in shared]:
                on_shared.append(_pooled(alike, which))
            scores["accuracy_by_cutoff"] += [
                _pooled([window], which | {"cutoff": window.risks["cutoff"].iloc[0]})
                for window in windows
            ]
        scores["accuracy"] += totals.values()
        scores["accuracy_comparison"] += _differences(totals)
        for model, own in rows.groupby("model"):
            scores["calibration"] += _calibration(own, counts, key | {"model": model})
    tables = {name: _table(found, band) for name, found in scores.items()}
    tables["accuracy"] = _beside(tables["accuracy"], on_shared, band)
    tables["calibration"] = tables["calibration"].rename(columns={"estimate": "observed"})
    return tables | {"accuracy_comparison": _judged(tables["accuracy_comparison"])}


def _beside(totals: pd.DataFrame, on_shared: list[_Score], band: float) -> pd.DataFrame:
    """Horizons can be compared only on the cutoffs that are complete at all of them."""
    key, values = ["horizon_days", "endpoint", "model", "metric"], ["estimate", *_ERRORS]
    found = _table(on_shared, band) if on_shared else totals[:0]
    return totals.join(found.set_index(key)[values].add_suffix("_on_shared_cutoffs"), on=key)


def _observed(rows: pd.DataFrame) -> Observed:
    return Observed(rows["days"].to_numpy(), rows["event"].to_numpy(), rows["horizon_days"].iloc[0])


def _windows(rows: pd.DataFrame, counts: pd.DataFrame) -> dict[tuple[str, str], list[_Window]]:
    """By model and metric. All models of a cutoff share its censoring weights."""
    if (rows.groupby(["cutoff", "patient_id"]).size() != rows["model"].nunique()).any():
        raise InputError("Models that forecast for different patients cannot be compared.")
    windows = defaultdict(list)
    for _, at_cutoff in rows.groupby("cutoff"):
        patients = at_cutoff.drop_duplicates("patient_id")
        observed, times = _observed(patients), counts[patients["patient_id"]].to_numpy()
        weights = accuracy.censoring_weights(observed, times)
        for model, own in at_cutoff.groupby("model"):
            scored = (own["risk"].to_numpy(), observed.event, weights)
            windows[model, "brier"].append(_Window(own, accuracy.brier(*scored)))
            windows[model, "auc"].append(_Window(own, accuracy.auc(*scored)))
            windows[model, "excess_risk"].append(_Window(own, accuracy.excess_risk(*scored, times)))
    return windows


def _pooled(windows: list[_Window], key: Row) -> _Score:
    """Over the windows that have an estimate. With none, the counts are those of them all."""
    usable = [window for window in windows if window.ratio.denominator[0] > 0]
    rows = pd.concat(window.risks for window in usable or windows)
    row = key | _counted(rows) | {"n_cutoffs": len(usable), "reason": ""}
    if not usable:
        nothing = np.full(len(windows[0].ratio.numerator), np.nan)
        return _Score(nothing, row | {"reason": _why_empty(rows, key["metric"])})
    if key["metric"] == "auc" and _fewest_with_an_outcome(rows) < 2:
        row["reason"] = "no SE: only one patient with, or without, an event"
    elif rows["patient_id"].nunique() < 2:
        row["reason"] = "no SE: only one patient"
    return _Score(Ratio(*np.sum([window.ratio for window in usable], axis=0)).value, row)


def _why_empty(rows: pd.DataFrame, metric: str) -> str:
    if metric == "auc" and not rows["event"].any():
        return "no events"
    if metric == "auc" and rows["event"].all():
        return "everyone had an event"
    if not _observed(rows).event_free.any():
        return "nobody was followed to the end of the window"
    return "no cutoff has patients both with and without an event"


def _counted(rows: pd.DataFrame) -> Row:
    return {
        "n_forecasts": len(rows),
        "n_patients": rows["patient_id"].nunique(),
        "n_events": rows["patient_id"][rows["event"]].nunique(),
        "share_extrapolated": rows["extrapolated"].mean(),
        "converged": rows["converged"].all(),
    }


def _fewest_with_an_outcome(rows: pd.DataFrame) -> int:
    """The patients who had an event or those seen to have none, whichever are fewer."""
    observed = _observed(rows)
    return min(rows["patient_id"][who].nunique() for who in (observed.event, observed.event_free))


def _differences(totals: dict[tuple[str, str], _Score]) -> Iterator[_Score]:
    for metric in _BETTER:
        scores = [score for (_, name), score in totals.items() if name == metric]
        for first, second in permutations(scores, 2):
            converged = first.row["converged"] and second.row["converged"]
            row = first.row | {"versus": second.row["model"], "converged": converged}
            yield _Score(first.values - second.values, row)


def _judged(pairs: pd.DataFrame) -> pd.DataFrame:
    gain = pairs["estimate"] * pairs["metric"].map(_BETTER)
    clear = (gain.abs() > STANDARD_ERRORS * pairs["se"]) & (pairs["n_events"] >= _FEWEST_EVENTS)
    favours = pairs["model"].where(gain > 0, pairs["versus"]).where(clear, "")
    return pairs.assign(favours=favours).rename(columns={"estimate": "difference", "se": "se_diff"})


def _calibration(rows: pd.DataFrame, counts: pd.DataFrame, key: Row) -> Iterator[_Score]:
    for group, own in rows.groupby(accuracy.risk_groups(rows["risk"].to_numpy())):
        values = accuracy.observed_risk(_observed(own), counts[own["patient_id"]].to_numpy())
        reason = ""
        if np.isnan(values[0]):
            reason = _why_empty(own, "calibration")
        elif not _fewest_with_an_outcome(own):
            reason = "no SE: all had the same outcome"
        row = {"risk_group": group, "predicted": own["risk"].mean(), "reason": reason}
        yield _Score(values, key | _counted(own) | row)


def _table(scores: list[_Score], band: float) -> pd.DataFrame:
    table = pd.DataFrame(score.row for score in scores)
    values = pd.DataFrame(np.array([score.values for score in scores]))
    estimate, replicates = values[0], values.iloc[:, 1:]
    table[_ERRORS] = Replicated(estimate, replicates).errors(band)
    table.loc[table["reason"] != "", _ERRORS] = np.nan
    if "versus" not in table:
        # Centring can carry an interval past the values that its statistic can take.
        lowest = table["metric"].map(_LOWEST) if "metric" in table else 0
        table["lower"], table["upper"] = table["lower"].clip(lowest), table["upper"].clip(upper=1)
    return table.assign(estimate=estimate, n_replicates=replicates.count(axis=1))
