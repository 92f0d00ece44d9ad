"""Whatever should make a reader doubt the numbers, the gravest first."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from lfo_core.checks.registry import CHECKS
from lfo_core.report import events
from lfo_core.report.checks import AUDIT, in_order, when
from lfo_core.report.scores import lead_model
from lfo_core.report.wording import EVENT, counted, day, level
from lfo_core.results.result import Result
from lfo_core.scores.at_risk import YARDSTICK
from lfo_core.snapshot.data_report import CAUTIONS

_ROUGH_SCORE = 0.15
_CHECKS_NAMED = 3

Tables = dict[str, pd.DataFrame]


class Caution(NamedTuple):
    """`section` is the id of the report's section that says more."""

    section: str
    text: str


def cautions(result: Result) -> list[Caution]:
    """What touches the lead model, whose forecasts are the ones quoted, comes before the rest."""
    tables, lead = result.tables, lead_model(result)
    others = [model for model in result.study.models if model != lead]
    return [
        *_audits(tables),
        *_unconverged(tables, [lead]),
        *_data(tables),
        *_worse_than_yardstick(tables, lead),
        *_missed_counts(result, lead),
        *_flags(tables, [lead]),
        *_unscored(result),
        *_unconverged(tables, others),
        *_flags(tables, others),
        *_rough_errors(tables),
    ]


def _audits(tables: Tables) -> Iterator[Caution]:
    failed = tables["checks"].query(f"flagged and target == {AUDIT!r}")
    if len(failed):
        advice = CHECKS[failed["check"].iloc[0]].suggests
        yield Caution("checks", f"The audit fails at {when(failed['cutoff'])}. {advice}")


def _unconverged(tables: Tables, models: list[str]) -> Iterator[Caution]:
    failed = tables["fits"].query("not converged and method == 'exact' and model in @models")
    for model, fits in failed.groupby("model"):
        last = fits.iloc[-1]
        problems = f"on {day(last['cutoff'])}: " * (len(fits) > 1) + last["problems"]
        yield Caution("fits", f"{model} did not converge at {when(fits['cutoff'])} ({problems}).")


def _data(tables: Tables) -> Iterator[Caution]:
    for _, row in tables["findings"].query(f"kind in {CAUTIONS}").iterrows():
        yield Caution("data", f"{row['count']} {row['message']}.")


def _worse_than_yardstick(tables: Tables, lead: str) -> Iterator[Caution]:
    worse = tables["accuracy_comparison"].query(f"model == @lead and favours == {YARDSTICK!r}")
    if len(worse):
        where = dict.fromkeys(
            f"{row.endpoint.upper()} at {row.horizon_days} days" for row in worse.itertuples()
        )
        text = f"{lead} forecasts patients' risks worse than a Kaplan-Meier curve does"
        yield Caution("accuracy", f"{text}: {', '.join(where)}.")


def _missed_counts(result: Result, lead: str) -> Iterator[Caution]:
    """Back-tests share their events, so misses come in runs. This is a rule of thumb, no test."""
    counts = result.tables["event_forecast"].query("model == @lead")
    windows, band = events.count_back_tests(counts, result.study.horizons_days), result.study.band
    for endpoint, missed in (~events.inside(windows)).groupby(windows["endpoint"]):
        if missed.sum() > 1 and missed.mean() > min(3 * (1 - band), 1 - band / 2):
            text = f"{lead}'s {level(band)} intervals missed the number of {EVENT[endpoint]}s"
            text += f" in {missed.sum()} of {len(missed)} back-tests."
            misses = windows.loc[missed.index[missed]]
            if short := len(misses.query("observed < lower and lost_observed > lost_upper")):
                text += f" In {short} of them, more patients were lost to follow-up than forecast."
            yield Caution("events", text)


def _flags(tables: Tables, models: list[str]) -> Iterator[Caution]:
    flagged = tables["checks"].query(f"flagged and target != {AUDIT!r} and model in @models")
    for model, rows in in_order(flagged).groupby("model"):
        titles = [CHECKS[check].title for check in rows["check"].unique()]
        more = f"; and {len(titles) - _CHECKS_NAMED} more" * (len(titles) > _CHECKS_NAMED)
        text = f"{model} is flagged by {counted(len(titles), 'check')}"
        yield Caution("checks", f"{text}: {'; '.join(titles[:_CHECKS_NAMED])}{more}.")


def _unscored(result: Result) -> Iterator[Caution]:
    unscored = sorted(set(result.study.horizons_days) - set(result.tables["elpd"]["horizon_days"]))
    if result.tables["fits"]["cutoff"].nunique() == 1:
        yield Caution(
            "scores",
            "There is no cutoff before the data cutoff with enough patients and events, so "
            "nothing is scored. The [cutoffs] settings choose them.",
        )
    elif unscored:
        lengths = " or ".join(map(str, unscored))
        text = f"No window of {lengths} days is complete, so there is no total for it."
        yield Caution("scores", text)


def _rough_errors(tables: Tables) -> Iterator[Caution]:
    scores, steps = tables["elpd_pointwise"], tables["bootstrap_steps"]
    if rough := (scores["mcse"] > _ROUGH_SCORE).sum():
        text = f"{rough} of {len(scores)} pointwise scores have a Monte Carlo error above"
        yield Caution("scores", f"{text} {_ROUGH_SCORE}.")
    if shaky := (~steps["reliable"]).sum():
        yield Caution(
            "scores",
            f"{shaky} of {len(steps)} bootstrap reweightings have too high a Pareto k at every "
            "step. They are kept, so standard errors may be off.",
        )
