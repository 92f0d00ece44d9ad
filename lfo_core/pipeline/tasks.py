"""The units of work for fits and scores. Each returns rows of one result table."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd

from lfo_core.fit.refit import Fit
from lfo_core.records.cut import Cut
from lfo_core.scores.accuracy_tables import accuracy_tables
from lfo_core.scores.bootstrap import resample, reweight
from lfo_core.scores.marginal import Marginals
from lfo_core.scores.window import WindowMarginals, noise_table, pointwise_table, replicate_table
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study
from lfo_core.weighted import mean_and_sd


def fit_row(fit: Fit, now: Snapshot, study: Study) -> pd.DataFrame:
    diagnostics = fit.diagnostics
    row = {
        "method": fit.method,
        "pareto_k": fit.pareto_k,
        "effective_draws": 1 / (fit.weights @ fit.weights),
        "divergences": diagnostics.divergences,
        "cpu_seconds": fit.cpu_seconds,
        "converged": not diagnostics.problems,
        "problems": ", ".join(diagnostics.problems),
        "max_rhat": diagnostics.rhat.max(),
        "min_ess_bulk": diagnostics.ess_bulk.min(),
        "attempts": fit.attempts,
        "n_patients": len(now.patients),
        "n_progressions": now.patients["progression_day"].count(),
        "n_deaths": now.patients["death_day"].count(),
        "reused": fit.reused,
        "seed": fit.seed,
        "store_key": fit.key,
        "snapshot_fingerprint": now.fingerprint(study.named_covariates()),
    }
    return pd.DataFrame([row])


def integration_row(at_cutoff: Marginals) -> pd.DataFrame:
    return pd.DataFrame({"integration_error": [at_cutoff.error.max()]})


def posterior_rows(fit: Fit) -> pd.DataFrame:
    mean, sd = mean_and_sd(fit.population.natural_scale(fit.theta), fit.weights)
    return pd.DataFrame(
        {
            "parameter": fit.population.names,
            "mean": mean,
            "sd": sd,
            "rhat": fit.diagnostics.rhat,
            "ess_bulk": fit.diagnostics.ess_bulk,
            "ess_tail": fit.diagnostics.ess_tail,
        }
    )


def score_rows(fit: Fit, window: WindowMarginals) -> pd.DataFrame:
    return pointwise_table(window, fit.weights)


def noise_rows(fit: Fit, window: WindowMarginals) -> pd.DataFrame:
    return noise_table(window, fit.weights)


@dataclass(frozen=True)
class Resamples:
    """Some replicates of the one bootstrap that all models and cutoffs share."""

    strata: pd.Series
    seed: int
    replicates: range

    def counts(self) -> pd.DataFrame:
        counts = resample(self.strata.to_numpy(), self.seed, self.replicates)
        return pd.DataFrame(counts, self.replicates, self.strata.index)


def bootstrap_strata(cut: Cut) -> pd.Series:
    """A number for each patient's trial."""
    trials = cut.patients.set_index("patient_id").reindex(columns=["trial"])["trial"]
    return pd.Series(trials.factorize(sort=True)[0], trials.index)


def replicate_rows(
    fit: Fit,
    enrolled: pd.Index,
    at_cutoff: Marginals,
    windows: dict[int, WindowMarginals],
    resamples: Resamples,
) -> pd.DataFrame:
    counts, numbers = resamples.counts(), resamples.replicates
    moved = reweight(at_cutoff.log_m, counts[enrolled].to_numpy(), fit.log_ratios)
    steps = pd.DataFrame({"step": moved.step, "pareto_k": moved.pareto_k}, numbers)
    steps["reliable"] = moved.reliable
    rows = pd.concat(
        replicate_table(
            window, fit.weights, moved, counts[window.cohort.index].to_numpy(), numbers
        ).assign(horizon_days=horizon)
        for horizon, window in windows.items()
    )
    return rows.join(steps, on="replicate")


def accuracy_rows(
    risks: list[pd.DataFrame], labels: list[dict[str, Any]], resamples: Resamples, band: float
) -> dict[str, pd.DataFrame]:
    """The rows of several tables, by name. `labels` go with `risks`, one by one."""
    labelled = (rows.assign(**own) for rows, own in zip(risks, labels, strict=True))
    return accuracy_tables(pd.concat(labelled, ignore_index=True), resamples.counts(), band)


def snapshot_rows(now: Snapshot, cutoff: date) -> pd.DataFrame:
    enrolled = pd.Timestamp(cutoff) - pd.to_timedelta(now.patients["cutoff_day"], unit="D")
    groups = now.covariates.reindex(columns=["trial", "arm"]).astype("str")
    return now.table().join(groups.assign(enrolment_date=enrolled), on="patient_id")
