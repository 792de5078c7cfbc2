"""Measures of nodes' neighbourhoods."""

import numpy as np

from plantednet.measures.subject import Subject, UndefinedError
from plantednet.support.adjacency import Adjacency, adjacency
from plantednet.support.arrays import Array
from plantednet.support.jit import kernel
from plantednet.support.machine import thread_map


@kernel
def _point_uphill(edges: Array, degrees: Array, arcs: Array) -> None:
    for i in range(len(edges)):
        u, v = edges[i, 0], edges[i, 1]
        forward = (degrees[u] << 31) + u < (degrees[v] << 31) + v
        arcs[i, 0], arcs[i, 1] = (u, v) if forward else (v, u)


def uphill(subject: Subject) -> Adjacency:
    """Each edge once, towards its end of larger degree, which keeps hubs' lists short."""
    arcs = np.empty_like(subject.edges)
    _point_uphill(subject.edges, subject.degrees, arcs)
    return adjacency(arcs, subject.n, both_ways=False)


@kernel
def _count_triangles(
    graph: Adjacency, first: int, stride: int, marks: Array, counts: Array
) -> None:
    """`marks` is 1 + the triangles found so far at each upper neighbour of the current node."""
    starts, neighbours = graph
    for u in range(first, len(counts), stride):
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


def _triangles(subject: Subject) -> Array:
    graph = subject.once(uphill)
    parts = subject.threads if len(subject.edges) > 10**5 else 1

    def count(part: int) -> Array:
        counts = np.zeros(subject.n, np.int64)
        _count_triangles(graph, part, parts, np.zeros(subject.n, np.int32), counts)
        return counts

    return np.sum(thread_map(count, range(parts), parts), axis=0)  # type: ignore[no-any-return]


def clustering(subject: Subject) -> float:
    """The mean local clustering coefficient. A node of degree below 2 counts as 0."""
    if subject.n == 0:
        raise UndefinedError("the network has no nodes")
    pairs = subject.degrees * (subject.degrees - 1) / 2
    return float(np.mean(subject.once(_triangles) / np.maximum(pairs, 1)))
