"""Community labels as users give them, turned into integer arrays."""

from numbers import Real
from typing import Any

import numpy as np

from plantednet.core.fields import NetworkFields
from plantednet.core.pairs import key_pairs, pair_keys
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array, distinct, run_starts


def _absent(value: object) -> bool:
    return value is None or value == "" or (isinstance(value, Real) and value != value)


def encode(values: Any) -> tuple[Array, Array | None]:
    """Labels, and their names unless they are whole numbers. None, NaN and "" are masked."""
    is_array = isinstance(values, np.ndarray)
    try:
        array = values if is_array else np.asarray(values)
    except ValueError as error:
        raise InputError(f"Expected one label for each node: {error}") from None
    if array.ndim != 1:
        raise InputError(f"Expected one label for each node, not an array of shape {array.shape}.")
    missing, array, names = np.ma.getmaskarray(array), np.asarray(array), None
    if array.dtype.kind in "OUS":
        items = (array if is_array else np.asarray(values, object)).tolist()
        missing = missing | np.array([_absent(item) for item in items], bool)
        present = [item for item, absent in zip(items, missing, strict=True) if not absent]
        numeric = all(isinstance(item, Real) for item in present)
        array = np.array(present if numeric else [str(item) for item in present])
    else:
        missing = missing | (array != array)
        array = array[~missing] if missing.any() else array
    kind = array.dtype.kind
    if kind not in "biu" and not (kind == "f" and _whole(array)):
        names, array = np.unique(array, return_inverse=True)
    if not missing.any():
        return array.astype(np.int64, copy=False), names
    labels = np.full(len(missing), -1)
    labels[~missing] = array
    return np.ma.masked_array(labels, missing), names


def _whole(array: Array) -> bool:
    return bool(np.all((array == np.floor(array)) & (np.abs(array) < 2**53)))


def group_codes(labels: Array) -> Array:
    """The same groups numbered from 0 without gaps, and -1 for a masked label."""
    if np.ma.is_masked(labels):
        known = ~np.ma.getmaskarray(labels)
        codes = np.full(len(labels), -1)
        codes[known] = group_codes(np.asarray(labels)[known])
        return codes
    values = np.asarray(labels)
    if len(values) and values.min() >= 0 and values.max() < 4 * len(values):
        renumbered: Array = (np.cumsum(np.bincount(values) > 0) - 1)[values]  # Spares a sort.
        return renumbered
    return np.unique(values, return_inverse=True)[1]


def from_memberships(n: int, nodes: Array, values: Any) -> dict[str, Any]:
    """The `Network` fields for (node, label) rows: a partition if no node has two labels."""
    labels, names = encode(values)
    known = ~np.ma.getmaskarray(labels)
    groups, codes = np.unique(np.asarray(labels)[known], return_inverse=True)
    rows = key_pairs(
        distinct(pair_keys(nodes[known], codes, len(groups), ordered=True)), len(groups)
    )
    members, labels = rows[:, 0], groups[rows[:, 1]]
    if not run_starts(members).all():
        return {"memberships": np.column_stack([members, labels]), "label_names": names}
    full = np.ma.masked_array(np.full(n, -1), True)
    full[members] = labels
    return {"labels": full if len(members) < n else full.data, "label_names": names}


def leaves_community(network: NetworkFields) -> Array:
    """For each edge, whether its ends have no community in common."""
    if network.memberships is None:
        ends = np.asarray(network.labels)[network.edges]
        return np.asarray(ends[:, 0] != ends[:, 1])
    from scipy import sparse

    nodes, groups = network.memberships[:, 0], group_codes(network.memberships[:, 1])
    shape = network.n, groups.max() + 1
    member = sparse.csr_array((np.ones(len(nodes), bool), (nodes, groups)), shape)
    shared = member[network.edges[:, 0]].multiply(member[network.edges[:, 1]])
    return np.asarray(np.diff(shared.indptr) == 0)


def outside_shares(ends: Array, outside: Array, weights: Array | None = None) -> Array:
    """For each node in `ends`, which has a row for each edge: the share of its links that leave."""
    each = None if weights is None else np.repeat(weights, ends.shape[1])
    totals = np.bincount(ends.ravel(), each)
    if weights is not None:
        each = np.repeat(weights[outside], ends.shape[1])
    leaving = np.bincount(ends.compress(outside, axis=0).ravel(), each, len(totals))
    return np.asarray(leaving[totals > 0] / totals[totals > 0])
