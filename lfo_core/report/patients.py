"""The figures and tables of the page that names patients."""

from collections.abc import Iterator

import pandas as pd

from lfo_core.report.figures.patients import patient_figure
from lfo_core.report.figures.swimmer import swimmer_figure
from lfo_core.report.gallery import Picture
from lfo_core.report.selection import of_fit, shown_cutoffs, spread
from lfo_core.report.wording import EXTRAPOLATED, day, fit_status, number, percent, significant
from lfo_core.results.result import Result

MOST_LANES = 60
_MOST_SWIMMERS, _MOST_DRAWN, _MOST_SURPRISES = 8, 10, 20


def patient_pictures(result: Result, lead: str) -> Iterator[Picture]:
    snapshots, final = result.tables["snapshots"], _final(result)
    by_entry = final.sort_values(["enrolment_date", "patient_id"])
    lanes = by_entry.iloc[spread(range(len(final)), MOST_LANES)]
    scores = result.tables["elpd_pointwise"].query("model == @lead")
    shown = shown_cutoffs(scores, result.data_cutoff, _MOST_SWIMMERS)
    for cutoff, own in scores.groupby("cutoff"):
        horizons = own["horizon_days"]
        horizon = horizons[own["complete"]].max() if own["complete"].any() else horizons.min()
        then = snapshots[snapshots["cutoff"] == cutoff]
        drawing = swimmer_figure(then, lanes, own[horizons == horizon], len(final))
        yield Picture(f"swimmer_{day(cutoff)}", "swimmers" * (cutoff in shown), drawing)

    forecasts = of_fit(result.tables["patient_forecasts"], lead, result.data_cutoff)
    last = forecasts.query("days_ahead == days_ahead.max()").sort_values("os", kind="stable")
    if len(last):
        with_size = last["patient_id"].isin(forecasts.dropna(subset="sld_median")["patient_id"])
        drawn = spread(list(last.loc[with_size, "patient_id"]), _MOST_DRAWN)
        drawn += spread(list(last.loc[~with_size, "patient_id"]), _MOST_DRAWN - len(drawn))
        rows = pd.DataFrame({"patient_id": drawn}).merge(forecasts)
        drawing = patient_figure(rows, len(last), size_name(result), result.study.band)
        yield Picture(f"forecasts_{lead}", "forecasts", drawing)


def size_name(result: Result) -> str:
    return "SLD, mm" if result.study.recist else "Marker"


def cutoff_table(result: Result, lead: str) -> pd.DataFrame:
    """What each cutoff knew and scored, of all patients and not only those drawn."""
    known = result.tables["snapshots"].groupby("cutoff")
    columns = {
        "Patients known": known.size(),
        "Progressions": known["progression_day"].count(),
        "Deaths": known["death_day"].count(),
    }
    scores = result.tables["elpd_pointwise"].query("model == @lead")
    for horizon, rows in scores.groupby("horizon_days"):
        columns[f"Scored in {horizon} days"] = pd.Series(
            {cutoff: _scored(own) for cutoff, own in rows.groupby("cutoff")}
        ).reindex(known.size().index, fill_value="")
    table = pd.DataFrame(columns)
    return table.set_axis(table.index.map(day)).rename_axis("Cutoff").reset_index()


def surprise_table(result: Result, lead: str) -> pd.DataFrame:
    """The patients with the lowest scores at the shortest horizon, once each."""
    scores = result.tables["elpd_pointwise"].query("model == @lead and complete")
    scores = scores.query("horizon_days == horizon_days.min()").sort_values("elpd")
    return pd.DataFrame(
        {
            "Patient": row.patient_id,
            "Cutoff": day(row.cutoff),
            "Days": row.horizon_days,
            "Cohort": row.cohort,
            "ELPD": number(row.elpd),
            "Tumour": number(row.elpd_tumour),
            "Multistate": number(row.elpd_multistate),
            "Fit": fit_status(row.converged),
        }
        for row in scores.drop_duplicates("patient_id").head(_MOST_SURPRISES).itertuples()
    )


def survivor_table(result: Result, lead: str) -> pd.DataFrame:
    """Today's forecast for every survivor, at each horizon."""
    forecasts = of_fit(result.tables["patient_forecasts"], lead, result.data_cutoff)
    forecasts = forecasts.set_index("patient_id")
    today = forecasts[forecasts["days_ahead"] == 0]
    known = _final(result).set_index("patient_id").reindex(today.index)
    columns = {
        **({"Arm": known["arm"].fillna("")} if known["arm"].notna().any() else {}),
        "Day": today["day"],
        "Days since\nlast contact": today["day"] - known["follow_up_day"],
        "Progressed": known["progression_day"].notna().map({True: "yes", False: "no"}),
    }
    for horizon in result.study.horizons_days:
        rows = forecasts[forecasts["days_ahead"] == horizon]
        mark = rows["extrapolated"].map({True: f" {EXTRAPOLATED}", False: ""}).astype(str)
        median, lower, upper = (
            rows[f"sld_{end}"].map(significant).astype(str) for end in ("median", "lower", "upper")
        )
        size = (median + " (" + lower + " to " + upper + ")" + mark).where(median != "", "")
        columns |= {
            f"OS\n{horizon} days": rows["os"].map(percent).astype(str) + mark,
            f"PFS\n{horizon} days": rows["pfs"].map(percent).astype(str) + mark,
            f"{size_name(result)}\n{horizon} days": size,
        }
    return pd.DataFrame(columns).rename_axis("Patient").reset_index()


def _scored(scores: pd.DataFrame) -> str:
    new = (scores["cohort"] == "new").sum()
    return f"{len(scores) - new} + {new} new" + " (incomplete)" * (not scores["complete"].all())


def _final(result: Result) -> pd.DataFrame:
    snapshots = result.tables["snapshots"]
    return snapshots[snapshots["cutoff"] == pd.Timestamp(result.data_cutoff)]
