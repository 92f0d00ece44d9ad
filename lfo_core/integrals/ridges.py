"""Learn the curved ridge that each patient's posterior follows (`stan/functions/ridges.stan`).

A poor ridge costs speed and never changes an answer. Arrays are patients by points by effects.
"""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from lfo_core.integrals.thinning import moments
from lfo_core.model.sites import EffectPrior, Sites
from lfo_core.model.stan_data import StanData

_MEAN_ROOT = 1.3545
_MAX_SKEW, _MAX_WIDENING = 0.7, 0.7
_SCORING_STEPS = 5
# How many points' worth of weight pulls each ridge toward a straight one.
_SHRINKAGE_POINTS = 5


@dataclass(frozen=True)
class Ridges:
    """Named as in `stan/blocks/site_data.stan`, with a row for each patient."""

    into_ridge_shift: NDArray
    into_ridge: NDArray
    ridge_bend: NDArray
    ridge_widening: NDArray
    out_of_ridge_shift: NDArray
    out_of_ridge: NDArray
    baseline_offset: NDArray
    baseline_lean: NDArray
    baseline_width: NDArray

    def data(self, which: NDArray | slice = slice(None)) -> StanData:
        parts = {field.name: getattr(self, field.name)[which] for field in fields(self)}
        flat = {
            name: part.reshape(len(part), -1) if part.ndim > 2 else part
            for name, part in parts.items()
        }
        return flat | {"has_ridges": 1}


def learn_ridges(
    prior: EffectPrior, baseline_z: NDArray, effects: NDArray, weights: NDArray
) -> tuple[Sites, Ridges]:
    """From weighted points of each patient's posterior. `effects` are the curve's own.

    The sites describe the ridge straightened out, which is narrower than the posterior.
    """
    mean, axes = _principal_axes(prior, effects, weights)
    on_axes = (effects - mean[:, None]) @ axes
    n_patients, _, n = effects.shape
    pull = _SHRINKAGE_POINTS * (weights**2).sum(axis=1)
    straight, on_ridge = np.empty((2, *effects.shape))
    bend, widening, lean = np.zeros((3, n_patients, n, n))
    level, width = np.empty((2, n_patients, n))
    for a in range(n):
        before = straight[..., :a]
        for_mean = np.concatenate([on_ridge[..., :a], _hump(before)], axis=2)
        means, log_sds, residual = _regress(on_axes[..., a], for_mean, before, weights, pull)
        level[:, a], width[:, a] = means[:, 0], np.exp(log_sds[:, 0])
        lean[:, a, :a], lean[:, a, a], widening[:, a, :a] = (
            means[:, 1 : 1 + a],
            width[:, a],
            log_sds[:, 1:],
        )
        bend[:, a, :a] = means[:, 1 + a :] / width[:, a, None]
        # A small skew k gives a standard normal a skewness of about 1.7 k.
        skewness = (weights * residual * residual * residual).sum(axis=1) / (1 + pull)
        bend[:, a, a] = np.clip(skewness / 1.7, -_MAX_SKEW, _MAX_SKEW)
        straight[..., a] = _unskewed(residual, bend[:, a, a, None])
        leaning = np.matvec(on_ridge[..., :a], lean[:, a, :a]) + level[:, a, None]
        on_ridge[..., a] = (on_axes[..., a] - leaning) / width[:, a, None]

    from_axes = np.linalg.inv(axes).swapaxes(1, 2)
    out_of_ridge = from_axes @ lean
    into_ridge = np.linalg.inv(out_of_ridge)
    sites = Sites.from_moments(prior, mean, out_of_ridge @ out_of_ridge.swapaxes(1, 2))
    centre = mean + np.matvec(from_axes, level)
    moves, log_sds, _ = _regress(baseline_z, on_ridge, on_ridge[..., :0], weights, pull)
    return sites, Ridges(
        into_ridge_shift=-np.matvec(into_ridge, mean),
        into_ridge=into_ridge,
        ridge_bend=bend,
        ridge_widening=widening,
        out_of_ridge_shift=centre,
        out_of_ridge=out_of_ridge,
        baseline_offset=moves[:, 0],
        baseline_lean=moves[:, 1:],
        baseline_width=np.exp(log_sds[:, 0]),
    )


def _principal_axes(prior: EffectPrior, effects: NDArray, weights: NDArray) -> tuple[NDArray, ...]:
    """The mean, and columns that standardise; first the axis of which the records say least."""
    mean, covariance = moments(effects, weights)
    root = np.linalg.cholesky(prior.precision)
    variance, axes = np.linalg.eigh(root.T @ covariance @ root)
    return mean, (root @ axes / np.sqrt(variance.clip(min=1e-8))[:, None])[..., ::-1]


def _regress(
    target: NDArray, for_mean: NDArray, for_log_sd: NDArray, weights: NDArray, pull: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """Normal regression of a mean and a log SD, by Fisher scoring. Gives both sets of
    coefficients, intercepts first, and the standardised residuals.
    """
    ones = np.ones((*target.shape, 1))
    x_mean, x_sd = (np.concatenate([ones, x], axis=2) for x in (for_mean, for_log_sd))

    def least_squares(x: NDArray, y: NDArray, weights: NDArray) -> NDArray:
        weighted = (x * weights[..., None]).swapaxes(1, 2)
        penalty = pull[:, None, None] * np.diag(np.arange(x.shape[2]) > 0)
        return np.linalg.solve(weighted @ x + penalty, weighted @ y[..., None])[..., 0]

    log_sds, sd = np.zeros((len(target), x_sd.shape[2])), np.ones_like(target)
    for _ in range(_SCORING_STEPS if for_log_sd.size else 1):
        means = least_squares(x_mean, target, weights / (sd * sd))
        error = target - (x_mean @ means[..., None])[..., 0]
        squared = (error / sd) ** 2
        variance = (weights * squared).sum(axis=1, keepdims=True).clip(min=1e-4)
        step = least_squares(x_sd, (squared / variance - 1) / 2, weights).clip(-0.3, 0.3)
        log_sds[:, :1] += step[:, :1] + np.log(variance) / 2
        log_sds[:, 1:] = (log_sds + step)[:, 1:].clip(-_MAX_WIDENING, _MAX_WIDENING)
        sd = np.exp((x_sd @ log_sds[..., None])[..., 0].clip(-10, 10))
    return means, log_sds, error / sd


def _hump(u: NDArray) -> NDArray:
    return np.sqrt(1 + u * u) - _MEAN_ROOT


def _unskewed(x: NDArray, skew: NDArray) -> NDArray:
    """The u for which u + skew * hump(u) is x."""
    x = x + _MEAN_ROOT * skew
    return (x - skew * np.sqrt(x * x + 1 - skew**2)) / (1 - skew**2)
