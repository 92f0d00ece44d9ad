from datetime import date

import numpy as np
import pytest

from lfo_core import simulate_cut, take_snapshot
from lfo_core.fit.refit import refit
from lfo_core.forecasts.histories import forecast
from lfo_core.model.spec import ModelSpec
from lfo_core.pipeline.forecast_tasks import curve_rows
from lfo_core.pipeline.tasks import posterior_rows
from lfo_core.records.simulate import TRUTH
from lfo_core.scores.marginal import fit_marginals
from lfo_core.store.folder import FolderStore
from tests.trials import PLAIN, on, trial, with_settings

HURRIED = {"chains": 2, "draws_per_chain": 20, "max_attempts": 1}


def hurried_fit(cut, store, spec=None, **settings):
    study = with_settings(cut, **{"sampler": HURRIED} | settings).study
    return refit(take_snapshot(cut, cut.data_cutoff), spec or ModelSpec(), study, store)


def test_the_true_parameters_are_recovered(small):
    posterior = posterior_rows(small.fit).set_index("parameter")
    assert not small.fit.diagnostics.problems
    assert set(posterior.index) == set(TRUTH)
    assert ((posterior["mean"] - posterior.index.map(TRUTH)).abs() < 3.5 * posterior["sd"]).all()


def test_a_later_cut_reuses_the_fit_of_an_earlier_one(small):
    early = simulate_cut(60, seed=11, data_cutoff=small.cutoff)
    again = refit(take_snapshot(early, small.cutoff), PLAIN, early.study, small.store)
    assert again.reused
    assert not small.fit.reused
    np.testing.assert_array_equal(again.theta, small.fit.theta)


def test_the_same_inputs_give_the_same_draws_and_any_change_gives_a_new_fit(store, tmp_path):
    cut = simulate_cut(8, data_cutoff=date(2024, 1, 1))
    first, twin = hurried_fit(cut, store), hurried_fit(cut, FolderStore(tmp_path / "other"))
    np.testing.assert_array_equal(first.theta, twin.theta)
    changed = [
        hurried_fit(cut, store, seed=2),
        hurried_fit(cut, store, name="other"),
        hurried_fit(cut, store, sampler=HURRIED | {"chains": 3}),
        hurried_fit(cut, store, ModelSpec(error_sd={"median": 0.2, "log_sd": 0.5})),
    ]
    cut.visits.loc[0, "sld_mm"] += 0.1
    assert not any(fit.reused for fit in [*changed, hurried_fit(cut, store)])


def test_a_fit_that_misses_its_checks_is_tried_again_and_then_says_so(store):
    cut = simulate_cut(8, data_cutoff=date(2024, 1, 1))
    fit = hurried_fit(cut, store, sampler=HURRIED | {"max_attempts": 3})
    assert fit.attempts == 3
    assert any("bulk ESS" in problem for problem in fit.diagnostics.problems)


@pytest.mark.parametrize(
    "scans",
    [{}, {0: 50}, {0: 50, 40: 0, 80: 0}, {0: 50, 40: 30, 80: 0}],
    ids=["no scan", "baselines only", "all under the limit", "one under the limit"],
)
def test_trials_with_next_to_no_data_fit_and_forecast(scans, store):
    cut = trial({str(number): {"scans": scans} for number in range(4)}, data_cutoff=112)
    now, fit = take_snapshot(cut, on(112)), hurried_fit(cut, store)
    assert np.isfinite(fit_marginals(fit, now, 5, store).log_m).all()
    trials = forecast(fit, now, cut.study, 364)
    ahead = curve_rows(fit, now, None, trials, cut.study)["km"].query("endpoint == 'os'")
    assert list(ahead["extrapolated"]) == list(ahead["day"] > 112)
    assert ahead["lower"].iloc[-1] < 1
