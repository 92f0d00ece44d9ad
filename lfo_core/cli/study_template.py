"""The study.toml that `lfo init` writes. Every line is a comment, so a guess changes nothing."""

import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from lfo_core.errors import InputError
from lfo_core.records.cdisc.records import CODES, gather_records, named_assessors
from lfo_core.records.columns import Layout
from lfo_core.records.files import File
from lfo_core.records.findings import Findings
from lfo_core.records.input_settings import InputSettings, Standard
from lfo_core.records.problems import Problems, listing
from lfo_core.records.table import Table
from lfo_core.records.table_files import (
    find_standard,
    needed_layouts,
    read_table,
    standards_present,
)
from lfo_core.study import Study

_GUESSES = {
    "patient_id": r"subj|patient|^pat|^pt|^id$",
    "enrolment_date": r"rand|enrol|entry|start|inclu",
    "death_date": r"death|dth|died|^dod$",
    "last_known_alive_date": r"alive|contact|lstalv",
    "progression_date": r"(prog|^pd).*d(at|t)|date.*prog",
    "trial": r"study|trial",
    "arm": r"arm|treat|trt|group",
    "site": r"site|cent(er|re)",
    "visit_date": r"date|dt",
    "sld_mm": r"sld|sum|size|diam",
    "sld_incomplete": r"incompl",
    "non_target_progression": r"new.?les|non.?target.*(prog|pd)",
    "target_response": r"^target.*resp|^trgresp",
}
_DEFAULTS = {
    "horizons_days": "How far past each cutoff to score.",
    "cutoffs.every_days": "The spacing of the cutoffs at which the models are refitted.",
    "cutoffs.min_patients": "The first cutoff needs this many patients with a follow-up SLD,",
    "cutoffs.min_events": "and this many who have progressed or died.",
    "forecasts.subgroups": "Columns of the patients table to split curves by, each in quotes.",
    "forecasts.landmark_days": "Days since enrolment at which to forecast OS and PFS rates.",
    "reporting_lag_days": "A window counts if it ends this long before the data cutoff.",
    "death_follow_up": 'Or "registry", if deaths are reported whatever the last contact.',
    "detection_limit_mm": "Smaller SLDs are only known to be small.",
    "baseline_window_days": "How long after enrolment a first scan may be the baseline.",
    "blinded": "true drops the arm on reading.",
    "exclude_patients": "Ids to leave out, each in quotes.",
    "method": 'Or "psis", to refit only where reweighting fails.',
    "seed": "Fixes every random number.",
}


def study_template(files: list[File], settings: InputSettings) -> str:
    present = standards_present(files)
    several = len(present) > 1 and settings.standard is None
    standard = present[0] if several else find_standard(files, settings)
    layouts, tables = needed_layouts(files, standard), dict[str, Table]()
    for layout in layouts:
        # Why a table cannot be read is told when the cut is validated.
        with suppress(InputError):
            tables[layout.name] = read_table(files, _lenient(layout), settings)
    sections = [
        _prose("Settings for lfo. To use one, remove the # in front of it."),
        _spelling(standard, present),
        *(_columns(layout, tables[layout.name]) for layout in layouts if layout.name in tables),
        _reads(tables, settings) if standard != "plain" and len(tables) == len(layouts) else (),
        _defaults(),
        _plans(),
        _models(),
    ]
    return "\n\n".join(filter(None, map("\n".join, sections))) + "\n"


def _lenient(layout: Layout) -> Layout:
    variables = {name: layout.headings_of(name) for name in layout.known}
    return replace(layout, required=(), optional=layout.known, variables=variables)


def _spelling(standard: Standard, present: list[Standard]) -> Iterator[str]:
    if len(present) > 1:
        yield from _prose(f"The folder holds {' and '.join(present)} tables. Choose one standard.")
        yield _setting("input.standard", standard)
    yield from _prose("Needed only where the files leave it open, and lfo validate then says so.")
    yield _setting("input.size_unit", "mm", 'or "cm"')
    yield _setting("input.date_order", "day_first", 'or "month_first", "year_first"')
    yield _setting("input.decimal_mark", ".", 'or ","')
    yield _setting("input.encoding", InputSettings().encoding, 'or "windows-1252"')


def _columns(layout: Layout, table: Table) -> Iterator[str]:
    others = [headings[0] for name, headings in table.headings.items() if name not in layout.known]
    lines = []
    for name in layout.known:
        key = f"input.columns.{layout.name}.{name}"
        if name in table.headings:
            first, *rest = table.headings[name]
            # Of CDISC's variables, only the dates and the arm are a matter of choice.
            if not layout.variables or (layout.keeps_others and re.search("_date|arm", name)):
                lines.append(
                    _setting(
                        key,
                        first,
                        "found" + f"; only while unset, else {listing(rest)}" * bool(rest),
                    )
                )
        elif name in layout.required or (name in _GUESSES and not layout.variables):
            guess = next((h for h in others if re.search(_GUESSES.get(name, "^$"), h, re.I)), "")
            others = [heading for heading in others if heading != guess]
            need = "REQUIRED" if name in layout.required else "optional"
            lines.append(_setting(key, guess, f"{need}; a guess" if guess else need))
    if lines:
        rest_is = f" Its other columns: {listing(others)}." if others else ""
        yield from _prose(f"The headings in {table.source}.{rest_is}")
        yield from lines


def _reads(tables: dict[str, Table], settings: InputSettings) -> Iterator[str]:
    _, *tumour = tables.items()
    rows = gather_records(dict(tumour), settings, Problems(), Findings()).rows
    assessors = sorted({*named_assessors(rows["assessor"]).unique()} - {""})
    readers = sorted({*rows["reader"].unique()} - {""})
    yield from _prose(f"Whose reads to use. The cut names {listing(assessors) or 'nobody'}.")
    yield _setting("input.assessor", settings.assessor)
    if readers:
        yield from _prose(f"One reader in place of the accepted reads: {listing(readers)}.")
        yield _setting("input.reader", readers[0])
    yield from _prose("The codes (--TESTCD or PARAMCD) of each kind of record.")
    yield from (_setting(f"input.codes.{kind}", codes) for kind, codes in CODES.items())


def _defaults() -> Iterator[str]:
    for key, meaning in _DEFAULTS.items():
        yield from _prose(meaning)
        yield _setting(key, reduce(getattr, key.split("."), Study()))


def _plans() -> Iterator[str]:
    # Behind a space, since removing the # from every line must leave the defaults.
    yield "# To forecast the date of an analysis, and to count patients yet to enrol, write such as"
    yield "#   forecasts.target_events = { os = [210], pfs = [180] }"
    yield "#   enrolment.planned_total = 400"


def _models() -> Iterator[str]:
    yield from _prose("The default model. Add others under names of your own to compare them.")
    for name, model in Study().models.items():
        yield _setting(f"models.{name}.curve", model.curve)


def _setting(key: str, value: object, remark: str = "") -> str:
    # JSON's strings and lists are TOML's, bar that DEL must be escaped.
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    return f"#{key} = {text}" + f"  # {_printable(remark)}" * bool(remark)


def _prose(text: str) -> list[str]:
    return textwrap.wrap(_printable(text), 100, initial_indent="# ", subsequent_indent="# ")


def _printable(text: str) -> str:
    """A line break in a heading must not end a comment."""
    return "".join(character if character.isprintable() else " " for character in text)
