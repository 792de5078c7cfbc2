"""Networks from raw edges, and to and from igraph, networkx and SciPy."""

import gc
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from plantednet.errors import InputError, log, unknown
from plantednet.labelling import encode, from_memberships
from plantednet.network import Network, node_pairs
from plantednet.support.arrays import Array, edge_keys, key_pairs, offsets, pair_keys, run_starts
from plantednet.support.machine import MAX_NODES, require_memory

_LABEL_ATTRIBUTE = "community"
_COVER_ATTRIBUTE = "communities"


def noted(network: Network, *notes: str) -> Network:
    """The network, with what was done to its source recorded and told to the user."""
    for note in notes:
        log.warning(note)
    earlier = network.provenance.get("notes", [])
    return replace(network, provenance={**network.provenance, "notes": [*earlier, *notes]})


def from_edges(
    edges: Any, n: int | None, labels: Any = None, weights: Any = None, directed: bool = False
) -> Network:
    if n is not None and not (isinstance(n, Integral) and 0 <= n <= MAX_NODES):
        raise InputError(f"n={n!r}: it must be a whole number from 0 to {MAX_NODES}.")
    label_names = None
    if labels is not None:
        labels, label_names = encode(labels)
        n = len(labels) if n is None else n
        if len(labels) != n:
            raise InputError(f"There are {len(labels)} labels for {n} nodes. Give one for each.")
    pairs = node_pairs(edges, n)
    n = int(pairs.max(initial=-1)) + 1 if n is None else int(n)
    require_memory(16.0 * n, f"A network of {n:,} nodes", "Number the nodes without gaps.")
    pairs, weights, notes = _simplify(pairs, n, _checked_weights(weights, len(pairs)), directed)
    if hasattr(edges, "__array__") and np.may_share_memory(pairs, edges):
        pairs = pairs.copy()
    network = Network(n, pairs, labels, weights=weights, directed=directed, label_names=label_names)
    return noted(network, *notes)


def _checked_weights(weights: Any, edges: int) -> Array | None:
    if weights is None:
        return None
    try:
        array = np.array(weights, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Weights must be numbers: {error}") from None
    if array.shape != (edges,) or not np.isfinite(array).all():
        raise InputError(
            f"Each of the {edges} edges needs one finite weight, or none may have one."
        )
    return array


def _simplify(
    pairs: Array, n: int, weights: Array | None, directed: bool
) -> tuple[Array, Array | None, list[str]]:
    notes = []
    loops = pairs[:, 0] == pairs[:, 1]
    if loops.any():
        notes.append(f"Dropped {loops.sum()} self-loops.")
        pairs, weights = pairs[~loops], None if weights is None else weights[~loops]
    keys = edge_keys(pairs, n, ordered=directed)
    if (keys[1:] > keys[:-1]).all():
        return pairs, weights, notes
    ordered = np.sort(keys.astype(np.uint32) if n <= 2**16 else keys)
    firsts = run_starts(ordered)
    if firsts.all():
        return pairs, weights, notes
    repeats = len(keys) - firsts.sum()
    notes.append(f"Merged {repeats} repeated edges{'' if directed else ', in either direction'}.")
    if weights is not None:
        weights = weights[np.argsort(keys)]
        if (run_starts(weights) & ~firsts).any():
            notes.append("The repeats' weights differ, so they were added up.")
            weights = np.add.reduceat(weights, np.flatnonzero(firsts))
        else:
            weights = weights[firsts]
    return key_pairs(ordered[firsts].astype(np.int64, copy=False), n), weights, notes


def as_network(graph: Any, labels: str | None = None) -> Network:
    """Accept whatever may stand where a network is expected."""
    if isinstance(graph, Network):
        return graph
    if hasattr(graph, "get_edgelist"):
        return _from_igraph(graph, labels)
    if hasattr(graph, "is_multigraph"):
        return _from_networkx(graph, labels)
    if hasattr(graph, "tocoo"):
        return from_matrix(graph)
    raise InputError(
        f"Expected a Network, an igraph or networkx graph or a SciPy sparse matrix, not "
        f"{type(graph).__name__}. Use read() for a file and Network.from_edges() for pairs."
    )


def _flat_pairs(pairs: Any, count: int) -> Array:
    return np.fromiter(itertools.chain.from_iterable(pairs), np.int32, 2 * count).reshape(-1, 2)


def igraph_edges(graph: Any) -> Array:
    with _collector_paused():
        return _flat_pairs(graph.get_edgelist(), graph.ecount())


def igraph_columns(graph: Any) -> dict[str, Any]:
    return {name: graph.vs[name] for name in graph.vs.attributes()}


def _from_igraph(graph: Any, labels: str | None) -> Network:
    weights = graph.es["weight"] if "weight" in graph.es.attributes() else None
    network = from_edges(igraph_edges(graph), graph.vcount(), None, weights, graph.is_directed())
    return with_attributes(network, igraph_columns(graph), labels)


def _from_networkx(graph: Any, labels: str | None) -> Network:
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


def require_rows(n: int) -> None:
    require_memory(40.0 * n, f"A matrix of {n:,} rows", "Use an edge list, where ids are names.")


def from_matrix(matrix: Any, directed: bool | None = None) -> Network:
    """By default a symmetric or triangular matrix is undirected, and any other is directed."""
    from scipy import sparse

    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix must be square, not of shape {matrix.shape}.")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"An adjacency matrix must hold real numbers, not {matrix.dtype}.")
    n = matrix.shape[0]
    require_rows(n)
    by_columns = matrix.format == "csc"  # Converting it would cost more than all the rest.
    rows = sparse.csr_array(matrix.T if by_columns else matrix)
    if not (rows.has_canonical_format and rows.data.all()):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    majors, minors = np.repeat(np.arange(n, dtype=np.int32), np.diff(rows.indptr)), rows.indices
    weights = None if (rows.data == 1).all() else rows.data
    above, below = majors < minors, majors > minors
    if not directed and np.count_nonzero(above) == np.count_nonzero(below):
        pairs = np.column_stack([majors[above], minors[above]])
        mirrored = pair_keys(minors[below], majors[below], n, ordered=True)
        if np.array_equal(np.sort(mirrored), edge_keys(pairs, n, ordered=True)) and (
            weights is None or np.array_equal(weights[below][np.argsort(mirrored)], weights[above])
        ):
            loops = ~(above | below)
            pairs = np.concatenate([pairs, np.repeat(majors[loops, None], 2, axis=1)])
            kept = None if weights is None else np.concatenate([weights[above], weights[loops]])
            return from_edges(pairs, n, None, kept)
    if directed is None:
        directed = bool(above.any() and below.any())
    if by_columns:  # So that the edges' order does not depend on how the matrix is stored.
        return from_matrix(matrix.tocsr(), directed)
    return from_edges(np.column_stack([majors, minors]), n, None, weights, directed)


def with_attributes(network: Network, columns: dict[str, Any], labels: str | None) -> Network:
    """Take names, coordinates and communities from node attributes."""
    if labels is not None and labels not in columns:
        raise unknown("node attribute", labels, sorted(map(str, columns)))
    fields: dict[str, Any] = {}
    if labels is None and _COVER_ATTRIBUTE in columns:
        fields = _communities(
            network.n, columns[_COVER_ATTRIBUTE], columns.get("name"), spaced=True
        )
    if (chosen := labels or _LABEL_ATTRIBUTE) in columns:
        fields |= _communities(
            network.n, columns[chosen], columns.get("name"), chosen == _COVER_ATTRIBUTE
        )
    if "angle" in columns and "radius" in columns:
        fields["angles"], fields["radii"] = (
            np.array(columns[k], float) for k in ("angle", "radius")
        )
    if "name" in columns:
        fields["names"] = _names(columns["name"])
    return replace(network, **fields)


def _communities(n: int, values: Any, names: Any, spaced: bool) -> dict[str, Any]:
    """From each node's label or collection of labels. If `spaced`, text holds several labels."""
    several = (set, frozenset, list, tuple)
    if not spaced and (
        isinstance(values, np.ndarray) or not any(isinstance(v, several) for v in values)
    ):
        return dict(zip(["labels", "label_names"], encode(values), strict=True))
    # networkx's LFR gives each node the set of its community's members.
    sets = names is not None and all(isinstance(value, set) for value in values)
    if sets and all(name in value for name, value in zip(names, values, strict=True)):
        return _communities(n, [min(value) for value in values], None, spaced=False)

    def listed(value: Any) -> list[Any]:
        if isinstance(value, str) and spaced:
            return [int(word) if word.isdecimal() else word for word in value.split()]
        return list(value) if isinstance(value, several) else [value]

    lists = list(map(listed, values))
    nodes = np.repeat(np.arange(n), [len(items) for items in lists])
    return from_memberships(n, nodes, list(itertools.chain.from_iterable(lists)))


def _names(values: Any) -> Array | None:
    if not (isinstance(values, np.ndarray) and values.dtype.kind == "i"):
        if len(set(values)) < len(values):
            return None  # Repeated names cannot identify nodes.
        whole = all(issubclass(kind, Integral) for kind in set(map(type, values)))
        whole = whole and all(abs(int(value)) < 2**63 for value in values)
        values = np.fromiter(values, np.int64 if whole else object, len(values))
    return None if np.array_equal(values, np.arange(len(values))) else values


def node_attributes(network: Network) -> dict[str, Array]:
    """The inverse of `with_attributes`."""
    labels = network.labels
    if labels is not None and network.label_names is not None:
        labels = np.ma.masked_array(network.label_names[np.asarray(labels)], np.ma.getmask(labels))
    columns = {
        "name": network.names,
        _LABEL_ATTRIBUTE: labels,
        "angle": network.angles,
        "radius": network.radii,
    }
    if network.memberships is not None:
        texts: list[list[str]] = [[] for _ in range(network.n)]
        for node, community in network.memberships.tolist():
            texts[node].append(str(community))
        columns[_COVER_ATTRIBUTE] = np.array([" ".join(items) for items in texts], object)
    return {name: column for name, column in columns.items() if column is not None}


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
    graph.add_nodes_from(
        (name, dict(zip(columns, values, strict=True)))
        for name, *values in zip(names, *columns.values(), strict=True)
    )
    # With the very objects that are the graph's keys, its look-ups need compare nothing.
    ends = np.fromiter(names, object, network.n)[network.edges].T.tolist()
    with _collector_paused():
        if network.weights is None:
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, network.weights.tolist(), strict=True))
    return graph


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


def to_scipy(network: Network) -> Any:
    from scipy import sparse

    n, edges = network.n, network.edges
    if network.weights is not None:
        matrix = sparse.csr_array((network.weights, tuple(edges.T)), shape=(n, n))
        return matrix if network.directed else matrix + matrix.T
    # Without weights to carry along, a sort is quicker than SciPy's scattered writes.
    ways = [edges.T] if network.directed else [edges.T, edges.T[::-1]]
    keys = np.concatenate([pair_keys(rows, columns, 2**32, ordered=True) for rows, columns in ways])
    keys.sort()
    index = np.int32 if len(keys) < 2**31 else np.int64
    starts = offsets(np.bincount(keys >> 32, minlength=n)).astype(index)
    return sparse.csr_array((np.ones(len(keys)), keys.astype(np.int32), starts), shape=(n, n))
