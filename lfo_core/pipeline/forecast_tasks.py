"""The units of work for forecasts."""

import pandas as pd

from lfo_core.fit.refit import Fit
from lfo_core.forecasts.histories import Forecast, forecast
from lfo_core.forecasts.overlays import overlay_table
from lfo_core.scores.at_risk import WindowEnds, model_risks, yardstick_risks
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study


def look_ahead(fit: Fit, now: Snapshot, days_ahead: int, study: Study) -> Forecast:
    """The target trial's forecast, simulated once for the overlays and the risks."""
    return forecast(*fit.of_trial(now, study.target_trial), study, days_ahead)


def overlay_rows(
    fit: Fit, now: Snapshot, later: Snapshot | None, ahead: Forecast, study: Study
) -> pd.DataFrame:
    now = now.of_trial(study.target_trial)
    return overlay_table(now, ahead.censored, fit.weights, later, study.band)


def risk_rows(
    fit: Fit, now: Snapshot, ends: WindowEnds, ahead: Forecast, study: Study
) -> pd.DataFrame:
    rows = model_risks(now.of_trial(study.target_trial), ends, ahead.uncensored, fit.weights)
    return rows.assign(converged=not fit.diagnostics.problems)


def yardstick_rows(now: Snapshot, ends: WindowEnds, study: Study) -> pd.DataFrame:
    return yardstick_risks(now.of_trial(study.target_trial), ends)
