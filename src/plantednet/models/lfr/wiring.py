"""Step three of LFR: keep the base's links where quotas allow, and pair the free stubs."""

from typing import NamedTuple

import numpy as np

from plantednet.core.pairs import key_pairs
from plantednet.kernels.draws import new_state
from plantednet.kernels.jit import inlined, kernel, subroutine
from plantednet.kernels.pair_set import (
    PairSetMemory,
    add,
    allocate_pair_set,
    contains,
    empty_pair_set,
)
from plantednet.models.base_graphs.configuration import NO_GROUPS, pair_remaining, sorted_keys
from plantednet.models.base_graphs.pairing import havel_hakimi, pair_stubs
from plantednet.models.lfr.assignment import Assignment
from plantednet.models.lfr.multi_edges import swap_away
from plantednet.models.lfr.out_degrees import out_stubs
from plantednet.runtime.arrays import Array, offsets, run_starts
from plantednet.runtime.interrupts import interruptible


class _InternalLinks(NamedTuple):
    """The links within communities. Until a community is finished, their ends are its slots."""

    slot_starts: Array
    nodes: Array  # for each slot
    stubs: Array  # for each slot; a row for out and one for in if directed
    edge_starts: Array
    kept: Array  # how many of each community's first edges come from the base
    edges: Array


class _OverlapLinks(NamedTuple):
    """The links so far between overlapping nodes, which two communities must not both make."""

    overlaps: Array  # for each node
    latest: Array  # for each node, its latest row of `rows`, or -1
    rows: Array  # (other end, the node's row before)
    used: Array
    local: Array  # for each node, its slot in the community at hand, or -1


class _Scratch(NamedTuple):
    room: PairSetMemory
    stubs: Array
    absent: Array
    no_groups: Array


@kernel
def _keep_base_links(
    base: Array,
    groups: Array,
    slots: Array,
    inside: _InternalLinks,
    left: Array,
    stubs: Array,
    outside: Array,
) -> int:
    """Return how many external links are kept. `left` and `stubs` are the quotas that remain."""
    count = 0
    for i in range(len(base)):
        u, v, together = base[i, 0], base[i, 1], False
        for a in range(groups.shape[1]):
            for b in range(groups.shape[1]):
                community = groups[u, a]
                if community == groups[v, b] and not together:
                    together, here, there = True, slots[u, a], slots[v, b]
                    if left[here] and left[there]:
                        left[here], left[there] = left[here] - 1, left[there] - 1
                        row = inside.edge_starts[community] + inside.kept[community]
                        inside.edges[row, 0] = here - inside.slot_starts[community]
                        inside.edges[row, 1] = there - inside.slot_starts[community]
                        inside.kept[community] += 1
        if not together and stubs[u] and stubs[v]:
            stubs[u], stubs[v] = stubs[u] - 1, stubs[v] - 1
            outside[count, 0], outside[count, 1] = u, v
            count += 1
    return count


@subroutine
def _wire_one(
    inside: _InternalLinks,
    shared: _OverlapLinks,
    scratch: _Scratch,
    community: int,
    by_absence: bool,
    state: Array,
) -> bool:
    """Pair a community's stubs or, if it is dense, draw the links that it lacks."""
    start, stop = inside.slot_starts[community], inside.slot_starts[community + 1]
    edges = inside.edges[inside.edge_starts[community] : inside.edge_starts[community + 1]]
    size, sides, kept = stop - start, len(inside.stubs), inside.kept[community]
    possible = size * (size - 1) * sides // 2
    stubs = scratch.stubs[: sides * size].reshape(sides, size)
    for side in range(sides):
        for slot in range(size):
            degree = inside.stubs[side, start + slot]
            stubs[side, slot] = size - 1 - degree if by_absence else degree
    most = (possible if by_absence else len(edges)) + min(possible, shared.used[0])
    pairs = empty_pair_set(scratch.room, size, most, sides == 2)
    for i in range(kept):
        add(pairs, edges[i, 0], edges[i, 1])
        stubs[0, edges[i, 0]] -= not by_absence
        stubs[0, edges[i, 1]] -= not by_absence
    for slot in range(size if shared.used[0] else 0):
        row = shared.latest[inside.nodes[start + slot]]
        while row >= 0:
            other, row = shared.local[shared.rows[row, 0]], shared.rows[row, 1]
            if other >= 0:
                if by_absence:
                    return False
                add(pairs, slot, other)
    drawn = scratch.absent[: possible - len(edges)] if by_absence else edges
    if not pair_stubs(pairs, scratch.no_groups, stubs, drawn, 0 if by_absence else kept, state):
        return False
    for u in range(size if by_absence else 0):
        for v in range(0 if sides == 2 else u + 1, size):
            if kept < len(edges):
                edges[kept, 0], edges[kept, 1] = u, v
                kept += u != v and not contains(pairs, u, v)
    return True


@inlined
def _number_by_node(inside: _InternalLinks, shared: _OverlapLinks, community: int) -> None:
    start = inside.slot_starts[community]
    for i in range(inside.edge_starts[community], inside.edge_starts[community + 1]):
        u, v = inside.nodes[start + inside.edges[i, 0]], inside.nodes[start + inside.edges[i, 1]]
        inside.edges[i, 0], inside.edges[i, 1] = u, v
        if len(shared.rows) and shared.overlaps[u] and shared.overlaps[v]:
            row = shared.used[0]
            shared.rows[row, 0], shared.rows[row, 1], shared.latest[u] = v, shared.latest[u], row
            shared.used[0] += 1


@kernel
def _wire_communities(
    inside: _InternalLinks, shared: _OverlapLinks, scratch: _Scratch, built: int, state: Array
) -> int:
    """Wire the communities after `built`, which the caller has done. Return the first to fail."""
    if built >= 0:
        _number_by_node(inside, shared, built)
    for community in range(built + 1, len(inside.kept)):
        nodes = inside.nodes[inside.slot_starts[community] : inside.slot_starts[community + 1]]
        for slot in range(len(nodes) if len(shared.rows) else 0):
            shared.local[nodes[slot]] = slot
        count = inside.edge_starts[community + 1] - inside.edge_starts[community]
        dense = 4 * count > len(nodes) * (len(nodes) - 1) * len(inside.stubs)
        wired = _wire_one(inside, shared, scratch, community, dense, state)
        if dense and not wired:
            wired = _wire_one(inside, shared, scratch, community, not dense, state)
        for slot in range(len(nodes) if len(shared.rows) else 0):
            shared.local[nodes[slot]] = -1
        if not wired:
            return community
        _number_by_node(inside, shared, community)
    return len(inside.kept)


def _wire_inside(inside: _InternalLinks, assignment: Assignment, state: Array) -> bool:
    overlaps = np.diff(assignment.first_member) > 1
    rows = int(assignment.internal[overlaps[assignment.node]].sum())
    latest, local = np.full((2, assignment.n if rows else 0), -1, np.int64)
    shared = _OverlapLinks(
        overlaps, latest, np.empty((rows, 2), np.int64), np.zeros(1, np.int64), local
    )
    size, most = int(inside.slot_starts[1]), int(np.diff(inside.edge_starts).max())
    room = allocate_pair_set(size, 2 * most + rows, hubs_first=True)
    scratch = _Scratch(room, np.empty(2 * size, np.int32), np.empty((most, 2), np.int32), NO_GROUPS)
    community = -1
    while True:
        arguments = inside, shared, scratch, community, state
        community = interruptible(_wire_communities, *arguments, size=len(inside.edges))
        if community == len(inside.kept):
            return True
        degrees = inside.stubs[0, slice(*inside.slot_starts[community : community + 2])]
        edges = inside.edges[slice(*inside.edge_starts[community : community + 2])]
        if assignment.directed or not havel_hakimi(room, degrees, edges, state):
            return False


def _by_node(assignment: Assignment, values: Array) -> Array:
    """Each node's members' values as a row, with the last repeated to fill it."""
    first, counts = assignment.first_member[:-1, None], np.diff(assignment.first_member)[:, None]
    return np.asarray(values[first + np.minimum(np.arange(counts.max()), counts - 1)], np.int32)


def wire(assignment: Assignment, base: Array | None, rng: np.random.Generator) -> Array | None:
    """The edges in sorted order, which tells nothing of the communities; None if stuck."""
    inner, outer = assignment.slot_internal, assignment.external
    if not assignment.directed:
        return _wire(assignment, inner[None], outer[None], base, rng)
    if (sent := out_stubs(assignment)) is None:
        return None
    out_inner, out_outer = sent
    return _wire(assignment, np.stack([out_inner, inner]), np.stack([out_outer, outer]), None, rng)


def _wire(
    assignment: Assignment, inner: Array, outer: Array, base: Array | None, rng: np.random.Generator
) -> Array | None:
    state, n, groups = new_state(rng), assignment.n, _by_node(assignment, assignment.community)
    edge_starts = offsets(assignment.internal_sum * len(inner) // 2)
    edges = np.empty((assignment.degree.sum() * len(inner) // 2, 2), np.int32)
    outside, outer = edges[edge_starts[-1] :], outer.astype(np.int32)
    inside = _InternalLinks(
        assignment.starts,
        assignment.node[assignment.occupant].astype(np.int32),
        inner.astype(np.int32),
        edge_starts,
        np.zeros(len(edge_starts) - 1, np.int64),
        edges[: edge_starts[-1]],
    )
    kept = 0
    if base is not None:
        slots = np.empty_like(assignment.occupant)
        slots[assignment.occupant] = np.arange(len(slots))
        left = inside.stubs[0].copy()
        kept = _keep_base_links(
            base, groups, _by_node(assignment, slots), inside, left, outer[0], outside
        )
    if not _wire_inside(inside, assignment, state):
        return None
    if not pair_remaining(groups, outer, outside, kept, state):
        return None
    keys = sorted_keys(edges, n, assignment.directed)
    if not run_starts(
        keys
    ).all():  # `havel_hakimi` does not know what other communities have linked.
        if not swap_away(edges, edge_starts, keys, n, rng):
            return None
        keys = sorted_keys(edges, n, assignment.directed)
    return key_pairs(keys, n, out=edges) if run_starts(keys).all() else None
