"""The density of patients' records and standardised effects, which Stan alone evaluates."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from lfo_core.engine.build import program
from lfo_core.engine.run import from_printable, printed_draws
from lfo_core.integrals.nodes import LogTarget, NodeSets
from lfo_core.integrals.ridges import Ridges
from lfo_core.integrals.thinning import Nodes
from lfo_core.model.population import Population
from lfo_core.model.sites import Sites
from lfo_core.model.stan_data import StanData, history_data
from lfo_core.snapshot.clocks import Snapshot

# Limits one Stan call's memory: patients times nodes or draws.
_BATCH_CELLS = 2**20
# With more patients than this, Stan's vectors fall out of the processor's cache.
_MOST_PATIENTS = 400
# Costs, in units of one patient's density at one node and draw: of making Stan's vectors for a node
# and draw, and of sending a patient to Stan. What a patient needs of theta alone costs about 1.
_VECTORS_COST, _SENDING_COST = 24, 400
# Far in the tails the density is zero for every purpose. Stan prints nothing under ten times this.
LOWEST_LOG_DENSITY = -1e9


@dataclass(frozen=True)
class Integrand:
    """`patients` are positions in the snapshot."""

    snapshot: Snapshot
    population: Population
    limit_mm: float
    sites: Sites
    ridges: Ridges | None = None
    # Each batch's records, which take as long to encode as a short call of Stan does.
    _encoded: dict[bytes, StanData] = field(default_factory=dict, repr=False)

    @property
    def everyone(self) -> NDArray:
        return np.arange(len(self.snapshot.patients))

    def coordinates(self, patients: NDArray | slice = slice(None)) -> StanData:
        """The data of `stan/blocks/site_data.stan`."""
        return self.sites.data(patients) | (self.ridges.data(patients) if self.ridges else {})

    def log_integrals(self, patients: NDArray, nodes: Nodes, theta: NDArray) -> NDArray:
        """Draws by patients."""
        return self._log_sums(patients, NodeSets.one_each(nodes), theta, over_nodes=True).T

    def log_target(self, patients: NDArray, theta: NDArray) -> LogTarget:
        """The density summed over `theta`, as a function of points for some of `patients`."""

        def log_density(which: NDArray, nodes: NodeSets) -> NDArray:
            unweighted = nodes.sets._replace(log_weights=0 * nodes.sets.log_weights)
            nodes = nodes._replace(sets=unweighted)
            return self._log_sums(patients[which], nodes, theta, over_nodes=False)

        return log_density

    def draw_effects(self, nodes: Nodes, theta: NDArray, seed: int) -> NDArray:
        """Draws by patients by effects: for each theta, one node picked by its weight."""
        task, n_effects = {"sum_over_z": 1, "draw_effects": 1}, nodes.points.shape[2]
        batches = self._batches(self.everyone, NodeSets.one_each(nodes), theta, task, seed)
        effects = [rows.reshape(len(theta), n_effects, -1) for rows in batches]
        return np.concatenate(effects, axis=2).swapaxes(1, 2)

    def _log_sums(
        self, patients: NDArray, nodes: NodeSets, theta: NDArray, over_nodes: bool
    ) -> NDArray:
        """A few patients with many nodes go to Stan as many copies that share the nodes out."""
        n_patients, (n_sets, n_nodes, n_effects) = len(patients), nodes.sets.points.shape
        best = sqrt(_VECTORS_COST * n_nodes / n_patients / (1 + _SENDING_COST / len(theta)))
        copies = max(count for count in range(1, max(int(best), 1) + 1) if n_nodes % count == 0)
        shared_out = NodeSets(
            Nodes(
                nodes.sets.points.reshape(n_sets * copies, -1, n_effects),
                nodes.sets.log_weights.reshape(n_sets * copies, -1),
            ),
            (copies * nodes.own[:, None] + np.arange(copies)).ravel(),
            nodes.shift.repeat(copies, axis=0),
            nodes.scale.repeat(copies, axis=0),
        )
        task = {"sum_over_z": int(over_nodes), "draw_effects": 0}
        sums = np.hstack(list(self._batches(patients.repeat(copies), shared_out, theta, task)))
        by_copy = sums.T.reshape(n_patients, copies, -1)
        if over_nodes and copies > 1:
            by_copy = logsumexp(by_copy, axis=1)
        return by_copy.reshape(n_patients, -1).clip(min=LOWEST_LOG_DENSITY)

    def _batches(
        self, patients: NDArray, nodes: NodeSets, theta: NDArray, task: StanData, seed: int = 0
    ) -> Iterator[NDArray]:
        """What Stan prints for each batch of patients, a row for each draw or node."""
        executable = program("integrate", self.population.curve).executable()
        n_nodes = nodes.sets.points.shape[1]
        largest = min(max(_BATCH_CELLS // max(n_nodes, len(theta)), 1), _MOST_PATIENTS)
        for batch in np.array_split(np.arange(len(patients)), -(-len(patients) // largest)):
            used, own = np.unique(nodes.own[batch], return_inverse=True)
            data = {
                **self._records(patients[batch]),
                **self.coordinates(patients[batch]),
                **task,
                "n_draws": len(theta),
                "draws": theta,
                "n_z": n_nodes,
                "n_sets": len(used),
                # Half the digits halves the time that Stan spends reading them.
                "node_set": nodes.sets.points[used].astype(np.float32),
                "log_set_weight": nodes.sets.log_weights[used].astype(np.float32),
                "own_set": own + 1,
                "z_shift": nodes.shift[batch],
                "z_scale": nodes.scale[batch],
            }
            yield from_printable(printed_draws(executable, data, seed + int(batch[0])))

    def _records(self, patients: NDArray) -> StanData:
        if (key := patients.tobytes()) not in self._encoded:
            own = self.snapshot.take(patients)
            self._encoded[key] = history_data(own, self.population, self.limit_mm)
        return self._encoded[key]
