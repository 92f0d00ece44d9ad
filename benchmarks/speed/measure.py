"""Time one evaluation by stage, with its peak memory and the bytes that it stores."""

import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import psutil

from benchmarks.speed import task_clock
from benchmarks.speed.interfaces import Run
from lfo_core import read_result
from lfo_core.periodic import every

# By a word in the task's name. What is left is the start, the graph, the tables and the report.
STAGES = {
    "refits": "refit",
    "integrals": "marginals",
    "bootstrap": "replicate_rows|accuracy",
    "forecasts": "forecast|confusion|observed|yardstick",
    "checks": "check",
}
# The tasks that must follow one another for one cutoff.
_CHAIN = ["refit", "fit_marginals", "window_marginals", "replicate_rows"]
# Those that gather every cutoff's rows, and so grow with the study and cannot be shared out.
_GATHERING = ["accuracy_rows", "confusion_rows"]


def measure(interface: Callable, run: Run) -> dict:
    log, peaks = run.out.with_name("tasks.json"), Counter[int]()
    log.unlink(missing_ok=True)
    env = {
        "DASK_DISTRIBUTED__WORKER__PRELOAD": repr([task_clock.__name__]),
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "PREFECT_HOME": str(run.out.with_name("prefect")),
        task_clock.LOG_VARIABLE: str(log),
    }
    with patch.dict(os.environ, env), interface(run) as (evaluate, stored):
        began, cpu_before = time.time(), _cpu_seconds()
        with every(0.5, lambda: _note_memory(peaks)):
            evaluate()
        ended, cpu, sizes = time.time(), _cpu_seconds() - cpu_before, stored()

    tasks, fits = pd.read_json(log, lines=True), read_result(run.out).tables["fits"]
    stages = {name: tasks["cpu"][tasks["task"].str.contains(w)].sum() for name, w in STAGES.items()}
    fitting = tasks[tasks["task"] == "refit"]
    return {
        "wall": ended - began,
        "cpu": cpu,
        **stages,
        "rest": cpu - sum(stages.values()),
        "before_fits": fitting["began"].min() - began,
        "after_tasks": ended - tasks["ended"].max(),
        "gathering": tasks["cpu"][tasks["task"].isin(_GATHERING)].sum(),
        "longest_chain": tasks.groupby("task")["cpu"].max().reindex(_CHAIN).sum(),
        "worker_mb": max(peaks[pid] for pid in tasks["pid"]) / 1e6,
        "all_mb": peaks[os.getpid()] / 1e6,
        "stored_mb": sum(sizes.values()) / 1e6,
        "fit_mb": max(size for name, size in sizes.items() if name.endswith("fit.npz")) / 1e6,
        "fits": len(fits),
        "reused": int(fits["reused"].sum()),
        "unconverged": int((~fits["converged"]).sum()),
    }


def _cpu_seconds() -> float:
    """Of all descendants, finished or still running."""
    seconds = sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(child.cpu_times()[:4])
    return seconds


def _note_memory(peaks: Counter[int]) -> None:
    """Each process's resident bytes, with those of its descendants. Shared pages count in each."""
    parent_of, own, totals = {}, {}, Counter[int]()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            parent_of[process.pid], own[process.pid] = process.ppid(), process.memory_info().rss
    for pid, size in own.items():
        while pid:
            totals[pid] += size
            pid = parent_of.get(pid, 0)
    peaks |= totals
