"""What real records have and replicates lack is treated alike in both."""

import numpy as np
import pytest

from lfo_core import take_snapshot
from lfo_core.checks.alike import Footing, real_trial, replicated_trials
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.forecasts.simulation import Histories, Scans
from tests.trials import on, trial

PATIENTS = {
    "a_early": {"enrolled": 10, "scans": {0: 50, 50: 2, 90: (1, "part"), 130: 0}, "contact": 300},
    "b_no_baseline": {"scans": {40: 30, 80: 20}, "contact": 100},
    "c_recorded": {"scans": {3: 50, 40: None, 80: 45}, "progression": 100, "contact": 380},
    "d_target": {"scans": {0: 50, 40: 45, 80: 70}, "death": 390},
}
MARKER = {"recist": False, "typical_size": 50, "detection_limit_mm": 5}


def footing_of(**settings):
    cut = trial(PATIENTS, 400, **settings)
    now = take_snapshot(cut, on(400))
    return now, Footing.of(now, cut.study)


def replicates(n_draws):
    """Each patient has four scans. The third ends in non-target progression, the last in PD."""
    draw, patient, scan = np.indices((n_draws, 4, 4)).reshape(3, -1)
    size = np.array([[50, 0, 0, 0], [50, 40, 30, 20], [50, 40, 45, 47], [50, 40, 45, 48]])
    days = [[np.nan, np.nan, 120, 120], [np.nan] * 3 + [395], [390, 400, 385, 395]]
    outcomes = Outcomes(*(np.tile(row, (n_draws, 1)) for row in np.array(days)))
    return Histories(outcomes, Scans(draw, patient, 40 * scan, size[patient, scan]), None)


def test_the_real_trial():
    real, unmeasured = real_trial(*footing_of())
    assert real.history.tolist() == [0, 0, 0, 1, 1, 2, 2, 2]
    assert real.day.tolist() == [0, 40, 120, 0, 80, 0, 40, 80]
    assert np.exp(real.size) == pytest.approx([50, 5, 5, 50, 45, 50, 45, 70])
    assert real.non_target.tolist() == [[False, True, False]]
    # The first is lost, the second's record lags by 20 days, and the third is dead.
    assert real.outcomes.follow_up_day.tolist() == [[290, 400, 390]]
    assert unmeasured == pytest.approx([0, 2 / 6, 1, 0])


def test_replicates_lose_the_same_patients_and_the_same_share_of_the_sizes_at_progression():
    now, footing = footing_of()
    unmeasured, rng = real_trial(now, footing)[1], np.random.default_rng(1)
    trials = replicated_trials(replicates(2000), footing, unmeasured, rng)
    assert trials.non_target[0].tolist() == [False, True, False]
    assert trials.outcomes.follow_up_day[0].tolist() == [390, 400, 395]
    assert np.exp(trials.size.min()) == pytest.approx(5)
    seen = np.bincount(trials.history % 3 * 4 + trials.day // 40).reshape(3, 4) / 2000
    assert seen.tolist() == [[1, 1, 1, 1], [1, 1, 1, 0], [1, 1, 1, 1]]


def test_without_recist_a_patient_with_no_baseline_is_kept_and_has_none_in_a_replicate():
    footing = footing_of(**MARKER)[1]
    trials = replicated_trials(replicates(1), footing, np.zeros(4), np.random.default_rng(1))
    assert trials.n_scans.tolist() == [4, 3, 4, 4]
    assert trials.day[4] == 40
    assert trials.non_target.tolist() == [[False, False, True, True]]
