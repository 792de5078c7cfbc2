"""Local moving: each node in turn joins the neighbouring community that gains most.

A pass skips the nodes that would stay. Each node has a lead: by how much its community beat the
next best at its last visit. A neighbour's move takes from that lead the most that it can have
cost, and so does the drift of the communities' masses. A node is due when its lead is used up.
"""

from typing import NamedTuple

import numpy as np

from plantednet.kernels.jit import inlined, kernel
from plantednet.kernels.lanes import prefetch
from plantednet.runtime.arrays import Array
from plantednet.tasks.communities.multilevel.level import (
    BLOCK,
    LINK,
    ONE,
    OUT,
    Level,
    add_links,
    add_masses,
    line_up,
    masses_of,
    new_ledger,
    new_lineup,
    weight,
)

_SETTLED = 1e-6
"""Once a pass gains less than this share of the weight, drift alone makes no node due."""
_MOST_PASSES = 250
"""On a path with rising weights, tiny gains go on for n passes. Rounding could go on for ever."""


class _Partition(NamedTuple):
    labels: Array
    ledger: Array
    sizes: Array
    unused: Array  # A stack of the labels that no node has, with its height in the last place
    leads: Array
    may_leave: bool  # to be alone, as in Leiden


@inlined
def _free_if_empty(partition: _Partition, label: np.uint32) -> None:
    partition.unused[partition.unused[-1]] = label
    partition.unused[-1] += partition.sizes[label] == 0


@inlined
def _move(level: Level, partition: _Partition, node: np.uint64, new: np.uint32) -> None:
    labels, ledger, sizes, _, leads, _ = partition
    old = labels[node]
    out, into = masses_of(level.masses, node, 0)
    add_masses(ledger, old, -out, -into)
    add_masses(ledger, new, out, into)
    labels[node] = new
    prefetch(sizes, new)
    for arc in range(level.starts[node], level.starts[node + ONE]):
        other = level.neighbours[arc]
        label = labels[other]
        leads[other] -= weight(level, arc) * (1 + (label == old) - 2 * (label == new))
    sizes[old] -= 1
    sizes[new] += 1
    _free_if_empty(partition, old)


@inlined
def _visit(
    level: Level, partition: _Partition, node: np.uint64, met: Array, count: np.uint64, gains: Array
) -> float:
    """Put the node where it gains most, set its lead, and return the gain."""
    labels, ledger, sizes, unused, leads, may_leave = partition
    own = labels[node]
    out, into = masses_of(level.masses, node, 0)
    own_out, own_in = masses_of(ledger, own, OUT)
    by_out, by_in = level.penalty * into, level.penalty * out
    stay = ledger[own, LINK] - (by_out * (own_out - out) + by_in * (own_in - into))
    ledger[own, LINK] = -np.inf
    best = second = 0.0  # the gain of being alone
    for i in range(count):
        group = met[i]
        group_out, group_in = masses_of(ledger, group, OUT)
        gains[i] = gain = ledger[group, LINK] - (by_out * group_out + by_in * group_in)
        ledger[group, LINK] = 0
        second = max(second, min(best, gain))
        best = max(best, gain)
    ledger[own, LINK] = 0
    if best <= stay or (best == 0 and (sizes[own] == 1 or not may_leave)):
        leads[node] = stay - best
        return 0.0
    new = np.uint32(len(labels))
    if best > 0:
        for i in range(count):  # Labels are random, so a tie owes nothing to the input's order.
            new = min(new, met[i] if gains[i] == best else np.uint32(len(labels)))
    else:
        unused[-1] -= 1
        new = unused[unused[-1]]
    _move(level, partition, node, new)
    leads[node] = best - max(second, stay)
    return best - stay  # type: ignore[no-any-return]


@kernel
def _pass(
    level: Level, partition: _Partition, due: Array, lineup: Array, met: Array, gains: Array
) -> float:
    total, n = 0.0, len(partition.labels)
    for first in range(0, n, BLOCK):
        count = np.int64(0)
        for i in range(first, min(n, first + BLOCK)):
            due[np.uint64(count)] = i
            count += partition.leads[np.uint64(i)] < 0
        line_up(level, due, np.int64(0), count, lineup)
        place = none = np.uint64(0)
        for i in range(count):
            node = np.uint64(due[i])
            coming = partition.labels[due[np.uint64(min(i + 3, int(count) - 1))]]
            prefetch(partition.sizes, coming)
            prefetch(partition.ledger, coming * partition.ledger.shape[1])
            place, found = add_links(
                level, node, lineup, place, partition.labels, partition.ledger, met, none
            )
            total += _visit(level, partition, node, met, found, gains)
    return total


@kernel
def _charge_drift(level: Level, partition: _Partition, before: Array) -> None:
    """At worst, a node's own community grew most and the next best shrank most."""
    grown = shrunk = 0.0
    for group in range(len(before)):
        out, into = masses_of(partition.ledger, group, OUT)
        grown = max(grown, out + into - before[group])
        shrunk = max(shrunk, before[group] - (out + into))
        before[group] = out + into
    for node in range(len(before)):
        out, into = masses_of(level.masses, node, 0)
        partition.leads[node] -= level.penalty * max(out, into) * (grown + shrunk)


@kernel
def _start(level: Level, labels: Array, partition: _Partition, before: Array) -> None:
    for node in range(len(labels)):
        partition.labels[node], partition.leads[node] = labels[node], -1
        out, into = masses_of(level.masses, np.uint64(node), 0)
        add_masses(partition.ledger, labels[node], out, into)
        partition.sizes[labels[node]] += 1
    for label in range(len(labels)):
        out, into = masses_of(partition.ledger, np.uint64(label), OUT)
        before[label] = out + into
        _free_if_empty(partition, np.uint32(label))


def move_nodes(level: Level, labels: Array, total_weight: float, *, may_leave: bool) -> None:
    """Change the labels, which are below the number of nodes, until no node gains by a move."""
    n = len(labels)
    if n == 1:  # Its strided arrays would count as contiguous, and be compiled for again.
        return
    nodes = np.empty((n, 2), np.uint32)  # A label and a lead share a cache line.
    sizes, unused, before = np.zeros(n, np.int32), np.zeros(n + 1, np.uint32), np.empty(n)
    leads = nodes.view(np.float32)[:, 1]
    partition = _Partition(nodes[:, 0], new_ledger(n, level), sizes, unused, leads, may_leave)
    _start(level, labels, partition, before)
    scratch = np.empty(BLOCK, np.uint32), new_lineup(level), np.empty(n + 1, np.uint32), np.empty(n)
    for _ in range(_MOST_PASSES):
        gain = _pass(level, partition, *scratch)
        if gain == 0:
            break
        if gain > _SETTLED * total_weight:
            _charge_drift(level, partition, before)
    labels[:] = partition.labels
