"""A forecast that an earlier result published, beside what today's records say became of it."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from lfo_core.forecasts.enrolment import first_enrolled
from lfo_core.forecasts.events import observed_counts, real_event_days
from lfo_core.forecasts.outcomes import Outcomes, groups
from lfo_core.forecasts.subgroups import ALWAYS_SHOWN, Group, membership_table
from lfo_core.records.cut import Cut
from lfo_core.snapshot.clocks import take_snapshot

NEEDED_TABLES = ("km", "event_forecast", "groups", "snapshots")


class _Covered(NamedTuple):
    """The ids in each (group_by, group), and whether the earlier result itself `listed` them."""

    ids: dict[tuple[str, str], pd.Series]
    listed: bool


def as_issued(
    earlier: dict[str, pd.DataFrame], cutoff: date, trial: str | None, cut: Cut
) -> dict[str, pd.DataFrame]:
    """`earlier` has the tables of a result whose data cutoff was `cutoff` and target `trial`."""
    own = {name: rows[rows["cutoff"] == pd.Timestamp(cutoff)] for name, rows in earlier.items()}
    covered = _covered(own, cutoff, trial, cut)
    tables = {"km_as_issued": _curves(own["km"], covered, cut)}
    if len(own.get("event_forecast", ())):
        counts = _counts(own["event_forecast"], covered, cutoff, trial, cut)
        tables["event_forecast_as_issued"] = counts
    return tables


def _covered(own: dict[str, pd.DataFrame], cutoff: date, trial: str | None, cut: Cut) -> _Covered:
    """Earlier releases wrote no groups, and the first wrote no list of patients at all."""
    members, listed = own.get("groups", pd.DataFrame()), True
    if members.empty:
        patients = own.get("snapshots", pd.DataFrame())
        if listed := not patients.empty:
            covariates = patients.set_index("patient_id")[["trial", "arm"]]
        else:
            covariates = take_snapshot(cut, cutoff).of_trial(trial).covariates
        members = membership_table(covariates.index, [Group(*each) for each in groups(covariates)])
    return _Covered(dict(iter(members.groupby(["group_by", "group"])["patient_id"])), listed)


def _curves(km: pd.DataFrame, covered: _Covered, cut: Cut) -> pd.DataFrame:
    until = min(km["followed_until"].iloc[0].date(), cut.data_cutoff)
    today, tables = take_snapshot(cut, until).patients, []
    if cut.study.blinded:
        km = km[km["group_by"] != "arm"]
    for (endpoint, group_by, group), rows in km.groupby(["endpoint", "group_by", "group"]):
        members = today.index.isin(covered.ids.get((group_by, group), []))
        n_patients, n_issued = members.sum(), rows["at_risk_then"].max()
        if group_by not in ALWAYS_SHOWN and n_patients < cut.study.forecasts.min_group_size:
            members[:] = False
        days = rows["day"].to_numpy()
        curve = Outcomes.of(today).curves(endpoint, members, days.max())
        columns = {
            "observed_later": curve.where_known[days],
            "at_risk_later": curve.at_risk[days],
            "observed_until": pd.Timestamp(until),
            "n_patients": n_patients,
            "n_issued": n_issued,
            "same_patients": covered.listed and n_patients == n_issued,
        }
        tables.append(rows.assign(**columns))
    return pd.concat(tables)


def _counts(
    forecast: pd.DataFrame, covered: _Covered, cutoff: date, trial: str | None, cut: Cut
) -> pd.DataFrame:
    today, ids = take_snapshot(cut, cut.data_cutoff), pd.Index(covered.ids["all", "all"])
    covers, n_issued = forecast[["covers", "n_patients"]].iloc[0]
    if covers == "planned":
        patients = first_enrolled(today.of_trial(trial), n_issued)
    else:
        patients = today.select(ids)
    days_left, tables = (cut.data_cutoff - cutoff).days, []
    for endpoint, rows in forecast.groupby("endpoint"):
        days = (rows["date"] - rows["cutoff"]).dt.days.to_numpy()
        real_days = real_event_days(patients, endpoint, days_left)
        tables.append(rows.assign(**observed_counts(real_days, days, days_left, cut.study)))
    return pd.concat(tables).assign(
        n_issued=n_issued,
        n_patients=len(patients.patients),
        same_patients=covered.listed and np.all(ids.isin(patients.patients.index)),
    )
