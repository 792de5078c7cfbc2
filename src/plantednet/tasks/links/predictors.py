"""The built-in methods of link prediction."""

import numpy as np
from threadpoolctl import threadpool_limits

from plantednet import references as papers
from plantednet.core.geometry import distance
from plantednet.core.network import Network
from plantednet.measures.perturbation import perturbed_matrix, split_edges
from plantednet.runtime.seeds import stream
from plantednet.tasks.links.neighbourhoods import Neighbourhood
from plantednet.tasks.links.pair_scores import AllPairs, Prediction
from plantednet.tasks.method import method

_PERTURBATIONS = 10


@method(papers.LIBEN_NOWELL_2007)
def common_neighbours(network: Network) -> Prediction:
    """The number of common neighbours."""
    return Neighbourhood.of(network, "common_neighbours")


@method(papers.LIBEN_NOWELL_2007)
def jaccard(network: Network) -> Prediction:
    """The common neighbours' share of all neighbours."""
    return Neighbourhood.of(network, "jaccard")


@method(papers.ADAMIC_2003)
def adamic_adar(network: Network) -> Prediction:
    """The sum of 1 / log(degree) over the common neighbours."""
    return Neighbourhood.of(network, "adamic_adar")


@method(papers.ZHOU_2009)
def resource_allocation(network: Network) -> Prediction:
    """The sum of 1 / degree over the common neighbours."""
    return Neighbourhood.of(network, "resource_allocation")


@method(papers.CANNISTRACI_2013)
def cra(network: Network) -> Prediction:
    """The sum, over the common neighbours, of their links to each other over their degree."""
    return Neighbourhood.of(network, "cra")


@method(papers.LU_2015, most_nodes=5000, by_default=False)
def structural_perturbation(network: Network, seed: int) -> Prediction:
    """The mean of 10 perturbed adjacency matrices."""
    total = np.zeros((network.n, network.n))
    with threadpool_limits(1, "blas"):
        for repeat in range(_PERTURBATIONS):
            rng = stream(seed, "structural_perturbation", repeat)
            total += perturbed_matrix(network.n, *split_edges(network.edges, 0.1, rng))
    return AllPairs(network, lambda u, v: total[u, v] / _PERTURBATIONS)


@method(papers.MUSCOLONI_2018, uses=["coordinates"], most_nodes=30_000, by_default=False)
def hyperbolic_distance(network: Network) -> Prediction:
    """The negative of the true distance in the final disk. It is a reference, not a rival."""
    angles, radii = network.angles, network.radii
    assert angles is not None and radii is not None
    return AllPairs(network, lambda u, v: -distance(radii[u], radii[v], angles[u] - angles[v]))
