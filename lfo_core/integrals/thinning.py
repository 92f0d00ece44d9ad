"""Thin a weighted pool of points to a few that keep its total, means and covariances.

To first order a patient's likelihood depends on theta through those moments, so the few nodes
follow it nearly as well as the pool would. The weights come from entropy balancing
(Hainmueller 2012, Political Analysis 20, 25-46). Arrays are patients by points by effects.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, logsumexp, softmax

# Points of low density are picked more often, since another theta may favour them.
_TAIL_PREFERENCE = 0.3
# Keeps the balancing solvable when a few nodes cannot match every moment.
_RIDGE = 0.02
_NEWTON_STEPS = 12


class Nodes(NamedTuple):
    """The integral of f is the sum of f(points) * exp(log_weights)."""

    points: NDArray
    log_weights: NDArray

    def of(self, which: NDArray) -> "Nodes":
        return Nodes(self.points[which], self.log_weights[which])


def moments(points: NDArray, weights: NDArray) -> tuple[NDArray, NDArray]:
    mean = (weights[:, None] @ points)[:, 0]
    centred = points - mean[:, None]
    return mean, (centred * weights[..., None]).swapaxes(1, 2) @ centred


def thin(pool: Nodes, log_density: NDArray, n_nodes: int, rng: np.random.Generator) -> Nodes:
    """Nodes that integrate exp(log_density) to exactly what the pool does."""
    log_mass = pool.log_weights + log_density
    share = softmax(log_mass, axis=1)
    log_preference = log_mass - _TAIL_PREFERENCE * log_density
    picked = _systematic_sample(softmax(log_preference, axis=1), log_density, n_nodes, rng)
    rows = np.arange(len(picked))[:, None]
    points, picked_density = pool.points[rows, picked], log_density[rows, picked]

    features = _moment_errors(points, *moments(pool.points, share))
    log_share = _balance(_TAIL_PREFERENCE * picked_density, features)
    return Nodes(points, logsumexp(log_mass, axis=1, keepdims=True) + log_share - picked_density)


def _systematic_sample(
    chance: NDArray, sort_key: NDArray, size: int, rng: np.random.Generator
) -> NDArray:
    order = np.argsort(sort_key, axis=1)
    cumulative = np.take_along_axis(chance, order, axis=1).cumsum(axis=1)
    levels = (np.arange(size) + 1 - rng.random((len(chance), 1))) / size * cumulative[:, -1:]
    found = [np.searchsorted(row, level) for row, level in zip(cumulative, levels, strict=True)]
    return np.take_along_axis(order, np.array(found), axis=1)


def _moment_errors(points: NDArray, mean: NDArray, covariance: NDArray) -> NDArray:
    """Features whose weighted mean is zero when the points have that mean and covariance."""
    n_effects = mean.shape[1]
    factor = np.linalg.cholesky(covariance + 1e-12 * np.eye(n_effects))
    standard = (points - mean[:, None]) @ np.linalg.inv(factor).swapaxes(1, 2)
    a, b = np.triu_indices(n_effects)
    return np.concatenate([standard, standard[..., a] * standard[..., b] - (a == b)], axis=2)


def _balance(log_start: NDArray, features: NDArray) -> NDArray:
    """The log weights nearest to `log_start`, summing to 1, that average the features to zero."""
    tilt = np.zeros((len(features), features.shape[2], 1))
    for _ in range(_NEWTON_STEPS):
        weights = softmax(log_start + (features @ tilt)[..., 0], axis=1)
        mean, covariance = moments(features, weights)
        hessian = covariance + _RIDGE * np.eye(features.shape[2])
        step = np.linalg.solve(hessian, mean[..., None] + _RIDGE * tilt)
        # Newton's method can overshoot, so no step changes a log weight by more than 2.
        tilt -= step / np.maximum(np.abs(features @ step).max(axis=1, keepdims=True) / 2, 1)
    return log_softmax(log_start + (features @ tilt)[..., 0], axis=1)
