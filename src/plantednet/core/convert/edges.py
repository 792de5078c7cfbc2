"""Networks from raw edges, made simple."""

from numbers import Integral
from typing import Any

import numpy as np

from plantednet.core.communities import encode
from plantednet.core.fields import NetworkFields
from plantednet.core.notes import with_notes
from plantednet.core.pairs import edge_keys, key_pairs, node_pairs, pair_keys
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array, run_starts
from plantednet.runtime.machine import MAX_NODES, require_memory

# Programs print six significant digits by default, and the two ways may differ in the last.
_ROUNDING = 1.1e-5


def from_edges(
    edges: Any, n: int | None, labels: Any = None, weights: Any = None, directed: bool = False
) -> NetworkFields:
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
    network = NetworkFields(
        n, pairs, labels, weights=weights, directed=directed, label_names=label_names
    )
    return with_notes(network, *notes)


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
        # A mask is several times as fast on one number a pair as on rows.
        pairs = pairs.view(np.int64).ravel()[~loops].view(np.int32).reshape(-1, 2)
        weights = None if weights is None else weights[~loops]
    keys = edge_keys(pairs, n, ordered=directed)
    if (keys[1:] > keys[:-1]).all():
        return pairs, weights, notes
    if weights is None:
        keys = keys.astype(np.uint32) if n <= 2**16 else keys
        keys.sort()
    else:
        order = _sort_in_place(keys)
    firsts = run_starts(keys)
    if firsts.all():
        return pairs, weights, notes
    repeats = len(keys) - firsts.sum()
    notes.append(f"Merged {repeats} repeated edges{'' if directed else ', in either direction'}.")
    if weights is not None:
        backward = (pairs[:, 0] > pairs[:, 1])[order]
        weights = weights[order]
        del order
        weights, mirrored = _merged_weights(weights, backward, firsts)
        notes.append(
            "Every edge is listed both ways with the same weight, so it counts once."
            if mirrored
            else "The repeats' weights were added up."
        )
    return key_pairs(keys[firsts].astype(np.int64, copy=False), n), weights, notes


def _sort_in_place(keys: Array) -> Array:
    """Sort the keys, and return the place that each had before."""
    bits = (len(keys) - 1).bit_length()
    if int(keys.max()).bit_length() + bits > 64:
        order = np.argsort(keys)
        keys.sort()
        return order
    # Sorting each key with its place in its low bits is several times as fast as np.argsort.
    packed, order = keys.view(np.uint64), np.arange(len(keys), dtype=np.uint64)
    packed <<= bits
    packed |= order
    packed.sort()
    np.bitwise_and(packed, 2**bits - 1, out=order)
    packed >>= bits
    return order.view(np.int64)


def _merged_weights(weights: Array, backward: Array, firsts: Array) -> tuple[Array, bool]:
    """Each edge's weight, and whether the list is its own mirror image.

    An edge's repeats stand together, and `firsts` marks where they start. `backward` marks those
    that were listed from the higher node to the lower. Both it and `weights` are overwritten.
    """
    starts = np.flatnonzero(firsts)
    middles = np.flatnonzero(~(firsts[:-1] | firsts[1:]))
    if len(middles):
        # In order of size, repeats pair off, and their sum does not depend on the lines' order.
        crowded = np.zeros(len(weights), bool)
        crowded[middles - 1] = crowded[middles] = crowded[middles + 1] = True
        places = np.flatnonzero(crowded)
        by_size, count = np.argsort(weights[places]), len(places)
        edges = np.cumsum(firsts[places])[by_size]
        # Two plain sorts are faster than np.lexsort.
        by_edge = np.sort(pair_keys(edges, np.arange(count), count, ordered=True)) % count
        order = places[by_size[by_edge]]
        weights[places], backward[places] = weights[order], backward[order]
    balanced = 2 * np.count_nonzero(backward) == len(weights) and not (
        np.add.reduceat(np.where(backward, np.int32(1), np.int32(-1)), starts, dtype=np.int32).any()
    )
    with np.errstate(over="ignore"):
        mirrored = balanced and np.allclose(weights[backward], weights[~backward], _ROUNDING, 0)
        if mirrored:
            weights /= 2
        sums = np.add.reduceat(weights, starts)
    if not np.isfinite(sums).all():
        raise InputError("The weights of a repeated edge add up to infinity. Scale them down.")
    return sums, mirrored
