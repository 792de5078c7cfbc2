"""The next level, with a node for each group of this one's."""

import numpy as np

from plantednet.kernels.jit import kernel
from plantednet.runtime.arrays import Array
from plantednet.tasks.communities.multilevel.level import (
    BLOCK,
    LINK,
    ONE,
    PADDING,
    Level,
    add_links,
    line_up,
    new_lineup,
    sorted_by_group,
)


@kernel
def _merge(
    level: Level,
    groups: Array,
    ends: Array,
    members: Array,
    ledger: Array,
    lineup: Array,
    met: Array,
    merged: Level,
) -> None:
    for node in range(len(groups)):
        for column in range(level.masses.shape[1]):
            merged.masses[groups[node], column] += level.masses[node, column]
    first = arc = place = np.uint64(0)
    for group in range(len(ends)):
        count = np.uint64(0)
        ledger[group, LINK] = 1  # So that it is never listed as its own neighbour.
        for i in range(first, ends[group]):
            if i % np.uint64(BLOCK) == 0:
                line_up(level, members, np.int64(i), len(members), lineup)
                place = np.uint64(0)
            place, count = add_links(
                level, np.uint64(members[i]), lineup, place, groups, ledger, met, count
            )
        ledger[group, LINK] = 0
        for i in range(count):
            merged.neighbours[arc], merged.weights[arc] = met[i], ledger[met[i], LINK]
            ledger[met[i], LINK] = 0
            arc += ONE
        first, merged.starts[group + 1] = ends[group], arc


def merge(level: Level, groups: Array, count: int) -> Level:
    """The groups are numbered from 0 to count − 1."""
    room = min(int(level.starts[-1]), count * count)  # The pages that stay untouched cost nothing.
    merged = Level(
        np.zeros(count + 1, np.uint64),
        np.empty(room + PADDING, np.uint32),
        np.empty(room),
        np.zeros((count, level.masses.shape[1])),
        level.penalty,
    )
    ends, members, _ = sorted_by_group(groups, count)
    scratch = np.zeros((count, 1)), new_lineup(level), np.empty(count, np.uint32)
    _merge(level, groups, ends, members, *scratch, merged)
    return merged
