"""Who is at risk in a window and on which days, for patients written by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from lfo_core import take_snapshot
from lfo_core.forecasts.histories import forecast
from lfo_core.model.population import learn_population
from lfo_core.pipeline.forecast_tasks import yardstick_rows
from lfo_core.scores.at_risk import model_risks
from lfo_core.snapshot.clocks import scored_part
from tests.trials import on, trial

CUTOFF, END = 300, 390
STABLE = {0: 50, 50: 45}
MARKER = {"typical_size": 50, "detection_limit_mm": 0}
PATIENTS = {
    "dies on the cutoff": {"death": CUTOFF},
    "dies the day after": {"death": CUTOFF + 1},
    "dies on the last day": {"death": END},
    "dies after the window": {"death": END + 1},
    "enrols on the cutoff": {"enrolled": CUTOFF, "death": END},
    "enrols inside": {"enrolled": CUTOFF + 1, "death": END},
    "progresses on the cutoff": {"scans": STABLE | {CUTOFF: 70}, "death": CUTOFF + 20},
    "progresses, then dies": {"scans": STABLE | {CUTOFF + 1: 70}, "death": CUTOFF + 20},
    "progresses on the last day": {"progression": END},
    "stops imaging": {"scans": STABLE},
    "lost before": {"contact": 20},
    "lost, then found dead": {"contact": 20, "death": CUTOFF + 40},
    "lost on the cutoff": {"contact": CUTOFF},
    "lost inside": {"scans": STABLE, "contact": CUTOFF + 30},
}
OS = {
    "dies the day after": (1, True),
    "dies on the last day": (90, True),
    "dies after the window": (90, False),
    "enrols on the cutoff": (90, True),
    "progresses on the cutoff": (20, True),
    "progresses, then dies": (20, True),
    "progresses on the last day": (90, False),
    "stops imaging": (90, False),
    "lost, then found dead": (40, True),
    "lost on the cutoff": (0, False),
    "lost inside": (30, False),
}
PFS = OS | {"progresses, then dies": (1, True), "progresses on the last day": (90, True)}
del PFS["progresses on the cutoff"]


def window(cut):
    now = take_snapshot(cut, on(CUTOFF))
    end = scored_part(now, take_snapshot(cut, on(END))).of_trial(cut.study.target_trial)
    return now, {END - CUTOFF: end}


def yardstick(patients, **settings):
    cut = trial(patients, **settings)
    return yardstick_rows(*window(cut), cut.study).set_index(["endpoint", "patient_id"])


@pytest.mark.parametrize(("endpoint", "expected"), [("os", OS), ("pfs", PFS)])
def test_the_window_leaves_out_the_cutoff_and_takes_in_its_last_day(endpoint, expected):
    rows = yardstick(PATIENTS).loc[endpoint]
    assert {row.Index: (row.days, row.event) for row in rows.itertuples()} == expected
    assert list(rows.index[~rows["extrapolated"]]) == ["enrols on the cutoff"]


def test_the_yardstick_knows_nothing_of_later_records_or_other_trials():
    ours = {name: patient | {"trial": "ours"} for name, patient in PATIENTS.items()}
    changed = ours | {
        "dies the day after": {"trial": "ours"},
        "stops imaging": {"trial": "ours", "scans": STABLE, "death": CUTOFF + 1},
        "enrols inside": {"trial": "ours", "enrolled": END},
        "dead elsewhere": {"trial": "theirs", "death": 30},
        "alive elsewhere": {"trial": "theirs"},
    }
    risk = yardstick(ours)["risk"]
    assert (risk.drop("enrols on the cutoff", level=1) > 0).all()
    pd.testing.assert_series_equal(yardstick(changed, target_trial="ours")["risk"], risk)


def test_a_constant_hazard_gives_everyone_its_risk_however_fast_patients_are_lost():
    lost = {f"lost {number}": {"contact": 20} for number in range(40)}
    cut = trial(PATIENTS | lost, transitions=["death"], recist=False, **MARKER)
    now, ends = window(cut)
    population = learn_population(cut.study.models["stein_fojo"], now.covariates, cut.study)
    # Every other draw has one death a year, and the rest have none and no weight.
    theta = np.zeros((3000, len(population.names)))
    theta[1::2, ["log_rate" in name for name in population.names]] = -20
    fit = SimpleNamespace(
        population=population,
        theta=theta,
        effects=np.tile([np.log(50), -20, -20], (3000, len(now.patients), 1)),
        weights=np.tile([1 / 1500, 0], 1500),
        seed=1,
    )
    ahead = forecast(fit, now, cut.study, 120)
    risk = model_risks(now, ends, ahead.uncensored, fit.weights).query("endpoint == 'os'")
    assert set(risk["patient_id"]) == set(OS)
    # Three Monte Carlo errors for the lost patient, of whose draws some 700 reach the cutoff.
    np.testing.assert_allclose(risk["risk"], 1 - np.exp(-90 / 365.25), atol=0.047)
    assert risk["risk"].mean() == pytest.approx(1 - np.exp(-90 / 365.25), abs=0.011)
    seen, all_deaths = (np.isfinite(o.death_day).mean() for o in (ahead.censored, ahead.uncensored))
    assert seen < all_deaths / 2
