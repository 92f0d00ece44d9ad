"""The headline of a result, for the report, the terminal and the service alike."""

from lfo_core.report.cautions import cautions
from lfo_core.report.scores import score_table, verdicts
from lfo_core.results.result import Result


def headline(result: Result) -> str:
    methods = result.tables["fits"]["method"]
    fits, slid = result.tables["fits"][methods == "exact"], (methods == "psis").sum()
    return (
        f"{result.study.name}, data cutoff {result.data_cutoff}: {len(fits)} fits "
        f"({fits['reused'].sum()} reused), {fits['converged'].sum()} converged."
    ) + (f" {slid} more cutoffs by reweighting." if slid else "")


def scope(result: Result) -> list[str]:
    if result.study.target_trial is None:
        return []
    return [
        f"Scores, forecasts and curves are for the trial {result.study.target_trial} alone. "
        "Every trial trains the models, and is counted in the table of fits and the data findings."
    ]


def changes(result: Result) -> list[str]:
    if result.changes is None:
        return []
    revised, settings = result.changes.revised_cutoffs, result.changes.changed_settings
    which = f"these past cutoffs: {', '.join(revised)}" if revised else "no past cutoff"
    cause = "revised records or changed settings" if settings else "revised records"
    return [
        f"Since the result {result.changes.since}, {cause} have touched {which}.",
        *([f"These settings have changed: {', '.join(settings)}."] if settings else []),
    ]


def markdown_summary(result: Result, report: str) -> str:
    scores = score_table(result)
    rows = [scores.columns, ["---"] * scores.shape[1], *scores.to_numpy()] if len(scores) else []
    table = "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)
    warnings = [f"**Caution:** {caution.text}" for caution in cautions(result)]
    return "\n\n".join(
        [
            headline(result),
            *scope(result),
            *verdicts(result),
            table,
            *warnings,
            *changes(result),
            f"`{report}`",
        ]
    )
