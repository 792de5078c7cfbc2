"""Neighbour lists, laid end to end."""

from typing import NamedTuple

import numpy as np

from plantednet.kernels.jit import kernel
from plantednet.runtime.arrays import Array, offsets


class Adjacency(NamedTuple):
    starts: Array
    neighbours: Array  # uint32, so that kernels index with it without a check for sign


@kernel
def _count(ends: Array, counts: Array) -> None:
    for node in ends:
        counts[np.uint32(node)] += 1


@kernel
def _fill(edges: Array, both_ways: bool, cursors: Array, neighbours: Array) -> None:
    for i in range(len(edges)):
        u, v = np.uint32(edges[i, 0]), np.uint32(edges[i, 1])
        neighbours[cursors[u]] = v
        cursors[u] += np.uint64(1)
        if both_ways:
            neighbours[cursors[v]] = u
            cursors[v] += np.uint64(1)


def count_degrees(ends: Array, n: int) -> Array:
    counts = np.zeros(n, np.int32)
    _count(np.ascontiguousarray(ends, np.int32).ravel(), counts)
    return counts.astype(np.int64)


def adjacency(edges: Array, n: int, *, both_ways: bool = True) -> Adjacency:
    """Each list is in the order of the edges."""
    starts = offsets(count_degrees(edges if both_ways else edges[:, 0], n))
    neighbours = np.empty(starts[-1], np.uint32)
    _fill(np.ascontiguousarray(edges, np.int32), both_ways, starts.astype(np.uint64), neighbours)
    return Adjacency(starts, neighbours)
