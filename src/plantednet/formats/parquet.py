"""Edge lists as Parquet."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions, signature, signed_as
from plantednet.formats.named_nodes import from_named_ends, from_number_pairs
from plantednet.formats.tables import edge_table
from plantednet.formats.text import headers, lines
from plantednet.runtime.machine import require_memory

_FIT_INT64 = pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32
_SIGNATURE_KEY = "network"


def load(path: Path) -> pl.DataFrame:
    """One file, or a folder of parts."""
    try:
        table = pl.scan_parquet(
            sorted(path.glob("[!.]*.parquet")) if path.is_dir() else path, glob=False
        )
        rows = table.select(pl.len()).collect().item()
        require_memory(60.0 * rows, f"A table of {rows:,} rows", "Work on it in parts with Polars.")
        return table.collect()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"it cannot be read as Parquet: {error}") from None


def save(table: pl.DataFrame, path: Path, **options: Any) -> None:
    try:
        table.write_parquet(path, **options)
    except pl.exceptions.PolarsError as error:  # This is how Polars reports a full disk.
        raise OSError(f"Cannot write Parquet in {path.parent}: {error}") from None


def metadata(path: Path) -> dict[str, str]:
    """Empty for anything but a Parquet file."""
    try:
        with path.open("rb") as file:
            return pl.read_parquet_metadata(file)
    except (OSError, pl.exceptions.PolarsError):
        return {}


def recognises(head: bytes) -> bool:
    return head.startswith(b"PAR1\x15")


def read(path: Path, options: ReadOptions) -> Network:
    options.refuse_attribute()
    options = options.as_written(signed_as("directed", metadata(path).get(_SIGNATURE_KEY, "")))
    directed = bool(options.directed)
    table = load(path)
    first = table.columns[0] if table.width > 2 else None
    numbered = first in lines.ROW_NUMBER_TITLES and lines.counts_up(table[:, 0])
    skipped, table = (table.columns[:1], table[:, 1:]) if numbered else ([], table)
    if table.width < 2:
        raise InputError("it has one column. An edge list needs a source and a target.")
    source, target, weight = headers.column_roles(table.columns)
    for column in (table[:, index] for index in (source, target, weight) if index is not None):
        if column.dtype.is_nested() or column.dtype == pl.Binary:
            raise InputError(f"the column {column.name} holds {column.dtype}, not plain values.")
        absent = column.is_null() | (column.is_nan() if column.dtype.is_float() else False)
        if absent.any():
            raise InputError(f"row {absent.arg_true()[0] + 1} has no value for {column.name}.")
    ends = [table[:, source], table[:, target]]
    weights = None if weight is None else table[:, weight].to_numpy()
    ignored = skipped + [
        name for i, name in enumerate(table.columns) if i not in (source, target, weight)
    ]
    notes = [f"Ignored the columns {', '.join(ignored)}."] if ignored else []
    if all(end.dtype in _FIT_INT64 for end in ends):
        pairs = np.column_stack([end.to_numpy() for end in ends])
        return with_notes(from_number_pairs(pairs, weights, directed), *notes)
    ids = lines.as_ids(pl.concat([end.cast(pl.String) for end in ends]))
    return with_notes(from_named_ends(ids, weights, directed), *notes)


def write(network: Network, path: Path) -> None:
    save(edge_table(network), path, metadata={_SIGNATURE_KEY: signature(network)})
