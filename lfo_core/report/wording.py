"""How numbers, dates and states are written, in pages, figures and the terminal alike."""

from collections.abc import Callable
from typing import Any

import pandas as pd

NOT_CONVERGED, FLAGGED = "NOT CONVERGED", "FLAGGED"
NOT_REACHED, EXTRAPOLATED = "not reached", "†"
EVENT = {"os": "death", "pfs": "PFS event"}
EVENTS = {"os": "Deaths", "pfs": "PFS events"}


def number(value: float, digits: int = 1) -> str:
    return "" if pd.isna(value) else f"{value:z.{digits}f}"


def significant(value: float) -> str:
    return "" if pd.isna(value) else f"{value:z.0f}" if abs(value) >= 100 else f"{value:z.3g}"


def percent(share: float) -> str:
    """Only what is certain is rounded to 0% or 100%."""
    if pd.isna(share):
        return ""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:z.0%}"


def level(band: float) -> str:
    return f"{100 * band:g}%"


def day(when: pd.Timestamp) -> str:
    return str(when.date())


def fit_status(converged: bool) -> str:
    return "converged" if converged else NOT_CONVERGED


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * int(count != 1)}"


def group_name(group_by: str, group: str) -> str:
    """A subgroup's level means little without its column: "0", "No"."""
    return {"all": "all patients", "arm": group}.get(group_by, f"{group_by} {group}")


def shortened(text: str, room: int) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    if len(text) <= room:
        return text
    return text[: room // 2] + "…" + text[len(text) - (room - 1) // 2 :]


def ordinal(count: int) -> str:
    ending = "th" if 11 <= count % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(count % 10, "th")
    return f"{count}{ending}"


def outcome(row: pd.Series, observed: str, write: Callable[[Any], str]) -> str:
    """What was observed, marked if it is outside its forecast's interval by enough to show."""
    value, lower, upper = row[[observed, "lower", "upper"]]
    outside = (value < lower or value > upper) and write(value) not in map(write, (lower, upper))
    return write(value) + " (outside)" * bool(outside)


def interval(row: pd.Series, middle: str, write: Callable[[Any], str]) -> str:
    """A value with its interval, marked if it is an extrapolation."""
    value, lower, upper = (write(row[column]) for column in (middle, "lower", "upper"))
    ends = f" ({lower} to {upper})" if lower and upper and {lower, upper} != {NOT_REACHED} else ""
    return value + ends + f" {EXTRAPOLATED}" * bool(row.get("extrapolated", False))
