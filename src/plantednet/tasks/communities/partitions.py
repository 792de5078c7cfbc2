"""Scores of two partitions, from their sparse contingency table."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaln, entr, gammaln

from plantednet.runtime.arrays import Array

_THIRDS = np.arange(-3, 4) / 3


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
        truth_sizes, found_sizes = np.bincount(truth), np.bincount(found)
        keys = truth * np.int64(len(found_sizes)) + found
        if len(truth_sizes) * len(found_sizes) <= 2 * len(keys):
            counts = np.bincount(keys)
            cells = counts.nonzero()[0]
            counts = counts[cells]
        else:
            cells, counts = np.unique(keys, return_counts=True)
        return cls(len(keys), *np.divmod(cells, len(found_sizes)), counts, truth_sizes, found_sizes)

    @property
    def identical(self) -> bool:
        return len(self.counts) == len(self.truth_sizes) == len(self.found_sizes)

    @property
    def trivial(self) -> bool:
        """Whether a side is one group or all singletons, which any shuffle leaves as it is."""
        return not {len(self.truth_sizes), len(self.found_sizes)}.isdisjoint({1, self.n})

    @cached_property
    def mean_entropy_and_information(self) -> tuple[float, float]:
        truth, found, joint = (
            entr(sizes / self.n).sum()
            for sizes in (self.truth_sizes, self.found_sizes, self.counts)
        )
        return float(truth + found) / 2, max(0.0, float(truth + found - joint))


def nmi(table: Table) -> float:
    """Mutual information over the mean of the two entropies (Danon and others, 2005)."""
    entropy, information = table.mean_entropy_and_information
    return information / entropy


def ami(table: Table) -> float:
    """NMI adjusted for its mean over all shuffles of the nodes (Vinh, Epps and Bailey, 2010)."""
    if table.trivial:
        return 0.0
    from plantednet.tasks.communities.chance import expected_information

    expected = expected_information(table.truth_sizes, table.found_sizes)
    entropy, information = table.mean_entropy_and_information
    return (information - expected) / (entropy - expected)


def ari(table: Table) -> float:
    """The adjusted Rand index (Hubert and Arabie, 1985)."""
    both, truth, found = (
        (int(sizes @ sizes) - table.n) // 2
        for sizes in (table.counts, table.truth_sizes, table.found_sizes)
    )
    pairs = math.comb(table.n, 2)
    return 2 * (both * pairs - truth * found) / ((truth + found) * pairs - 2 * truth * found)


def ecs(table: Table) -> float:
    """Element-centric similarity (Gates and others, 2019). For partitions its α cancels."""
    larger = np.maximum(table.truth_sizes[table.rows], table.found_sizes[table.columns])
    return float(np.sum(table.counts**2 / larger) / table.n)


def _matched_cells(table: Table) -> Array:
    from plantednet.tasks.communities.assignment import heaviest_cells

    return heaviest_cells(table.rows, table.columns, table.counts)


def best_matching(table: Table) -> tuple[Array, Array]:
    """True groups and their found partners, one to one, so that they share the most nodes.

    Partners share a node, so a group on either side may have none.
    """
    cells = _matched_cells(table)
    return table.rows[cells], table.columns[cells]


def accuracy(table: Table) -> float:
    """The share of nodes that the best one-to-one matching of the groups puts right."""
    return int(table.counts[_matched_cells(table)].sum()) / table.n


def _code_length(cells: Array, totals: Array, kinds: int) -> float:
    """The fewest nats in which a Dirichlet-multinomial code sends labels of so many kinds.

    The nodes are in groups of sizes `totals`, and `cells` counts each kind in each group.
    """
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
    grid = np.arange(-30.0, 13, 2)
    for _ in range(4):
        best = min(max(int(length(grid).argmin()), 1), len(grid) - 2)
        grid = grid[best] + (grid[1] - grid[0]) * _THIRDS
    lengths = length(grid)
    best = min(max(int(lengths.argmin()), 1), len(grid) - 2)
    # The vertex of the parabola through the best three is better still.
    left, middle, right = lengths[best - 1 : best + 2].tolist()
    shift = (left - right) / (2 * (left + right - 2 * middle)) if middle < min(left, right) else 0
    vertex = length(grid[best : best + 1] + shift * (grid[1] - grid[0]))[0]
    return min(float(min(vertex, lengths.min())), int(totals.sum()) * math.log(kinds))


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
