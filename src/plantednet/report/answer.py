"""A method's answer beside a network's planted communities."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from plantednet.core.communities import group_codes
from plantednet.core.network import Network
from plantednet.runtime.arrays import Array
from plantednet.tasks.communities.grouping import Grouping, as_grouping, join, require_same_order
from plantednet.tasks.communities.partitions import Table, best_matching


def _planted_rows(network: Network) -> Array:
    rows = network.membership_rows()
    if rows is None:
        return np.empty((0, 2), np.int64)
    return np.column_stack([rows[:, 0], group_codes(rows[:, 1])]).astype(np.int64)


def _one_each(n: int, rows: Array) -> Array:
    groups = np.full(n, -1)
    groups[rows[:, 0]] = rows[:, 1]
    return groups


def planted_groups(network: Network) -> Array:
    """One for each node, even of a cover, or -1."""
    return _one_each(network.n, _planted_rows(network))


def _renumbered(truth: Array, found: Array) -> Array:
    """Each found group's new number: its planted partner's, or one above all of those."""
    sides = (
        pl.DataFrame(x, ["node", name], orient="row") for x, name in [(truth, "a"), (found, "b")]
    )
    shared = next(sides).join(next(sides), on="node")
    numbers = np.full(found[:, 1].max(initial=-1) + 1, -1)
    if len(shared):
        (true_ids, a), (found_ids, b) = (np.unique(shared[k], return_inverse=True) for k in "ab")
        true_partners, found_partners = best_matching(Table.of(a, b))
        numbers[found_ids[found_partners]] = true_ids[true_partners]
    alone = numbers < 0
    numbers[alone] = truth[:, 1].max(initial=-1) + 1 + np.arange(alone.sum())
    return numbers


@dataclass(frozen=True)
class Answer:
    groups: Array
    """One for each node, numbered as the planted ones where they match, or -1 if left out."""
    mistakes: Array
    """Whether a node's found groups are other than the partners of its planted ones."""
    planted: int
    caption: str

    @classmethod
    def of(cls, network: Network, labels: Any) -> "Answer":
        n, truth, side = network.n, _planted_rows(network), as_grouping(labels)
        everyone = Grouping(np.arange(n), np.zeros(n, np.int64), n, network.names, is_network=True)
        require_same_order(everyone, side)
        found = join(everyone, side).found.astype(np.int64)
        numbers = _renumbered(truth, found)
        found[:, 1] = numbers[found[:, 1]]
        groups, planted = _one_each(n, found), int(truth[:, 1].max(initial=-1)) + 1
        caption = f"{len(numbers):,} group{'s' * (len(numbers) != 1)} found"
        if not planted:
            left_out = int((groups < 0).sum())
            caption += f"; rings mark the nodes left out: {left_out:,}" * bool(left_out)
            return cls(groups, groups < 0, 0, caption)
        differing = np.setxor1d(truth @ [1, n], found @ [1, n]) % n
        is_judged = planted_groups(network) >= 0
        mistakes = is_judged & (np.bincount(differing, minlength=n) > 0)
        count = f"{mistakes.sum():,} of {is_judged.sum():,} nodes"
        caption += f", {planted:,} planted; rings mark the mistakes: {count}"
        return cls(groups, mistakes, planted, caption)

    def colours(self, count: int) -> Array:
        """Which of `count` each node gets. A group without a partner gets a free one, if any."""
        free = count - self.planted
        if free <= 0:
            return self.groups % count
        extra = self.planted + (self.groups - self.planted) % free
        return np.where(self.groups < self.planted, self.groups, extra)
