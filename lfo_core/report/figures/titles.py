"""Every figure of a forecast says which of the three kinds it is."""

import pandas as pd

from lfo_core.report.wording import day


def forecast_title(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    model, cutoff = first["model"], day(first["cutoff"])
    if "issued_id" in rows:
        doubt = "" if rows["same_patients"].all() else " (PATIENTS MAY DIFFER)"
        return f"AS ISSUED: what {model} published from the cut of {cutoff}{doubt}"
    if first["cutoff"] == first["data_cutoff"]:
        return f"{model}: today's forecast, from {cutoff}"
    return f"{model}: back-test from {cutoff}"
