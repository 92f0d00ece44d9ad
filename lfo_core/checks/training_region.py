"""Does the fit reproduce the Kaplan-Meier curves of the period it was trained on?"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from lfo_core.forecasts.kaplan_meier import Curves
from lfo_core.forecasts.outcomes import ENDPOINTS, Outcomes, groups
from lfo_core.weighted import mean_and_sd, quantiles, tail_area

# Stops one early death, on a day when nearly all replicates are at 1, from being a vast gap.
_SMALLEST_SD = 0.02
_FEWEST_AT_RISK = 5
# Real PFS falls in steps on the protocol's scan days, from which simulated scans drift. A large
# trial would be flagged for that alone, so curves are averaged over a long scan gap.
_SMOOTHING_DAYS = 85


def curve_table(
    observed: Outcomes, replicates: Outcomes, weights: NDArray, covariates: pd.DataFrame
) -> pd.DataFrame:
    """One row per endpoint and group: the observed curve's largest gap from the replicates' mean,
    in their standard deviations, and how often a replicate strays as far.
    """
    last_day = int(replicates.follow_up_day.max())
    rows = []
    for endpoint in ENDPOINTS:
        for group_by, group, members in groups(covariates):
            real, simulated = (
                o.curves(endpoint, members, last_day) for o in (observed, replicates)
            )
            gap, replicated_gaps = _largest_gaps(real, simulated, weights)
            area, mcse = tail_area(replicated_gaps, gap, weights)
            band = quantiles(replicated_gaps, weights, [0.05, 0.5, 0.95])
            name = f"training_km_{endpoint}"
            rows.append((name, "new_patients", group_by, group, gap, area, mcse, *band))
    columns = ["check", "target", "group_by", "group", "observed", "tail_area", "mcse"]
    return pd.DataFrame(rows, columns=[*columns, "lower", "median", "upper"])


def smoothed(survival: NDArray) -> NDArray:
    return uniform_filter1d(survival, _SMOOTHING_DAYS, mode="nearest")


def _largest_gaps(real: Curves, simulated: Curves, weights: NDArray) -> tuple[float, NDArray]:
    at_risk = weights @ simulated.at_risk
    days = at_risk >= min(_FEWEST_AT_RISK, at_risk[0] / 2)
    both = [smoothed(curves.survival[..., days]) for curves in (real, simulated)]
    mean, sd = mean_and_sd(both[1], weights)
    gap, replicated = (
        (np.abs(survival - mean) / np.maximum(sd, _SMALLEST_SD)).max(axis=-1) for survival in both
    )
    return float(gap), replicated
