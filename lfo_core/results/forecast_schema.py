"""The tables of forecasts."""

from lfo_core.results.table import CONVERGED, COUNT, DATE, FIT, FLAG, NUMBER, TEXT, Table, each

FORECAST_TABLES = {
    "km": Table(
        "km.parquet",
        FIT | each(TEXT, "endpoint group_by group") | {"day": COUNT},
        each(NUMBER, "predicted lower upper observed_then observed_later")
        | each(COUNT, "at_risk_then at_risk_later")
        | {"followed_until": DATE, "extrapolated": FLAG}
        | CONVERGED,
    ),
}
