"""A model, a method of detection and a link predictor that plug into plantednet."""

import itertools
from typing import Annotated

import numpy as np
from scipy import sparse

from plantednet import Network
from plantednet.extend import Recipe, method, model, option


@model(version=1, example="--caves 8")
def caveman(
    caves: Annotated[int, option("The number of cliques.", ge=3)] = 4,
    size: Annotated[int, option("The nodes in each.", ge=3)] = 5,
) -> Recipe:
    """Cliques in a ring, each tied to the next by one random link."""

    def build(seed: int, threads: int) -> Network:
        rng, members = np.random.default_rng(seed), np.arange(caves * size).reshape(caves, size)
        edges = [pair for cave in members for pair in itertools.combinations(cave, 2)]
        edges += [(rng.choice(members[i - 1]), rng.choice(members[i])) for i in range(caves)]
        return Network.from_edges(edges, labels=np.repeat(range(caves), size))

    return Recipe(build)


@method(graph="scipy")
def strong_ties(
    adjacency: sparse.csr_array,
    triangles: Annotated[int, option("The fewest triangles that a link needs.", ge=1)] = 1,
) -> np.ndarray:
    """The components that are left by the links that lie in triangles."""
    strong = (adjacency @ adjacency).multiply(adjacency) >= triangles
    return sparse.csgraph.connected_components(strong)[1]


@method(most_nodes=10_000)
def degree_product(network: Network) -> np.ndarray:
    """The product of the two degrees."""
    return np.outer(network.degrees, network.degrees)
