"""Carry integrals that were taken at some draws of theta over to the others.

A *guide*, the same integral on far fewer nodes, is taken at every draw. It bends with theta as the
true one does, and what it misses is nearly linear, so regression at the anchors corrects it
(a multifidelity estimate; Peherstorfer, Willcox and Gunzburger 2018, SIAM Review 60, 550-591).
Arrays are draws by patients, or two halves by those.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_FEWEST_TYPICAL = 80
_TYPICAL_PER_PARAMETER = 3
# Draws this far off trend are odd, within limits on their share of all the draws.
_ODD_DEPARTURE = 3
_ODD_SHARES = (0.025, 0.2)


def off_trend(theta: NDArray, log_m: NDArray) -> NDArray:
    """What is left of each patient's log m_i after a line in theta, if there are draws enough that
    no single one can pull the line to itself.
    """
    design, centred = _design(theta), log_m - np.median(log_m, axis=0)
    if len(design) < _TYPICAL_PER_PARAMETER * design.shape[1]:
        return centred
    # Held to about four SDs, since a few collapses would drag the line along and hide one another.
    limit = 6 * np.median(np.abs(centred), axis=0)
    return centred - design @ np.linalg.lstsq(design, centred.clip(-limit, limit))[0]


@dataclass(frozen=True)
class Anchors:
    """`odd` are the draws where some guide strays furthest from its trend. No regression is trusted
    there, or learns from them. `typical` are evenly spread through the others.
    """

    odd: NDArray
    typical: NDArray
    design: NDArray

    @classmethod
    def chosen(cls, theta: NDArray, guide: NDArray) -> "Anchors":
        design, departure = _design(theta), np.abs(off_trend(theta, guide)).max(axis=1)
        n_odd = int(len(theta) * np.clip(np.mean(departure > _ODD_DEPARTURE), *_ODD_SHARES))
        odd, others = map(np.sort, np.split(np.argsort(-departure, kind="stable"), [n_odd]))
        wanted = min(max(_FEWEST_TYPICAL, _TYPICAL_PER_PARAMETER * design.shape[1]), others.size)
        return cls(odd, others[np.arange(wanted) * others.size // wanted], design)

    @property
    def draws(self) -> NDArray:
        return np.concatenate([self.typical, self.odd])

    def extended(self, halves: NDArray, guide: NDArray) -> NDArray:
        """From the halves at `draws`. Both would miss what the regression cannot follow, and their
        gap is the measure of error, so its leave-one-out residuals set them further apart.
        """
        everywhere = np.empty((2, *guide.shape))
        if self.draws.size < len(guide):
            design, missed = self.design[self.typical], halves[:, : self.typical.size]
            missed, solver = missed - guide[self.typical], np.linalg.pinv(design)
            hat, shared = design @ solver, missed.mean(axis=0)
            left_out = (shared - hat @ shared) / (1 - hat.diagonal()).clip(min=1e-3)[:, None]
            misfit = left_out[np.arange(len(guide)) % len(left_out)]
            first, second = self.design @ (solver @ missed)
            apart = (first - second) / 2 + misfit
            # About a mean that stays where it was: the halves are averaged as likelihoods.
            level = guide + np.logaddexp(first, second) - np.logaddexp(apart, -apart)
            everywhere[:] = level + apart, level - apart
        everywhere[:, self.draws] = halves
        return everywhere


def _design(theta: NDArray) -> NDArray:
    return np.column_stack([np.ones(len(theta)), theta - theta.mean(axis=0)])
