"""The ways to evaluate a cut. Each gives the commands to time, and leaves a result in `out`."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import boto3

import lfo_core
from tests.servers import SCRIPTS, moto_server, running, wait_for


class Run(NamedTuple):
    cut: Path
    store: Path
    out: Path
    workers: int


# What to time, and then what to ask for the bytes of each stored file.
Steps = Iterator[tuple[Callable[[], object], Callable[[], dict[str, int]]]]


def command(script: str, *arguments: object) -> None:
    done = subprocess.run([SCRIPTS / script, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)


def folder_bytes(*folders: Path) -> dict[str, int]:
    return {str(p): p.stat().st_size for top in folders for p in top.rglob("*") if p.is_file()}


@contextmanager
def python(run: Run) -> Steps:
    yield lambda: command("python", "-m", __name__, *run), lambda: folder_bytes(run.store, run.out)


@contextmanager
def lfo(run: Run) -> Steps:
    options = ("--out", run.out, "--store", run.store, "--workers", run.workers)
    yield lambda: command("lfo", "run", run.cut, *options), lambda: folder_bytes(run.store, run.out)


@contextmanager
def sweep(run: Run) -> Steps:
    """With its servers' start, from a Prefect that has never run."""
    yield lambda: _upload_and_sweep(run, run.store), lambda: folder_bytes(run.store)


@contextmanager
def sweep_s3(run: Run) -> Steps:
    """The S3 server's CPU time and memory are counted too."""
    with moto_server() as env, patch.dict(os.environ, env):
        s3 = boto3.Session().client("s3", endpoint_url=env["AWS_ENDPOINT_URL"])
        s3.create_bucket(Bucket="speed")

        def stored() -> dict[str, int]:
            pages = s3.get_paginator("list_objects_v2").paginate(Bucket="speed")
            return dict(pages.search("Contents[].[Key, Size]"))

        yield lambda: _upload_and_sweep(run, "s3://speed/store"), stored


@contextmanager
def serve(run: Run) -> Steps:
    """From the upload to a service that is already waiting."""
    log, latest = run.out.with_name("log"), run.store / "results/speed/latest.json"

    def upload_and_wait() -> None:
        command("lfo", "upload", run.cut, run.store, "speed")
        wait_for(lambda: latest.exists() or "lfo_event=cut_" in log.read_text(), seconds=3600)
        command("lfo", "fetch", run.store, "speed", "--out", run.out)

    with running("lfo-service", "serve", run.store, "--workers", run.workers, log=log):
        wait_for(lambda: "Waiting for cuts" in log.read_text())
        yield upload_and_wait, lambda: folder_bytes(run.store)


def _upload_and_sweep(run: Run, store: Path | str) -> None:
    command("lfo", "upload", run.cut, store, "speed")
    command("lfo-service", "sweep", store, "--workers", run.workers)
    command("lfo", "fetch", store, "speed", "--out", run.out)


if __name__ == "__main__":
    cut, store, out, workers = sys.argv[1:]
    result = lfo_core.evaluate(lfo_core.read_cut(cut), store=store, workers=int(workers))
    lfo_core.write_result(result, out)
