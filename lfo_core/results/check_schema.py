"""The tables of checks."""

from lfo_core.results.table import CONVERGED, FIT, FLAG, NUMBER, TEXT, Table, each

CHECK_TABLES = {
    "checks": Table(
        "checks.parquet",
        FIT | each(TEXT, "check target group_by group"),
        each(NUMBER, "observed in_stan_data tail_area mcse") | {"flagged": FLAG} | CONVERGED,
    ),
}
