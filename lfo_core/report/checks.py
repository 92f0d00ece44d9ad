"""The checks, as tables and words."""

import pandas as pd

from lfo_core.checks.registry import CHECKS, TARGETS
from lfo_core.report.wording import FLAGGED, day, group_name, level, number, significant

CHECK_KEY = ["model", "cutoff", "check", "target", "group_by", "group"]
AUDIT = "records"
_NEAR, _MOST_NEAR = 0.01, 5


def in_order(checks: pd.DataFrame) -> pd.DataFrame:
    """As the registry lists them, each with all patients before any group."""
    ranks = checks.assign(
        target=checks["target"].map(list(TARGETS).index),
        check=checks["check"].map(list(CHECKS).index),
        grouped=checks["group_by"] != "all",
    )
    order = ["model", "cutoff", "target", "check", "grouped", "group_by", "group"]
    return checks.loc[ranks.sort_values(order).index]


def subject(check: pd.Series) -> str:
    return group_name(check["group_by"], check["group"])


def tail_area(check: pd.Series) -> str:
    return f"tail area {number(check['tail_area'], 3)}"


def check_table(checks: pd.DataFrame, band: float) -> pd.DataFrame:
    """The rows of one fit."""
    rows = [
        {
            "Check": CHECKS[row["check"]].title + " *" * (CHECKS[row["check"]].plot == "curve"),
            "Target": row["target"].replace("_", " "),
            "Group": subject(row),
            "Observed": significant(row["observed"]),
            f"{level(band)} of replicates": _range(row),
            "Tail area": number(row["tail_area"], 3),
            "MC error": number(row["mcse"], 3),
            "Extremity": f"{row['extremity']:.2g}",
            "Flag": FLAGGED if row["flagged"] else "",
        }
        for _, row in in_order(checks[checks["target"] != AUDIT]).iterrows()
    ]
    return pd.DataFrame(rows)


def flag_table(checks: pd.DataFrame) -> pd.DataFrame:
    """Each model's flagged checks, once each however many cutoffs and groups fail."""
    flagged = in_order(checks[checks["flagged"]])
    rows = [
        {
            "Model": model,
            "Check": CHECKS[check].title,
            "Where": f"{', '.join(dict.fromkeys(subject(row) for _, row in own.iterrows()))}; "
            f"{' and '.join(own['target'].unique()).replace('_', ' ')}; {when(own['cutoff'])}",
            "What it suggests": CHECKS[check].suggests,
        }
        for (model, check), own in flagged.groupby(["model", "check"], sort=False)
    ]
    return pd.DataFrame(rows)


def near_misses(checks: pd.DataFrame) -> list[str]:
    """The furthest out of those not flagged, so that a strict threshold hides nothing."""
    near = checks[~checks["flagged"] & (checks["extremity"] < _NEAR)].sort_values("extremity")
    return [
        f"{row['model']}: {CHECKS[row['check']].title} ({subject(row)}; "
        f"{row['target'].replace('_', ' ')}; {day(row['cutoff'])}), {tail_area(row)}"
        for _, row in near.drop_duplicates(["model", "check"]).head(_MOST_NEAR).iterrows()
    ]


def when(cutoffs: pd.Series) -> str:
    days = sorted(set(map(day, cutoffs)))
    return days[0] if len(days) == 1 else f"{len(days)} cutoffs from {days[0]} to {days[-1]}"


def _range(row: pd.Series) -> str:
    ends = [significant(row[end]) for end in ("lower", "upper")]
    return " to ".join(ends) if all(ends) else ""
