"""Do forecasts cover what then happens, and are predicted classes calibrated, under the true model?

Each small trial is fitted while it is still enrolling, and forecast a year ahead. Errors are
clustered by trial. Delete FOLDER/rows to judge changed forecasts on the same fits.
--true-parameters puts the truth in the posterior's place, which tells a fault in the forecasts
from the error of estimating many parameters in so small a trial.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.family import FAMILY
from benchmarks.scoring import kept, with_settings
from benchmarks.trials import START, simulate_trial, theta_of
from lfo_core import Cut, take_snapshot
from lfo_core.fit.refit import Fit, refit
from lfo_core.forecasts.enrolment import first_enrolled
from lfo_core.forecasts.events import counts_by_day, nth_days, real_event_days, simulated_events
from lfo_core.forecasts.histories import Forecast, forecast
from lfo_core.forecasts.overlays import overlays
from lfo_core.forecasts.responses import RESPONSES, STATUSES, real_responders, simulated_responders
from lfo_core.forecasts.scan_classes import scan_classes
from lfo_core.forecasts.status import status_at
from lfo_core.forecasts.subgroups import forecast_groups
from lfo_core.scores.marginal import redrawn_effects
from lfo_core.snapshot.clocks import Snapshot, scored_part
from lfo_core.store.folder import FolderStore

MODEL = FAMILY["stein_fojo"]
PLANNED, DAYS_BETWEEN_PATIENTS, CUTOFF_DAY, HORIZON = 60, 8, 360, 365
CUTOFF = START + timedelta(CUTOFF_DAY)
# The share who are due to stop imaging, of whom some progress or die first.
SCENARIOS = {"scanned": 0.0, "stopping": 0.27}
PLANS = {
    "those enrolled": {},
    "planned total": {"planned_total": PLANNED},
    "planned rate": {"planned_total": PLANNED, "per_month": 365.25 / 12 / DAYS_BETWEEN_PATIENTS},
}
BAND, MOST_ERRORS, TRUE_DRAWS = 0.9, 3, 400
BINS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]

# A name, and for some cases what happened and what was forecast.
Measure = tuple[str, NDArray, NDArray | float]


def simulated(scenario: str, seed: int) -> Cut:
    seed += 10_000 * list(SCENARIOS).index(scenario)
    rng = np.random.default_rng([seed, 1])
    days = rng.exponential(DAYS_BETWEEN_PATIENTS, PLANNED).cumsum().astype(int)
    arms, last_day = ("control", "treatment"), CUTOFF_DAY + HORIZON
    patients = [(int(day), {"arm": arms[n % 2]}) for n, day in enumerate(days[days <= last_day])]
    stopping = np.flatnonzero(rng.random(PLANNED) < SCENARIOS[scenario])
    return simulate_trial(
        MODEL.truth,
        patients,
        last_day,
        seed,
        most_scans={int(number): int(rng.integers(1, 5)) for number in stopping},
        models={"true": MODEL.settings},
        horizons_days=[HORIZON],
        reporting_lag_days=0,
    )


def coverage(name: str, draws: NDArray, observed: NDArray) -> Measure:
    """The chance that each observed value is inside the band, if its ties are put in random order.

    Where nine draws in ten agree that is close to 90% by itself, so such cases are left out.
    """
    draws, observed = draws.reshape(len(draws), -1).round(9), np.ravel(observed).round(9)
    below, up_to = (draws < observed).mean(axis=0), (draws <= observed).mean(axis=0)
    low, high = (1 - BAND) / 2, (1 + BAND) / 2
    tied = up_to - below
    inside = ((below > low) & (below <= high)).astype(float)
    np.divide(up_to.clip(low, high) - below.clip(low, high), tied, out=inside, where=tied > 0)
    lower, upper = np.quantile(draws, [low, high], axis=0, method="inverted_cdf")
    return f"coverage: {name}", inside[lower < upper], BAND


def curves(now: Snapshot, ahead: Forecast, later: Snapshot, cut: Cut) -> Iterator[Measure]:
    groups = forecast_groups(now.covariates, cut.study)
    for each in overlays(now, ahead.censored, later, groups):
        name = f"{each.endpoint.upper()}, {'by arm' if each.group.group_by == 'arm' else 'all'}"
        days, real = np.flatnonzero(each.simulated.known.mean(axis=0) >= 0.5), each.real["later"]
        yield coverage(f"curve of {name}", each.simulated.survival[:, days], real.survival[days])
        yield coverage(
            f"median {each.endpoint.upper()}", each.simulated.median_day, real.median_day
        )
    rates = simulated_responders(now, ahead, cut.study).mean(axis=1)
    yield coverage("response rate", rates, real_responders(now, later, cut.study).mean())


def events(
    fit: Fit, now: Snapshot, ahead: Forecast, today: Snapshot, cut: Cut
) -> Iterator[Measure]:
    for plan, enrolment in PLANS.items():
        study = with_settings(cut, enrolment=enrolment).study
        for endpoint, (days, *_) in simulated_events(fit, now, ahead, CUTOFF, study).items():
            name = f"{endpoint.upper()} events, {plan}"
            real = real_event_days(first_enrolled(today, days.shape[1]), endpoint, HORIZON)
            counts = (counts_by_day(each, HORIZON) for each in (days, real[None]))
            yield coverage(f"count of {name}", *counts)
            # Whatever comes after the year's end is one tie.
            targets = np.arange(1, days.shape[1] + 1)
            dates = (
                nth_days(np.sort(each), targets).clip(max=HORIZON + 1) for each in (days, real)
            )
            yield coverage(f"date of N {name}", *dates)


def calibration(name: str, rows: pd.DataFrame, classes: tuple[str, ...]) -> Iterator[Measure]:
    chances = rows[[f"p_{each.lower()}" for each in classes]].to_numpy()
    happened = rows[["observed"]].to_numpy() == np.array(classes)
    for each, *columns in zip(classes, happened.T, chances.T, strict=True):
        yield f"{name}: {each}", *columns
    bins = np.digitize(chances, BINS[1:-1])
    for number in np.unique(bins):
        label = f"{name}: chances {BINS[number]} to {BINS[number + 1]}"
        yield label, happened[bins == number], chances[bins == number]


def at_the_truth(fit: Fit, now: Snapshot, cut: Cut, store: FolderStore) -> Fit:
    theta = np.tile(theta_of(fit.population, MODEL.truth.values), (TRUE_DRAWS, 1))
    fit = replace(
        fit, key=f"{fit.key}/true", theta=theta, weights=np.full(TRUE_DRAWS, 1 / TRUE_DRAWS)
    )
    limit = cut.study.detection_limit_mm
    return replace(fit, effects=redrawn_effects(fit, now, fit.effects[:TRUE_DRAWS], limit, store))


def trial_rows(folder: Path, scenario: str, true_parameters: bool, seed: int) -> pd.DataFrame:
    cut = simulated(scenario, seed)
    now, today, study = take_snapshot(cut, CUTOFF), take_snapshot(cut, cut.data_cutoff), cut.study
    fit = refit(now, study.models["true"], study, FolderStore(folder))
    if true_parameters:
        fit = at_the_truth(fit, now, cut, FolderStore(folder))
    ahead, end = forecast(fit, now, study, HORIZON), scored_part(now, today)
    measures = [
        *curves(now, ahead, today.select(now.patients.index), cut),
        *events(fit, now, ahead, today, cut),
        *calibration("scan", scan_classes(fit, now, {HORIZON: end}, study)[0], RESPONSES),
        *calibration("status", status_at(fit, now, ahead, HORIZON, end, study)[0], STATUSES),
    ]
    rows = [
        (name, seen.size, seen.sum(), np.broadcast_to(expected, seen.shape).sum())
        for name, seen, expected in measures
    ]
    patients = today.patients
    overdue = patients["follow_up_day"] - patients["last_visit_day"] > 49
    return pd.DataFrame(rows, columns=["measure", "n", "observed", "expected"]).assign(
        trial=seed,
        patients=len(now.patients),
        converged=not fit.diagnostics.problems,
        seen_to_stop=(overdue & patients["progression_day"].isna()).mean(),
    )


def verdicts(rows: pd.DataFrame) -> pd.DataFrame:
    """Each measure's rates over all cases, and the error of their gap, which is a ratio."""
    by_trial = rows.groupby(["measure", "trial"])[["n", "observed", "expected"]].sum()
    totals, n_trials = by_trial.groupby("measure").sum(), rows["trial"].nunique()
    rates = totals[["observed", "expected"]].div(totals["n"], axis=0)
    gap = rates["observed"] - rates["expected"]
    residuals = by_trial["observed"] - by_trial["expected"] - by_trial["n"] * gap
    error = (
        np.sqrt((residuals**2).groupby("measure").sum() * n_trials / (n_trials - 1)) / totals["n"]
    )
    return rates.assign(error=error, errors_off=gap / error, cases=totals["n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--true-parameters", action="store_true")
    options, missed = parser.parse_args(), []
    saved = options.folder / "rows" / ("true" if options.true_parameters else "")
    for scenario in SCENARIOS:
        trial = partial(trial_rows, options.folder, scenario, options.true_parameters)
        rows = pd.concat(
            kept(saved / f"{scenario}_{seed}.parquet", partial(trial, seed))
            for seed in range(options.trials)
        )
        each = rows.drop_duplicates("trial")
        print(
            f"\n{scenario}: {len(each)} trials of {each['patients'].mean():.0f} patients, "
            f"{each['converged'].sum()} converged; {each['seen_to_stop'].mean():.1%} of patients "
            "were seen to stop imaging"
        )
        table = verdicts(rows)
        print(table.round(4).to_string())
        missed += [f"{scenario}, {m}" for m in table.index[table["errors_off"].abs() > MOST_ERRORS]]
    if missed:
        raise SystemExit("Over three errors off:\n" + "\n".join(missed))


if __name__ == "__main__":
    main()
