"""Each survivor's own forecast of survival and of SLD."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.forecasts.draws import band_of, effective_draws
from lfo_core.forecasts.histories import Forecast, reading_days_ahead
from lfo_core.forecasts.outcomes import ENDPOINTS
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study

_FEWEST_DRAWS = 10


def patient_table(now: Snapshot, ahead: Forecast, weights: NDArray, study: Study) -> pd.DataFrame:
    """The SLD is conditional on a scan being possible: alive, with no earlier progression."""
    patients, trials, scanned = now.patients, ahead.uncensored, ahead.unprogressed
    event_days = {endpoint: trials.event_day(endpoint) for endpoint in ENDPOINTS}
    too_late_from = np.fmin(trials.progression_day + 1, trials.death_day)[:, scanned]
    tables = []
    for number, days_ahead in enumerate(reading_days_ahead(study)):
        day = patients["cutoff_day"].to_numpy() + days_ahead
        possible = ~(too_late_from <= day[scanned])
        possible &= effective_draws(possible, weights).round(6) >= _FEWEST_DRAWS
        sizes = np.full((3, len(patients)), np.nan)
        readings = np.where(possible, ahead.readings[..., number], np.nan)
        sizes[:, scanned] = band_of(readings, weights, study.band)
        columns = {
            "patient_id": patients.index,
            "days_ahead": days_ahead,
            "day": day,
            **{name: (weights @ ~(days <= day)).round(12) for name, days in event_days.items()},
            **dict(zip(("sld_lower", "sld_median", "sld_upper"), sizes, strict=True)),
            "extrapolated": day > patients["follow_up_day"].max(),
        }
        tables.append(pd.DataFrame(columns)[patients["death_day"].isna().to_numpy()])
    return pd.concat(tables)
