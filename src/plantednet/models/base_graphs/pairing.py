"""A random simple graph with given degrees, round some edges that are already there.

`apart` has a row of groups for each node, or no columns. Nodes that share a group stay unlinked.
"""

import numpy as np

from plantednet.kernels.draws import IN_CACHE, below, peek_below, shuffle
from plantednet.kernels.jit import inlined, kernel, subroutine
from plantednet.kernels.lanes import prefetch
from plantednet.kernels.pair_set import (
    PairSet,
    PairSetMemory,
    add,
    contains,
    empty_pair_set,
    prefetch_pair,
    prefetch_swap,
    remove,
    try_swap,
)
from plantednet.runtime.arrays import Array

_PATIENCE = 1000
_SWAPS_PER_EDGE = 6


@inlined
def _allowed(pairs: PairSet, apart: Array, u: int, v: int) -> bool:
    if apart.shape[1] == 1:
        return bool(apart[np.uint64(u), 0] != apart[np.uint64(v), 0]) and not contains(pairs, u, v)
    for i in range(apart.shape[1]):
        for j in range(apart.shape[1]):
            if apart[u, i] == apart[v, j]:
                return False
    return u != v and not contains(pairs, u, v)


@inlined
def _lay_stubs(counts: Array, stubs: Array, state: Array) -> None:
    filled = 0
    for node in range(len(counts)):
        for _ in range(counts[node]):
            stubs[np.uint64(filled)] = node
            filled += 1
    shuffle(state, stubs)


@subroutine
def pair_stubs(
    pairs: PairSet, apart: Array, stubs: Array, edges: Array, kept: int, state: Array
) -> bool:
    """Fill `edges` after its first `kept` rows, which `pairs` already holds; False if stuck.

    `stubs` has a row of counts, or a row for the tails and one for the heads of arcs.
    """
    ends = edges.reshape(-1)[2 * kept :]
    for side in range(len(stubs)):
        _lay_stubs(stubs[side], ends[side :: len(stubs)], state)
    done = kept
    for i in range(kept, len(edges)):
        ahead = min(i + 32, len(edges) - 1)
        prefetch_pair(pairs, edges[ahead, 0], edges[ahead, 1])
        if apart.size > IN_CACHE:
            prefetch(apart, edges[ahead, 0] * apart.shape[1])
            prefetch(apart, edges[ahead, 1] * apart.shape[1])
        u, v = edges[i, 0], edges[i, 1]
        if _allowed(pairs, apart, u, v):
            add(pairs, u, v)
            edges[i, 0], edges[i, 1] = edges[done, 0], edges[done, 1]
            edges[done, 0], edges[done, 1] = u, v
            done += 1
    return _resolve_clashes(pairs, apart, edges, kept, done, state)


@inlined
def _resolve_clashes(
    pairs: PairSet, apart: Array, edges: Array, kept: int, done: int, state: Array
) -> bool:
    """The rows from `done` on are pairs of stubs that cannot be joined.

    One of the two takes over an end of a random edge, which frees that edge's other stub. The free
    pair wanders like this until it can be joined. Kept edges are a last resort.
    """
    # Where `havel_hakimi` can take over and loses no kept edge, it beats a long search.
    budget = (100 if pairs.ordered else 60 if apart.shape[1] or kept else 3) * len(edges) + 20_000
    reserve = 3 * budget // 4  # Sparing the kept edges must not use up all the tries.
    while done < len(edges):
        u, v, tries = edges[done, 0], edges[done, 1], 0
        while not _allowed(pairs, apart, u, v):
            tries += 1
            budget -= 1
            if budget < 0:
                return False
            if tries % 8 == 0 or done == 0:  # Another free stub may suit better.
                other = done + below(state, len(edges) - done)
                if other > done:
                    v, edges[other, 1] = edges[other, 1], v
                continue
            first = kept if tries < _PATIENCE and done > kept and budget > reserve else 0
            if 2 * done > IN_CACHE:
                prefetch(edges, 2 * (first + peek_below(state, 16, done - first)))
                soon = first + peek_below(state, 4, done - first)
                prefetch_pair(pairs, edges[soon, 0], edges[soon, 1])
            pick = below(state, 4 * (done - first))
            row, flip = first + (pick >> 2), 0 if pairs.ordered else pick & 1
            x, y = edges[row, flip], edges[row, 1 - flip]
            if pick & 2:
                if _allowed(pairs, apart, u, y):
                    remove(pairs, x, y)
                    add(pairs, u, y)
                    edges[row, flip], u = u, x
            elif _allowed(pairs, apart, x, v):
                remove(pairs, x, y)
                add(pairs, x, v)
                edges[row, 1 - flip], v = v, y
        add(pairs, u, v)
        edges[done, 0], edges[done, 1] = u, v
        done += 1
    return True


@kernel
def pair_all(
    room: PairSetMemory, apart: Array, stubs: Array, edges: Array, kept: int, state: Array
) -> bool:
    pairs = empty_pair_set(room, stubs.shape[1], len(edges), len(stubs) == 2)
    for i in range(kept):
        ahead = min(i + 16, kept - 1)
        prefetch_pair(pairs, edges[ahead, 0], edges[ahead, 1])
        add(pairs, edges[i, 0], edges[i, 1])
    return pair_stubs(pairs, apart, stubs, edges, kept, state)


@inlined
def _first_below(values: Array, low: int, limit: int) -> int:
    """In falling values, the first position from `low` whose value is under the limit."""
    high = len(values)
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if values[middle] < limit else (middle + 1, high)
    return low


@inlined
def _swap_at_random(pairs: PairSet, edges: Array, batch: Array, state: Array) -> None:
    """A `batch` of swaps is drawn ahead, so that their memory is fetched all at once."""
    count = len(edges)
    for left in range(_SWAPS_PER_EDGE * count, 0, -len(batch)):
        size = min(left, len(batch))
        for k in range(size):
            i, j = below(state, count), below(state, count)
            batch[k, 0], batch[k, 1], batch[k, 2] = i, j, below(state, 2)
            prefetch(edges, 2 * i)
            prefetch(edges, 2 * j)
        for k in range(size if 2 * count > IN_CACHE else 0):
            prefetch_swap(pairs, edges, batch[k, 0], batch[k, 1], batch[k, 2])
        for k in range(size):
            try_swap(pairs, edges, batch[k, 0], batch[k, 1], batch[k, 2])


@kernel
def _havel_hakimi(
    room: PairSetMemory, order: Array, left: Array, edges: Array, batch: Array, state: Array
) -> bool:
    """`left` has the degrees of the nodes in `order`, and must fall."""
    pairs, count = empty_pair_set(room, len(order), len(edges), False), 0
    for i in range(len(order)):
        last = i + left[i]
        if last == i:
            break
        if last >= len(order) or left[last] == 0:
            return False
        # Of the nodes tied with the last one needed, take the final ones, which keeps the order.
        tie_start = _first_below(left, i + 1, left[last] + 1)
        tie_stop = _first_below(left, last, left[last])
        for k in range(i + 1, last + 1):
            j = k if k < tie_start else tie_stop - 1 - (k - tie_start)
            left[j] -= 1
            edges[count, 0], edges[count, 1] = order[i], order[j]
            add(pairs, order[i], order[j])
            count += 1
    _swap_at_random(pairs, edges[:count], batch, state)
    return True


def havel_hakimi(room: PairSetMemory, degrees: Array, edges: Array, state: Array) -> bool:
    """Havel and Hakimi's construction, then random swaps. It fails only if no graph exists."""
    order, batch = np.argsort(-degrees, kind="stable"), np.empty((64, 3), np.int64)
    return _havel_hakimi(room, order, degrees[order].astype(np.int64), edges, batch, state)
