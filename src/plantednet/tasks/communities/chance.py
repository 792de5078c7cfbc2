"""The mutual information that two partitions have by chance."""

import numpy as np

from plantednet.kernels.jit import inlined, kernel
from plantednet.runtime.arrays import Array

_NEGLIGIBLE = 1e-20


@inlined
def _mean_x_log_x(a: int, b: int, n: int, x_log_x: Array) -> float:
    """The mean of x ln x for the hypergeometric overlap x of groups of sizes a and b.

    Terms go outwards from the mode by their ratios, until they no longer change a float64.
    """
    mode = int((a + 1.0) * (b + 1.0) / (n + 2.0))
    mass, total = 1.0, x_log_x[mode]
    x, term = mode, 1.0
    while x < min(a, b) and term > _NEGLIGIBLE:
        term *= float(a - x) * (b - x) / ((x + 1.0) * (n - a - b + x + 1.0))
        x += 1
        mass, total = mass + term, total + term * x_log_x[x]
    x, term = mode, 1.0
    while x > max(0, a + b - n) and term > _NEGLIGIBLE:
        term *= float(x) * (n - a - b + x) / ((a - x + 1.0) * (b - x + 1.0))
        x -= 1
        mass, total = mass + term, total + term * x_log_x[x]
    return total / mass  # type: ignore[no-any-return]


@kernel
def _sum_over_sizes(
    rows: tuple[Array, Array], columns: tuple[Array, Array], n: int, x_log_x: Array
) -> float:
    total = 0.0
    for i in range(len(rows[0])):
        for j in range(len(columns[0])):
            total += (
                rows[1][i] * columns[1][j] * _mean_x_log_x(rows[0][i], columns[0][j], n, x_log_x)
            )
    return total


def expected_information(truth_sizes: Array, found_sizes: Array) -> float:
    """Groups of equal size share one sum, and there are at most √2n different sizes."""
    n = int(truth_sizes.sum())
    x = np.arange(max(truth_sizes.max(), found_sizes.max()) + 1.0)
    x_log_x = x * np.log(np.maximum(x, 1))
    rows, columns = (np.unique(sizes, return_counts=True) for sizes in (truth_sizes, found_sizes))
    cells = _sum_over_sizes(rows, columns, n, x_log_x)
    return float((cells - x_log_x[truth_sizes].sum() - x_log_x[found_sizes].sum()) / n + np.log(n))
