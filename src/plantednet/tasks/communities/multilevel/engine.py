"""The climb through the levels."""

import numpy as np

from plantednet.core.network import Network
from plantednet.kernels.draws import new_state, shuffle
from plantednet.kernels.jit import kernel
from plantednet.runtime.arrays import Array
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.seeds import stream
from plantednet.tasks.communities.multilevel.building import Objective, first_level
from plantednet.tasks.communities.multilevel.merging import merge
from plantednet.tasks.communities.multilevel.moving import move_nodes
from plantednet.tasks.communities.multilevel.refining import refine

_STEPS_PER_EDGE = 50


@kernel
def _renumber(groups: Array, numbers: Array, order: Array, state: Array) -> int:
    count = 0
    for group in groups:
        numbers[group] = 1
    for group in range(len(numbers)):
        order[count] = group
        count += numbers[group]
    shuffle(state, order[:count])
    for number in range(count):
        numbers[order[number]] = number
    for node in range(len(groups)):
        order[node] = numbers[groups[node]]
    return count


def _renumbered(groups: Array, state: Array) -> tuple[Array, int]:
    """The same groups, numbered from 0 in a random order, and how many there are."""
    result = np.empty_like(groups)
    return result, _renumber(groups, np.zeros(len(groups), np.uint32), result, state)


def _random_numbers(count: int, state: Array) -> Array:
    return _renumbered(np.arange(count, dtype=np.uint32), state)[0]


def _by_first_node(labels: Array) -> Array:
    firsts = np.full(int(labels.max()) + 1, len(labels))
    np.minimum.at(firsts, labels, np.arange(len(labels)))
    return np.argsort(np.argsort(firsts)).take(labels)


def _climb(
    network: Network,
    state: Array,
    objective: Objective,
    resolution: float,
    refines: bool,
    iterations: int,
) -> Array:
    numbers = _random_numbers(network.n, state)
    # Each iteration takes one, so that the last can free the first level as it climbs.
    bases = [first_level(network, numbers, objective, resolution)] * iterations
    labels = _random_numbers(network.n, state)
    while bases:
        level, steps = bases.pop(), []
        while True:
            move_nodes(level, labels, len(network.edges), may_leave=refines)
            communities, count = _renumbered(labels, state)
            groups = communities
            if refines and count < len(labels):
                groups, count = _renumbered(refine(level, communities, count, state), state)
            if count == len(labels):
                break
            level = merge(level, groups, count)
            steps.append(groups)
            if refines:  # Each part starts in the community that it came from.
                labels = np.empty(count, np.uint32)
                labels[groups] = communities
            else:
                labels = _random_numbers(count, state)
        # The top level's nodes are the answer. Leiden's are parts, and so are connected.
        labels = groups
        for step in reversed(steps):
            labels = labels.take(step)
    return _by_first_node(labels.take(numbers))


def find_communities(
    network: Network,
    seed: int,
    objective: Objective,
    resolution: float,
    *,
    refines: bool,
    iterations: int = 1,
) -> Array:
    """Each node's community, numbered in the order of their first nodes."""
    if len(network.edges) == 0:
        return np.arange(network.n)
    options = objective, resolution, refines, iterations
    state = new_state(stream(seed, "multilevel"))
    size = _STEPS_PER_EDGE * (network.n + len(network.edges)) * iterations
    return interruptible(_climb, network, state, *options, size=size)
