"""Names, communities and the declared node columns as node attributes."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from plantednet.core.communities import encode, from_memberships
from plantednet.core.convert.label_choice import (
    LabelColumn,
    column_index,
    count_groups,
    listed_columns,
    listing,
    unknown_column,
)
from plantednet.core.fields import AnyNetwork, NetworkFields
from plantednet.core.node_columns import (
    NODE_COLUMNS,
    declared_arrays,
    declared_fields,
    flat_columns,
)
from plantednet.core.notes import look_alike_notes, with_notes
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array

_LABEL_ATTRIBUTE = "community"
_COVER_ATTRIBUTE = "communities"


def with_chosen_labels(
    network: AnyNetwork,
    columns: dict[str, Any],
    labels: str | None,
    label_column: LabelColumn,
    tables: Sequence[str] = (),
) -> AnyNetwork:
    """`with_attributes` for a file's table of nodes, whose columns are in the file's order.

    Either `labels` or `label_column` may name the column. If neither does and the table has no
    column `community`, a note lists the candidates, and after them the file's other `tables`.
    """

    def choices() -> str:
        return ", ".join(filter(None, [listed_columns(columns), *tables]))

    if labels is not None and labels not in columns:
        raise unknown_column("node attribute", labels, map(str, columns), choices())
    if label_column is not None:
        if labels is not None and labels != label_column:
            raise InputError(f"labels={labels!r} is one column already. Leave out label_column.")
        titles = list(columns)
        if (index := column_index(titles, label_column)) is None:
            raise unknown_column("label_column", label_column, titles, choices())
        labels = titles[index]
    network = with_file_attributes(network, columns, labels)
    if network.labels is not None or network.memberships is not None:
        names = network.label_names
        notes = [] if names is None else look_alike_notes(names, "labels")
    else:
        counts = ((name, count_groups(values)) for name, values in columns.items())
        groups = [(name, count) for name, count in counts if 1 < count < network.n]
        offer = ", ".join(filter(None, [listing(groups, len(groups)), *tables]))
        notes = [f"Read no communities. As labels, you can choose: {offer}."] if offer else []
    return with_notes(network, *notes) if notes else network


def with_file_attributes(
    network: AnyNetwork, columns: dict[str, Any], labels: str | None
) -> AnyNetwork:
    """`with_attributes` for another program's file, where an angle need not be a coordinate."""
    try:
        declared_fields(columns)
    except InputError as error:
        theirs = {column.name for column in NODE_COLUMNS} - {labels}
        columns = {name: values for name, values in columns.items() if name not in theirs}
        network = with_notes(network, f"Read no coordinates. {error}.")
    return with_attributes(network, columns, labels)


def with_attributes(network: AnyNetwork, columns: dict[str, Any], labels: str | None) -> AnyNetwork:
    """Take names, communities and the declared columns from node attributes."""
    if labels is not None and labels not in columns:
        raise unknown_column("node attribute", labels, map(str, columns), listed_columns(columns))
    fields: dict[str, Any] = {}
    if labels is None and _COVER_ATTRIBUTE in columns:
        fields = _communities(
            network.n, columns[_COVER_ATTRIBUTE], columns.get("name"), spaced=True
        )
    if (chosen := labels or _LABEL_ATTRIBUTE) in columns:
        fields |= _communities(
            network.n, columns[chosen], columns.get("name"), chosen == _COVER_ATTRIBUTE
        )
    fields |= declared_fields(columns)
    if "name" in columns:
        fields["names"] = _names(columns["name"])
    return replace(network, **fields)


def _communities(n: int, values: Any, names: Any, spaced: bool) -> dict[str, Any]:
    """From each node's label or collection of labels. If `spaced`, text holds several labels."""
    several = (set, frozenset, list, tuple)
    if not spaced and (
        isinstance(values, np.ndarray) or not any(isinstance(v, several) for v in values)
    ):
        return dict(zip(["labels", "label_names"], encode(values), strict=True))
    # networkx's LFR gives each node the set of its community's members.
    sets = names is not None and all(isinstance(value, set) for value in values)
    if sets and all(name in value for name, value in zip(names, values, strict=True)):
        return _communities(n, [min(value) for value in values], None, spaced=False)

    def listed(value: Any) -> list[Any]:
        if isinstance(value, str) and spaced:
            return [int(word) if word.isdecimal() else word for word in value.split()]
        return list(value) if isinstance(value, several) else [value]

    lists = list(map(listed, values))
    nodes = np.repeat(np.arange(n), [len(items) for items in lists])
    return from_memberships(n, nodes, list(itertools.chain.from_iterable(lists)))


def _names(values: Any) -> Array | None:
    if not (isinstance(values, np.ndarray) and values.dtype.kind == "i"):
        if len(set(values)) < len(values):
            return None  # Repeated names cannot identify nodes.
        whole = all(issubclass(kind, Integral) for kind in set(map(type, values)))
        whole = whole and all(abs(int(value)) < 2**63 for value in values)
        values = np.fromiter(values, np.int64 if whole else object, len(values))
    return None if np.array_equal(values, np.arange(len(values))) else values


def node_attributes(network: NetworkFields) -> dict[str, Array]:
    """The inverse of `with_attributes`."""
    labels = network.labels
    if labels is not None and network.label_names is not None:
        labels = np.ma.masked_array(network.label_names[np.asarray(labels)], np.ma.getmask(labels))
    columns = {"name": network.names, _LABEL_ATTRIBUTE: labels}
    for column, values in declared_arrays(network).items():
        columns |= flat_columns(column.name, values)
    if network.memberships is not None:
        texts: list[list[str]] = [[] for _ in range(network.n)]
        for node, community in network.memberships.tolist():
            texts[node].append(str(community))
        columns[_COVER_ATTRIBUTE] = np.array([" ".join(items) for items in texts], object)
    return {name: column for name, column in columns.items() if column is not None}
