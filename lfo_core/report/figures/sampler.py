"""The sampler's diagnostics at each cutoff."""

import pandas as pd

from lfo_core.fit.convergence import MAX_RHAT, MIN_BULK_ESS
from lfo_core.report.figures.marks import draw_models
from lfo_core.report.figures.sheet import Sheet
from lfo_core.report.figures.svg import as_svg
from lfo_core.report.figures.ticks import date_ticks

_PANELS = {
    "max_rhat": ("Largest R-hat", MAX_RHAT),
    "min_ess_bulk": ("Smallest bulk ESS", MIN_BULK_ESS),
}


@as_svg
def sampler_figure(fits: pd.DataFrame) -> Sheet:
    exact = fits[fits["method"] == "exact"]
    sheet = Sheet("The worst population parameter of each exact fit", exact, 2, height=1.5)
    margin = pd.Timedelta(days=45)
    first, last = exact["cutoff"].min() - margin, exact["cutoff"].max() + margin
    for column, (title, limit) in _PANELS.items():
        axes, values = sheet.panel(title, "Cutoff"), exact[column]
        rows = exact.assign(x=exact["cutoff"], y=values, lower=values, upper=values)
        sheet.key |= draw_models(axes, rows, gap=(last - first) / 150, joined=False)
        sheet.key["Limit of convergence"] = axes.axhline(limit, color="black", lw=0.8, ls=":")
        axes.set_xlim(first, last)
        date_ticks(axes)
    return sheet
