"""The paper's three implementations, as written. They cost O(n²) or more, and serve as oracles."""

from collections.abc import Callable

import numpy as np

from plantednet.errors import InputError
from plantednet.models.hyperbolic.geometry import Growth
from plantednet.runtime.arrays import Array
from plantednet.runtime.seeds import stream

MAX_NODES = 100_000
MAX_ATTEMPTS = 5e9  # About a minute's work.

Choose = Callable[[Array, int, np.random.Generator], list[int]]


def _by_rejection(log_p: Array, m: int, rng: np.random.Generator, rescale: bool) -> list[int]:
    targets, chosen = np.arange(len(log_p)), list[int]()
    while len(chosen) < m:
        p = np.exp(log_p[targets] - (log_p[targets].max() if rescale else 0))
        attempts = 64  # Drawn in batches, of which the first success counts.
        while True:
            picks = rng.integers(len(targets), size=attempts)
            successes = picks[p[picks] > rng.random(attempts)]
            if len(successes):
                break
            attempts = min(2 * attempts, 2**16)
        chosen.append(targets[successes[0]])
        targets = np.delete(targets, successes[0])
    return chosen


def _implementation_1(log_p: Array, m: int, rng: np.random.Generator) -> list[int]:
    """Pick a node uniformly, and link to it with probability p."""
    return _by_rejection(log_p, m, rng, rescale=False)


def _implementation_2(log_p: Array, m: int, rng: np.random.Generator) -> list[int]:
    """The same, with p divided by the largest p that is left."""
    return _by_rejection(log_p, m, rng, rescale=True)


def _implementation_3(log_p: Array, m: int, rng: np.random.Generator) -> list[int]:
    """Pick each node with probability proportional to p."""
    log_p, chosen = log_p.copy(), list[int]()
    for _ in range(m):
        ends = np.cumsum(np.exp(log_p - log_p.max()))
        chosen.append(int(np.searchsorted(ends, rng.random() * ends[-1], side="right")))
        log_p[chosen[-1]] = -np.inf
    return chosen


IMPLEMENTATIONS: dict[int, Choose] = {
    1: _implementation_1,
    2: _implementation_2,
    3: _implementation_3,
}


def _refuse_endless_rejection(growth: Growth, angles: Array) -> None:
    attempts = 0.0
    for node in range(growth.n - 1, growth.clique - 1, -1):
        # The mean number of attempts for each link, if the likeliest targets go first.
        log_rest = np.logaddexp.accumulate(np.sort(growth.log_weights(angles, node)))
        attempts += node * np.exp(np.minimum(-log_rest[-growth.quota(node) :], 100)).sum()
        if attempts > MAX_ATTEMPTS:
            raise InputError(
                f"Implementation 1 would need over {MAX_ATTEMPTS:.0e} attempts at "
                f"temperature={growth.temperature:g}, and could take hours, because nearly every "
                "one is rejected. Use sampler=3 or the default, which have the same distribution."
            )


def literal_edges(growth: Growth, angles: Array, implementation: int, seed: int) -> Array:
    if implementation == 1 and growth.temperature > 0:
        _refuse_endless_rejection(growth, angles)
    rng = stream(seed, "links")
    parts = [growth.clique_edges()]
    for node in range(growth.clique, growth.n):
        m = growth.quota(node)
        if growth.temperature == 0:
            targets = np.argsort(growth.distances(angles, node), kind="stable")[:m].tolist()
        else:
            targets = IMPLEMENTATIONS[implementation](growth.log_weights(angles, node), m, rng)
        parts.append(np.column_stack([targets, np.full(m, node)]))
    return np.concatenate(parts).astype(np.int32)
