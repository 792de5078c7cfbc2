"""Leiden's refinement: inside each community, lone nodes merge into well-connected parts."""

import math

import numpy as np

from plantednet.kernels.draws import below, uniform
from plantednet.kernels.jit import inlined, kernel
from plantednet.runtime.arrays import Array
from plantednet.tasks.communities.multilevel.level import (
    LINK,
    ONE,
    OUT,
    Level,
    add_links,
    add_masses,
    masses_of,
    new_ledger,
    weight,
)

_RANDOMNESS = 0.01
"""The paper's θ and igraph's `beta`, in units of the mean weight of an edge."""


@inlined
def _draw(gains: Array, count: int, best: float, state: Array) -> int:
    """One of the first `count`, in proportion to exp(gain / θ), by rejection."""
    while True:
        i = below(state, count)
        shortfall = (best - gains[i]) / _RANDOMNESS
        if shortfall < 37:  # Beyond that, the chance is less than the least uniform draw.
            chance = uniform(state)
            if chance < 1 - shortfall or chance < math.exp(-shortfall):
                return i


@kernel
def _refine(
    level: Level,
    labels: Array,
    parts: Array,
    ledger: Array,
    surplus: Array,
    totals: Array,
    is_alone: Array,
    met: Array,
    gains: Array,
    state: Array,
) -> None:
    """A part's surplus is its link to the rest of its community, less the penalty between them.

    The part is well connected unless that is negative.
    """
    n = np.uint64(len(labels))
    for node in range(n):
        out, into = masses_of(level.masses, node, 0)
        add_masses(ledger, node, out, into)
        add_masses(totals, labels[node], out, into)
    for node in range(n):
        own, link = labels[node], 0.0
        for arc in range(level.starts[node], level.starts[node + ONE]):
            link += weight(level, arc) * (labels[level.neighbours[arc]] == own)
        out, into = masses_of(level.masses, node, 0)
        own_out, own_in = masses_of(totals, own, OUT)
        surplus[node] = link - level.penalty * (into * (own_out - out) + out * (own_in - into))
    for node in range(n):
        if not is_alone[node] or surplus[node] < 0:
            continue
        out, into = masses_of(level.masses, node, 0)
        count, best, own = 0, 0.0, labels[node]
        for i in range(add_links(level, node, parts, ledger, met, np.uint64(0))):
            part = met[i]  # It has the number of a node that never leaves it.
            part_out, part_in = masses_of(ledger, part, OUT)
            gain = ledger[part, LINK] - level.penalty * (into * part_out + out * part_in)
            ledger[part, LINK] = 0
            is_open = (labels[part] == own) & (surplus[part] >= 0) & (gain >= 0)
            met[np.uint64(count)], gains[np.uint64(count)] = part, gain
            count += is_open
            best = max(best, gain * is_open)
        if count:
            chosen = _draw(gains, count, best, state)
            parts[node] = part = met[chosen]
            is_alone[part] = False
            add_masses(ledger, part, out, into)
            surplus[part] += surplus[node] - 2 * gains[chosen]


def refine(level: Level, labels: Array, state: Array) -> Array:
    """Each node's part. A part is connected, and lies within one community."""
    n = len(labels)
    parts, totals = np.arange(n, dtype=np.uint32), new_ledger(int(labels.max()) + 1, level)
    scratch = np.ones(n, bool), np.empty(n + 1, np.uint32), np.empty(n)
    _refine(level, labels, parts, new_ledger(n, level), np.empty(n), totals, *scratch, state)
    return parts
