import numpy as np
import pytest

from lfo_core.forecasts.draws import band_of, effective_draws, equal_draws, with_borrowed


@pytest.mark.parametrize("seed", range(6))
def test_bands_are_numpy_s_weighted_quantiles_of_the_draws_that_are_kept(seed):
    rng = np.random.default_rng(seed)
    draws = rng.choice([*range(30), np.inf, np.nan], (37, 4))
    weights = rng.dirichlet(np.ones(37)) if seed % 2 else np.full(37, 1 / 37)
    for column, band in zip(draws.T, band_of(draws, weights, 0.83).T, strict=True):
        kept, levels = ~np.isnan(column), [0.085, 0.5 - 1e-12, 0.915]
        expected = np.quantile(column[kept], levels, weights=weights[kept], method="inverted_cdf")
        assert list(band) == list(expected)


def test_a_band_s_ends_do_not_depend_on_rounding_and_no_draws_give_none():
    assert list(band_of(np.arange(1, 1001), np.full(1000, 0.001), 0.9)) == [50, 500, 950]
    for weights in ([0.5, 0.5], [0.3, 0.7]):
        assert np.isnan(band_of(np.full(2, np.nan), np.array(weights), 0.9)).all()


def test_borrowed_draws_follow_the_weights_among_those_kept():
    rng, weights = np.random.default_rng(1), np.array([0.6, 0.1, 0.3])
    kept = np.array([[1, 0, 0], [1, 1, 0], [1, 1, 1]], bool)
    chosen = with_borrowed(equal_draws(weights, rng)[:, None], kept, weights, rng)
    shares = np.array([np.bincount(column, minlength=3) / 1000 for column in chosen.T])
    assert list(shares[0]) == [0.6, 0.1, 0.3]
    assert shares[1] == pytest.approx([0, 0.25, 0.75], abs=0.035)
    assert (shares[1, 0], shares[2, 2]) == (0, 1)
    assert effective_draws(kept, weights) == pytest.approx([1 / 0.46, 1.6, 1])
