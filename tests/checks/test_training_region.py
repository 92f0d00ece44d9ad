"""The check, on a fit that was fed the right data and on fits fed each wrong single clock."""

from dataclasses import replace

import numpy as np

from lfo_core.checks.dated import dated_courses
from lfo_core.checks.flags import flag_tail_areas
from lfo_core.fit.refit import refit
from lfo_core.pipeline.check_tasks import check_rows
from lfo_core.snapshot.assessments import assessments
from tests.trials import PLAIN


def flagged(small, fed, fit=None):
    fit = fit or refit(fed, PLAIN, small.cut.study, small.store)
    courses = dated_courses(small.cut, assessments(small.cut, small.cut.data_cutoff), small.cutoff)
    checks = flag_tail_areas(check_rows(fit, fed, courses, small.cut.study, False)["checks"])
    return set(checks.loc[checks["flagged"], "check"])


def test_the_right_clocks_pass(small):
    assert flagged(small, small.now) == set()


def test_censoring_everything_at_the_last_visit_is_caught(small):
    patients = small.now.patients
    wrong = patients.assign(
        follow_up_day=patients["last_visit_day"],
        death_day=patients["death_day"].where(patients["death_day"] <= patients["last_visit_day"]),
    )
    found = flagged(small, replace(small.now, patients=wrong))
    assert {"audit_death_after_progression_events", "audit_death_days"} <= found


def test_phantom_visits_up_to_the_cutoff_are_caught(small):
    patients = small.now.patients
    clear = patients["follow_up_day"].where(
        patients["progression_day"].isna(), patients["clear_day"]
    )
    wrong = replace(small.now, patients=patients.assign(clear_day=clear))
    assert "audit_non_target_days" in flagged(small, wrong)


def test_curves_flag_death_hazards_five_times_too_low(small):
    rates = ("death.log_rate", "death_after_progression.log_rate")
    is_rate = [name in rates for name in small.fit.population.names]
    wrong = replace(small.fit, theta=small.fit.theta - np.log(5) * np.array(is_rate))
    assert "training_km_os" in flagged(small, small.now, wrong)
