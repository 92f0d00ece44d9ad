"""Fit each model of the family to a trial of 300 that it generated: errors and CPU time."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.family import FAMILY, Member
from benchmarks.trials import simulate_trial, two_arms
from benchmarks.truth import Truth
from lfo_core import take_snapshot
from lfo_core.fit.refit import refit
from lfo_core.model.spec import TRANSITIONS
from lfo_core.store.base import Store
from lfo_core.store.folder import FolderStore

N_PATIENTS, N_SITES = 300, 15


def sites_and_age() -> Member:
    (settings, truth), rng = FAMILY["stein_fojo"], np.random.default_rng(1)
    regression = {"covariates": ["arm", "age"], "pooled": ["site"]}
    values = {}
    for owner, age, spread in [("log_regrowth", -0.3, 0.4), ("death_after_progression", 0.4, 0.3)]:
        values |= {f"{owner}:age": age, f"{owner}~site.sd": spread}
        values |= {f"{owner}~site[{site}]": rng.normal(0, spread) for site in range(N_SITES)}
    hazards = settings["hazards"] | {"death_after_progression": regression}
    return Member(
        settings | {"effects": {"log_regrowth": regression}, "hazards": hazards},
        replace(truth, values=truth.values | values),
    )


MEMBERS = FAMILY | {"sites_and_age": sites_and_age()}


def with_hazards(draws: pd.DataFrame) -> pd.DataFrame:
    """Adds each flexible baseline's log cumulative hazard over three spells of its first year."""
    edges, no_change = np.linspace(0, 1, 49), dict.fromkeys(Truth({}).effect_names, np.zeros(1))
    for name in TRANSITIONS:
        if f"{name}.step[1]" in draws:
            baselines = draws.filter(regex=rf"^{name}\.(log_rate|step)").to_dict("records")
            pieces = [Truth(each).exposure(name, {}, no_change, edges) for each in baselines]
            spells = np.log(np.add.reduceat(pieces, [0, 12, 24], axis=1))
            draws[[f"{name}.hazard[{months}]" for months in ("0-3", "3-6", "6-12")]] = spells
    return draws


def recover(name: str, store: Store) -> pd.DataFrame:
    """A row per parameter: its error in posterior SDs, and how far the records narrowed it."""
    (settings, truth), rng = MEMBERS[name], np.random.default_rng(2)
    patients = [
        (day, groups | {"site": str(rng.integers(N_SITES)), "age": rng.normal()})
        for day, groups in two_arms(N_PATIENTS)
    ]
    cut = simulate_trial(truth, patients, last_day=730, seed=1, models={"m": settings})
    fit = refit(take_snapshot(cut, cut.data_cutoff), cut.study.models["m"], cut.study, store)
    population, true = fit.population, pd.DataFrame([truth.values])
    posterior, prior = (
        with_hazards(pd.DataFrame(population.natural_scale(theta), columns=population.names))
        for theta in (fit.theta, population.prior_draws(1000, 1))
    )
    # Neighbouring steps trade off, so it is the hazard that they add up to that must narrow.
    narrowed = (posterior.std() / prior.std()).mask(
        posterior.columns.str.contains(".step[", regex=False)
    )
    return pd.DataFrame({"narrowed": narrowed}).assign(
        z=(posterior.mean() - with_hazards(true).iloc[0][posterior.columns]) / posterior.std(),
        ess_bulk=fit.diagnostics.ess_bulk.min(),
        cpu_seconds=fit.cpu_seconds,
        attempts=fit.attempts,
        problems=", ".join(fit.diagnostics.problems),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the fits, so that a rerun resumes")
    parser.add_argument("models", nargs="*", default=list(MEMBERS))
    options = parser.parse_args()
    errors = []
    for name in options.models:
        table = recover(name, FolderStore(options.folder))
        worst, fit = table.loc[table["z"].abs().idxmax()], table.iloc[0]
        errors += list(table["z"])
        print(
            f"{name}: {len(table)} parameters, worst {worst.z:+.1f} SD ({worst.name}), median SD "
            f"{table['narrowed'].median():.2f} of the prior's; {fit.cpu_seconds:.1f} CPU s, ESS "
            f"{table['ess_bulk'].min():.0f}, {fit.attempts} attempts {fit.problems}",
            flush=True,
        )
    print(f"{np.mean(np.abs(errors) < 1.645):.0%} of {len(errors)} errors are within 1.645 SD")


if __name__ == "__main__":
    main()
