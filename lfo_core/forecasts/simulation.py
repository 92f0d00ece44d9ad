"""Run `stan/simulate.stan`: one history per draw and patient."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.engine.build import program
from lfo_core.engine.run import printed_draws
from lfo_core.forecasts.follow_up import (
    days_until_lost,
    each_trial,
    scan_process,
    smallest_reading_mm,
    unmeasured_share,
)
from lfo_core.forecasts.outcomes import Outcomes
from lfo_core.hashing import derive_seed
from lfo_core.model.population import Population
from lfo_core.model.stan_data import StanData, segment_starts
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.snapshot.recist import PD_INCREASE_MM, PD_PERCENT
from lfo_core.study import Study

# Limits one Stan call's memory: draws times patients.
_BATCH_HISTORIES = 2**18


class Scans(NamedTuple):
    """Measured scans up to progression or death, sorted by draw, patient and day. A size under
    the detection limit is 0.
    """

    draw: NDArray
    patient: NDArray
    day: NDArray
    sld_mm: NDArray

    @classmethod
    def joined(cls, parts: Iterable["Scans"]) -> "Scans":
        """Of parts that share no patient."""
        none = cls(*(np.empty(0, kind) for kind in (np.int32, np.int32, np.int32, np.float32)))
        scans = cls(*map(np.concatenate, zip(none, *parts, strict=True)))
        history = scans.draw.astype(np.int64) << 32 | scans.patient
        return scans.take(np.argsort(history, kind="stable"))

    def take(self, which: NDArray) -> "Scans":
        return Scans(*(column[which] for column in self))

    def up_to(self, last_day: NDArray) -> "Scans":
        """`last_day` is draws by patients."""
        return self.take(self.day <= last_day[self.draw, self.patient])


class Histories(NamedTuple):
    """Outcomes are draws by patients, and readings draws by patients by days."""

    outcomes: Outcomes
    scans: Scans
    readings: NDArray


def simulate(
    population: Population,
    theta: NDArray,
    snapshot: Snapshot,
    study: Study,
    start: pd.DataFrame,
    seed: int,
    *,
    effects: NDArray | None = None,
    keep_scans: bool = False,
    scans_until: NDArray | None = None,
    given_scans: pd.DataFrame | None = None,
    reading_days: NDArray | None = None,
) -> Histories:
    """Follow the patients of `snapshot` that `start` names, who may repeat, to their `end_day`.

    Patients are numbered as in `start`. If it has no other column they begin with a baseline scan
    on day 0; otherwise it has the snapshot's columns, and they go on from there. Nobody is lost.

    effects       draws by patients by effects; by default they are drawn from the population
    scans_until   each patient's last day on which scans are kept, if earlier than `end_day`
    given_scans   `patient`, `day` and `is_measured`, sorted, in place of the trial's random scans
    reading_days  patients by days on which to measure the SLD, whatever has happened by then
    """
    from_baseline = list(start.columns) == ["end_day"]
    if from_baseline:
        start = start.assign(
            clear_day=0.0, follow_up_day=0.0, progression_day=np.nan, nadir_mm=np.nan
        )
    days = np.empty((len(start), 0)) if reading_days is None else reading_days
    kept_until = start["end_day"].to_numpy() if scans_until is None else scans_until
    event_days = np.empty((2, len(theta), len(start)))
    readings, scans = np.empty((len(theta), *days.shape)), []
    executable = program("simulate", population.curve).executable()
    for batch, rules in _batches(snapshot, start.index, len(theta), study):
        data = {
            **population.design_data(snapshot.covariates.loc[start.index[batch]]),
            **rules,
            **_starting_points(start.iloc[batch]),
            **_given(given_scans, batch),
            "n_draws": len(theta),
            "draws": theta,
            "new_patients": int(effects is None),
            "known_effects": [] if effects is None else effects[:, batch],
            "from_baseline": int(from_baseline),
            "last_printed_day": np.where(keep_scans, kept_until[batch], -1),
            "n_readings": days.shape[1],
            "reading_day": days[batch] if days.size else [],
        }
        lines = printed_draws(executable, data, derive_seed(seed, batch[0]))
        event_days[:, :, batch], readings[:, batch], own_scans = _read(lines, batch, days.shape[1])
        scans.append(own_scans)
    progression, death = np.where(event_days < 0, np.nan, event_days)
    outcomes = Outcomes(progression, death, np.fmin(death, start["end_day"].to_numpy()))
    return Histories(outcomes, Scans.joined(scans), readings)


def lost_after(snapshot: Snapshot, n_draws: int, seed: int, ids: pd.Index | None = None) -> NDArray:
    """Days until each is lost to follow-up: draws by the snapshot's patients, or by `ids`."""
    ids = snapshot.patients.index if ids is None else ids
    days, rng = np.empty((n_draws, len(ids))), np.random.default_rng(seed)
    for own in each_trial(snapshot):
        members = ids.isin(own.patients.index)
        days[:, members] = days_until_lost(own, (n_draws, members.sum()), rng)
    return days


def _batches(
    snapshot: Snapshot, ids: pd.Index, n_draws: int, study: Study
) -> Iterator[tuple[NDArray, StanData]]:
    """Positions in `ids`, and how their trial scans them."""
    for own in each_trial(snapshot):
        members = np.flatnonzero(ids.isin(own.patients.index))
        n_batches = min(-(-members.size * n_draws // _BATCH_HISTORIES), members.size)
        if members.size:
            rules = _reading_rules(own, study)
            yield from ((batch, rules) for batch in np.array_split(members, n_batches))


def _reading_rules(trial: Snapshot, study: Study) -> StanData:
    return scan_process(trial, study.scan_schedule) | {
        "unmeasured_share": unmeasured_share(trial),
        "limit_mm": smallest_reading_mm(trial, study.detection_limit_mm),
        "reads_recist": int(study.recist),
        "pd_ratio": 1 + PD_PERCENT / 100,
        "pd_increase_mm": PD_INCREASE_MM,
    }


def _starting_points(start: pd.DataFrame) -> StanData:
    columns = {
        "last_scan_day": "clear_day",
        "follow_up_day": "follow_up_day",
        "known_progression_day": "progression_day",
        "nadir_mm": "nadir_mm",
        "end_day": "end_day",
    }
    return {name: start[column].fillna(-1).to_numpy() for name, column in columns.items()}


def _given(scans: pd.DataFrame | None, batch: NDArray) -> StanData:
    if scans is None:
        return {"scans_are_given": 0, "n_given": 0}
    own = scans[scans["patient"].isin(batch)]
    counts = own["patient"].value_counts().reindex(batch, fill_value=0).to_numpy()
    return {
        "scans_are_given": 1,
        "n_given": len(own),
        "given_day": own["day"].to_numpy(),
        "given_is_measured": own["is_measured"].to_numpy(dtype=float),
        "given_start": segment_starts(counts),
    }


def _read(lines: list[NDArray], batch: NDArray, n_readings: int) -> tuple[NDArray, NDArray, Scans]:
    """Days of progression and of death, readings and scans, in the order that Stan prints them."""
    shape, fixed = (len(lines), batch.size), (3 + n_readings) * batch.size
    heads = np.stack([line[:fixed] for line in lines])
    *event_days, counts, readings = np.split(heads, batch.size * np.arange(1, 4), axis=1)
    day, size = np.hstack([line[fixed:].reshape(2, -1) for line in lines])
    draw, place = (index.repeat(counts.ravel()) for index in np.indices(shape, np.int32))
    scans = Scans(draw, batch.astype(np.int32)[place], day, _sizes(size, np.float32))
    return np.array(event_days), _sizes(readings, float).reshape(*shape, n_readings), scans


# Under a wild prior sizes overflow, and infinity is then the answer to show.
@np.errstate(over="ignore")
def _sizes(printed: NDArray, dtype: type) -> NDArray:
    return np.exp(printed / 1e6).astype(dtype)
