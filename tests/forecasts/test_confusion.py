import numpy as np
import pandas as pd
import pytest

from lfo_core.forecasts import confusion
from lfo_core.forecasts.responses import RESPONSES


def tallied(ids, observed, drawn):
    drawn = np.resize(drawn, (1000, len(ids)))
    chances = np.eye(4)[drawn].mean(axis=0)
    items = confusion.Classified(np.array(ids), np.array(observed), chances, drawn)
    return confusion.tally(90, items, np.ones(len(ids)), n_scans=len(ids))


def accuracy(total, seed=1):
    ids, rng = total.by_patient.index, np.random.default_rng(seed)
    counts = rng.multinomial(len(ids), np.full(len(ids), 1 / len(ids)), 1000)
    table = confusion.accuracy_table(total, pd.DataFrame(counts, columns=ids), 0.9)
    return table.set_index(["metric", "response"])


def test_cutoffs_are_added_draw_by_draw():
    first = tallied(["a", "a", "b"], [1, 3, 2], [[1, 3, 2], [2, 3, 3]])
    total = confusion.added([first, tallied(["a"], [1], [[2], [1]])])
    cells = confusion.confusion_table(total, RESPONSES, 0.9).set_index(["observed", "predicted"])
    assert list(cells.loc["PR", "PR"]) == [1, 1, 1, 4, 2]
    assert list(cells.loc["SD", "PD"][:3]) == [0.5, 0, 1]
    rates = accuracy(total)[["mean", "lower", "upper", "n_scans", "n_patients"]]
    assert list(rates.loc["sensitivity", "PR"]) == [0.5, 0.5, 0.5, 2, 1]
    assert list(rates.loc["specificity", "PD"]) == pytest.approx([5 / 6, 2 / 3, 1, 3, 2])
    assert rates.loc["sensitivity", "CR"][:3].isna().all()
    draws = confusion.draw_table(total).query("response == 'PD'")
    assert list(draws["specificity"][:2]) == pytest.approx([1, 2 / 3])


@pytest.mark.parametrize("is_certain", [True, False])
def test_the_resampled_interval_is_the_binomial_one_of_patients_however_many_scans_each_has(
    is_certain,
):
    right = (
        np.arange(100) % 2 if is_certain else np.random.default_rng(1).integers(2, size=(1000, 100))
    )
    scans = tallied(np.arange(100).repeat(3), [1] * 300, right.repeat(3, axis=-1))
    row = accuracy(scans).loc["sensitivity", "PR"]
    assert row["upper_resampled"] - row["lower_resampled"] == pytest.approx(0.1645, abs=0.015)
    assert (row["upper"] == row["lower"]) == is_certain
