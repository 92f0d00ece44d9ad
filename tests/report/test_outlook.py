import math
import subprocess
import sys

import pandas as pd

from lfo_core.report.cautions import cautions
from lfo_core.report.checks import near_misses
from lfo_core.report.estimates import back_test_table
from lfo_core.report.outlook import outlook_lines, outlook_table, target_lines
from lfo_core.report.selection import shown_cutoffs
from tests.report.by_hand import THEN, TODAY, result, rows

LATER = TODAY + pd.Timedelta(days=365)


def median(cutoff, **values):
    return rows("forecast_summary", cutoff=cutoff, statistic="median", **values)


def test_then_and_now_stand_side_by_side_and_count_only_further_events():
    summary = [
        median(THEN, predicted=300.0, lower=250.0, upper=math.inf, observed_later=math.inf),
        median(TODAY, predicted=410.0, lower=380.0, upper=450.0, extrapolated=True),
    ]
    counts = rows(
        "event_forecast",
        cutoff=[THEN, THEN, TODAY, TODAY],
        date=[THEN, TODAY, TODAY, LATER],
        median=[10, 25, 22, 40],
        lower=[10, 20, 22, 33],
        upper=[10, 31, 22, 46],
        observed=[10, 19, 22, None],
    )
    table = outlook_table(result(forecast_summary=pd.concat(summary), event_forecast=counts))
    assert table.to_numpy().tolist() == [
        ["Median OS, days", "300 (250 to not reached)", "not reached", "410 (380 to 450) †"],
        ["Further deaths", "15 (10 to 21)", "9 (outside)", "18 (11 to 24); 22 so far"],
    ]
    assert table.columns[1].startswith("Back-test from 2024-12-30")


def test_an_estimate_outside_its_interval_is_marked_as_a_count_is():
    summary = rows(
        "forecast_summary",
        cutoff=[THEN] * 3 + [TODAY] * 3,
        statistic=["median", "landmark", "rate"] * 2,
        day=365,
        predicted=[300, 0.3, 0.5] * 2,
        lower=[250, 0.3, 0.4] * 2,
        upper=[350, 0.3, 0.6] * 2,
        observed_later=[math.inf, 0.301, 0.3, None, None, None],
    )
    seen = outlook_table(result(forecast_summary=summary)).iloc[:, 2]
    assert list(seen) == ["not reached (outside)", "30%", "30% (outside)"]
    past = back_test_table(summary[summary["cutoff"] == THEN])
    assert past.loc[0, "Response rate"] == "50% (40% to 60%) → 30% (outside)"


def test_a_count_that_includes_later_patients_says_so_where_it_is_observed_too():
    summary = pd.concat([median(THEN, predicted=1.0), median(TODAY, predicted=1.0)])
    counts = rows(
        "event_forecast",
        cutoff=[THEN, THEN, TODAY, TODAY],
        date=[THEN, TODAY, TODAY, LATER],
        upper=9,
        observed=[0, 7, 7, None],
        covers="planned",
        n_patients=200,
    )
    table = outlook_table(result(forecast_summary=summary, event_forecast=counts))
    assert table.iloc[-1, 2] == "7 in 200 planned"


def test_plain_text_explains_its_dagger_and_owns_up_to_a_failed_fit():
    summary = median(TODAY, predicted=410.0, extrapolated=True, converged=False)
    first, *_, last = outlook_lines(result(forecast_summary=summary))
    assert "NOT CONVERGED" in first
    assert last == "- † Extrapolation."


def test_the_next_targets_are_dated_and_one_out_of_reach_has_its_chance():
    dates = rows(
        "event_dates",
        target=[11, 21, 42],
        events_then=11,
        lower=LATER,
        median=[None, LATER, None],
        upper=[None, LATER, None],
        share_reached=0.3,
        searched_until=pd.Timestamp("2030-06-30"),
    )
    assert target_lines(result(event_dates=dates)) == [
        "21st death: 2026-06-30 (2026-06-30 to 2026-06-30). "
        "42nd death: not reached (2026-06-30 to not reached); 30% chance by 2030-06-30."
    ]


def test_cautions_put_a_failed_audit_first_and_another_model_s_troubles_last():
    fits = rows("fits", model=["a", "z"], converged=[True, False], problems="R-hat 1.2")
    checks = rows(
        "checks",
        model=["a", "a", "z"],
        check=["slope_shape", "audit_scans", "deaths"],
        target=["new_patients", "records", "own_patients"],
        flagged=True,
    )
    found = cautions(result({"models": {"a": {}, "z": {}}}, fits=fits, checks=checks))
    assert [(section, text[:16]) for section, text in found] == [
        ("checks", "The audit fails "),
        ("checks", "a is flagged by "),
        ("scores", "There is no cuto"),
        ("fits", "z did not conver"),
        ("checks", "z is flagged by "),
    ]


def test_a_check_that_is_far_out_but_not_flagged_is_named():
    checks = rows(
        "checks",
        check=["deaths", "follow_up", "slope_shape"],
        target="new_patients",
        tail_area=0.001,
        extremity=[0.002, 0.2, 0.0001],
        flagged=[False, False, True],
    )
    assert near_misses(checks) == [
        "m: Number of deaths (all patients; new patients; 2025-06-30), tail area 0.001"
    ]


def test_counts_that_keep_missing_are_a_caution():
    def cautioned(observed, lost=0):
        cutoffs = [THEN - pd.Timedelta(days=100 * n) for n in range(len(observed))]
        ends = [cutoff + pd.Timedelta(days=90) for cutoff in cutoffs]
        counts = rows(
            "event_forecast", cutoff=cutoffs * 2, date=cutoffs + ends, lower=5, upper=9,
            observed=[0] * len(observed) + observed, lost_upper=2, lost_observed=lost,
        )  # fmt: skip
        return [
            text for section, text in cautions(result(event_forecast=counts)) if section == "events"
        ]

    assert cautioned([5, 9, 10]) == []
    assert cautioned([4, 9, 10]) == [
        "m's 90% intervals missed the number of deaths in 2 of 3 back-tests."
    ]
    assert "In 1 of them, more patients were lost" in cautioned([4, 9, 10], lost=3)[0]


def test_of_22_cutoffs_that_of_six_months_ago_is_shown_first_and_then_both_ends():
    cutoffs = [TODAY - pd.Timedelta(days=60 * n) for n in range(23)]
    shown = shown_cutoffs(pd.DataFrame({"cutoff": cutoffs}), TODAY, most=6)
    assert (len(shown), shown[0], shown[1], shown[-1]) == (6, cutoffs[3], cutoffs[1], cutoffs[22])


def test_the_terminal_s_summary_does_not_wait_for_matplotlib():
    code = "import sys, lfo_core.cli.terminal; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
