"""Refuses, before any sampling, models and settings that cannot describe a cut."""

from collections.abc import Iterator
from difflib import get_close_matches

import pandas as pd

from lfo_core.forecasts.subgroups import subgroup_problems
from lfo_core.model.population import Population, learn_population, takes_stated_prior
from lfo_core.model.spec import HazardSpec, ModelSpec, stated_in_vain
from lfo_core.records.cut import Cut
from lfo_core.records.problems import Problems
from lfo_core.snapshot.clocks import Snapshot, take_snapshot
from lfo_core.study import Study

# Far past any trial's structure: it takes a column such as a patient's initials to get here.
MOST_PARAMETERS = 2000
_PATIENTS_NAMED = 5


def check_suitability(cut: Cut) -> None:
    study, snapshot, problems = cut.study, take_snapshot(cut, cut.data_cutoff), Problems()
    for problem in (*_target_problems(snapshot, study), *_record_problems(snapshot, study)):
        problems.add(problem)
    for name, spec in study.models.items():
        for problem in _model_problems(spec, snapshot.covariates, study):
            problems.add(f"model {name}: {problem}")
    for problem in _forecast_problems(snapshot.covariates, study):
        problems.add(problem)
    problems.raise_if_any()


def _forecast_problems(covariates: pd.DataFrame, study: Study) -> Iterator[str]:
    trial = covariates.reindex(columns=["trial"])["trial"]
    if study.target_trial is not None:
        covariates = covariates[trial == study.target_trial]
    elif study.enrolment.planned_total and trial.nunique() > 1:
        yield "enrolment: with several trials, say with target_trial which one the plan is for"
    yield from (f"forecasts.subgroups: {each}" for each in subgroup_problems(covariates, study))
    most = max(len(covariates), study.enrolment.planned_total or 0)
    for endpoint, targets in study.forecasts.target_events.items():
        if max(targets) > most:
            yield (
                f"forecasts.target_events.{endpoint}: {most} patients cannot have {max(targets)} "
                "events; lower it, or state the trial's final size as enrolment.planned_total"
            )


def _target_problems(snapshot: Snapshot, study: Study) -> Iterator[str]:
    if study.target_trial is None:
        return
    trial = snapshot.covariates.reindex(columns=["trial"])["trial"]
    if study.target_trial not in trial.to_numpy():
        trials = ", ".join(sorted(trial.dropna().unique())) or "none"
        yield f"target_trial: no patient's trial is {study.target_trial!r}; the trials are {trials}"
    elif trial.isna().any():
        yield f"target_trial: the trial is empty for {_some(trial.isna())}; fill it in"


def _record_problems(snapshot: Snapshot, study: Study) -> Iterator[str]:
    patients = snapshot.patients
    progressed, died = patients["progression_day"].notna(), patients["death_day"].notna()
    happened = {
        "non_target": patients["non_target"],
        "death": died & ~progressed,
        "death_after_progression": died & progressed,
    }
    for transition, to_whom in happened.items():
        if transition not in study.transitions and to_whom.any():
            yield f"transitions: {transition} is left out, but happened to {_some(to_whom)}"
    at_zero = snapshot.scans["sld_mm"].eq(0).groupby(snapshot.scans["patient_id"]).any()
    if not study.detection_limit_mm and at_zero.any():
        yield f"detection_limit_mm: 0 means that there is none, but {_some(at_zero)} measured 0"


def _model_problems(spec: ModelSpec, covariates: pd.DataFrame, study: Study) -> Iterator[str]:
    named = sorted(spec.named_covariates())
    if unknown := [name for name in named if name not in covariates]:
        yield f"covariate {unknown[0]!r} is not a column of the patients table"
        return
    for name in named:
        if covariates[name].nunique() < 2:
            yield f"covariate {name!r} is constant: it has under two different values; leave it out"

    population = learn_population(spec, covariates, study)
    yield from _idle_settings(spec, population)
    if len(population.parameters) > MOST_PARAMETERS:
        widest = max(named, key=lambda name: covariates[name].nunique(), default="arm")
        yield (
            f"it has {len(population.parameters)} population parameters (at most "
            f"{MOST_PARAMETERS}); {widest!r} has {covariates[widest].nunique()} different values"
        )
    settable = [each.name for each in population.parameters if takes_stated_prior(each)]
    for name in sorted(spec.priors.keys() & {*population.names} - {*settable}):
        yield f"priors: {name!r} has its own setting: sd, error_sd, shape or group_sd"
    for name in sorted(spec.priors.keys() - {*population.names}):
        nearest = get_close_matches(name, settable, n=1, cutoff=0)[0]
        yield f"priors: {name!r} is not a parameter with a normal prior; did you mean {nearest!r}?"


def _idle_settings(spec: ModelSpec, population: Population) -> Iterator[str]:
    predictors = population.predictors
    used = {term.name for each in predictors.values() for term in each.fixed}
    used |= {pool.name for each in predictors.values() for pool in each.pools}
    for name in sorted({*spec.categorical} - used):
        yield f"categorical: {name!r} would have no effect: name it in some covariates too"
    for key in HazardSpec.model_fields:
        for name in stated_in_vain(spec.stated_for_hazards(key), population.transitions):
            why = "no transition that can happen takes it"
            yield f"hazards.{name}.{key} would have no effect: {why}"
    for table, parts in {"effects": spec.effects.items(), "hazards": spec.hazards.items()}.items():
        for group in sorted({group for _, part in parts for group in part.group_sd}):
            priors = {name: part.group_sd[group] for name, part in parts if group in part.group_sd}
            users = [name for name, each in predictors.items() if each.is_pooled_over(group)]
            for name in stated_in_vain(priors, users):
                why = f"it is not pooled over {group!r}"
                yield f"{table}.{name}.group_sd.{group} would have no effect: {why}"


def _some(applies: pd.Series) -> str:
    ids = applies.index[applies]
    more = f" and {len(ids) - _PATIENTS_NAMED} more" if len(ids) > _PATIENTS_NAMED else ""
    return f"patient{'s' * (len(ids) > 1)} {', '.join(ids[:_PATIENTS_NAMED])}{more}"
