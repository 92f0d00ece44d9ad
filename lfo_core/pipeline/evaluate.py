"""Run the graph of work on a cluster and gather its rows into a result."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from distributed import Client, Future, KilledWorker, as_completed

from lfo_core.engine.toolchain import cmdstan_version
from lfo_core.errors import ClusterError
from lfo_core.paths import default_store
from lfo_core.pipeline.cluster import dask_client
from lfo_core.pipeline.cutoffs import back_test_cutoffs, checked_cutoffs
from lfo_core.pipeline.graph import submit_builds, submit_work
from lfo_core.pipeline.job import Job
from lfo_core.pipeline.watchdog import Watchdog
from lfo_core.records.cut import Cut
from lfo_core.results.assemble import assemble_result
from lfo_core.results.result import Result
from lfo_core.store.base import Store
from lfo_core.store.location import open_store

# Told a stage's name, how many of its steps are done, and how many it has.
Progress = Callable[[str, int, int], None]

_STAGES = {
    "fits": "Refits",
    "elpd_pointwise": "Scores",
    "replicates": "Bootstrap",
    "km": "Forecasts",
    "checks": "Checks",
}


def _silent(*_: object) -> None:
    pass


def evaluate(
    cut: Cut,
    *,
    store: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = _silent,
) -> Result:
    """Leave-future-out cross-validation of the study's models on a cut.

    Finished fits are kept in `store` (by default in the user's cache) and reused.
    Work runs on the Dask `scheduler` at that address, or else on `workers` local processes; a
    script that starts those must do so under `if __name__ == "__main__":`.
    """
    # Bad settings are refused before a cluster starts.
    checked_cutoffs(cut)
    fit_store = open_store(store or default_store(), create=True)
    with dask_client(workers, scheduler) as client:
        # A local worker that fails to restart is gone for good; another cluster may have a queue.
        watch = _silent if scheduler else Watchdog(client, minutes_without_workers=2)
        return evaluate_on(client, cut, fit_store, progress=progress, watch=watch)


def evaluate_on(
    client: Client,
    cut: Cut,
    store: Store,
    *,
    progress: Progress = _silent,
    on_fit: Callable[[pd.Series], None] = _silent,
    watch: Callable[[], None] = _silent,
) -> Result:
    """`on_fit` is given each row of the table of fits as soon as it exists. `watch` is called
    all the while, and may raise to end the run.
    """

    builds, stage = submit_builds(client, cut), "Stan programs (compiled on first use)"
    cmdstan = client.submit(cmdstan_version, pure=False)
    progress(stage, 0, len(builds))
    for done, _ in enumerate(_completed(client, builds, watch), start=1):
        progress(stage, done, len(builds))
    jobs = submit_work(client, cut, back_test_cutoffs(cut), store)
    rows = gather(client, jobs, progress, on_fit, watch)
    return assemble_result(cut, rows, cmdstan.result())


def gather(
    client: Client,
    jobs: Iterable[Job],
    progress: Progress = _silent,
    on_fit: Callable[[pd.Series], None] = _silent,
    watch: Callable[[], None] = _silent,
) -> dict[str, pd.DataFrame]:
    """Each table's rows, in the order of the jobs, so that sums do not depend on the workers."""
    job_of = {job.future: job for job in jobs}
    totals, done, rows = Counter(job.table for job in job_of.values()), Counter[str](), {}
    for table in (table for table in _STAGES if totals[table]):
        progress(_STAGES[table], 0, totals[table])
    for future, result in _completed(client, job_of, watch):
        _, table, labels = job_of[future]
        rows[future] = result.assign(**labels)
        done[table] += 1
        if table in _STAGES:
            progress(_STAGES[table], done[table], totals[table])
        if table == "fits":
            on_fit(rows[future].iloc[0])
    return {
        table: _joined([rows[future] for future, job in job_of.items() if job.table == table])
        for table in totals
    }


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """An empty part may lack columns, which would change their types."""
    return pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)


def _completed(
    client: Client, futures: Iterable[Future], watch: Callable[[], None]
) -> Iterator[tuple[Future, Any]]:
    pending = as_completed(futures, client.loop, with_results=True)
    while not pending.is_empty():
        watch()
        if not pending.has_ready():
            time.sleep(0.05)
            continue
        try:
            future, result = next(pending)
        except KilledWorker as error:
            raise ClusterError(f"Workers keep dying in {error.task}. Out of memory?") from error
        if future.cancelled():
            raise ClusterError("The work was cancelled, or Dask's scheduler was lost.")
        yield future, result
