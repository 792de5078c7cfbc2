"""Files of communities: a node and its label on each line, or one community a line."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from plantednet.core.communities import from_memberships
from plantednet.core.network import Network
from plantednet.core.node_columns import declared_arrays
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats.tables import series
from plantednet.formats.text import lines
from plantednet.formats.text.lines import Rows, is_number, plain_word
from plantednet.runtime.arrays import Array

_NODE = re.compile(r"(?:node|vertex)s?(?:id|name)?|id|name")
# In order of preference: in Gephi's tables, "label" is a node's name.
_LABELS = (
    re.compile(
        r"(?:community|cluster|group|module|membership|partition|(?:modularity)?class)(?:id|label)?"
    ),
    re.compile(r"labels?|value|department|category"),
)
_LFR_LINE = r"\d+\t(?:\d+ )+"


# What a file's lines are known to hold: anything, a node and its labels, or a node and one label.
Layout = Literal["any", "labels", "pair"]


def read_memberships(path: Path, n: int, layout: Layout) -> tuple[pl.DataFrame, list[str]]:
    """A table of `line`, `node` and `label` (both text), and notes on what was skipped."""
    content = lines.read_text(path)
    if re.match(rf"(?:{_LFR_LINE}(?:\n|$)){{2}}", content):
        layout = "labels"
    rows = lines.read_rows(content, _names_node_column)
    columns = _take_header(rows)
    if rows.frame.is_empty():
        raise InputError("it holds no communities. Each line needs a node and its label.")
    frame, fields = rows.frame, pl.col("fields")
    widths = frame["fields"].list.len()
    if columns:
        rows.refuse(widths > columns[2], "has more fields than the header.")
        table = frame.select("line", node=rows.column(columns[0]), label=rows.column(columns[1]))
    elif (layout := _layout(rows, widths, n) if layout == "any" else layout) != "any":
        if layout == "pair":
            rows.refuse(widths > 2, "has more than a node and a label. Quote a label with spaces.")
        rows.refuse(widths < 2, "has a node but no label.")
        table = frame.select("line", node=fields.list.first(), label=fields.list.slice(1))
        table = table.explode("label")
    else:
        rows.notes.append(f"Read {path.name} as one community a line.")
        table = frame.select("line", node=fields, label=pl.int_range(pl.len()).cast(pl.String))
        table = table.explode("node")
    absent = pl.col("label").is_in(lines.MISSING)
    numeric = table.filter(~absent)["label"].cast(pl.Float64, strict=False).null_count() == 0
    # Among words, NA may well be North America.
    missing = absent if numeric else pl.col("label") == ""
    table = table.with_columns(label=pl.when(~missing).then("label"))
    if table["label"].is_null().all():
        raise InputError("its column of labels is empty.")
    return table, rows.notes


def _names_node_column(rows: Rows) -> bool:
    return any(_NODE.fullmatch(plain_word(title)) for title in rows.head(1)[0])


def _take_header(rows: Rows) -> tuple[int, int, int] | None:
    """Remove the title and the header. Return the node's and label's columns and the width."""
    head = rows.head(40)
    for position, fields in enumerate(head[:20]):
        words = [plain_word(title) for title in fields]
        nodes = [i for i, word in enumerate(words) if _NODE.fullmatch(word)]
        labels = [i for kind in _LABELS for i, word in enumerate(words) if kind.fullmatch(word)]
        if nodes and (labels or len(fields) == 2 or position == 0) and len(fields) > 1:
            rows.skip(position, "a title")
            rows.skip(1, "a header")
            nodes.sort(key=lambda i: words[i] == "name")  # An id is what edges refer to.
            return nodes[0], _label_column(rows, fields, nodes, labels), len(fields)
        if all(map(is_number, fields)):
            break
    if head and all(is_number(fields[0]) for fields in head[len(head) // 2 :]):
        rows.skip(next(i for i, f in enumerate(head) if is_number(f[0])), "a title or header")
    return None


def _label_column(rows: Rows, titles: list[str], nodes: list[int], labels: list[int]) -> int:
    others = [i for i in range(len(titles)) if i not in nodes] or nodes[1:]
    if len(others) > 1:  # A column that differs on every line holds names, whatever its title.
        others = [i for i in others if not rows.column(i).is_unique().all()] or others
    chosen = [i for i in labels if i in others][:1] or others
    if len(chosen) > 1:
        names = ", ".join(titles[i] for i in chosen)
        raise InputError(f"any of the columns {names} may hold the labels. Name it community.")
    if len(titles) > 2:
        rows.notes.append(f"Took the labels from the column {titles[chosen[0]]}.")
    return chosen[0]


def _layout(rows: Rows, widths: pl.Series, n: int) -> Layout:
    """For a file without a header. "any" stands for one community a line."""
    if (widths == 1).all():
        rows.refuse(widths == 1, "has one field, as all lines do. Give a node and its label.")
    firsts, seconds = rows.column(0), rows.column(1).drop_nulls()
    rest = rows.frame["fields"].list.slice(1).explode().drop_nulls()
    disjoint = pl.concat([firsts, rest]).is_unique().all()
    if (widths == 2).all() and disjoint and len(widths) > 1:
        doubt = "may be a node and its label, or a community of two."
        rows.refuse(widths == 2, f"{doubt} For labels, add the header 'node label'.")
    if disjoint and not (widths == 2).all():
        return "any"
    if (widths == 2).all() or (2 * (widths == 2).sum() > len(widths) and (widths > 2).sum() < 3):
        return "pair"
    if firsts.is_unique().all() and (len(firsts) >= n or 2 * seconds.n_unique() < len(seconds)):
        several = widths.n_unique() > 1 and rest.cast(pl.Int64, strict=False).null_count() == 0
        return "labels" if several else "pair"
    if (
        lines.counts_up(firsts)
        and int(firsts[-1]) <= len(firsts)
        and firsts.is_in(rest.implode()).all()
    ):
        rows.refuse(
            widths > 0, "may start with a member or the community's number. Leave that out."
        )
    return "any"


def node_numbers(network: Network, texts: pl.Series) -> pl.Series:
    """The number of the node with each name, or null."""
    names = series(np.arange(network.n) if network.names is None else network.names)
    ids = texts if names.dtype == pl.String else lines.as_ids(texts).cast(pl.Int64, strict=False)
    return ids.replace_strict(names, np.arange(network.n), default=None, return_dtype=pl.Int64)


def label_values(texts: pl.Series) -> Array:
    labels = lines.as_ids(texts)
    filled = labels.fill_null(0 if labels.dtype.is_integer() else "").to_numpy()
    return np.ma.masked_array(filled, labels.is_null().to_numpy())


def attach(
    network: Network, path: Path, *, add_nodes: bool = True, layout: Layout = "any"
) -> Network:
    """The network with the file's communities in place of its own, joined by node."""
    table, notes = read_memberships(path, network.n, layout)
    nodes = node_numbers(network, table["node"])
    if nodes.has_nulls():
        strangers = table.filter(nodes.is_null())
        # An edge list cannot show isolated nodes. But if some of its nodes have no label as
        # well, the two files more likely number the nodes differently.
        complete = nodes.drop_nulls().n_unique() == network.n
        names = _extended_names(network, strangers["node"]) if add_nodes and complete else None
        if names is None or declared_arrays(network) or network.node_data:
            line, node, _ = strangers.row(0)
            raise InputError(
                f"line {line} names the node {node!r:.60}, which the network does not have. "
                f"Its ids look like {_some_ids(network)}. Check that both use the same ids, and "
                "start from the same number."
            )
        notes.append(f"Added {len(names) - network.n} isolated nodes that only {path.name} has.")
        network = replace(network, n=len(names), names=names)
        nodes = node_numbers(network, table["node"])
    fields = from_memberships(network.n, nodes.to_numpy(), label_values(table["label"]))
    network = replace(replace(network, labels=None, memberships=None), **fields)
    if network.memberships is not None:
        notes.append("Some nodes are in several communities.")
    elif network.labels is not None and np.ma.is_masked(network.labels):
        notes.append(f"{np.ma.getmaskarray(network.labels).sum()} nodes have no label.")
    return with_notes(network, *notes)


def _some_ids(network: Network) -> str:
    ids = range(network.n) if network.names is None else network.names
    return ", ".join(str(name)[:20] for name in ids[:3])


def _extended_names(network: Network, texts: pl.Series) -> Array | None:
    names = series(np.arange(network.n) if network.names is None else network.names)
    extra = texts.unique() if names.dtype == pl.String else lines.as_ids(texts.unique())
    return pl.concat([names, extra.sort()]).to_numpy() if extra.dtype == names.dtype else None


def label_table(network: Network, labels: Array) -> pl.DataFrame:
    names = np.arange(network.n) if network.names is None else network.names
    return pl.DataFrame({"node": series(names), "label": labels})
