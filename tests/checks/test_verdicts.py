import numpy as np
import pytest

from lfo_core.checks.verdicts import judge_curve, judge_value

RNG, EQUAL = np.random.default_rng(1), np.full(1000, 0.001)
NORMAL, WALKS = RNG.normal(size=1000), RNG.normal(size=(3000, 20)).cumsum(axis=1)
X = np.arange(20)


def test_a_value_is_judged_at_both_ends_and_its_tail_area_at_the_upper():
    low, usual, high = (judge_value(x, NORMAL, EQUAL, 0.9, 0).row for x in (-7, 0, 7))
    assert (low["tail_area"], high["tail_area"]) == (pytest.approx(1), 0)
    assert max(low["extremity"], high["extremity"]) < 1e-4 < 0.9 < usual["extremity"]
    band = [usual[name] for name in ("lower", "median", "upper")]
    assert band == pytest.approx([-1.645, 0, 1.645], abs=0.15)


def test_an_undefined_statistic_has_no_verdict_and_a_few_undefined_replicates_are_left_out():
    assert judge_value(np.nan, NORMAL, EQUAL, 0.9, 0) is None
    assert judge_value(0, np.where(NORMAL > 0, NORMAL, np.nan), EQUAL, 0.9, 0) is None
    replicated = np.repeat([np.nan, 0, 1], [40, 720, 240])
    assert judge_value(1, replicated, EQUAL, 0.9, 1).row["tail_area"] == pytest.approx(0.25)
    assert judge_curve(X, X * np.nan, WALKS[:1000], EQUAL, 0.9, 0.1) is None


def test_a_histogram_of_counts_has_a_bar_for_each_and_follows_the_weights():
    plot = judge_value(2, np.array([3, 1, 3]), np.array([0.2, 0.5, 0.3]), 0.9, 1).plot
    found = [plot[name].tolist() for name in ("left", "right", "share")]
    assert found == [[0.5, 1.5, 2.5], [1.5, 2.5, 3.5], [0.5, 0, 0.5]]


@pytest.mark.parametrize("values", [NORMAL, (40 * NORMAL).round(), np.full(1000, 0.3)])
def test_a_histogram_holds_every_replicate(values):
    share = judge_value(0, values, EQUAL, 0.9, 0.01).plot["share"]
    assert share.size <= 30
    assert share.sum() == pytest.approx(1)


def test_the_envelopes_hold_their_share_of_fresh_points_and_of_fresh_whole_curves():
    plot, fresh = judge_curve(X, WALKS[0], WALKS[:1000], EQUAL, 0.9, 0.1).plot, WALKS[1000:]
    pointwise, simultaneous = (
        (plot[f"lower{kind}"] <= fresh) & (fresh <= plot[f"upper{kind}"])
        for kind in ("", "_simultaneous")
    )
    # Three standard errors of a share estimated from 1,000 and tried on 2,000 are 0.035.
    assert pointwise.mean() == pytest.approx(0.9, abs=0.035)
    assert simultaneous.all(axis=1).mean() == pytest.approx(0.9, abs=0.035)
    assert pointwise.all(axis=1).mean() < 0.7


def test_a_curve_leaves_the_simultaneous_envelope_when_its_tail_area_is_small():
    outside, small = [], []
    for observed in WALKS[1000:1060]:
        row, _, plot = judge_curve(X, observed, WALKS[:1000], EQUAL, 0.8, 0.1)
        held = observed.clip(plot["lower_simultaneous"], plot["upper_simultaneous"])
        outside.append((held != observed).any())
        small.append(row["tail_area"] < 0.2005)
    assert outside == small
    assert 3 < sum(small) < 25


def test_a_weight_acts_as_copies_of_a_curve():
    copies = RNG.integers(4, size=200)
    repeated = WALKS[:200].repeat(copies, axis=0)
    weighted, copied = (
        judge_curve(X, WALKS[-1], curves, weights / weights.sum(), 0.9001, 0.1)
        for curves, weights in ((WALKS[:200], copies), (repeated, np.ones(len(repeated))))
    )
    for name in ("observed", "tail_area", "upper"):
        assert weighted.row[name] == pytest.approx(copied.row[name])
    for name in ("lower", "median", "upper"):
        assert weighted.plot[name] == pytest.approx(copied.plot[name])
