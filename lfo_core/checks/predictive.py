"""The posterior predictive checks of one fit: which statistics, and on which days and groups.

Gelman, Meng and Stern (1996), Statistica Sinica 6, 733-807.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.checks import event_statistics as events
from lfo_core.checks import link_statistics as links
from lfo_core.checks import size_statistics as sizes
from lfo_core.checks.alike import Footing, real_trial, replicated_trials
from lfo_core.checks.trials import Trials
from lfo_core.checks.verdicts import Name, Verdict, judge_curve, judge_value
from lfo_core.forecasts.simulation import Histories
from lfo_core.forecasts.subgroups import ALWAYS_SHOWN, forecast_groups
from lfo_core.hashing import derive_seed
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study

_N_DAYS = 25
# Smoothing spans nearly every gap between scans, which hides any protocol's bunching.
_LONG_GAP = 0.9
# Resolutions. Rounding, or a scan a few days late, can move a mean log size by the first.
_ONE_PERCENT, _ONE_PATIENT, _CONTINUOUS = 0.01, 1, 1e-6


class Statistic(NamedTuple):
    """A curve has an `x`. Differences under the `resolution` are no evidence against a model."""

    check: str
    of: Callable[[Trials], NDArray]
    resolution: float = _CONTINUOUS
    x: NDArray | None = None
    group: tuple[str, str] = ("all", "all")
    shown: Callable[[NDArray], NDArray] = np.asarray


class PredictiveChecks:
    """Takes the replicates a batch at a time, and keeps only their statistics."""

    def __init__(self, now: Snapshot, study: Study, seed: int) -> None:
        self._footing, self._band = Footing.of(now, study), study.band
        self._real, self._unmeasured = real_trial(now, self._footing)
        self._rng = np.random.default_rng(derive_seed(seed, "unmeasured"))
        covariates = now.covariates[self._footing.judged]
        chosen = _chosen(self._real, covariates, study)
        self._statistics = list(chosen) if len(covariates) else []
        self._batches: dict[str, list[list[NDArray]]] = defaultdict(list)

    def add(self, target: str, replicates: Histories) -> None:
        if self._statistics:
            trials = replicated_trials(replicates, self._footing, self._unmeasured, self._rng)
            self._batches[target].append([each.of(trials) for each in self._statistics])

    def verdicts(self, weights: NDArray) -> Iterator[tuple[Name, Verdict | None]]:
        """`weights` are those of each target's replicates, in the order they were added."""
        for target, batches in self._batches.items():
            for each, *parts in zip(self._statistics, *batches, strict=True):
                real, replicated = each.of(self._real)[0], np.concatenate(parts)
                # Such as progressions in a study that has none: nothing is being checked.
                if (replicated == real).all():
                    continue
                rest = real, replicated, weights, self._band, each.resolution
                name = Name(each.check, target, *each.group)
                if each.x is None:
                    yield name, judge_value(*rest)
                else:
                    yield name, judge_curve(each.x, *rest, each.shown)


def _chosen(real: Trials, covariates: pd.DataFrame, study: Study) -> Iterator[Statistic]:
    """The real trial sets the days, widths and units, which are then the same for all."""
    gaps = np.diff(real.day)[real.later - 1]
    width = float(np.quantile(gaps, _LONG_GAP)) if gaps.size else 1.0
    for group_by, label, members in forecast_groups(covariates, study):
        group = (group_by, label)
        deaths = partial(events.deaths, members=members)
        yield Statistic("deaths", deaths, _ONE_PATIENT, group=group)
        progressions = partial(events.progressions, members=members)
        yield Statistic("progressions", progressions, _ONE_PATIENT, group=group)
        if group_by in ALWAYS_SHOWN:
            days = _days_to(real.day[members[real.history]].max(initial=0))
            trajectory = partial(sizes.mean_trajectory, members=members, days=days, width=width)
            yield Statistic("mean_trajectory", trajectory, _ONE_PERCENT, days, group, np.exp)

    days = _days_to(real.outcomes.follow_up_day.max())
    progressions = partial(events.progressions_by_day, days=days, width=width)
    yield Statistic("progressions_by_day", progressions, _ONE_PATIENT, days)
    yield Statistic("deaths_by_day", partial(events.deaths_by_day, days=days), _ONE_PATIENT, days)
    yield Statistic("follow_up", partial(events.still_followed, days=days), _ONE_PATIENT, days)
    if gaps.size:
        yield from _of_repeated_scans(real, covariates)


def _of_repeated_scans(real: Trials, covariates: pd.DataFrame) -> Iterator[Statistic]:
    arms = covariates.reindex(columns=["trial", "arm"]).groupby(["trial", "arm"], dropna=False)
    arm, precision = arms.ngroup().to_numpy(), real.precision[real.precision > 0]
    weighing = {"arm": arm, "usual_precision": np.median(precision)}
    yield Statistic("slope_spread", partial(sizes.slope_spread, **weighing))
    one_slope = 1 / (precision.size * sizes.SHAPE_WIDTH)
    shape = partial(sizes.slope_shape, **weighing)
    yield Statistic("slope_shape", shape, one_slope, sizes.SHAPE_GRID)
    yield Statistic("residual_spread", sizes.residual_spread)
    for check, direction in {"large_rises": 1, "large_falls": -1}.items():
        yield Statistic(check, partial(sizes.large_jumps, direction=direction), 1 / real.later.size)
    yield Statistic("slope_death_link", partial(links.slope_link, endpoint="os"))
    if np.isfinite(real.outcomes.progression_day).any():
        yield Statistic("slope_progression_link", partial(links.slope_link, endpoint="pfs"))
    yield Statistic("change_event_link", partial(links.change_link, arm=arm))


def _days_to(last_day: float) -> NDArray:
    return np.unique(np.linspace(0, last_day, _N_DAYS).astype(int))
