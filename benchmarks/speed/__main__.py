"""Time every feature through every interface. Run it on a quiet machine.

Finished cases are kept in FOLDER, so the run can be stopped and carried on. Use a new FOLDER for
other code or another seed.
"""

import argparse
import json
import shutil
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.reference_trial import CUTOFFS, REFERENCE_FOLDER, SETTINGS, reference_trial
from benchmarks.speed import interfaces
from benchmarks.speed.interfaces import Run, command
from benchmarks.speed.measure import measure
from benchmarks.speed.refits import EARLY, JMPOST_YARDSTICKS, LATE, refits, yardstick

_INTERFACES = ("python", "lfo", "sweep", "sweep_s3", "serve")


def trial(folder: Path, cutoffs: list[date], **options: object) -> Path:
    reference_trial(folder / "cut", **options)
    dates = f"cutoffs.dates = [{', '.join(map(str, cutoffs))}]\n"
    (folder / "cut/study.toml").write_text(dates + SETTINGS.read_text())
    return folder / "cut"


def revised(folder: Path) -> Path:
    visits = pd.read_csv(trial(folder, CUTOFFS) / "visits.csv", dtype={"patient_id": str})
    visits.loc[visits.query("sld_mm > 0").sample(frac=0.02, random_state=1).index, "sld_mm"] += 1
    visits.to_csv(folder / "cut/visits.csv", index=False)
    return folder / "cut"


def evaluation(
    folder: Path, cut: Callable[[Path], Path], how: str = "lfo", workers: int = 2, after: str = ""
) -> dict:
    """`after` names the case whose stored fits this one starts from."""
    if after:
        if not (folder.with_name(after) / "times.json").exists():
            sys.exit(f"Run the case {after} first.")
        shutil.copytree(folder.with_name(after) / "store", folder / "store")
    run = Run(cut(folder), folder / "store", folder / "out", workers)
    return measure(getattr(interfaces, how), run)


def start_up(folder: Path, *arguments: str) -> dict:
    cut, times = [trial(folder, CUTOFFS)] * (arguments[0] != "--help"), []
    for _ in range(5):
        began = time.perf_counter()
        command("lfo", *arguments, *cut)
        times.append(time.perf_counter() - began)
    return {"wall": median(times)}


def cases(seed: int) -> dict[str, Callable[[Path], dict]]:
    def fresh(patients: int) -> Callable[[Path], Path]:
        return partial(trial, cutoffs=[EARLY, LATE], patients=patients, seed=seed)

    whole, step = partial(trial, cutoffs=CUTOFFS), timedelta(90)
    grown = partial(whole, cutoffs=[*CUTOFFS, CUTOFFS[-1] + step], data_cutoff="2025-09-28")
    return {
        "yardstick": yardstick,
        "refit_late": partial(refits, cutoff=LATE),
        "refit_early": partial(refits, cutoff=EARLY),
        "refit_late_fresh": partial(refits, cutoff=LATE, n_seeds=3, seed=seed),
        "refit_early_fresh": partial(refits, cutoff=EARLY, n_seeds=3, seed=seed),
        "help": lambda folder: start_up(folder, "--help"),
        "validate": lambda folder: start_up(folder, "validate"),
        "eight_cutoffs": partial(evaluation, cut=whole),
        "one_worker": partial(evaluation, cut=whole, workers=1),
        "one_more_cutoff": partial(evaluation, cut=grown, after="eight_cutoffs"),
        "revised": partial(evaluation, cut=revised, after="eight_cutoffs"),
        **{
            f"{patients}_{how}": partial(evaluation, cut=fresh(patients), how=how)
            for patients in (60, 300, 3000)
            for how in _INTERFACES
        },
        "ffcd": partial(evaluation, cut=lambda _: REFERENCE_FOLDER.parent / "data/ffcd_cut"),
    }


def on_64_workers(run: pd.Series) -> tuple[float, float]:
    """A range of seconds for 20 cutoffs and 4 models, from a run's tasks (Graham 1969, SIAM J Appl
    Math 17, 416-429). The tables and the report are taken to be serial, and to grow with the fits.
    """
    scale = 4 * 21 / run["fits"]
    serial = run["before_fits"] + scale * (run["gathering"] + run["after_tasks"])
    shared = scale * (run["cpu"] - run["rest"]) / 64
    return serial + max(shared, run["longest_chain"]), serial + shared + run["longest_chain"]


def show(table: pd.DataFrame) -> None:
    if "yardstick" in table.index:
        cost = table["cost"].fillna(table["cpu"]) if "cost" in table else table["cpu"]
        table["yardsticks"] = cost / table.loc["yardstick", "cpu"]
        if "refit_late" in table.index:
            times = JMPOST_YARDSTICKS / table.loc["refit_late", "yardsticks"]
            print(f"An exact refit is {times:.0f} times faster than jmpost at its best")
    for _, part in table.groupby(table.reindex(columns=["fits"])["fits"].notna()):
        print(part.dropna(axis=1, how="all").round(2).to_string(na_rep=""))
    if "eight_cutoffs" in table.index:
        least, most = on_64_workers(table.loc["eight_cutoffs"])
        print(f"20 cutoffs and 4 models on 64 workers: about {least:.0f} to {most:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(cases(0))}; by default all")
    parser.add_argument("--seed", type=int, default=2027, help="of the fresh trials")
    options = parser.parse_args()
    command("lfo", "compile")
    found = {}
    for name, case in cases(options.seed).items():
        folder = options.folder.resolve() / name
        if not (folder / "times.json").exists() and name in (options.cases or [name]):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            (folder / "times.json").write_text(json.dumps(case(folder)))
            print("finished", name, flush=True)
        if (folder / "times.json").exists():
            found[name] = json.loads((folder / "times.json").read_text())
    show(pd.DataFrame(found).T)


if __name__ == "__main__":
    main()
