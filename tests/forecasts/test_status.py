import numpy as np
import pytest

from lfo_core import take_snapshot
from lfo_core.forecasts.histories import forecast
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.forecasts.patients import patient_table
from lfo_core.forecasts.status import censoring_weights, status_at
from lfo_core.snapshot.clocks import scored_part
from tests.forecasts.by_hand import certain_fit, controls
from tests.trials import on, trial


def test_status_by_hand(small):
    patients = controls(
        a_dead_already={"death": 20},
        b_dies_on_the_last_day={"scans": {0: 50}, "death": 100},
        c_progressed={"scans": {0: 50, 42: (20, "new")}},
        d_responds={"scans": {0: 50, 42: 50, 84: 30, 101: 90}},
        e_not_due={"enrolled": 50, "scans": {50: 50}},
        f_lost={"scans": {0: 50, 42: 90}, "contact": 70},
    )
    cut = trial(patients, scan_schedule=[{"every_days": 90}])
    now = take_snapshot(cut, on(50))
    fit = certain_fit(small.fit, [[50] * 6, [30] * 6], [0.8, 0.2])
    end = scored_part(now, take_snapshot(cut, on(100)))
    rows, tally = status_at(fit, now, forecast(fit, now, cut.study, 200), 50, end, cut.study)
    assert list(rows["observed"].fillna("")) == ["death", "PD", "PR", "NE", ""]
    assert list(rows["weight"]) == [1, 2, 1, 1, 0]
    assert rows[["p_pr", "p_sd", "p_pd", "p_ne"]].to_numpy().tolist() == [
        [0.2, 0.8, 0, 0],
        [0, 0, 1, 0],
        [0, 1, 0, 0],
        [0, 0, 0, 1],
        [0, 0, 1, 0],
    ]
    assert tally.drawn.mean(axis=0)[[5, 5, 3], [1, 2, 3]].tolist() == [0.2, 0.8, 2]
    assert tally.counts == {"n_forecasts": 5, "n_censored": 1, "n_cutoffs": 1}


def test_loss_that_follows_progression_does_not_bias_the_statuses():
    rng, n = np.random.default_rng(1), 40_000
    progression = np.ceil(rng.exponential(100, n))
    death = progression + np.ceil(rng.exponential(100, n))
    truth = Outcomes(progression, death, death)
    seen = truth.censored_at(np.minimum(progression + np.floor(rng.exponential(60, n)), 150))
    weight = censoring_weights(seen, 150)
    assert weight.sum() == pytest.approx(n)
    for real, observed in zip(truth[:2], seen[:2], strict=True):
        assert weight @ (observed <= 150) / n == pytest.approx((real <= 150).mean(), abs=0.01)


def test_a_window_whose_last_patient_is_lost_has_no_weights():
    outcomes = Outcomes(np.full(2, np.nan), np.array([5, np.nan]), np.array([5, 9]))
    assert censoring_weights(outcomes, 10) is None
    assert list(censoring_weights(outcomes, 9)) == [1, 1]


def test_a_patient_s_sld_is_conditional_on_a_scan_being_possible(small):
    patients = controls(
        dead={"death": 9}, progressed={"scans": {0: 50, 42: 90}}, well={"scans": {0: 50, 42: 50}}
    )
    cut = trial(patients, horizons_days=[365], scan_schedule=[{"every_days": 42}])
    now, sizes = take_snapshot(cut, on(50)), np.repeat([[40.0] * 3, [90.0] * 3], 1000, axis=0)
    weights = np.repeat([0.3, 0.7], 1000) / 1000
    fit = certain_fit(small.fit, sizes, weights, death_after_progression__log_rate=0)
    rows = patient_table(now, forecast(fit, now, cut.study, 365), fit.weights, cut.study)
    rows = rows.set_index(["patient_id", "days_ahead"]).sort_index()
    assert list(rows.index.levels[0]) == ["progressed", "well"]
    assert rows.loc["progressed", "sld_median"].isna().all()
    assert rows.loc[("progressed", 365), "os"] == pytest.approx(np.exp(-1), abs=0.035)
    well = rows.loc["well"].loc[[0, 365]]
    assert list(well["pfs"]) == pytest.approx([1, 0.3])
    assert list(well["sld_median"]) == pytest.approx([90, 40], abs=0.01)
