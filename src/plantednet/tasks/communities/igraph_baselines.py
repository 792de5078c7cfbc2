"""igraph's methods that take only some networks, and so run only when they are named."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import numpy as np

from plantednet import references as papers
from plantednet.errors import InputError
from plantednet.runtime.options import option
from plantednet.tasks.communities.given_k import require_k_within
from plantednet.tasks.communities.igraph_methods import Clustering, Graph
from plantednet.tasks.method import method, slow

_LOOSER_TOLERANCES = (1e-10, 1e-8, 1e-6, 1e-4)
_MOST_BETWEENNESS_STEPS = 2 * 10**11  # nodes × edges², about a quarter of an hour


@contextmanager
def _explained(name: str, remedy: str = "Choose another method.") -> Iterator[None]:
    """igraph's errors as ours. After a warning of its own, its answer cannot be trusted either."""
    import igraph

    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            yield
    except (igraph.InternalError, RuntimeWarning) as error:
        reason = str(error).split(": ", 1)[-1].partition(" -- ")[0].rstrip(".")
        raise InputError(
            f'{name} failed on this network: igraph says "{reason}". {remedy}'
        ) from None


def _require_connected(graph: Graph, name: str, rival: str) -> None:
    if not graph.is_connected():
        sizes = graph.connected_components().sizes()
        raise InputError(
            f"{name} needs a connected network, and this one has {len(sizes)} components. Pass "
            f"the largest, which has {max(sizes)} of the {sum(sizes)} nodes, or use {rival}."
        )


def _unit_weights(graph: Graph) -> list[float] | None:
    """With a mean of 1, since igraph's temperatures and tolerances are absolute."""
    if not graph.is_weighted() or graph.ecount() == 0:
        return None
    shares = np.divide(graph.es["weight"], max(graph.es["weight"]))
    return list((shares / shares.mean()).tolist())


@slow
@method(papers.NEWMAN_2006, papers.CSARDI_2006, graph="igraph", uses=["weights"], by_default=False)
def leading_eigenvector(graph: Graph) -> Clustering:
    """Splits communities in two by the modularity matrix's leading eigenvector, while that pays."""
    import igraph

    weights, solver = _unit_weights(graph), igraph.ARPACKOptions()
    # Where the leading eigenvalues are nearly equal, ARPACK cannot reach full precision.
    for tolerance in _LOOSER_TOLERANCES:
        with suppress(InputError), _explained("leading_eigenvector"):
            return graph.community_leading_eigenvector(weights=weights, arpack_options=solver)
        solver.tol = tolerance
    with _explained("leading_eigenvector", "Try another seed, or use spectral."):
        return graph.community_leading_eigenvector(weights=weights, arpack_options=solver)


@slow
@method(
    papers.REICHARDT_2006,
    papers.CSARDI_2006,
    graph="igraph",
    uses=["weights"],
    most_nodes=10_000,
    by_default=False,
)
def spinglass(
    graph: Graph,
    *,
    spins: Annotated[
        int, option("The most communities that it can find.", symbol="q", ge=2, le=1000)
    ] = 25,
) -> Clustering:
    """Anneals a Potts model whose lowest energy is the highest modularity."""
    _require_connected(graph, "spinglass", "leiden")
    with _explained("spinglass"):
        return graph.community_spinglass(weights=_unit_weights(graph), spins=spins)


@slow
@method(
    papers.GIRVAN_2002,
    papers.CSARDI_2006,
    graph="igraph",
    uses=["weights", "direction"],
    most_nodes=5000,
    by_default=False,
)
def edge_betweenness(graph: Graph) -> Clustering:
    """Removes the edge on most shortest paths, again and again, and cuts at the best modularity."""
    n, edges = graph.vcount(), graph.ecount()
    if n * edges**2 > _MOST_BETWEENNESS_STEPS:
        raise InputError(
            f"edge_betweenness is limited to {int((_MOST_BETWEENNESS_STEPS / n) ** 0.5)} edges on "
            f"{n} nodes, not {edges}, as its time grows with nodes × edges². Use leiden or infomap."
        )
    with _explained("edge_betweenness"):
        return graph.community_edge_betweenness(weights=_unit_weights(graph)).as_clustering()


@slow
@method(papers.PARES_2018, papers.CSARDI_2006, graph="igraph", by_default=False)
def fluid(
    graph: Graph, *, k: Annotated[int, option("The number of communities.", ge=1)]
) -> Clustering:
    """Lets k fluids spread from random nodes and push each other, until they settle."""
    require_k_within(graph.vcount(), k, "fluid")
    _require_connected(graph, "fluid", "spectral")
    with _explained("fluid"):
        return graph.community_fluid_communities(k)
