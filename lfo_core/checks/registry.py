"""Every check and target of checks.parquet, in plain words and in the order to show them."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    """`suggests` is what a flag suggests. `value` and `x` label a plot's axes: a histogram has
    `value` along the bottom, and a curve has it up the side.
    """

    title: str
    suggests: str
    plot: Literal["histogram", "curve"] | None = None
    value: str = ""
    x: str = ""


TARGETS = {
    "new_patients": "New patients, with effects drawn from the fitted population",
    "own_patients": "These patients, each with the effects fitted to their own records",
    "records": "The data given to Stan, against the dated records",
}

_DAYS = "Days since enrolment"
_SLOPES = "The population of patients' effects is too narrow, too wide or of the wrong shape."
_GROUP = "A hazard is too high or too low in this group, or lacks a covariate."
_JUMPS = "The measurement error has the wrong tails, or some sizes were entered wrongly."
_LINK = "A hazard lacks a link to the tumour, or is linked to the wrong feature of it."
_TRAINING = "The model misfits the period it was trained on; if an audit is flagged too, its data."
_AUDIT = "Stan was given other data than the records hold. This is a fault in lfo: use no result."
_AUDITED = {
    "scans": "scans",
    "non_target_events": "non-target progressions",
    "non_target_days": "days at risk of non-target progression",
    "death_events": "deaths before progression",
    "death_days": "days at risk of death before progression",
    "death_after_progression_events": "deaths after progression",
    "death_after_progression_days": "days at risk of death after progression",
}

CHECKS = {
    "mean_trajectory": Check(
        "Mean size over time",
        "The tumour curve has the wrong shape, or the wrong patients stay on study.",
        "curve", "Geometric mean size", _DAYS,
    ),
    "slope_spread": Check(
        "Spread of patients' slopes", _SLOPES,
        "histogram", "Mean distance from the arm's mean slope (log size per year)",
    ),
    "slope_shape": Check(
        "Shape of patients' slopes",
        "Patients may fall into kinds, such as responders and others, that no covariate explains.",
        "curve", "Density of patients", "Slope less the arm's mean, in units of the spread",
    ),
    "residual_spread": Check(
        "Scatter of scans about each patient's course",
        "Errors are not independent from scan to scan, or the tumour curve is too stiff.",
        "histogram", "Mean absolute residual (log size)",
    ),
    "large_rises": Check(
        "Large rises between scans", _JUMPS, "histogram", "Share of steps that are large rises"
    ),
    "large_falls": Check(
        "Large falls between scans", _JUMPS, "histogram", "Share of steps that are large falls"
    ),
    "deaths_by_day": Check(
        "Deaths by given times",
        "A death hazard has the wrong shape over time, or losses to follow-up are mistimed.",
        "curve", "Deaths", _DAYS,
    ),
    "progressions_by_day": Check(
        "Progressions by given times",
        "Tumours regrow too early or too late, or the non-target hazard has the wrong shape.",
        "curve", "Progressions", _DAYS,
    ),
    "follow_up": Check(
        "Follow-up times",
        "Deaths are mistimed, or patients are not lost to follow-up at a constant rate.",
        "curve", "Patients alive and followed", _DAYS,
    ),
    "deaths": Check("Number of deaths", _GROUP, "histogram", "Deaths"),
    "progressions": Check("Number of progressions", _GROUP, "histogram", "Progressions"),
    "slope_death_link": Check(
        "Link between slope and death", _LINK,
        "histogram", "Score (positive: faster growth, earlier death)",
    ),
    "slope_progression_link": Check(
        "Link between slope and progression or death", _LINK,
        "histogram", "Score (positive: faster growth, shorter PFS)",
    ),
    "change_event_link": Check(
        "Link between the latest change in size and the next event", _LINK,
        "histogram", "Score (positive: more growth, earlier events)",
    ),
    "training_km_os": Check(
        "OS in the training period", _TRAINING, "curve", "Share alive (12-week average)", _DAYS
    ),
    "training_km_pfs": Check(
        "PFS in the training period", _TRAINING,
        "curve", "Share progression-free (12-week average)", _DAYS,
    ),
    **{f"audit_{name}": Check(f"Audit of {what}", _AUDIT) for name, what in _AUDITED.items()},
}  # fmt: skip
