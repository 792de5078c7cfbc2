"""GPA's choice among candidate angles as an exponential race, in constant time a node.

A candidate at φ wins at rate W(φ) = A(φ) + Λ. Proposals come at rate i·W(φ) over the circle, and
one at time s is a candidate's first arrival with probability exp(−s·W(φ)). That is the chance
that none of Poisson(s·(i − 1)) random older nodes covers φ, times exp(−sΛ), so A is never counted.
"""

import math

from plantednet.kernels.draws import below, uniform, weighted
from plantednet.kernels.jit import inlined, kernel
from plantednet.models.hyperbolic.angles.mixtures import TURN
from plantednet.runtime.arrays import Array


@inlined
def _exponential(state: Array) -> float:
    return -math.log1p(-uniform(state))


@inlined
def _covers(older: int, time: int, beta: float, angle: float) -> bool:
    e = math.exp(-2 * (beta * math.log(older + 1) + (1 - beta) * math.log(time)))
    q = float(time) ** -4
    return math.sin(angle / 2) ** 2 <= (e - q) / ((1 + e) * (1 - q))


@kernel
def race(
    angles: Array,
    popularity_sums: Array,
    first: int,
    stop: int,
    beta: float,
    attractiveness: float,
    state: Array,
) -> tuple[int, float]:
    """Draw the angles up to `stop`, or return the node and the clock of a race that drags on."""
    for node in range(first, stop):
        time = node + 1
        # Node j's arc has a half-width of at most scale·j^−β, and j^−β is its popularity.
        scale = 2.0 * time ** (beta - 1)
        mean_weight = scale * popularity_sums[node - 1] / math.pi + attractiveness
        clock, work, won = 0.0, 0, False
        while not won:
            if work > 100 + time:
                return node, clock
            work += 1
            clock += _exponential(state) / (time * mean_weight)
            if uniform(state) * mean_weight < attractiveness:
                angle = uniform(state) * TURN
            else:
                older = weighted(state, popularity_sums, node)
                offset = (2 * uniform(state) - 1) * scale * (older + 1.0) ** -beta
                if not _covers(older, time, beta, offset):
                    continue
                angle = (angles[older] + offset) % TURN % TURN
            won = _exponential(state) > clock * attractiveness
            looked = _exponential(state)
            while won and looked < clock * node:
                older = below(state, node)
                won = not _covers(older, time, beta, angle - angles[older])
                looked += _exponential(state)
                work += 1
        angles[node] = angle
    return stop, 0.0
