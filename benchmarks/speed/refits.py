"""What an exact refit costs, in yardsticks: a fixed amount of work by the plain reference program.

The cost is CPU seconds, tuning included, per 400 bulk effective draws of the worst population
parameter.
"""

import json
import subprocess
import sys
from datetime import date
from pathlib import Path
from statistics import median

from benchmarks.reference_trial import REFERENCE_FOLDER, reference_trial
from lfo_core import take_snapshot
from lfo_core.engine.toolchain import find_toolchain
from lfo_core.fit.refit import refit
from lfo_core.store.folder import FolderStore

EARLY, LATE = date(2022, 9, 30), date(2023, 9, 30)
JMPOST_YARDSTICKS = 137


def yardstick(folder: Path) -> dict:
    reference_trial(folder)
    toolchain = find_toolchain()
    command = [sys.executable, REFERENCE_FOLDER / "baseline.py", folder, str(LATE), "--yardstick"]
    env = toolchain.environment() | {"CMDSTAN": str(toolchain.cmdstan)}
    runs = (json.loads(subprocess.check_output(command, env=env)) for _ in range(3))
    return {"cpu": median(run["yardstick_cpu_seconds"] for run in runs)}


def refits(folder: Path, cutoff: date, n_seeds: int = 5, **trial: object) -> dict:
    """Medians over the sampler's seeds."""
    cut, fits = reference_trial(folder, **trial), []
    for seed in range(1, n_seeds + 1):
        study = cut.study.model_copy(update={"seed": seed})
        model, store = study.models["reference"], FolderStore(folder / "store")
        fits.append(refit(take_snapshot(cut, cutoff), model, study, store))
    costs = [400 * fit.cpu_seconds / fit.diagnostics.ess_bulk.min() for fit in fits]
    return {
        "cpu": median(fit.cpu_seconds for fit in fits),
        "cost": median(costs),
        "least_cost": min(costs),
        "most_cost": max(costs),
        "unconverged": sum(bool(fit.diagnostics.problems) for fit in fits),
    }
