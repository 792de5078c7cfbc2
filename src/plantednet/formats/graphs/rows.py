"""Writing a line for each node and edge, with every digit of their numbers."""

from dataclasses import replace
from typing import IO

import polars as pl

from plantednet.core.network import Network
from plantednet.formats.tables import edge_table, node_table

_ROWS_AT_ONCE = 2**16


def tables(network: Network) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Names go as text, because readers take numbers for floats."""
    nodes = node_table(network).rename({"label": "community"}, strict=False)
    texts = [c.name for c in nodes if c.name == "name" or not c.dtype.is_numeric()]
    nodes = nodes.cast(dict.fromkeys(texts, pl.String)).fill_nan(None)
    return nodes, edge_table(replace(network, names=None))


def write_rows(file: IO[bytes], table: pl.DataFrame, *parts: pl.Expr) -> None:
    """A part is left out of a row that has no value for it."""
    line = pl.concat_str(*parts, ignore_nulls=True)
    for rows in table.iter_slices(_ROWS_AT_ONCE):
        rows.select(line).write_csv(file, include_header=False, quote_style="never")
