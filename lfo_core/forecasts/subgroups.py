"""The groups that forecasts are shown for, formed from one snapshot and the settings alone."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.forecasts.outcomes import groups
from lfo_core.forecasts.settings import MOST_GROUPS
from lfo_core.model.design import Number, learn_covariate, within_trial
from lfo_core.records.columns import PATIENTS
from lfo_core.study import Study

ALWAYS_SHOWN = ("all", "trial", "arm")
# Numbers with no more values than this are codes, such as a performance status.
_MOST_CODES = 5


class Group(NamedTuple):
    group_by: str
    group: str
    members: NDArray

    @property
    def labels(self) -> dict[str, str]:
        return {"group_by": self.group_by, "group": self.group}


def forecast_groups(covariates: pd.DataFrame, study: Study) -> list[Group]:
    found = [Group(*group) for group in groups(covariates)]
    for name, cut_points in _asked(study).items():
        if name not in ALWAYS_SHOWN:
            labels = _labels(covariates, name, cut_points, study)
            labels = _without_tiny_groups(labels, study.forecasts.min_group_size)
            if labels.nunique() > 1:
                found += [Group(name, g, (labels == g).to_numpy()) for g in sorted({*labels})]
    return found


def membership_table(ids: pd.Index, shown: list[Group]) -> pd.DataFrame:
    return pd.concat(pd.DataFrame(g.labels | {"patient_id": ids[g.members]}) for g in shown)


def subgroup_problems(covariates: pd.DataFrame, study: Study) -> Iterator[str]:
    for name, cut_points in _asked(study).items():
        if name == "arm" and study.blinded:
            yield "'arm' is dropped because the study is blinded"
        elif name not in covariates:
            known = ", ".join(covariates.columns) or "none"
            yield f"{name!r} is not a baseline column of the patients table, which has {known}"
        elif name == "all":
            yield "'all' stands for every patient in the results; rename the column"
        elif cut_points and (name in ALWAYS_SHOWN or _numbers(covariates[name]) is None):
            yield f"{name!r} has cut_points, but is not a column of numbers"
        elif name not in ALWAYS_SHOWN:
            n_groups = _labels(covariates, name, cut_points, study).nunique()
            if n_groups > MOST_GROUPS:
                yield f"{name!r} has {n_groups} groups (at most {MOST_GROUPS}); merge some"


def _asked(study: Study) -> dict[str, tuple[float, ...]]:
    """Each subgroup's column, and its stated cut points."""
    stated = study.forecasts.cut_points
    return {PATIENTS.column_name(name): stated.get(name, ()) for name in study.forecasts.subgroups}


def _labels(
    covariates: pd.DataFrame, name: str, cut_points: tuple[float, ...], study: Study
) -> pd.Series:
    several_trials = "trial" in covariates and covariates["trial"].nunique() > 1
    text = within_trial(covariates, name) if several_trials else covariates[name]
    numbers = _numbers(text)
    categorical = any(name in model.categorical for model in study.models.values())
    is_measure = isinstance(learn_covariate(covariates, name, categorical), Number)
    if numbers is not None and not cut_points and is_measure and text.nunique() > _MOST_CODES:
        # Where most patients have the lowest value, nobody is under the median.
        median = max(numbers.median(), numbers[numbers > numbers.min()].min())
        cut_points = (float(f"{median:.10g}"),)
    if numbers is not None and cut_points:
        first, *_ = points = [f"{point:.10g}" for point in cut_points]
        names = [f"< {first}", *(f"{a} to < {b}" for a, b in pairwise(points)), f">= {points[-1]}"]
        text = pd.cut(numbers, [-np.inf, *cut_points, np.inf], right=False, labels=names)
    return text.astype(object).fillna("(missing)")


def _numbers(text: pd.Series) -> pd.Series | None:
    numbers = pd.to_numeric(text, errors="coerce")
    return numbers if (np.isfinite(numbers) == text.notna()).all() else None


def _without_tiny_groups(labels: pd.Series, fewest: int) -> pd.Series:
    """Merely left out, a tiny group could be had by subtracting the others from everyone."""
    sizes = labels.value_counts().sort_index()
    tiny = labels.isin(sizes.index[sizes < fewest])
    if tiny.all() or not 0 < tiny.sum() < fewest:
        return labels.mask(tiny, "(others)")
    host = sizes[sizes >= fewest].idxmin()
    return labels.mask(tiny | (labels == host), f"{host} and others")
