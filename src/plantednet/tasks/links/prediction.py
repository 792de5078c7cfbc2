"""Link prediction: a score for each pair of nodes that is not linked."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from plantednet.core.convert.any_graph import as_network
from plantednet.core.geometry import distance
from plantednet.core.network import Network, node_pairs
from plantednet.core.pairs import edge_keys, key_pairs
from plantednet.errors import InputError, look_up
from plantednet.measures.perturbation import perturbed_matrix, split_edges
from plantednet.runtime.arrays import Array, run_starts
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.machine import require_memory, spans
from plantednet.runtime.seeds import resolve_seed, stream

_PERTURBATIONS = 10
_MOST_NODES = {"structural_perturbation": 5000, "hyperbolic_distance": 30_000}

Blocks = Iterator[tuple[Array, Array]]


class Prediction(Protocol):
    def scores(self, pairs: Array) -> Array:
        """Of the given pairs. A pair that `blocks` leaves out scores below all that it lists."""

    def blocks(self) -> Blocks:
        """Non-edges, each once, with their scores."""


@dataclass(frozen=True)
class AllPairs:
    network: Network
    score: Callable[[Array, Array], Array]

    def scores(self, pairs: Array) -> Array:
        return self.score(pairs.min(axis=1), pairs.max(axis=1))

    def blocks(self) -> Blocks:
        n, matrix = self.network.n, self.network.to_scipy().astype(bool)
        for start, stop in spans(n, 2**19 // max(n, 1) + 1):
            first, second = np.nonzero(np.triu(~matrix[start:stop].toarray(), start + 1))
            yield np.column_stack([first + start, second]), self.score(first + start, second)


@dataclass(frozen=True)
class Listed:
    """Some non-edges, as sorted keys, with their scores."""

    n: int
    keys: Array
    values: Array

    @classmethod
    def of(cls, network: Network, pairs: Array, values: Array) -> "Listed":
        """A pair that is listed twice keeps its higher score. Edges and loops are passed over."""
        keys = edge_keys(pairs, network.n)
        usable = (pairs[:, 0] != pairs[:, 1]) & ~np.isin(keys, edge_keys(network.edges, network.n))
        keys, values = keys[usable], _finite(values[usable])
        order = np.lexsort((-values, keys))
        order = order[run_starts(keys[order])]
        return cls(network.n, keys[order], values[order])

    def scores(self, pairs: Array) -> Array:
        keys = edge_keys(pairs, self.n)
        places = np.searchsorted(self.keys, keys)
        listed = np.append(self.keys, -1)[places] == keys
        return np.where(listed, np.append(self.values, 0)[places], -np.inf)

    def blocks(self) -> Blocks:
        yield key_pairs(self.keys, self.n), self.values


def _finite(scores: Array) -> Array:
    if not np.isfinite(scores).all():
        raise InputError("A pair's score is not a finite number.")
    return scores


def as_prediction(answer: Any, network: Network) -> Prediction:
    """From a matrix, a mapping of pairs to scores, or (u, v, score) rows."""
    n = network.n
    if hasattr(answer, "tocoo"):
        entries = answer.tocsr().tocoo()
        rows = np.column_stack([entries.row, entries.col, entries.data])
    elif isinstance(answer, Mapping):
        rows = np.array([(*pair, value) for pair, value in answer.items()], float)
    else:
        rows = np.asarray(answer if hasattr(answer, "__array__") else list(answer), float)
        if rows.shape == (n, n):
            return AllPairs(network, lambda u, v: _finite(rows[u, v] + rows[v, u]))
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 3):
        raise InputError(f"Expected an n × n matrix or (u, v, score) rows, not shape {rows.shape}.")
    rows = rows.reshape(-1, 3)
    return Listed.of(network, node_pairs(rows[:, :2], n), rows[:, 2])


def _neighbourhood(network: Network, name: str, seed: int) -> Prediction:
    from plantednet.tasks.links.neighbourhoods import Neighbourhood

    return Neighbourhood.of(network, name)


def _perturbation(network: Network, name: str, seed: int) -> Prediction:
    total = np.zeros((network.n, network.n))
    with threadpool_limits(1, "blas"):
        for repeat in range(_PERTURBATIONS):
            total += perturbed_matrix(
                network.n, *split_edges(network.edges, 0.1, stream(seed, name, repeat))
            )
    return AllPairs(network, lambda u, v: total[u, v] / _PERTURBATIONS)


def _hyperbolic(network: Network, name: str, seed: int) -> Prediction:
    angles, radii = network.angles, network.radii
    if angles is None or radii is None:
        raise InputError("hyperbolic_distance needs coordinates. pso, npso and gpa give them.")
    return AllPairs(network, lambda u, v: -distance(radii[u], radii[v], angles[u] - angles[v]))


NEIGHBOURHOOD_PREDICTORS = (
    "common_neighbours",
    "jaccard",
    "adamic_adar",
    "resource_allocation",
    "cra",
)
PREDICTORS = dict.fromkeys(NEIGHBOURHOOD_PREDICTORS, _neighbourhood) | {
    "structural_perturbation": _perturbation,
    "hyperbolic_distance": _hyperbolic,
}


def check_size(name: str, n: int) -> None:
    if n > _MOST_NODES.get(name, n):
        raise InputError(
            f"{name} scores all pairs, and is limited to {_MOST_NODES[name]} nodes, not {n}. "
            "The neighbourhood predictors have no such limit."
        )


def prediction(network: Network, name: str, seed: int) -> Prediction:
    predictor = look_up("predictor", name, PREDICTORS)
    check_size(name, network.n)
    return predictor(network, name, seed)


def predict(
    net: Any, method: str, pairs: Any = None, *, seed: int | None = None
) -> tuple[Array, Array]:
    """Pairs of nodes and their scores; a higher score is a likelier link.

    Without `pairs`, these are the non-edges, less those that a neighbourhood predictor scores 0.

    >>> import plantednet as pn
    >>> pairs, scores = predict(pn.Network.from_edges([(0, 1), (1, 2)]), "resource_allocation")
    >>> pairs.tolist(), scores.tolist()
    ([[0, 2]], [0.5])
    """
    network, number = as_network(net), resolve_seed(seed)

    def scored() -> tuple[Array, Array]:
        plain = network.undirected()
        if pairs is None:
            return _all_scored(plain, method, number)
        checked = node_pairs(pairs, plain.n)
        return checked, prediction(plain, method, number).scores(checked)

    sparse = pairs is None and method in NEIGHBOURHOOD_PREDICTORS
    return interruptible(scored, size=1000 * len(network.edges) if sparse else np.inf)


def _most_pairs(network: Network, name: str) -> tuple[int, str]:
    """A bound on the number of pairs that the predictor lists, and what makes it large."""
    n, degrees = network.n, network.degrees
    if name not in NEIGHBOURHOOD_PREDICTORS:
        return n * (n - 1) // 2, f"{name} scores every pair of the {n:,} nodes."
    ends = network.edges
    two_steps = np.bincount(ends.ravel(), degrees[ends[:, ::-1]].ravel() - 1, n)
    return int(np.minimum(two_steps, n - 1 - degrees).sum()) // 2, (
        "Any two neighbours of a node make a pair, and the largest hub has "
        f"{degrees.max(initial=0):,} neighbours."
    )


def _all_scored(network: Network, name: str, seed: int) -> tuple[Array, Array]:
    look_up("predictor", name, PREDICTORS)
    check_size(name, network.n)
    most, cause = _most_pairs(network, name)
    what, remedy = f"The list of up to {most:,} scored pairs", "Pass the pairs that you need."
    require_memory(16.0 * most, what, f"{cause} {remedy}")
    try:
        pairs, scores = np.empty((most, 2), np.int32), np.empty(most)
    except MemoryError:
        raise InputError(f"{what} does not fit in memory. {cause} {remedy}") from None
    count = 0
    for block, values in prediction(network, name, seed).blocks():
        start, count = count, count + len(values)
        pairs[start:count], scores[start:count] = block, values
    pairs.resize((count, 2), refcheck=False)
    scores.resize(count, refcheck=False)
    return pairs, scores
