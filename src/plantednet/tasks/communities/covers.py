"""Scores of two covers, in which a node may be in any number of communities."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import entr

from plantednet.core.pairs import pair_keys
from plantednet.runtime.arrays import Array, distinct, offsets
from plantednet.tasks.communities.grouping import Joined

_PAIRS_AT_ONCE = 2**22


def _compressed(rows: Array, n: int) -> tuple[Array, Array, Array]:
    """`rows` are in order of their nodes."""
    groups, starts = np.ascontiguousarray(rows[:, 1]), offsets(np.bincount(rows[:, 0], minlength=n))
    return np.ones(len(rows), np.int64), groups, starts


def _incidence(rows: Array, n: int) -> Any:
    return sparse.csr_array(_compressed(rows, n), (n, rows[:, 1].max() + 1))


def _overlaps(sides: Joined) -> tuple[Array, Array, Array]:
    """The true and found communities that share nodes, and how many."""
    shape = sides.found[:, 1].max() + 1, sides.n
    found = sparse.csc_array(_compressed(sides.found, sides.n), shape)
    # By columns, so true communities are outer.
    shared = (found @ _incidence(sides.truth, sides.n)).tocsc()
    return (
        np.repeat(np.arange(shared.shape[1]), np.diff(shared.indptr)),
        shared.indices,
        shared.data,
    )


def f1(sides: Joined) -> float:
    """Each community's F1 with its best match, averaged both ways (Yang and Leskovec, 2013)."""
    *pairs, shared = _overlaps(sides)
    sizes = [np.bincount(rows[:, 1]) for rows in (sides.truth, sides.found)]
    values = 2 * shared / (sizes[0][pairs[0]] + sizes[1][pairs[1]])
    best = [np.zeros(len(counts)) for counts in sizes]
    for side in 0, 1:
        np.maximum.at(best[side], pairs[side], values)
    return float(best[0].mean() + best[1].mean()) / 2


def _entropies(sides: Joined) -> list[tuple[Array, Array]]:
    """For each side, each community's entropy, and what is left of it given its best match."""
    n, sizes = sides.n, [np.bincount(rows[:, 1]) for rows in (sides.truth, sides.found)]
    height, width = map(len, sizes)
    true_groups, found_groups, shared = _overlaps(sides)
    sharing = true_groups * width + found_groups
    # Two disjoint communities can match only if they hold half of the nodes between them.
    large = [np.flatnonzero(4 * counts >= n) for counts in sizes]
    keys = [
        sharing,
        np.add.outer(large[0] * width, np.arange(width)).ravel(),
        np.add.outer(np.arange(height) * width, large[1]).ravel(),
    ]
    cells = distinct(np.concatenate(keys))
    pairs, both = np.divmod(cells, width), np.zeros(len(cells), np.int64)
    both[cells.searchsorted(sharing)] = shared
    only = [counts[which] - both for counts, which in zip(sizes, pairs, strict=True)]
    agreeing = entr(both / n) + entr((n - both - only[0] - only[1]) / n)
    differing = entr(only[0] / n) + entr(only[1] / n)
    valid = agreeing >= differing  # Otherwise one community resembles the other's complement.
    own = [entr(counts / n) + entr(1 - counts / n) for counts in sizes]
    left = [entropy.copy() for entropy in own]
    for side in 0, 1:
        conditional = agreeing + differing - own[1 - side][pairs[1 - side]]
        np.minimum.at(left[side], pairs[side][valid], conditional[valid])
    return list(zip(own, left, strict=True))


def onmi(sides: Joined) -> float:
    """Overlapping NMI, over the larger entropy (McDaid, Greene and Hurley, 2011)."""
    entropies = _entropies(sides)
    largest = max(own.sum() for own, _ in entropies)
    return (
        float(sum((own - left).sum() for own, left in entropies) / 2 / largest) if largest else 1.0
    )


def onmi_lfk(sides: Joined) -> float:
    """Overlapping NMI, normalised for each community (Lancichinetti and others, 2009)."""
    entropies = _entropies(sides)
    if not any(left.max() > 1e-12 for _, left in entropies) and onmi(sides) > 0:
        return 1.0
    shares = [np.divide(left, own, out=np.ones(len(own)), where=own > 0) for own, left in entropies]
    return float(1 - (shares[0].mean() + shares[1].mean()) / 2)


def _alike(incidence: Any) -> tuple[Array, Array]:
    """A node of each set of nodes with the same memberships, and the set's size."""
    tags = np.random.default_rng(0).integers(-(2**63), 2**63, incidence.shape[1])
    _, first, counts = np.unique(incidence @ tags, return_index=True, return_counts=True)
    return first, counts


def _sharing(incidence: Any) -> Iterator[tuple[Array, Array, Array, Array]]:
    """In parts: two nodes that share a column, how many they share, and for how many pairs."""
    nodes, counts = _alike(incidence)
    rows = incidence[nodes]
    columns = rows.T.tocsr()
    work = np.cumsum(rows @ np.diff(columns.indptr)) // _PAIRS_AT_ONCE
    for part in np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(work)) + 1):
        shared = sparse.triu(rows[part] @ columns, int(part[0]))
        a, b = part[shared.row], shared.col
        pairs = np.where(a == b, counts[a] * (counts[a] - 1) // 2, counts[a] * counts[b])
        yield nodes[a], nodes[b], shared.data, pairs


def omega_index(sides: Joined) -> float:
    """The share of pairs that are together equally often, adjusted for chance."""
    truth, found = (_incidence(rows, sides.n) for rows in (sides.truth, sides.found))
    total = math.comb(sides.n, 2)
    size = max(np.diff(side.indptr).max() for side in (truth, found)) + 1
    together = np.zeros((2, size))
    for counts, side in zip(together, (truth, found), strict=True):
        for _, _, shared, pairs in _sharing(side):
            counts += np.bincount(shared, pairs, size)
        counts[0] = total - counts.sum()
    # Pairs that are together on both sides share a cell: a true and a found community at once.
    partners = found[sides.truth[:, 0]].tocoo()
    nodes, groups = sides.truth[partners.row].T
    cells = np.unique(
        pair_keys(groups, partners.col, found.shape[1], ordered=True), return_inverse=True
    )[1]
    agreeing = together[:, 0].sum() - total
    for a, b, product, pairs in _sharing(_incidence(np.column_stack([nodes, cells]), sides.n)):
        several = product > 1
        in_truth = truth[a[several]].multiply(truth[b[several]]).sum(axis=1)
        agreeing += (
            pairs.sum()
            + pairs[~several].sum()
            + pairs[several][in_truth**2 == product[several]].sum()
        )
    chance = together[0] @ together[1] / max(total, 1)
    return float((agreeing - chance) / (total - chance)) if total - chance > 1e-9 * total else 1.0
