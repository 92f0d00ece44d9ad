import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

from lfo_core import InputError
from lfo_core.scores.at_risk import YARDSTICK
from tests.scores.risks_by_hand import counts, risks, tables


def of_model(table, key="metric"):
    return table[table["model"] == "m"].set_index(key)


def test_a_window_with_no_events_has_a_brier_score_and_says_why_it_has_no_auc():
    found = tables(risks([0, 0, 0], [0.1, 0.2, 0.3]))
    for name in ("accuracy", "accuracy_by_cutoff"):
        rows = of_model(found[name])
        assert rows.loc["brier", "estimate"] == pytest.approx(0.14 / 3)
        assert rows.loc["excess_risk", "estimate"] == pytest.approx(0.2)
        assert rows.loc["auc", ["estimate", "se", "lower", "upper"]].isna().all()
        assert rows["reason"].to_dict() == {"brier": "", "auc": "no events", "excess_risk": ""}
    assert set(found["accuracy_comparison"]["favours"]) == {""}
    group = of_model(found["calibration"], "risk_group").loc[1]
    assert (group["observed"], group["reason"]) == (0, "no SE: all had the same outcome")
    assert np.isnan(group["upper"])


@pytest.mark.parametrize(
    ("windows", "metric", "reason"),
    [
        ([risks([1, 1], 0.3)], "auc", "everyone had an event"),
        ([risks([1, 0], 0.3, [5, 89])], "brier", "nobody was followed to the end of the window"),
        (
            [risks([0, 0], 0.3), risks([1, 1], 0.6, cutoff=2)],
            "auc",
            "no cutoff has patients both with and without an event",
        ),
        ([risks([1, 0, 0], 0.3)], "auc", "no SE: only one patient with, or without, an event"),
        ([risks([0], 0.3), risks([1], 0.3, cutoff=2)], "brier", "no SE: only one patient"),
    ],
)
def test_whatever_is_empty_has_its_reason(windows, metric, reason):
    row = of_model(tables(*windows)["accuracy"]).loc[metric]
    assert row["reason"] == reason
    assert np.isnan(row["se"])
    assert np.isnan(row["estimate"]) != reason.startswith("no SE")


def test_totals_pair_patients_within_a_cutoff_and_leave_out_windows_with_no_estimate():
    found = tables(
        risks([0, 0, 0, 1], [0.1, 0.2, 0.4, 0.3]),
        risks([0, 1], [0.8, 0.9], cutoff=2),
        risks([0], 0.5, cutoff=3),
        risks([1, 0], 0.0, days=[5, 50], cutoff=4),
    )
    rows = of_model(found["accuracy"])
    assert rows.loc["auc", "estimate"] == pytest.approx((2 + 1) / (3 + 1))
    assert rows.loc["brier", "estimate"] == pytest.approx((0.70 + 0.65 + 0.25) / 7)
    sizes = rows[["n_cutoffs", "n_forecasts", "n_patients", "n_events"]]
    assert (list(sizes.loc["auc"]), list(sizes.loc["brier"])) == ([2, 6, 4, 2], [3, 7, 4, 2])


@pytest.fixture(scope="module")
def trial():
    rng = np.random.default_rng(2)
    risk = rng.beta(1, 2, 200)
    return rng.random(200) < risk, risk


def test_differences_are_paired_and_favour_the_better_forecast(trial):
    event, risk = trial
    found = tables(risks(event, risk, converged=False))
    pairs = of_model(found["accuracy_comparison"])
    gain = (event - risk) ** 2 - 0.25
    replicates = counts(200) @ gain / 200
    centred = replicates - replicates.mean() + gain.mean()
    expected = [gain.mean(), replicates.std(), *np.quantile(centred, [0.05, 0.95])]
    assert list(pairs.loc["brier", ["difference", "se_diff", "lower", "upper"]]) == pytest.approx(
        expected
    )
    assert pairs.loc["brier", "difference"] < 0 < pairs.loc["auc", "difference"]
    assert list(found["accuracy_comparison"]["favours"]) == ["m"] * 4
    assert not found["accuracy_comparison"]["converged"].any()
    same = tables(risks(event, risk, yardstick=risk))["accuracy_comparison"]
    assert same[["difference", "se_diff", "favours"]].to_numpy().tolist() == [[0, 0, ""]] * 4


def test_a_patient_scored_at_two_cutoffs_is_resampled_as_one(trial):
    once, twice = (tables(*(risks(*trial, cutoff=c) for c in range(n))) for n in (1, 2))
    np.testing.assert_allclose(twice["accuracy"]["se"], once["accuracy"]["se"], atol=1e-12)


def test_calibration_is_lifelines_estimate_in_each_fifth_of_risk(trial):
    event, risk = trial
    days = np.random.default_rng(3).integers(1, 250, 200).clip(max=90)
    rows = risks(event, risk, days)
    groups = tables(rows.sample(frac=1, random_state=1))["calibration"]
    expected = [
        (risk[fifth].mean(), 1 - KaplanMeierFitter().fit(days[fifth], event[fifth]).predict(90))
        for fifth in np.split(np.argsort(risk), 5)
    ]
    np.testing.assert_allclose(of_model(groups, "risk_group")[["predicted", "observed"]], expected)
    assert list(groups.loc[groups["model"] == YARDSTICK, "n_forecasts"]) == [200]


def test_models_that_forecast_for_different_patients_are_refused():
    rows = risks([0, 1, 0], 0.3)
    with pytest.raises(InputError, match="different patients"):
        tables(pd.concat([rows.iloc[:2], rows.iloc[4:]]))


def test_horizons_are_compared_on_the_cutoffs_that_they_share():
    longer = risks([1, 0], [0.6, 0.4], days=[30, 180]).assign(horizon_days=180)
    found = tables(risks([1, 0], [0.9, 0.1]), longer, risks([1, 0], [0.5, 0.5], cutoff=2))
    brier = of_model(found["accuracy"].query("metric == 'brier'"), "horizon_days")
    assert list(brier["estimate"]) == pytest.approx([(0.01 + 0.25) / 2, 0.16])
    assert list(brier["estimate_on_shared_cutoffs"]) == pytest.approx([0.01, 0.16])
