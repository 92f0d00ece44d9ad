import numpy as np
import pandas as pd
import pytest

from lfo_core.forecasts import simulation
from lfo_core.forecasts.histories import forecast, replicate
from lfo_core.snapshot.recist import is_progression


@pytest.mark.parametrize("own_effects", [False, True])
def test_a_replicate_s_scans_and_events_tell_one_story(small, own_effects, monkeypatch):
    monkeypatch.setattr(simulation, "_BATCH_HISTORIES", 25_000)
    trials, scans, _ = replicate(
        small.fit, small.now, small.cut.study, own_effects=own_effects, keep_scans=True
    )
    rows = pd.DataFrame(scans._asdict())
    assert rows.equals(rows.sort_values(["draw", "patient", "day"]))
    histories = rows.groupby(["draw", "patient"])
    assert list(histories["day"].first()) == [0] * trials.death_day.size
    progression = trials.progression_day[scans.draw, scans.patient]
    assert (scans.day == progression).sum() == np.isfinite(trials.progression_day).sum()
    assert not (scans.day > np.fmin(progression, trials.follow_up_day[*scans[:2]])).any()
    nadir = histories["sld_mm"].cummin().groupby([scans.draw, scans.patient]).shift()
    # Sizes are printed to a millionth, so one on the very boundary could fall either way.
    grown = is_progression(0.9999 * scans.sld_mm, nadir)
    assert grown.any()
    assert (scans.day == progression)[grown].all()

    baseline = np.log(histories["sld_mm"].first()).groupby("patient").mean()
    likeness = np.corrcoef(baseline, np.log(small.now.patients["baseline_mm"]))[0, 1]
    assert (likeness > 0.9) == own_effects


def test_only_the_unprogressed_are_scanned_again_and_only_after_the_cutoff(small):
    scans = forecast(small.fit, small.now, small.cut.study, 100).scans
    patients = small.now.patients.iloc[scans.patient]
    assert set(patients.index) == set(small.now.patients.query("state == 0").index)
    assert (scans.day - patients["cutoff_day"]).between(1, 100).all()


def test_given_scans_replace_random_ones_and_one_with_no_size_shows_no_growth(small):
    start = pd.DataFrame({"end_day": 400.0}, small.now.patients.index[[0, 0, 1]])
    given = pd.DataFrame({"patient": [0, 0, 0, 2], "day": [100, 200, 300, 50]})
    fit = small.fit
    no_events = fit.theta[:50] - 30 * np.array(["log_rate" in n for n in fit.population.names])
    trials, scans, _ = simulation.simulate(
        fit.population,
        no_events,
        small.now,
        small.cut.study,
        start,
        seed=1,
        effects=np.tile([np.log(50), -20, np.log(4)], (50, 3, 1)),
        keep_scans=True,
        given_scans=given.assign(is_measured=[False, True, True, False]),
    )
    assert np.array_equal(trials.progression_day, [[200, np.nan, np.nan]] * 50, equal_nan=True)
    assert list(scans.day) == [0, 200, 0, 0] * 50
    grown = np.median(scans.sld_mm[scans.day == 200])
    assert grown == pytest.approx(50 * np.exp(4 * 200 / 365.25), rel=0.05)
