"""The graph of work for one cut, defined once for every way of running it."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache, partial
from operator import attrgetter, itemgetter
from typing import NamedTuple

import pandas as pd
from distributed import Client, Future

from lfo_core.checks.dated import dated_courses
from lfo_core.engine.steps import build_steps
from lfo_core.fit.refit import refit
from lfo_core.pipeline import forecast_tasks, tasks
from lfo_core.pipeline.check_tasks import submit_checks
from lfo_core.pipeline.job import Job, jobs_of
from lfo_core.pipeline.slide import slide
from lfo_core.records.cut import Cut
from lfo_core.scores.accuracy_tables import ACCURACY_TABLES
from lfo_core.scores.marginal import fit_marginals
from lfo_core.scores.window import window_marginals
from lfo_core.snapshot.assessments import assessments
from lfo_core.snapshot.clocks import Snapshot, scored_part, take_snapshot
from lfo_core.store.base import Store

# Fixed, so that no number depends on how many workers there are.
_REPLICATES_PER_TASK = 250
_FOLLOWED_TABLES = ("km", "forecast_summary")
_FORECAST_TABLES = ("event_forecast", "event_dates", "patient_forecasts", "status", "recist_scans")
_CONFUSION_TABLES = ("recist_confusion", "recist_accuracy", "recist_draws", "status_confusion")


class _Window(NamedTuple):
    """`end` holds the scored patients as they were known when it closed."""

    horizon_days: int
    complete: bool
    end: Snapshot


def submit_builds(client: Client, cut: Cut) -> list[Future]:
    """Compile side by side what the work would otherwise compile one piece after another."""
    steps = build_steps(spec.tumour_curve() for spec in cut.study.models.values())
    return [client.submit(step, pure=False) for step in steps]


def submit_work(client: Client, cut: Cut, cutoffs: list[date], store: Store) -> Iterator[Job]:
    """Back-tests at `cutoffs`, and a forecast from the data cutoff."""
    study, limit = cut.study, cut.study.detection_limit_mm
    submit: Callable[..., Future] = partial(client.submit, pure=False)
    snapshot_at = cache(partial(take_snapshot, cut))
    assessed, strata = assessments(cut, cut.data_cutoff), tasks.bootstrap_strata(cut)
    replicates = range(1, study.bootstrap_replicates + 1)
    slides: dict[str, Future] = {}
    risks: list[Job] = []
    tallies: dict[str, list[Future]] = {model: [] for model in study.models}

    for cutoff in [*cutoffs, cut.data_cutoff]:
        now, courses = snapshot_at(cutoff), dated_courses(cut, assessed, cutoff)
        days_left = (cut.data_cutoff - cutoff).days
        # The last fit has the longest checks. Left until the end, it would keep the others idle.
        in_turn = submit if days_left else partial(submit, priority=1)
        followed_until = pd.Timestamp(
            cutoff + timedelta(forecast_tasks.days_ahead(days_left, study))
        )
        windows = list(_windows(cut, cutoff, snapshot_at)) if days_left else []
        ends = {
            horizon: end
            for horizon, complete, end in windows
            if complete and end.patients.index.isin(now.patients.index).any()
        }
        hindsight = forecast_tasks.Hindsight(snapshot_at(cut.data_cutoff), days_left, ends)
        known = submit(tasks.snapshot_rows, now.of_trial(study.target_trial), cutoff)
        yield Job(known, "snapshots", {"cutoff": pd.Timestamp(cutoff)})
        if ends:
            yardstick = submit(forecast_tasks.yardstick_rows, now, ends, study)
            risks.append(Job(yardstick, "risks", {"cutoff": pd.Timestamp(cutoff)}))

        for model, spec in study.models.items():
            labels = {"model": model, "cutoff": pd.Timestamp(cutoff)}
            if study.method == "psis":
                # Each cutoff waits for the one before, so those steps go ahead of the scoring.
                slid = submit(slide, slides.get(model), now, spec, study, store, priority=1)
                fit, at_cutoff = (submit(attrgetter(name), slid) for name in ("fit", "marginals"))
                slides[model] = slid
            else:
                fit = in_turn(refit, now, spec, study, store)
                at_cutoff = submit(fit_marginals, fit, now, limit, store)
            yield Job(submit(tasks.fit_row, fit, now, study), "fits", labels)
            yield Job(submit(tasks.posterior_rows, fit), "posterior", labels)
            yield Job(submit(tasks.integration_row, at_cutoff), "integrals", labels)
            for future, table in submit_checks(in_turn, fit, now, courses, study, not days_left):
                yield Job(future, table, labels)
            made = submit(forecast_tasks.forecast_rows, fit, now, cutoff, hindsight, study)
            tables, tallied = (submit(itemgetter(part), made) for part in range(2))
            tallies[model].append(tallied)
            followed = labels | {"followed_until": followed_until}
            yield from jobs_of(submit, tables, _FOLLOWED_TABLES, followed)
            yield from jobs_of(submit, tables, _FORECAST_TABLES, labels)
            if ends:
                risks += jobs_of(submit, tables, ["risks"], labels)

            counted = {}
            for horizon, complete, end in windows:
                window = submit(window_marginals, fit, now, at_cutoff, end, limit, store)
                which = labels | {"horizon_days": horizon, "complete": complete}
                yield Job(submit(tasks.score_rows, fit, window), "elpd_pointwise", which)
                if complete:
                    counted[horizon] = window
                    yield Job(submit(tasks.noise_rows, fit, window), "noise", which)
            for first in range(0, len(replicates), _REPLICATES_PER_TASK) if counted else ():
                chunk = tasks.Resamples(
                    strata, study.seed, replicates[first:][:_REPLICATES_PER_TASK]
                )
                enrolled = now.patients.index
                rows = submit(tasks.replicate_rows, fit, enrolled, at_cutoff, counted, chunk)
                yield Job(rows, "replicates", labels)

    snapshots = {cutoff: snapshot_at(cutoff) for cutoff in [*cutoffs, cut.data_cutoff]}
    tables = submit(forecast_tasks.observed_rows, snapshots, study)
    yield from jobs_of(submit, tables, ("groups", "km_updates"), {})
    resamples = tasks.Resamples(strata, study.seed, replicates)
    for model, own in tallies.items():
        tables = submit(forecast_tasks.confusion_rows, own, resamples, study.band)
        yield from jobs_of(submit, tables, _CONFUSION_TABLES, {"model": model})
    if risks:
        yield from risks
        futures, their_labels = [job.future for job in risks], [job.labels for job in risks]
        tables = submit(tasks.accuracy_rows, futures, their_labels, resamples, study.band)
        yield from jobs_of(submit, tables, ACCURACY_TABLES, {})


def _windows(cut: Cut, cutoff: date, snapshot_at: Callable[[date], Snapshot]) -> Iterator[_Window]:
    days_left = (cut.data_cutoff - cutoff).days
    for horizon in cut.study.horizons_days:
        later = snapshot_at(cutoff + timedelta(min(horizon, days_left)))
        end = scored_part(snapshot_at(cutoff), later).of_trial(cut.study.target_trial)
        if len(end.patients):
            yield _Window(horizon, horizon + cut.study.reporting_lag_days <= days_left, end)
