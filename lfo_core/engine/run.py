"""Run a compiled Stan program in a private folder that is removed afterwards."""

import logging
import resource
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from cmdstanpy import CmdStanModel
from cmdstanpy.utils import get_logger
from numpy.typing import ArrayLike, NDArray

from lfo_core.engine.scratch import scratch_folder
from lfo_core.errors import StanError
from lfo_core.hashing import to_json

TIMEOUT_SECONDS = 12 * 3600
# If this process is killed, CmdStan dies of its next line of progress.
_REFRESH = 10
# As in NUTS by default.
_MOST_STEPS = 1023
_OUTPUT = "output.csv"

# cmdstanpy logs every chain, and warns of divergences in runs that are only for tuning.
get_logger().setLevel(logging.CRITICAL)


def cpu_seconds() -> float:
    """A clock of this thread's CPU time and that of the process's finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.thread_time() + children.ru_utime + children.ru_stime


def nuts(executable: Path, data: Mapping[str, Any], **options: Any) -> list[dict[str, NDArray]]:
    """Run NUTS, one chain after another. Each chain's arrays are draws by their own shape."""
    with _data_file(data) as data_file:
        try:
            fit = CmdStanModel(exe_file=executable).sample(
                data_file,
                output_dir=data_file.parent,
                parallel_chains=1,
                show_progress=False,
                refresh=_REFRESH,
                timeout=TIMEOUT_SECONDS,
                **options,
            )
        except (RuntimeError, TimeoutError) as error:
            consoles = (path.read_text() for path in data_file.parent.glob("*stdout*"))
            ends = "\n".join(console[-400:] for console in consoles)
            raise StanError(f"Sampling failed. Stan's last words:\n{ends}") from error
        return [_variables(Path(path)) for path in fit.csv_files]


def static_hmc(
    executable: Path,
    data: Mapping[str, Any],
    start: Mapping[str, Any],
    n_draws: int,
    step: float,
    path_length: float,
    seed: int,
) -> dict[str, NDArray]:
    """One chain of HMC with paths of about one length, which cmdstanpy does not offer.

    Stan marks no divergences here. But the chance of accepting a path is exactly 0 once its energy
    error passes 745 or is not a number. That is judged at the path's end alone, whereas NUTS
    holds every step to a limit of 1,000.
    """
    path_length = min(path_length, _MOST_STEPS * step)
    method = (
        f"num_samples={n_draws} adapt engaged=0 algorithm=hmc engine=static int_time={path_length} "
        f"metric=unit_e stepsize={step} stepsize_jitter=0.1 init=start.json"
    )
    with _data_file(data) as data_file:
        data_file.with_name("start.json").write_bytes(to_json(start))
        printed = _printed(_run(executable, data_file, method, seed))
        chain = _variables(data_file.with_name(_OUTPUT))
    return chain | {"printed": np.array(printed), "divergent": ~(chain["accept_stat"] > 0)}


def generate(executable: Path, data: Mapping[str, Any], seed: int = 0) -> NDArray:
    """Run generated quantities once, and return them flat, the first index running fastest."""
    with _data_file(data) as data_file:
        _generate(executable, data_file, seed)
        variables = _variables(data_file.with_name(_OUTPUT))
    own = (value for name, value in variables.items() if name not in ("lp", "accept_stat"))
    return np.concatenate([value.ravel(order="F") for value in own])


def printed_draws(executable: Path, data: Mapping[str, Any], seed: int = 0) -> list[NDArray]:
    """Run generated quantities once. Each `print("draw", ...)` gives its whole numbers, flat."""
    with _data_file(data) as data_file:
        return _printed(_generate(executable, data_file, seed))


def from_printable(printed: ArrayLike) -> NDArray:
    """Undoes `printable` of `stan/functions/printing.stan`."""
    return 100 * np.sinh(np.divide(printed, 1e8))


def _printed(console: bytes) -> list[NDArray]:
    lines = console.translate(bytes.maketrans(b"[],", b"   ")).splitlines()
    return [np.fromstring(line[4:], np.int32, sep=" ") for line in lines if line[:4] == b"draw"]


def _variables(path: Path) -> dict[str, NDArray]:
    """CmdStan's CSV names an entry `name.row.column`, and the first index runs fastest."""
    header, *rows = (line for line in path.read_text().splitlines() if not line.startswith("#"))
    table, found, first = np.loadtxt(rows, delimiter=",", ndmin=2), {}, 0
    for name, entries in groupby(header.split(","), lambda entry: entry.partition(".")[0]):
        shape = [int(size) for size in [*entries][-1].split(".")[1:]]
        columns = table[:, first : first + prod(shape)]
        found[name.removesuffix("__")] = columns.reshape(len(table), *shape, order="F").copy()
        first += prod(shape)
    return found


def _generate(executable: Path, data_file: Path, seed: int) -> bytes:
    console = _run(executable, data_file, "num_samples=1 algorithm=fixed_param", seed)
    # An exception in generated quantities is only printed: CmdStan still exits with 0.
    if b"Exception" in console:
        raise _failure(console)
    return console


def _run(executable: Path, data_file: Path, method: str, seed: int) -> bytes:
    """The console's text. CmdStan's CSV is left beside the data."""
    options = (
        f"sample num_warmup=0 {method} random seed={seed} data file={data_file.name} "
        f"output file={_OUTPUT} refresh={_REFRESH}"
    )
    done = subprocess.run(
        [executable, *options.split()],
        cwd=data_file.parent,
        capture_output=True,
        timeout=TIMEOUT_SECONDS,
    )
    if done.returncode:
        raise _failure(done.stdout + done.stderr)
    return done.stdout + done.stderr


def _failure(console: bytes) -> StanError:
    words = b"\n".join(line for line in console.splitlines() if not line.startswith(b"draw"))
    return StanError(f"Stan failed:\n{words[-2000:].decode(errors='replace')}")


@contextmanager
def _data_file(data: Mapping[str, Any]) -> Iterator[Path]:
    with scratch_folder() as folder:
        path = folder / "data.json"
        path.write_bytes(to_json(data))
        yield path
