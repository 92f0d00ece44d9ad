from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from lfo_core.engine.build import Program
from lfo_core.engine.run import nuts
from lfo_core.importance.sliding import advance
from lfo_core.weighted import log_mean_exp
from tests.trials import shared


def one_step_scores(n_values, first, refit, log_lik):
    """`log_lik(draws)` is draws by values, each given those before it."""

    def fit(n_known):
        return n_known, log_lik(refit(n_known))

    def ratios(n_known, fitted):
        return fitted[1][:, fitted[0] : n_known].sum(axis=1)

    position, scores, refits = None, [], 0
    for n_known in range(first, n_values):
        position = advance(position, partial(ratios, n_known), partial(fit, n_known))
        pointwise, slid = position.fitted[1], position.weights is not None
        weights = position.weights if slid else np.full(len(pointwise), 1 / len(pointwise))
        scores.append(log_mean_exp(pointwise[:, [n_known]], weights).item())
        refits += not slid
    return np.array(scores), refits


def test_sliding_gives_the_exact_scores_of_a_normal_mean_and_refits_when_it_drifts():
    rng = np.random.default_rng(1)
    values = rng.normal(np.linspace(0, 3, 80))
    scores, refits = one_step_scores(
        80,
        5,
        lambda n: rng.normal(values[:n].mean(), n**-0.5, 4000),
        lambda means: norm.logpdf(values, means[:, None]),
    )
    n = np.arange(5, 80)
    exact = norm.logpdf(values[5:], values.cumsum()[4:-1] / n, np.sqrt(1 + 1 / n))
    np.testing.assert_allclose(scores, exact, atol=0.1)
    assert 1 < refits < 15


def test_a_fit_that_cannot_describe_the_data_is_replaced():
    first = advance(None, pytest.fail, lambda: "first")
    assert advance(first, lambda fitted: None, lambda: "second").fitted == "second"


@pytest.mark.slow
def test_the_published_lake_huron_score():
    level = pd.read_csv(shared("data/lake_huron/LakeHuron.csv"))["LakeHuron"].to_numpy()
    executable = Program(Path(__file__).with_name("autoregression.stan").read_text()).executable()

    def refit(n):
        chains = nuts(executable, {"n": n, "level": level[:n]}, seed=n, adapt_delta=0.99)
        return [np.concatenate([c[name] for c in chains]) for name in ("intercept", "ar", "sigma")]

    def log_lik(draws):
        intercept, ar, sigma = draws
        residual = np.pad(level - intercept[:, None], [(0, 0), (4, 0)])
        expected = sum(ar[:, [lag - 1]] * residual[:, 4 - lag : -lag] for lag in range(1, 5))
        return norm.logpdf(residual[:, 4:], expected, sigma[:, None])

    scores, refits = one_step_scores(len(level), 20, refit, log_lik)
    print(f"Lake Huron: {scores.sum():.2f} from {refits} fits")
    assert scores.sum() == pytest.approx(-92.5, abs=1.5)
    assert refits < 8
