"""Trials for the tests: written by hand in days, simulated, or from the shared folder."""

from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.scoring import with_settings as with_settings
from benchmarks.trials import theta_of as theta_of
from lfo_core.model.spec import ModelSpec
from lfo_core.records.reading import make_cut
from lfo_core.study import Study

ROOT = Path(__file__).parents[1]
# The model that `simulate_cut` simulates from.
PLAIN = ModelSpec(error="log_normal")
DAY_0 = date(2024, 1, 1)
_DATE_COLUMNS = {
    "enrolled": "enrolment_date",
    "death": "death_date",
    "contact": "last_known_alive_date",
    "progression": "progression_date",
}


def on(day):
    return None if day is None else DAY_0 + timedelta(day)


def trial(patients, data_cutoff=2000, **settings):
    """`patients` maps an id to its `scans`, its dates as days since DAY_0, and its covariates.

    `scans` maps a day to an SLD, or to (SLD, "new") for a new lesion or (SLD, "part") for an
    incomplete sum.
    """
    rows, visits = [], []
    for patient_id, patient in patients.items():
        patient = {"enrolled": 0, "scans": {}} | patient
        for day, scan in patient.pop("scans").items():
            sld, *marks = scan if isinstance(scan, tuple) else (scan,)
            visits.append((patient_id, on(day), sld, "part" in marks, "new" in marks))
        dates = {column: on(patient.pop(key, None)) for key, column in _DATE_COLUMNS.items()}
        rows.append({"patient_id": patient_id, **dates, **patient})
    columns = ["patient_id", "visit_date", "sld_mm", "sld_incomplete", "non_target_progression"]
    scans = pd.DataFrame(visits, columns=columns)
    return make_cut(pd.DataFrame(rows), scans, on(data_cutoff), Study(**settings))


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs ../shared/{name}")
    return path
