"""Preloaded into each Dask worker, to log its tasks' times whichever way the run was started."""

import json
import os
import time
from pathlib import Path

from dask.utils import key_split
from distributed import Worker, WorkerPlugin

LOG_VARIABLE = "LFO_BENCHMARK_TASKS"


class TaskClock(WorkerPlugin):
    """A worker has one thread, so all its CPU time, Stan's included, is the running task's."""

    def transition(self, key: str, start: str, finish: str, **_: object) -> None:
        now, cpu = time.time(), sum(os.times()[:4])
        if finish == "executing":
            self.started = getattr(self, "started", {}) | {key: (now, cpu)}
        elif start == "executing":
            began, cpu_before = self.started.pop(key)
            row = {"task": key_split(key), "began": began, "ended": now, "cpu": cpu - cpu_before}
            with Path(os.environ[LOG_VARIABLE]).open("a") as log:
                print(json.dumps(row | {"pid": os.getpid()}), file=log)


async def dask_setup(worker: Worker) -> None:
    await worker.plugin_add(TaskClock(), name="task-clock")
