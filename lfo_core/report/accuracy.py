"""The report's table of Brier scores, AUCs and calibration."""

import pandas as pd

from lfo_core.report.wording import NOT_CONVERGED, fit_status, number
from lfo_core.scores.at_risk import YARDSTICK

_METRICS = {"brier": "Brier", "auc": "AUC", "excess_risk": "Excess risk"}
_KEY = ["endpoint", "horizon_days", "model"]


def accuracy_table(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Each yardstick, and then the models that are measured against it."""
    pairs = tables["accuracy_comparison"]
    pairs = pairs[pairs["versus"] == YARDSTICK].set_index([*_KEY, "metric"])
    scores = tables["accuracy"].sort_values("model", key=lambda m: m != YARDSTICK, kind="stable")
    rows = []
    for key, own in scores.sort_values(_KEY[:2]).groupby(_KEY, sort=False):
        (endpoint, horizon, model), own = key, own.set_index("metric")
        row = {
            "Model": "(yardstick)" if model == YARDSTICK else model,
            "Endpoint": endpoint.upper(),
            "Days": horizon,
            "Events": own.loc["brier", "n_events"],
        }
        for metric, name in _METRICS.items():
            row[name] = _with_se(own.loc[metric, "estimate"], own.loc[metric, "se"])
            if metric in pairs.index.unique("metric"):
                versus = "" if model == YARDSTICK else _difference(pairs.loc[*key, metric], model)
                row[f"{name} vs yardstick"] = versus
        row["Extrap."] = f"{own.loc['brier', 'share_extrapolated']:.0%}"
        row["Fits"] = "" if model == YARDSTICK else fit_status(own["converged"].all())
        rows.append(row)
    return pd.DataFrame(rows)


def accuracy_notes(tables: dict[str, pd.DataFrame]) -> list[str]:
    """Why cells are empty. Outcomes alone decide that, so it is the same for every model."""
    gaps = tables["accuracy"].query("reason != '' and model == @YARDSTICK")
    return [
        f"{_METRICS[gap.metric]} for {gap.endpoint.upper()} at {gap.horizon_days} days: "
        f"{gap.reason}."
        for gap in gaps.itertuples()
    ]


def yardstick_line(tables: dict[str, pd.DataFrame], model: str) -> str:
    pairs = (
        tables["accuracy_comparison"]
        .query("model == @model and versus == @YARDSTICK and metric == 'brier'")
        .dropna(subset="difference")
    )
    if pairs.empty:
        return ""
    outcomes = {model: "better", YARDSTICK: "worse", "": "not clearly different"}
    found = [
        f"{outcomes[favours]} for "
        + " and ".join(
            f"{endpoint.upper()} ({', '.join(map(str, own['horizon_days']))} days)"
            for endpoint, own in rows.groupby("endpoint")
        )
        for favours, rows in pairs.groupby("favours")
    ]
    doubt = "" if pairs["converged"].all() else f" (FITS {NOT_CONVERGED})"
    verdict = "; ".join(reversed(found)) + doubt
    return f"Against a Kaplan-Meier forecast, by Brier score, {model} is {verdict}."


def _difference(pair: pd.Series, model: str) -> str:
    verdict = {model: " better", YARDSTICK: " worse"}.get(pair["favours"], "")
    return _with_se(pair["difference"], pair["se_diff"]) + verdict


def _with_se(value: float, se: float) -> str:
    return number(value, 3) + ("" if pd.isna(se) else f" ({number(se, 3)})")
