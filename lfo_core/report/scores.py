"""Which model forecasts best, and how surely: as tables and as sentences."""

import math
from collections.abc import Iterator

import pandas as pd

from lfo_core.report.wording import NOT_CONVERGED, fit_status, level, number
from lfo_core.results.result import Result

_HEADLINE_ROWS = "component == 'total' and cohort == 'enrolled'"


def score_table(result: Result) -> pd.DataFrame:
    rows, key = [], ["cohort", "horizon_days", "model"]
    weights = result.tables["stacking"].set_index(key)["weight"]
    for (cohort, horizon, model), parts in result.tables["elpd"].groupby(key):
        parts = parts.set_index("component")
        total = parts.loc["total"]
        stacked = {"Stacking": number(weights[cohort, horizon, model], 2)}
        rows.append(
            {
                "Model": model,
                "Cohort": cohort,
                "Days": horizon,
                "Cutoffs": total["n_cutoffs"],
                "ELPD": number(total["elpd"]),
                "SE": number(total["se"]),
                "Tumour": number(parts.loc["tumour", "elpd"]),
                "Multistate": number(parts.loc["multistate", "elpd"]),
                **(stacked if len(result.study.models) > 1 else {}),
                "Fits": fit_status(total["converged"]),
            }
        )
    return pd.DataFrame(rows)


def comparison_table(result: Result) -> pd.DataFrame:
    """Each pair once, the better first."""
    key = ["cohort", "horizon_days", "model", "versus"]
    parts = result.tables["comparison"].set_index(["component", *key]).sort_index()
    if parts.empty:
        return pd.DataFrame()
    pairs = parts.loc["total"].query("elpd_diff > 0 or (elpd_diff == 0 and model < versus)")

    def with_se(rows: pd.DataFrame) -> pd.Series:
        rows = rows.loc[pairs.index]
        return _shown(rows, "elpd_diff") + " (" + _shown(rows, "se_diff") + ")"

    interval = _shown(pairs, "lower") + " to " + _shown(pairs, "upper")
    columns = {
        "Difference (SE)": with_se(pairs),
        f"{level(result.study.band)} interval": interval,
        "P(better)": pairs["p_better"].map(_probability),
        "Told apart": pairs["distinguishable"].map({True: "yes", False: "no"}),
        "Tumour (SE)": with_se(parts.loc["tumour"]),
        "Multistate (SE)": with_se(parts.loc["multistate"]),
        "Fits": pairs["converged"].map(fit_status),
    }
    table = pd.DataFrame(columns).rename_axis(["Cohort", "Days", "Model", "Versus"])
    return table.reorder_levels(["Model", "Versus", "Cohort", "Days"]).reset_index()


def lead_model(result: Result) -> str:
    """The best at the longest horizon that has a score, or else the first by name."""
    totals = result.tables["elpd"].query(_HEADLINE_ROWS)
    if totals.empty:
        return min(result.study.models)
    return _best(totals[totals["horizon_days"] == totals["horizon_days"].max()])


def verdicts(result: Result) -> list[str]:
    """At each horizon, the best model against each other one, for patients already enrolled."""
    return [_verdict(pair) for rivals in _rivals(result) for _, pair in rivals.iterrows()]


def closest_verdicts(result: Result) -> list[str]:
    """One sentence for each horizon, on the rival that the best model beats least surely."""
    return [
        _verdict(rivals.sort_values("distinguishable", kind="stable").iloc[0])
        for rivals in _rivals(result)
    ]


def _best(totals: pd.DataFrame) -> str:
    return totals.loc[totals["elpd"].idxmax(), "model"]


def _rivals(result: Result) -> Iterator[pd.DataFrame]:
    pairs = result.tables["comparison"].query(_HEADLINE_ROWS)
    pairs = pairs.assign(gain=_shown(pairs, "elpd_diff"), se=_shown(pairs, "se_diff"))
    for horizon, totals in result.tables["elpd"].query(_HEADLINE_ROWS).groupby("horizon_days"):
        rivals = pairs[(pairs["model"] == _best(totals)) & (pairs["horizon_days"] == horizon)]
        if len(rivals):
            yield rivals.sort_values("elpd_diff")


def _verdict(pair: pd.Series) -> str:
    size = f"{pair.gain} in ELPD (SE {pair.se})"
    if pair.distinguishable:
        chance = _probability(pair.p_better)
        text = f"{pair.model} forecasts better than {pair.versus}, by {size}; probability {chance}"
    else:
        text = f"{pair.model} and {pair.versus} cannot be told apart: they differ by {size}"
        text += ", which is within Monte Carlo error" * int(pair.within_mc_error)
    doubt = "" if pair.converged else f" (FITS {NOT_CONVERGED})"
    return f"{pair.horizon_days} days ahead, {text}{doubt}."


def _shown(pairs: pd.DataFrame, column: str) -> pd.Series:
    """With enough decimals to show the SE, which is tiny between models that are nearly alike."""
    digits = [min(max(-math.floor(math.log10(se or 1)), 1), 4) for se in pairs["se_diff"]]
    return pd.Series(map(number, pairs[column], digits), pairs.index, dtype=str)


def _probability(share: float) -> str:
    return "over 0.99" if share > 0.99 else number(share, 2)
