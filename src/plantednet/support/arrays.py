"""Array types, and array steps that several packages need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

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


def key_pairs(keys: Array, n: int, out: Array | None = None) -> Array:
    """The inverse of `pair_keys`."""
    pairs = np.empty((len(keys), 2), np.int32) if out is None else out
    for start in range(0, len(keys), _IN_CACHE):
        part = slice(start, start + _IN_CACHE)
        pairs[part, 0] = first = keys[part] // n
        pairs[part, 1] = keys[part] - first * n
    return pairs


def all_pairs(n: int) -> Array:
    """In the order (0, 1), (0, 2), (1, 2), (0, 3), ..."""
    numbers = np.arange(n)
    return np.array((numbers[:, None] > numbers).nonzero()[::-1], np.int32).T.copy()


def lower_first(pairs: Array) -> Array:
    """Many times as fast as sorting each row."""
    return np.column_stack([np.minimum(*pairs.T), np.maximum(*pairs.T)])


def run_starts(ordered: Array) -> Array:
    """A mask of the first of each run of equal values."""
    mask = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=mask[1:])
    return mask


def distinct(values: Array) -> Array:
    """Sorted distinct values. On large integer arrays `np.unique` is many times slower."""
    ordered = np.sort(values, axis=None)
    return ordered[run_starts(ordered)]


def offsets(counts: Array) -> Array:
    """Where each group starts when groups of these sizes are laid end to end, then the total."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, dtype=np.int64, out=starts[1:])  # Starts sooner than cumsum.
    return starts
