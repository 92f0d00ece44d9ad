"""Nodes and weights for integrating over each patient's effects.

1. Adapt a heavy-tailed proposal to the patient's posterior, averaged over a few draws of theta
   (adaptive importance sampling; Bugallo et al. 2017, IEEE Signal Process Mag 34(4), 60-79).
2. Weigh a large pool of quasi-random points from it, which fixes the integral's level.
3. Thin the pool to a few nodes that follow the integral as theta moves (thinning.py).

Arrays are patients by nodes by effects. Nothing here knows a model.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import helmert
from scipy.special import logsumexp, softmax
from scipy.stats import qmc

from lfo_core.integrals.thinning import Nodes, moments, thin

_ADAPTATION_POINTS = 128
_MAX_ADAPTATIONS = 12
# A proposal is settled once this share of its points count.
_SETTLED_EFFICIENCY = 0.25
# Weights are flattened until this many points count, so that one cannot collapse a proposal.
_FEWEST_EFFECTIVE = 12
# A patient gets the first of these pools in which enough points count.
_POOL_SIZES = (512, 2048, 8192)
_ENOUGH_EFFECTIVE = 200
_NODES_PER_EFFECT = 4
# Sharing points saves sending them to Stan, but those who share err a little alike.
_PATIENTS_PER_SET = 6
_BITS = 30


class NodeSets(NamedTuple):
    """Quick to send to Stan: patient i's nodes are set `own[i]` @ `scale[i]` + `shift[i]`."""

    sets: Nodes
    own: NDArray
    shift: NDArray
    scale: NDArray

    @classmethod
    def one_each(cls, nodes: Nodes) -> "NodeSets":
        n_patients, _, n_effects = nodes.points.shape
        unmoved = np.tile(np.eye(n_effects), (n_patients, 1, 1))
        return cls(nodes, np.arange(n_patients), np.zeros((n_patients, n_effects)), unmoved)

    def moved(self) -> Nodes:
        log_volume = np.linalg.slogdet(self.scale).logabsdet[:, None]
        points = self.sets.points[self.own] @ self.scale + self.shift[:, None]
        return Nodes(points, self.sets.log_weights[self.own] + log_volume)


# (which patients, their points) -> log density of records and effects, summed over some thetas
LogTarget = Callable[[NDArray, NodeSets], NDArray]


@dataclass
class Proposal:
    mean: NDArray
    covariance: NDArray

    def of(self, which: NDArray) -> "Proposal":
        return Proposal(self.mean[which], self.covariance[which])

    def corners(self, rng: np.random.Generator) -> Nodes:
        """The fewest nodes with this mean and covariance: a simplex, turned for each patient."""
        n_patients, n_effects = self.mean.shape
        simplex = helmert(n_effects + 1).T * np.sqrt(n_effects + 1)
        points = self.mean[:, None] + simplex @ self._turned_root(slice(None), rng)
        return Nodes(points, np.zeros((n_patients, n_effects + 1)))

    def explore(
        self, which: NDArray, n_points: int, log_target: LogTarget, rng: np.random.Generator
    ) -> tuple[Nodes, NDArray]:
        """A pool of points and the target's log density there, toward which the proposal moves."""
        drawn = self._draw(which, n_points, rng)
        pool, log_density = drawn.moved(), log_target(which, drawn)
        mean, covariance = moments(pool.points, tempered_weights(log_density + pool.log_weights))
        # A trace of the old spread keeps the matrix positive definite.
        self.mean[which], self.covariance[which] = mean, covariance + 1e-3 * self.covariance[which]
        return pool, log_density

    def _draw(self, which: NDArray, n_points: int, rng: np.random.Generator) -> NodeSets:
        """Student-t Sobol points, turned anew for each patient so that errors do not add up."""
        n_patients, n_effects = len(which), self.mean.shape[1]
        n_sets = -(-n_patients // _PATIENTS_PER_SET)
        sobol = qmc.Sobol(n_effects, bits=_BITS, rng=rng).random(n_points)
        scramble = rng.integers(2**_BITS, size=(n_sets, 1, n_effects))
        uniform = (((sobol * 2**_BITS).astype(int) ^ scramble) + 0.5) / 2**_BITS
        standard = _student_t4_quantile(uniform).astype(np.float32).astype(float)
        log_density = (np.log(3 / 8) - 2.5 * np.log1p(standard**2 / 4)).sum(axis=2)
        # No turn changes a set's error on a standard normal, which every target resembles. So each
        # set is weighted to integrate that exactly, or all its patients would err alike.
        log_normal = -0.5 * (standard**2 + np.log(2 * np.pi)).sum(axis=2)
        log_total = logsumexp(log_normal - log_density, axis=1, keepdims=True)
        return NodeSets(
            Nodes(standard, -log_density - log_total),
            np.arange(n_patients) // _PATIENTS_PER_SET,
            self.mean[which],
            self._turned_root(which, rng),
        )

    def _turned_root(self, which: NDArray | slice, rng: np.random.Generator) -> NDArray:
        root = np.linalg.cholesky(self.covariance[which]).swapaxes(1, 2)
        return np.linalg.qr(rng.normal(size=root.shape)).Q @ root


def tempered_weights(log_ratios: NDArray) -> NDArray:
    """Importance weights, flattened for a patient of whose points too few would count."""
    weights, power = softmax(log_ratios, axis=1), 1.0
    for _ in range(60):
        too_few = (weights**2).sum(axis=1) > 1 / _FEWEST_EFFECTIVE
        if not too_few.any():
            break
        power *= 0.7
        weights[too_few] = softmax(power * log_ratios[too_few], axis=1)
    return weights


def adapted_proposal(
    n_patients: int, n_effects: int, log_target: LogTarget, rng: np.random.Generator
) -> Proposal:
    """Starting from the standard normal's moments."""
    identity = np.tile(np.eye(n_effects), (n_patients, 1, 1))
    proposal = Proposal(np.zeros((n_patients, n_effects)), identity)
    pending = np.arange(n_patients)
    for _ in range(_MAX_ADAPTATIONS):
        pool, log_density = proposal.explore(pending, _ADAPTATION_POINTS, log_target, rng)
        log_ratios = log_density + pool.log_weights
        pending = pending[_effective_size(log_ratios) < _SETTLED_EFFICIENCY * _ADAPTATION_POINTS]
        if not pending.size:
            break
    return proposal


def place_nodes(
    proposal: Proposal, log_target: LogTarget, rng: np.random.Generator, effort: int = 1
) -> Nodes:
    """One randomised rule per patient. `effort` multiplies the nodes."""
    n_patients, n_effects = proposal.mean.shape
    n_nodes = _NODES_PER_EFFECT * n_effects * effort
    nodes = Nodes(np.empty((n_patients, n_nodes, n_effects)), np.empty((n_patients, n_nodes)))
    # The pool fixes the level well before the nodes can follow theta, so it grows more slowly.
    pending, growth = np.arange(n_patients), 2 ** int(log2(effort) / 2)
    for pool_size in _POOL_SIZES:
        pool, log_density = proposal.explore(pending, pool_size * growth, log_target, rng)
        log_ratios = log_density + pool.log_weights
        nodes.points[pending], nodes.log_weights[pending] = thin(pool, log_density, n_nodes, rng)
        pending = pending[_effective_size(log_ratios) < _ENOUGH_EFFECTIVE * growth]
        if not pending.size:
            break
    return nodes


def _effective_size(log_ratios: NDArray) -> NDArray:
    return 1 / (softmax(log_ratios, axis=1) ** 2).sum(axis=1)


def _student_t4_quantile(probability: NDArray) -> NDArray:
    """The closed form for four degrees of freedom; SciPy's general one is far slower."""
    root = np.sqrt(4 * probability * (1 - probability))
    square = np.maximum(np.cos(np.arccos(root) / 3) / root - 1, 0)
    return np.copysign(2 * np.sqrt(square), probability - 0.5)
