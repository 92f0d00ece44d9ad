"""All the checks of a fit, through the pipeline's own task."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from lfo_core import make_cut, simulate_cut, take_snapshot
from lfo_core.checks.dated import dated_courses
from lfo_core.checks.flags import flag_tail_areas
from lfo_core.checks.predictive import PredictiveChecks
from lfo_core.checks.registry import CHECKS, TARGETS
from lfo_core.checks.verdicts import tabulate
from lfo_core.fit.refit import fit_data
from lfo_core.forecasts.histories import replicate
from lfo_core.pipeline import check_tasks
from lfo_core.pipeline.check_tasks import check_rows, submit_checks
from lfo_core.records.simulate import TRUTH
from lfo_core.snapshot.assessments import assessments
from tests.trials import PLAIN, ROOT, on, theta_of, trial, with_settings

KEY = ["check", "target", "group_by", "group"]


def tables_of(fit, cut, cutoff, predictive=True):
    courses = dated_courses(cut, assessments(cut, cut.data_cutoff), cutoff)
    tables = check_rows(fit, take_snapshot(cut, cutoff), courses, cut.study, predictive)
    return tables | {"checks": flag_tail_areas(tables["checks"])}


def thinned(fit, every):
    weights = fit.weights[::every] / fit.weights[::every].sum()
    return replace(fit, theta=fit.theta[::every], effects=fit.effects[::every], weights=weights)


def flags(tables, target):
    return set(tables["checks"].query("flagged and target == @target")["check"])


@pytest.fixture(scope="module")
def right(small):
    return tables_of(small.fit, small.cut, small.cutoff)


def test_a_right_model_has_every_check_for_both_targets_and_no_flag(right):
    checks = right["checks"]
    assert not checks["flagged"].any()
    assert (set(checks["check"]), set(checks["target"])) == (set(CHECKS), set(TARGETS))
    new, own = (set(checks.loc[checks["target"] == name, "check"]) for name in list(TARGETS)[:2])
    assert new - own == {"training_km_os", "training_km_pfs"}
    manual = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    assert [name for name in new if f"`{name}`" not in manual] == []


def test_each_tail_area_has_the_plot_that_the_registry_names(right):
    judged = right["checks"].dropna(subset="tail_area")
    for plot in ("histogram", "curve"):
        expected = judged[[CHECKS[name].plot == plot for name in judged["check"]]]
        assert set(right[f"check_{plot}s"].groupby(KEY).groups) == set(expected.groupby(KEY).groups)
    order = ["lower_simultaneous", "lower", "median", "upper", "upper_simultaneous"]
    assert (np.diff(right["check_curves"][order]) >= 0).all()


def test_observed_values_are_the_records(right, small):
    checks = right["checks"].set_index(KEY)["observed"]
    by_arm = small.now.patients.groupby(small.now.covariates["arm"])["death_day"].count()
    assert checks["deaths", "own_patients", "arm", "control"] == by_arm["control"]
    start = right["check_curves"].query("check == 'mean_trajectory' and group == 'all' and x == 0")
    baseline = np.exp(np.log(small.now.patients["baseline_mm"]).mean())
    assert list(start["observed"]) == pytest.approx([baseline] * 2)
    widths = (start["upper"] - start["lower"]).set_axis(start["target"])
    assert widths["own_patients"] < widths["new_patients"] / 2


def test_the_training_region_check_is_the_same_without_the_others(right, small):
    alone = tables_of(small.fit, small.cut, small.cutoff, predictive=False)
    assert alone["check_histograms"].empty
    columns = [*KEY, "observed", "tail_area", "extremity"]
    assert len(alone["checks"][columns].merge(right["checks"])) == len(alone["checks"]) == 13


def test_a_wrong_population_shows_in_new_patients_alone(small):
    fit = thinned(small.fit, 4)
    wide = fit.theta + 1.2 * (np.array(fit.population.names) == "log_regrowth.mean")
    tables = tables_of(replace(fit, theta=wide), small.cut, small.cutoff)
    assert "progressions_by_day" in flags(tables, "new_patients")
    assert flags(tables, "own_patients") == set()


def test_a_subgroup_that_the_model_knows_nothing_of_is_flagged(small):
    cut = with_settings(small.cut, forecasts={"subgroups": ["frail"]})
    progressed = small.now.patients["progression_day"].dropna().index
    frail = np.where(cut.patients["patient_id"].isin(progressed), "y", "n")
    cut = replace(cut, patients=cut.patients.assign(frail=frail))
    found = tables_of(thinned(small.fit, 4), cut, small.cutoff)["checks"].query("flagged")
    assert set(found["group_by"]) == {"frail"}
    assert ("progressions", "new_patients", "frail", "n") in found.set_index(KEY).index


def test_weights_follow_their_draws_through_the_batches(small, monkeypatch):
    monkeypatch.setattr(check_tasks, "_BATCH_CELLS", 60_000)
    fit, noisy = thinned(small.fit, 4), np.arange(250) < 150
    theta = fit.theta + np.outer(noisy, np.array(fit.population.names) == "error_sd")
    for believed in (noisy, ~noisy):
        weighted = replace(fit, theta=theta, weights=believed / believed.sum())
        found = flags(tables_of(weighted, small.cut, small.cutoff), "own_patients")
        assert ("residual_spread" in found) == bool(found) == (believed is noisy)


def test_the_true_model_passes_on_3000_untidy_patients_with_bunched_scans():
    tidy, rng = simulate_cut(3000, seed=3), np.random.default_rng(1)
    visits, first = tidy.visits.copy(), ~tidy.visits["patient_id"].duplicated()
    rows = assessments(tidy, tidy.data_cutoff)
    visits.loc[(rows["declares"] & ~rows["target_progression"]).to_numpy(), "sld_mm"] = np.nan
    visits.loc[first, "visit_date"] -= pd.to_timedelta(rng.integers(28, size=3000), "D")
    visits.loc[visits["patient_id"].str.endswith("00"), "sld_mm"] = np.nan
    visits = visits[~(first & visits["patient_id"].str.endswith("7"))]
    contact = pd.Timestamp(tidy.data_cutoff) - pd.to_timedelta(rng.integers(80, size=3000), "D")
    patients = tidy.patients.assign(
        last_known_alive_date=contact.where(tidy.patients["death_date"].isna())
    )
    cut = make_cut(patients, visits, tidy.data_cutoff)
    now = take_snapshot(cut, cut.data_cutoff)
    population = fit_data(now, PLAIN, cut.study)[0]
    theta = np.tile(theta_of(population, TRUTH), (100, 1))
    checks = PredictiveChecks(now, cut.study, seed=1)
    fit = SimpleNamespace(population=population, theta=theta, seed=1)
    checks.add("new_patients", replicate(fit, now, cut.study, keep_scans=True))
    rows = tabulate(checks.verdicts(np.full(100, 0.01)))["checks"]
    assert len(rows) == 20
    assert rows["extremity"].min() > 0.1 / len(rows)


MARKER = {"recist": False, "typical_size": 0.01, "detection_limit_mm": 0, "transitions": ["death"]}
FALLING = {"scans": {0: 0.02, 30: 0.01, 70: 0.008}, "death": 90}
ODD_TRIALS = {
    "one patient, enrolled today": ({"a": {"enrolled": 100, "scans": {100: 50}}}, {}),
    "no baseline": ({"a": {"death": 0}, "b": {"scans": {40: 30}}}, {}),
    "all under the limit": (
        {str(n): {"scans": {0: 40, 40: 0, 80: 0}} for n in range(12)},
        {"detection_limit_mm": 50},
    ),
    "a marker and no scan": ({"a": {"death": 50}, "b": {}}, MARKER),
    "a marker": (dict.fromkeys("abcdefghijkl", FALLING), MARKER),
    "one trial of two": (
        {str(n): {"scans": {0: 50, 40: 40 + n}, "trial": "xy"[n % 3 > 0]} for n in range(18)},
        {"target_trial": "y"},
    ),
}


@pytest.mark.parametrize("name", ODD_TRIALS)
def test_odd_trials_give_whole_rows_or_none_even_under_the_prior(small, name):
    patients, settings = ODD_TRIALS[name]
    cut = trial(patients, 100, **settings)
    population, data = fit_data(take_snapshot(cut, on(100)), PLAIN, cut.study)
    fit = replace(thinned(small.fit, 25), population=population, data=data)
    effects = np.tile([np.log(cut.study.typical_size), 0, 0], (40, len(patients), 1))
    fit = replace(fit, theta=population.prior_draws(40, 1), effects=effects)
    tables = tables_of(fit, cut, on(100))
    judged = tables["checks"].query("target != 'records'")
    assert judged[["tail_area", "mcse", "extremity"]].stack().between(0, 1).all()
    assert not judged.duplicated(KEY).any()
    for table in ("check_curves", "check_histograms"):
        assert np.isfinite(tables[table].select_dtypes("number")).all(axis=None)
    if name == "a marker":
        assert "residual_spread" in set(judged["check"])
        assert not judged["check"].str.contains("progression").any()
    if name == "one trial of two":
        followed = tables["check_curves"].query("check == 'follow_up' and x == 0")
        assert list(followed["observed"]) == [12, 12]


def test_a_run_has_predictive_checks_at_the_data_cutoff_alone_unless_asked(hurried):
    cutoffs = hurried.result.tables["checks"].groupby("target")["cutoff"].nunique()
    assert cutoffs.to_dict() == {"new_patients": 3, "own_patients": 1, "records": 3}
    study, asked = with_settings(hurried.cut, predictive_checks="every_cutoff").study, []
    list(submit_checks(lambda *task: asked.append(task), None, None, None, study, False))
    assert asked[0][-1] is True
