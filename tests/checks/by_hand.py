"""Trials for the statistics, written patient by patient."""

import numpy as np

from lfo_core.checks.trials import Trials
from lfo_core.forecasts.outcomes import Outcomes


def by_hand(*trials):
    """Each is a list of patients: `scans` as {day: size}, and any of `progression`, `non_target`,
    `death` and `end`.
    """

    def each(key, default):
        return np.array([[patient.get(key, default) for patient in trial] for trial in trials])

    patients = [patient for trial in trials for patient in trial]
    scans = [(n, *scan) for n, own in enumerate(patients) for scan in own.get("scans", {}).items()]
    history, day, size = np.reshape(scans, (-1, 3)).T
    death = each("death", np.nan).astype(float)
    end = np.fmin(death, each("end", 1000))
    outcomes = Outcomes(each("progression", np.nan).astype(float), death, end)
    return Trials(outcomes, each("non_target", False), history.astype(int), day.astype(int), size)


def random_patients(seed, n_patients=40):
    """With up to five scans, and every way of ending."""
    rng, patients = np.random.default_rng(seed), []
    for _ in range(n_patients):
        days = np.cumsum([0, *rng.integers(1, 90, 4)])[: rng.integers(6)].tolist()
        patient, last = {"scans": {day: rng.normal() for day in days}}, max(days, default=0)
        if rng.random() < 0.6:
            last += int(rng.choice([0, 20])) if last else 20
            patient |= {"progression": last, "non_target": rng.random() < 0.5}
        patients.append(patient | {str(rng.choice(["death", "end"])): last + rng.integers(200)})
    return patients
