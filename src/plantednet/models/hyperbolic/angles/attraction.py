"""GPA's angles, and the soft communities that they form."""

import math
from typing import Annotated

import numpy as np

from plantednet.core.any_graph import as_network
from plantednet.core.network import GraphLike
from plantednet.errors import InputError
from plantednet.models.hyperbolic.angles.mixtures import TURN, wrapped
from plantednet.references import ZUEV_2015
from plantednet.runtime.arrays import Array
from plantednet.runtime.options import citing, option
from plantednet.runtime.seeds import stream

LITERAL_NODES = 2000
_NODES_PER_CALL = 2**16


def half_widths(time: int, beta: float) -> Array:
    """For each older node, the angle within which a newcomer is at most its own radius from it."""
    e = np.arange(1.0, time) ** (-2 * beta) * time ** (2 * beta - 2)  # e^−r of the older nodes
    q = time**-4.0
    return np.asarray(2 * np.arcsin(np.sqrt((e - q) / ((1 + e) * (1 - q)))))


def literal_step(
    older: Array,
    beta: float,
    attractiveness: float,
    rng: np.random.Generator,
    clock: float | None = None,
) -> float:
    """Equation (5). With a `clock`, finish a race in which no candidate has won by that time."""
    time = len(older) + 1
    count = time if clock is None else max(1, rng.poisson(time))
    candidates, widths = np.sort(rng.random(count)) * TURN, half_widths(time, beta)
    low, high = older - widths, older + widths
    # An arc that wraps round covers everything but the stretch between its ends.
    covering = np.count_nonzero(low < 0) + np.count_nonzero(high >= TURN)
    opened, closed = (np.searchsorted(np.sort(wrapped(ends)), candidates) for ends in (low, high))
    weights = covering + opened - closed + attractiveness
    if clock is not None:
        still_racing = rng.standard_exponential(count) > clock * weights
        if still_racing.any():
            candidates, weights = candidates[still_racing], weights[still_racing]
    ends = np.cumsum(weights if weights.any() else np.ones(len(weights)))
    return float(candidates[np.searchsorted(ends, rng.random() * ends[-1], side="right")])


def draw_angles(n: int, beta: float, attractiveness: float, seed: int, literal_nodes: int) -> Array:
    rng = stream(seed, "angles")
    angles = np.empty(n)
    angles[0] = rng.random() * TURN
    for node in range(1, min(n, literal_nodes)):
        angles[node] = literal_step(angles[:node], beta, attractiveness, rng)
    if n > literal_nodes:
        race_angles(angles, literal_nodes, beta, attractiveness, rng)
    return angles


def race_angles(
    angles: Array, node: int, beta: float, attractiveness: float, rng: np.random.Generator
) -> None:
    """Fill `angles` from `node` on."""
    from plantednet.kernels.draws import new_state
    from plantednet.models.hyperbolic.angles.attraction_race import race

    popularity_sums, state = np.cumsum(np.arange(1.0, len(angles) + 1) ** -beta), new_state(rng)
    while node < len(angles):
        stop = min(len(angles), node + _NODES_PER_CALL)
        node, clock = race(angles, popularity_sums, node, stop, beta, float(attractiveness), state)
        if node < stop:
            angles[node] = literal_step(angles[:node], beta, attractiveness, rng, clock)
            node += 1


def between_gaps(angles: Array, gap: float | None = None) -> Array:
    n, order = len(angles), np.argsort(angles)
    gaps = np.diff(angles[order], prepend=angles[order[-1]] - TURN)
    opens = gaps > (TURN * math.log(n) / n if gap is None else gap)
    labels = np.empty(n, np.int64)
    labels[order] = np.cumsum(opens) % max(1, opens.sum())
    return labels


@citing(ZUEV_2015)
def soft_communities(
    net: Annotated[GraphLike, option("A network with angles, as pso, npso and gpa make.")],
    *,
    gap: Annotated[
        float | None,
        option(
            "In radians. The default, 2π ln(n)/n, is about the widest that n uniform angles leave.",
            symbol="Δθ_c",
            gt=0,
        ),
    ] = None,
) -> Array:
    """Label the runs of nodes that lie between angular gaps wider than `gap`.

    >>> import plantednet as pn
    >>> soft_communities(pn.pso(4, m=1, angles=[0.1, 3, 6.2, 3.1]), gap=1).tolist()
    [0, 1, 0, 1]
    """
    angles = as_network(net).angles
    if angles is None:
        raise InputError("This network has no angles. pso, npso and gpa give them.")
    if gap is not None and not gap > 0:
        raise InputError(f"gap={gap!r}: it must be a positive angle.")
    return between_gaps(angles, gap)
