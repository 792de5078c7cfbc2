"""To and from igraph and networkx."""

import gc
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from plantednet.core.convert.attributes import node_attributes, with_attributes
from plantednet.core.convert.edges import from_edges
from plantednet.core.network import Network
from plantednet.runtime.arrays import Array


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Python's cycle collector would walk through millions of new objects again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _flat_pairs(pairs: Any, count: int) -> Array:
    return np.fromiter(itertools.chain.from_iterable(pairs), np.int32, 2 * count).reshape(-1, 2)


def igraph_edges(graph: Any) -> Array:
    with _collector_paused():
        return _flat_pairs(graph.get_edgelist(), graph.ecount())


def igraph_columns(graph: Any) -> dict[str, Any]:
    return {name: graph.vs[name] for name in graph.vs.attributes()}


def from_igraph(graph: Any, labels: str | None) -> Network:
    weights = graph.es["weight"] if "weight" in graph.es.attributes() else None
    network = from_edges(igraph_edges(graph), graph.vcount(), None, weights, graph.is_directed())
    return with_attributes(network, igraph_columns(graph), labels)


def from_networkx(graph: Any, labels: str | None) -> Network:
    index = {node: i for i, node in enumerate(graph)}
    with _collector_paused():
        rows = list(iter(graph.edges(data="weight")))  # iter spares counting them first.
    edges = _flat_pairs(((index[u], index[v]) for u, v, _ in rows), len(rows))
    weighted = any(row[2] is not None for row in rows)
    # networkx's own convention is that an edge without a weight has weight 1.
    weights = [1 if row[2] is None else row[2] for row in rows] if weighted else None
    network = from_edges(edges, len(index), None, weights, graph.is_directed())
    attributes = [data for _, data in graph.nodes(data=True)]
    columns = {key: [data.get(key) for data in attributes] for key in set().union(*attributes)}
    return with_attributes(network, {**columns, "name": list(index)}, labels)


def bare_igraph(network: Network) -> Any:
    """Edges, direction and weights only."""
    import igraph

    # igraph takes pairs from memoryviews three times as fast as from an array.
    ends = (np.ascontiguousarray(column).data for column in network.edges.T)
    graph = igraph.Graph(n=network.n, edges=zip(*ends, strict=True), directed=network.directed)
    if network.weights is not None:
        graph.es["weight"] = network.weights.tolist()
    return graph


def to_igraph(network: Network) -> Any:
    graph = bare_igraph(network)
    for name, column in node_attributes(network).items():
        graph.vs[name] = column.tolist()
    return graph


def to_networkx(network: Network) -> Any:
    import networkx

    columns = {name: column.tolist() for name, column in node_attributes(network).items()}
    names = columns.pop("name", None) or list(range(network.n))
    graph = networkx.DiGraph() if network.directed else networkx.Graph()
    graph.add_nodes_from(names)
    for key, values in columns.items():
        networkx.set_node_attributes(graph, dict(zip(names, values, strict=True)), key)
    # With the very objects that are the graph's keys, its look-ups need compare nothing.
    ends = np.fromiter(names, object, network.n)[network.edges].T.tolist()
    with _collector_paused():
        if network.weights is None:
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, network.weights.tolist(), strict=True))
    return graph
