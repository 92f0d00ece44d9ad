"""Forecasts of how many events a trial will have seen by each date, and of when it has N.

Days count from the cutoff, and infinity means never.
"""

from datetime import date
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lfo_core.fit.refit import Fit
from lfo_core.forecasts.draws import band_of
from lfo_core.forecasts.enrolment import first_enrolled, future_patients
from lfo_core.forecasts.follow_up import is_lost
from lfo_core.forecasts.histories import Forecast
from lfo_core.forecasts.outcomes import ENDPOINTS, Outcomes
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study

_DEFAULT_TARGET_PERCENTS = (50, 65, 80)
_MOST_EXTRAPOLATED = 0.1
_BOUNDS = ("lower", "median", "upper")


class Events(NamedTuple):
    """Draws by patients: the day of each event, whether the cutoff did not know of it yet, and
    whether it comes later in a patient's follow-up than any that the cutoff had seen.
    """

    day: NDArray
    is_new: NDArray
    is_extrapolated: NDArray


def simulated_events(
    fit: Fit, now: Snapshot, ahead: Forecast, cutoff: date, study: Study
) -> dict[str, Events]:
    """By endpoint, for the patients of `now` and then for any whom the plan adds."""
    arrivals, newcomers = future_patients(fit, now, cutoff, ahead.days_searched, study)
    known, days_ago = Outcomes.of(now.patients), now.patients["cutoff_day"].to_numpy()
    events = {}
    for endpoint in ENDPOINTS:
        own_day = np.hstack([ahead.followed.event_day(endpoint), newcomers.event_day(endpoint)])
        day = own_day + np.hstack([np.tile(-days_ago, (len(arrivals), 1)), arrivals])
        day[~(day <= ahead.days_searched)] = np.inf
        is_new = np.append(np.isnan(known.event_day(endpoint)), np.ones(arrivals.shape[1], bool))
        events[endpoint] = Events(day, is_new, own_day > known.follow_up_day.max())
    return events


def real_event_days(today: Snapshot, endpoint: str, days_left: int) -> NDArray:
    """In order. The snapshot `today` was taken `days_left` after the cutoff."""
    own_day = Outcomes.of(today.patients).event_day(endpoint)
    day = own_day - today.patients["cutoff_day"].to_numpy() + days_left
    return np.sort(day[~np.isnan(day)])


def observed_counts(
    real_days: NDArray, days: NDArray, days_left: int, study: Study
) -> dict[str, NDArray]:
    counts = np.where(days <= days_left, real_days.searchsorted(days, side="right"), np.nan)
    return {"observed": counts, "complete": days + study.reporting_lag_days <= days_left}


def counts_by_day(day: NDArray, last_day: int) -> NDArray:
    """Draws by the days from 0 to `last_day`."""
    width = last_day + 2
    cells = day.clip(0, width - 1).astype(int) + width * np.arange(len(day))[:, None]
    daily = np.bincount(cells.ravel(), minlength=len(day) * width).reshape(-1, width)
    return daily[:, :-1].cumsum(axis=1, dtype=np.int32)


def nth_days(ordered: NDArray, targets: NDArray) -> NDArray:
    """The day of each target's event, from days that are sorted along the last axis."""
    never = np.full((*ordered.shape[:-1], 1), np.inf)
    return np.append(ordered, never, axis=-1)[..., np.minimum(targets - 1, ordered.shape[-1])]


def event_tables(
    fit: Fit,
    now: Snapshot,
    ahead: Forecast,
    cutoff: date,
    today: Snapshot,
    days_left: int,
    study: Study,
) -> dict[str, pd.DataFrame]:
    """`today` is the snapshot at the data cutoff, and gives only what is observed."""
    counts, dates = [], []
    for endpoint, events in simulated_events(fit, now, ahead, cutoff, study).items():
        n_patients = events.day.shape[1]
        covers = "planned" if n_patients > len(now.patients) else "enrolled"
        labels = {"endpoint": endpoint, "covers": covers, "n_patients": n_patients}
        real_days = real_event_days(first_enrolled(today, n_patients), endpoint, days_left)
        share = _share_extrapolated(events, fit.weights, ahead.days_searched)

        stated = study.forecasts.target_events.get(endpoint)
        usual = [ceil(percent * n_patients / 100) for percent in _DEFAULT_TARGET_PERCENTS]
        targets = np.unique(stated or usual)
        nth = nth_days(np.sort(events.day), targets)
        bounds = band_of(nth, fit.weights, study.band)
        columns = {
            "target": targets,
            **{name: _dates(cutoff, day) for name, day in zip(_BOUNDS, bounds, strict=True)},
            "observed": _dates(cutoff, nth_days(real_days, targets)),
            "searched_until": _dates(cutoff, [ahead.days_searched])[0],
            "share_reached": np.average(np.isfinite(nth), axis=0, weights=fit.weights),
            "events_then": (~events.is_new).sum(),
            "stated": bool(stated),
            "share_extrapolated": share[bounds[1].clip(0, ahead.days_searched).astype(int)],
        }
        dates.append(pd.DataFrame(labels | columns))

        days = np.arange(int(bounds[np.isfinite(bounds)].max(initial=ahead.days_ahead)) + 1)
        bounds = band_of(counts_by_day(events.day, days[-1]), fit.weights, study.band)
        columns = {
            "date": _dates(cutoff, days),
            **dict(zip(_BOUNDS, bounds, strict=True)),
            **observed_counts(real_days, days, days_left, study),
            **_losses(fit, now, ahead, today, days, days_left, study),
            "share_extrapolated": share[days],
        }
        counts.append(pd.DataFrame(labels | columns))
    tables = {"event_forecast": pd.concat(counts), "event_dates": pd.concat(dates)}
    return {
        name: rows.assign(extrapolated=rows["share_extrapolated"] > _MOST_EXTRAPOLATED)
        for name, rows in tables.items()
    }


def _losses(
    fit: Fit,
    now: Snapshot,
    ahead: Forecast,
    today: Snapshot,
    days: NDArray,
    days_left: int,
    study: Study,
) -> dict[str, NDArray]:
    """Of the patients of `now`. A count also falls short when they leave the trial."""
    days_ago, last_seen = now.patients["cutoff_day"], ahead.followed.follow_up_day
    lost = last_seen < ahead.uncensored.follow_up_day
    counts = counts_by_day(np.where(lost, last_seen - days_ago.to_numpy(), np.inf), days[-1])
    real = (today.patients["follow_up_day"][is_lost(today)] - days_ago).dropna()
    return {
        "lost_upper": band_of(counts, fit.weights, study.band)[2],
        "lost_observed": observed_counts(np.sort(real), days, days_left, study)["observed"],
    }


def _share_extrapolated(events: Events, weights: NDArray, last_day: int) -> NDArray:
    """Of the new events up to each day."""
    draw, _ = new = np.nonzero(events.is_new & np.isfinite(events.day))
    day, weight = events.day[new].clip(min=0).astype(int), weights[draw]
    beyond, total = (
        np.bincount(day, each, last_day + 1).cumsum()
        for each in (weight * events.is_extrapolated[new], weight)
    )
    return np.divide(beyond, total, out=np.zeros(last_day + 1), where=total > 0)


def _dates(cutoff: date, days: ArrayLike) -> NDArray:
    finite = np.where(np.isfinite(days), days, np.nan)
    return (np.datetime64(cutoff) + finite.astype("timedelta64[D]")).astype("datetime64[s]")
