"""Stan's likelihood, integrated by our nodes, against the brute-force answer."""

from datetime import date, timedelta

import numpy as np
import pytest

from lfo_core import simulate_cut, take_snapshot
from lfo_core.fit.refit import refit
from lfo_core.model.population import learn_population
from lfo_core.model.spec import ModelSpec
from lfo_core.records.simulate import TRUTH
from lfo_core.scores.marginal import fit_marginals, integrate
from lfo_core.scores.window import pointwise_table, window_marginals
from lfo_core.snapshot.clocks import scored_part
from tests.scores import brute_force
from tests.trials import PLAIN, on, theta_of, trial

AWKWARD = {
    "no scan": {},
    "no size": {"scans": {0: None, 50: None, 100: (None, "new")}, "death": 300},
    "baseline only, dead on day 20": {"scans": {-4: 50}, "death": 20},
    "dead on enrolment": {"scans": {0: 50}, "death": 0},
    "dead on progression": {"scans": {0: 50, 60: 70}, "death": 60},
    "dead a year after the last scan": {"scans": {0: 50, 60: 40}, "death": 425},
    "under the limit": {"scans": {0: 30, 50: 12, 100: 0, 150: 0, 200: 0, 250: 0}},
    "reappears": {"scans": {0: 30, 50: 12, 100: 0, 200: 8}},
    "incomplete sum proves PD": {"scans": {0: 80, 50: 60, 100: (20, "part"), 150: (90, "part")}},
    "fast grower": {"scans": {0: 20, 42: 160}},
    "long gap before a new lesion": {"scans": {0: 70, 42: 60, 500: (55, "new")}},
}


def named(population, theta):
    rows = population.natural_scale(theta)
    return [dict(zip(population.names, row, strict=True)) for row in rows]


@pytest.mark.parametrize("curve", ["stein_fojo", "log_linear"])
def test_log_m_of_awkward_patients(curve):
    arms = ["control", "treatment"] * len(AWKWARD)
    cut = trial(
        {id_: p | {"arm": arm} for (id_, p), arm in zip(AWKWARD.items(), arms, strict=False)}
    )
    snapshot = take_snapshot(cut, on(600))
    population = learn_population(
        ModelSpec(curve=curve, error="log_normal"), snapshot.covariates, cut.study
    )
    truth = TRUTH | {"slope.mean": -0.3, "slope:arm[treatment]": -0.2, "slope.sd": 2.5}
    centre = theta_of(population, truth)
    rng = np.random.default_rng(1)
    theta = rng.normal(centre, 0.04, (8, len(centre)))
    uninformed = rng.normal(size=(200, len(AWKWARD), population.n_effects))

    found = integrate(snapshot, population, 5, theta, uninformed, seed=1).log_m
    for column, patient_id in enumerate(snapshot.patients.index):
        history = brute_force.history(cut, patient_id, on(600))
        expected = brute_force.log_marginals(history, named(population, theta))
        np.testing.assert_allclose(found[:, column], expected, atol=0.15, err_msg=patient_id)


def test_a_fast_grower_at_the_few_draws_that_allow_no_fast_growth():
    cut = trial({"jump": {"scans": {0: 50.8, 46: 49.6, 81: 77.4}, "arm": "control"}})
    snapshot = take_snapshot(cut, on(236))
    population = learn_population(PLAIN, snapshot.covariates, cut.study)
    rng, rare = np.random.default_rng(1), [7, 150, 301]
    wide = theta_of(population, TRUTH | {"log_regrowth.mean": -1.5, "log_regrowth.sd": 1.0})
    theta = rng.normal(wide, 0.05, (400, len(wide)))
    theta[rare, population.names.index("log_regrowth.sd")] = np.log([0.1, 0.13, 0.16])
    uninformed = rng.normal(size=(200, 1, population.n_effects))

    found, unmended = (
        integrate(snapshot, population, 5, theta, uninformed, 1, mend_strays).log_m[:, 0]
        for mend_strays in (True, False)
    )
    history, draws = brute_force.history(cut, "jump", on(236)), named(population, theta)
    for draw in [*rare, 8, 9]:
        (expected,) = brute_force.log_marginals(history, [draws[draw]])
        assert found[draw] == pytest.approx(expected, abs=0.15)
    assert (found - unmended)[rare].max() > 3


def assert_scores_match_brute_force(cut, cutoff, fit, store, n_draws):
    """Both sides use the same few draws: ours by giving the others no weight."""
    chosen = np.linspace(0, len(fit.theta) - 1, n_draws).astype(int)
    weights = np.bincount(chosen, minlength=len(fit.theta)) / n_draws
    draws, now = named(fit.population, fit.theta[chosen]), take_snapshot(cut, cutoff)
    at_cutoff = fit_marginals(fit, now, 5, store)
    for horizon in (90, 365):
        end = cutoff + timedelta(horizon)
        later = scored_part(now, take_snapshot(cut, end))
        scores = pointwise_table(window_marginals(fit, now, at_cutoff, later, 5, store), weights)
        expected = [
            brute_force.elpd(*(brute_force.history(cut, id_, day) for day in (cutoff, end)), draws)
            for id_ in scores["patient_id"]
        ]
        error = scores[["elpd", "elpd_tumour"]].to_numpy() - expected
        for cohort, rows in scores.groupby("cohort").indices.items():
            worst, totals = np.abs(error[rows]).max(), error[rows].sum(axis=0)
            print(f"{horizon} days, {cohort}: worst {worst:.3f}, totals {totals}")
            assert worst < 0.15
            assert np.abs(totals).max() < 1.5
    return set(scores["cohort"])


def test_scores_of_a_small_trial(small):
    cutoff = small.cutoff - timedelta(45)
    fit = refit(take_snapshot(small.cut, cutoff), PLAIN, small.cut.study, small.store)
    cohorts = assert_scores_match_brute_force(small.cut, cutoff, fit, small.store, n_draws=15)
    assert cohorts == {"enrolled", "new"}


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "cutoff"), [(2, date(2023, 8, 1)), (3, date(2024, 6, 1))])
def test_scores_on_other_seeds_and_cutoffs(seed, cutoff, store):
    cut = simulate_cut(300, seed)
    fit = refit(take_snapshot(cut, cutoff), PLAIN, cut.study, store)
    assert_scores_match_brute_force(cut, cutoff, fit, store, n_draws=50)
