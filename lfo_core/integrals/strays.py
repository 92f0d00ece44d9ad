"""Integrate afresh at the few draws where a patient's posterior has strayed from its nodes.

Where a population SD is very small, a fast grower's scans are better explained as error: the
posterior jumps to another mode, and nodes that were placed for all draws find almost nothing.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from lfo_core.integrals.anchors import off_trend
from lfo_core.integrals.integrand import Integrand
from lfo_core.integrals.nodes import adapted_proposal

DOUBTFUL_GAP = 0.5
# Both halves can miss a mode alike, so a log m_i this far under its trend is in doubt too.
_DOUBTFUL_FALL = 1.0
# A draw is redone once some patient is this many times past either limit.
_WORTH_REDOING = 2
_DRAWS_PER_REDONE_ONE = 10
_N_POINTS = 1024


def mended(
    halves: NDArray, integrand: Integrand, theta: NDArray, rng: np.random.Generator
) -> NDArray:
    fall, gap = -off_trend(theta, halves.max(axis=0)), np.abs(halves[0] - halves[1])
    doubt, halves = np.maximum(fall / _DOUBTFUL_FALL, gap / DOUBTFUL_GAP), halves.copy()
    worst = doubt.max(axis=1)
    for draw in np.argsort(-worst, kind="stable")[: len(theta) // _DRAWS_PER_REDONE_ONE]:
        if worst[draw] > _WORTH_REDOING:
            strays = np.flatnonzero(doubt[draw] > 1)
            halves[:, draw, strays] = _at_one_draw(integrand, strays, theta[draw], rng)
    return halves


def _at_one_draw(
    integrand: Integrand, patients: NDArray, theta: NDArray, rng: np.random.Generator
) -> NDArray:
    """One search starts from the records and one from the population. A search that misses a mode
    comes out too low, so the higher is kept.
    """
    twice, informed = np.tile(patients, 2), np.repeat([1, 0], patients.size)
    sites = replace(
        integrand.sites,
        precision=integrand.sites.precision[twice] * informed[:, None, None],
        shift=integrand.sites.shift[twice] * informed[:, None],
    )
    both = Integrand(
        integrand.snapshot.take(twice), integrand.population, integrand.limit_mm, sites
    )
    log_target = both.log_target(both.everyone, theta[None])
    proposal = adapted_proposal(twice.size, both.population.n_effects, log_target, rng)
    pools = (proposal.explore(both.everyone, _N_POINTS, log_target, rng) for _ in range(2))
    sums = [logsumexp(pool.log_weights + log_density, axis=1) for pool, log_density in pools]
    from_records, from_population = np.hsplit(np.array(sums), 2)
    higher = from_records.sum(axis=0) > from_population.sum(axis=0)
    return np.where(higher, from_records, from_population)
