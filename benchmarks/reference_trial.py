"""The reference trial, which a program outside this project simulates."""

import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

from lfo_core import Cut, read_cut

REFERENCE_FOLDER = Path(__file__).parents[2] / "shared" / "reference"
SETTINGS = Path(__file__).with_name("reference.toml")
CUTOFFS = [date(2022, 9, 30) + timedelta(90 * number) for number in range(8)]


def reference_trial(folder: Path, reference: Path = REFERENCE_FOLDER, **options: object) -> Cut:
    """`options` are the simulator's: patients, seed and data_cutoff."""
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in options.items())
    subprocess.run([sys.executable, reference / "simulate.py", folder, *flags], check=True)
    return read_cut(folder, SETTINGS)
