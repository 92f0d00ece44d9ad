"""Gaussian summaries of what each patient's records say about the curve's effects.

Stan multiplies a summary by the population distribution and standardises the effects under the
product (`stan/functions/whitening.stan`). A poor summary costs speed and never changes an answer.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lfo_core.model.slots import Slots
from lfo_core.model.stan_data import StanData


class EffectPrior(NamedTuple):
    """The population distribution of the curve's effects, and the error, at one theta."""

    mean: NDArray
    precision: NDArray
    error_sd: float

    @classmethod
    def at(cls, design_data: StanData, theta: NDArray) -> "EffectPrior":
        means, factor, error_sd = _unpack(design_data, theta)
        return cls(means[:, 1:], np.linalg.inv(factor[1:] @ factor[1:].T), error_sd)


def population_effects(design_data: StanData, theta: NDArray, rng: np.random.Generator) -> NDArray:
    """Draws by patients by effects, for patients of whom only covariates are known."""
    populations = (_unpack(design_data, draw) for draw in theta)
    return np.array([mean + rng.normal(size=mean.shape) @ f.T for mean, f, _ in populations])


def _unpack(data: StanData, theta: NDArray) -> tuple[NDArray, NDArray, float]:
    """The effects' means by patient, their covariance's Cholesky factor, and the error's SD."""
    n_effects, start = data["n_effects"], data["predictor_start"] - 1
    coefficient = theta * np.exp(data["uncentring"] * theta[data["spread_of"] - 1])
    terms = (data["design"] * coefficient[: start[-1]])[:, : start[n_effects]]
    values, slots = data["slot_map"] @ theta[start[-1] :], Slots.of(n_effects, data["n_steps"])

    partial = np.eye(n_effects)
    partial[np.tri(n_effects, k=-1, dtype=bool)] = np.tanh(values[slots.correlation])
    left = np.column_stack([np.exp(values[slots.spread]), np.sqrt(1 - partial[:, :-1] ** 2)])
    means = np.add.reduceat(terms, start[:n_effects], axis=1)
    return means, partial * left.cumprod(axis=1), float(np.exp(values[slots.error[0]]))


@dataclass(frozen=True)
class Sites:
    """Natural parameters, by patient, as they are when the measurement error is `error_sd`."""

    precision: NDArray
    shift: NDArray
    error_sd: float

    @classmethod
    def from_moments(cls, prior: EffectPrior, mean: NDArray, covariance: NDArray) -> "Sites":
        """The terms that turn the prior into posteriors with these moments."""
        root = np.linalg.cholesky(prior.precision)
        variance, axes = np.linalg.eigh(root.T @ covariance @ root)
        # Where a posterior is no narrower than the population, the records say nothing.
        information = 1 / np.clip(variance, 1e-6, 1) - 1
        precision = np.einsum("iak,ik,ibk->iab", root @ axes, information, root @ axes)
        shift = np.matvec(precision, mean) + (mean - prior.mean) @ prior.precision
        return cls(precision, shift, prior.error_sd)

    @classmethod
    def from_draws(cls, prior: EffectPrior, effects: NDArray) -> "Sites":
        """`effects` is draws by patients by effects, baseline first."""
        mean = effects[:, :, 1:].mean(axis=0, dtype=float)
        centred = effects[:, :, 1:] - mean
        covariance = np.einsum("sia,sib->iab", centred, centred) / (len(effects) - 1)
        return cls.from_moments(prior, mean, covariance)

    def effects(self, prior: EffectPrior, curve_z: NDArray) -> NDArray:
        """What `curve_z`, patients by points by effects, stands for where there are no ridges."""
        mean, factor = self._posterior(prior)
        return mean[:, None] + curve_z @ np.linalg.inv(factor)

    def data(self, which: NDArray | slice = slice(None)) -> StanData:
        precision = self.precision[which]
        return {
            "site_precision": precision.reshape(len(precision), -1),
            "site_shift": self.shift[which],
            "site_error_sd": self.error_sd,
            "has_ridges": 0,
        }

    def _posterior(self, prior: EffectPrior) -> tuple[NDArray, NDArray]:
        """The product's mean, and its precision's Cholesky factor."""
        precision = self.precision + prior.precision
        shift = self.shift + prior.mean @ prior.precision
        return np.linalg.solve(precision, shift[..., None])[..., 0], np.linalg.cholesky(precision)
