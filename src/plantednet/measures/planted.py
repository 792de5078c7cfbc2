"""Measures of the planted communities."""

import numpy as np

from plantednet.labelling import group_codes
from plantednet.measures.subject import Subject, UndefinedError
from plantednet.support.arrays import Array


def _labelled_edges(subject: Subject) -> tuple[Array, Array]:
    """The edges whose ends both have a label, and the ends' communities."""
    if subject.network.labels is None:
        raise UndefinedError("the network has no labels")
    groups = group_codes(subject.network.labels).astype(np.int32)
    edges, ends = subject.edges, groups[subject.edges]
    if groups.min(initial=0) < 0:
        known = (ends >= 0).all(axis=1)
        edges, ends = edges[known], ends[known]
    if len(edges) == 0:
        raise UndefinedError("no edge joins two labelled nodes")
    return edges, ends


def mixing(subject: Subject) -> float:
    """The mean, over nodes with links, of the share of a node's links that leave its community."""
    edges, ends = subject.once(_labelled_edges)
    return mean_outside_share(edges, ends[:, 0] != ends[:, 1], subject.n)


def mean_outside_share(edges: Array, outside: Array, n: int) -> float:
    degrees = np.bincount(edges.ravel(), minlength=n)
    leaving = np.bincount(edges[outside].ravel(), minlength=n)
    return float(np.mean(leaving[degrees > 0] / degrees[degrees > 0]))


def planted_modularity(subject: Subject) -> float:
    _, ends = subject.once(_labelled_edges)
    shares = np.bincount(ends.ravel()) / ends.size
    return float(np.mean(ends[:, 0] == ends[:, 1]) - np.sum(shares**2))


def mixing_limit(subject: Subject) -> float:
    """(n − largest community)/n, the mixing above which communities are not well defined."""
    rows = subject.network.membership_rows()
    if rows is None or len(rows) == 0:
        raise UndefinedError("the network has no labels")
    return float(1 - np.bincount(group_codes(rows[:, 1])).max() / subject.n)
