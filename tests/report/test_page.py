import re
from base64 import b64decode

import pandas as pd

from lfo_core import read_result
from lfo_core.report.page import report_files
from tests.report.by_hand import THEN, TODAY, curve, result, rows, texts


def embedded(page):
    return [b64decode(svg) for svg in re.findall(r'base64,([^"]+)', page)]


def test_every_figure_is_a_file_and_says_that_its_fit_did_not_converge(hurried):
    files = read_result(hurried.folder).files
    figures = {name: svg for name, svg in files.items() if name.endswith(".svg")}
    assert {
        "figures/km_bent_2024-02-01.svg",
        "figures/elpd_by_cutoff.svg",
        "figures/elpd_by_horizon.svg",
        "figures/calibration.svg",
        "patients/swimmer_2024-02-01.svg",
    } <= set(figures)
    assert [
        name for name, svg in figures.items() if "NOT CONVERGED" not in " ".join(texts(svg))
    ] == []
    for page in ("report.html", "patients/report.html"):
        assert set() < set(embedded(files[page].decode())) <= set(figures.values())


def test_only_the_patients_folder_names_a_patient(hurried):
    files, ids = read_result(hurried.folder).files, "|".join(hurried.cut.patients["patient_id"])
    drawn = [name for name in files if name.endswith((".svg", ".html"))]
    naming = {name for name in drawn if re.search(ids, files[name].decode())}
    assert naming == {name for name in drawn if name.startswith("patients/")}


def test_the_page_opens_with_its_verdict_and_cautions_and_has_no_p_value(hurried):
    page = (hurried.folder / "report.html").read_text()
    order = ["90 days ahead, ", "bent did not converge", "Median OS", "Forecast scores"]
    assert sorted(order, key=page.index) == order
    assert not re.search(r"p.value", re.sub(r'base64,[^"]+', "", page), re.IGNORECASE)


def test_empty_tables_of_a_blinded_study_of_another_marker_still_make_both_pages():
    settings = {"recist": False, "typical_size": 1, "detection_limit_mm": 0, "blinded": True}
    files = report_files(result(settings))
    page = files["report.html"].decode()
    assert "m is the only model. No back-test scores it." in page
    assert "RECIST" not in page
    assert set(re.findall(r'href="#(.+?)"', page)) <= set(re.findall(r'id="(.+?)"', page))
    assert "no survivor" in files["patients/report.html"].decode()


def test_the_page_says_whom_its_counts_cover():
    status = rows("status", horizon_days=90, p_death=0.5)
    page = report_files(result({"target_trial": "A"}, status=status))["report.html"].decode()
    assert "Every trial trains the models, and is counted in the table of fits" in page
    assert "is counted whether or not the trial still follows them" in page


def test_forecasts_as_issued_are_labelled_and_set_apart_from_back_tests():
    issued = {"cutoff": THEN, "model": "old", "issued_id": "first"}
    counts = {"date": [THEN, TODAY], "median": [9, 20], "lower": [9, 15], "upper": [9, 26]}
    files = report_files(
        result(
            fits=rows("fits", cutoff=[THEN, TODAY], max_rhat=1.0, min_ess_bulk=500.0),
            km=curve(cutoff=THEN),
            issued=rows(
                "issued",
                issued_id=["first", "torn"],
                band=0.8,
                shown=[True, False],
                reason=["", "damaged"],
            ),
            km_as_issued=curve("km_as_issued", same_patients=False, **issued),
            event_forecast_as_issued=rows(
                "event_forecast_as_issued", observed=[9, 31], **counts, **issued
            ),
        )
    )
    before, apart = files["report.html"].decode().split('<section class="issued">')
    assert "old forecast by 2025-06-30: 20 (15 to 26) deaths in all, " in before
    assert "and there were 31 (80% intervals)." in before
    assert "torn is not shown: damaged" in apart
    assert [
        texts(svg).count("m: back-test from 2024-12-30, for follow-up to 2025-06-30")
        for svg in embedded(before)
    ] == [1]
    titles = re.findall(r'alt="(.+?)"', apart.split("</section>")[0])
    assert [title[:9] for title in titles] == ["AS ISSUED"] * 2
    assert "PATIENTS MAY DIFFER" in titles[0]


def test_a_subgroup_s_name_stays_out_of_paths_and_in_its_figure():
    name = "../<b>größe"
    km = pd.concat([curve(), curve(group_by=name, group="< 5")])
    files = report_files(result({"forecasts": {"subgroups": [name]}}, km=km))
    assert f"OS, {name} < 5 (n = 0)" in texts(files["figures/subgroup1_m_2025-06-30.svg"])
    assert "<b>" not in files["report.html"].decode()


def test_of_three_thousand_patients_some_are_drawn_and_the_page_says_so():
    ids = [f"P{number}" for number in range(3000)]
    known = {"patient_id": ids, "enrolment_date": THEN - pd.Timedelta(days=9), "follow_up_day": 9}
    tables = {
        "snapshots": [rows("snapshots", cutoff=cutoff, **known) for cutoff in (THEN, TODAY)],
        "elpd_pointwise": [
            rows("elpd_pointwise", cutoff=THEN, patient_id=ids, horizon_days=90, elpd=-1.0)
        ],
        "patient_forecasts": [
            rows("patient_forecasts", patient_id=ids, days_ahead=days, os=0.5) for days in (0, 90)
        ],
    }
    joined = {name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()}
    page = report_files(result({"horizons_days": [90]}, **joined))["patients/report.html"].decode()
    assert "Only 60 of 3000 patients are drawn" in page
    assert "10 of 3000 survivors" in page
    assert set(re.findall(r"<td>(P\d+)", page)) == set(ids)
    assert len(page) < 1e6
