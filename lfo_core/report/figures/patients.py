"""Forecasts of single patients' tumour size and survival."""

import pandas as pd

from lfo_core.report.figures.marks import BLUE, ORANGE, PALE_BLUE, hatch_extrapolation
from lfo_core.report.figures.sheet import Sheet
from lfo_core.report.figures.svg import as_svg
from lfo_core.report.figures.ticks import fixed_ticks, round_ticks
from lfo_core.report.figures.titles import forecast_title
from lfo_core.report.wording import level, shortened


@as_svg
def patient_figure(forecasts: pd.DataFrame, n_patients: int, size: str, band: float) -> Sheet:
    """Two panels for each patient of `forecasts`, in their order. `size` names the marker."""
    patients = forecasts.groupby("patient_id", sort=False)
    title = f"{forecast_title(forecasts)}, for {len(patients)} of {n_patients} survivors"
    sheet = Sheet(title, forecasts, columns=4, height=1.15, left=0.62)
    for patient, rows in patients:
        name, ahead = shortened(patient, 20), rows["days_ahead"].to_numpy()
        survival = sheet.panel(f"{name}: survival", "Days ahead", "Chance")
        (sheet.key["Alive"],) = survival.plot(ahead, rows["os"], "o-", color="black", ms=3)
        (sheet.key["Alive, not progressed"],) = survival.plot(
            ahead, rows["pfs"], "s--", color=ORANGE, ms=3
        )
        survival.set_ylim(-0.04, 1.04)
        fixed_ticks(survival.yaxis, [0, 0.5, 1])
        sizes = sheet.panel(f"{name}: size", "Days ahead", size)
        if rows["sld_median"].notna().any():
            sheet.key[f"{level(band)} pointwise band"] = sizes.fill_between(
                ahead, rows["sld_lower"], rows["sld_upper"], color=PALE_BLUE, lw=0
            )
            (sheet.key["Size, if not progressed"],) = sizes.plot(
                ahead, rows["sld_median"], "^-", color=BLUE, ms=3
            )
            sizes.set_ylim(bottom=0)
            round_ticks(sizes.yaxis, most=3)
        else:
            fixed_ticks(sizes.yaxis, [])
            why = "progressed" if rows["pfs"].max() == 0 else "no forecast"
            sizes.text(0.5, 0.5, why, ha="center", transform=sizes.transAxes)
        for axes in (survival, sizes):
            # The follow-up seen ends somewhere after the last point that is not extrapolated.
            beyond = rows["extrapolated"] | rows["extrapolated"].shift(-1, fill_value=False)
            sheet.key |= hatch_extrapolation(axes, rows.loc[beyond, "days_ahead"])
            axes.set_xlim(0, 1.03 * ahead[-1])
            fixed_ticks(axes.xaxis, [0, ahead[-1] // 2, ahead[-1]])
    return sheet
