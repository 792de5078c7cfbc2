"""Measures of nodes' neighbourhoods."""

import numpy as np

from plantednet.core.adjacency import Adjacency, adjacency
from plantednet.kernels.jit import inlined, kernel
from plantednet.kernels.lanes import popcount, prefetch
from plantednet.measures.context import MeasureContext, UndefinedError
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import spans, thread_map


@kernel
def _orient_by_degree(edges: Array, degrees: Array, arcs: Array) -> None:
    for i in range(len(edges)):
        u, v = edges[i, 0], edges[i, 1]
        forward = (degrees[u] << 31) + u < (degrees[v] << 31) + v
        arcs[i, 0], arcs[i, 1] = (u, v) if forward else (v, u)


def degree_ordered(context: MeasureContext) -> Adjacency:
    """Each edge once, towards its end of larger degree, which keeps hubs' lists short."""
    arcs = np.empty_like(context.edges)
    _orient_by_degree(context.edges, context.degrees, arcs)
    return adjacency(arcs, context.n, both_ways=False)


@inlined
def _fetch_ahead(graph: Adjacency, u: int) -> None:
    """The lists of the next nodes' neighbours are all over memory, so ask for them early."""
    starts, neighbours = graph
    if u + 4 < len(starts):
        for v in neighbours[starts[u + 3] : starts[u + 4]]:
            prefetch(starts, v)
        for v in neighbours[starts[u + 1] : starts[u + 2]]:
            prefetch(neighbours, starts[v])
            prefetch(neighbours, starts[v + 1] - 1)


@kernel
def _count_triangles(graph: Adjacency, first: int, stop: int, marks: Array, counts: Array) -> None:
    """`marks` is 1 + the triangles found so far at each upper neighbour of the current node."""
    starts, neighbours = graph
    for u in range(first, stop):
        _fetch_ahead(graph, u)
        row = neighbours[starts[u] : starts[u + 1]]
        for v in row:
            marks[v] = 1
        for v in row:
            closed = 0
            for k in range(np.uint64(starts[v]), np.uint64(starts[v + 1])):
                w = neighbours[k]
                found = marks[w] > 0
                marks[w] += found
                closed += found
            marks[v] += closed
            counts[u] += closed
        for v in row:
            counts[v] += marks[v] - 1
            marks[v] = 0


def _triangles(context: MeasureContext) -> Array:
    graph = context.cached(degree_ordered)
    ranges = spans(context.n, 2**13)
    parts = min(context.threads, len(ranges))

    def count(part: int) -> Array:
        counts = np.zeros(context.n, np.int64)
        marks = np.zeros(context.n, np.int32)
        for first, stop in ranges[part::parts]:
            _count_triangles(graph, first, stop, marks, counts)
        return counts

    return np.sum(thread_map(count, range(parts), parts), axis=0)  # type: ignore[no-any-return]


def clustering(context: MeasureContext) -> float:
    """The mean local clustering coefficient. A node of degree below 2 counts as 0."""
    if context.n == 0:
        raise UndefinedError("the network has no nodes")
    pairs = context.degrees * (context.degrees - 1) / 2
    return float(np.mean(context.cached(_triangles) / np.maximum(pairs, 1)))


def transitivity(context: MeasureContext) -> float:
    """The share of paths of two links that are closed."""
    paths = np.sum(context.degrees * (context.degrees - 1) // 2)
    if paths == 0:
        raise UndefinedError("no node has two links")
    return float(context.cached(_triangles).sum() / paths)


@kernel
def _sum_of_products(edges: Array, values: Array) -> float:
    total = 0.0
    for i in range(len(edges)):
        total += values[np.uint32(edges[i, 0])] * values[np.uint32(edges[i, 1])]
    return total


def assortativity(context: MeasureContext) -> float:
    """Newman's: the correlation of the degrees at an edge's two ends."""
    context.require_edges()
    degrees = context.degrees
    centred = degrees - np.sum(degrees * degrees) / (2 * len(context.edges))
    spread = np.sum(degrees * centred * centred)
    if spread == 0:
        raise UndefinedError("all edges' ends have the same degree")
    return float(2 * _sum_of_products(context.edges, centred) / spread)


def one_way_correlation(context: MeasureContext) -> float:
    """Of the degree at an edge's lower-numbered end with that at the other. It depends on ids."""
    context.require_edges()
    ends = context.degrees[np.sort(context.edges, axis=1)].T
    if not np.ptp(ends, axis=1).all():
        raise UndefinedError("the degree at one end is constant")
    return float(np.corrcoef(ends)[0, 1])


def largest_degree(context: MeasureContext) -> float:
    return float(context.degrees.max(initial=0))


@kernel
def _count_local_communities(
    graph: Adjacency,
    span: tuple[int, int],
    places: Array,
    rows: Array,
    common: Array,
    doubled: Array,
) -> None:
    """For each edge, its triangles and twice its 4-cliques, each found from its lowest node.

    `rows` is the adjacency among that node's upper neighbours, as bits.
    """
    starts, neighbours = graph
    for u in range(span[0], span[1]):
        _fetch_ahead(graph, u)
        first, size = starts[u], starts[u + 1] - starts[u]
        words = (size + 63) >> 6
        for a in range(size):
            places[neighbours[first + a]] = a
        for i in range(size * words):
            rows[i] = 0
        for counting in range(2):
            for a in range(size):
                v = neighbours[first + a]
                for edge in range(starts[v], starts[v + 1]):
                    b = places[neighbours[edge]]
                    if b >= 0 and not counting:
                        rows[a * words + (b >> 6)] |= np.uint64(1) << np.uint64(b & 63)
                        rows[b * words + (a >> 6)] |= np.uint64(1) << np.uint64(a & 63)
                    elif b >= 0:
                        cliques = 0
                        for word in range(words):
                            cliques += popcount(rows[a * words + word] & rows[b * words + word])
                        for side in edge, first + a, first + b:
                            common[side] += 1
                        doubled[edge] += 2 * cliques
                        # An edge at u meets each of its 4-cliques in two triangles.
                        doubled[first + a] += cliques
                        doubled[first + b] += cliques
        for a in range(size):
            places[neighbours[first + a]] = -1


def lcp_seconds(context: MeasureContext) -> float:
    return float(np.sum(np.diff(context.cached(degree_ordered).starts) ** 3.0)) / 128 * 1e-9


def lcp_correlation(context: MeasureContext) -> float:
    """Over edges in a triangle: the correlation of common neighbours with the links among them."""
    graph = context.cached(degree_ordered)
    size = int(np.diff(graph.starts).max(initial=0))
    places, rows = np.full(context.n, -1, np.int32), np.empty(size * (size // 64 + 1), np.uint64)
    common, doubled = np.zeros(len(context.edges), np.int32), np.zeros(len(context.edges), np.int64)
    for span in spans(context.n, 2**26 // (size**2 + 1) + 1):
        _count_local_communities(graph, span, places, rows, common, doubled)
    common, doubled = common[common > 0], doubled[common > 0]
    if len(common) == 0 or np.ptp(common) == 0 or np.ptp(doubled) == 0:
        return 0.0  # As in the authors' tool.
    return float(np.corrcoef(common, doubled)[0, 1])
