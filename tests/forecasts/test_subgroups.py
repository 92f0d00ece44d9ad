import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfo_core import InputError, Study
from lfo_core.forecasts.subgroups import forecast_groups
from lfo_core.model.suitability import check_suitability
from tests.trials import trial


def groups_of(values, **settings):
    covariates = pd.DataFrame({"x": [v if v is None else str(v) for v in values]}, dtype="str")
    return forecast_groups(covariates, Study(forecasts={"subgroups": ["x"], **settings}))[1:]


@pytest.mark.parametrize(
    ("values", "settings", "sizes"),
    [
        (range(50, 61), {}, {"< 55": 5, ">= 55": 6}),
        (range(20), {"cut_points": {"x": [12, 5]}}, {"< 5": 5, "5 to < 12": 7, ">= 12": 8}),
        ([0] * 9 + [1, 2, 3, 4, 5], {}, {"< 1": 9, ">= 1": 5}),
        ([0, 1, 2, None] * 5, {}, {"0": 5, "1": 5, "2": 5, "(missing)": 5}),
        ("aaaaaabbbccc", {}, {"a": 6, "(others)": 6}),
        ([*"aaaaaabbbbb", None], {}, {"a": 6, "b and others": 6}),
        ("aaaaaab", {}, {}),
        ("aabb", {"min_group_size": 2}, {"a": 2, "b": 2}),
        ([None] * 9, {"cut_points": {"x": [1]}}, {}),
    ],
)
def test_groups_by_hand(values, settings, sizes):
    assert {each.group: each.members.sum() for each in groups_of(values, **settings)} == sizes


@given(
    st.lists(st.sampled_from(["a", "a", "a", "b", "b", "c", "1", None]), min_size=1, max_size=40)
)
def test_no_group_is_tiny_and_nobody_is_left_over_to_be_found_by_subtraction(values):
    members = np.array([each.members for each in groups_of(values)]).reshape(-1, len(values))
    assert (members.sum(axis=1) >= 5).all()
    assert (members.sum(axis=0) == bool(len(members))).all()


PATIENTS = {
    str(n): {"arm": "ab"[n % 2], "trial": "xy"[n % 2], "age": 40 + n, "town": f"t{n}"}
    for n in range(13)
}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"forecasts": {"subgroups": ["agee"]}}, "'agee' is not a baseline column"),
        ({"forecasts": {"subgroups": ["death_date"]}}, "'death_date' is not a baseline column"),
        ({"forecasts": {"subgroups": ["town"]}}, "'town' has 13 groups (at most 12)"),
        ({"forecasts": {"subgroups": ["arm"]}, "blinded": True}, "the study is blinded"),
        (
            {"forecasts": {"subgroups": ["town"], "cut_points": {"town": [1]}}},
            "not a column of num",
        ),
        ({"enrolment": {"planned_total": 20}}, "say with target_trial which one"),
        ({"forecasts": {"target_events": {"os": [5, 14]}}}, "os: 13 patients cannot have 14"),
        (
            {"forecasts": {"target_events": {"pfs": [8]}}, "target_trial": "x"},
            "target_events.pfs: 7 patients cannot have 8",
        ),
    ],
)
def test_what_cannot_be_forecast_is_refused_before_sampling(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check_suitability(trial(PATIENTS, **settings))


@pytest.mark.parametrize(("planned", "target"), [(None, 7), (5, 7), (20, 20)])
def test_a_target_may_count_every_patient_enrolled_or_planned(planned, target):
    forecasts, enrolment = {"target_events": {"os": [target]}}, {"planned_total": planned}
    check_suitability(trial(PATIENTS, target_trial="x", forecasts=forecasts, enrolment=enrolment))


def test_a_subgroup_is_spelt_as_loosely_as_a_column():
    study = Study(forecasts={"subgroups": ["Age", "arm"]})
    groups = forecast_groups(
        pd.DataFrame(PATIENTS.values()).drop(columns="trial").astype("str"), study
    )
    assert [each.group_by for each in groups] == ["all", "arm", "arm", "age", "age"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"forecasts": {"cut_points": {"age": [65]}}}, "cut_points.age would have no effect"),
        ({"forecasts": {"target_events": {"death": [5]}}}, "target_events.death"),
        ({"enrolment": {"per_month": 3}}, "need a planned_total"),
        ({"enrolment": {"planned_total": 9, "per_month": 3, "end": "2030-01-01"}}, "not both"),
    ],
)
def test_settings_that_would_do_nothing_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        Study(**settings)
