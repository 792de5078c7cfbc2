"""The graph at one level of the hierarchy, and the steps that the kernels share.

Both objectives are the weight inside communities, less a penalty for each pair of nodes in one.
The penalty is a product of the nodes' masses: their degrees for modularity, and their sizes for
the constant Potts model. A directed graph has two masses for each node, out and in.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from plantednet.kernels.jit import inlined, kernel, subroutine
from plantednet.kernels.lanes import DOUBLE, load_double, prefetch, store
from plantednet.runtime.arrays import Array

Index: TypeAlias = int | np.integer[Any]

LINK, OUT = 0, 1
"""A ledger has a row for each group: its link to the node in hand, and then its masses."""
ONE = np.uint64(1)
BLOCK = 1024
"""Nodes that are lined up together."""
AHEAD = 32
"""Arcs between asking for a value and using it."""
PADDING = DOUBLE
"""Places after the last neighbour, because they are copied in whole vectors."""


class Level(NamedTuple):
    """Its nodes are numbered at random, so a pass from first to last is in random order."""

    starts: Array  # uint64, and the next uint32: kernels then index without a check for sign
    neighbours: Array  # Arcs stand in both ends' lists. Loops affect no choice, and are left out.
    weights: Array  # A single 1 if there are none, so that one compiled kernel serves both kinds
    masses: Array  # (n, 1), or (n, 2) if directed
    penalty: float  # of the pair (u, v), for each unit of out(u) in(v) + in(u) out(v)


def new_ledger(groups: int, level: Level) -> Array:
    return np.zeros((groups, OUT + level.masses.shape[1]))


@inlined
def weight(level: Level, arc: Index) -> float:
    value: float = level.weights[arc if len(level.weights) > 1 else np.uint64(0)]
    return value


@inlined
def masses_of(table: Array, row: Index, first: int) -> tuple[float, float]:
    """Out and in, which are the same column if there is no direction."""
    return table[row, np.uint64(first)], table[row, np.uint64(table.shape[1] - 1)]


@inlined
def add_masses(ledger: Array, group: Index, out: float, into: float) -> None:
    old_out, old_in = masses_of(ledger, group, OUT)
    ledger[group, OUT] = old_out + out
    ledger[group, np.uint64(ledger.shape[1] - 1)] = old_in + into


@kernel
def _deal(groups: Array, cursors: Array, members: Array, places: Array) -> None:
    for group in groups:
        cursors[group] += ONE
    start = np.uint64(0)
    for group in range(len(cursors)):
        cursors[group], start = start, start + cursors[group]
    for node in range(len(groups)):
        places[node] = place = cursors[groups[node]]
        members[place] = node
        cursors[groups[node]] = place + ONE


def sorted_by_group(groups: Array, count: int) -> tuple[Array, Array, Array]:
    """Where each group ends, the nodes group by group in their own order, and each one's place."""
    result = np.zeros(count, np.uint64), np.empty_like(groups), np.empty_like(groups)
    _deal(groups, *result)
    return result


def new_lineup(level: Level) -> Array:
    """Room for any block's neighbours. The pages that stay untouched cost nothing."""
    return np.empty(len(level.neighbours) + 2 * AHEAD, np.uint32)


@subroutine
def line_up(level: Level, nodes: Array, start: Index, stop: Index, lineup: Array) -> None:
    """Copy the neighbours of a block of `nodes[start:stop]` end to end.

    Time goes on waiting for memory. With one list, a loop can ask for what it will need a fixed
    number of arcs ahead, whatever the degrees are and whichever nodes are skipped.
    """
    length = np.int64(0)
    for i in range(start, min(stop, start + BLOCK)):
        if i + 16 < stop:
            prefetch(level.starts, nodes[np.uint64(i + 16)])
            coming = nodes[np.uint64(i + 8)]
            prefetch(level.neighbours, level.starts[coming])
            prefetch(level.neighbours, level.starts[coming + ONE])
        node = nodes[np.uint64(i)]
        first, end = np.int64(level.starts[node]), np.int64(level.starts[node + ONE])
        for arc in range(first, end, DOUBLE):
            store(lineup, length + arc - first, load_double(level.neighbours, arc))
        length += end - first
    for i in range(2 * AHEAD):
        lineup[np.uint64(length + i)] = 0


@inlined
def add_links(
    level: Level,
    node: Index,
    lineup: Array,
    place: np.uint64,
    groups: Array,
    ledger: Array,
    met: Array,
    count: np.uint64,
) -> tuple[np.uint64, np.uint64]:
    """Add the node's links to its neighbours' groups, and list new groups in `met` after `count`.

    Its neighbours are at `place` in the lineup. Returns the next place and the new count. The
    caller sets the links back to zero.
    """
    spacing = groups.strides[0] // groups.itemsize
    for arc in range(level.starts[node], level.starts[node + ONE]):
        prefetch(groups, lineup[place + np.uint64(2 * AHEAD)] * spacing)
        prefetch(ledger, groups[lineup[place + np.uint64(AHEAD)]] * ledger.shape[1])
        group = groups[lineup[place]]
        link = ledger[group, LINK]
        met[count] = group
        count += np.uint64(link == 0)  # A branch here would be mispredicted.
        ledger[group, LINK] = link + weight(level, arc)
        place += ONE
    return place, count
