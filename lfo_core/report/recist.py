"""RECIST classes and patients' status, as tables."""

import pandas as pd

from lfo_core.report.wording import EXTRAPOLATED, fit_status, interval, number, percent

CLASSES = ("CR", "PR", "SD", "PD", "NE", "death")


def classes_in(*columns: pd.Series) -> list[str]:
    return [name for name in CLASSES if any((column == name).any() for column in columns)]


def class_table(accuracy: pd.DataFrame) -> pd.DataFrame:
    """One model's sensitivity and specificity, with both kinds of interval."""
    lines = []
    for horizon, rows in accuracy.groupby("horizon_days"):
        for name in classes_in(rows["response"]):
            own = rows[rows["response"] == name].set_index("metric")
            line = {"Class": name, "Days": horizon, "Scans": own.loc["sensitivity", "n_scans"]}
            for metric, row in own.iterrows():
                wide = row[["mean", "lower_resampled", "upper_resampled"]]
                wide = wide.set_axis(["mean", "lower", "upper"])
                line[metric.capitalize()] = interval(wide, "mean", percent) or "no scans"
                ends = f"{percent(row['lower'])} to {percent(row['upper'])}"
                line[f"{metric.capitalize()}, these scans"] = "" if pd.isna(row["mean"]) else ends
            lines.append(line | {"Fits": fit_status(own["converged"].all())})
    return pd.DataFrame(lines)


def status_table(status: pd.DataFrame) -> pd.DataFrame:
    """How many of today's survivors each model expects in each class."""
    return pd.DataFrame(
        {
            "Model": model,
            "Days ahead": horizon,
            "Survivors": len(rows),
            **{name: number(rows[f"p_{name.lower()}"].sum()) for name in CLASSES},
            f"Extrapolated {EXTRAPOLATED}": rows["extrapolated"].sum(),
            "Fit": fit_status(rows["converged"].all()),
        }
        for (model, horizon), rows in status.groupby(["model", "horizon_days"])
    )
