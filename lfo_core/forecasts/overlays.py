"""Forecast Kaplan-Meier curves beside those observed at the cutoff and later."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.forecasts.draws import band_of
from lfo_core.forecasts.kaplan_meier import Curves
from lfo_core.forecasts.outcomes import ENDPOINTS, Outcomes
from lfo_core.forecasts.subgroups import Group
from lfo_core.snapshot.clocks import Snapshot


class Overlay(NamedTuple):
    """One group's curves: one for each draw, and the real ones `then` and, if known, `later`.

    They run a day past all follow-up. `longest_seen` is the cutoff's, in any group.
    """

    endpoint: str
    group: Group
    simulated: Curves
    real: dict[str, Curves]
    longest_seen: float

    @property
    def labels(self) -> dict[str, str]:
        return {"endpoint": self.endpoint} | self.group.labels


def overlays(
    now: Snapshot, trials: Outcomes, later: Snapshot | None, groups: list[Group]
) -> Iterator[Overlay]:
    """`trials` and `later` hold the patients of `now`."""
    snapshots = {"then": now} | ({"later": later} if later else {})
    real = {when: Outcomes.of(snapshot.patients) for when, snapshot in snapshots.items()}
    last_day = int(max(each.follow_up_day.max() for each in (trials, *real.values()))) + 1
    for endpoint in ENDPOINTS:
        for group in groups:
            asked = (endpoint, group.members, last_day)
            observed = {when: outcomes.curves(*asked) for when, outcomes in real.items()}
            longest_seen = real["then"].follow_up_day.max()
            yield Overlay(endpoint, group, trials.curves(*asked), observed, longest_seen)


def overlay_table(overlay: Overlay, weights: NDArray, band: float) -> pd.DataFrame:
    """The band is pointwise, and for the Kaplan-Meier curve itself, sampling noise included."""
    simulated = overlay.simulated
    days = np.arange(simulated.survival.shape[1])
    shown = (weights @ simulated.known >= 0.5) & simulated.at_risk.any(axis=0)
    bounds = np.where(shown, band_of(simulated.survival, weights, band), np.nan)
    columns = dict(zip(("lower", "predicted", "upper"), bounds, strict=True))
    columns |= {"observed_later": np.nan, "at_risk_later": np.nan}
    for when, real in overlay.real.items():
        columns |= {f"observed_{when}": real.where_known, f"at_risk_{when}": real.at_risk}
        shown |= real.at_risk > 0
    extent = {"day": days, "extrapolated": days > overlay.longest_seen}
    return pd.DataFrame(overlay.labels | extent | columns)[shown]


def update_table(ids: pd.Index, later: dict[date, Snapshot], groups: list[Group]) -> pd.DataFrame:
    """The curves of these patients as each later cutoff knew them, on the days that they step."""
    each = [Outcomes.of(snapshot.patients.loc[ids]) for snapshot in later.values()]
    known, dates, tables = Outcomes(*np.stack(each, axis=1)), pd.to_datetime(list(later)), []
    for endpoint in ENDPOINTS:
        for group in groups:
            survival, at_risk = known.curves(
                endpoint, group.members, int(known.follow_up_day.max())
            )
            steps = np.diff(survival, prepend=np.inf) < 0
            ends = np.diff(at_risk > 0, append=False)
            cutoff, day = cells = np.nonzero(steps | ends)
            columns = {"known_at": dates[cutoff], "endpoint": endpoint, "day": day}
            values = {"observed": survival[cells], "at_risk": at_risk[cells]}
            tables.append(pd.DataFrame(columns | group.labels | values))
    return pd.concat(tables)
