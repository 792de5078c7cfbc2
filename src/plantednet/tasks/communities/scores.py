"""How well found communities agree with the truth."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from plantednet.core.communities import group_codes
from plantednet.errors import InputError, unknown
from plantednet.runtime.arrays import Array, run_starts
from plantednet.runtime.interrupts import interruptible
from plantednet.tasks.communities import partitions
from plantednet.tasks.communities.grouping import (
    Joined,
    as_grouping,
    in_step,
    join,
    require_same_order,
)
from plantednet.tasks.communities.partitions import Table

PARTITION_SCORES: dict[str, Callable[[Table], float]] = {
    "ami": partitions.ami,
    "nmi": partitions.nmi,
    "ari": partitions.ari,
    "rmi": partitions.rmi,
    "ecs": partitions.ecs,
}
COVER_SCORES = ("onmi", "omega_index", "onmi_lfk")  # functions in `covers`, which loads on use
SCORES = (*PARTITION_SCORES, *COVER_SCORES)


def score(truth: Any, found: Any, names: str | Iterable[str] | None = None) -> dict[str, float]:
    """Compare found communities with the true ones; 1 is full agreement.

    Each side is a label array, a node-to-label mapping, a list of node sets or a labelled network.
    Only nodes that the truth labels are scored. Those that `found` leaves out count as misplaced,
    and the result then also has its "coverage". docs/measures.md has the rule.

    >>> score([0, 0, 1, 1], [{2, 3}, {0, 1}], ["ami", "ari"])
    {'ami': 1.0, 'ari': 1.0}
    """
    names = [names] if isinstance(names, str) else None if names is None else list(names)
    wanted = list(PARTITION_SCORES) if names is None else names
    if in_step(truth, found) and PARTITION_SCORES.keys() >= set(wanted):
        return interruptible(
            lambda: _partition_scores(group_codes(truth), group_codes(found), wanted),
            size=100 * len(truth),
        )
    sides = as_grouping(truth), as_grouping(found)
    require_same_order(*sides)
    memberships = sum(len(side.groups) for side in sides)
    return interruptible(lambda: score_joined(join(*sides), names), size=1000 * memberships)


def refuse_cover(names: Iterable[str]) -> None:
    for name in PARTITION_SCORES.keys() & set(names):
        raise InputError(
            f"{name} compares partitions, but a node is in several communities. "
            "Use onmi or omega_index."
        )


def score_joined(sides: Joined, names: str | Iterable[str] | None) -> dict[str, float]:
    covered = int(run_starts(sides.found[:, 0]).sum())
    overlapping = len(sides.truth) > sides.n or len(sides.found) > covered
    if names is None:
        names = COVER_SCORES[:2] if overlapping else PARTITION_SCORES
    names = [names] if isinstance(names, str) else list(names)
    for name in set(names) - set(SCORES):
        raise unknown("score", name, SCORES)
    if overlapping:
        refuse_cover(names)
    completions = [sides] if covered == sides.n else _completions(sides)
    values = np.min([_scores(completed, names) for completed in completions], axis=0)
    coverage = covered / sides.n
    result = dict(zip(names, np.minimum(values, values * coverage).tolist(), strict=True))
    if coverage < 1:
        result["coverage"] = coverage
    if sides.truth_coverage < 1:
        result["truth_coverage"] = sides.truth_coverage
    return result


def _partition_scores(truth: Array, found: Array, names: Iterable[str]) -> dict[str, float]:
    table = Table.of(truth, found)
    return {name: 1.0 if table.identical else PARTITION_SCORES[name](table) for name in names}


def _scores(sides: Joined, names: list[str]) -> list[float]:
    wanted = PARTITION_SCORES.keys() & names
    values = _partition_scores(sides.truth[:, 1], sides.found[:, 1], wanted) if wanted else {}
    for name in set(COVER_SCORES) & set(names):
        from plantednet.tasks.communities import covers

        values[name] = getattr(covers, name)(sides)
    return [values[name] for name in names]


def _evened_out(table: Table, truth: Array) -> Array:
    """For nodes of these sorted true communities: the large found group where each is rarest."""
    largest = np.argsort(-table.found_sizes, kind="stable")[:8]
    kinds, first, row, sizes = np.unique(
        truth, return_index=True, return_inverse=True, return_counts=True
    )
    counts = np.zeros((len(kinds), len(largest)))
    for place, group in enumerate(largest):
        cells = (table.columns == group) & np.isin(table.rows, kinds)
        counts[np.searchsorted(kinds, table.rows[cells]), place] = table.counts[cells]
    totals, placing = table.found_sizes[largest].astype(float), np.empty(len(truth), np.int64)
    # The shares change as nodes are placed, so they go in 16 helpings.
    helping = (np.arange(len(truth)) - first[row]) * 16 // sizes[row]
    for turn in range(16):
        now = helping == turn
        chosen = ((counts[row[now]] + 0.5) / (totals + 0.5)).argmin(axis=1)
        np.add.at(counts, (row[now], chosen), 1)
        totals += np.bincount(chosen, minlength=len(totals))
        placing[now] = largest[chosen]
    return placing


def _completions(sides: Joined) -> list[Joined]:
    """The sides again, with the nodes that were left out misplaced in four ways."""
    truth = sides.truth[run_starts(sides.truth[:, 0]), 1]
    nodes, groups = sides.found.T
    missing = np.flatnonzero(np.bincount(nodes, minlength=sides.n) == 0)
    missing = missing[np.argsort(truth[missing], kind="stable")]
    count, turn = int(groups.max(initial=-1)) + 1, np.arange(len(missing))
    placings = [count + turn]  # each alone
    if count:
        table = Table.of(truth[nodes], groups)
        best = np.full(truth.max() + 1, -1)
        order = np.argsort(table.counts, kind="stable")
        best[table.rows[order]] = table.columns[order]
        right = best[truth[missing]]
        largest = np.argsort(-table.found_sizes, kind="stable")[[0, min(1, count - 1)]]
        placings.append((right + 1 + turn % max(1, count - 1)) % count)  # dealt to wrong groups
        placings.append(np.where(right == largest[0], largest[1], largest[0]))  # in one wrong group
        placings.append(_evened_out(table, truth[missing]))

    def completed(placing: Array) -> Joined:
        rows = np.concatenate([sides.found, np.column_stack([missing, placing])])
        return replace(sides, found=rows[np.argsort(rows[:, 0], kind="stable")])

    return list(map(completed, placings))
