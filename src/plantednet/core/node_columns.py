"""Arrays with a row for each node, and the flat columns in which files and graphs hold them."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from plantednet.core.fields import NetworkFields
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array


@dataclass(frozen=True)
class NodeColumn:
    """A field of `Network` that folders, single files and conversions all carry."""

    field: str
    name: str
    """In files and as a node attribute."""
    dtype: DTypeLike
    ndim: int
    """1 for the shape (n,), and 2 for (n, d), whose columns are name_0, name_1 and so on."""
    group: str
    """What messages call it. The columns of a group are read only if all are there."""


NODE_COLUMNS = [
    NodeColumn("angles", "angle", np.float64, 1, "coordinates"),
    NodeColumn("radii", "radius", np.float64, 1, "coordinates"),
]

# The columns that hold a node's number, its name and its communities.
_BUILT_IN = ("node", "name", "label", "community", "communities")


def flat_columns(name: str, values: Array) -> dict[str, Array]:
    if values.ndim == 1:
        return {name: values}
    return {f"{name}_{index}": column for index, column in enumerate(values.T)}


def joined_columns(
    name: str, columns: Mapping[str, Any], ndim: int, dtype: DTypeLike | None = None
) -> Array | None:
    """The inverse of `flat_columns`, or None if the columns are not there."""
    if ndim == 1:
        return np.array(columns[name], dtype) if name in columns else None
    titles = itertools.takewhile(columns.__contains__, (f"{name}_{i}" for i in itertools.count()))
    parts = [np.array(columns[title], dtype) for title in titles]
    return np.column_stack(parts) if parts else None


def declared_arrays(network: NetworkFields) -> dict[NodeColumn, Array]:
    """Those of `NODE_COLUMNS` that the network has."""
    arrays = {column: getattr(network, column.field) for column in NODE_COLUMNS}
    return {column: values for column, values in arrays.items() if values is not None}


def declared_fields(columns: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `NODE_COLUMNS` that these flat columns hold."""
    fields = {}
    for group in {column.group for column in NODE_COLUMNS}:
        members = [column for column in NODE_COLUMNS if column.group == group]
        if not all((c.name if c.ndim == 1 else f"{c.name}_0") in columns for c in members):
            continue
        for column in members:
            try:
                fields[column.field] = joined_columns(
                    column.name, columns, column.ndim, column.dtype
                )
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"The node attribute {column.name} must hold numbers: {error}"
                ) from None
    return fields


def node_data_columns(network: NetworkFields) -> dict[str, Array]:
    """`node_data` as flat columns. It is an error if they could not be read back as they are."""
    declared = {column.name for column in NODE_COLUMNS}
    taken = {*_BUILT_IN, *declared, *network.node_data}
    columns: dict[str, Array] = {}
    for name, values in network.node_data.items():
        _require_storable(name, values, network.n)
        flat = flat_columns(name, np.asarray(values))
        # A further column called name_d would be read as a part of this array.
        spread = [*flat, f"{name}_{len(flat)}"] if values.ndim == 2 else []
        in_declared = any(
            c.ndim == 2 and re.fullmatch(rf"{c.name}_\d+", name) for c in NODE_COLUMNS
        )
        if name in (*_BUILT_IN, *declared) or in_declared or taken.intersection(spread):
            raise InputError(
                f"node_data[{name!r}] would share a column with other data. Rename it."
            )
        columns |= flat
    return columns


def _require_storable(name: object, values: object, n: int) -> None:
    where = f"node_data[{name!r}]"
    if not (isinstance(name, str) and name.isidentifier()):
        raise InputError(f"{where} needs a name of letters, digits and underscores.")
    if not isinstance(values, np.ndarray):
        raise InputError(f"{where} must be a NumPy array, not {type(values).__name__}.")
    if values.ndim not in (1, 2) or len(values) != n or 0 in values.shape[1:]:
        raise InputError(f"{where} must have the shape ({n},) or ({n}, d), not {values.shape}.")
    if np.ma.is_masked(values):
        raise InputError(f"{where} is masked. Fill its gaps, for example with NaN.")
    is_text = values.dtype.kind == "U" or (
        values.dtype == object and all(isinstance(value, str) for value in values.flat)
    )
    if not is_text and (values.dtype.kind not in "biuf" or values.dtype.itemsize > 8):
        raise InputError(
            f"{where} must hold numbers of up to 64 bits, booleans or text, not {values.dtype}."
        )
