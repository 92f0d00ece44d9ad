import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from lifelines.utils import qth_survival_time

from lfo_core import take_snapshot
from lfo_core.forecasts.histories import forecast
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.forecasts.overlays import overlays
from lfo_core.forecasts.subgroups import Group
from lfo_core.forecasts.summaries import curve_summaries
from lfo_core.pipeline.forecast_tasks import curve_rows
from tests.forecasts.by_hand import certain_fit, controls
from tests.trials import on, trial


def fitted(patients, endpoint):
    event = patients["death_day"]
    if endpoint == "pfs":
        event = patients["progression_day"].fillna(event)
    return KaplanMeierFitter().fit(event.fillna(patients["follow_up_day"]), event.notna())


def test_observed_medians_and_landmarks_agree_with_lifelines(hurried):
    tables = hurried.result.tables
    summary = tables["forecast_summary"].query("model == 'bent' and endpoint != 'response'")
    members = tables["groups"].groupby(["cutoff", "group"])["patient_id"]
    known = tables["snapshots"].set_index(["cutoff", "patient_id"])
    for (cutoff, group, endpoint), rows in summary.groupby(["cutoff", "group", "endpoint"]):
        ids, today = members.get_group((cutoff, group)), rows["data_cutoff"].iloc[0]
        for when, date in {"then": cutoff, "later": today}.items():
            curve = fitted(known.loc[date].loc[ids], endpoint)
            landmarks = [
                curve.predict(day)
                if day <= curve.timeline[-1] or not curve.predict(day)
                else np.nan
                for day in (180, 365, 730)
            ]
            # A product that is exactly a half may be rounded to just over it.
            expected = [*landmarks, qth_survival_time(0.5 + 1e-12, curve.survival_function_)]
            if when == "later" and cutoff == today:
                expected = [np.nan] * 4
            assert list(rows[f"observed_{when}"]) == pytest.approx(expected, nan_ok=True)
    assert np.isinf(summary["observed_then"]).any()


def test_each_later_cutoff_s_curve_agrees_with_lifelines_and_keeps_only_its_steps(hurried):
    tables = hurried.result.tables
    known = tables["snapshots"].set_index(["cutoff", "patient_id"])
    curves = (
        tables["km_updates"].query("group == '$x$'").groupby(["cutoff", "known_at", "endpoint"])
    )
    assert len(curves) == 3 * 2
    for (cutoff, known_at, endpoint), rows in curves:
        ids = known.loc[cutoff].query("arm == '$x$'").index
        curve = fitted(known.loc[known_at].loc[ids], endpoint)
        events = curve.event_table
        assert list(rows["day"]) == sorted(
            {0, *events.query("observed > 0").index, events.index[-1]}
        )
        assert list(rows["observed"]) == pytest.approx(list(curve.predict(rows["day"])))
        assert list(rows["at_risk"]) == list(events.loc[rows["day"], "at_risk"])


def test_a_forecast_median_follows_the_weights_and_may_be_not_reached():
    now = take_snapshot(trial({"a": {}, "b": {}}), on(5))
    death = np.array([[10, np.nan], [20, 30], [np.nan, np.nan]])
    trials = Outcomes(death * np.nan, death, np.fmin(death, 50))
    overlay = next(overlays(now, trials, None, [Group("all", "all", np.ones(2, bool))]))
    rows = pd.DataFrame(curve_summaries(overlay, np.array([0.1, 0.7, 0.2]), [15, 50, 51], 0.9))
    assert rows[["lower", "predicted", "upper"]].to_numpy().tolist()[:3] == [
        [10, 20, np.inf],
        [0.5, 1, 1],
        [0, 0, 1],
    ]
    assert list(rows["share_reached"]) == pytest.approx([0.8, 1, 1, 0.7])
    assert rows["extrapolated"].all()
    unfollowed = list(curve_summaries(overlay, np.array([0.1, 0.2, 0.7]), [51], 0.9))[1]
    assert np.isnan(unfollowed["predicted"])


def test_a_response_is_any_before_progression_in_all_patients(small):
    patients = controls(
        had={"scans": {0: 100, 42: 70, 84: 100}},
        with_a_new_lesion={"scans": {0: 100, 42: (50, "new")}},
        will={"scans": {0: 100, 42: 80, 84: 75, 126: 60}},
        wont={"scans": {0: 100, 42: 80, 84: 75, 126: 70.1}},
        never_scanned={"death": 9},
    )
    cut = trial(patients, 130, scan_schedule=[{"every_days": 42}])
    now, later = take_snapshot(cut, on(100)), take_snapshot(cut, on(130))
    sizes = pd.DataFrame({"will": [69, 69, 71], "wont": [69, 71, 71]})
    sizes = sizes.reindex(columns=now.patients.index, fill_value=10)
    fit = certain_fit(small.fit, sizes.to_numpy(), [0.6, 0.3, 0.1])
    rows = curve_rows(fit, now, later, forecast(fit, now, cut.study, 30), cut.study)
    row = rows["forecast_summary"].query("endpoint == 'response'").iloc[0]
    columns = ["lower", "predicted", "upper", "observed_then", "observed_later"]
    assert list(row[columns]) == [0.2, 0.6, 0.6, 0.2, 0.4]
