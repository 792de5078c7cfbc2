"""What a user's generator may return."""

from dataclasses import replace
from typing import Any

from plantednet.core.any_graph import as_network
from plantednet.core.communities import from_memberships
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.tasks.communities.grouping import as_grouping, is_graph, placed_in


def as_labelled_network(returned: Any) -> Network:
    """A graph, or a pair of a graph or its edges and communities in any form that `score` takes."""
    is_pair = isinstance(returned, tuple) and len(returned) == 2
    graph, communities = returned if is_pair else (returned, None)
    if not is_pair and not is_graph(graph):
        raise InputError(
            f"Expected a network, a graph, or a pair of a graph and its communities, not "
            f"{type(graph).__name__}."
        )
    if communities is None:
        network = as_network(graph) if is_graph(graph) else Network.from_edges(graph)
        # networkx's block models keep their communities here.
        communities = getattr(graph, "graph", {}).get("partition")
        if communities is None or network.membership_rows() is not None:
            return network
    side = as_grouping(communities)
    network = as_network(graph) if is_graph(graph) else Network.from_edges(graph, side.size)
    nodes, groups = placed_in(network, side).T
    bare = replace(network, labels=None, memberships=None)
    return replace(bare, **from_memberships(network.n, nodes, groups))
