"""Posteriors written by hand, for the patients of a trial written by hand."""

from dataclasses import replace

import numpy as np

from lfo_core.records.simulate import TRUTH
from tests.trials import theta_of

_FLAT = -20


def certain_fit(fit, sizes_mm, weights=None, **values):
    """Tumours that stay at `sizes_mm` (draws by patients), measured exactly, and no events but
    for the parameters in `values`, named with __ for the dot.
    """
    n_draws = len(sizes_mm)
    quiet = {name: -30 for name in TRUTH if "log_rate" in name} | {"error_sd": 1e-5}
    quiet |= {name: 1 for name in TRUTH if "shape" in name}
    stated = {name.replace("__", "."): value for name, value in values.items()}
    theta = np.tile(theta_of(fit.population, TRUTH | quiet | stated), (n_draws, 1))
    effects = np.stack(np.broadcast_arrays(np.log(sizes_mm), _FLAT, _FLAT), axis=-1)
    weights = np.full(n_draws, 1 / n_draws) if weights is None else np.array(weights)
    return replace(fit, theta=theta, effects=effects, weights=weights)


def controls(**patients):
    return {name: {"arm": "control"} | patient for name, patient in patients.items()}
