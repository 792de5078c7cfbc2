"""The leading eigenvectors of a sparse symmetric matrix with no negative entry.

They are computed one by one while they are few. Thousands would take hours, so they give way to a
sketch: random vectors projected on their span, whose rows lie nearly as far apart.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from plantednet.runtime.arrays import Array

_DENSE_NODES = 1200
_FEW = 64
_EXACT_WORK = 10**9  # rows × vectors²
_TOLERANCE = 1e-3
_COUNTING_DEGREE, _COUNTING_PROBES = 300, 8
_SKETCH_DEGREE, _SKETCH_WIDTH = 40, 96


def leading_space(
    matrix: Any, k: int | None, floor: float, rng: np.random.Generator
) -> tuple[Array, int]:
    """Coordinates in the span of k vectors, and k. Without k, those with a value above `floor`."""
    n = matrix.shape[0]
    if n <= _DENSE_NODES:
        from scipy.linalg import eigh

        values, vectors = eigh(matrix.toarray(), driver="evd")
        k = k or int((values > floor).sum())
        return vectors[:, n - k :], k
    most = min(n // 4, max(_FEW, math.isqrt(_EXACT_WORK // n)))
    if k and k <= most:
        return _eigenvectors(matrix, k, k, -math.inf, rng), k
    spectrum = _Spectrum(matrix, rng)
    count = k or spectrum.count_above(floor)
    if count > most:
        return spectrum.sketch(spectrum.value_at(k) if k else floor), count
    vectors = _eigenvectors(matrix, count + 1, n, floor, rng)
    return vectors, vectors.shape[1]


def _eigenvectors(
    matrix: Any, batch: int, most: int, floor: float, rng: np.random.Generator
) -> Array:
    """The vectors of the `most` largest values, as far as those are above `floor`.

    Lanczos may miss the copies of a repeated value, so it goes on with what it has found taken out
    of the matrix, until nothing more turns up.
    """
    from scipy.sparse.linalg import LinearOperator, eigsh

    n = matrix.shape[0]
    values, rows = np.empty(0, matrix.dtype), np.empty((0, n), matrix.dtype)

    def times_rest(vector: Array) -> Any:
        return matrix @ vector - (2 * values[:1] * (rows @ vector)) @ rows

    rest = LinearOperator(matrix.shape, times_rest, dtype=matrix.dtype)
    while True:
        more, vectors = eigsh(rest, batch, which="LA", ncv=2 * batch + 20, tol=_TOLERANCE, rng=rng)
        is_new = more > floor
        if not is_new.any():
            return rows.T
        values, rows = np.append(values, more[is_new]), np.vstack([rows, vectors.T[is_new]])
        order = np.argsort(-values, kind="stable")[:most]
        values, rows = values[order], rows[order]
        if len(values) == most:
            floor = values[-1] + _TOLERANCE * values[0]
        is_first = len(values) <= is_new.sum()
        batch = 1 if is_first or not is_new.all() else min(2 * batch, _FEW)


class _Spectrum:
    """Smooth steps in the matrix's values, as sums of Chebyshev polynomials."""

    def __init__(self, matrix: Any, rng: np.random.Generator) -> None:
        from scipy.sparse.linalg import eigsh

        self._rng, self._n = rng, matrix.shape[0]
        self._radius = 1.02 * float(eigsh(matrix, 1, which="LA", tol=_TOLERANCE, rng=rng)[0][0])
        self._doubled = matrix * (2 / self._radius)
        probes = self._signs(_COUNTING_PROBES)
        terms = self._polynomials(probes, _COUNTING_DEGREE)
        self._traces = np.array([np.vdot(probes, term) for term in terms]) / _COUNTING_PROBES

    def count_above(self, value: float) -> int:
        return round(float(self._step(value, _COUNTING_DEGREE) @ self._traces))

    def value_at(self, rank: int) -> float:
        """The highest value that has about so many above it."""
        values = np.linspace(self._radius, -self._radius, 2 * _COUNTING_DEGREE)
        return float(next((v for v in values if self.count_above(v) >= rank), values[-1]))

    def sketch(self, value: float) -> Array:
        terms = self._polynomials(self._signs(_SKETCH_WIDTH), _SKETCH_DEGREE)
        total = np.zeros((self._n, _SKETCH_WIDTH), self._doubled.dtype)
        for weight, term in zip(self._step(value, _SKETCH_DEGREE).tolist(), terms, strict=True):
            total += weight * term
        return total

    def _signs(self, width: int) -> Array:
        return self._rng.choice(np.array([-1, 1], self._doubled.dtype), (self._n, width))

    def _polynomials(self, vectors: Array, count: int) -> Iterator[Array]:
        previous, current = self._doubled @ vectors / 2, vectors
        for _ in range(count):
            yield current
            following = self._doubled @ current
            following -= previous
            previous, current = current, following

    def _step(self, value: float, count: int) -> Array:
        """The weights of a step that begins at `value`, so that a crowd just below it stays out."""
        blur, degrees = math.pi / count, np.arange(count)
        angle = max(0.0, math.acos(np.clip(value / self._radius, -1, 1)) - blur)
        weights = 2 * angle / math.pi * np.sinc(degrees * angle / math.pi)
        weights[0] /= 2
        return np.asarray(weights * np.exp(-((degrees * blur) ** 2) / 2))
