from types import SimpleNamespace

import pytest

from lfo_core import Study
from lfo_core.report.scores import closest_verdicts, comparison_table, lead_model, verdicts
from lfo_core.results.assemble import score_tables
from tests.scores.by_hand import scores


def result(models, converged=True):
    return SimpleNamespace(tables=score_tables(scores(converged, **models)), study=Study())


@pytest.mark.parametrize(
    ("rival", "verdict", "row"),
    [
        (
            (1, 0),
            "10 forecasts better than 2, by 3.0 in ELPD (SE 1.0); probability over 0.99.",
            ["3.0 (1.0)", "2.5 to 3.5", "yes"],
        ),
        (
            (0.004, 0),
            "10 forecasts better than 2, by 0.012 in ELPD (SE 0.004); probability over 0.99.",
            ["0.012 (0.004)", "0.010 to 0.014", "yes"],
        ),
        (
            (0, 0),
            "10 and 2 cannot be told apart: they differ by 0.0 in ELPD (SE 0.0), "
            "which is within Monte Carlo error.",
            ["0.0 (0.0)", "0.0 to 0.0", "no"],
        ),
    ],
)
def test_the_verdict_and_the_table_give_the_difference_to_the_precision_of_its_se(
    rival, verdict, row
):
    both = result({"2": (0, 0), "10": rival})
    assert verdicts(both)[0] == f"90 days ahead, {verdict}"
    table = comparison_table(both).query("Days == 90")
    shown = table[["Model", "Difference (SE)", "90% interval", "Told apart"]]
    assert shown.to_numpy().tolist() == [["10", *row]]


def test_the_best_of_three_meets_its_nearest_rival_first_and_carries_its_failure():
    found = verdicts(result({"a": (0, 0), "b": (2, 0), "c": (1, 0)}, converged=False))
    assert [text.split(", ")[1] for text in found[:2]] == [
        "b forecasts better than c",
        "b forecasts better than a",
    ]
    assert all(text.endswith("(FITS NOT CONVERGED).") for text in found)


def test_the_first_screen_names_a_rival_that_cannot_be_told_apart_before_a_nearer_one():
    three = result({"noisy": (0, 50), "best": (2, 0), "near": (1, 0)})
    assert lead_model(three) == "best"
    assert "best and noisy cannot be told apart" in closest_verdicts(three)[0]
