"""The units of work for checks."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from operator import itemgetter

import numpy as np
import pandas as pd
from distributed import Future

from lfo_core.checks.audit import audit_table
from lfo_core.checks.predictive import PredictiveChecks
from lfo_core.checks.training_region import curve_verdicts
from lfo_core.checks.verdicts import tabulate
from lfo_core.fit.refit import Fit
from lfo_core.forecasts.histories import replicate
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.hashing import derive_seed
from lfo_core.results.check_schema import CHECK_TABLES
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study

# Limits memory: draws times the scans, patients and days of one replicate.
_BATCH_CELLS = 2**21


def submit_checks(
    submit: Callable[..., Future],
    fit: Future,
    now: Snapshot,
    courses: pd.DataFrame,
    study: Study,
    at_data_cutoff: bool,
) -> Iterator[tuple[Future, str]]:
    """The checks of one fit, each with the table that it gives rows of."""
    predictive = at_data_cutoff or study.predictive_checks == "every_cutoff"
    tables = submit(check_rows, fit, now, courses, study, predictive)
    for name in CHECK_TABLES:
        yield submit(itemgetter(name), tables), name


def check_rows(
    fit: Fit, now: Snapshot, courses: pd.DataFrame, study: Study, predictive: bool
) -> dict[str, pd.DataFrame]:
    """The rows of each table, by name. `courses` come from the dated records, not from `now`."""
    fit, now = fit.of_trial(now, study.target_trial)
    checks = PredictiveChecks(now, study, fit.seed) if predictive else None
    outcomes = []
    for batch in _batches(fit, now):
        new = replicate(batch, now, study, keep_scans=predictive)
        outcomes.append(new.outcomes)
        if checks:
            checks.add("new_patients", new)
            own = replicate(batch, now, study, own_effects=True, keep_scans=True)
            checks.add("own_patients", own)
    real = Outcomes.of(courses.loc[now.patients.index])
    replicated = Outcomes(*map(np.concatenate, zip(*outcomes, strict=True)))
    training = curve_verdicts(real, replicated, fit.weights, now.covariates, study.band)
    tables = tabulate([*training, *(checks.verdicts(fit.weights) if checks else ())])
    tables["checks"] = pd.concat([tables["checks"], audit_table(fit.data, courses)])
    return {name: table.reset_index(drop=True) for name, table in tables.items()}


def _batches(fit: Fit, now: Snapshot) -> Iterator[Fit]:
    """The draws, some at a time and in order, each batch with random numbers of its own."""
    n_draws = len(fit.theta)
    cells = len(now.scans) + len(now.patients) + int(now.patients["cutoff_day"].max())
    n_batches = min(-(-n_draws * cells // _BATCH_CELLS), n_draws)
    for number, draws in enumerate(np.array_split(np.arange(n_draws), n_batches)):
        seed = derive_seed(fit.seed, number) if number else fit.seed
        yield replace(fit, theta=fit.theta[draws], effects=fit.effects[draws], seed=seed)
