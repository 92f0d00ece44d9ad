"""From the rows that the workers return to the tables of a result."""

import platform
import secrets
from datetime import UTC, datetime
from importlib.metadata import version

import pandas as pd

from lfo_core.checks.flags import flag_tail_areas
from lfo_core.hashing import content_hash
from lfo_core.records.cut import Cut
from lfo_core.results.check_schema import CHECK_TABLES
from lfo_core.results.forecast_schema import FORECAST_TABLES
from lfo_core.results.result import Result
from lfo_core.results.schema import TABLES
from lfo_core.scores.accuracy_tables import ACCURACY_TABLES
from lfo_core.scores.comparison import comparisons, stacking
from lfo_core.scores.totals import Scores, elpd_by_cutoff, elpd_totals, replicate_totals
from lfo_core.snapshot.data_report import data_report

_PACKAGES = ("lfo", "cmdstanpy", "numpy", "scipy", "pandas", "pyarrow", "distributed")
_FIT_KEY = ["model", "cutoff"]


def assemble_result(cut: Cut, rows: dict[str, pd.DataFrame], cmdstan_version: str) -> Result:
    fits = rows["fits"].merge(rows["integrals"], on=_FIT_KEY)

    def from_fits(name: str) -> pd.DataFrame:
        return rows[name].merge(fits[[*_FIT_KEY, "converged"]], on=_FIT_KEY)

    scored: dict[str, pd.DataFrame] = {}
    if "replicates" in rows:
        pointwise, replicates, noise = map(from_fits, ("elpd_pointwise", "replicates", "noise"))
        scored = score_tables(Scores(pointwise, replicates, noise, cut.study.band))
    if "elpd_pointwise" in rows:
        scored["elpd_pointwise"] = from_fits("elpd_pointwise")
    if "risks" in rows:
        scored |= {name: rows[name] for name in ("risks", *ACCURACY_TABLES)}
    tables = {
        **{name: table.empty() for name, table in TABLES.items()},
        **scored,
        "posterior": from_fits("posterior"),
        "fits": fits,
        **{
            name: from_fits(name) if {*_FIT_KEY} <= {*table.key} else rows[name]
            for name, table in FORECAST_TABLES.items()
            if len(rows.get(name, ()))
        },
        **{name: from_fits(name) for name in CHECK_TABLES if name in rows},
        "snapshots": rows["snapshots"],
        "checks": flag_tail_areas(from_fits("checks")),
        **finding_tables(cut),
    }
    now = datetime.now(UTC)
    result_id = f"{cut.data_cutoff}_{now:%Y%m%dT%H%M%SZ}_{secrets.token_hex(3)}"
    versions = {"python": platform.python_version(), "cmdstan": cmdstan_version}
    result = Result(
        result_id=result_id,
        created_at=now,
        study=cut.study.model_copy(update={"name": cut.name}),
        data_cutoff=cut.data_cutoff,
        input_fingerprint=_fingerprint(cut),
        versions=versions | {package: version(package) for package in _PACKAGES},
        tables={},
    )
    for name, table in tables.items():
        result.tables[name] = TABLES[name].conform(table.assign(**result.identity))
    return result


def score_tables(scores: Scores) -> dict[str, pd.DataFrame]:
    tables = {
        "elpd": elpd_totals(scores),
        "elpd_by_cutoff": elpd_by_cutoff(scores),
        "stacking": pd.concat(stacking(scores)),
        "bootstrap": replicate_totals(scores),
        "bootstrap_steps": scores.replicates.drop_duplicates([*_FIT_KEY, "replicate"]),
    }
    pairs = comparisons(scores)
    return tables | ({"comparison": pd.concat(pairs)} if pairs else {})


def finding_tables(cut: Cut) -> dict[str, pd.DataFrame]:
    findings = pd.DataFrame(data_report(cut))
    named = findings.explode("patients").rename(columns={"patients": "patient_id"}).dropna()
    return {
        "findings": findings.assign(line=findings.index + 1),
        # Several findings can be of one kind, such as one for each covariate with gaps.
        "patient_findings": named.drop_duplicates(["kind", "patient_id"]),
    }


def _fingerprint(cut: Cut) -> str:
    """The same for the same records, however the files were saved."""
    tables = (table.sort_index(axis=1).to_csv(index=False) for table in (cut.patients, cut.visits))
    return content_hash(*tables, cut.data_cutoff)
