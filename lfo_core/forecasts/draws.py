"""Bands and equally weighted samples from weighted draws, which run along the first axis."""

import numpy as np
from numpy.typing import NDArray

# Sums of weights are a little off, and must not pick the next draw for that.
_ROUNDING = 1e-9
# Every fit is resampled to this many draws, so that cutoffs can be added draw by draw.
N_EQUAL_DRAWS = 1000


def band_of(draws: NDArray, weights: NDArray, band: float) -> NDArray:
    """Lower, median and upper, each a value that some draw has. NaN leaves a draw out."""
    levels = np.array([(1 - band) / 2, 0.5, (1 + band) / 2]) - _ROUNDING
    values = np.moveaxis(draws, 0, -1).copy()
    if (weights == weights[0]).all():
        values.sort()
        n_kept = np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
        chosen = (levels * n_kept).astype(int)
    else:
        order = values.argsort()
        values = np.take_along_axis(values, order, -1)
        below = np.where(np.isnan(values), 0, weights[order]).cumsum(axis=-1)
        chosen = np.stack([(below < level * below[..., -1:]).sum(-1) for level in levels], -1)
    return np.moveaxis(np.take_along_axis(values, chosen, -1), -1, 0)


def effective_draws(kept: NDArray, weights: NDArray) -> NDArray:
    """How many equal draws each column's `kept` ones are worth."""
    total, squares = weights @ kept, weights**2 @ kept
    return np.divide(total**2, squares, out=np.zeros_like(total), where=squares > 0)


def equal_draws(weights: NDArray, rng: np.random.Generator) -> NDArray:
    """Positions of draws, by systematic resampling."""
    levels = (rng.random() + np.arange(N_EQUAL_DRAWS)) / N_EQUAL_DRAWS
    return np.searchsorted(weights.cumsum(), levels).clip(max=len(weights) - 1)


def with_borrowed(
    chosen: NDArray, kept: NDArray, weights: NDArray, rng: np.random.Generator
) -> NDArray:
    """`chosen` names a draw for each row and column. Those that the column has not `kept` are
    replaced at random, by weight, with ones that it has. Each column must keep some.
    """
    n_draws, n_columns = kept.shape
    row, column = np.nonzero(~np.take_along_axis(kept, chosen, 0))
    below = (weights * kept.T).cumsum(axis=1)
    # Column j's shares run from j to j + 1, so that one search serves them all.
    ladder = (below / below[:, -1:] + np.arange(n_columns)[:, None]).ravel()
    found = np.searchsorted(ladder, column + rng.uniform(_ROUNDING, 1, column.size))
    replaced = np.broadcast_to(chosen, (len(chosen), n_columns)).copy()
    replaced[row, column] = found % n_draws
    return replaced
