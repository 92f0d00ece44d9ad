"""The tables of a result."""

from lfo_core.results.check_schema import CHECK_TABLES
from lfo_core.results.forecast_schema import FORECAST_TABLES
from lfo_core.results.table import CONVERGED, COUNT, DATE, FIT, FLAG, NUMBER, TEXT, Table, each

FORMAT_VERSION = 1
MANIFEST, REPORT, EXCLUSIONS = "manifest.json", "report.html", "patients/exclusions.json"

_SCORE = {"horizon_days": COUNT, "cohort": TEXT, "component": TEXT}
_ENDPOINT = {"horizon_days": COUNT, "endpoint": TEXT}
_METRIC = _ENDPOINT | {"metric": TEXT}
_ACCURACY = (
    each(NUMBER, "se lower upper share_extrapolated")
    | each(COUNT, "n_patients n_events n_replicates")
    | {"reason": TEXT}
    | CONVERGED
)


TABLES = {
    "elpd_pointwise": Table(
        "patients/elpd_pointwise.parquet",
        FIT | {"horizon_days": COUNT, "cohort": TEXT, "patient_id": TEXT},
        {"complete": FLAG} | each(NUMBER, "elpd elpd_tumour elpd_multistate mcse") | CONVERGED,
    ),
    "elpd": Table(
        "elpd.parquet",
        {"model": TEXT} | _SCORE,
        each(NUMBER, "elpd se lower upper mcse mean_on_shared_cutoffs se_on_shared_cutoffs")
        | each(COUNT, "n_cutoffs n_patients")
        | CONVERGED,
    ),
    "elpd_by_cutoff": Table(
        "elpd_by_cutoff.parquet",
        FIT | _SCORE,
        each(NUMBER, "elpd se lower upper mcse mean se_mean") | {"n_patients": COUNT} | CONVERGED,
    ),
    "comparison": Table(
        "comparison.parquet",
        each(TEXT, "model versus") | _SCORE,
        each(NUMBER, "elpd_diff se_diff lower upper mcse_diff p_better")
        | each(FLAG, "distinguishable within_mc_error converged"),
    ),
    "stacking": Table(
        "stacking.parquet",
        {"model": TEXT, "horizon_days": COUNT, "cohort": TEXT},
        {"weight": NUMBER} | CONVERGED,
    ),
    "bootstrap": Table(
        "bootstrap.parquet",
        {"model": TEXT} | _SCORE | {"replicate": COUNT},
        {"elpd": NUMBER} | CONVERGED,
    ),
    "bootstrap_steps": Table(
        "bootstrap_steps.parquet",
        FIT | {"replicate": COUNT},
        each(NUMBER, "step pareto_k") | each(FLAG, "reliable converged"),
    ),
    "risks": Table(
        "patients/risks.parquet",
        FIT | _ENDPOINT | {"patient_id": TEXT},
        {"risk": NUMBER, "days": COUNT} | each(FLAG, "event extrapolated converged"),
    ),
    "accuracy": Table(
        "accuracy.parquet",
        {"model": TEXT} | _METRIC,
        {"estimate": NUMBER}
        | each(COUNT, "n_cutoffs n_forecasts")
        | _ACCURACY
        | {f"{name}_on_shared_cutoffs": NUMBER for name in ("estimate", "se", "lower", "upper")},
    ),
    "accuracy_by_cutoff": Table(
        "accuracy_by_cutoff.parquet", FIT | _METRIC, {"estimate": NUMBER} | _ACCURACY
    ),
    "accuracy_comparison": Table(
        "accuracy_comparison.parquet",
        each(TEXT, "model versus") | _METRIC,
        each(NUMBER, "difference se_diff lower upper") | each(TEXT, "favours reason") | CONVERGED,
    ),
    "calibration": Table(
        "calibration.parquet",
        {"model": TEXT} | _ENDPOINT | {"risk_group": COUNT},
        each(NUMBER, "predicted observed") | {"n_forecasts": COUNT} | _ACCURACY,
    ),
    "posterior": Table(
        "posterior.parquet",
        FIT | {"parameter": TEXT},
        each(NUMBER, "mean sd rhat ess_bulk ess_tail") | CONVERGED,
    ),
    "fits": Table(
        "fits.parquet",
        FIT,
        each(TEXT, "method problems store_key snapshot_fingerprint")
        | each(NUMBER, "pareto_k effective_draws cpu_seconds")
        | each(NUMBER, "max_rhat min_ess_bulk integration_error")
        | each(COUNT, "divergences attempts n_patients n_progressions n_deaths seed")
        | each(FLAG, "reused converged"),
    ),
    **FORECAST_TABLES,
    **CHECK_TABLES,
    "snapshots": Table(
        "patients/snapshots.parquet",
        {"cutoff": DATE, "patient_id": TEXT},
        {"enrolment_date": DATE}
        | each(TEXT, "trial arm")
        | each(COUNT, "state last_visit_day follow_up_day progression_day death_day"),
    ),
    "findings": Table(
        "findings.parquet", {"line": COUNT}, {"kind": TEXT, "count": COUNT, "message": TEXT}
    ),
    "patient_findings": Table("patients/findings.parquet", each(TEXT, "kind patient_id"), {}),
}
