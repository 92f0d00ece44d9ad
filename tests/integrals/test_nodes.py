import numpy as np
from scipy.special import logsumexp
from scipy.stats import skewnorm

from lfo_core.integrals.nodes import adapted_proposal, place_nodes


def log_density(points):
    return skewnorm.logpdf(points, 1).sum(axis=2)


def test_even_identical_patients_err_almost_independently_as_the_error_of_a_total_assumes():
    def target(_, nodes):
        return log_density(nodes.moved().points)

    rng, totals = np.random.default_rng(1), []
    proposal = adapted_proposal(200, 3, target, rng)
    for _ in range(30):
        nodes = place_nodes(proposal, target, rng)
        errors = logsumexp(nodes.log_weights + log_density(nodes.points), axis=1)
        assert np.abs(errors).max() < 0.03
        totals.append(errors.sum() / np.linalg.norm(errors))
    assert np.sqrt(np.mean(np.square(totals))) < 1.6
