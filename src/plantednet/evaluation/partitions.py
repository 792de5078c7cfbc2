"""Scores of two partitions, from their sparse contingency table."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plantednet.support.arrays import Array, pair_keys, run_starts


@dataclass
class Table:
    n: int
    rows: Array
    columns: Array
    counts: Array
    """The nodes in each non-empty cell."""
    truth_sizes: Array
    found_sizes: Array

    @classmethod
    def of(cls, truth: Array, found: Array) -> "Table":
        """Both sides number their groups from 0 without gaps."""
        found_sizes = np.bincount(found)
        keys = np.sort(pair_keys(truth, found, len(found_sizes), ordered=True))
        starts = np.flatnonzero(run_starts(keys))
        rows, columns = np.divmod(keys[starts], len(found_sizes))
        counts = np.diff(starts, append=len(keys))
        return cls(len(keys), rows, columns, counts, np.bincount(truth), found_sizes)

    @property
    def identical(self) -> bool:
        return len(self.counts) == len(self.truth_sizes) == len(self.found_sizes)

    @property
    def trivial(self) -> bool:
        """Whether a side is one group or all singletons, which any shuffle leaves as it is."""
        return not {len(self.truth_sizes), len(self.found_sizes)}.isdisjoint({1, self.n})

    def _entropy(self, sizes: Array) -> float:
        return float(-np.sum(sizes * np.log(sizes / self.n)) / self.n)

    @cached_property
    def mean_entropy(self) -> float:
        return (self._entropy(self.truth_sizes) + self._entropy(self.found_sizes)) / 2

    @cached_property
    def information(self) -> float:
        return max(0.0, 2 * self.mean_entropy - self._entropy(self.counts))


def nmi(table: Table) -> float:
    """Mutual information over the mean of the two entropies (Danon and others, 2005)."""
    return table.information / table.mean_entropy


def ami(table: Table) -> float:
    """NMI, less its mean over all shuffles of the nodes (Vinh, Epps and Bailey, 2010)."""
    if table.trivial:
        return 0.0
    from plantednet.evaluation.chance import expected_information

    expected = expected_information(table.truth_sizes, table.found_sizes)
    return (table.information - expected) / (table.mean_entropy - expected)


def ari(table: Table) -> float:
    """The adjusted Rand index (Hubert and Arabie, 1985)."""
    both, truth, found = (
        int(np.sum(sizes * (sizes - 1) // 2))
        for sizes in (table.counts, table.truth_sizes, table.found_sizes)
    )
    pairs = math.comb(table.n, 2)
    return 2 * (both * pairs - truth * found) / ((truth + found) * pairs - 2 * truth * found)


def ecs(table: Table) -> float:
    """Element-centric similarity (Gates and others, 2019). For partitions its α cancels."""
    larger = np.maximum(table.truth_sizes[table.rows], table.found_sizes[table.columns])
    return float(np.sum(table.counts**2 / larger) / table.n)


def _code_length(cells: Array, totals: Array, kinds: int) -> float:
    """The fewest nats in which a Dirichlet-multinomial code sends labels of so many kinds.

    The nodes are in groups of sizes `totals`, and `cells` counts each kind in each group.
    """
    from scipy.special import betaln, gammaln

    (cell_sizes, cell_counts), (sizes, counts) = (
        np.unique(x, return_counts=True) for x in (cells, totals)
    )

    def log_rising(base: Array, steps: Array) -> Array:
        return np.asarray(gammaln(steps) - betaln(base[:, None], steps))

    def length(log_alpha: Array) -> Array:
        alpha = np.exp(log_alpha)
        return np.asarray(
            log_rising(kinds * alpha, sizes) @ counts - log_rising(alpha, cell_sizes) @ cell_counts
        )

    # Narrow a grid round the best concentration α. The limit α → ∞ is the uniform code.
    grid = np.linspace(-30, 12, 22)
    for _ in range(5):
        lengths = length(grid)
        best = int(lengths.argmin())
        grid = np.linspace(grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)], 22)
    return min(float(lengths[best]), int(totals.sum()) * math.log(kinds))


def rmi(table: Table) -> float:
    """Reduced mutual information, over the truth's own (Jerdee, Kirkley and Newman).

    It is the share of the cost of sending the true labels that knowing the found ones saves.
    """
    sizes, kinds = table.truth_sizes, len(table.truth_sizes)
    if kinds in (1, table.n):
        return 0.0
    unaided = _code_length(sizes, np.array([table.n]), kinds)
    most = unaided - _code_length(sizes, sizes, kinds)
    return (
        (unaided - _code_length(table.counts, table.found_sizes, kinds)) / most
        if most > 1e-9
        else 0.0
    )
