"""Tune Stan's HMC on one posterior, then sample until it converges or the attempts run out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lfo_core.engine.run import from_printable, nuts, static_hmc
from lfo_core.errors import StanError
from lfo_core.fit.convergence import MIN_BULK_ESS, Diagnostics, diagnose
from lfo_core.fit.coordinates import Coordinates
from lfo_core.model.stan_data import StanData
from lfo_core.study import Sampler

# Stored fits are keyed on this. Raise it with any change to tuning, starting values or retries.
PROCEDURE_VERSION = 3

# Short NUTS chains, each in the coordinates learnt from the last: (warm-up, draws, tree depth).
_PILOTS = ((50, 20, 6), (20, 80, 5))
# Then one like the real chains. An error in theta's covariance costs more than these draws do.
_REHEARSAL_DRAWS = 300
_WARMUP = 20
# The rest are in coordinates where the posterior is roughly standard normal.
_START_RADIUS = 1.5
# Just over a quarter of an orbit, taken to its end, gives nearly independent draws. A longer path
# has a higher bulk ESS, but mixes the spread more slowly, so R-hat passes later. NUTS goes half way
# round to pick a point on the way, which costs twice the gradients per effective draw here.
_PATH_LENGTH = 1.95
# Where few scans leave the population vague, theta drags the patients' effects along and the ESS
# falls short. Paths are then this much longer and theta this much slower, which gives the effects
# time to follow, and diverges less. Half an orbit, in between, would only flip their signs.
_SLOWDOWN = 2.35
# A few SDs out, a fast-growing tumour's hazard is a wall that warm-up rarely meets. A step size
# tuned to the bulk diverges there, so it is capped.
_LARGEST_STEP = 0.175
# Fresh chains take steps this much smaller each time, down to a floor that bounds their cost.
_STEP_FACTOR = 0.6
_SMALLEST_STEP = 0.012
# Above this R-hat extended chains disagree, and more of the same draws will not mend that.
_HOPELESS_RHAT = 1.05
# An extension aims this far past the ESS needed, which also brings R-hat within its limit.
_ESS_MARGIN = 1.5
# Chains never grow to more than this many times their first length.
_MOST_GROWTH = 20
_PARAMETERS = ("theta_z", "baseline_z", "curve_z")

Chain = dict[str, NDArray]


@dataclass(frozen=True)
class Sampled:
    """The kept draws, evenly spaced through all the chains."""

    theta: NDArray
    effects: NDArray
    diagnostics: Diagnostics
    attempts: int


def sample_posterior(
    executable: Path, data: StanData, first: Coordinates, settings: Sampler, seed: int
) -> Sampled:
    """Divergences start the chains afresh with smaller steps; too few draws extend them."""
    sampler = _Sampler(executable, data, np.random.default_rng(seed), first, first)
    for warmup, draws, depth in _PILOTS:
        pilot = sampler.warm_up(1, iter_warmup=warmup, iter_sampling=draws, max_treedepth=depth)
        sampler.learn_from(pilot)
    starts, step = sampler.start(1, _LARGEST_STEP)
    rehearsal_draws = min(_REHEARSAL_DRAWS, settings.chains * settings.draws_per_chain)
    sampler.learn_from(sampler.carry_on(starts, rehearsal_draws, step, give_up=False))

    chains: list[Chain] = []
    n_draws, step = settings.draws_per_chain, _LARGEST_STEP
    for attempt in range(1, settings.max_attempts + 1):
        is_last = attempt == settings.max_attempts
        starts, step = (chains, step) if chains else sampler.start(settings.chains, step)
        run = sampler.carry_on(starts, n_draws - _length(chains), step, give_up=not is_last)
        chains = [*map(_joined, chains, run), *chains[len(run) :]] if chains else run
        if is_last or not any(chain["divergent"].any() for chain in run):
            diagnostics = diagnose(_stacked(chains, "theta_draw"), _stacked(chains, "divergent"))
            if is_last or not diagnostics.problems:
                break
            room = _MOST_GROWTH * settings.draws_per_chain - n_draws
            longer = sampler.slow_down() if diagnostics.ess_bulk.min() < MIN_BULK_ESS else 1
            unextended = n_draws == settings.draws_per_chain
            if room and (unextended or diagnostics.rhat.max() < _HOPELESS_RHAT):
                growth = np.clip(_ESS_MARGIN * MIN_BULK_ESS / diagnostics.ess_bulk.min(), 1.4, 5)
                n_draws += min(int(n_draws * (growth - 1) / longer), room)
                continue
        sampler.learn_from(chains, with_last=True)
        chains, n_draws = [], settings.draws_per_chain
        step = max(step * _STEP_FACTOR, _SMALLEST_STEP)
    return Sampled(*_kept(chains, settings.kept_draws, data["n_effects"]), diagnostics, attempt)


def _length(chains: list[Chain]) -> int:
    return len(chains[0]["divergent"]) if chains else 0


def _stacked(chains: list[Chain], name: str) -> NDArray:
    return np.stack([chain[name] for chain in chains])


def _joined(first: Chain, then: Chain) -> Chain:
    return {name: np.concatenate([first[name], then[name]]) for name in first}


def _kept(chains: list[Chain], most: int, n_effects: int) -> tuple[NDArray, NDArray]:
    total = len(chains) * _length(chains)
    n_kept = min(most, total)
    kept = np.divmod(np.arange(n_kept) * total // n_kept, _length(chains))
    theta, printed = (
        np.array([chains[chain][name][draw] for chain, draw in zip(*kept, strict=True)])
        for name in ("theta_draw", "printed")
    )
    return theta, from_printable(printed).reshape(n_kept, n_effects, -1).swapaxes(1, 2)


@dataclass
class _Sampler:
    """The coordinates already do a metric's work, so only a step size is left to adapt."""

    executable: Path
    data: StanData
    rng: np.random.Generator
    first: Coordinates
    coordinates: Coordinates
    slowdown: float = 1
    last_draws: list[NDArray] = field(default_factory=list)

    def slow_down(self) -> float:
        """Returns how many times as long paths have become."""
        change, self.slowdown = _SLOWDOWN / self.slowdown, _SLOWDOWN
        return change

    def learn_from(self, chains: list[Chain], with_last: bool = False) -> None:
        """Chains that gave up early are too short to learn from alone."""
        own = [chain["theta_draw"] for chain in chains]
        theta, self.last_draws = np.concatenate(self.last_draws * with_last + own), own
        self.coordinates = self.coordinates.learnt_from(theta, self.rng)

    def warm_up(self, n_chains: int, **options: Any) -> list[Chain]:
        """From random points, which Stan draws again until the density there is finite."""
        try:
            return self._nuts(n_chains, options)
        except StanError as error:
            if "Initialization failed" not in str(error):
                raise
        # Coordinates learnt from a lost chain can put some patient in overflow at every start.
        self.coordinates = self.first
        return self._nuts(n_chains, options)

    def _nuts(self, n_chains: int, options: dict[str, Any]) -> list[Chain]:
        return nuts(
            self.executable,
            self.data | self.coordinates.data(),
            seed=self._seed(),
            chains=n_chains,
            inits=_START_RADIUS,
            metric="unit_e",
            step_size=_LARGEST_STEP,
            **options,
        )

    def start(self, n_chains: int, largest_step: float) -> tuple[list[Chain], float]:
        """Warmed chains, and a step size for them."""
        starts = self.warm_up(n_chains, iter_warmup=_WARMUP, iter_sampling=1)
        return starts, min(float(np.median([start["stepsize"] for start in starts])), largest_step)

    def carry_on(
        self, chains: list[Chain], n_draws: int, step: float, give_up: bool
    ) -> list[Chain]:
        """The next draws of each chain. It may `give_up` after the first that diverges."""
        data, run = self.data | self.coordinates.data(), []
        data["theta_scale"] = data["theta_scale"] / self.slowdown
        for chain in chains:
            start = {name: chain[name][-1] for name in _PARAMETERS}
            start["theta_z"] = start["theta_z"] * self.slowdown
            path_length = _PATH_LENGTH * self.slowdown
            more = static_hmc(
                self.executable, data, start, n_draws, step, path_length, self._seed()
            )
            more["theta_z"] = more["theta_z"] / self.slowdown
            run.append(more | {name: more[name][-1:].copy() for name in _PARAMETERS})
            if give_up and more["divergent"].any():
                break
        return run

    def _seed(self) -> int:
        return int(self.rng.integers(2**31))
