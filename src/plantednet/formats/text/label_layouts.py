"""What the lines of a file of communities hold, as a table of `line`, `node` and `label`."""

from typing import Literal

import numpy as np
import polars as pl

from plantednet.core.convert.label_choice import LabelColumn
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.text import lines, node_tables
from plantednet.formats.text.lines import Rows

Layout = Literal[
    "any", "pair", "labels", "communities", "circles", "table", "content", "column", "indicator"
]
"""Anything; a node and its label, or its labels; members, or a name and members; a node and several
columns, or features and a label; only a label; or only a 0 or 1 for each community."""

_GIVE_PAIRS = "Give a node and its label on each line."


def memberships(
    rows: Rows, network: Network, layout: Layout, chosen: LabelColumn
) -> tuple[pl.DataFrame, Layout]:
    """The table, and the layout that the file turned out to have."""
    if layout == "any" and chosen is None and _starts_with_names(rows, network):
        layout = "circles"
    is_bare = layout == "circles" or (layout == "content" and chosen is None)
    table = None if is_bare else node_tables.by_header(rows, network, chosen)
    if rows.frame.is_empty():
        raise InputError("it holds no communities. Each line needs a node and its label.")
    if table is not None:
        return table, "table"
    if layout == "any" and chosen is None and _is_one_row(rows, network.n):
        rows.frame = rows.frame.explode("fields").with_columns(pl.concat_list("fields"))
    frame, fields = rows.frame, pl.col("fields")
    widths = frame["fields"].list.len()
    if layout == "any":
        layout = _layout(rows, widths, network.n) if chosen is None else "table"
    if chosen is not None or layout in ("table", "content"):
        return node_tables.by_position(rows, chosen, last=layout == "content"), "table"
    if layout == "column":
        return _one_label_a_line(rows, network), layout
    if layout == "indicator":
        return _marked_columns(rows, network), layout
    if layout == "communities":
        table = frame.select("line", node=fields, label=pl.int_range(pl.len()).cast(pl.String))
        return table.explode("node"), layout
    if layout == "circles":
        table = frame.filter(widths > 1)
        table = table.select("line", node=fields.list.slice(1), label=fields.list.first())
        return table.explode("node").filter(pl.col("node") != ""), layout
    if layout == "pair":
        rows.refuse(widths > 2, "has more than a node and a label. Quote a label with spaces.")
    rows.refuse(widths < 2, "has a node but no label.")
    table = frame.select("line", node=fields.list.first(), label=fields.list.slice(1))
    return table.explode("label"), layout


def _starts_with_names(rows: Rows, network: Network) -> bool:
    """Whether each line is a name that is no node's, and then a set of nodes."""
    fields, firsts = rows.frame["fields"], rows.column(0)
    if 2 * (fields.list.len() > 2).sum() < max(len(fields), 1) or not firsts.is_unique().all():
        return False
    if firsts.cast(pl.Float64, strict=False).count() or _count_nodes(network, firsts):
        return False
    if (fields.list.n_unique() < fields.list.len()).any():
        return False
    members = fields.list.slice(1).explode().drop_nulls()
    return 2 * _count_nodes(network, members) > len(members) and not (
        node_tables.names_node_column(rows)
    )


def _is_one_row(rows: Rows, n: int) -> bool:
    """Whether the only line has a label for each node. Members would not repeat."""
    fields = rows.frame["fields"]
    return len(fields) == 1 and len(fields[0]) == n > max(fields[0].n_unique(), 2)


def _is_indicator(rows: Rows, widths: pl.Series) -> bool:
    """0s and 1s cannot be the ids of more than two nodes."""
    if len(widths) < 3 or widths.n_unique() > 1:
        return False
    return all(
        cells.cast(pl.Float64, strict=False).fill_null(2).is_in([0.0, 1.0]).all()
        for cells in (
            part.explode() for part in (rows.frame["fields"].head(9), rows.frame["fields"])
        )
    )


def _count_nodes(network: Network, texts: pl.Series) -> int:
    return node_tables.node_numbers(network, texts).count()


def _layout(rows: Rows, widths: pl.Series, n: int) -> Layout:
    """For a file without a header."""
    if (widths == 1).all():
        return "column"
    if n > 2 and _is_indicator(rows, widths):
        return "indicator"
    firsts, seconds = rows.column(0), rows.column(1).drop_nulls()
    rest = rows.frame["fields"].list.slice(1).explode().drop_nulls()
    disjoint = pl.concat([firsts, rest]).is_unique().all()
    if (widths == 2).all() and disjoint and len(widths) > 1:
        doubt = "may be a node and its label, or a community of two."
        rows.refuse(widths == 2, f"{doubt} For labels, add the header 'node label'.")
    if disjoint and not (widths == 2).all():
        return "communities"
    if (widths == 2).all() or (2 * (widths == 2).sum() > len(widths) and (widths > 2).sum() < 3):
        return "pair"
    if firsts.is_unique().all() and (len(firsts) >= n or 2 * seconds.n_unique() < len(seconds)):
        if widths.n_unique() == 1:
            return "table"
        return "pair" if rest.cast(pl.Int64, strict=False).has_nulls() else "labels"
    if (
        lines.counts_up(firsts)
        and int(firsts[-1]) <= len(firsts)
        and firsts.is_in(rest.implode()).all()
    ):
        rows.refuse(
            widths > 0, "may start with a member or the community's number. Leave that out."
        )
    return "communities"


def first_id(network: Network) -> int | None:
    """0 or 1, if the ids count up from it without gaps. Only then do they put nodes in order."""
    ids = node_tables.node_names(network)
    if ids.dtype.is_integer() and len(ids) and ids.n_unique() == len(ids):
        lowest, highest = int(ids.to_numpy().min()), int(ids.to_numpy().max())
        if lowest in (0, 1) and highest - lowest == len(ids) - 1:
            return lowest
    return None


def _ids_in_order(network: Network, count: int, held: str) -> pl.Series:
    """The node of each line, in a file that names none."""
    if (first := first_id(network)) is None:
        raise InputError(
            f"it has {held} on each line, but the network's ids do not count from 0 or 1 "
            f"without gaps, so their order is not known. {_GIVE_PAIRS}"
        )
    if count != network.n:
        raise InputError(f"it has {held} on {count} lines, for {network.n} nodes. {_GIVE_PAIRS}")
    return pl.Series(np.arange(first, first + count)).cast(pl.String)


def _marked_columns(rows: Rows, network: Network) -> pl.DataFrame:
    ids = _ids_in_order(network, len(rows.frame), "only 0s and 1s")
    rows.notes.append(f"Took a column for each community, for the nodes {ids[0]} to {ids[-1]}.")
    marked = (pl.element().cast(pl.Float64) == 1).arg_true().cast(pl.String)
    table = rows.frame.select("line", node=ids, label=pl.col("fields").list.eval(marked))
    return table.filter(pl.col("label").list.len() > 0).explode("label")


def _one_label_a_line(rows: Rows, network: Network) -> pl.DataFrame:
    title = rows.head(1)[0]
    if node_tables.label_columns(title) and (rows.column(0) == title[0]).sum() == 1:
        rows.skip(1, "a header")
    table = rows.frame.select("line", label=rows.column(0))
    if table["label"].is_unique().all():
        raise InputError(
            f"it has one field on each line, and none repeats, as with ids. {_GIVE_PAIRS}"
        )
    ids = _ids_in_order(network, len(table), "one field")
    rows.notes.append(f"Took one label a line, for the nodes {ids[0]} to {ids[-1]}.")
    return table.select("line", node=ids, label="label")
