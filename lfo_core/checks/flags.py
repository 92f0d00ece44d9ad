"""Which checks of a run to flag."""

import pandas as pd

# The share of runs of a correct model in which any curve may be flagged.
FALSE_ALARM_RATE = 0.1


def flag_tail_areas(checks: pd.DataFrame) -> pd.DataFrame:
    """Share the false-alarm rate among all the tail areas of a run (Bonferroni)."""
    threshold = FALSE_ALARM_RATE / checks["tail_area"].count()
    flagged = checks["flagged"].eq(True) | (checks["tail_area"] < threshold)
    return checks.assign(extremity=checks["tail_area"], flag_threshold=threshold, flagged=flagged)
