import pandas as pd
import psutil
import pytest

from lfo_core import evaluate
from lfo_core.pipeline.cluster import dask_client
from lfo_core.pipeline.tasks import Resamples, bootstrap_strata
from lfo_core.results.forecast_schema import FORECAST_TABLES
from lfo_core.scores.accuracy_tables import ACCURACY_TABLES
from lfo_core.scores.at_risk import YARDSTICK
from tests.trials import with_settings


def test_every_model_and_cutoff_is_fitted_and_late_windows_stay_out_of_totals(hurried):
    tables = hurried.result.tables
    assert len(tables["fits"]) == 2 * 3
    pointwise = tables["elpd_pointwise"]
    is_late = (pointwise["cutoff"] == "2024-12-01") & (pointwise["horizon_days"] == 365)
    assert is_late.any()
    assert list(pointwise["complete"]) == list(~is_late)
    key = ["model", "horizon_days", "cohort"]
    sums = pointwise[~is_late].groupby(key)["elpd"].sum()
    totals = tables["elpd"].query("component == 'total'").set_index(key)
    pd.testing.assert_series_equal(totals["elpd"], sums)


def test_every_replicate_is_published_and_gives_the_standard_errors(hurried):
    tables, key = hurried.result.tables, ["horizon_days", "cohort", "component"]
    assert len(tables["bootstrap_steps"]) == 2 * 2 * 300
    replicates = tables["bootstrap"].pivot_table("elpd", [*key, "replicate"], "model")
    paired = (replicates["bent"] - replicates["straight"]).groupby(key)
    assert set(paired.size()) == {300}
    rows = tables["comparison"].query("model == 'bent'").set_index(key)
    pd.testing.assert_series_equal(rows["se_diff"], paired.std(), check_names=False)
    # One resample serves both models, so most of their uncertainty cancels.
    alone = tables["elpd"].query("model == 'bent'").set_index(key)["se"]
    assert (rows["se_diff"] < 0.7 * alone).loc[:, :, "total"].all()


def test_risks_cover_the_enrolled_cohort_of_complete_windows(hurried):
    tables, key = hurried.result.tables, ["model", "cutoff", "horizon_days", "patient_id"]
    scored = tables["elpd_pointwise"].query("complete and cohort == 'enrolled'")
    risks = tables["risks"].query("endpoint == 'os' and model != @YARDSTICK")
    assert risks[key].to_numpy().tolist() == scored[key].to_numpy().tolist()
    for name in ("risks", *ACCURACY_TABLES):
        only_yardstick = (tables[name]["model"] == YARDSTICK) & (name != "accuracy_comparison")
        assert list(tables[name]["converged"]) == list(only_yardstick)


def test_the_brier_score_s_error_comes_from_the_shared_resample(hurried):
    tables, cut = hurried.result.tables, hurried.cut
    which = "model == 'bent' and cutoff < '2024-03-01' and horizon_days == 90 and endpoint == 'os'"
    risks = tables["risks"].query(which)
    assert (risks["event"] | (risks["days"] == 90)).all()
    counts = Resamples(bootstrap_strata(cut), cut.study.seed, range(1, 301)).counts()
    counts = counts[risks["patient_id"]]
    brier = counts @ (risks["event"] - risks["risk"]).to_numpy() ** 2 / counts.sum(axis=1)
    row = tables["accuracy_by_cutoff"].query(f"{which} and metric == 'brier'")
    assert row["se"].item() == pytest.approx(brier.std())


def test_an_interrupted_run_resumes_to_the_same_numbers_on_a_given_scheduler(hurried):
    lost = hurried.store / hurried.result.tables["fits"]["store_key"].iloc[0]
    for file in lost.iterdir():
        file.unlink()
    other_order = with_settings(
        hurried.cut, models=dict(reversed(hurried.cut.study.models.items()))
    )
    with dask_client(1, None) as client:
        again = evaluate(other_order, store=hurried.store, scheduler=client.scheduler.address)
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [socket for process in processes for socket in process.net_connections()]
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
    assert list(again.tables["fits"]["reused"]) == [False] + [True] * 5
    names = ("elpd_pointwise", "elpd", "comparison", "posterior", "km", "checks", "bootstrap")
    for name in {*names, "risks", *ACCURACY_TABLES, *FORECAST_TABLES}:
        first, second = (r.tables[name].drop(columns="result_id") for r in (hurried.result, again))
        pd.testing.assert_frame_equal(first, second, check_exact=True)
