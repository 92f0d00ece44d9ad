"""The flow that takes one cut to a published result.

Prefect stores parameters, logs and exceptions, so only names and counts go into them.
"""

from functools import partial

import pandas as pd
from prefect import flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.utilities.annotations import quote

from flows.guards import QuietFailures
from flows.settings import Settings, read_settings
from flows.workers import workers_for_run
from lfo_core.errors import InputError
from lfo_core.exchange import layout
from lfo_core.exchange.attempts import Attempt, begin_attempt, reporting_failure, showing_life
from lfo_core.exchange.changes import with_provenance
from lfo_core.exchange.limits import Limits
from lfo_core.exchange.publish import publish
from lfo_core.pipeline.cutoffs import back_test_cutoffs
from lfo_core.pipeline.evaluate import evaluate_on
from lfo_core.pipeline.watchdog import Watchdog
from lfo_core.report.summary import markdown_summary
from lfo_core.results.files import result_files
from lfo_core.results.result import Result
from lfo_core.results.schema import REPORT
from lfo_core.store.base import Store
from lfo_core.store.location import open_store

_MINUTES_WITHOUT_WORKERS = 15
# Prefect must neither hash patient records nor keep a copy of them.
_task = partial(task, cache_policy=NO_CACHE, persist_result=False)


@flow(name="evaluate-cut", flow_run_name="{study}/{cut}", persist_result=False)
def evaluate_cut(study: str, cut: str, rerun: bool = False) -> str | None:
    """Returns the report's location, or None if there was nothing to publish."""
    try:
        settings = read_settings()
        store = open_store(settings.store)
        attempt = validate(settings, store, study, cut, rerun)
        if attempt is None:
            get_run_logger().info("This cut needs no run, or another run has it.")
            return None
        with showing_life(store, attempt.upload):
            result = evaluate(settings, store, quote(attempt))
            return publish_result(store, quote(attempt), quote(result))
    except Exception as error:
        event = "cut_refused" if isinstance(error, InputError) else "cut_failed"
        get_run_logger().error("lfo_event=%s study=%r cut=%r", event, study, cut)
        raise


@_task(name="validate")
def validate(settings: Settings, store: Store, study: str, cut: str, rerun: bool) -> Attempt | None:
    limits = Limits(settings.max_models, settings.max_cutoffs, settings.max_draws)
    return begin_attempt(store, study, cut, limits, rerun=rerun)


@_task(name="evaluate")
def evaluate(settings: Settings, store: Store, attempt: Attempt) -> Result:
    cut = attempt.cut
    with reporting_failure(store, attempt.upload):
        n_fits = len(cut.study.models) * (len(back_test_cutoffs(cut)) + 1)
        with workers_for_run(settings, n_fits) as client:
            client.register_plugin(QuietFailures())
            watch = Watchdog(client, _MINUTES_WITHOUT_WORKERS, settings.max_hours)
            return evaluate_on(client, cut, store, on_fit=_log_fit, watch=watch)


@_task(name="publish")
def publish_result(store: Store, attempt: Attempt, result: Result) -> str | None:
    with reporting_failure(store, attempt.upload):
        result = with_provenance(result, attempt, store)
        if not publish(store, attempt.upload, result_files(result)):
            get_run_logger().info("Another run has published this cut, or taken up a correction.")
            return None
    report = store.locate(layout.result_folder(attempt.upload.study, result.result_id) + REPORT)
    get_run_logger().info("Published %s", report)
    try:
        create_markdown_artifact(markdown_summary(result, report), description=result.result_id)
    except Exception as error:
        get_run_logger().warning("The result stands, but its summary was not attached: %r", error)
    return report


def _log_fit(fit: pd.Series) -> None:
    how = "reused" if fit["reused"] else f"computed in {fit['cpu_seconds']:.1f} CPU s"
    if fit["method"] == "psis":
        how = f"reweighted instead, with k {fit['pareto_k']:.2f}"
    verdict = "converged" if fit["converged"] else f"NOT CONVERGED ({fit['problems']})"
    get_run_logger().info(
        "Refit of %s at %s: %s, %s", fit["model"], fit["cutoff"].date(), how, verdict
    )
