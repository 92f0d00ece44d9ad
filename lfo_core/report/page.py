"""The two pages and their figures, by path. Only what lies under patients/ names a patient."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from lfo_core.report import estimates, events, patients, recist, scores, wording
from lfo_core.report.accuracy import accuracy_notes, accuracy_table, yardstick_line
from lfo_core.report.cautions import cautions
from lfo_core.report.checks import check_table, flag_table, near_misses
from lfo_core.report.figures.svg import Drawing
from lfo_core.report.fits import fit_table
from lfo_core.report.gallery import MOST_CUTOFFS, MOST_ISSUES, Picture, report_pictures
from lfo_core.report.outlook import issued_line, outlook_table, target_lines
from lfo_core.report.selection import of_fit, past_cutoffs
from lfo_core.report.summary import changes, scope
from lfo_core.results.result import Result
from lfo_core.results.schema import REPORT

PATIENT_PAGE = "patients/report.html"

_TEMPLATES = Environment(
    loader=PackageLoader("lfo_core.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters["data_url"] = lambda svg: f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
_TEMPLATES.globals["words"] = wording

Context = dict[str, Any]


def report_files(result: Result) -> dict[str, bytes]:
    lead = scores.lead_model(result)
    shared = {
        "result": result,
        "lead": lead,
        "band": wording.level(result.study.band),
        "scope": scope(result),
        "today_converged": of_fit(result.tables["fits"], lead, result.data_cutoff)[
            "converged"
        ].all(),
        "past": past_cutoffs(result.tables["fits"], result.data_cutoff),
    }
    report = shared | _first_screen(result, lead) | _forecasts(result, lead) | _tests(result, lead)
    about_patients = shared | {
        "cutoffs": patients.cutoff_table(result, lead),
        "surprises": patients.surprise_table(result, lead),
        "survivors": patients.survivor_table(result, lead),
        "most_lanes": patients.MOST_LANES,
    }
    return _page(REPORT, "report.html", report, "figures", report_pictures(result, lead)) | _page(
        PATIENT_PAGE,
        "patients.html",
        about_patients,
        "patients",
        patients.patient_pictures(result, lead),
    )


def _page(
    path: str, template: str, context: Context, folder: str, pictures: Iterable[Picture]
) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    placed: dict[str, list[Drawing]] = defaultdict(list)
    for name, place, drawing in pictures:
        files[f"{folder}/{name}.svg"] = drawing.svg
        placed[place].append(drawing)
    page = _TEMPLATES.get_template(template).render(context, pictures=placed)
    return files | {path: page.encode()}


def _first_screen(result: Result, lead: str) -> Context:
    return {
        "closest_verdicts": scores.closest_verdicts(result),
        "yardstick": yardstick_line(result.tables, lead),
        "cautions": cautions(result),
        "outlook": outlook_table(result),
        "targets": target_lines(result),
        "issued_line": issued_line(result),
    }


def _forecasts(result: Result, lead: str) -> Context:
    tables, study, today = result.tables, result.study, pd.Timestamp(result.data_cutoff)

    def now(name: str) -> pd.DataFrame:
        return tables[name][tables[name]["cutoff"] == today]

    summary, counts = now("forecast_summary"), now("event_forecast")
    windows = events.count_back_tests(tables["event_forecast"], study.horizons_days)
    earlier = tables["forecast_summary"].query("model == @lead and cutoff < @today")
    return {
        "by_group": estimates.group_table(of_fit(summary, lead, today)),
        "by_model": estimates.model_table(summary),
        "by_cutoff": estimates.back_test_table(earlier),
        "most_cutoffs": MOST_CUTOFFS,
        "issues": tables["issued"],
        "most_issues": MOST_ISSUES,
        "covered": events.coverage_of(counts) if len(counts) else "",
        "counts": events.count_table(counts, study.horizons_days),
        "dates": events.date_table(now("event_dates")),
        "record": events.record_table(windows, study.band),
        "status": recist.status_table(now("status")),
    }


def _tests(result: Result, lead: str) -> Context:
    tables, checks = result.tables, result.tables["checks"]
    return {
        "verdicts": scores.verdicts(result),
        "scores": scores.score_table(result),
        "comparisons": scores.comparison_table(result),
        "steps": tables["bootstrap_steps"],
        "accuracy": accuracy_table(tables),
        "accuracy_notes": accuracy_notes(tables),
        "classes": recist.class_table(tables["recist_accuracy"].query("model == @lead")),
        "scans": tables["recist_confusion"].query("model == @lead").drop_duplicates("horizon_days"),
        "flags": flag_table(checks),
        "near_misses": near_misses(checks),
        "n_checks": checks["tail_area"].count(),
        "threshold": checks["flag_threshold"].min(),
        "checks": {
            model: check_table(of_fit(checks, model, result.data_cutoff), result.study.band)
            for model in result.study.models
        },
        "fits": fit_table(result),
        "findings": tables["findings"][["count", "message"]].set_axis(["Count", "What"], axis=1),
        "changes": changes(result),
    }
