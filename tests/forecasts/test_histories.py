from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.family import EVERYTHING, FAMILY
from benchmarks.trials import simulate_trial, two_arms
from lfo_core import simulate_cut, take_snapshot
from lfo_core.checks.training_region import smoothed
from lfo_core.forecasts.histories import forecast, replay, replicate
from lfo_core.forecasts.outcomes import ENDPOINTS, Outcomes
from lfo_core.model.population import learn_population
from lfo_core.pipeline.forecast_tasks import curve_rows
from lfo_core.records.simulate import TRUTH
from tests.forecasts.by_hand import certain_fit, controls
from tests.trials import on, theta_of, trial


def at_truth(fit, n_draws):
    return replace(fit, theta=np.tile(theta_of(fit.population, TRUTH), (n_draws, 1)))


def test_stan_replays_the_trial_that_the_python_simulator_runs(small):
    cut = simulate_cut(4000, seed=2)
    now = take_snapshot(cut, cut.data_cutoff)
    assert_same_curves(now, replicate(at_truth(small.fit, 5), now, cut.study).outcomes)


def assert_same_curves(now, replayed):
    for endpoint in ENDPOINTS:
        real, simulated = (
            smoothed(outcomes.curves(endpoint, np.ones(4000, bool), 700).survival)
            for outcomes in (Outcomes.of(now.patients), replayed)
        )
        # The 1% point of Kolmogorov's statistic for 4,000 against 20,000 is 0.028.
        assert np.abs(simulated.mean(axis=0) - real).max() < 0.028


@pytest.mark.parametrize(
    ("member", "settings"),
    [
        (EVERYTHING, {}),
        (FAMILY["regrowth_link"], {"recist": False, "typical_size": 60, "detection_limit_mm": 0}),
    ],
    ids=["every option at once", "no RECIST"],
)
def test_stan_replays_trials_of_other_models(member, settings):
    models = {"m": member.settings}
    cut = simulate_trial(member.truth, two_arms(4000, 10), 720, 1, models=models, **settings)
    now = take_snapshot(cut, cut.data_cutoff)
    population = learn_population(cut.study.models["m"], now.covariates, cut.study)
    theta = np.tile(theta_of(population, member.truth.values), (5, 1))
    assert_same_curves(now, replay(population, theta, now, cut.study, seed=1)[0])


def test_a_forecast_keeps_the_past_and_starts_where_each_clock_ends(small):
    patients = small.now.patients
    known = Outcomes.of(patients)
    trials = forecast(small.fit, small.now, small.cut.study, 200).censored
    for past, simulated in zip(known[:2], trials[:2], strict=True):
        happened = ~np.isnan(past)
        assert (simulated[:, happened] == past[happened]).all()
        days_after_cutoff = (simulated - patients["cutoff_day"].to_numpy())[:, ~happened]
        assert 1 <= np.nanmin(days_after_cutoff) < np.nanmax(days_after_cutoff) <= 200
    assert not (trials.progression_day > trials.death_day).any()


def test_a_forecast_reads_scans_against_the_real_nadir(small):
    arm = {"arm": "control"}
    cut = trial(
        {"low": {"scans": {0: 60, 42: 20}, **arm}, "same": {"scans": {0: 60, 42: 60}, **arm}},
        scan_schedule=[{"every_days": 42}],
    )
    steady_at_60_mm = np.tile([np.log(60), -20, -20], (1000, 2, 1))
    fit = replace(at_truth(small.fit, 1000), effects=steady_at_60_mm)
    trials = forecast(fit, take_snapshot(cut, on(50)), cut.study, 40).censored
    low, same = (trials.progression_day == 84).mean(axis=0)
    assert low > 0.95
    assert same < 0.25


def test_sizes_under_the_limit_are_read_as_the_trial_reads_them_and_the_lost_stay_lost(small):
    scans, arm = {0: 60, 42: 4.5}, {"arm": "control"}
    cut = trial({"followed": {"scans": scans, **arm}, "lost": {"contact": 9, **arm}})
    fit = at_truth(small.fit, 200)
    rare_events = fit.theta - 20 * np.array(["log_rate" in n for n in fit.population.names])
    fit = replace(fit, theta=rare_events, effects=np.tile([np.log(6.2), -20, -20], (200, 2, 1)))
    trials = forecast(fit, take_snapshot(cut, on(100)), cut.study, 365).censored
    assert (trials.progression_day[:, 0] > 0).mean() < 0.05
    assert (trials.follow_up_day[:, 1] == 9).all()


def test_a_replicate_is_not_censored_by_the_patient_s_own_death(small):
    dead = small.now.patients["death_day"].notna().to_numpy()
    replayed = replicate(small.fit, small.now, small.cut.study).outcomes.follow_up_day
    assert (replayed.max(axis=0) == small.now.patients["cutoff_day"])[dead].all()


def test_overlays_cover_the_same_patients_and_the_forecast_is_near_what_happened(small):
    later = take_snapshot(small.cut, date(2025, 4, 30))
    ahead = forecast(small.fit, small.now, small.cut.study, 365)
    km = curve_rows(small.fit, small.now, later, ahead, small.cut.study)["km"]
    first = km.query("day == 0 and endpoint == 'os'").set_index("group")
    assert list(first["at_risk_then"]) == list(first["at_risk_later"])
    assert first.loc["all", "at_risk_then"] == len(small.now.patients)
    assert set(first.index) == {"all", "control", "treatment"}
    shown = km.dropna(subset=["predicted", "observed_later"])
    assert shown["predicted"].between(shown["lower"], shown["upper"]).all()
    assert shown["observed_later"].between(shown["lower"], shown["upper"]).mean() > 0.7
    assert (shown["upper"] - shown["lower"]).mean() == pytest.approx(0.15, abs=0.1)


def test_each_trial_keeps_its_own_scan_schedule_and_its_own_losses():
    closed = {"trial": "closed", "scans": {0: 50, 30: 50, 60: (50, "new")}, "contact": 100}
    running = {"trial": "running", "enrolled": 800, "scans": {800: 50, 900: 50, 1000: 50}}
    cut = trial({str(number): [closed, running][number % 2] for number in range(8)})
    now = take_snapshot(cut, on(1000))
    population = learn_population(cut.study.models["stein_fojo"], now.covariates, cut.study)
    theta = np.tile(population.prior_data()["prior_mean"], (50, 1))
    # Everyone progresses at the next scan, and nobody dies.
    theta[:, ["log_rate" in name for name in population.names]] = [10, -20, -20]
    effects = np.tile([np.log(50), -20, -20], (50, 8, 1))
    fit = SimpleNamespace(population=population, theta=theta, effects=effects, seed=1)

    ahead = forecast(fit, now, cut.study, 150).censored
    replayed = replicate(fit, now, cut.study).outcomes
    assert (ahead.progression_day == [60, 300] * 4).all()
    assert (ahead.follow_up_day == [100, 350] * 4).all()
    assert (replayed.progression_day[:, 1::2] == 100).all()
    assert np.nanmin(replayed.progression_day[:, ::2]) == 30
    assert replayed.follow_up_day[:, ::2].mean() < 200


def test_scans_go_unmeasured_as_often_as_in_the_trial_and_then_miss_a_progression(small):
    patients = controls(
        gaps={"scans": {0: 60, 30: None, 60: 20, 90: (10, "part")}},
        grew={"scans": {0: 20, 30: (90, "part")}},
        recorded={"scans": {0: 60, 30: 60}, "progression": 50},
    )
    cut = trial(patients, scan_schedule=[{"every_days": 30}])
    fit = certain_fit(small.fit, np.full((1000, 3), 60))
    progression = forecast(fit, take_snapshot(cut, on(100)), cut.study, 60).censored.progression_day
    shares = [(progression[:, 0] == day).mean() for day in (120, 150)]
    assert shares == pytest.approx([0.6, 0.4 * 0.6], abs=0.05)
