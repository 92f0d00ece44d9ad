"""How often any check flags a run whose model is the true one.

Each run is a simulated trial, checked in full late in enrolment and at the data cutoff. Fits and
finished runs are kept in FOLDER: delete FOLDER/false_alarms to check the same fits again.
"""

import argparse
from datetime import date
from functools import partial
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from benchmarks.checked import checks_of
from benchmarks.family import PLAIN
from benchmarks.scoring import kept, with_settings
from lfo_core import Cut, simulate_cut

CUTOFF = date(2024, 3, 1)


def trial(n_patients: int, seed: int) -> Cut:
    return with_settings(simulate_cut(n_patients, seed), name="checks", models={"true": PLAIN})


def right_runs(folder: Path, n_runs: int, n_patients: int) -> pd.DataFrame:
    return pd.concat(
        kept(
            folder / "false_alarms" / f"{n_patients}_{seed}.parquet",
            partial(checks_of, trial(n_patients, seed), folder, [CUTOFF]),
        ).assign(seed=seed)
        for seed in range(1000, 1000 + n_runs)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("--patients", type=int, default=60)
    options = parser.parse_args()
    checks = right_runs(options.folder, options.runs, options.patients)
    runs = checks.groupby("seed")["flagged"].any()
    highest = binomtest(int(runs.sum()), len(runs), alternative="less").proportion_ci().high
    print(f"{runs.sum()} of {len(runs)} runs flagged (95% upper bound {highest:.1%})")
    print(checks.loc[checks["flagged"], ["seed", "cutoff", "check", "target", "extremity"]])
    fits = checks.groupby(["seed", "cutoff"])["converged"].all()
    print(f"{(~fits).sum()} of {len(fits)} fits did not converge")
    # Bonferroni's rule holds for any number of checks if no share here is above its level.
    extremity = checks["extremity"].dropna()
    for level in (0.05, 0.01, 0.001, 0.0001):
        print(f"{(extremity < level).mean():.3%} of {len(extremity)} checks are under {level:.2%}")


if __name__ == "__main__":
    main()
