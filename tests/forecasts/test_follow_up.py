import numpy as np
import pytest

from lfo_core import take_snapshot
from lfo_core.forecasts.follow_up import days_until_lost, scan_process
from tests.trials import on, trial


def snapshot(*kinds, cutoff):
    patients = {
        f"{k}.{n}": patient for k, (count, patient) in enumerate(kinds) for n in range(count)
    }
    return take_snapshot(trial(patients), on(cutoff))


def test_a_change_of_schedule_is_learnt():
    scans = dict.fromkeys([0, 42, 84, 168], 50)
    process = scan_process(snapshot((30, {"scans": scans}), cutoff=200), ())
    first_gap, later_gap = ((curve > 0.5).sum() for curve in process["gap_survival"])
    assert (process["period_start"], first_gap, later_gap) == ([0, 84], 42, 84)


def test_a_baseline_after_enrolment_is_not_a_gap():
    process = scan_process(snapshot((30, {"scans": {2: 50, 42: 50}}), cutoff=50), ())
    assert process["gap_survival"][0, 41] == 1


def test_patients_who_stopped_imaging_leave_a_chance_of_no_further_scan():
    seen, stopped = {"scans": {0: 50, 42: 90}}, {"scans": {0: 50}}
    process = scan_process(snapshot((15, seen), (5, stopped), cutoff=400), ())
    assert process["gap_survival"][0, -1] == pytest.approx(0.25)


def test_losses_are_simulated_at_the_rate_seen_and_a_lagging_contact_is_none():
    rng = np.random.default_rng(1)
    lost = days_until_lost(snapshot((1, {"contact": 100}), (1, {}), cutoff=490), (4000, 2), rng)
    assert lost.mean() == pytest.approx(500, rel=0.05)
    assert np.isinf(days_until_lost(snapshot((2, {"contact": 450}), cutoff=490), (5,), rng)).all()
