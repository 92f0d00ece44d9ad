"""Whole studies: are wrong models flagged, and right ones left alone?"""

import pytest

from benchmarks.check_power import wrong_runs
from benchmarks.false_alarms import right_runs

pytestmark = pytest.mark.slow


def test_a_right_model_is_flagged_in_at_most_one_run_in_ten(tmp_path):
    checks = right_runs(tmp_path, n_runs=20, n_patients=60)
    assert checks.groupby("seed")["flagged"].any().mean() <= 0.1
    assert (checks["extremity"].dropna() < 0.05).mean() <= 0.05


@pytest.mark.parametrize(
    ("fault", "n_patients", "check"),
    [("no_link", 500, "change_event_link"), ("two_humps", 300, "slope_shape")],
)
def test_new_patients_show_a_wrong_model(tmp_path, fault, n_patients, check):
    checks = wrong_runs(tmp_path, fault, range(2000, 2004), n_patients)
    caught = checks.query("flagged and target == 'new_patients' and check == @check")
    assert caught["seed"].nunique() >= 3
