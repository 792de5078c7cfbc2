"""A prediction: scores for the pairs of nodes that are not linked, given in blocks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from plantednet.core.network import Network, node_pairs
from plantednet.core.pairs import edge_keys, key_pairs
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array, run_starts
from plantednet.runtime.machine import spans

Blocks = Iterator[tuple[Array, Array]]


@runtime_checkable
class Prediction(Protocol):
    @property
    def unlisted(self) -> float:
        """The score of a pair that `blocks` leaves out. It is below all that it lists."""

    def scores(self, pairs: Array) -> Array:
        """Of the given pairs."""

    def blocks(self) -> Blocks:
        """Non-edges, each once, with their scores."""


@dataclass(frozen=True)
class AllPairs:
    network: Network
    score: Callable[[Array, Array], Array]
    unlisted = -np.inf

    def scores(self, pairs: Array) -> Array:
        return self.score(pairs.min(axis=1), pairs.max(axis=1))

    def blocks(self) -> Blocks:
        n, matrix = self.network.n, self.network.to_scipy().astype(bool)
        for start, stop in spans(n, 2**19 // max(n, 1) + 1):
            first, second = np.nonzero(np.triu(~matrix[start:stop].toarray(), start + 1))
            yield np.column_stack([first + start, second]), self.score(first + start, second)


@dataclass(frozen=True)
class Listed:
    """Some non-edges, as sorted keys, with their scores."""

    n: int
    keys: Array
    values: Array
    unlisted = -np.inf

    @classmethod
    def of(cls, network: Network, pairs: Array, values: Array) -> "Listed":
        """A pair that is listed twice keeps its higher score. Edges and loops are passed over."""
        keys = edge_keys(pairs, network.n)
        usable = (pairs[:, 0] != pairs[:, 1]) & ~np.isin(keys, edge_keys(network.edges, network.n))
        keys, values = keys[usable], _finite(values[usable])
        order = np.lexsort((-values, keys))
        order = order[run_starts(keys[order])]
        return cls(network.n, keys[order], values[order])

    def scores(self, pairs: Array) -> Array:
        keys = edge_keys(pairs, self.n)
        places = np.searchsorted(self.keys, keys)
        listed = np.append(self.keys, -1)[places] == keys
        return np.where(listed, np.append(self.values, 0)[places], -np.inf)

    def blocks(self) -> Blocks:
        yield key_pairs(self.keys, self.n), self.values


def _finite(scores: Array) -> Array:
    if not np.isfinite(scores).all():
        raise InputError("A pair's score is not a finite number.")
    return scores


def as_prediction(answer: Any, network: Network) -> Prediction:
    """From a matrix, a mapping of pairs to scores, or (u, v, score) rows."""
    n = network.n
    if isinstance(answer, Prediction):
        return answer
    if hasattr(answer, "tocoo"):
        entries = answer.tocsr().tocoo()
        rows = np.column_stack([entries.row, entries.col, entries.data])
    elif isinstance(answer, Mapping):
        rows = np.array([(*pair, value) for pair, value in answer.items()], float)
    else:
        rows = np.asarray(answer if hasattr(answer, "__array__") else list(answer), float)
        if rows.shape == (n, n):
            return AllPairs(network, lambda u, v: _finite(rows[u, v] + rows[v, u]))
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 3):
        raise InputError(f"Expected an n × n matrix or (u, v, score) rows, not shape {rows.shape}.")
    rows = rows.reshape(-1, 3)
    return Listed.of(network, node_pairs(rows[:, :2], n), rows[:, 2])
