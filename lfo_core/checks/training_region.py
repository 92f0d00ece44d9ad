"""Does the fit reproduce the Kaplan-Meier curves of the period it was trained on?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from lfo_core.checks.verdicts import Name, Verdict, judge_curve
from lfo_core.forecasts.outcomes import ENDPOINTS, Outcomes, groups

_SMALLEST_SD = 0.02
_FEWEST_AT_RISK = 5
# Real PFS falls in steps on the protocol's scan days, from which simulated scans drift. A large
# trial would be flagged for that alone, so curves are averaged over a long scan gap.
_SMOOTHING_DAYS = 85


def curve_verdicts(
    observed: Outcomes,
    replicates: Outcomes,
    weights: NDArray,
    covariates: pd.DataFrame,
    band: float,
) -> Iterator[tuple[Name, Verdict | None]]:
    """One for each endpoint and group, over the days on which a replicate has enough at risk."""
    last_day = int(replicates.follow_up_day.max())
    for endpoint in ENDPOINTS:
        for group_by, group, members in groups(covariates):
            both = [o.curves(endpoint, members, last_day) for o in (observed, replicates)]
            at_risk = weights @ both[1].at_risk
            days = np.arange(np.sum(at_risk >= min(_FEWEST_AT_RISK, at_risk[0] / 2)))
            real, simulated = (smoothed(curves.survival[..., : days.size]) for curves in both)
            name = Name(f"training_km_{endpoint}", "new_patients", group_by, group)
            yield name, judge_curve(days, real, simulated, weights, band, _SMALLEST_SD)


def smoothed(survival: NDArray) -> NDArray:
    return uniform_filter1d(survival, _SMOOTHING_DAYS, mode="nearest")
