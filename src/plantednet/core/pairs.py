"""Pairs of nodes, and the integer keys by which they are sorted and compared."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from plantednet.errors import InputError
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import MAX_NODES

Pairs: TypeAlias = Array | Iterable[Sequence[int]]

# Working through long arrays in parts of this size spares both memory and time.
_IN_CACHE = 2**15


def pair_keys(first: Array, second: Array, n: int, *, ordered: bool = False) -> Array:
    """One integer for each pair of numbers below `n`; keys sort as the pairs do."""
    keys = np.empty(len(first), np.int64)
    for start in range(0, len(keys), _IN_CACHE):
        part = slice(start, start + _IN_CACHE)
        a, b = first[part], second[part]
        keys[part] = a if ordered else np.minimum(a, b)
        keys[part] *= n
        keys[part] += b if ordered else np.maximum(a, b)
    return keys


def edge_keys(edges: Array, n: int, *, ordered: bool = False) -> Array:
    return pair_keys(edges[:, 0], edges[:, 1], n, ordered=ordered)


def renumbered_keys(edges: Array, numbers: Array, *, ordered: bool = False) -> Array:
    """The keys that the edges have under the nodes' new `numbers`."""
    keys, numbers = np.empty(len(edges), np.int64), numbers.astype(np.int32)
    for start in range(0, len(keys), _IN_CACHE):
        part = slice(start, start + _IN_CACHE)
        keys[part] = edge_keys(numbers.take(edges[part]), len(numbers), ordered=ordered)
    return keys


def key_pairs(keys: Array, n: int, out: Array | None = None) -> Array:
    """The inverse of `pair_keys`. `out` may be the memory of the keys themselves."""
    pairs = np.empty((len(keys), 2), np.int32) if out is None else out
    for start in range(0, len(keys), _IN_CACHE):
        part = slice(start, start + _IN_CACHE)
        first = keys[part] // n
        pairs[part, 0], pairs[part, 1] = first, keys[part] - first * n
    return pairs


def all_pairs(n: int) -> Array:
    """In the order (0, 1), (0, 2), (1, 2), (0, 3), ..."""
    numbers = np.arange(n)
    return np.array((numbers[:, None] > numbers).nonzero()[::-1], np.int32).T.copy()


def lower_first(pairs: Array) -> Array:
    """Many times as fast as sorting each row."""
    return np.column_stack([np.minimum(*pairs.T), np.maximum(*pairs.T)])


def node_pairs(pairs: Pairs, n: int | None) -> Array:
    """Checked (E, 2) int32 pairs of nodes below `n`."""
    try:
        array = np.asarray(pairs if hasattr(pairs, "__array__") else list(pairs))
    except (TypeError, ValueError) as error:
        raise InputError(f"Expected pairs of nodes: {error}") from None
    if array.size == 0:
        return np.empty((0, 2), np.int32)
    if array.ndim != 2 or array.shape[1] != 2:
        raise InputError(f"Expected pairs of nodes, of shape (E, 2), not {array.shape}.")
    kind = array.dtype.kind
    if kind not in "iuf" or (kind == "f" and not np.array_equal(array, np.floor(array))):
        raise InputError("Nodes must be whole numbers from 0. For other ids, use read().")
    limit = MAX_NODES if n is None else n
    low, high = array.min(), array.max()
    if low < 0 or high >= limit:
        raise InputError(f"Node {low if low < 0 else high} is outside 0 to {limit - 1}.")
    return np.ascontiguousarray(array, np.int32)
