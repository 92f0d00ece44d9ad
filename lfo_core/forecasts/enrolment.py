"""The patients whom a trial has yet to enrol, by its plan and one snapshot."""

from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.fit.refit import Fit
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.forecasts.settings import Enrolment
from lfo_core.forecasts.simulation import lost_after, simulate
from lfo_core.hashing import derive_seed
from lfo_core.model.stan_data import DAYS_PER_YEAR
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study

_DAYS_PER_MONTH = DAYS_PER_YEAR / 12
_RECENT_DAYS = 180


def future_patients(
    fit: Fit, now: Snapshot, cutoff: date, days_searched: int, study: Study
) -> tuple[NDArray, Outcomes]:
    """Draws by patients: days from the cutoff to enrolment, and what follow-up then sees."""
    seed, n_draws = derive_seed(fit.seed, "enrolment"), len(fit.theta)
    rng = np.random.default_rng(seed)
    days_ago = now.patients["cutoff_day"].to_numpy()
    arrivals = arrival_days(days_ago, cutoff, study.enrolment, n_draws, rng)
    # Taking everyone once before anyone twice keeps the arms in balance, as randomisation does.
    models = now.patients.index[np.resize(rng.permutation(len(days_ago)), arrivals.shape[1])]
    start = pd.DataFrame({"end_day": float(days_searched)}, models)
    trials = simulate(fit.population, fit.theta, now, study, start, seed).outcomes
    lost_on = lost_after(now, n_draws, derive_seed(seed, "lost"), models)
    return rng.permuted(arrivals, axis=1), trials.censored_at(lost_on)


def arrival_days(
    days_ago: NDArray, cutoff: date, plan: Enrolment, n_draws: int, rng: np.random.Generator
) -> NDArray:
    """Draws by patients to come. `days_ago` is when each patient so far was enrolled."""
    is_open = plan.end is None or plan.end > cutoff
    size = (n_draws, is_open * max((plan.planned_total or 0) - len(days_ago), 0))
    if plan.end:
        return 1.0 + rng.integers(max((plan.end - cutoff).days, 1), size=size)
    if plan.per_month:
        daily = np.full((n_draws, 1), plan.per_month / _DAYS_PER_MONTH)
    else:
        # The first patient only starts the clock. The half is Jeffreys' prior.
        window = np.clip(days_ago.max(), 1, _RECENT_DAYS)
        n_recent = (days_ago < min(window, days_ago.max())).sum()
        daily = rng.gamma(n_recent + 0.5, 1 / window, (n_draws, 1))
    return np.ceil(rng.exponential(size=size).cumsum(axis=1) / daily)


def first_enrolled(snapshot: Snapshot, n_patients: int) -> Snapshot:
    order = snapshot.patients["cutoff_day"].sort_values(ascending=False, kind="stable")
    return snapshot.select(order.index[:n_patients])
