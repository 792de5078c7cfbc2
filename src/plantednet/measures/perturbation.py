"""Structural perturbation (Lü and others, 2015): a measure, and the basis of a link predictor."""

import numpy as np
from threadpoolctl import threadpool_limits

from plantednet.core.pairs import edge_keys
from plantednet.measures.context import Estimate, MeasureContext, UndefinedError, mean_of
from plantednet.runtime.arrays import Array
from plantednet.runtime.seeds import stream

_REPEATS = 100
_SAME_EIGENVALUE = 1e-11


def split_edges(edges: Array, share: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """The edges that stay, and the share that is removed. Halves round up."""
    removed = np.zeros(len(edges), bool)
    removed[rng.choice(len(edges), int(share * len(edges) + 0.5 + 1e-9), replace=False)] = True
    return edges[~removed], edges[removed]


def perturbed_matrix(n: int, kept: Array, removed: Array) -> Array:
    """The kept graph's matrix, with its eigenvalues corrected to first order for the removed."""
    matrix = np.zeros((n, n))
    matrix[kept[:, 0], kept[:, 1]] = matrix[kept[:, 1], kept[:, 0]] = 1
    values, vectors = np.linalg.eigh(matrix)
    start = 0
    ends = np.searchsorted(values, values + _SAME_EIGENVALUE).tolist()
    while start < n:
        group, start = slice(start, ends[start]), ends[start]
        if group.stop - group.start > 1:  # Of a repeated eigenvalue's bases, take the right one.
            half = vectors[removed[:, 0], group].T @ vectors[removed[:, 1], group]
            vectors[:, group] = vectors[:, group] @ np.linalg.eigh(half + half.T)[1]
    for start in range(0, len(removed), n):
        first, second = removed[start : start + n].T
        values += 2 * np.einsum("ea,ea->a", vectors[first], vectors[second])
    return np.asarray((vectors * values) @ vectors.T)


def perturbation_seconds(n: int, repeats: int) -> float:
    return 2e-10 * n**3 * repeats


def consistency_seconds(context: MeasureContext) -> float:
    return perturbation_seconds(context.n, context.repeats or _REPEATS)


def structural_consistency(context: MeasureContext) -> Estimate:
    """The share of a removed tenth of the edges that the perturbed matrix ranks highest."""
    if len(context.edges) < 5:
        raise UndefinedError("a tenth of the edges rounds to none")
    n, not_a_pair = context.n, np.tri(context.n, dtype=bool)

    def recovered(repeat: int) -> float:
        kept, removed = split_edges(context.edges, 0.1, stream(context.seed, "consistency", repeat))
        scores = perturbed_matrix(n, kept, removed)
        scores[not_a_pair] = -np.inf
        scores = scores.ravel()
        scores[edge_keys(kept, n)] = -np.inf
        cut, hidden = (
            np.partition(scores, -len(removed))[-len(removed)],
            scores[edge_keys(removed, n)],
        )
        # Symmetric pairs tie up to rounding, and share the places that are left.
        above, tied = scores > cut + 1e-10, np.abs(scores - cut) <= 1e-10
        chance = (len(removed) - above.sum()) / tied.sum()
        return float(np.mean((hidden > cut + 1e-10) + chance * (np.abs(hidden - cut) <= 1e-10)))

    with threadpool_limits(1, "blas"):  # BLAS rounds differently on each number of threads.
        return mean_of(context.repeat(recovered, _REPEATS, memory_each=48.0 * n * n))
