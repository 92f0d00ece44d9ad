"""Predicted against observed classes, added up over cutoffs draw by draw."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.forecasts.draws import N_EQUAL_DRAWS, band_of
from lfo_core.forecasts.responses import RESPONSES

_EQUAL = np.full(N_EQUAL_DRAWS, 1 / N_EQUAL_DRAWS)


class Classified(NamedTuple):
    """Some scans or patients. Classes are codes, `chances` is items by classes, and `drawn` is
    equally weighted draws by items.
    """

    patient_id: NDArray
    observed: NDArray
    chances: NDArray
    drawn: NDArray


class Tally(NamedTuple):
    """One window's matrices, observed by predicted: one for each draw, and, flat, the mean one of
    each patient. `counts` are to be added up too.
    """

    horizon_days: int
    drawn: NDArray
    by_patient: pd.DataFrame
    counts: dict[str, int]


def class_chances(codes: NDArray, kept: NDArray, weights: NDArray, n_classes: int) -> NDArray:
    """Items by classes, among the draws that each item has `kept`."""
    shares = np.stack([weights @ (kept & (codes == code)) for code in range(n_classes)], axis=1)
    return shares / shares.sum(axis=1, keepdims=True)


def chance_columns(chances: NDArray, classes: Sequence[str]) -> dict[str, NDArray]:
    return {f"p_{name.lower()}": column for name, column in zip(classes, chances.T, strict=True)}


def tally(horizon_days: int, items: Classified, weight: NDArray, **counts: int) -> Tally:
    n_classes, counted = items.chances.shape[1], weight > 0
    observed = np.eye(n_classes)[items.observed[counted]] * weight[counted, None]
    drawn = items.drawn[:, counted]
    matrices = np.stack([(drawn == code) @ observed for code in range(n_classes)], axis=-1)
    expected = observed[:, :, None] * items.chances[counted, None, :]
    by_item = pd.DataFrame(expected.reshape(-1, n_classes**2), items.patient_id[counted])
    return Tally(horizon_days, matrices, by_item.groupby(level=0).sum(), counts | {"n_cutoffs": 1})


def added(tallies: list[Tally]) -> Tally:
    """Of one horizon."""
    counts = Counter[str]()
    for each in tallies:
        counts.update(each.counts)
    by_patient = pd.concat(each.by_patient for each in tallies).groupby(level=0).sum()
    drawn = np.sum([each.drawn for each in tallies], axis=0)
    return Tally(tallies[0].horizon_days, drawn, by_patient, dict(counts))


def confusion_table(total: Tally, classes: Sequence[str], band: float) -> pd.DataFrame:
    lower, _, upper = band_of(total.drawn.reshape(N_EQUAL_DRAWS, -1), _EQUAL, band)
    cells = pd.DataFrame(product(classes, classes), columns=["observed", "predicted"])
    mean = total.by_patient.sum().to_numpy()
    return cells.assign(mean=mean, lower=lower, upper=upper, **total.counts)


def draw_table(total: Tally) -> pd.DataFrame:
    sensitivity, specificity = _rates(total.drawn).transpose(1, 0, 2).reshape(2, -1)
    rows = pd.MultiIndex.from_product([range(1, N_EQUAL_DRAWS + 1), RESPONSES])
    table = rows.to_frame(index=False, name=["draw", "response"])
    return table.assign(sensitivity=sensitivity, specificity=specificity)


def accuracy_table(total: Tally, resamples: pd.DataFrame, band: float) -> pd.DataFrame:
    """`resamples` is replicates by patients.

    A replicate moves a draw by as much as it moves the mean. Resampling the draw's own classes
    would count their chance variation twice.
    """
    shape = total.drawn.shape[1:]
    own = total.by_patient.to_numpy()
    mean, drawn = _rates(own.sum(axis=0).reshape(shape)), _rates(total.drawn)
    replicated = _rates((resamples[total.by_patient.index].to_numpy() @ own).reshape(-1, *shape))
    moved = drawn + np.resize(replicated - mean, drawn.shape)
    lower, _, upper = band_of(drawn, _EQUAL, band)
    wide_lower, _, wide_upper = band_of(moved.clip(0, 1), _EQUAL, band)
    scans = _denominators(own.reshape(-1, *shape).round(9)).round()
    columns = {
        "mean": mean,
        "lower": lower,
        "upper": upper,
        "lower_resampled": wide_lower,
        "upper_resampled": wide_upper,
        "n_scans": scans.sum(axis=0),
        "n_patients": (scans > 0).sum(axis=0),
    }
    rows = product(("sensitivity", "specificity"), RESPONSES)
    table = pd.DataFrame(rows, columns=["metric", "response"])
    return table.assign(**{name: values.ravel() for name, values in columns.items()})


def _denominators(matrices: NDArray) -> NDArray:
    """For each class, the items in it and those outside it."""
    inside = matrices.sum(axis=-1)
    return np.stack([inside, inside @ (1 - np.eye(inside.shape[-1]))], axis=-2)


def _rates(matrices: NDArray) -> NDArray:
    """For each class, its sensitivity and its specificity."""
    others = 1 - np.eye(matrices.shape[-1])
    both_outside = np.einsum("...op,oc,pc->...c", matrices, others, others)
    right = np.stack([matrices.diagonal(axis1=-2, axis2=-1), both_outside], axis=-2)
    totals = _denominators(matrices)
    return np.divide(right, totals, out=np.full(right.shape, np.nan), where=totals > 0)
