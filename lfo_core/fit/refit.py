"""An exact refit of one model to one snapshot, kept in a store under its content hash."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.engine.build import program
from lfo_core.engine.run import cpu_seconds
from lfo_core.fit.convergence import Diagnostics
from lfo_core.fit.coordinates import Coordinates
from lfo_core.fit.sampling import PROCEDURE_VERSION, sample_posterior
from lfo_core.hashing import content_hash, derive_seed
from lfo_core.model.population import Population, learn_population
from lfo_core.model.spec import ModelSpec
from lfo_core.model.stan_data import StanData, history_data
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.store.arrays import load_or_compute
from lfo_core.store.base import Store
from lfo_core.study import Study


@dataclass(frozen=True)
class Fit:
    """Weighted posterior draws. `effects` is draws by the snapshot's patients by effects.

    `key` is the folder, in the store, of the fit and of all that is derived from it.
    `weights` are `log_ratios` smoothed; both are flat unless the fit was slid forward.
    """

    key: str
    seed: int
    population: Population
    data: StanData
    theta: NDArray
    effects: NDArray
    weights: NDArray
    log_ratios: NDArray
    diagnostics: Diagnostics
    attempts: int
    cpu_seconds: float
    reused: bool
    method: str = "exact"
    pareto_k: float = float("nan")

    def knowing(self, covariates: pd.DataFrame) -> "Fit":
        """With an effect, drawn from the level above, for each arm, site or category that these
        patients are the first in.
        """
        wider = self.population.knowing(covariates)
        theta = wider.prior_draws(len(self.theta), self.seed)
        theta[:, pd.Index(wider.names).get_indexer(self.population.names)] = self.theta
        return replace(self, population=wider, theta=theta)

    def of_trial(self, now: Snapshot, trial: str | None) -> tuple["Fit", Snapshot]:
        """The fit and its snapshot, with the patients of one trial alone."""
        part = now.of_trial(trial)
        effects = self.effects[:, now.patients.index.get_indexer(part.patients.index)]
        return replace(self, effects=effects), part


def fit_data(snapshot: Snapshot, spec: ModelSpec, study: Study) -> tuple[Population, StanData]:
    population = learn_population(spec, snapshot.covariates, study)
    data = history_data(snapshot, population, study.detection_limit_mm)
    return population, data | population.prior_data()


def refit(snapshot: Snapshot, spec: ModelSpec, study: Study, store: Store) -> Fit:
    population, data = fit_data(snapshot, spec, study)
    stan, tuner = (program(name, population.curve) for name in ("fit", "integrate"))
    # Starting values and tuning follow from the data, the seed and the procedure.
    seed = derive_seed(study.seed, data)
    inputs = content_hash(
        data, seed, study.sampler.model_dump(), PROCEDURE_VERSION, stan.identity(), tuner.identity()
    )
    # Cuts of one trial come in folders of many names, so unnamed studies share their fits.
    key = f"fits/{study.name or '_unnamed'}/{inputs}"

    def compute() -> dict[str, Any]:
        executable, _ = stan.executable(), tuner.executable()
        started = cpu_seconds()
        first = Coordinates.first(snapshot, population, study.detection_limit_mm)
        sampled = sample_posterior(executable, data, first, study.sampler, seed)
        return {
            "theta": sampled.theta,
            "effects": sampled.effects.astype(np.float32),
            **asdict(sampled.diagnostics),
            "attempts": sampled.attempts,
            "cpu_seconds": cpu_seconds() - started,
        }

    stored, reused = load_or_compute(store, f"{key}/fit.npz", compute)
    return Fit(
        key=key,
        seed=seed,
        population=population,
        data=data,
        theta=stored["theta"],
        effects=stored["effects"],
        weights=np.full(len(stored["theta"]), 1 / len(stored["theta"])),
        log_ratios=np.zeros(len(stored["theta"])),
        diagnostics=Diagnostics(
            stored["rhat"], stored["ess_bulk"], stored["ess_tail"], int(stored["divergences"])
        ),
        attempts=int(stored["attempts"]),
        cpu_seconds=float(stored["cpu_seconds"]),
        reused=reused,
    )
