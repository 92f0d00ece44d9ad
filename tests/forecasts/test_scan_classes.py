import numpy as np
import pytest

from lfo_core import take_snapshot
from lfo_core.forecasts.scan_classes import scan_classes
from tests.forecasts.by_hand import certain_fit, controls
from tests.trials import on, trial

CHANCES = ["p_cr", "p_pr", "p_sd", "p_pd"]


def classes(small, patients, sizes, weights=None, **values):
    cut = trial(controls(**patients))
    ends = {horizon: take_snapshot(cut, on(50 + horizon)) for horizon in (50, 400)}
    fit = certain_fit(small.fit, np.array(sizes, float), weights, **values)
    return scan_classes(fit, take_snapshot(cut, on(50)), ends, cut.study)


def test_a_scan_is_predicted_by_the_weights_of_the_draws_in_which_it_exists(small):
    patient = {"scans": {0: 100, 50: 65, 100: 66, 101: 72}}
    rows, (short, long) = classes(
        small, {"a": patient}, [[4], [60], [75], [90]], [0.1, 0.1, 0.3, 0.5]
    )
    assert rows[["day", "days_ahead", "observed"]].to_numpy().tolist() == [
        [100, 50, "PR"],
        [101, 51, "SD"],
    ]
    expected = np.array([[0.1, 0.1, 0.3, 0.5], [0.2, 0.2, 0.6, 0]])
    assert rows[CHANCES].to_numpy() == pytest.approx(expected)
    assert list(rows["effective_draws"]) == pytest.approx([1 / 0.36, 0.25 / 0.11])
    assert (short.counts["n_scans"], long.counts["n_scans"]) == (1, 2)
    assert long.drawn.mean(axis=0)[1:3] == pytest.approx(expected, abs=0.04)
    assert (long.drawn.sum(axis=2) == [0, 1, 1, 0]).all()
    # A draw that reaches both scans keeps its own story.
    assert (long.drawn[:, 2, 0] >= long.drawn[:, 1, 0]).all()


def test_death_is_not_progression(small):
    patient = {"scans": {0: 100, 400: 100}}
    rows, _ = classes(small, {"a": patient}, [[100]] * 400, death__log_rate=0)
    assert list(rows.iloc[0][CHANCES]) == [0, 0, 1, 0]
    assert rows["effective_draws"].item() == pytest.approx(400 * np.exp(-350 / 365.25), abs=30)


def test_a_scan_that_no_draw_reaches_is_predicted_regardless_and_counted(small):
    patients = {name: {"scans": {0: 50, 90: 50, 130: 50}} for name in "ab"}
    rows, (short, long) = classes(small, patients, [[50, 90]] * 2)
    assert list(rows["p_pd"]) == [0, 0, 1, 1]
    assert list(rows["effective_draws"]) == [2, 2, 2, 0]
    assert (short.counts["n_unreached"], long.counts["n_unreached"]) == (0, 1)
    assert long.drawn[0, 2].tolist() == [0, 0, 2, 2]


def test_awkward_scans_are_read_as_simulated_ones_are_or_else_counted(small):
    patients = {
        "a_tiny": {"scans": {0: 50, 90: 3}},
        "b_baseline_due": {"enrolled": 49, "scans": {53: 200, 95: 100}},
        "c_incomplete": {"scans": {0: 50, 60: None, 70: 50, 130: (90, "part")}},
        "d_no_baseline": {"scans": {60: 50, 90: 90}},
        "e_enrolled_later": {"enrolled": 51, "scans": {51: 50, 90: 50}},
    }
    rows, (short, long) = classes(small, patients, [[3, 30, 50, 50]])
    assert list(rows["observed"]) == ["CR", "PR", "SD"]
    assert rows[CHANCES].to_numpy().argmax(axis=1).tolist() == [0, 2, 2]
    assert (short.counts["n_unread"], long.counts["n_unread"]) == (3, 4)
