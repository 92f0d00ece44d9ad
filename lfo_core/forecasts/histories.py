"""Simulated trials, one per posterior draw. Outcomes are draws by patients."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lfo_core.fit.refit import Fit
from lfo_core.forecasts.follow_up import is_lost
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.forecasts.simulation import Histories, Scans, lost_after, simulate
from lfo_core.hashing import derive_seed
from lfo_core.model.population import Population
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study

_SEARCH_DAYS, _SEARCH_DAYS_FOR_STATED_TARGETS = 1826, 9131
_READINGS_PER_HORIZON = 6


class Forecast(NamedTuple):
    """What becomes of each patient in the `days_searched` after the cutoff, and as much of it as
    the trial's follow-up would see: `followed` for all that time, and `censored` at each patient's
    `end_day`, which is `days_ahead` of the cutoff.

    `scans` are those to come by then, which go on after a loss to follow-up. `readings` are draws
    by the `unprogressed` survivors by `reading_days_ahead`.
    """

    uncensored: Outcomes
    followed: Outcomes
    censored: Outcomes
    scans: Scans
    unprogressed: NDArray
    readings: NDArray
    end_day: NDArray
    days_ahead: int
    days_searched: int


def search_days(study: Study) -> int:
    """How far ahead to look for a target's date."""
    stated = study.forecasts.target_events
    return max(_SEARCH_DAYS_FOR_STATED_TARGETS if stated else _SEARCH_DAYS, *study.horizons_days)


def reading_days_ahead(study: Study) -> NDArray:
    steps = np.linspace(0, max(study.horizons_days), _READINGS_PER_HORIZON + 1).astype(int)
    return np.union1d(steps, study.horizons_days)


def forecast(fit: Fit, snapshot: Snapshot, study: Study, days_ahead: int) -> Forecast:
    """Continue each survivor from where that patient's own clocks end. The dead keep their real
    history, and so do the lost once it is censored: they need a risk too, in case they turn up.
    """
    patients, seed = snapshot.patients, derive_seed(fit.seed, "forecast")
    known, cutoff_day = Outcomes.of(patients), patients["cutoff_day"].to_numpy()
    trials = Outcomes(*(np.tile(days, (len(fit.theta), 1)) for days in known))
    days_searched, end_day = max(days_ahead, search_days(study)), cutoff_day + days_ahead

    def continued(state: int, reading_days: NDArray) -> Histories:
        which = (patients["state"] == state).to_numpy()
        histories = simulate(
            fit.population,
            fit.theta,
            snapshot,
            study,
            patients[which].assign(end_day=cutoff_day[which] + days_searched),
            derive_seed(seed, state),
            effects=fit.effects[:, which],
            keep_scans=state == 0,
            scans_until=end_day[which],
            reading_days=cutoff_day[which, None] + reading_days,
        )
        for days, own_days in zip(trials, histories.outcomes, strict=True):
            days[:, which] = own_days
        return histories

    continued(1, np.empty(0))
    _, scans, readings = continued(0, reading_days_ahead(study))
    unprogressed = (patients["state"] == 0).to_numpy()
    scans = scans._replace(patient=np.flatnonzero(unprogressed).astype(np.int32)[scans.patient])
    followed_for = np.where(is_lost(snapshot), 0, lost_after(snapshot, len(fit.theta), seed))
    followed = trials.censored_at(known.follow_up_day + followed_for)
    return Forecast(
        trials,
        followed,
        followed.censored_at(end_day),
        scans,
        unprogressed,
        readings.clip(max=np.finfo(np.float32).max, out=readings).astype(np.float32),
        end_day,
        days_ahead,
        days_searched,
    )


def replicate(
    fit: Fit,
    snapshot: Snapshot,
    study: Study,
    *,
    own_effects: bool = False,
    keep_scans: bool = False,
) -> Histories:
    """The trial run again, by new patients or with these patients' `own_effects`, which must be
    those of `snapshot`.
    """
    seed = derive_seed(fit.seed, "replicate", own_effects)
    effects = fit.effects if own_effects else None
    return replay(
        fit.population, fit.theta, snapshot, study, seed, effects=effects, keep_scans=keep_scans
    )


def replay(
    population: Population,
    theta: NDArray,
    snapshot: Snapshot,
    study: Study,
    seed: int,
    reading_days: NDArray | None = None,
    *,
    effects: NDArray | None = None,
    keep_scans: bool = False,
) -> Histories:
    """Run the trial again from each patient's day 0 to the cutoff, with its losses to follow-up.

    Of a real patient's records only the enrolment date and covariates are used.
    """
    start = snapshot.patients[["cutoff_day"]].set_axis(["end_day"], axis=1)
    trials, scans, readings = simulate(
        population,
        theta,
        snapshot,
        study,
        start,
        seed,
        effects=effects,
        keep_scans=keep_scans,
        reading_days=reading_days,
    )
    lost_on = lost_after(snapshot, len(theta), seed)
    return Histories(trials.censored_at(lost_on), scans.up_to(lost_on), readings)
