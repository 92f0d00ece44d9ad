import hashlib
import io
import json
import shutil
from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pandas as pd
import pytest

from lfo_core import read_cut, simulate_cut
from lfo_core.errors import StoreUnreachable
from lfo_core.exchange.changes import with_provenance
from lfo_core.exchange.issued import by_standing
from lfo_core.results.schema import TABLES
from lfo_core.store.folder import FolderStore
from tests.trials import ROOT, with_settings

TODAY = date(2025, 12, 31)
V1 = ROOT / "tests" / "formats" / "v1"


def published(store, hurried, result_id, created_at="2025-07-01", without=(), cutoff="2024-02-01"):
    """One cutoff of the shared run, as if it had been that of a result of its own."""
    manifest = json.loads((hurried.folder / "manifest.json").read_bytes())
    manifest |= {"result_id": result_id, "study": "trial", "data_cutoff": cutoff, "checksums": {}}
    manifest["created_at"] = f"{created_at}T00:00:00+00:00"
    manifest["upload"] = {"cut": "cut", "uploaded_at": manifest["created_at"]}
    for name in {"km", "event_forecast", "groups", "snapshots"} - {*without}:
        path, content = TABLES[name].path, io.BytesIO()
        rows = hurried.result.tables[name]
        rows[rows["cutoff"] == cutoff].to_parquet(content)
        store.put(f"results/trial/{result_id}/{path}", content.getvalue())
        manifest["checksums"][path] = hashlib.sha256(content.getvalue()).hexdigest()
    store.put(f"results/trial/{result_id}/manifest.json", json.dumps(manifest).encode())


def laid_over(store, hurried, cut):
    upload = SimpleNamespace(study="trial", cut="today")
    attempt = SimpleNamespace(upload=upload, cut=cut, uploaded_at=TODAY, checksums={})
    return with_provenance(replace(hurried.result, data_cutoff=cut.data_cutoff), attempt, store)


def today_of(hurried):
    cut = simulate_cut(40, seed=5, data_cutoff=TODAY)
    return replace(cut, patients=cut.patients.assign(arm=hurried.cut.patients["arm"]))


@pytest.mark.parametrize("without", [(), ("groups",), ("groups", "snapshots")])
def test_unrevised_records_give_the_back_test_s_outcomes_at_the_same_follow_up(
    hurried, store, without
):
    published(store, hurried, "then", without=without)
    tables = laid_over(store, hurried, today_of(hurried)).tables
    issued, back_test = tables["km_as_issued"], tables["km"].query("cutoff <= '2024-02-01'")
    columns = ["group", "day", "lower", "observed_then", "observed_later", "at_risk_later"]
    expected = back_test[columns].reset_index(drop=True).astype({"at_risk_later": int})
    pd.testing.assert_frame_equal(issued[columns], expected)
    assert set(issued["same_patients"]) == {"snapshots" not in without}
    assert set(issued["observed_until"].dt.date) == {hurried.cut.data_cutoff}

    both = tables["event_forecast_as_issued"].merge(
        tables["event_forecast"], on=["model", "cutoff", "endpoint", "date", "median"]
    )
    assert len(both) == len(tables["event_forecast_as_issued"])
    assert (both["observed_x"] == both["observed_y"]).equals(both["observed_y"].notna())
    assert both.dropna(subset="observed_x")["date"].max().date() == TODAY


def test_patients_stay_in_the_groups_they_were_in_and_late_entries_stay_out(hurried, store):
    published(store, hurried, "then")
    cut = today_of(hurried)
    patients = cut.patients.assign(arm="renamed")
    patients.loc[0, "patient_id"] = "S00000"
    visits = cut.visits.replace({"patient_id": {"S00001": "S00000"}})
    tables = laid_over(store, hurried, replace(cut, patients=patients, visits=visits)).tables
    first = tables["km_as_issued"].query("day == 0").drop_duplicates("group").set_index("group")
    assert set(first.index) == {"all", "<script>", "$x$"}
    gone = {"all", cut.patients["arm"][0]}
    assert list(first["n_issued"] - first["at_risk_later"]) == [g in gone for g in first.index]
    assert list(first["same_patients"]) == [g not in gone for g in first.index]
    assert set(tables["event_forecast_as_issued"]["same_patients"]) == {False}


def test_a_blinded_run_does_not_show_the_arms_of_an_earlier_one(hurried, store):
    published(store, hurried, "then")
    result = laid_over(store, hurried, with_settings(today_of(hurried), blinded=True))
    assert set(result.tables["km_as_issued"]["group_by"]) == {"all"}


@pytest.mark.parametrize("damaged", ["km.parquet", "manifest.json", "patients/groups.parquet"])
def test_a_damaged_correction_is_listed_and_the_result_before_it_stands(hurried, store, damaged):
    for day, name in enumerate(["first", "second", "third"], start=1):
        published(store, hurried, name, f"2024-02-0{day}")
    published(store, hurried, "same_cutoff", cutoff="2025-06-30")
    store.put(f"results/trial/third/{damaged}", b"?")
    store.put("results/trial/same_cutoff/patients/exclusions.json", b"?")
    result = laid_over(store, hurried, hurried.cut)
    assert list(result.tables["issued"]["reason"].str.removesuffix(" (StoreError)")) == [
        "second stands for this data cutoff",
        "",
        "it is damaged or cannot be read",
    ]
    assert set(result.tables["km_as_issued"]["issued_id"]) == {"second"}
    assert result.changes.since == ("second" if damaged == "manifest.json" else "third")


def test_a_failed_request_is_not_taken_for_damage(hurried, store, monkeypatch):
    published(store, hurried, "first", "2024-02-01")
    get = type(store).get

    def failing(self, key):
        if key.endswith("km.parquet"):
            raise StoreUnreachable(key)
        return get(self, key)

    monkeypatch.setattr(type(store), "get", failing)
    with pytest.raises(StoreUnreachable):
        laid_over(store, hurried, hurried.cut)


def test_a_rerun_made_after_a_later_cut_is_not_what_was_issued():
    made = {"first": 1, "corrected": 2, "next": 3, "rerun": 4, "again": 5}
    results = [
        {"result_id": name, "data_cutoff": "21"[name != "next"], "created_at": f"2025-01-0{day}"}
        for name, day in made.items()
    ]
    order = by_standing([each for each in results if each["data_cutoff"] == "1"], results)
    assert [each["result_id"] for each in order] == ["corrected", "first", "rerun", "again"]


def test_a_result_of_the_first_release_is_laid_over(hurried, tmp_path):
    store = FolderStore(shutil.copytree(V1, tmp_path / "store"))
    cut = replace(read_cut(V1 / "incoming" / "trial" / "cut"), data_cutoff=date(2025, 8, 1))
    cut.patients.loc[4, "death_date"] = pd.Timestamp("2025-07-15")
    result = laid_over(store, hurried, cut)
    curve = (
        result.tables["km_as_issued"].query("endpoint == 'os' and group == 'all'").set_index("day")
    )
    # Four of six die by day 528, and S00005 now does on day 579.
    assert list(curve.loc[578:579, "observed_later"]) == pytest.approx([1 / 3, 1 / 6])
    assert curve.loc[0, ["n_issued", "n_patients", "same_patients"]].tolist() == [6, 6, False]
    assert curve["observed_until"].iloc[0] < curve["followed_until"].iloc[0]
    assert result.tables["event_forecast_as_issued"].empty
    assert not {"forecasts", "enrolment"} & {*result.changes.changed_settings}
