"""Carry a fit's patients forward to a later snapshot, integrating only for those with news."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from lfo_core.fit.refit import Fit
from lfo_core.hashing import derive_seed
from lfo_core.model.sites import population_effects
from lfo_core.scores.marginal import Marginals, marginals
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.store.base import Store

_EVENT_COLUMNS = ["state", "follow_up_day", "progression_day", "clear_day"]
_NOTHING_KNOWN = {"state": 0, "follow_up_day": 0, "clear_day": 0}


@dataclass(frozen=True)
class Carried:
    """Patients with their log m_i at the fit's draws. `effects` are those at the fit's cutoff."""

    snapshot: Snapshot
    marginals: Marginals
    effects: NDArray

    @classmethod
    def start(cls, fit: Fit, now: Snapshot, at_cutoff: Marginals, later: Snapshot) -> "Carried":
        """The patients of `later`, as `now` knew them. Of a new one it knew nothing: m_i is 1,
        and the effects are drawn from the population.
        """
        ids = later.patients.index
        position = now.patients.index.get_indexer(ids)
        known = position >= 0
        patients = now.patients.reindex(ids).fillna(_NOTHING_KNOWN)
        patients["non_target"] = patients["non_target"].eq(True)
        before = Snapshot(patients, later.covariates, now.select(ids).scans)

        effects = fit.effects[:, position]
        design = fit.population.design_data(later.covariates[~known])
        rng = np.random.default_rng(derive_seed(fit.seed, "new patients"))
        effects[:, ~known] = population_effects(design, fit.theta, rng)
        return cls(before, Marginals(at_cutoff.halves[:, :, position] * known), effects)

    def has_news(self, later: Snapshot) -> NDArray:
        old, new = (s.patients[_EVENT_COLUMNS].fillna(-1) for s in (self.snapshot, later))
        new_sizes = _count_sizes(later) > _count_sizes(self.snapshot)
        return new_sizes | (old != new).any(axis=1).to_numpy()

    def to(
        self, later: Snapshot, fit: Fit, limit_mm: float, store: Store, mend_strays: bool = False
    ) -> "Carried":
        halves, changed = self.marginals.halves.copy(), self.has_news(later)
        if changed.any():
            part, effects = later.select(later.patients.index[changed]), self.effects[:, changed]
            halves[:, :, changed] = marginals(
                fit, part, effects, limit_mm, store, mend_strays
            ).halves
        return replace(self, snapshot=later, marginals=Marginals(halves))


def _count_sizes(snapshot: Snapshot) -> NDArray:
    sized = snapshot.scans.dropna(subset=["sld_mm", "at_least_mm"], how="all")
    counts = sized["patient_id"].value_counts()
    return counts.reindex(snapshot.patients.index, fill_value=0).to_numpy()
