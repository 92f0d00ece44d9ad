import hashlib
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lfo_core import InputError, read_result, write_result
from lfo_core.results.schema import TABLES

SCORE = "model horizon_days cohort component"
# Downstream programs are written against these names.
PROMISED = {
    "patients/elpd_pointwise": "model cutoff horizon_days cohort complete patient_id elpd "
    "elpd_tumour elpd_multistate",
    "elpd": f"{SCORE} elpd se",
    "elpd_by_cutoff": f"{SCORE} elpd se cutoff n_patients",
    "comparison": f"{SCORE} versus elpd_diff se_diff",
    "posterior": "model cutoff parameter mean sd rhat ess_bulk ess_tail",
    "fits": "model cutoff method pareto_k divergences cpu_seconds converged",
    "km": "model cutoff endpoint group_by group day predicted lower upper observed_then "
    "observed_later",
    "recist_confusion": "model horizon_days observed predicted mean lower upper",
    "event_forecast": "model cutoff endpoint date median lower upper observed",
    "checks": "model cutoff check target group observed tail_area mcse flagged",
}


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.mark.parametrize(("name", "columns"), PROMISED.items())
def test_tables_have_their_columns_and_say_that_their_fits_did_not_converge(hurried, name, columns):
    table = pq.read_table(hurried.folder / f"{name}.parquet")
    assert {*columns.split(), "study", "data_cutoff", "result_id"} <= set(table.column_names)
    assert table.schema.field("data_cutoff").type == pa.date32()
    assert table["converged"].unique().to_pylist() == [False]


def test_each_key_identifies_a_row(hurried):
    for name, rows in hurried.result.tables.items():
        assert not rows.duplicated(list(TABLES[name].key)).any(), name


def test_the_manifest_has_the_checksum_of_every_file(hurried):
    written = files(hurried.folder)
    manifest = json.loads(written.pop("manifest.json"))
    assert manifest["checksums"] == {n: hashlib.sha256(b).hexdigest() for n, b in written.items()}
    assert manifest["fits"] == {"computed": 6, "reused": 0}


def test_patients_are_named_only_under_patients(hurried):
    naming = set()
    for name, content in files(hurried.folder).items():
        if name.endswith(".parquet"):
            content = str(pq.read_table(hurried.folder / name).to_pydict()).encode()
        if b"S0000" in content or b"S99999" in content:
            naming.add(name.split("/")[0])
    assert naming == {"patients"}


def test_a_write_that_was_cut_short_does_not_block_the_next(hurried, tmp_path):
    stored = read_result(hurried.folder)
    (tmp_path / "report.html").mkdir()
    with pytest.raises(IsADirectoryError):
        write_result(stored, tmp_path)
    (tmp_path / "report.html").rmdir()
    write_result(stored, tmp_path)
    assert files(tmp_path) == files(hurried.folder)


def test_an_earlier_result_is_replaced_and_other_files_are_never_touched(hurried, tmp_path):
    (tmp_path / "manifest.json").write_text('{"checksums": {"old.svg": ""}}')
    (tmp_path / "old.svg").touch()
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match=r"thesis\.txt"):
        write_result(hurried.result, tmp_path)
    assert len(files(tmp_path)) == 3
    (tmp_path / "thesis.txt").unlink()
    write_result(hurried.result, tmp_path)
    assert files(tmp_path) == files(hurried.folder)
