"""End a run that would otherwise wait for ever."""

import math
import time

from distributed import Client

from lfo_core.errors import ClusterError


class Watchdog:
    def __init__(
        self, client: Client, minutes_without_workers: float, max_hours: float = math.inf
    ) -> None:
        self.client, self.patience, self.max_hours = client, minutes_without_workers, max_hours
        self.started = self.looked = self.saw_workers = time.monotonic()

    def __call__(self) -> None:
        now = time.monotonic()
        if now - self.started > 3600 * self.max_hours:
            raise ClusterError(
                f"The evaluation took over {self.max_hours:g} hours (LFO_MAX_HOURS)."
            )
        if now - self.looked > 10:
            self.looked = now
            if self.client.nthreads():
                self.saw_workers = now
        if now - self.saw_workers > 60 * self.patience:
            raise ClusterError(f"There was no Dask worker for {self.patience:g} minutes.")
