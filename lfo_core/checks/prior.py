"""The prior predictive check: what trials would a model expect before it has seen any outcome?

Gabry et al. (2019), J R Stat Soc A 182, 389-402.
"""

from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lfo_core.errors import InputError
from lfo_core.forecasts.histories import replay
from lfo_core.forecasts.outcomes import ENDPOINTS, Outcomes
from lfo_core.hashing import derive_seed
from lfo_core.model.population import learn_population
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.study import Study

_N_DRAWS = 1000
# An observed value with less than this share of the prior on one side of it is flagged.
_SMALLEST_TAIL = 0.01


def prior_table(snapshot: Snapshot, cutoff: date, study: Study) -> pd.DataFrame:
    """One row per model and statistic of the scored trial: its prior range and its real value."""
    scored = snapshot.of_trial(study.target_trial)
    if scored.patients.empty:
        raise InputError(f"No patient to be scored is enrolled by {cutoff}.")
    days, sizes = _first_two_scans(scored)
    scanned, levels = ~np.isnan(days), [(1 - study.band) / 2, 0.5, (1 + study.band) / 2]
    landmarks = np.unique(np.quantile(scored.patients["cutoff_day"], [0.25, 0.75]).astype(int))
    observed = _statistics(Outcomes.of(scored.patients), sizes, scanned, landmarks)
    rows, seed = [], derive_seed(study.seed, "prior")
    for model, spec in study.models.items():
        population = learn_population(spec, snapshot.covariates, study)
        theta = population.prior_draws(_N_DRAWS, seed)
        trials, _, readings = replay(population, theta, scored, study, seed, np.nan_to_num(days))
        for name, draws in _statistics(trials, readings, scanned, landmarks).items():
            real = float(observed[name])
            tail = min(np.mean(draws <= real), np.mean(draws >= real))
            band = np.quantile(draws, levels, method="inverted_cdf")
            rows.append((model, name, *band, real, tail < _SMALLEST_TAIL))
    columns = ["model", "statistic", "lower", "median", "upper", "observed", "flagged"]
    return pd.DataFrame(rows, columns=columns).assign(cutoff=pd.Timestamp(cutoff))


def _first_two_scans(snapshot: Snapshot) -> tuple[NDArray, NDArray]:
    """Days and sizes, patients by two; NaN where there are fewer."""
    scans = snapshot.scans.dropna(subset="sld_mm").set_index("patient_id")
    scans["day"] = scans["day"].clip(lower=0)
    pair = [scans.groupby(level=0).nth(k).reindex(snapshot.patients.index) for k in (0, 1)]
    days, sizes = (np.column_stack([scan[name] for scan in pair]) for name in ("day", "sld_mm"))
    return days.astype(float), sizes


# Under a wild prior sizes overflow, and infinity is then the answer to show.
@np.errstate(over="ignore")
def _statistics(
    outcomes: Outcomes, sizes: NDArray, scanned: NDArray, landmarks: NDArray
) -> dict[str, NDArray]:
    """For one trial, or for many along the first axis. `scanned` marks the sizes that exist."""
    found, (once, twice) = {}, scanned.T
    if once.any():
        found["median first size"] = np.median(sizes[..., once, 0], axis=-1)
    if twice.any():
        first, second = np.moveaxis(sizes[..., twice, :], -1, 0)
        defined = (first > 0) & np.isfinite(first)
        change = 100 * (np.divide(second, first, out=np.ones_like(first), where=defined) - 1)
        for name, level in {"lower quartile": 0.25, "median": 0.5, "upper quartile": 0.75}.items():
            quantile = np.quantile(change, level, axis=-1, method="inverted_cdf")
            found[f"{name} of % change at the next scan"] = quantile
    everyone = np.ones(outcomes.death_day.shape[-1], dtype=bool)
    for endpoint in ENDPOINTS:
        survival = outcomes.curves(endpoint, everyone, landmarks[-1]).survival
        found |= {
            f"{endpoint.upper()} % at day {day}": 100 * survival[..., day] for day in landmarks
        }
    return found
