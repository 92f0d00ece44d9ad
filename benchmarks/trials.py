"""Trials simulated from a Truth, with six-weekly scans."""

from collections.abc import Callable
from datetime import date, timedelta

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import t as student_t

from benchmarks.truth import Truth
from lfo_core import Cut, Study, make_cut
from lfo_core.model.population import Population
from lfo_core.model.priors import FisherZ, LogNormal, Normal

YEAR = 365.25
START = date(2020, 1, 1)


def theta_of(population: Population, values: dict[str, float]) -> NDArray:
    """Parameters on their natural scale, as Stan holds them."""
    inverses: dict[type, Callable] = {LogNormal: np.log, FisherZ: np.arctanh, Normal: float}
    return np.array(
        [
            inverses[type(prior)](values[name]) / (values[spread] ** uncentring if spread else 1)
            for name, prior, spread, uncentring in population.parameters
        ]
    )


def two_arms(n_patients: int, enrolment_days: int = 365, first_day: int = 0, **groups: str) -> list:
    """Each patient as (day of enrolment, groups)."""
    days = first_day + np.arange(n_patients) * enrolment_days // n_patients
    arms = ("control", "treatment")
    return [(int(day), {"arm": arms[number % 2], **groups}) for number, day in enumerate(days)]


def simulate_trial(
    truth: Truth,
    patients: list,
    last_day: int,
    seed: int,
    most_scans: dict[int, int] | None = None,
    **settings: object,
) -> Cut:
    """`most_scans` says, by a patient's number, after how many scans imaging stops."""
    rng, study, rows, visits = np.random.default_rng(seed), Study.model_validate(settings), [], []
    for number, (day, patient) in enumerate(patients):
        patient_id, enrolled = f"P{number:05d}", START + timedelta(day)
        most = (most_scans or {}).get(number)
        scans, death = _history(truth, patient, last_day - day, most, study, rng)
        died = enrolled + timedelta(death) if day + death <= last_day else None
        rows.append({"patient_id": patient_id, "enrolment_date": enrolled, "death_date": died})
        rows[-1] |= patient
        visits += [(patient_id, enrolled + timedelta(int(on)), *read) for on, *read in scans]
    scanned = pd.DataFrame(
        visits, columns=["patient_id", "visit_date", "sld_mm", "non_target_progression"]
    )
    return make_cut(pd.DataFrame(rows), scanned, START + timedelta(last_day), study)


def _history(
    truth: Truth,
    patient: dict,
    last_day: int,
    most_scans: int | None,
    study: Study,
    rng: np.random.Generator,
) -> tuple[list, int]:
    effects = truth.effects(patient, rng.normal(size=len(truth.effect_names)))

    def event_day(transition: str, since: int = 0) -> int:
        edges = np.arange(since, last_day + 1) / YEAR
        exposure = truth.exposure(transition, patient, effects, edges, since / YEAR)
        return since + 1 + int(np.searchsorted(exposure.cumsum(), rng.exponential()))

    onset, death = event_day("non_target"), event_day("death")
    days = np.arange(0, last_day + 1, 42)
    days[1:] -= rng.integers(7, size=days.size - 1)
    days = days[days < death][:most_scans]
    noise = truth.values["error_sd"] * student_t.ppf(rng.random(days.size), truth.error_df)
    sizes = np.exp(effects["log_baseline"] + truth.log_change(effects, days / YEAR) + noise)
    scans, nadir = [], np.inf
    for day, size in zip(days, np.where(sizes < study.detection_limit_mm, 0, sizes), strict=True):
        scans.append((day, size, day >= onset))
        grown = size > 0 if nadir == 0 else size >= max(1.2 * nadir, nadir + 5)
        if day >= onset or (grown and study.recist):
            return scans, event_day("death_after_progression", int(day))
        nadir = min(nadir, size)
    return scans, death
