"""The tables of checks."""

from lfo_core.results.table import CONVERGED, COUNT, FIT, FLAG, NUMBER, TEXT, Table, each

_CHECK = FIT | each(TEXT, "check target group_by group")

CHECK_TABLES = {
    "checks": Table(
        "checks.parquet",
        _CHECK,
        each(NUMBER, "observed in_stan_data tail_area mcse median lower upper")
        | each(NUMBER, "extremity flag_threshold")
        | {"flagged": FLAG}
        | CONVERGED,
    ),
    "check_histograms": Table(
        "check_histograms.parquet",
        _CHECK | {"bin": COUNT},
        each(NUMBER, "left right share") | CONVERGED,
    ),
    "check_curves": Table(
        "check_curves.parquet",
        _CHECK | {"x": NUMBER},
        each(NUMBER, "observed median lower upper lower_simultaneous upper_simultaneous")
        | CONVERGED,
    ),
}
