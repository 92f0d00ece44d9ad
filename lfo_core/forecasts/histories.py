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


class Forecast(NamedTuple):
    """What becomes of each patient, and as much of it as the trial's follow-up would see.

    `scans` are those still to come, which go on after a loss to follow-up.
    """

    uncensored: Outcomes
    censored: Outcomes
    scans: Scans


def forecast(fit: Fit, snapshot: Snapshot, study: Study, days_ahead: int) -> Forecast:
    """Continue each survivor from where that patient's own clocks end, to the cutoff plus
    `days_ahead`. The dead keep their real history, and so do the lost once it is censored.
    """
    patients, seed = snapshot.patients, derive_seed(fit.seed, "forecast")
    alive, lost = patients["death_day"].isna().to_numpy(), is_lost(snapshot).to_numpy()
    known = Outcomes.of(patients)
    trials, scans = Outcomes(*(np.tile(days, (len(fit.theta), 1)) for days in known)), []
    # The lost need a risk too: one who turns up again is scored.
    for which, own_seed in ((alive & ~lost, seed), (lost, derive_seed(seed, "lost"))):
        start = patients[which].assign(end_day=patients["cutoff_day"][which] + days_ahead)
        continued, to_come, _ = simulate(
            fit.population,
            fit.theta,
            snapshot,
            study,
            start,
            own_seed,
            effects=fit.effects[:, which],
            keep_scans=True,
        )
        for days, own_days in zip(trials, continued, strict=True):
            days[:, which] = own_days
        position = np.flatnonzero(which).astype(np.int32)
        scans.append(to_come._replace(patient=position[to_come.patient]))
    followed_for = np.where(lost, 0, lost_after(snapshot, len(fit.theta), seed))
    censored = trials.censored_at(known.follow_up_day + followed_for)
    return Forecast(trials, censored, Scans.joined(scans))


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
