"""What the commands print."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

from lfo_core.exchange.catalogue import list_cuts, list_results, list_studies
from lfo_core.pipeline.cutoffs import checked_cutoffs
from lfo_core.records.cut import Cut
from lfo_core.report.cautions import cautions
from lfo_core.report.outlook import outlook_lines
from lfo_core.report.scores import score_table, verdicts
from lfo_core.report.summary import headline, scope
from lfo_core.results.result import Result
from lfo_core.snapshot.data_report import (
    PROGRESSION_DIFFERS,
    data_report,
    progression_disagreements,
)

_PATIENTS_SHOWN = 8


@contextmanager
def progress_display() -> Iterator[Callable[[str, int, int], None]]:
    """Bars on a terminal, and plain lines in a log; both on standard error."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda stage, done, total: print(f"{stage}: {done}/{total}", file=sys.stderr)
        return
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bars = Progress("{task.description}", *columns, console=console)
    stages: dict[str, TaskID] = {}

    def update(stage: str, done: int, total: int) -> None:
        # Started late, to leave the terminal to the bars of a first install.
        bars.start()
        if stage not in stages:
            stages[stage] = bars.add_task(stage, total=total)
        bars.update(stages[stage], completed=done)

    try:
        yield update
    finally:
        bars.stop()


def run_summary(result: Result, report: Path) -> str:
    lines, scores = [headline(result), *scope(result)], score_table(result)
    if found := verdicts(result):
        lines += ["", *found]
    if len(scores):
        lines += [
            "",
            "ELPD over complete windows (higher is better):",
            scores.to_string(index=False),
        ]
    if outlook := outlook_lines(result):
        lines += ["", *outlook]
    lines += [f"\nCaution: {caution.text}" for caution in cautions(result)]
    return "\n".join([*lines, "", f"Report: {report}"])


def validation_summary(cut: Cut) -> str:
    cutoffs = checked_cutoffs(cut)
    lines = [f"{cut.name}: valid, with data cutoff {cut.data_cutoff}."]
    for finding in data_report(cut):
        lines.append(f"{finding.count:>7}  {finding.message}")
        if finding.kind == PROGRESSION_DIFFERS:
            dates = progression_disagreements(cut).astype("str").fillna("none")
            lines += [
                f"{'':>9}  patient {patient}: recorded {recorded}, from the scans {derived}"
                for patient, recorded, derived in dates.itertuples()
            ]
        elif shown := finding.patients[:_PATIENTS_SHOWN]:
            more = len(finding.patients) - len(shown)
            lines.append(
                f"{'':>9}  patients: {', '.join(shown)}" + f" and {more} more" * (more > 0)
            )
    span = f", from {cutoffs[0]} to {cutoffs[-1]}" if cutoffs else ""
    return "\n".join([*lines, f"{len(cutoffs):>7}  cutoffs to back-test{span}"])


def store_listing(store: str) -> str:
    studies = list_studies(store).fillna("-")
    return studies.to_string(index=False) if len(studies) else f"{store} has no results yet."


def study_listing(store: str, study: str) -> str:
    cuts = list_cuts(store, study).query("state != 'published'")
    results = list_results(store, study)[["result_id", "data_cutoff", "cut", "latest"]]
    results["latest"] = results["latest"].map({True: "latest", False: ""})
    lines = [results.to_string(index=False) if len(results) else f"{study} has no results yet."]
    for cut in cuts.itertuples():
        attempt = f" (attempt {cut.attempts})" if cut.attempts else ""
        lines.append(f"\n{cut.cut}: {cut.state}{attempt}. {cut.reason}".rstrip())
    return "\n".join(lines)


def spreadsheet_safe_csv(table: pd.DataFrame) -> str:
    """An id that a spreadsheet would run as a formula gets a leading apostrophe."""
    ids = table["patient_id"].str.replace(r"^([=+\-@])", r"'\1", regex=True)
    return table.assign(patient_id=ids).to_csv(index=False, lineterminator="\n")


def prior_summary(check: pd.DataFrame, band: float) -> str:
    marked = check.assign(flagged=check["flagged"].map({True: "FLAGGED", False: ""}))
    table = marked.drop(columns="cutoff").to_string(index=False, float_format="{:.3g}".format)
    return (
        f"{100 * band:g}% of trials simulated from the priors lie between lower and upper. "
        f"Observed values are as of {check['cutoff'].iloc[0].date()}.\n{table}"
    )
