"""What the studies of checks share: one run's fits and checks, without its scores."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

import pandas as pd

from lfo_core import Cut, take_snapshot
from lfo_core.checks.dated import dated_courses
from lfo_core.checks.flags import flag_tail_areas
from lfo_core.fit.refit import refit
from lfo_core.pipeline.check_tasks import check_rows
from lfo_core.snapshot.assessments import assessments
from lfo_core.store.folder import FolderStore


def checks_of(cut: Cut, folder: Path, cutoffs: Iterable[date] = ()) -> pd.DataFrame:
    """Every check of every model, at `cutoffs` and the data cutoff, flagged as one run."""
    assessed, store, tables = assessments(cut, cut.data_cutoff), FolderStore(folder), []
    for cutoff in [*cutoffs, cut.data_cutoff]:
        now, courses = take_snapshot(cut, cutoff), dated_courses(cut, assessed, cutoff)
        for model, spec in cut.study.models.items():
            fit = refit(now, spec, cut.study, store)
            rows = check_rows(fit, now, courses, cut.study, predictive=True)["checks"]
            converged = not fit.diagnostics.problems
            tables.append(rows.assign(model=model, cutoff=str(cutoff), converged=converged))
    return flag_tail_areas(pd.concat(tables, ignore_index=True))
