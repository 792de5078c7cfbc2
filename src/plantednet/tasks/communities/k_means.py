"""Lloyd's k-means, started by greedy k-means++."""

import math

import numpy as np

from plantednet.runtime.arrays import Array

_MOST_STEPS = 100
_MOST_STARTS = 10
_WORK_FOR_STARTS = 10**8
_SAMPLE_PER_GROUP = 12
_LEAST_SAMPLE = 5000
_BLOCK_ENTRIES = 2**20
_SETTLED = 1e-3


def k_means(points: Array, k: int, rng: np.random.Generator) -> Array:
    """Each row's group, from the best of several starts. Large inputs get fewer starts."""
    starts = min(_MOST_STARTS, 1 + _WORK_FOR_STARTS // (points.size * k))
    attempts = (_settle(points, _first_centres(points, k, rng)) for _ in range(starts))
    return min(attempts, key=lambda attempt: attempt[1])[0]


def _first_centres(points: Array, k: int, rng: np.random.Generator) -> Array:
    sample = points[rng.permutation(len(points))[: max(_LEAST_SAMPLE, _SAMPLE_PER_GROUP * k)]]
    squares = (sample**2).sum(axis=1)
    chosen, gaps = [0], ((sample - sample[0]) ** 2).sum(axis=1)
    for _ in range(k - 1):
        ends = np.cumsum(gaps, dtype=float)
        tried = np.searchsorted(ends, ends[-1] * rng.random(2 + int(math.log(k))))
        after = (squares[tried, None] - 2 * (sample @ sample[tried].T).T + squares).clip(0, gaps)
        best = after.sum(axis=1).argmin()
        chosen.append(tried[best])
        gaps = after[best]
    return sample[chosen]


def _nearest(points: Array, centres: Array) -> tuple[Array, Array]:
    """Each point's nearest centre, and its squared distance."""
    from scipy.cluster.vq import vq

    blocks = np.array_split(points, 1 + len(points) * len(centres) // _BLOCK_ENTRIES)
    groups, distances = zip(*(vq(block, centres, False) for block in blocks), strict=True)
    return np.concatenate(groups), np.concatenate(distances) ** 2


def _settle(points: Array, centres: Array) -> tuple[Array, float]:
    """The groups, and the sum of squared distances from their centres."""
    from scipy import sparse

    n, k, before = len(points), len(centres), math.inf
    for _ in range(_MOST_STEPS):
        groups, gaps = _nearest(points, centres)
        sizes = np.bincount(groups, minlength=k)
        for empty in np.flatnonzero(sizes == 0):  # It takes the worst placed point that is spare.
            point = np.where(sizes[groups] > 1, gaps, -1).argmax()
            sizes[groups[point]] -= 1
            groups[point], sizes[empty] = empty, 1
        total = float(gaps.sum(dtype=float))
        if total >= before * (1 - _SETTLED):
            break
        shares = (1 / sizes[groups]).astype(points.dtype)
        centres, before = sparse.csc_array((shares, groups, np.arange(n + 1))) @ points, total
    return groups, total
