"""The examples of the text on predictive checks. That of event times is in tests/stan."""

import numpy as np
import pytest

from lfo_core.checks.event_statistics import deaths, deaths_by_day
from lfo_core.checks.size_statistics import mean_trajectory
from lfo_core.checks.verdicts import judge_value
from tests.checks.by_hand import by_hand


def test_replicated_trajectories():
    observed = [(101, 103, 105), (109, 106, 109), (92, 95, 95)]
    fitted = np.array([[100], [110], [90]]) + np.outer([2, -1, 3], [0, 1, 2])
    replicated = fitted + np.array([(1, -2, 0.5), (-3, 0, 2), (2, 1, -1)])
    both = by_hand(*([{"scans": dict(enumerate(y))} for y in ys] for ys in (observed, replicated)))
    means = mean_trajectory(both, np.ones(3, bool), np.arange(3), width=1, fewest=3)
    assert means.round(1).tolist() == [[100.7, 101.3, 103.0], [100.0, 101.0, 103.2]]
    # At three evenly spaced visits, the least-squares slope is the slope between the ends.
    assert both.slopes.tolist() == [[2, 0, 1.5], [1.75, 1.5, 1.5]]
    assert both.slopes.mean(axis=1).round(2).tolist() == [1.17, 1.58]


def row_for(n_replicates, n_as_large):
    """Of 8 events by month 12 among 40. Half of the replicates that reach 8 only tie with it."""
    counts = [8, *([8, 11] * n_as_large)[:n_as_large], *[7] * (n_replicates - n_as_large)]
    trials = by_hand(*([{"death": 12}] * n + [{"death": 13}] * (40 - n) for n in counts))
    observed, *replicated = deaths_by_day(trials, np.array([12]))[:, 0]
    weights = np.full(n_replicates, 1 / n_replicates)
    return judge_value(observed, np.array(replicated), weights, 0.9, 1).row


def test_an_event_count_s_tail_area_and_its_monte_carlo_error():
    row = row_for(1000, 72)
    assert row["observed"] == 8
    assert row["tail_area"] == pytest.approx(0.072)
    assert row["mcse"] == pytest.approx(0.00817, abs=5e-6)


def test_25_of_500_is_a_tail_area_of_5_percent():
    assert row_for(500, 25)["tail_area"] == pytest.approx(0.05)


def test_an_event_at_month_12_is_censored_at_month_10():
    latent = by_hand([{"death": 12}])
    seen = latent.outcomes.censored_at(10)
    assert [values.item() for values in seen.time_to("os")] == [10, False]
    assert deaths(latent, np.array([True])) == 1
