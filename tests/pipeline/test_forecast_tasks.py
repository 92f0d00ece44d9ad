"""No record after a cutoff changes a forecast made at it, and every table follows the weights."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from lfo_core import take_snapshot
from lfo_core.pipeline.forecast_tasks import Hindsight, confusion_rows, forecast_rows, observed_rows
from lfo_core.pipeline.tasks import Resamples, bootstrap_strata
from lfo_core.results.schema import TABLES
from lfo_core.snapshot.clocks import scored_part
from tests.forecasts.by_hand import certain_fit, controls
from tests.trials import on, trial, with_settings

CUTOFF = pd.Timestamp("2024-02-01")
HINDSIGHT = {"observed", "observed_later", "at_risk_later", "weight", "days", "event"}


@pytest.fixture(scope="module")
def cut(small):
    ages = (40 + np.arange(60)).astype(str)
    return with_settings(
        replace(small.cut, patients=small.cut.patients.assign(age=pd.Series(ages, dtype="str"))),
        forecasts={"subgroups": ["age"]},
        enrolment={"planned_total": 70},
    )


def rows_of(small, cut, weights=None):
    """The draws are of a later fit, which is the same whatever `cut` holds."""
    cutoff, kept = CUTOFF.date(), slice(0, 60)
    now = take_snapshot(cut, cutoff)
    effects = small.fit.effects[kept, small.now.patients.index.get_indexer(now.patients.index)]
    weights = np.full(60, 1 / 60) if weights is None else weights
    fit = replace(small.fit, theta=small.fit.theta[kept], effects=effects, weights=weights)
    ends = {90: scored_part(now, take_snapshot(cut, cutoff + timedelta(90)))}
    today, days_left = take_snapshot(cut, cut.data_cutoff), (cut.data_cutoff - cutoff).days
    tables, _ = forecast_rows(fit, now, cutoff, Hindsight(today, days_left, ends), cut.study)
    return tables | {"groups": observed_rows({cutoff: now}, cut.study)["groups"]}


def forecast_part(name, rows):
    rows = rows.dropna(subset="predicted") if name == "km" else rows
    return rows.drop(columns=HINDSIGHT & {*rows}).reset_index(drop=True)


def test_another_future_changes_what_was_observed_and_no_forecast(small, cut):
    patients, visits = cut.patients.copy(), cut.visits.copy()
    later = patients["enrolment_date"] > CUTOFF
    patients.loc[later, ["age", "arm"]] = ["20", "a third"]
    patients.loc[~(patients["death_date"] <= CUTOFF), "death_date"] = pd.Timestamp("2025-01-01")
    visits.loc[visits["visit_date"] > CUTOFF, "sld_mm"] = 1.5
    visits = visits[(visits["visit_date"] <= CUTOFF) | (visits.index % 2 == 0)]
    other = replace(cut, patients=patients[~later | (patients.index % 2 == 0)], visits=visits)
    real, altered = rows_of(small, cut), rows_of(small, other)
    assert set(real["km"]["group_by"]) == {"all", "arm", "age"}
    for name in real.keys() - {"recist_scans"}:
        parts = (forecast_part(name, tables[name]) for tables in (real, altered))
        pd.testing.assert_frame_equal(*parts, check_exact=True, obj=name)
        assert real[name].equals(altered[name]) == (name in ("groups", "patient_forecasts")), name


def test_a_scan_s_prediction_sees_the_dates_of_later_scans_and_no_size(small, cut):
    visits = cut.visits.copy()
    is_last = ~visits["patient_id"].duplicated(keep="last")
    visits.loc[is_last & (visits["visit_date"] > CUTOFF), "sld_mm"] = 1.5
    real, altered = (rows_of(small, c)["recist_scans"] for c in (cut, replace(cut, visits=visits)))
    assert not real["observed"].equals(altered["observed"])
    pd.testing.assert_frame_equal(*(forecast_part("", rows) for rows in (real, altered)))


def test_all_the_weight_on_one_draw_makes_every_forecast_certain(small, cut):
    tables = rows_of(small, cut, np.eye(60)[3])
    for name in ("km", "forecast_summary", "event_forecast", "event_dates"):
        assert tables[name]["lower"].equals(tables[name]["upper"]), name
    for name in ("status", "recist_scans", "patient_forecasts"):
        assert set(tables[name].filter(regex="^(p_|os$|pfs$)").stack()) == {0, 1}, name


def test_without_recist_there_are_no_classes(small, cut):
    tables = rows_of(small, with_settings(cut, recist=False))
    assert not {"status", "recist_scans"} & tables.keys()
    assert set(tables["forecast_summary"]["endpoint"]) == {"os", "pfs"}


@pytest.mark.parametrize(("death", "n_unread"), [(10, []), (70, [1] * 16)])
def test_a_trial_with_nobody_left_to_scan_still_has_its_tables(small, death, n_unread):
    cut = trial(controls(a={"scans": {0: 50, death - 1: None}, "death": death}))
    now, today = take_snapshot(cut, on(50)), take_snapshot(cut, on(140))
    hindsight = Hindsight(today, 90, {90: today}) if n_unread else Hindsight(now, 0, {})
    fit = certain_fit(small.fit, [[50]] * 2)
    tables, tallies = forecast_rows(fit, now, on(50), hindsight, cut.study)
    tables |= confusion_rows([tallies], Resamples(bootstrap_strata(cut), 1, range(20)), 0.9)
    assert tables["event_forecast"]["median"].iloc[0] == (death < 50)
    assert list(tables.get("recist_confusion", {}).get("n_unread", [])) == n_unread


def test_the_matrices_add_up_the_patients_rows_of_complete_windows(hurried):
    tables = hurried.result.tables
    scans = tables["recist_scans"]
    assert scans.groupby("cutoff")["days_ahead"].max().le([365, 90]).all()
    counted = {
        "recist_confusion": pd.concat(
            scans[scans["days_ahead"] <= days].assign(horizon_days=days) for days in (90, 365)
        ).query("horizon_days == 90 or cutoff == @CUTOFF"),
        "status_confusion": tables["status"].dropna(subset="observed"),
    }
    for name, rows in counted.items():
        cells = tables[name].set_index(list(TABLES[name].key))
        sums = rows.groupby(["model", "horizon_days", "observed"])["p_pd"].sum()
        assert list(cells["mean"].xs("PD", level="predicted")[sums.index]) == pytest.approx(
            list(sums)
        )
        assert list(cells["n_cutoffs"].groupby("horizon_days").max()) == [2, 1]
        assert not cells["converged"].any()
