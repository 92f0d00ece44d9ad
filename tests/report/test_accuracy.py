import numpy as np

from lfo_core.report.accuracy import accuracy_notes, accuracy_table, yardstick_line
from lfo_core.report.figures.scores import calibration_figure
from lfo_core.results.schema import TABLES
from tests.scores.risks_by_hand import risks, tables

EVENT = np.arange(40) >= 20


def test_the_table_sets_each_model_against_the_yardstick():
    table = accuracy_table(tables(risks(EVENT, np.where(EVENT, 0.2, 0.8), converged=False)))
    shown = table[["Model", "Events", "Brier", "Brier vs yardstick", "AUC vs yardstick", "Fits"]]
    assert shown.to_numpy().tolist() == [
        ["(yardstick)", 20, "0.250 (0.000)", "", "", ""],
        ["m", 20, "0.640 (0.000)", "0.390 (0.000) worse", "-0.500 (0.000) worse", "NOT CONVERGED"],
    ]


def test_an_empty_auc_is_explained_once():
    found = tables(risks([0, 0], 0.1))
    assert list(accuracy_table(found)["AUC"]) == ["", ""]
    assert accuracy_notes(found) == ["AUC for OS at 90 days: no events."]


def test_with_no_complete_window_there_is_nothing_to_show():
    nothing = {name: table.empty() for name, table in TABLES.items()}
    assert accuracy_table(nothing).empty
    assert accuracy_notes(nothing) == []


def test_the_figure_has_observed_over_forecast_risk_and_needs_no_colour():
    groups = tables(risks(EVENT, np.where(EVENT, 0.9, 0.2)))["calibration"]
    _, model, yardstick = calibration_figure.__wrapped__(groups, 0.9).figure.axes[0].lines
    np.testing.assert_allclose(model.get_xydata(), [[0.2, 0], [0.9, 1]])
    np.testing.assert_allclose(yardstick.get_xydata(), [[0.5, 0.5]])
    assert model.get_linestyle() != yardstick.get_linestyle()


def test_the_first_screen_says_when_the_yardstick_wins():
    line = yardstick_line(tables(risks(EVENT, np.where(EVENT, 0.2, 0.8))), "m")
    assert line.endswith("m is worse for OS (90 days).")
