from dataclasses import replace
from math import log
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import kstest, norm, t

from lfo_core.checks.event_statistics import deaths_by_day
from lfo_core.engine.build import assemble
from lfo_core.engine.run import from_printable, generate
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.model.curves import CURVES
from lfo_core.snapshot.recist import is_progression
from tests.checks.by_hand import by_hand

SIZES = {
    "curve": 4, "others": 3, "growth": 1, "sums": 3, "log_sums": 2, "measured": 2, "bounded": 4,
    "bounded_t": 12, "weibull": 2, "steps": 3, "hazards": 2, "events": 2, "days": 7, "latent": 3,
    "covariance_root": 9, "rest": 4, "factor": 9, "solved": 3, "mapped": 2, "ridge": 2,
    "stretch": 1, "printed": 4, "noise": 4000, "progressed": 500,
}  # fmt: skip
PRECISION = np.array([[4, 1, -1], [1, 3, 0.5], [-1, 0.5, 2]])
RNG = np.random.default_rng(1)
NADIR = RNG.uniform(5, 60, 500) * (RNG.random(500) > 0.1)
SLD = (NADIR + RNG.uniform(0, 15, 500)) * (RNG.random(500) > 0.1)


@pytest.fixture(scope="module")
def stan():
    source = Path(__file__).with_name("functions.stan").read_text()
    data = {"n_pairs": 500, "sld": SLD, "nadir": NADIR, "precision": PRECISION.reshape(1, 9)}
    values = generate(assemble(source, CURVES["stein_fojo"]).executable(), data)
    return dict(zip(SIZES, np.split(values, np.cumsum(list(SIZES.values()))[:-1]), strict=True))


def test_stein_fojo(stan):
    # exp(-2) + exp(0.5) - 1 = 0.784057 and exp(-1) + exp(0.25) - 1 = 0.651905
    assert np.exp(stan["curve"][:3]) == pytest.approx([1, 0.784057, 0.651905], abs=1e-6)


def test_a_very_fast_grower_is_finite_three_years_ahead(stan):
    assert stan["curve"][3] == pytest.approx(1200)


def test_sums(stan):
    assert list(stan["sums"]) == [3, 0, 4]
    assert stan["log_sums"] == pytest.approx([-1000 + log(2), 1])


def test_the_other_curves(stan):
    # 0.75 exp(-2) + 0.25 exp(0.5); exp(-2) + exp(0.25 (1 - exp(-2))) - 1; exp(-0.5)
    assert np.exp(stan["others"]) == pytest.approx([0.513682, 0.376644, 0.606531], abs=2e-6)


def test_the_slope_at_day_0_is_regrowth_less_shrinkage(stan):
    assert stan["growth"] == pytest.approx([0.5 - 2], abs=1e-4)


def test_measured_sizes_have_a_normal_or_a_student_t_error(stan):
    expected = [error.logpdf([0.1, -0.2]).sum() for error in (norm(0, 0.1), t(4, 0, 0.1))]
    assert stan["measured"] == pytest.approx(expected)


def test_student_t_tails_agree_with_scipy(stan):
    expected = t.logcdf([0, 1.96, -10, -10_000], [[2], [4], [30]])
    assert stan["bounded_t"].reshape(3, 4) == pytest.approx(expected, rel=1e-6)


def test_a_step_is_half_done_at_its_knot_and_is_measured_from_one_year(stan):
    assert stan["steps"] == pytest.approx([1 / 2 - 16 / 17, 0, 1 / 17], abs=1e-7)


def test_covariances_from_partial_correlations(stan):
    # The third correlation is 0.8 * sqrt(1 - 0.6^2) = 0.64, which times 2 * 3 is 3.84.
    covariance = np.array([[1, 1.2, 0], [1.2, 4, 3.84], [0, 3.84, 9]])
    root = stan["covariance_root"].reshape(3, 3).T
    assert root @ root.T == pytest.approx(covariance)
    assert stan["rest"].reshape(2, 2) == pytest.approx(np.linalg.inv(covariance[1:, 1:]))


def test_bounded_sizes_have_a_probability_however_far_out(stan):
    assert np.exp(stan["bounded"][:2]) == pytest.approx([0.5, 0.975], abs=1e-5)
    assert stan["bounded"][2:] == pytest.approx(norm.logcdf([-10, -100]), abs=0.002)


def test_weibull(stan):
    # 1.5 * 4^0.5 and 4^1.5
    assert np.exp(stan["weibull"]) == pytest.approx([3, 8])


def test_hazards_are_summed_by_interval(stan):
    # 0.5 * 1 + 1 * 0.5 and 0.25 * 12
    assert stan["hazards"] == pytest.approx([1, 3])


def test_events_have_a_density_per_day(stan):
    assert stan["events"] == pytest.approx([log(0.002), 0])


def test_event_days_invert_the_cumulative_hazard(stan):
    # t = 1 year is 365.25 days; 2 (t^2 - 0.2738^2) = 1 at 276.95; e^t - 1 = 1 at 253.17.
    # In two stretches, as in one. sqrt(t) = 0.1 at 3.65 days, and from day 2 on at 11.06.
    assert list(stan["days"]) == [366, 277, 254, 9999, 366, 4, 12]


def test_the_worked_example_of_events_under_administrative_censoring(stan):
    months = stan["latent"] / 1000
    assert months == pytest.approx([16.09, 13.86, 1.116], rel=5e-4)
    seen = Outcomes(np.full((1, 3), np.nan), months[None], months[None]).censored_at(12)
    follow_up, event = seen.time_to("os")
    assert (follow_up.tolist(), event.tolist()) == ([[12, 12, 1.116]], [[0, 0, 1]])
    trials = by_hand([{}, {}, {}])
    assert deaths_by_day(replace(trials, outcomes=seen), np.array([12, 20])).tolist() == [[1, 1]]


def test_whitening_agrees_with_linear_algebra(stan):
    total = 2 * PRECISION + np.diag([1, 4, 0.25])
    assert stan["factor"].reshape(3, 3) == pytest.approx(np.linalg.cholesky(total))
    assert stan["solved"] == pytest.approx(np.linalg.solve(total, [1, 2, 3]))


def test_a_ridge_and_its_jacobian(stan):
    assert list(stan["mapped"]) == [10 + 1 - 4, 20 + 3 - 8]
    first, second = 1.25 - 1.3545, 2.6 - 1.3545
    expected = [0.75 + 0.5 * first, np.exp(0.3) * (-2.4 + 0.1 * second) + 2 * first]
    assert stan["ridge"] == pytest.approx(expected)
    assert stan["stretch"] == pytest.approx(log(1 + 0.5 * 0.6) + 0.3 + log(1 - 0.1 * 2.4 / 2.6))


def test_printed_numbers_come_back_by_column(stan):
    expected = [-1.234567, 98765.432, -1e10, 0]
    assert from_printable(1e8 * stan["printed"]) == pytest.approx(expected, rel=1e-6)


def test_simulated_scans_are_read_by_the_same_rule_as_real_ones(stan):
    assert 100 < stan["progressed"].sum() < 400
    np.testing.assert_array_equal(stan["progressed"], is_progression(SLD, NADIR))


def test_simulated_errors_have_student_s_distribution(stan):
    for noise, df in zip(stan["noise"].reshape(2, -1), (2, 6), strict=True):
        assert kstest(noise, t(df).cdf).pvalue > 0.01
