"""The RECIST class of each scan after a cutoff, predicted at its real date given that it exists.

Of the later records, a prediction sees only the dates of that patient's assessments and whether
each has a complete sum. Arrays are draws by measured scans, in order of patient and day.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.fit.refit import Fit
from lfo_core.forecasts.confusion import Classified, Tally, chance_columns, class_chances, tally
from lfo_core.forecasts.draws import N_EQUAL_DRAWS, effective_draws, equal_draws, with_borrowed
from lfo_core.forecasts.responses import RESPONSES, real_sizes, response_codes
from lfo_core.forecasts.simulation import Histories, simulate
from lfo_core.hashing import derive_seed
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study


def scan_classes(
    fit: Fit, now: Snapshot, ends: dict[int, Snapshot], study: Study
) -> tuple[pd.DataFrame, list[Tally]]:
    """A row for each scan that can be read, and a tally for each horizon of `ends`."""
    assessed = _assessments(now, ends[max(ends)].select(now.patients.index), study)
    rows = assessed[assessed["is_read"]]
    items, worth = _classified(fit, now, assessed, study)
    table = rows[["patient_id", "day", "days_ahead"]].assign(
        observed=np.array(RESPONSES)[items.observed],
        effective_draws=worth,
        **chance_columns(items.chances, RESPONSES),
    )
    unread = assessed.loc[~assessed["is_read"] & ~assessed["is_baseline"], "days_ahead"]
    tallies = []
    for horizon in ends:
        inside = (rows["days_ahead"] <= horizon).to_numpy()
        counts = {"n_unreached": (worth[inside] == 0).sum(), "n_unread": (unread <= horizon).sum()}
        tallies.append(tally(horizon, items, inside.astype(float), n_scans=inside.sum(), **counts))
    return table, tallies


def _classified(
    fit: Fit, now: Snapshot, assessed: pd.DataFrame, study: Study
) -> tuple[Classified, NDArray]:
    """The scans that can be read, and how many draws each one's prediction is worth."""
    measured = assessed[assessed["is_measured"]].reset_index(drop=True)
    read = measured["is_read"].to_numpy()
    if not read.any():
        none, chances = np.empty(0, int), np.empty((0, len(RESPONSES)))
        return Classified(none.astype(object), none, chances, np.empty((N_EQUAL_DRAWS, 0))), none
    codes, exists = _predicted(fit, now, assessed, measured, study)
    worth = effective_draws(exists, fit.weights)
    if (unreached := worth == 0).any():
        theirs = measured["patient"].isin(measured.loc[unreached, "patient"]).to_numpy()
        codes[:, unreached] = _regardless(fit, now, measured[theirs], study)[:, unreached[theirs]]
        exists[:, unreached] = True
    items = Classified(
        measured["patient_id"].to_numpy()[read],
        _codes(measured["sld_mm"].to_numpy()[None], measured, now)[0, read],
        class_chances(codes[:, read], exists[:, read], fit.weights, len(RESPONSES)),
        _drawn(codes, exists, measured, fit)[:, read],
    )
    return items, worth[read]


def _assessments(now: Snapshot, end: Snapshot, study: Study) -> pd.DataFrame:
    """Those after the cutoff. `patient` is a position in `now`."""
    rows = end.scans.assign(sld_mm=real_sizes(now, end, study))
    patient = now.patients.index.get_indexer(rows["patient_id"])
    has_baseline = rows["patient_id"].map(end.patients["baseline_mm"]).notna()
    rows = rows.assign(
        patient=patient,
        days_ahead=rows["day"] - now.patients["cutoff_day"].to_numpy()[patient],
        is_measured=rows["sld_mm"].notna(),
        # Otherwise only PD could be read, so keeping the scan would select on its class.
        is_read=rows["sld_mm"].notna() & has_baseline & ~rows["is_baseline"],
    )
    return rows[rows["days_ahead"] > 0]


def _predicted(
    fit: Fit, now: Snapshot, assessed: pd.DataFrame, measured: pd.DataFrame, study: Study
) -> tuple[NDArray, NDArray]:
    """Each scan's class in each draw, and whether it exists there."""
    patients, place = np.unique(assessed["patient"], return_inverse=True)
    last_day = assessed.groupby("patient")["day"].max().to_numpy()
    given = assessed.assign(patient=place)
    scans = _continued(fit, now, study, patients, last_day, given=given).scans
    span = int(last_day.max()) + 1
    column_of = np.zeros((len(patients), span), np.int32)
    column_of[patients.searchsorted(measured["patient"]), measured["day"]] = measured.index
    sizes = np.full((len(fit.theta), len(measured)), np.nan, np.float32)
    sizes[scans.draw, column_of[scans.patient, scans.day]] = scans.sld_mm
    return _codes(sizes, measured, now), ~np.isnan(sizes)


def _regardless(fit: Fit, now: Snapshot, measured: pd.DataFrame, study: Study) -> NDArray:
    """The classes if these patients were scanned on, whatever had happened to them."""
    patients, place = np.unique(measured["patient"], return_inverse=True)
    turn = measured.groupby("patient").cumcount().to_numpy()
    days = np.zeros((len(patients), turn.max() + 1))
    days[place, turn] = measured["day"]
    readings = _continued(fit, now, study, patients, days.max(axis=1), reading_days=days).readings
    return _codes(readings[:, place, turn], measured, now)


def _continued(
    fit: Fit,
    now: Snapshot,
    study: Study,
    patients: NDArray,
    end_day: NDArray,
    given: pd.DataFrame | None = None,
    reading_days: NDArray | None = None,
) -> Histories:
    return simulate(
        fit.population,
        fit.theta,
        now,
        study,
        now.patients.iloc[patients].assign(end_day=end_day),
        derive_seed(fit.seed, "scan classes", given is None),
        effects=fit.effects[:, patients],
        keep_scans=given is not None,
        given_scans=given,
        reading_days=reading_days,
    )


def _in_turn(measured: pd.DataFrame) -> Iterator[tuple[NDArray, NDArray]]:
    """The columns of everyone's first scan and their patients, then of the second, and so on."""
    turn = measured.groupby("patient").cumcount().to_numpy()
    for number in range(turn.max() + 1):
        columns = np.flatnonzero(turn == number)
        yield columns, measured["patient"].to_numpy()[columns]


def _codes(sizes: NDArray, measured: pd.DataFrame, now: Snapshot) -> NDArray:
    """Each draw goes on from the real baseline and nadir, and then by its own sizes."""
    nadir, baseline = (
        np.tile(now.patients[name].to_numpy(), (len(sizes), 1))
        for name in ("nadir_mm", "baseline_mm")
    )
    codes, is_baseline = np.empty(sizes.shape, np.int8), measured["is_baseline"].to_numpy()
    for columns, patients in _in_turn(measured):
        own, first = sizes[:, columns], is_baseline[columns]
        baseline[:, patients[first]] = own[:, first]
        codes[:, columns] = response_codes(own, nadir[:, patients], baseline[:, patients])
        nadir[:, patients] = np.fmin(nadir[:, patients], own)
    return codes


def _drawn(codes: NDArray, exists: NDArray, measured: pd.DataFrame, fit: Fit) -> NDArray:
    """A borrowed history is kept for the patient's later scans, so that they tell one story."""
    rng = np.random.default_rng(derive_seed(fit.seed, "scan draws"))
    chosen = np.tile(equal_draws(fit.weights, rng)[:, None], measured["patient"].max() + 1)
    drawn = np.empty((len(chosen), len(measured)), np.int8)
    for columns, patients in _in_turn(measured):
        own = with_borrowed(chosen[:, patients], exists[:, columns], fit.weights, rng)
        chosen[:, patients], drawn[:, columns] = own, codes[own, columns]
    return drawn
