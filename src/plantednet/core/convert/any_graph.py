"""Networks from raw edges, and to and from igraph, networkx and SciPy."""

from typing import Any

from plantednet.core.convert.graphs import from_igraph, from_networkx
from plantednet.core.convert.matrices import from_matrix
from plantednet.core.network import Network
from plantednet.errors import InputError


def as_network(graph: Any, labels: str | None = None) -> Network:
    """Accept whatever may stand where a network is expected."""
    if isinstance(graph, Network):
        return graph
    if hasattr(graph, "get_edgelist"):
        return from_igraph(graph, labels)
    if hasattr(graph, "is_multigraph"):
        return from_networkx(graph, labels)
    if hasattr(graph, "tocoo"):
        return from_matrix(graph)
    raise InputError(
        f"Expected a Network, an igraph or networkx graph or a SciPy sparse matrix, not "
        f"{type(graph).__name__}. Use read() for a file and Network.from_edges() for pairs."
    )
