"""Run a compiled Stan program in a private folder that is removed afterwards."""

import logging
import resource
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from cmdstanpy import CmdStanModel
from cmdstanpy.utils import get_logger
from numpy.typing import NDArray

from lfo_core.engine.scratch import scratch_folder
from lfo_core.errors import StanError
from lfo_core.hashing import to_json

TIMEOUT_SECONDS = 12 * 3600

# cmdstanpy logs every chain, and warns of divergences in runs that are only for tuning.
get_logger().setLevel(logging.CRITICAL)


def cpu_seconds() -> float:
    """A clock of this thread's CPU time and that of the process's finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.thread_time() + children.ru_utime + children.ru_stime


def sample(executable: Path, data: Mapping[str, Any], **options: Any) -> dict[str, NDArray]:
    """Run NUTS, one chain after another. Each array is chains by draws by its own shape."""
    with _data_file(data) as data_file:
        try:
            fit = CmdStanModel(exe_file=executable).sample(
                data_file,
                output_dir=data_file.parent,
                parallel_chains=1,
                show_progress=False,
                # If this process is killed, CmdStan dies of its next line of progress.
                refresh=10,
                timeout=TIMEOUT_SECONDS,
                **options,
            )
        except (RuntimeError, TimeoutError) as error:
            consoles = (path.read_text() for path in data_file.parent.glob("*stdout*"))
            ends = "\n".join(console[-400:] for console in consoles)
            raise StanError(f"Sampling failed. Stan's last words:\n{ends}") from error
        draws = fit.draws().swapaxes(0, 1)
    output = {
        name: variable.extract_reshape(draws) for name, variable in fit.metadata.stan_vars.items()
    }
    for name in ("divergent", "n_leapfrog", "stepsize"):
        output[name] = draws[:, :, fit.column_names.index(f"{name}__")]
    return output


def generate(executable: Path, data: Mapping[str, Any], seed: int = 0) -> NDArray:
    """Run generated quantities once, and return them flat, the first index running fastest."""
    _, table = _run_once(executable, data, seed)
    header, row = (line for line in table.splitlines() if line and not line.startswith(b"#"))
    sampler_columns = header[:200].count(b"__,")
    return np.fromstring(row, sep=",")[sampler_columns:]


def printed_draws(executable: Path, data: Mapping[str, Any], seed: int = 0) -> list[NDArray]:
    """Run generated quantities once. Each `print("draw", ...)` gives its whole numbers, flat."""
    console, _ = _run_once(executable, data, seed)
    lines = console.translate(bytes.maketrans(b"[],", b"   ")).splitlines()
    return [np.fromstring(line[4:], np.int32, sep=" ") for line in lines if line[:4] == b"draw"]


def _run_once(executable: Path, data: Mapping[str, Any], seed: int) -> tuple[bytes, bytes]:
    """The console and the CSV. cmdstanpy would parse a name for each of a million columns."""
    with _data_file(data) as data_file:
        options = (
            f"sample num_warmup=0 num_samples=1 algorithm=fixed_param random seed={seed} "
            f"data file={data_file.name} output file=output.csv"
        )
        done = subprocess.run(
            [executable, *options.split()],
            cwd=data_file.parent,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
        # An exception in generated quantities is only printed: CmdStan still exits with 0.
        if done.returncode or b"Exception" in done.stdout or b"Exception" in done.stderr:
            ends = (done.stdout[-1000:] + done.stderr[-1000:]).decode(errors="replace")
            raise StanError(f"Stan failed:\n{ends}")
        return done.stdout, (data_file.parent / "output.csv").read_bytes()


@contextmanager
def _data_file(data: Mapping[str, Any]) -> Iterator[Path]:
    with scratch_folder() as folder:
        path = folder / "data.json"
        path.write_bytes(to_json(data))
        yield path
