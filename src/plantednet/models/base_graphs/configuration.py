"""The edges of the configuration model."""

import numpy as np

from plantednet.core.pairs import edge_keys, key_pairs
from plantednet.kernels.draws import new_state
from plantednet.kernels.pair_set import allocate_pair_set
from plantednet.models.base_graphs.pairing import havel_hakimi, pair_all
from plantednet.runtime.arrays import Array
from plantednet.runtime.interrupts import interruptible

NO_GROUPS = np.empty((0, 0), np.int32)


def pair_remaining(apart: Array, stubs: Array, edges: Array, kept: int, state: Array) -> bool:
    room = allocate_pair_set(stubs.shape[1], len(edges))
    return interruptible(pair_all, room, apart, stubs, edges, kept, state, size=len(edges))


def sorted_keys(edges: Array, n: int, directed: bool = False) -> Array:
    keys = edge_keys(edges, n, ordered=directed)
    interruptible(keys.sort, size=len(keys) / 10)
    return keys


def configuration_edges(degrees: Array, rng: np.random.Generator) -> Array | None:
    """A random simple graph with the degrees, or None if there is none."""
    n, edges, state = len(degrees), np.empty((degrees.sum() // 2, 2), np.int32), new_state(rng)
    wired = pair_remaining(NO_GROUPS, degrees[None].astype(np.int32), edges, 0, state)
    wired = wired or havel_hakimi(allocate_pair_set(n, len(edges)), degrees, edges, state)
    return key_pairs(sorted_keys(edges, n), n, out=edges) if wired else None
