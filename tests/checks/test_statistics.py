"""Each statistic against a hand-worked answer, or a plain loop over patients."""

from collections import defaultdict
from functools import partial
from math import sqrt

import numpy as np
import pytest
from scipy.stats import norm, rankdata

from lfo_core.checks import event_statistics as events
from lfo_core.checks import size_statistics as sizes
from lfo_core.checks.link_statistics import change_link, slope_link
from tests.checks.by_hand import by_hand, random_patients

ARM = np.arange(40) % 2
WEIGHING = {"arm": ARM, "usual_precision": 3000}
EVERY = [
    partial(sizes.mean_trajectory, members=ARM == 1, days=np.array([0, 50, 900]), width=60),
    partial(sizes.slope_spread, **WEIGHING),
    partial(sizes.slope_shape, **WEIGHING),
    sizes.residual_spread,
    partial(sizes.large_jumps, direction=1),
    partial(events.deaths_by_day, days=np.array([0, 100, 5000])),
    partial(events.progressions_by_day, days=np.array([0, 100, 5000]), width=42),
    partial(events.still_followed, days=np.array([0, 100, 5000])),
    partial(events.progressions, members=ARM == 1),
    partial(slope_link, endpoint="pfs"),
    partial(change_link, arm=ARM),
]


@pytest.mark.parametrize("statistic", EVERY)
def test_a_trial_s_value_does_not_depend_on_the_trials_beside_it(statistic):
    trials = [random_patients(1), [{}] * 40, random_patients(2), [{"scans": {0: 1, 9: 1}}] * 40]
    alone = [statistic(by_hand(trial))[0] for trial in trials]
    np.testing.assert_allclose(statistic(by_hand(*trials)), alone, atol=1e-12)
    assert np.isfinite(alone[0]).any()


def test_a_trajectory_keeps_baselines_apart_and_weighs_scans_by_nearness():
    trials = by_hand([{"scans": {0: 9, 10: 1, 40: 5}}, {"scans": {0: 7, 30: 2}}, {"scans": {0: 0}}])
    means = sizes.mean_trajectory(trials, np.arange(3) < 2, np.array([0, 20, 70]), 40, fewest=1)
    # (0.75 * 1 + 0.5 * 5 + 0.75 * 2) / 2; day 70 has a quarter of a scan.
    np.testing.assert_allclose(means, [[8, 2.375, np.nan]])


def test_slopes_and_their_spread_agree_with_polyfit():
    patients, found = random_patients(3), []
    for arm, patient in zip(ARM, patients, strict=True):
        if len(days := list(patient["scans"])) > 1:
            slope = np.polyfit(days, list(patient["scans"].values()), 1)[0]
            found.append((arm, slope, 1 / (1 + 3000 / (np.var(days) * len(days)))))
    arm, slope, weight = np.transpose(found)
    means = np.array([np.average(slope, weights=weight * (arm == own)) for own in arm])
    expected = 365.25 * np.average(abs(slope - means), weights=weight)
    assert sizes.slope_spread(by_hand(patients), **WEIGHING) == pytest.approx([expected])


def shape_of(slopes, arm):
    trials = by_hand([{"scans": {0: 0, 1: slope}} for slope in slopes])
    return sizes.slope_shape(trials, arm, 1)[0]


def test_the_shape_of_normal_slopes_is_normal_whatever_each_arm_s_mean():
    normal, arm = np.tile(norm.ppf((np.arange(1000) + 0.5) / 1000), 2), np.arange(2000) // 1000
    # In mean absolute deviations a normal's variance is pi / 2, and the kernel adds its own.
    expected = norm.pdf(sizes.SHAPE_GRID, scale=sqrt(np.pi / 2 + sizes.SHAPE_WIDTH**2 / 6))
    assert shape_of(3 * normal + 20 * arm, arm) == pytest.approx(expected, abs=0.001)


def test_two_kinds_of_patient_make_two_humps():
    density = shape_of([-4, 2] * 10, np.zeros(20, int))
    assert list(sizes.SHAPE_GRID[density > 0.8]) == [-1, 1]
    assert density[sizes.SHAPE_GRID == 0] == 0


def test_residuals_are_distances_from_the_line_through_the_neighbours():
    trials = by_hand([{"scans": {0: 0, 10: 3, 40: 4, 70: 5}}, {"scans": {0: 9, 5: 0}}])
    # 3 is 2 above the line, with weights 3/4 and 1/4; 4 is on it.
    assert sizes.residual_spread(trials) == pytest.approx([2 / sqrt(1 + 9 / 16 + 1 / 16) / 2])


def test_a_jump_is_large_at_three_mean_steps_and_never_runs_between_patients():
    # The mean of eight steps of 1, one of 7 and one of 5 is 2.
    steady = {"scans": {day: day % 2 for day in range(9)}}
    trials = by_hand([steady, {"scans": {0: 100, 1: 107, 2: 102}}])
    assert [sizes.large_jumps(trials, way).item() for way in (1, -1)] == [0.1, 0]


def test_events_count_on_their_day_and_progressions_are_spread_about_theirs():
    trials = by_hand([{"progression": 40, "death": 50}, {"death": 0}, {"end": 60}])
    days = np.array([0, 20, 40, 50, 99])
    assert events.deaths_by_day(trials, days).tolist() == [[1, 1, 1, 2, 2]]
    assert events.still_followed(trials, days).tolist() == [[2, 2, 2, 1, 0]]
    spread = events.progressions_by_day(trials, days, 40)
    assert spread[0] == pytest.approx([0, 1 / 8, 1 / 2, 1 - 9 / 32, 1])
    assert events.deaths(trials, np.array([False, True, True])) == 1
    assert events.progressions(trials, np.array([True, True, False])) == 1


def score_test(strata):
    """From the slope and curvature of the profile likelihood of (days, event, x) spells."""

    def profile(link):
        total = 0
        for days, event, x in (np.transpose(spells) for spells in strata if spells):
            if days.any():
                total += link * event @ x - event.sum() * np.log(days @ np.exp(link * x))
        return total

    below, at, above = map(profile, (-1e-4, 0, 1e-4))
    return (above - below) / 2 / sqrt(2 * at - above - below)


@pytest.mark.parametrize("seed", range(5))
def test_the_slope_s_link_is_a_score_test(seed):
    patients = [own for own in random_patients(seed) if len(own["scans"]) > 1]
    slopes = [np.polyfit(*np.transpose(list(own["scans"].items())), 1)[0] for own in patients]
    spells = [
        (own.get("death", own.get("end")), "death" in own, rank)
        for own, rank in zip(patients, rankdata(slopes), strict=True)
    ]
    found = slope_link(by_hand(random_patients(seed)), "os")
    assert found == pytest.approx([score_test([spells])], abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_the_change_s_link_is_a_score_test_over_all_transitions(seed):
    patients, strata = [own for own in random_patients(seed) if own["scans"]], defaultdict(list)
    changes = [np.array(list(own["scans"].values())) - own["scans"][0] for own in patients]
    farthest = 3 * abs(np.concatenate(changes)).mean()
    arms = ARM[[bool(own["scans"]) for own in random_patients(seed)]]
    for own, change, arm in zip(patients, changes, arms, strict=True):
        days, x = list(own["scans"]), change.clip(-farthest, farthest)
        end, died = own.get("death", own.get("end")), "death" in own
        progression = own.get("progression")
        for k, (day, until) in enumerate(zip(days, [*days[1:], progression or end], strict=True)):
            dies = died and not progression and day == days[-1]
            strata["death", arm, k].append((until - day, dies, x[k]))
            if k and (day != progression or own["non_target"]):
                strata["scan", arm, k].append(
                    (day - days[k - 1], day == progression, x[k - 1 : k + 1].mean())
                )
        if progression:
            strata["after", arm].append((end - progression, died, x[-1]))
    found = change_link(by_hand(random_patients(seed)), ARM)
    assert found == pytest.approx([score_test(strata.values())], abs=1e-4)
