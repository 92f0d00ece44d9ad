"""Scores in closed form: with no link to the tumour, each death hazard is a plain Weibull."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import weibull_min

from lfo_core import take_snapshot
from lfo_core.fit.refit import refit
from lfo_core.forecasts.histories import forecast
from lfo_core.pipeline.forecast_tasks import curve_rows
from lfo_core.pipeline.tasks import score_rows
from lfo_core.records.simulate import TRUTH
from lfo_core.scores.marginal import fit_marginals
from lfo_core.scores.window import window_marginals
from lfo_core.snapshot.clocks import scored_part
from lfo_core.store.folder import FolderStore
from tests.trials import PLAIN, on, theta_of, trial

CUTOFF, END = 100, 500
STABLE = {0: 50, 50: 45}
PATIENTS = {
    "2": {"scans": {0: 50}, "death": 20},
    "10": {"enrolled": 90, "scans": {90: 50}, "death": 110},
    "010": {"scans": {40: None}, "death": 300},
    "dies a year after the last scan": {"scans": STABLE, "death": 415},
    "in state 1": {"scans": {0: 50, 60: 70}},
    "dies in state 1": {"scans": {0: 50, 60: 70}, "death": 200},
    "dies on the cutoff": {"scans": STABLE, "death": CUTOFF},
    "dies the day after": {"scans": STABLE, "death": CUTOFF + 1},
    "dies on the last day": {"scans": STABLE, "death": END},
    "dies after the window": {"scans": STABLE, "death": END + 1},
}
SAMPLER = {"chains": 2, "draws_per_chain": 20, "max_attempts": 1}
VALUES = TRUTH | {name: 0 for name in TRUTH if ".link" in name}
VALUES |= {"death.shape": 1.6, "death_after_progression.shape": 1.8}
# The integrals over a patient's effects have a Monte Carlo error of up to 0.007 here. The wrong
# clock in state 1 would be off by 0.28.
ERROR = 0.03


def survival(hazard):
    shape, rate = VALUES[f"{hazard}.shape"], np.exp(VALUES[f"{hazard}.log_rate"])
    return weibull_min(shape, scale=365.25 * rate ** (-1 / shape))


DEATH, LATE_DEATH = survival("death"), survival("death_after_progression")


def scores(cut, fit, store, end=END):
    now = take_snapshot(cut, on(CUTOFF))
    later = scored_part(now, take_snapshot(cut, on(end)))
    window = window_marginals(fit, now, fit_marginals(fit, now, 5, store), later, 5, store)
    return score_rows(fit, window).set_index("patient_id")["elpd"]


def fitted(patients, folder):
    cut, store = trial(patients, sampler=SAMPLER), FolderStore(folder)
    return cut, refit(take_snapshot(cut, on(CUTOFF)), PLAIN, cut.study, store), store


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    return fitted(PATIENTS, tmp_path_factory.mktemp("store"))


@pytest.fixture(scope="module")
def known(sampled, tmp_path_factory):
    cut, fit, _ = sampled
    theta = np.tile(theta_of(fit.population, VALUES), (len(fit.theta), 1))
    return cut, replace(fit, theta=theta), FolderStore(tmp_path_factory.mktemp("known"))


def test_each_patient_scores_the_time_after_the_cutoff_on_the_right_clock(known):
    expected = {
        "10": DEATH.logpdf(20) - DEATH.logsf(10),
        "010": DEATH.logpdf(300) - DEATH.logsf(CUTOFF),
        "dies a year after the last scan": DEATH.logpdf(415) - DEATH.logsf(CUTOFF),
        "in state 1": LATE_DEATH.logsf(END - 60) - LATE_DEATH.logsf(CUTOFF - 60),
        "dies in state 1": LATE_DEATH.logpdf(200 - 60) - LATE_DEATH.logsf(CUTOFF - 60),
        "dies the day after": DEATH.logpdf(CUTOFF + 1) - DEATH.logsf(CUTOFF),
        "dies on the last day": DEATH.logpdf(END) - DEATH.logsf(CUTOFF),
        "dies after the window": DEATH.logsf(END) - DEATH.logsf(CUTOFF),
    }
    assert scores(*known).to_dict() == pytest.approx(expected, abs=ERROR)


def test_a_death_with_only_a_baseline_scan_is_trained_on(known):
    cut, fit, store = known
    alive = trial(PATIENTS | {"2": {"scans": {0: 50}, "contact": 20}})
    died, lost = (
        fit_marginals(fit, take_snapshot(records, on(CUTOFF)), 5, store).log_m.mean(axis=0)
        for records in (cut, alive)
    )
    position = sorted(PATIENTS).index("2")
    log_hazard = DEATH.logpdf(20) - DEATH.logsf(20)
    assert died[position] - lost[position] == pytest.approx(log_hazard, abs=ERROR)


def test_a_window_with_no_events_has_a_log_score(known):
    _, fit, store = known
    quiet = {
        id_: p | {"death": None} if p.get("death", 0) > CUTOFF else p for id_, p in PATIENTS.items()
    }
    elpd = scores(trial(quiet), fit, store)
    expected = dict.fromkeys(elpd.index, DEATH.logsf(END) - DEATH.logsf(CUTOFF))
    expected["10"] = DEATH.logsf(END - 90) - DEATH.logsf(CUTOFF - 90)
    in_state_1 = LATE_DEATH.logsf(END - 60) - LATE_DEATH.logsf(CUTOFF - 60)
    expected |= {"in state 1": in_state_1, "dies in state 1": in_state_1}
    assert len(elpd) == 8
    assert elpd.to_dict() == pytest.approx(expected, abs=ERROR)


def test_the_curves_count_deaths_on_the_same_days_as_the_scores(known):
    cut, fit, _ = known
    now, later = (take_snapshot(cut, on(day)) for day in (CUTOFF, END))
    ahead = forecast(fit, now, cut.study, END - CUTOFF)
    km = curve_rows(fit, now, later, ahead, cut.study)["km"].query("endpoint == 'os'")
    then, after = (km.set_index("day")[f"observed_{when}"] for when in ("then", "later"))
    assert then[CUTOFF] < then[CUTOFF - 1]
    assert list(after.index[after.diff() < 0]) == [20, CUTOFF, CUTOFF + 1, 200, 300, 415, END]


def test_shuffled_rows_give_the_same_scores(sampled, tmp_path):
    backwards = {
        id_: patient | {"scans": dict(reversed(patient["scans"].items()))}
        for id_, patient in reversed(PATIENTS.items())
    }
    assert scores(*fitted(backwards, tmp_path)).equals(scores(*sampled))


def test_draws_cut_to_six_digits_are_still_valid_and_score_the_same(sampled, tmp_path):
    cut, fit, _ = sampled
    rounded = np.vectorize(lambda value: float(f"{value:.6g}"))(fit.theta)
    assert (rounded != fit.theta).mean() > 0.9
    again = scores(cut, replace(fit, theta=rounded), FolderStore(tmp_path))
    np.testing.assert_allclose(again, scores(*sampled), atol=0.01)
