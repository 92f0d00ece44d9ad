from lfo_core.results.assemble import finding_tables
from tests.trials import trial


def test_a_patient_in_two_findings_of_one_kind_has_one_row():
    tables = finding_tables(trial({"a": {"trial": "x", "arm": "control"}, "b": {}}))
    lines, named = (rows.query("kind == 'missing_covariate'") for rows in tables.values())
    assert (len(lines), list(named["patient_id"])) == (2, ["b"])
