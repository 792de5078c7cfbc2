"""The climb through the levels."""

import numpy as np

from plantednet.core.network import Network
from plantednet.kernels.draws import new_state
from plantednet.runtime.arrays import Array
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.seeds import stream
from plantednet.tasks.communities.multilevel.building import Objective, first_level
from plantednet.tasks.communities.multilevel.merging import merge
from plantednet.tasks.communities.multilevel.moving import move_nodes
from plantednet.tasks.communities.multilevel.refining import refine

_STEPS_PER_EDGE = 50


def _random_numbers(count: int, rng: np.random.Generator) -> Array:
    return rng.permutation(count).astype(np.uint32)


def _renumbered(groups: Array, rng: np.random.Generator) -> tuple[Array, int]:
    """The same groups, numbered from 0 in a random order, and how many there are."""
    numbers = np.zeros(len(groups), np.uint32)
    numbers[groups] = 1
    used = np.flatnonzero(numbers)
    numbers[used] = _random_numbers(len(used), rng)
    return numbers.take(groups), len(used)


def _by_first_node(labels: Array) -> Array:
    firsts = np.full(int(labels.max()) + 1, len(labels))
    np.minimum.at(firsts, labels, np.arange(len(labels)))
    return np.argsort(np.argsort(firsts)).take(labels)


def _climb(
    network: Network,
    rng: np.random.Generator,
    objective: Objective,
    resolution: float,
    refines: bool,
    iterations: int,
) -> Array:
    numbers, state = _random_numbers(network.n, rng), new_state(rng)
    # Each iteration takes one, so that the last can free the first level as it climbs.
    bases = [first_level(network, numbers, objective, resolution)] * iterations
    labels = _random_numbers(network.n, rng)
    while bases:
        level, steps = bases.pop(), []
        while True:
            move_nodes(level, labels, len(network.edges))
            groups, count = _renumbered(refine(level, labels, state) if refines else labels, rng)
            if count == len(labels):
                break
            level = merge(level, groups, count)
            steps.append(groups)
            if refines:  # Each part starts in the community that it came from.
                communities, _ = _renumbered(labels, rng)
                labels = np.empty(count, np.uint32)
                labels[groups] = communities
            else:
                labels = _random_numbers(count, rng)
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
    size = _STEPS_PER_EDGE * (network.n + len(network.edges)) * iterations
    return interruptible(_climb, network, stream(seed, "multilevel"), *options, size=size)
