"""Where each patient will be at a horizon, with PD carried forward and death as a class."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.fit.refit import Fit
from lfo_core.forecasts.confusion import Classified, Tally, chance_columns, class_chances, tally
from lfo_core.forecasts.draws import equal_draws, with_borrowed
from lfo_core.forecasts.histories import Forecast
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.forecasts.responses import STATUSES, real_status, simulated_status
from lfo_core.hashing import derive_seed
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study


def status_at(
    fit: Fit, now: Snapshot, ahead: Forecast, horizon: int, end: Snapshot | None, study: Study
) -> tuple[pd.DataFrame, Tally | None]:
    """`end` has the scored patients on the horizon's last day, if that has come."""
    patients, start = now.patients, now.patients["cutoff_day"].to_numpy()
    shown = patients["death_day"].isna() if end is None else patients.index.isin(end.patients.index)
    shown = np.asarray(shown)
    codes = simulated_status(now, ahead, horizon, study)[:, shown]
    # As for risks, a history that dies between the last contact and the cutoff is set aside.
    alive = ~(ahead.uncensored.death_day <= start)[:, shown]
    alive[:, fit.weights @ alive == 0] = True
    chances = class_chances(codes, alive, fit.weights, len(STATUSES))
    table = pd.DataFrame(chance_columns(chances, STATUSES)).assign(
        horizon_days=horizon,
        patient_id=patients.index[shown],
        extrapolated=start[shown] + horizon > patients["follow_up_day"].max(),
        observed=pd.Series(dtype="str"),
        weight=np.nan,
    )
    if end is None:
        return table, None

    scans = end.select(patients.index).scans
    known = Snapshot(end.patients.reindex(patients.index), now.covariates, scans)
    observed = real_status(now, known, study)[shown]
    in_window = Outcomes(*(np.array(Outcomes.of(known.patients)) - start)[:, shown])
    weight = censoring_weights(in_window, horizon)
    settled = ~np.isnan(in_window.death_day) | (in_window.follow_up_day >= horizon)
    table["observed"] = pd.Series(np.array(STATUSES)[observed]).where(settled)
    if weight is None:
        return table, None
    rng = np.random.default_rng(derive_seed(fit.seed, "status", horizon))
    chosen = with_borrowed(equal_draws(fit.weights, rng)[:, None], alive, fit.weights, rng)
    drawn = np.take_along_axis(codes, chosen, 0)
    items = Classified(table["patient_id"].to_numpy(), observed, chances, drawn)
    counts = {"n_forecasts": len(table), "n_censored": int((~settled).sum())}
    return table.assign(weight=weight), tally(horizon, items, weight, **counts)


def censoring_weights(outcomes: Outcomes, horizon: int) -> NDArray | None:
    """Days count from the cutoff. Each lost patient's weight is shared among those followed for
    longer who were then in the same state, or failing that in either (Efron's redistribution to
    the right). None if there is nobody to take it.
    """
    progression, death, follow_up = outcomes
    weight, is_lost = np.ones(len(follow_up)), np.isnan(death) & (follow_up < horizon)
    for day in np.unique(follow_up[is_lost]):
        followed = follow_up > day
        if not followed.any():
            return None
        for same in (progression <= day, ~(progression <= day)):
            leaving = is_lost & (follow_up == day) & same
            heirs = followed & same if (followed & same).any() else followed
            weight[heirs] *= 1 + weight[leaving].sum() / weight[heirs].sum()
            weight[leaving] = 0
    return weight
