"""How well found communities agree with the truth."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from plantednet.errors import InputError, look_up
from plantednet.evaluation import partitions
from plantednet.evaluation.grouping import Joined, as_grouping, join
from plantednet.evaluation.partitions import Table
from plantednet.support.arrays import Array, run_starts

SCORES: dict[str, Callable[[Table], float]] = {
    "ami": partitions.ami,
    "nmi": partitions.nmi,
    "ari": partitions.ari,
    "rmi": partitions.rmi,
    "ecs": partitions.ecs,
}


def score(truth: Any, found: Any, names: str | Iterable[str] | None = None) -> dict[str, float]:
    """Compare found communities with the true ones; 1 is full agreement.

    Each side is a label array, a node-to-label mapping, a list of node sets or a labelled network.
    Only nodes that the truth labels are scored. Those that `found` leaves out count as misplaced,
    and the result then has their complement's share as "coverage". docs/measures.md has the rule.

    >>> score([0, 0, 1, 1], [{2, 3}, {0, 1}], ["ami", "ari"])
    {'ami': 1.0, 'ari': 1.0}
    """
    return score_joined(join(as_grouping(truth), as_grouping(found)), names)


def score_joined(sides: Joined, names: str | Iterable[str] | None) -> dict[str, float]:
    names = list(SCORES) if names is None else [names] if isinstance(names, str) else list(names)
    functions = {name: look_up("score", name, SCORES) for name in names}
    covered = int(run_starts(sides.found[:, 0]).sum())
    if len(sides.truth) > sides.n or len(sides.found) > covered:
        raise InputError(f"{names[0]} compares partitions, but a node is in several communities.")
    tables = [Table.of(sides.truth[:, 1], labels) for labels in _completions(sides)]
    coverage = covered / sides.n
    result = {}
    for name, function in functions.items():
        value = min(1.0 if table.identical else function(table) for table in tables)
        result[name] = min(value, value * coverage)
    if coverage < 1:
        result["coverage"] = coverage
    if sides.truth_coverage < 1:
        result["truth_coverage"] = sides.truth_coverage
    return result


def _completions(sides: Joined) -> list[Array]:
    """The found labels, with the nodes that were left out misplaced in three ways."""
    truth, (nodes, groups) = sides.truth[:, 1], sides.found.T
    if len(nodes) == sides.n:
        return [groups]
    labels = np.full(sides.n, -1)
    labels[nodes] = groups
    missing = np.flatnonzero(labels < 0)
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
    completions = [labels.copy() for _ in placings]
    for completion, placing in zip(completions, placings, strict=True):
        completion[missing] = placing
    return completions
