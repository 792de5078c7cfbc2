"""Random graphs with a network's degrees, by the swaps of the 2018 paper's measurement tool."""

import numpy as np

from plantednet.core.degrees import erdos_gallai_surplus
from plantednet.kernels.draws import below, new_state, uniform
from plantednet.kernels.jit import inlined, kernel
from plantednet.kernels.pair_set import (
    PairSet,
    PairSetMemory,
    add,
    allocate_pair_set,
    empty_pair_set,
    try_swap,
)
from plantednet.measures.context import MeasureContext, UndefinedError
from plantednet.runtime.arrays import Array

SWAPS_PER_EDGE = 10
_MOST_DRAWS_PER_SWAP = 2000


def require_swaps(context: MeasureContext) -> None:
    context.require_edges()
    # The surplus is 0 throughout for exactly those degrees that belong to one graph only.
    if not erdos_gallai_surplus(context.degrees).any():
        raise UndefinedError("no other graph has these degrees, so there is no null model")


def draws_per_proposal(context: MeasureContext) -> float:
    """How many pairs of edges it takes, on average, to draw one with four different ends."""
    pairs = len(context.edges) * (len(context.edges) - 1.0)
    apart = pairs - float(np.sum(context.degrees * (context.degrees - 1)))
    return pairs / apart if apart > 0 else 0.0


@inlined
def _pair_set(memory: PairSetMemory, edges: Array, n: int) -> PairSet:
    pairs = empty_pair_set(memory, n, len(edges), False)
    for i in range(len(edges)):
        add(pairs, edges[i, 0], edges[i, 1])
    return pairs


@inlined
def _share_a_node(edges: Array, i: int, j: int) -> bool:
    a, b, c, d = edges[i, 0], edges[i, 1], edges[j, 0], edges[j, 1]
    return bool((a == c) | (a == d) | (b == c) | (b == d))


@inlined
def _ring_distance(u: int, v: int, n: int) -> int:
    return min(abs(u - v), n - abs(u - v))


@kernel
def _rewire(
    memory: PairSetMemory, edges: Array, n: int, patience: int, lattice: bool, state: Array
) -> None:
    pairs = _pair_set(memory, edges, n)
    for _ in range(SWAPS_PER_EDGE * len(edges)):
        for _ in range(patience + 1):
            i, pick = below(state, len(edges)), below(state, 2 * len(edges))
            while _share_a_node(edges, i, pick >> 1):
                i, pick = below(state, len(edges)), below(state, 2 * len(edges))
            j, flip = pick >> 1, pick & 1
            if lattice:
                a, b, c, d = edges[i, 0], edges[i, 1], edges[j, flip], edges[j, 1 - flip]
                before = _ring_distance(a, b, n) + _ring_distance(c, d, n)
                if _ring_distance(a, d, n) + _ring_distance(c, b, n) > before:
                    continue
            if try_swap(pairs, edges, i, j, flip):
                break


def rewired(context: MeasureContext, rng: np.random.Generator, *, lattice: bool) -> Array:
    """The random null's edges or, with its nodes renumbered round a ring, the lattice null's."""
    n = context.n
    edges = rng.permutation(n).astype(np.int32)[context.edges] if lattice else context.edges.copy()
    patience = int((1 + lattice) * len(edges) / (n - 1) + 0.5)
    _rewire(allocate_pair_set(n, len(edges)), edges, n, patience, lattice, new_state(rng))
    return edges


@inlined
def _set_weight(tree: Array, leaf: int, weight: int) -> None:
    """`tree` is a binary heap of sums, with the leaves in its second half."""
    index = np.uint64(len(tree) // 2 + leaf)
    change = weight - tree[index]
    while index:
        tree[index] += change
        index >>= np.uint64(1)


@inlined
def _draw_leaf(tree: Array, state: Array) -> int:
    spot, index = below(state, tree[1]), 1
    while 2 * index < len(tree):
        left = tree[np.uint64(2 * index)]
        right = spot >= left
        spot, index = spot - left * right, 2 * index + right
    return index - len(tree) // 2


@kernel
def _swap_by_degree(
    memory: PairSetMemory,
    edges: Array,
    degrees: Array,
    tree: Array,
    least: int,
    most: int,
    state: Array,
) -> bool:
    pairs = _pair_set(memory, edges, len(degrees))
    for i in range(len(edges)):
        _set_weight(tree, i, degrees[edges[i, 0]] * degrees[edges[i, 1]])
    swaps, draws = 0, 0
    while swaps < SWAPS_PER_EDGE * len(edges):
        i = j = _draw_leaf(tree, state)
        while j == i or uniform(state) * most >= most + least - tree[len(tree) // 2 + j]:
            j = below(state, len(edges))
            draws += 1
            if draws > _MOST_DRAWS_PER_SWAP * (swaps + 1000):
                return False
        if not _share_a_node(edges, i, j) and try_swap(pairs, edges, i, j, below(state, 2)):
            swaps += 1
            for edge in i, j:
                _set_weight(tree, edge, degrees[edges[edge, 0]] * degrees[edges[edge, 1]])
    return True


def cannistraci_muscoloni(context: MeasureContext, rng: np.random.Generator) -> Array:
    """Swaps that pair an edge between hubs with an edge between small nodes."""
    edges, ordered = context.edges.copy(), np.sort(context.degrees)
    tree = np.zeros(2 << len(edges).bit_length(), np.int64)
    extremes = ordered[0] * ordered[1], ordered[-1] * ordered[-2]
    arguments = allocate_pair_set(context.n, len(edges)), edges, context.degrees, tree, *extremes
    if not _swap_by_degree(*arguments, new_state(rng)):
        raise UndefinedError(f"the null model accepts fewer than 1 in {_MOST_DRAWS_PER_SWAP} swaps")
    return edges
