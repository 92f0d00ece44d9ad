from bisect import bisect_left
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lfo_core.checks.flags import flag_tail_areas, upper_extremity

EQUAL = np.full(1000, 0.001)


def test_the_false_alarm_rate_is_shared_among_the_checks_and_an_audit_keeps_its_flag():
    given = {"extremity": [0.04, 0.06, np.nan, np.nan], "flagged": [np.nan, np.nan, False, True]}
    checks = flag_tail_areas(pd.DataFrame(given))
    assert list(checks["flagged"]) == [True, False, False, True]
    np.testing.assert_array_equal(checks["flag_threshold"], [0.05, 0.05, np.nan, np.nan])


@pytest.mark.parametrize("weighted", [False, True], ids=["equal", "weighted"])
@pytest.mark.parametrize("n_draws", [40, 1000])
@pytest.mark.parametrize(
    ("law", "step"),
    [(stats.norm(), 0), (stats.gumbel_r(), 0), (stats.poisson(0.3), 1), (stats.poisson(20), 1)],
    ids=["mean", "largest gap", "rare count", "count"],
)
def test_a_right_model_is_under_a_small_threshold_no_more_often_than_that(
    law, step, n_draws, weighted
):
    """The chance over the observed value is exact, and averaged over sets of replicates."""
    rng, threshold, chances = np.random.default_rng(1), 1e-4, []
    values = np.arange(400) * (step or 0.2)
    for replicated in law.rvs((60, n_draws), random_state=rng):
        weights = rng.dirichlet(np.full(n_draws, 1 if weighted else 1e9))
        extremity = partial(upper_extremity, replicated, weights=weights, step=step)
        first = bisect_left(values, -threshold, key=lambda x, of=extremity: -of(x))
        chances.append(law.sf(values[first] - step) if first < values.size else 0)
    # Beyond every one of 1,000 replicates is ten times as common as the threshold.
    assert np.mean(chances) < threshold + 2 * stats.sem(chances) < 3 * threshold


def test_five_standard_deviations_is_flagged_among_a_thousand_checks():
    normal = stats.norm.ppf((np.arange(1000) + 0.5) / 1000)
    assert 2 * upper_extremity(normal, 5, EQUAL, 0) < 0.1 / 1000


def test_ties_count_against_a_flag_and_replicates_with_no_spread_can_still_give_one():
    none, one, many = (upper_extremity(np.zeros(1000), count, EQUAL, 1) for count in (0, 1, 6))
    assert none == pytest.approx(1)
    assert one > 0.001
    assert many < 1e-5


def test_the_fitted_tail_never_overrules_replicates_that_were_counted():
    replicated = np.append(np.linspace(0, 1, 998), [50, 50])
    assert upper_extremity(replicated, 50, EQUAL, 0) == pytest.approx(0.002)
