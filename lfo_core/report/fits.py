"""The table of fits, with the sampler's diagnostics."""

import pandas as pd

from lfo_core.report.checks import AUDIT
from lfo_core.report.wording import FLAGGED, fit_status, number
from lfo_core.results.result import Result


def fit_table(result: Result) -> pd.DataFrame:
    fits = result.tables["fits"].set_index(["model", "cutoff"])
    checks = result.tables["checks"].set_index(["model", "cutoff"])

    def verdict(rows: pd.Series) -> pd.Series:
        flagged = checks.loc[rows, "flagged"].groupby(level=[0, 1]).any()
        return flagged.map({True: FLAGGED, False: "passed"}).reindex(fits.index).fillna("")

    slid = {
        "Method": fits["method"],
        "Pareto k": fits["pareto_k"].map(lambda k: number(k, 2)),
        "Draws": fits["effective_draws"].map(lambda draws: number(draws, 0)),
    }
    columns = {
        **(slid if result.study.method == "psis" else {}),
        "Patients": fits["n_patients"],
        "Progressions": fits["n_progressions"],
        "Deaths": fits["n_deaths"],
        "R-hat": fits["max_rhat"].map(lambda rhat: number(rhat, 3)),
        "ESS": fits["min_ess_bulk"].map(lambda ess: number(ess, 0)),
        "Divergences": fits["divergences"],
        "Fit": fits["converged"].map(fit_status),
        "Checks": verdict(checks["target"] != AUDIT),
        "Audit": verdict(checks["target"] == AUDIT),
    }
    table = pd.DataFrame(columns).rename_axis(["Model", "Cutoff"]).reset_index()
    return table.assign(Cutoff=table["Cutoff"].dt.date)
