"""The manual's examples and lists, against the product."""

import re
import subprocess
import tomllib
from dataclasses import replace
from textwrap import dedent

import duckdb
import pandas as pd
import pytest

from lfo_core import Study, upload_cut
from lfo_core.engine.conda import conda_prefix
from lfo_core.exchange.changes import with_provenance
from lfo_core.exchange.publish import publish
from lfo_core.model.spec import EffectSpec, HazardSpec, ModelSpec
from lfo_core.records.cdisc.records import CODES
from lfo_core.records.files import File
from lfo_core.records.input_settings import InputSettings
from lfo_core.records.study_file import read_study
from lfo_core.results.files import result_files
from lfo_core.results.schema import TABLES
from lfo_core.store.location import open_store
from tests.exchange.stand_in import begin
from tests.records.small_cut import write
from tests.trials import ROOT


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def example(name, language):
    code = re.search(f"```{language}\n(.*?)```", page(name), re.DOTALL)[1]
    return code.replace("trial-a", "trial")


@pytest.fixture(scope="module")
def two_results(hurried, tmp_path_factory):
    """The folder above a store that holds two results and the start of a third."""
    folder = tmp_path_factory.mktemp("reader")
    store = open_store(folder / "store", create=True)
    for name in ("first", "second"):
        upload_cut(write(folder / name), store.root, "trial")
        attempt = begin(store, name)
        tables = {key: rows.assign(result_id=name) for key, rows in hurried.result.tables.items()}
        study = hurried.result.study.model_copy(update={"name": "trial"})
        result = replace(hurried.result, result_id=name, tables=tables, study=study)
        publish(store, attempt.upload, result_files(with_provenance(result, attempt, store)))
    store.put("results/trial/third/elpd.parquet", (hurried.folder / "elpd.parquet").read_bytes())
    return folder


def assert_both_were_read(rows, hurried):
    assert set(rows["result_id"]) == {"first", "second"}
    assert list(rows["elpd"]) == pytest.approx(2 * list(hurried.result.tables["elpd"]["elpd"]))
    assert set(rows["data_cutoff"].astype(str)) == {"2025-06-30"}


def test_python_reads_the_latest_result(two_results, monkeypatch):
    monkeypatch.chdir(two_results)
    exec(example("results", "python"), names := {})
    assert set(names["elpd"]["result_id"]) == {"second"}


def test_duckdb_reads_two_results(two_results, hurried, monkeypatch):
    monkeypatch.chdir(two_results)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        assert_both_were_read(database.sql(example("results", "sql")).df(), hurried)


@pytest.mark.slow
def test_r_reads_two_results(two_results, hurried):
    rscript = conda_prefix({"r-arrow": "25.0.0"}) / "bin" / "Rscript"
    script = example("results", "r") + 'write.csv(elpd, "from_r.csv")'
    subprocess.run([rscript, "-e", script], cwd=two_results, check=True)
    assert_both_were_read(pd.read_csv(two_results / "from_r.csv"), hurried)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_each_table_s_key_and_columns_are_documented(table):
    pages = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("docs/*.md"))
    (row,) = (line for line in pages.splitlines() if f"| `{table.path}` |" in line)
    key, values = (re.findall(r"\w+", cell) for cell in row.split("|")[2:4])
    assert (key, set(values)) == (list(table.key), set(table.values) - {"converged"})


def test_every_setting_is_documented_and_the_example_is_valid():
    assert len(Study.model_validate(tomllib.loads(example("settings", "toml"))).models) == 2
    assert [name for name in Study.model_fields if name not in page("settings")] == []


def test_every_setting_of_a_model_is_documented_and_the_examples_are_valid():
    keys = {key for table in (ModelSpec, EffectSpec, HazardSpec) for key in table.model_fields}
    assert {key for key in keys if key not in page("models")} == {"curve_code"}
    for text in re.findall("```toml\n(.*?)```", page("models"), re.DOTALL):
        assert read_study(File("docs", text.encode()), ROOT / "examples").models
    assert dedent(example("models", "stan")) in (ROOT / "examples" / "claret.stan").read_text()


def test_every_input_setting_and_code_is_documented_and_the_examples_are_valid():
    for name in ("data", "cdisc"):
        assert Study.model_validate(tomllib.loads(example(name, "toml"))).input.columns
    assert [name for name in InputSettings.model_fields if f"`{name}" not in page("data")] == []
    words = [word for kind, codes in CODES.items() for word in (kind, *codes)]
    assert [word for word in words if f"`{word}`" not in page("cdisc")] == []
