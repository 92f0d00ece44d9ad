import numpy as np
import pytest
from scipy.stats import beta, binom, nbinom, poisson

from lfo_core import take_snapshot
from lfo_core.forecasts.enrolment import arrival_days
from lfo_core.forecasts.events import event_tables
from lfo_core.forecasts.histories import forecast
from lfo_core.forecasts.settings import Enrolment
from tests.forecasts.by_hand import certain_fit, controls
from tests.trials import on, trial

LEVELS, BAND = [0.05, 0.5, 0.95], ["lower", "median", "upper"]
# At the cutoff, day 100, one has died and forty are alive.
PATIENTS = controls(
    first={"death": 60},
    **{f"p{n}": {"death": {0: 101, 1: 300}.get(n)} for n in range(40)},
    planned={"enrolled": 150, "death": 200},
    **{f"surplus{n}": {"enrolled": 151, "death": 200} for n in range(2)},
)


def deaths(small, patients=PATIENTS, rate=1, weights=None, **settings):
    cut = trial(patients, 465, **settings)
    now, today = take_snapshot(cut, on(100)), take_snapshot(cut, on(465))
    sizes = np.full((1000, len(now.patients)), 50)
    rates = {f"{name}__log_rate": np.log(rate) for name in ("death", "death_after_progression")}
    no_effects = {
        f"{name}{term}": 0
        for name in ("death", "death_after_progression")
        for term in ("__link[change]", ":arm[treatment]")
    }
    fit = certain_fit(small.fit, sizes, weights, **rates, **no_effects)
    tables = event_tables(
        fit, now, forecast(fit, now, cut.study, 365), on(100), today, 365, cut.study
    )
    counts, dates = (rows.query("endpoint == 'os'") for rows in tables.values())
    return counts.reset_index(drop=True), dates.set_index("target")


def days_after_cutoff(dates):
    return [(each.date() - on(100)).days for each in dates]


def test_counts_are_binomial_and_dates_are_order_statistics_under_a_constant_hazard(small):
    counts, dates = deaths(small, forecasts={"target_events": {"os": [1, 3, 21, 42]}})
    expected = 1 + binom(40, 1 - np.exp(-1)).ppf(LEVELS)
    assert list(counts.loc[365, BAND]) == pytest.approx(expected, abs=1)
    assert list(counts.loc[0, BAND]) == [1, 1, 1]
    expected = -365.25 * np.log(1 - beta(20, 21).ppf(LEVELS))
    assert days_after_cutoff(dates.loc[21, BAND]) == pytest.approx(expected, rel=0.05)
    assert days_after_cutoff(dates.loc[1, [*BAND, "observed"]]) == [-40] * 4
    assert dates.loc[42, [*BAND, "observed"]].isna().all()
    assert list(dates["share_reached"]) == [1, 1, 1, 0]
    assert list(dates["extrapolated"]) == [False, True, True, True]

    assert set(counts["covers"]) == {"enrolled"}
    assert list(counts.loc[[0, 1, 199, 200, 365], "observed"]) == [1, 2, 2, 3, 3]
    assert days_after_cutoff(dates.loc[[3], "observed"]) == [200]
    assert list(counts.loc[[335, 336], "complete"]) == [True, False]


def test_a_stated_target_is_followed_far_ahead_and_a_default_one_says_where_it_stopped(small):
    _, usual = deaths(small, rate=0.1)
    assert list(usual.index) == [21, 27, 33]
    assert usual["median"].isna().all()
    assert days_after_cutoff(usual["searched_until"]) == [1826] * 3
    counts, stated = deaths(small, rate=0.1, forecasts={"target_events": {"os": [21]}})
    expected = -3652.5 * np.log(1 - beta(20, 21).median())
    assert days_after_cutoff(stated["median"]) == pytest.approx([expected], rel=0.04)
    assert counts["date"].iloc[-1] == stated["upper"].item()
    assert counts["observed"][366:].isna().all()


def test_all_the_weight_on_one_draw_leaves_no_band(small):
    counts, dates = deaths(small, weights=np.eye(1000)[7])
    assert counts["lower"].equals(counts["upper"])
    assert dates["lower"].equals(dates["upper"])


def test_planned_patients_are_in_both_the_forecast_and_the_observed_count(small):
    counts, _ = deaths(small, enrolment={"planned_total": 42, "per_month": 1})
    assert counts.loc[365, ["covers", "n_patients", "observed"]].tolist() == ["planned", 42, 4]
    counts, _ = deaths(small, enrolment={"planned_total": 141, "end": on(465)})
    # One who enrols at a random time in the year dies within it with a chance of 1/e.
    assert counts.loc[365, "median"] == pytest.approx(1 + 40 * (1 - 1 / np.e) + 100 / np.e, abs=1)


def test_deaths_after_a_loss_to_follow_up_are_not_counted(small):
    lost = controls(**{f"lost{n}": {"contact": 5} for n in range(40)})
    counts, _ = deaths(small, PATIENTS | lost)
    # Forty were lost in 610 days at risk, so the others are followed for 15 days on average.
    assert counts.loc[365, "median"] == pytest.approx(1 + 40 * 15 / (365 + 15), abs=1)


@pytest.mark.parametrize(
    ("pace", "arrivals_in_90_days"),
    [
        ({"per_month": 10}, poisson(900 / 30.4375)),
        ({"end": on(300)}, binom(200, 0.3)),
        # Eighteen came in the last 180 days.
        ({}, nbinom(18.5, 180 / 270)),
    ],
)
def test_arrivals_have_the_distribution_that_the_plan_implies(pace, arrivals_in_90_days):
    plan, rng = Enrolment(planned_total=230, **pace), np.random.default_rng(1)
    days = arrival_days(np.arange(0, 300, 10), on(0), plan, 4000, rng)
    arrived = (days <= 90).sum(axis=1)
    assert (days.shape, days.min()) == ((4000, 200), 1)
    assert arrived.mean() == pytest.approx(arrivals_in_90_days.mean(), rel=0.02)
    assert arrived.std() == pytest.approx(arrivals_in_90_days.std(), rel=0.05)


@pytest.mark.parametrize("plan", [{}, {"planned_total": 2}, {"planned_total": 9, "end": on(0)}])
def test_nobody_arrives_without_a_plan_or_once_it_is_met_or_has_ended(plan):
    days = arrival_days(np.zeros(3), on(0), Enrolment(**plan), 5, np.random.default_rng(1))
    assert days.shape == (5, 0)


def test_losses_that_nothing_foretold_stand_beside_the_forecast(small):
    counts, _ = deaths(small, controls(stays={}, leaves={"contact": 130}, late={"contact": 400}))
    assert set(counts["lost_upper"]) == {0}
    assert list(counts.loc[[29, 30, 365], "lost_observed"]) == [0, 1, 1]
