"""The tables of forecasts. docs/forecasts.md says what each column means."""

from lfo_core.results.table import CONVERGED, COUNT, DATE, FIT, FLAG, NUMBER, TEXT, Table, each

_GROUP = each(TEXT, "group_by group")
_CURVE = {"endpoint": TEXT} | _GROUP | {"day": COUNT}
_BAND = each(NUMBER, "predicted lower upper")
_REACH = {"followed_until": DATE, "extrapolated": FLAG}
_DATED = FIT | {"endpoint": TEXT, "date": DATE}
_COVERS = {"covers": TEXT, "n_patients": COUNT, "share_extrapolated": NUMBER, "extrapolated": FLAG}
_COUNTS = each(COUNT, "median lower upper observed") | {"complete": FLAG} | _COVERS
_ISSUED = {"issued_id": TEXT, "n_issued": COUNT, "same_patients": FLAG}
_HORIZON = {"model": TEXT, "horizon_days": COUNT}
_CELL = _HORIZON | each(TEXT, "observed predicted")
_MEAN = each(NUMBER, "mean lower upper")
_CLASSES = each(NUMBER, "p_cr p_pr p_sd p_pd")

# Only the service has earlier results to fill these from.
ISSUED_TABLES = {
    "issued": Table(
        "issued.parquet",
        {"issued_id": TEXT},
        each(DATE, "cutoff issued_on") | {"band": NUMBER, "shown": FLAG, "reason": TEXT},
    ),
    "km_as_issued": Table(
        "km_as_issued.parquet",
        FIT | _CURVE,
        _BAND
        | each(NUMBER, "observed_then observed_later")
        | each(COUNT, "at_risk_later n_patients")
        | {"observed_until": DATE}
        | _REACH
        | _ISSUED
        | CONVERGED,
    ),
    "event_forecast_as_issued": Table(
        "event_forecast_as_issued.parquet", _DATED, _COUNTS | _ISSUED | CONVERGED
    ),
}

FORECAST_TABLES = {
    "km": Table(
        "km.parquet",
        FIT | _CURVE,
        _BAND
        | each(NUMBER, "observed_then observed_later")
        | each(COUNT, "at_risk_then at_risk_later")
        | _REACH
        | CONVERGED,
    ),
    "km_updates": Table(
        "km_updates.parquet",
        each(DATE, "cutoff known_at") | _CURVE,
        {"observed": NUMBER, "at_risk": COUNT},
    ),
    "groups": Table(
        "patients/groups.parquet", {"cutoff": DATE} | _GROUP | {"patient_id": TEXT}, {}
    ),
    "forecast_summary": Table(
        "forecast_summary.parquet",
        FIT | each(TEXT, "endpoint statistic") | _GROUP | {"day": COUNT},
        _BAND
        | each(NUMBER, "share_reached observed_then observed_later")
        | {"n_patients": COUNT}
        | _REACH
        | CONVERGED,
    ),
    "patient_forecasts": Table(
        "patients/forecasts.parquet",
        FIT | {"patient_id": TEXT, "days_ahead": COUNT},
        {"day": COUNT}
        | each(NUMBER, "os pfs sld_median sld_lower sld_upper")
        | {"extrapolated": FLAG}
        | CONVERGED,
    ),
    "event_forecast": Table(
        "event_forecast.parquet",
        _DATED,
        _COUNTS | each(COUNT, "lost_upper lost_observed") | CONVERGED,
    ),
    "event_dates": Table(
        "event_dates.parquet",
        FIT | {"endpoint": TEXT, "target": COUNT},
        each(DATE, "median lower upper observed searched_until")
        | {"share_reached": NUMBER, "events_then": COUNT, "stated": FLAG}
        | _COVERS
        | CONVERGED,
    ),
    "recist_confusion": Table(
        "recist_confusion.parquet",
        _CELL,
        _MEAN | each(COUNT, "n_scans n_unreached n_unread n_cutoffs") | CONVERGED,
    ),
    "recist_accuracy": Table(
        "recist_accuracy.parquet",
        _HORIZON | each(TEXT, "response metric"),
        _MEAN
        | each(NUMBER, "lower_resampled upper_resampled")
        | each(COUNT, "n_scans n_patients")
        | CONVERGED,
    ),
    "recist_draws": Table(
        "recist_draws.parquet",
        _HORIZON | {"response": TEXT, "draw": COUNT},
        each(NUMBER, "sensitivity specificity") | CONVERGED,
    ),
    "recist_scans": Table(
        "patients/recist_scans.parquet",
        FIT | {"patient_id": TEXT, "day": COUNT},
        {"days_ahead": COUNT, "observed": TEXT, "effective_draws": NUMBER} | _CLASSES | CONVERGED,
    ),
    "status_confusion": Table(
        "status_confusion.parquet",
        _CELL,
        _MEAN | each(COUNT, "n_forecasts n_censored n_cutoffs") | CONVERGED,
    ),
    "status": Table(
        "patients/status.parquet",
        FIT | {"horizon_days": COUNT, "patient_id": TEXT},
        _CLASSES
        | each(NUMBER, "p_ne p_death weight")
        | {"observed": TEXT, "extrapolated": FLAG}
        | CONVERGED,
    ),
    **ISSUED_TABLES,
}
