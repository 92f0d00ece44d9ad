import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num

from lfo_core.report.figures.checks import check_figure
from lfo_core.report.figures.events import date_figure
from lfo_core.report.figures.marks import steps
from lfo_core.report.figures.overlays import overlay_figure
from lfo_core.report.figures.recist import confusion_figure
from lfo_core.report.figures.scores import score_figure
from lfo_core.report.figures.sheet import Sheet
from lfo_core.report.figures.svg import as_svg
from lfo_core.report.figures.swimmer import swimmer_figure
from lfo_core.report.figures.ticks import date_ticks
from lfo_core.results.schema import TABLES
from lfo_core.scores.totals import elpd_by_cutoff
from tests.report.by_hand import THEN, TODAY, curve, rows, texts
from tests.scores.by_hand import scores

NO_UPDATES = TABLES["km_updates"].empty()


def test_each_model_has_a_bar_of_its_own_for_the_error_of_its_mean():
    totals = elpd_by_cutoff(scores(a=(0, 0), b=(1, 0)))
    totals["cutoff"] = pd.to_datetime(totals["cutoff"], unit="D")
    panel = score_figure.__wrapped__(totals).figure.axes[0]
    a, b = (bars.get_segments()[0] for bars in panel.collections)
    assert (list(a[:, 1]), list(b[:, 1])) == ([-2, -1], [-1, 0])
    assert a[0, 0] < 1 < b[0, 0]
    assert (a[0, 0] + b[0, 0]) / 2 == pytest.approx(1)


@as_svg
def labelled(name, last=4e6):
    sheet = Sheet("title", pd.DataFrame(), columns=1)
    (sheet.key[name],) = sheet.panel(name).plot([0, last], [1000.1, 1000.5])
    return sheet


@pytest.mark.parametrize("name", ["<script>", "$x$", r"$\oops$", "_first", "治療", "a\x01b"])
def test_users_text_stays_text_in_titles_and_keys_whatever_their_matplotlibrc(name):
    with matplotlib.rc_context({"text.usetex": True}):
        assert texts(labelled(name).svg).count(name.replace("\x01", "\ufffd")) == 2


def test_ticks_are_written_in_full_and_where_the_data_are():
    assert {"4000000", "1000.5"} <= set(texts(labelled("a").svg))
    figure = labelled.__wrapped__("a", 40).finished()
    tick = next(text for text in figure.artists if getattr(text, "get_text", str)() == "40")
    x = tick.get_transform().transform(tick.get_position())[0]
    assert x == pytest.approx(figure.axes[0].transData.transform((40, 0))[0])


def test_a_date_axis_of_any_length_has_a_few_ticks():
    axes = Sheet("title", pd.DataFrame(), columns=1).panel("")
    for days in np.geomspace(3, 20_000, 200):
        axes.set_xlim(20_000, 20_000 + days)
        date_ticks(axes, most=4)
        assert 2 <= len(axes.xaxis.get_majorticklocs()) <= 4


def test_a_thinned_curve_keeps_its_ends_and_strays_by_under_a_200th_of_the_axis():
    days = np.arange(2001)
    at, values = steps(pd.DataFrame({"day": days, "y": -days}), "day", "y")
    assert (at[0], at[-1], len(at) <= 201) == (0, 2000, True)
    assert np.array_equal(values, -at)
    assert np.diff(at).max() <= 11


def test_an_overlay_has_numbers_at_risk_each_later_cutoff_and_its_extrapolation():
    km = curve(
        cutoff=THEN,
        observed_then=[1, 0.9, np.nan],
        observed_later=[1, 0.7, 0.5],
        at_risk_then=[30, 7, 0],
        at_risk_later=[30, 21, 12],
        extrapolated=[False, True, True],
    )
    between = pd.Timestamp("2025-03-01")
    updates = rows(
        "km_updates", known_at=[between, between, TODAY], day=[0, 150, 0], observed=[1, 0.6, 1]
    )
    sheet = overlay_figure.__wrapped__(km, updates, 0.8)
    assert sheet.key["Known on 2024-12-30"].get_xydata().tolist() == [[0, 1], [100, 0.9]]
    assert sheet.key["Known on 2025-03-01"].get_xydata().tolist() == [[0, 1], [150, 0.6]]
    assert list(sheet.key["Known on 2025-06-30"].get_ydata()) == [1, 0.7, 0.5]
    assert sheet.key["Extrapolation"].get_x() == 100
    assert "80% pointwise band" in sheet.key
    assert "100\n7\n21" in sheet.figure.axes[0].xaxis.get_major_formatter().seq


def test_the_swimmer_plot_tells_known_from_scored_from_neither():
    entry = THEN - pd.Timedelta(days=100)
    patients = {"patient_id": ["a", "b", "c"], "enrolment_date": entry}
    then = rows(
        "snapshots",
        **patients,
        follow_up_day=100,
        last_visit_day=80,
        progression_day=[80, None, None],
        death_day=None,
    )
    final = rows(
        "snapshots",
        **patients,
        follow_up_day=[190, 191, 280],
        progression_day=[80, None, 120],
        death_day=[190, 191, None],
    )
    scored = rows(
        "elpd_pointwise", patient_id=["a", "b", "c"], cutoff=THEN, horizon_days=90, elpd=-1.0
    )
    key = swimmer_figure.__wrapped__(then, final, scored, 3).key

    def marks(name):
        points = key[name].get_xydata() - [date2num(entry), 0]
        return points[~np.isnan(points[:, 0])].tolist()

    assert marks("Progression, known") == [[80, 0]]
    assert marks("Progression, scored") == [[120, 2]]
    assert marks("Death, scored") == [[190, 0]]
    assert marks("Death, not scored") == [[191, 1]]
    assert marks("Known: scans")[:2] == [[0, 0], [80, 0]]
    assert marks("Scored")[-2:] == [[100, 2], [190, 2]]


def test_a_date_that_is_not_reached_is_drawn_as_such():
    soon = TODAY + pd.Timedelta(days=200)
    dates = rows(
        "event_dates",
        target=[10, 20],
        lower=soon,
        median=[soon, None],
        upper=pd.NaT,
        observed=pd.NaT,
    )
    found = texts(date_figure(dates, 0.9).svg)
    assert {"Upper end not reached", "Median not reached", "20th, from 2025-06-30"} <= set(found)


def test_a_confusion_matrix_has_what_was_observed_in_its_rows():
    cells = rows(
        "recist_confusion", observed=["PR", "PR", "PD"], predicted=["PR", "PD", "PD"],
        mean=[30.0, 10.0, 5.0], lower=4.0, upper=35.0,
    )  # fmt: skip
    panel = confusion_figure.__wrapped__(cells, 0.9).figure.axes[0]
    shares = {text.get_position(): text.get_text().split()[0] for text in panel.texts}
    assert shares == {(0, 0): "75%", (1, 0): "25%", (1, 1): "100%"}


def test_a_check_names_both_envelopes_and_its_flag():
    check = {"check": "deaths_by_day", "target": "new_patients"}
    points = rows("check_curves", **check, x=[1.0, 2.0], observed=3.0, lower=1.0, upper=2.0)
    checks = rows("checks", **check, tail_area=0.0004, flagged=True)
    found = texts(
        check_figure("title", checks, TABLES["check_histograms"].empty(), points, 0.9).svg
    )
    assert {"90% pointwise envelope", "90% simultaneous envelope"} <= set(found)
    assert any("FLAGGED" in text for text in found)
