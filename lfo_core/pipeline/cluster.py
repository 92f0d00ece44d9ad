"""A Dask client: on a scheduler that exists, or on a cluster of this machine's own."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.comm import get_address_host_port

from lfo_core.engine.toolchain import find_toolchain
from lfo_core.errors import ClusterError, InputError

_LOOPBACK = "127.0.0.1"


@contextmanager
def dask_client(workers: int | None, scheduler: str | None) -> Iterator[Client]:
    with scheduler_address(workers, scheduler) as address, connect(address) as client:
        yield client


@contextmanager
def scheduler_address(workers: int | None, scheduler: str | None) -> Iterator[str]:
    """`scheduler` if there is one, or else that of a new local cluster."""
    if scheduler:
        if workers:
            raise InputError("A scheduler brings its own workers: give one option or the other.")
        try:
            get_address_host_port(scheduler)
        except ValueError as error:
            raise InputError(f"{scheduler!r} is not a Dask scheduler's address: {error}") from error
        yield scheduler
        return
    # A first install shows its progress here, which it could not from inside a worker.
    find_toolchain()
    with LocalCluster(
        n_workers=workers or CPU_COUNT,
        threads_per_worker=1,
        host=_LOOPBACK,
        dashboard_address=f"{_LOOPBACK}:0",
        worker_dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    ) as cluster:
        yield cluster.scheduler_address


def connect(scheduler: str, name: str | None = None) -> Client:
    try:
        return Client(scheduler, name=name, set_as_default=False)
    except OSError as error:
        raise ClusterError(f"Dask's scheduler at {scheduler} cannot be reached.") from error
