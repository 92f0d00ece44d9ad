"""The units of work for checks."""

from collections.abc import Callable, Iterator

import pandas as pd
from distributed import Future

from lfo_core.checks.audit import audit_table
from lfo_core.checks.training_region import curve_table
from lfo_core.fit.refit import Fit
from lfo_core.forecasts.histories import replicate
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study


def submit_checks(
    submit: Callable[..., Future],
    fit: Future,
    now: Snapshot,
    courses: pd.DataFrame,
    study: Study,
    at_data_cutoff: bool,
) -> Iterator[tuple[Future, str]]:
    """The checks of one fit, each with the table that it gives rows of."""
    yield submit(check_rows, fit, now, courses, study), "checks"


def check_rows(fit: Fit, now: Snapshot, courses: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The training-region check. `courses` come from the dated records, not from `now`."""
    now = now.of_trial(study.target_trial)
    replicates = replicate(fit, now, study).outcomes
    curves = curve_table(
        Outcomes.of(courses.loc[now.patients.index]), replicates, fit.weights, now.covariates
    )
    return pd.concat([curves, audit_table(fit.data, courses)], ignore_index=True)
