"""The next level, with a node for each group of this one's."""

import numpy as np

from plantednet.kernels.jit import kernel
from plantednet.runtime.arrays import Array, offsets
from plantednet.tasks.communities.multilevel.level import LINK, ONE, Level, add_links, fetch_ahead


@kernel
def _merge(
    level: Level, groups: Array, ends: Array, members: Array, ledger: Array, met: Array, to: Level
) -> None:
    """`ends` comes with where each group's members start, and the sort leaves where they end."""
    for node in range(len(groups)):
        group = groups[node]
        members[ends[group]] = node
        ends[group] += 1
        for column in range(level.masses.shape[1]):
            to.masses[group, column] += level.masses[node, column]
    first, arc = 0, np.uint64(0)
    for group in range(len(ledger)):
        count = np.uint64(0)
        ledger[group, LINK] = 1  # So that it is never listed as its own neighbour.
        for place in range(first, ends[group]):
            fetch_ahead(level, members, place, len(members), groups, ledger)
            count = add_links(level, np.uint64(members[place]), groups, ledger, met, count)
        ledger[group, LINK] = 0
        for i in range(count):
            to.neighbours[arc], to.weights[arc] = met[i], ledger[met[i], LINK]
            ledger[met[i], LINK] = 0
            arc += ONE
        first, to.starts[group + 1] = ends[group], arc


def merge(level: Level, groups: Array, count: int) -> Level:
    """The groups are numbered from 0 to count − 1."""
    room = min(len(level.neighbours), count * count)  # The pages that stay untouched cost nothing.
    merged = Level(
        np.zeros(count + 1, np.uint64),
        np.empty(room, np.uint32),
        np.empty(room),
        np.zeros((count, level.masses.shape[1])),
        level.penalty,
    )
    starts = offsets(np.bincount(groups, minlength=count))
    scratch = np.empty_like(groups), np.zeros((count, 1)), np.empty(count, np.uint32)
    _merge(level, groups, starts, *scratch, merged)
    arcs = slice(merged.starts[-1])
    return merged._replace(neighbours=merged.neighbours[arcs], weights=merged.weights[arcs])
