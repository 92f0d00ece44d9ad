"""Two independent estimates of each patient's integral, refined until they agree.

`halves` are the two, by draws by patients, as logs.
"""

import numpy as np
from numpy.typing import NDArray

from lfo_core.integrals.anchors import Anchors
from lfo_core.integrals.integrand import Integrand
from lfo_core.integrals.nodes import LogTarget, Proposal, adapted_proposal, place_nodes
from lfo_core.integrals.strays import DOUBTFUL_GAP
from lfo_core.integrals.thinning import Nodes

# A patient is redone with more effort while the error in log m_i, over draws, is above this.
TOLERANCE = 0.05
_EFFORTS = (1, 3, 10, 32)
_PLACING_DRAWS = 6


def error_of(halves: NDArray) -> NDArray:
    """Each patient's error in the halves' mean, as a root mean square over draws."""
    return np.sqrt(np.mean((halves[0] - halves[1]) ** 2, axis=0)) / 2


def refined_halves(integrand: Integrand, theta: NDArray, rng: np.random.Generator) -> NDArray:
    pending, proposal = integrand.everyone, central_proposal(integrand, theta, rng)
    guide = integrand.log_integrals(pending, proposal.corners(rng), theta)
    anchors, halves = Anchors.chosen(theta, guide), np.empty((2, *guide.shape))
    finer_guide: Nodes | None = None
    for effort in _EFFORTS:
        log_target = placing_target(integrand, pending, theta, rng, effort)
        rules = [place_nodes(proposal.of(pending), log_target, rng, effort) for _ in halves]
        anchored = _summed(integrand, pending, rules, theta[anchors.draws])
        found = anchors.extended(anchored, guide[:, pending])
        if finer_guide:
            # It is dear, and is no help until the rules agree.
            agree = error_of(anchored[:, : anchors.typical.size]) <= TOLERANCE
            if (misled := agree & _fails(found, anchors)).any():
                which = pending[misled]
                guide[:, which] = integrand.log_integrals(which, finer_guide.of(misled), theta)
                found = anchors.extended(anchored, guide[:, pending])
        halves[:, :, pending], fails = found, _fails(found, anchors)
        pending, rules = pending[fails], [rule.of(fails) for rule in rules]
        if not pending.size:
            return halves
        finer_guide = rules[0]
    # No guide will do for these.
    halves[:, :, pending] = _summed(integrand, pending, rules, theta)
    return halves


def central_proposal(integrand: Integrand, theta: NDArray, rng: np.random.Generator) -> Proposal:
    log_target = placing_target(integrand, integrand.everyone, theta, rng, effort=1)
    n_effects = integrand.population.n_effects
    return adapted_proposal(integrand.everyone.size, n_effects, log_target, rng)


def placing_target(
    integrand: Integrand, patients: NDArray, theta: NDArray, rng: np.random.Generator, effort: int
) -> LogTarget:
    """Nodes that are right at the mean of theta err least on average. A patient who needs more
    effort has a posterior that moves with theta, so those nodes are placed for several draws.
    """
    centre = theta.mean(axis=0, keepdims=True)
    draws = centre if effort == 1 else rng.permutation(theta)[:_PLACING_DRAWS]
    return integrand.log_target(patients, draws)


def _fails(halves: NDArray, anchors: Anchors) -> NDArray:
    """More nodes in the same place cannot reach a posterior that has strayed (strays.py)."""
    halves, at_odd = halves.copy(), halves[:, anchors.odd]
    halves[:, anchors.odd] = at_odd * (np.abs(at_odd[0] - at_odd[1]) <= DOUBTFUL_GAP)
    return error_of(halves) > TOLERANCE


def _summed(integrand: Integrand, patients: NDArray, rules: list[Nodes], theta: NDArray) -> NDArray:
    """Both rules go to Stan at once, since its work on a short vector is mostly overhead."""
    both = Nodes(*map(np.concatenate, zip(*rules, strict=True)))
    return np.stack(np.hsplit(integrand.log_integrals(np.tile(patients, 2), both, theta), 2))
