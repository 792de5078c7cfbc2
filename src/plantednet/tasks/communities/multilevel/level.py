"""The graph at one level of the hierarchy, and the step that all of the kernels share.

Both objectives are the weight inside communities, less a penalty for each pair of nodes in one.
The penalty is a product of the nodes' masses: their degrees for modularity, and their sizes for
the constant Potts model. A directed graph has two masses for each node, out and in.
"""

from typing import NamedTuple

import numpy as np

from plantednet.kernels.jit import inlined
from plantednet.kernels.lanes import prefetch
from plantednet.runtime.arrays import Array

LINK, OUT = 0, 1
"""A ledger has a row for each group: its link to the node in hand, and then its masses."""
ONE = np.uint64(1)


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
def weight(level: Level, arc: np.uint64) -> float:
    return level.weights[arc if len(level.weights) > 1 else np.uint64(0)]  # type: ignore[no-any-return]


@inlined
def masses_of(table: Array, row: int, first: int) -> tuple[float, float]:
    """Out and in, which are the same column if there is no direction."""
    return table[row, np.uint64(first)], table[row, np.uint64(table.shape[1] - 1)]


@inlined
def add_masses(ledger: Array, group: int, out: float, into: float) -> None:
    old_out, old_in = masses_of(ledger, group, OUT)
    ledger[group, OUT] = old_out + out
    ledger[group, np.uint64(ledger.shape[1] - 1)] = old_in + into


@inlined
def add_links(
    level: Level, node: np.uint64, groups: Array, ledger: Array, met: Array, count: np.uint64
) -> np.uint64:
    """Add the node's links to its neighbours' groups, and list new groups in `met` after `count`.

    The caller sets those links back to zero.
    """
    for arc in range(level.starts[node], level.starts[node + ONE]):
        group = groups[level.neighbours[arc]]
        link = ledger[group, LINK]
        met[count] = group
        count += np.uint64(link == 0)  # A branch here would be mispredicted.
        ledger[group, LINK] = link + weight(level, arc)
    return count


@inlined
def fetch_ahead(
    level: Level, nodes: Array, place: int, stop: int, groups: Array, ledger: Array
) -> None:
    """Start on what `add_links` will read for the next nodes, each step a little before the next."""
    if place + 12 < stop and len(groups) > 50000:
        prefetch(level.starts, nodes[np.uint64(place + 12)])
        first = level.starts[nodes[np.uint64(place + 8)]]
        prefetch(level.neighbours, first)
        prefetch(level.neighbours, first + np.uint64(16))
        if len(level.weights) > 1:
            prefetch(level.weights, first)
            prefetch(level.weights, first + np.uint64(8))
        last = np.uint64(len(level.neighbours))
        first = level.starts[nodes[np.uint64(place + 4)]]
        if first + np.uint64(16) < last:
            for step in range(16):
                prefetch(groups, level.neighbours[first + np.uint64(step)])
        first = level.starts[nodes[np.uint64(place + 2)]]
        if first + np.uint64(16) < last:
            for step in range(16):
                prefetch(
                    ledger, groups[level.neighbours[first + np.uint64(step)]] * ledger.shape[1]
                )
