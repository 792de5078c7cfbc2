"""Leiden's refinement: inside each community, lone nodes merge into well-connected parts."""

import math

import numpy as np

from plantednet.kernels.draws import below, uniform
from plantednet.kernels.jit import inlined, kernel
from plantednet.kernels.lanes import prefetch
from plantednet.runtime.arrays import Array
from plantednet.tasks.communities.multilevel.level import (
    AHEAD,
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
    sorted_by_group,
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
def _keep_inside(
    level: Level,
    ends: Array,
    members: Array,
    numbers: Array,
    lineup: Array,
    inside: Level,
    surplus: Array,
) -> None:
    """Copy the arcs within communities, with `members[i]` as node i, and find each surplus."""
    first = length = place = np.uint64(0)
    for end in ends:
        all_out = all_in = 0.0
        for i in range(first, end):
            out, into = masses_of(inside.masses, i, 0)
            all_out, all_in = all_out + out, all_in + into
        for i in range(first, end):
            if i % np.uint64(BLOCK) == 0:
                line_up(level, members, np.int64(i), len(members), lineup)
                place = np.uint64(0)
            node, link = members[i], 0.0
            for arc in range(level.starts[node], level.starts[node + ONE]):
                prefetch(numbers, lineup[place + np.uint64(2 * AHEAD)])
                other = np.uint64(numbers[lineup[place]])
                is_inside = other - first < end - first  # Unsigned, so a lower one is far above.
                inside.neighbours[length] = other
                if len(level.weights) > 1:
                    inside.weights[length] = level.weights[arc]
                    link += level.weights[arc] * is_inside
                length += np.uint64(is_inside)
                place += ONE
            if len(level.weights) <= 1:
                link = float(length - inside.starts[i])
            inside.starts[i + ONE] = length
            out, into = masses_of(inside.masses, i, 0)
            surplus[i] = link - level.penalty * (into * (all_out - out) + out * (all_in - into))
        first = end


@kernel
def _grow_parts(
    inside: Level,
    parts: Array,
    ledger: Array,
    surplus: Array,
    is_alone: Array,
    met: Array,
    gains: Array,
    state: Array,
) -> None:
    for node in range(np.uint64(len(parts))):
        if not is_alone[node] or surplus[node] < 0:
            continue
        place, none = inside.starts[node], np.uint64(0)
        _, found = add_links(inside, node, inside.neighbours, place, parts, ledger, met, none)
        out, into = masses_of(inside.masses, node, 0)
        count, best = 0, 0.0
        for i in range(found):
            part = met[i]
            part_out, part_in = masses_of(ledger, part, OUT)
            gain = ledger[part, LINK] - inside.penalty * (into * part_out + out * part_in)
            ledger[part, LINK] = 0
            is_open = (surplus[part] >= 0) & (gain >= 0)
            met[np.uint64(count)], gains[np.uint64(count)] = part, gain
            count += is_open
            best = max(best, gain * is_open)
        if count:
            chosen = _draw(gains, count, best, state)
            parts[node] = part = met[chosen]
            is_alone[part] = False
            add_masses(ledger, part, out, into)
            surplus[part] += surplus[node] - 2 * gains[chosen]


def refine(level: Level, labels: Array, count: int, state: Array) -> Array:
    """Each node's part. A part is connected, and lies within one community.

    The work is done on a copy in which each community's nodes are together, and so fit in cache.
    A part's surplus is its link to the rest of its community, less the penalty between them. The
    part is well connected unless that is negative.
    """
    n, arcs = len(labels), int(level.starts[-1])
    ends, members, numbers = sorted_by_group(labels, count)
    inside = Level(
        np.zeros(n + 1, np.uint64),
        np.empty(arcs + 2 * AHEAD, np.uint32),
        np.empty(arcs) if len(level.weights) > 1 else level.weights,
        level.masses.take(members, axis=0),
        level.penalty,
    )
    surplus = np.empty(n)
    _keep_inside(level, ends, members, numbers, new_lineup(level), inside, surplus)
    inside.neighbours[inside.starts[-1] :][: 2 * AHEAD] = 0  # It serves as its own lineup.
    parts, ledger = np.arange(n, dtype=np.uint32), new_ledger(n, level)
    ledger[:, OUT:] = inside.masses
    scratch = np.ones(n, bool), np.empty(n + 1, np.uint32), np.empty(n)
    _grow_parts(inside, parts, ledger, surplus, *scratch, state)
    return parts.take(numbers)
