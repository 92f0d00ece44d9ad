"""The posterior at a cutoff by `--method psis`: the last fit reweighted, or else a refit."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from numpy.typing import NDArray

from lfo_core.engine.run import cpu_seconds
from lfo_core.fit.refit import Fit, refit
from lfo_core.hashing import derive_seed
from lfo_core.importance.sliding import Position, advance
from lfo_core.model.population import learn_population
from lfo_core.model.spec import ModelSpec
from lfo_core.model.stan_data import history_data
from lfo_core.scores.carried import Carried
from lfo_core.scores.marginal import Marginals, fit_marginals, redrawn_effects
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.store.base import Store
from lfo_core.study import Study


@dataclass(frozen=True, eq=False)
class Exact:
    fit: Fit
    snapshot: Snapshot
    marginals: Marginals


class Slide(NamedTuple):
    position: Position[Exact]
    fit: Fit
    marginals: Marginals


def slide(
    previous: Slide | None, now: Snapshot, spec: ModelSpec, study: Study, store: Store
) -> Slide:
    limit, started = study.detection_limit_mm, cpu_seconds()

    @cache
    def carried(exact: Exact) -> tuple[Carried, Carried]:
        start = Carried.start(exact.fit, exact.snapshot, exact.marginals, now)
        return start, start.to(now, exact.fit, limit, store, mend_strays=True)

    def log_ratios(exact: Exact) -> NDArray | None:
        # No weights can give the fit a coefficient for an arm that it never saw.
        if learn_population(spec, now.covariates, study).names != exact.fit.population.names:
            return None
        start, end = carried(exact)
        return (end.marginals.log_m - start.marginals.log_m).sum(axis=1)

    def fit_anew() -> Exact:
        fit = refit(now, spec, study, store)
        return Exact(fit, now, fit_marginals(fit, now, limit, store))

    position = advance(previous.position if previous else None, log_ratios, fit_anew)
    exact = position.fitted
    if position.weights is None or position.log_ratios is None:
        return Slide(position, replace(exact.fit, pareto_k=position.pareto_k), exact.marginals)

    start, end = carried(exact)
    effects, changed = start.effects.copy(), start.has_news(now)
    if changed.any():
        part = now.select(now.patients.index[changed])
        effects[:, changed] = redrawn_effects(exact.fit, part, effects[:, changed], limit, store)
    data = history_data(now, exact.fit.population, limit)
    fit = replace(
        exact.fit,
        seed=derive_seed(exact.fit.seed, data),
        data=data,
        effects=effects,
        weights=position.weights,
        log_ratios=position.log_ratios,
        method="psis",
        pareto_k=position.pareto_k,
        cpu_seconds=cpu_seconds() - started,
        reused=False,
    )
    return Slide(position, fit, end.marginals)
