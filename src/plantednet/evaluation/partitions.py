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
