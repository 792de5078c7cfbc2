"""The first level, from a network."""

from typing import Literal

import numpy as np

from plantednet.core.adjacency import count_degrees
from plantednet.core.network import Network
from plantednet.kernels.jit import kernel
from plantednet.kernels.lanes import prefetch
from plantednet.runtime.arrays import Array, offsets
from plantednet.tasks.communities.multilevel.level import ONE, PADDING, Level

Objective = Literal["modularity", "cpm"]

_AHEAD = 16


@kernel
def _fill(edges: Array, weights: Array, slots: Array, level: Level) -> None:
    """A row of `slots` has a node's next free place and its new number, in one cache line."""
    for i in range(len(edges)):
        for end in range(2):
            if i + 2 * _AHEAD < len(edges):
                prefetch(slots, 2 * edges[i + 2 * _AHEAD, end])
                prefetch(level.neighbours, slots[np.uint32(edges[i + _AHEAD, end]), 0])
            node, other = np.uint32(edges[i, end]), np.uint32(edges[i, 1 - end])
            place = slots[node, 0]
            slots[node, 0] = place + ONE
            level.neighbours[place] = slots[other, 1]
            if len(weights):
                level.weights[place] = weights[i]


def _with_mean_of_one(weights: Array) -> tuple[Array, float]:
    """So that their unit affects nothing, and no product overflows. Also gives that unit."""
    largest = float(weights.max())
    scaled = np.divide(weights, largest, dtype=np.float64)
    mean = float(scaled.mean())
    scaled /= mean
    return np.maximum(scaled, np.finfo(float).tiny, out=scaled), largest * mean


def first_level(network: Network, numbers: Array, objective: Objective, resolution: float) -> Level:
    """The network with node i renumbered as `numbers[i]`."""
    n, edges = network.n, np.require(network.edges, np.int32, ["C", "W"])
    weights, unit = (None, 1.0) if network.weights is None else _with_mean_of_one(network.weights)
    old_numbers = np.empty(n, np.intp)
    old_numbers[numbers] = np.arange(n)
    degrees = count_degrees(edges, n)
    if objective == "cpm":
        masses = np.ones((n, 1))
        penalty = resolution / unit * (1 if network.directed else 0.5)
    elif network.directed:
        masses = np.column_stack([np.bincount(ends, weights, n) for ends in edges.T])
        penalty = resolution / len(edges)
    else:
        strengths = degrees if weights is None else sum(np.bincount(e, weights, n) for e in edges.T)
        masses = np.reshape(strengths, (n, 1))
        penalty = resolution / (4 * len(edges))
    level = Level(
        offsets(degrees[old_numbers]).view(np.uint64),
        np.empty(edges.size + PADDING, np.uint32),
        np.ones(1) if weights is None else np.empty(edges.size),
        masses.take(old_numbers, axis=0).astype(float, copy=False),
        penalty,
    )
    slots = np.column_stack([level.starts[numbers], numbers])
    _fill(edges, np.empty(0) if weights is None else weights, slots, level)
    return level
