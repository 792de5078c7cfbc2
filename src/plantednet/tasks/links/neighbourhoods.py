"""Link predictors that add up a weight over a pair's common neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plantednet.core.adjacency import Adjacency, adjacency
from plantednet.core.network import Network
from plantednet.core.pairs import edge_keys, key_pairs
from plantednet.kernels.jit import kernel
from plantednet.runtime.arrays import Array

_BLOCK = 2**18


@kernel
def _score_rows(
    graph: Adjacency,
    weights: Array,
    first: int,
    sums: Array,
    touched: Array,
    pairs: Array,
    scores: Array,
) -> tuple[int, int]:
    """Score the non-edges from each node to later ones while there is room. Lists must be sorted.

    Returns the next node and the number of pairs.
    """
    starts, neighbours = graph
    count = 0
    for u in range(first, len(sums)):
        if count + len(sums) > len(scores):
            return u, count
        reached, row = 0, neighbours[starts[u] : starts[u + 1]]
        for z in row:
            for k in range(starts[z + 1] - 1, starts[z] - 1, -1):
                v = neighbours[np.uint64(k)]
                if v <= u:
                    break
                touched[np.uint64(reached)] = v
                reached += sums[v] == 0
                sums[v] += weights[z]
        for v in row:
            sums[v] = 0
        for v in touched[:reached]:
            place = np.uint64(count)
            pairs[place, 0], pairs[place, 1], scores[place] = u, v, sums[v]
            count += sums[v] > 0
            sums[v] = 0
    return len(sums), count


@kernel
def _score_pairs(
    graph: Adjacency,
    weights: Array,
    local: bool,
    pairs: Array,
    marks: Array,
    common: Array,
    scores: Array,
) -> None:
    """If `local`, a common neighbour counts once for each other common neighbour that it has."""
    starts, neighbours = graph
    marked = -1
    for i in range(len(pairs)):
        u, v, size, total = pairs[i, 0], pairs[i, 1], 0, 0.0
        if u != marked:  # A mark is the number of the node that made it, so none needs clearing.
            for z in neighbours[starts[u] : starts[u + 1]]:
                marks[z] = u
            marked = u
        for z in neighbours[starts[v] : starts[v + 1]]:
            common[np.uint64(size)] = z
            size += marks[z] == u
        for a in range(size):
            z = common[a]
            if not local:
                total += weights[z]
                continue
            # Both lists are sorted, so each search starts where the last one ended.
            low, stop = starts[z], starts[z + 1]
            for other in common[a + 1 : size]:
                width = stop - low
                while width > 1:
                    half = width >> 1
                    low += half * (neighbours[np.uint64(low + half)] <= other)
                    width -= half
                total += (neighbours[low] == other) * (weights[z] + weights[other])
        scores[i] = total


@dataclass(frozen=True)
class Neighbourhood:
    graph: Adjacency
    name: str
    unlisted = 0.0

    @classmethod
    def of(cls, network: Network, name: str) -> "Neighbourhood":
        # Edges in sorted order give sorted lists.
        edges = key_pairs(np.sort(edge_keys(network.edges, network.n)), network.n)
        return cls(adjacency(edges, network.n), name)

    @cached_property
    def _degrees(self) -> Array:
        return np.diff(self.graph.starts)

    @cached_property
    def _weights(self) -> Array:
        if self.name in ("common_neighbours", "jaccard"):
            return np.ones(len(self._degrees))
        degrees = np.maximum(self._degrees, 2)  # A common neighbour has at least two links.
        return np.asarray(1 / (np.log(degrees) if self.name == "adamic_adar" else degrees))

    def _finished(self, pairs: Array, sums: Array) -> Array:
        if self.name != "jaccard":
            return sums
        union = self._degrees[pairs[:, 0]] + self._degrees[pairs[:, 1]] - sums
        return np.asarray(sums / np.maximum(union, 1))

    def scores(self, pairs: Array) -> Array:
        n, sums = len(self._degrees), np.empty(len(pairs))
        marks, common = np.full(n, -1, np.int32), np.empty(n + 1, np.uint32)
        _score_pairs(self.graph, self._weights, self.name == "cra", pairs, marks, common, sums)
        return self._finished(pairs, sums)

    def blocks(self) -> Iterator[tuple[Array, Array]]:
        n, node = len(self._degrees), 0
        sums, touched = np.zeros(n), np.empty(n + 1, np.uint32)
        weights = np.ones(n) if self.name == "cra" else self._weights
        while node < n:
            pairs, scores = np.empty((_BLOCK + 2 * n, 2), np.int32), np.empty(_BLOCK + 2 * n)
            node, count = _score_rows(self.graph, weights, node, sums, touched, pairs, scores)
            pairs, scores = pairs[:count], scores[:count]
            if self.name == "cra":
                pairs = pairs[scores > 1]
                scores = self.scores(pairs)
                pairs, scores = pairs[scores > 0], scores[scores > 0]
            yield pairs, self._finished(pairs, scores)
