"""To and from igraph and networkx."""

import gc
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from plantednet.core.convert.attributes import node_attributes, with_attributes
from plantednet.core.convert.edges import from_edges
from plantednet.core.fields import NetworkFields
from plantednet.core.node_columns import joined_columns, node_data_columns
from plantednet.runtime.arrays import Array

_NODE_DATA = "node_data"
"""The graph attribute that says which node attributes are `node_data`, as names between spaces."""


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


def _exported_columns(network: NetworkFields) -> dict[str, list[Any]]:
    columns = node_attributes(network) | node_data_columns(network)
    return {name: column.tolist() for name, column in columns.items()}


def _with_node_data(
    network: NetworkFields, columns: dict[str, Any], listed: object
) -> NetworkFields:
    names = listed.split() if isinstance(listed, str) else []
    arrays = {name: joined_columns(name, columns, 1 if name in columns else 2) for name in names}
    return replace(network, node_data={k: v for k, v in arrays.items() if v is not None})


def from_igraph(graph: Any, labels: str | None) -> NetworkFields:
    weights = graph.es["weight"] if "weight" in graph.es.attributes() else None
    network = from_edges(igraph_edges(graph), graph.vcount(), None, weights, graph.is_directed())
    columns = igraph_columns(graph)
    listed = graph[_NODE_DATA] if _NODE_DATA in graph.attributes() else None
    return with_attributes(_with_node_data(network, columns, listed), columns, labels)


def from_networkx(graph: Any, labels: str | None) -> NetworkFields:
    index = {node: i for i, node in enumerate(graph)}
    with _collector_paused():
        rows = list(iter(graph.edges(data="weight")))  # Without iter, list walks them twice.
    edges = _flat_pairs(((index[u], index[v]) for u, v, _ in rows), len(rows))
    weighted = any(row[2] is not None for row in rows)
    # networkx's own convention is that an edge without a weight has weight 1.
    weights = [1 if row[2] is None else row[2] for row in rows] if weighted else None
    network = from_edges(edges, len(index), None, weights, graph.is_directed())
    attributes = [data for _, data in graph.nodes(data=True)]
    columns = {key: [data.get(key) for data in attributes] for key in set().union(*attributes)}
    network = _with_node_data(network, columns, graph.graph.get(_NODE_DATA))
    return with_attributes(network, {**columns, "name": list(index)}, labels)


def bare_igraph(network: NetworkFields) -> Any:
    """Edges, direction and weights only."""
    import igraph

    # igraph takes pairs from memoryviews three times as fast as from an array.
    ends = (np.ascontiguousarray(column).data for column in network.edges.T)
    graph = igraph.Graph(n=network.n, edges=zip(*ends, strict=True), directed=network.directed)
    if network.weights is not None:
        graph.es["weight"] = network.weights.tolist()
    return graph


def to_igraph(network: NetworkFields) -> Any:
    graph = bare_igraph(network)
    for name, column in _exported_columns(network).items():
        graph.vs[name] = column
    if network.node_data:
        graph[_NODE_DATA] = " ".join(network.node_data)
    return graph


def to_networkx(network: NetworkFields) -> Any:
    import networkx

    columns = _exported_columns(network)
    names = columns.pop("name", None) or list(range(network.n))
    graph = networkx.DiGraph() if network.directed else networkx.Graph()
    graph.add_nodes_from(names)
    if network.node_data:
        graph.graph[_NODE_DATA] = " ".join(network.node_data)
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
