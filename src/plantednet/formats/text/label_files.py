"""Files of communities, joined to a network by its nodes' ids."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from plantednet.core.communities import from_memberships
from plantednet.core.convert.label_choice import LabelColumn
from plantednet.core.network import Network
from plantednet.core.node_columns import declared_arrays
from plantednet.core.notes import look_alike_notes, with_notes
from plantednet.errors import InputError
from plantednet.formats import content
from plantednet.formats.text import label_layouts, lines
from plantednet.formats.text.label_layouts import Layout
from plantednet.formats.text.node_tables import names_node_column, node_names, node_numbers
from plantednet.runtime.arrays import Array

_LFR_LINE = r"\d+\t(?:\d+ )+"
_LAYOUTS: dict[str, Layout] = {".circles": "circles", ".content": "content"}
_NOTES = {"communities": "one community a line", "circles": "a name and its members on each line"}


def attach(
    network: Network, path: Path, *, add_nodes: bool = True, layout: Layout = "any"
) -> Network:
    """The network with the file's communities in place of its own, joined by node."""
    notes: list[str] = []
    text = content.read_text(path, notes=notes)
    network = with_notes(network, *notes) if notes else network
    return attach_text(network, text, path.name, add_nodes=add_nodes, layout=layout)


def attach_text(
    network: Network,
    text: str,
    name: str,
    *,
    add_nodes: bool = True,
    layout: Layout = "any",
    label_column: LabelColumn = None,
) -> Network:
    """`attach`, for the text of the file or sheet with this name."""
    if layout == "any" and (suffix := content.suffix_of(name)) in _LAYOUTS:
        layout = _LAYOUTS[suffix]
    elif re.match(rf"(?:{_LFR_LINE}(?:\n|$)){{2}}", text):
        layout = "labels"
    if re.match(r'\s*(?:\{\s*"|\[\s*[\[{\d"])', text):
        raise InputError("it is JSON. Give a node and its label on each line.")
    rows = lines.split_rows(text)
    # A column's number is its place in the file.
    if label_column is None or len(set(map(len, rows.head(2)))) > 1:
        rows.drop_row_numbers(names_node_column)
    table, layout = label_layouts.memberships(rows, network, layout, label_column)
    notes = rows.notes + ([f"Read {name} as {_NOTES[layout]}."] if layout in _NOTES else [])
    nodes = node_numbers(network, table["node"])
    if nodes.has_nulls():
        # An edge list cannot show isolated nodes. But if some of its nodes have no label as
        # well, the two files more likely number the nodes differently. Circles never cover all.
        needed = 1 if layout == "circles" else network.n
        is_likely = add_nodes and nodes.drop_nulls().n_unique() >= needed
        names = _names_with(network, table.filter(nodes.is_null()), is_likely)
        notes.append(f"Added {len(names) - network.n} isolated nodes that only {name} has.")
        network = replace(network, n=len(names), names=names)
        nodes = node_numbers(network, table["node"])
    return with_communities(network, nodes.to_numpy(), _label_values(table["label"]), notes)


def _label_values(texts: pl.Series) -> Array:
    absent = texts.is_in(lines.MISSING)
    numeric = not texts.filter(~absent).cast(pl.Float64, strict=False).has_nulls()
    # Among words, NA may well be North America.
    labels = lines.as_ids(
        pl.select(pl.when(~absent if numeric else texts != "").then(texts)).to_series()
    )
    if labels.is_null().all():
        raise InputError("its column of labels is empty.")
    filled = labels.fill_null(0 if labels.dtype.is_integer() else "").to_numpy()
    return np.ma.masked_array(filled, labels.is_null().to_numpy())


def with_communities(network: Network, nodes: Array, labels: Array, notes: list[str]) -> Network:
    """From a label for each of `nodes`, in which a node may come several times."""
    fields = from_memberships(network.n, nodes, labels)
    network = replace(replace(network, labels=None, memberships=None), **fields)
    if network.label_names is not None:
        notes += look_alike_notes(network.label_names, "labels")
    if network.memberships is not None:
        notes.append("Some nodes are in several communities.")
    elif network.labels is not None and np.ma.is_masked(network.labels):
        notes.append(f"{np.ma.getmaskarray(network.labels).sum()} nodes have no label.")
    return with_notes(network, *notes)


def _names_with(network: Network, strangers: pl.DataFrame, are_isolated: bool) -> Array:
    """The network's names, and then those of the nodes that it lacks."""
    names, extra = node_names(network), strangers["node"].unique()
    extra = extra if names.dtype == pl.String else lines.as_ids(extra).unique()
    has_arrays = declared_arrays(network) or network.node_data
    if are_isolated and extra.dtype == names.dtype and not has_arrays:
        return pl.concat([names, extra.sort()]).to_numpy()
    line, node, _ = strangers.row(0)
    some = ", ".join(str(name)[:20] for name in names.head(3))
    raise InputError(
        f"line {line} names the node {node!r:.60}, which the network does not have. Its ids look "
        f"like {some}. Check that both use the same ids, and start from the same number."
    )


def label_table(network: Network, rows: Array) -> pl.DataFrame:
    """A line for each (node, community) row."""
    return pl.DataFrame({"node": node_names(network)[rows[:, 0]], "label": rows[:, 1]})
