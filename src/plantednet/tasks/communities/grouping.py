"""The two sides of a comparison, joined by node."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from plantednet.core.any_graph import as_network
from plantednet.core.communities import encode, group_codes
from plantednet.core.network import Network
from plantednet.core.pairs import key_pairs, pair_keys
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array, distinct, run_starts
from plantednet.tasks.communities.node_order import NamedLabels, refuse_misreading

_COLLECTIONS = (set, frozenset, list, tuple, range, np.ndarray)


@dataclass(frozen=True)
class Grouping:
    """Memberships, as the node and the group of each. A node may have any number."""

    nodes: Array | list[Any]
    groups: Array
    size: int | None = None
    """If the side lists every node, how many there are; `nodes` are then positions."""
    names: Array | None = None
    is_network: bool = False
    """Then, without names, its positions are its nodes' ids."""
    bare: Array | None = None
    """If the side is labels in an order that it does not state, each entry's group."""


def in_step(truth: Any, found: Any) -> bool:
    """Whether the sides are two bare arrays with a number for each node, and so need no join."""
    return all(
        type(side) in (np.ndarray, NamedLabels)
        and getattr(side, "names", None) is None
        and side.dtype.kind == "i"
        for side in (truth, found)
    ) and truth.shape == found.shape == (max(1, truth.size),)


def is_graph(side: Any) -> bool:
    return any(hasattr(side, mark) for mark in ("edges", "get_edgelist", "tocoo"))


def as_grouping(side: Any) -> Grouping:
    if isinstance(side, Grouping):
        return side
    if side is None:
        raise InputError(
            "There are no labels to score. Read the network with labels=, or, if its communities "
            "overlap, pass the network itself."
        )
    if is_graph(side):
        network = as_network(side)
        rows = network.membership_rows()
        if rows is None:
            return as_grouping(None)
        return Grouping(
            rows[:, 0], group_codes(rows[:, 1]), network.n, network.names, is_network=True
        )
    if hasattr(side, "to_edge_community_map"):  # cdlib's communities of edges
        side = [{end for edge in edges for end in edge[:2]} for edges in side.communities]
    elif hasattr(side, "to_node_community_map"):  # cdlib's other clusterings
        side = [list(community) for community in side.communities]
    elif hasattr(side, "membership"):  # igraph's clusterings and covers
        is_cover = bool(side.membership) and isinstance(side.membership[0], list)
        side = list(side) if is_cover else side.membership
    if isinstance(side, Mapping) or (hasattr(side, "items") and hasattr(side, "index")):
        return _from_mapping(dict(side.items()))  # A pandas Series is keyed by its index.
    if isinstance(side, str | bytes) or not hasattr(side, "__iter__"):
        raise InputError(f"Expected labels, a mapping or a list of node sets, not {side!r:.60}.")
    if not hasattr(side, "__array__"):
        side = list(side)
        collections = {issubclass(kind, _COLLECTIONS) for kind in set(map(type, side))}
        if collections <= {True}:  # An empty list is a result with no communities.
            groups = np.repeat(np.arange(len(side)), np.fromiter(map(len, side), np.int64))
            return Grouping(list(itertools.chain.from_iterable(side)), group_codes(groups))
        if True in collections:
            raise InputError("Expected either labels or node sets, not a mixture of both.")
    codes = group_codes(encode(side)[0])
    nodes = np.flatnonzero(codes >= 0)
    if isinstance(side, NamedLabels) and side.names is not None:
        return Grouping(nodes, codes[nodes], len(codes), side.names)
    bare = codes
    if np.ma.is_masked(side) and side.dtype.kind == "i":
        bare = np.asarray(side)  # Masking some nodes of a result leaves it recognisable.
    return Grouping(nodes, codes[nodes], len(codes), bare=bare)


def _from_mapping(mapping: dict[Any, Any]) -> Grouping:
    nodes, labels = list(mapping), list(mapping.values())
    several = (set, frozenset, list, tuple)
    if not set(map(type, labels)).isdisjoint(several):
        lists = [value if isinstance(value, several) else [value] for value in labels]
        nodes = [node for node, items in zip(nodes, lists, strict=True) for _ in items]
        labels = list(itertools.chain.from_iterable(lists))
    codes = group_codes(encode(labels)[0])
    return Grouping(list(itertools.compress(nodes, (codes >= 0).tolist())), codes[codes >= 0])


def positions_in(side: Grouping, other: Grouping, which: str) -> Array:
    """`side`'s nodes as positions in `other`, which lists every node."""
    assert other.size is not None
    keys = side.nodes
    if side.size is not None:
        if side.names is None or other.names is None or side.names is other.names:
            if side.size != other.size:
                raise InputError(
                    f"The two sides have {other.size} and {side.size} nodes. To cover only some "
                    "nodes, give a node-to-label mapping."
                )
            return np.asarray(keys)
        keys = side.names[keys].tolist()
    if other.names is not None:
        index = {name: i for i, name in enumerate(other.names.tolist())}
        positions = np.array([index.get(key, -1) for key in keys], np.int64)
    else:
        size = other.size
        whole = all(issubclass(kind, Integral) for kind in set(map(type, keys)))
        positions = np.array(keys if whole else [k if k in range(size) else -1 for k in keys])
    strangers = np.flatnonzero((positions < 0) | (positions >= other.size))
    if len(strangers):
        hint = "" if other.names is not None else (
            f", whose nodes are 0 to {other.size - 1}. To join by name, pass a mapping"
        )  # fmt: skip
        raise InputError(
            f"The node {keys[strangers[0]]!r:.60} of {which} is not on the other side{hint}."
        )
    return positions.astype(np.int64)


@dataclass(frozen=True)
class Joined:
    """Both sides as sorted (node, group) rows, over the n nodes that the truth labels."""

    n: int
    truth: Array
    found: Array
    truth_coverage: float
    """The share of all known nodes that the truth labels."""

    @property
    def overlapping(self) -> bool:
        return len(self.truth) > self.n or len(self.found) > covered(self.found)


def covered(rows: Array) -> int:
    """How many nodes are in these sorted (node, group) rows."""
    return int(run_starts(rows[:, 0]).sum())


def _numbered(side: Grouping, other: Grouping) -> Grouping:
    """A network without names, named by its numbers if the other side has those in any order."""
    if side.is_network and side.names is None and other.names is not None:
        numbers = np.arange(side.size or 0)
        if other.names.dtype.kind == "i" and np.array_equal(np.sort(other.names), numbers):
            return replace(side, names=numbers)
    return side


def require_same_order(truth: Grouping, found: Grouping) -> None:
    """Bare labels are read in the other side's order. Refuse where that is known to be wrong."""
    for side, other in (truth, found), (found, truth):
        if side.bare is not None and other.bare is None and other.size in (None, side.size):
            refuse_misreading(side.bare, other.names)


def join(truth: Grouping, found: Grouping) -> Joined:
    truth, found = _numbered(truth, found), _numbered(found, truth)
    if truth.size is not None:
        total, truth_nodes = truth.size, np.asarray(truth.nodes)
        found_nodes = positions_in(found, truth, "the result")
    elif found.size is not None:
        total, found_nodes = found.size, np.asarray(found.nodes)
        truth_nodes = positions_in(truth, found, "the truth")
    else:
        index: dict[Any, int] = {}
        truth_nodes, found_nodes = (
            np.array([index.setdefault(key, len(index)) for key in side.nodes], np.int64)
            for side in (truth, found)
        )
        total = len(index)
        if len(found_nodes) and found_nodes.min() > truth_nodes.max(initial=0):
            raise InputError("The two sides have no node in common. Check their ids' types.")
    labelled = np.bincount(truth_nodes, minlength=total) > 0
    n = int(labelled.sum())
    if n == 0:
        raise InputError("The truth labels no node, so there is nothing to score.")
    renumbered, kept = np.cumsum(labelled) - 1, labelled[found_nodes]
    return Joined(
        n,
        _rows(renumbered[truth_nodes], truth.groups),
        _rows(renumbered[found_nodes[kept]], group_codes(found.groups[kept])),
        n / total,
    )


def nodes_of(network: Network) -> Grouping:
    """The network as a side with no communities."""
    return Grouping([], np.empty(0, np.int64), network.n, network.names, is_network=True)


def placed_in(network: Network, found: Grouping) -> Array:
    """Sorted (node, group) rows over all of the network's nodes, labelled or not."""
    whole = nodes_of(network)
    nodes = positions_in(_numbered(found, whole), _numbered(whole, found), "the result")
    return _rows(nodes, found.groups)


def _rows(nodes: Array, groups: Array) -> Array:
    steps = nodes[1:] - nodes[:-1]
    if ((steps > 0) | ((steps == 0) & (groups[1:] > groups[:-1]))).all():
        return np.column_stack([nodes, groups])
    count = int(groups.max()) + 1
    keys = distinct(pair_keys(nodes, groups, count, ordered=True))
    return key_pairs(keys, count).astype(np.int64)


def membership_rows(found: Any, n: int, renumbered: Array | None = None) -> Array:
    """What a method returned for the nodes 0 to n − 1, as sorted (node, group) rows."""
    side = as_grouping(found)
    nodes = positions_in(side, Grouping([], side.groups, n), "the result")
    return _rows(nodes if renumbered is None else renumbered[nodes], side.groups)


def as_found(rows: Array, network: Network, *, as_sets: bool = False) -> Array | list[set[Any]]:
    """Such rows as `score` takes them: labels, masked where left out, or node sets for a cover."""
    nodes, groups = rows.T
    if as_sets or not run_starts(nodes).all():
        sets: list[set[Any]] = [set() for _ in range(groups.max(initial=-1) + 1)]
        ids = nodes if network.names is None else network.names[nodes]
        for node, group in zip(ids.tolist(), groups.tolist(), strict=True):
            sets[group].add(node)
        return sets
    labels = np.full(network.n, -1)
    labels[nodes] = groups
    return labels if len(nodes) == network.n else np.ma.masked_less(labels, 0)
