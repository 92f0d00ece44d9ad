"""A fit slid 45 days forward, against an exact refit there."""

from datetime import date, timedelta

import numpy as np
import pytest

from lfo_core import evaluate, simulate_cut, take_snapshot, write_result
from lfo_core.forecasts.histories import forecast
from lfo_core.pipeline.forecast_tasks import curve_rows
from lfo_core.pipeline.slide import slide
from lfo_core.weighted import quantiles
from tests.trials import PLAIN, on, trial, with_settings

HURRIED = {"chains": 2, "draws_per_chain": 200, "max_attempts": 1}


@pytest.fixture(scope="module")
def slid(small):
    earlier = take_snapshot(small.cut, small.cutoff - timedelta(31))
    assert len(earlier.patients) < len(small.now.patients)
    first = slide(None, earlier, PLAIN, small.cut.study, small.store)
    fit = slide(first, small.now, PLAIN, small.cut.study, small.store).fit
    assert (first.fit.method, fit.method) == ("exact", "psis")
    return fit


@pytest.mark.parametrize("name", ["theta", "effects"])
def test_weighted_draws_have_the_refit_s_quartiles(small, slid, name):
    # Not SDs: some patients' effects have a tail on which two exact fits disagree.
    ours, exact = (
        quantiles(getattr(fit, name), fit.weights, [0.25, 0.5, 0.75]) for fit in (slid, small.fit)
    )
    gaps = (ours - exact) / (exact[2] - exact[0])
    # With some 200 effective draws, a quartile's error is about 0.08 of that range.
    assert np.sqrt(np.mean(gaps**2)) < 0.1
    assert np.abs(gaps).max() < 0.4


def test_a_slid_forecast_is_the_refit_s(small, slid):
    now, study = small.now, small.cut.study
    ours, exact = (
        curve_rows(fit, now, None, forecast(fit, now, study, 365), study)["km"]
        .query("group == 'all' and day <= 500")
        .set_index(["endpoint", "day"])[["predicted", "lower", "upper"]]
        for fit in (slid, small.fit)
    )
    assert (ours - exact).abs().mean().max() < 0.015


def test_no_new_data_gives_equal_weights_and_a_new_arm_a_refit(store):
    patients = {"A": {"death": 20, "arm": "a"}, "B": {"enrolled": 90, "arm": "b"}}
    cut, step = trial(patients, sampler=HURRIED), None
    steps = [
        step := slide(step, take_snapshot(cut, on(day)), PLAIN, cut.study, store)
        for day in (30, 60, 90)
    ]
    assert [step.fit.method for step in steps] == ["exact", "psis", "exact"]
    np.testing.assert_allclose(steps[1].fit.weights, 1 / 400)


def test_a_whole_run_slides_where_it_can_and_does_not_depend_on_the_workers(tmp_path):
    dates = [date(2023, 6, 1), date(2024, 3, 1), date(2024, 3, 4)]
    settings = {"cutoffs": {"dates": dates}, "horizons_days": [60], "bootstrap_replicates": 300}
    cut = with_settings(simulate_cut(30, 2), method="psis", sampler=HURRIED, **settings)
    one, two = (evaluate(cut, store=tmp_path / str(n), workers=n) for n in (1, 2))
    fits = one.tables["fits"]
    assert list(fits["method"]) == ["exact", "exact", "psis", "exact"]
    assert list(fits["pareto_k"] > 0.61) == [False, True, False, True]
    assert list(fits["effective_draws"].round(6) < 400) == [False, False, True, False]
    assert not one.tables["checks"].query("target == 'records'")["flagged"].any()
    for name in ("bootstrap", "elpd", "km", "risks", "accuracy", "calibration"):
        first, second = (result.tables[name].drop(columns="result_id") for result in (one, two))
        assert first.equals(second)
    assert "Pareto k</th>" in write_result(one, tmp_path / "out").read_text()
