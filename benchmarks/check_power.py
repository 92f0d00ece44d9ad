"""How often the checks flag a wrong model, and which checks do.

Fits and finished trials are kept in FOLDER: delete FOLDER/power to check the same fits again.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import norm

from benchmarks.checked import checks_of
from benchmarks.family import FAMILY, Member
from benchmarks.scoring import kept
from benchmarks.trials import simulate_trial, two_arms
from benchmarks.truth import Truth
from lfo_core import Cut

# In standard deviations of the whole population. Each hump's own is then 0.31.
_HUMPS_AT = 0.95


class TwoHumps(Truth):
    """The curve's first effect has two equal humps, with the mean and SD that `values` give it."""

    def effects(self, patient: dict, normals: NDArray) -> dict[str, NDArray]:
        # One normal gives both the hump, by its sign, and the place in it, by its size.
        within = norm.ppf(2 * norm.cdf(np.abs(normals[..., 1])) - 1)
        humped = normals.copy()
        humped[..., 1] = np.sign(normals[..., 1]) * _HUMPS_AT + np.sqrt(1 - _HUMPS_AT**2) * within
        return super().effects(patient, humped)


_STRAIGHT = FAMILY["log_linear"]
# The model that is fitted, and the truth that it gets wrong.
WRONG = {
    "no_link": Member(FAMILY["no_link"].settings, FAMILY["stein_fojo"].truth),
    "two_humps": Member(_STRAIGHT.settings, TwoHumps(_STRAIGHT.truth.values, "log_linear")),
}


def trial(fault: str, n_patients: int, seed: int) -> Cut:
    settings, truth = WRONG[fault]
    models = {fault: settings}
    return simulate_trial(truth, two_arms(n_patients), 900, seed, name="checks", models=models)


def wrong_runs(folder: Path, fault: str, seeds: range, n_patients: int) -> pd.DataFrame:
    return pd.concat(
        kept(
            folder / "power" / f"{fault}_{n_patients}_{seed}.parquet",
            partial(checks_of, trial(fault, n_patients, seed), folder),
        ).assign(seed=seed)
        for seed in seeds
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--patients", type=int, default=300)
    parser.add_argument("--faults", nargs="+", choices=WRONG, default=list(WRONG))
    options = parser.parse_args()
    for fault in options.faults:
        seeds = range(2000, 2000 + options.trials)
        checks = wrong_runs(options.folder, fault, seeds, options.patients)
        flags, converged = checks.query("flagged"), checks.query("converged")["seed"].nunique()
        print(f"{fault}: {flags['seed'].nunique()} of {len(seeds)} flagged; {converged} converged")
        for by in (["target"], ["target", "check"]):
            print(flags.groupby(by)["seed"].nunique().to_string())


if __name__ == "__main__":
    main()
