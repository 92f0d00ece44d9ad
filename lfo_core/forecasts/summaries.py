"""Forecasts of the medians, landmark rates and response rate that a trial will report."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lfo_core.forecasts.draws import band_of
from lfo_core.forecasts.histories import Forecast
from lfo_core.forecasts.overlays import Overlay
from lfo_core.forecasts.responses import real_responders, simulated_responders
from lfo_core.forecasts.subgroups import Group
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study

Row = dict[str, Any]


def curve_summaries(
    overlay: Overlay, weights: NDArray, landmarks: Sequence[int], band: float
) -> Iterator[Row]:
    simulated, real = overlay.simulated, overlay.real
    labels = overlay.labels | {"n_patients": overlay.group.members.sum()}
    medians = simulated.median_day
    row = _row(medians, {when: each.median_day for when, each in real.items()}, weights, band)
    yield (row | labels) | {
        "statistic": "median",
        "share_reached": np.average(np.isfinite(medians), weights=weights),
        "extrapolated": row["predicted"] > overlay.longest_seen,
    }
    for day in landmarks:
        then = simulated.on(day)
        reached = np.average(then.known, weights=weights)
        rates = then.survival if reached >= 0.5 else np.full(len(weights), np.nan)
        observed = {when: each.on(day).where_known for when, each in real.items()}
        yield (_row(rates, observed, weights, band) | labels) | {
            "statistic": "landmark",
            "day": day,
            "share_reached": reached,
            "extrapolated": day > overlay.longest_seen,
        }


def response_summaries(
    now: Snapshot,
    ahead: Forecast,
    weights: NDArray,
    later: Snapshot | None,
    groups: list[Group],
    study: Study,
) -> Iterator[Row]:
    """`later` holds the patients of `now`."""
    simulated = simulated_responders(now, ahead, study)
    snapshots = {"then": now} | ({"later": later} if later else {})
    real = {when: real_responders(now, each, study) for when, each in snapshots.items()}
    may_respond = (now.patients["state"] == 0).to_numpy()
    unseen = may_respond & (ahead.end_day > now.patients["follow_up_day"].max())
    for group in groups:
        members = group.members
        observed = {when: responded[members].mean() for when, responded in real.items()}
        row = _row(simulated[:, members].mean(axis=1), observed, weights, study.band)
        yield (row | group.labels) | {
            "endpoint": "response",
            "statistic": "rate",
            "n_patients": members.sum(),
            "share_reached": 1.0,
            "extrapolated": unseen[members].sum() > may_respond[members].sum() / 2,
        }


def _row(draws: NDArray, observed: dict[str, NDArray], weights: NDArray, band: float) -> Row:
    row = dict(zip(("lower", "predicted", "upper"), band_of(draws, weights, band), strict=True))
    seen = {f"observed_{when}": float(observed.get(when, np.nan)) for when in ("then", "later")}
    return row | seen | {"day": np.nan}
