"""Which rows a page shows, where there are too many to show them all."""

from collections.abc import Sequence
from datetime import date
from typing import TypeVar

import numpy as np
import pandas as pd

_SIX_MONTHS = pd.Timedelta(days=182)
_Item = TypeVar("_Item")


def spread(items: Sequence[_Item], most: int) -> list[_Item]:
    """At even steps, the first and last among them."""
    places = np.linspace(0, len(items) - 1, min(most, len(items)))
    return [items[round(place)] for place in places]


def of_fit(rows: pd.DataFrame, model: str, cutoff: date) -> pd.DataFrame:
    return rows[(rows["cutoff"] == pd.Timestamp(cutoff)) & (rows["model"] == model)]


def past_cutoffs(rows: pd.DataFrame, today: date) -> list[pd.Timestamp]:
    return sorted(set(rows["cutoff"].unique()) - {pd.Timestamp(today)})


def six_months_ago(rows: pd.DataFrame, today: date) -> pd.Timestamp | None:
    """The past cutoff of `rows` that is nearest to it."""
    then = pd.Timestamp(today) - _SIX_MONTHS
    return min(past_cutoffs(rows, today), key=lambda cutoff: abs(cutoff - then), default=None)


def shown_cutoffs(rows: pd.DataFrame, today: date, most: int) -> list[pd.Timestamp]:
    """That of six months ago, and then a spread of the others, latest first."""
    first = six_months_ago(rows, today)
    others = [cutoff for cutoff in past_cutoffs(rows, today) if cutoff != first]
    return [] if first is None else [first, *spread(others, most - 1)[::-1]]


def issued_model(rows: pd.DataFrame, lead: str) -> str:
    """An earlier cut may have had other models than today's."""
    return lead if (rows["model"] == lead).any() else rows["model"].min()


def groups_in_order(rows: pd.DataFrame) -> list[tuple[str, str]]:
    """Everyone, trials, arms, and then subgroups, with numeric ranges from the lowest up."""
    first = {"all": 0, "trial": 1, "arm": 2}
    pairs = rows[["group_by", "group"]].drop_duplicates().itertuples(index=False, name=None)

    def rank(pair: tuple[str, str]) -> tuple[int, str, int, str]:
        by, group = pair
        return first.get(by, 3), by, {"<": 0, ">": 2, "(": 3}.get(group[:1], 1), group

    return sorted(pairs, key=rank)
