"""A table with a row for each node: which column has the ids, and which the communities."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from plantednet.core.convert.label_choice import (
    LabelColumn,
    column_index,
    listing,
    unknown_column,
)
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.tables import series
from plantednet.formats.text import lines
from plantednet.formats.text.lines import Rows, is_number, plain_word

_NODE = re.compile(r"(?:node|vertex)s?(?:id|name)?|id|name")
# In order of preference: in Gephi's tables, "label" is a node's name.
_LABELS = (
    re.compile(
        r"(?:community|cluster|group|module|membership|partition|(?:modularity)?class)(?:id|label)?"
    ),
    re.compile(r"labels?|value|department|category"),
)


def node_names(network: Network) -> pl.Series:
    return series(np.arange(network.n) if network.names is None else network.names)


def node_numbers(network: Network, texts: pl.Series) -> pl.Series:
    """The number of the node with each name, or null."""
    names = node_names(network)
    ids = texts if names.dtype == pl.String else lines.as_ids(texts).cast(pl.Int64, strict=False)
    return ids.replace_strict(names, np.arange(network.n), default=None, return_dtype=pl.Int64)


def _is_node(network: Network, text: str) -> bool:
    return not node_numbers(network, pl.Series([text])).has_nulls()


def names_node_column(rows: Rows) -> bool:
    return bool(_node_columns(rows.head(1)[0]))


def _node_columns(titles: Sequence[str], also: str | None = None) -> list[int]:
    """The likeliest first. An id is what edges refer to, rather than a name."""
    words = [plain_word(title) for title in titles]
    nodes = [i for i, word in enumerate(words) if _NODE.fullmatch(word) or word == also]
    return sorted(nodes, key=lambda i: (words[i] == "name", words[i] == also))


def label_columns(titles: Sequence[str]) -> list[int]:
    words = [plain_word(title) for title in titles]
    return [i for kind in _LABELS for i, word in enumerate(words) if kind.fullmatch(word)]


def by_header(rows: Rows, network: Network, chosen: LabelColumn) -> pl.DataFrame | None:
    """`line`, `node` and `label`, if a header tells the columns. Titles are removed."""
    if titles := _take_header(rows, network, chosen):
        nodes = _node_columns(titles)
    elif titles := _commented_header(rows, chosen):
        nodes = _node_columns(titles, also="index")
        nodes.sort(key=lambda i: -node_numbers(network, rows.column(i)).count())
    else:
        return None
    if not nodes and _has_row_numbers(rows, titles):
        raise InputError("no column is known to hold the nodes' ids. Name it node.")
    rows.refuse(rows.frame["fields"].list.len() > len(titles), "has more fields than the header.")
    nodes = nodes or [0]
    label = _label_column(rows, titles, nodes) if chosen is None else _chosen(rows, titles, chosen)
    return _two_columns(rows, nodes[0], label)


def _has_row_numbers(rows: Rows, titles: list[str]) -> bool:
    """They may be the ids, or the next column may be."""
    is_untitled = titles[0] in lines.ROW_NUMBER_TITLES and lines.counts_up(rows.column(0))
    return (is_untitled and len(titles) > 2) or any("numbers the rows" in n for n in rows.notes)


def by_position(rows: Rows, chosen: LabelColumn, *, last: bool) -> pl.DataFrame:
    """For a table without a header, whose first column has the ids."""
    widths = rows.frame["fields"].list.len()
    rows.refuse(widths > widths[0], "has more fields than the first line.")
    titles = [str(i) for i in range(widths[0])]
    if chosen is not None:
        return _two_columns(rows, 0, _chosen(rows, titles, chosen))
    rows.refuse(widths < widths[0], "has fewer fields than the first line.")
    first = rows.head(1)[0]
    if not (last or (all(map(is_number, first[1:-1])) and not is_number(first[-1]))):
        choices = _choices(rows, titles, range(1, len(titles)))
        rows.refuse_first(
            "has more than a node and a label. Quote a label with spaces, or choose a column "
            f"with label_column: {choices}."
        )
    rows.notes.append(f"Took the labels from the last of {len(titles)} columns.")
    return _two_columns(rows, 0, len(titles) - 1)


def _two_columns(rows: Rows, node: int, label: int) -> pl.DataFrame:
    if node == label:
        raise InputError(f"column {node} holds the nodes' ids. label_column counts from 0.")
    rows.refuse(rows.column(node).fill_null("") == "", "has no node.")
    return rows.frame.select("line", node=rows.column(node), label=rows.column(label))


def _is_named(titles: Sequence[str], chosen: LabelColumn) -> bool:
    is_name = isinstance(chosen, str) and not chosen.isdecimal()
    return is_name and str(chosen).casefold() in map(str.casefold, titles)


def _take_header(rows: Rows, network: Network, chosen: LabelColumn) -> list[str]:
    head = rows.head(40)
    for position, fields in enumerate(head[:20]):
        is_likely = len(fields) == 2 or position == 0 or label_columns(fields)
        if len(fields) > 1 and (
            (is_likely and _node_columns(fields))
            or (_is_named(fields, chosen) and not _is_node(network, fields[0]))
            or (chosen is not None and position == 0 and _has_other_titles(rows, network))
        ):
            rows.skip(position, "a title")
            rows.skip(1, "a header")
            return fields
        if all(map(is_number, fields)):
            break
    if head and all(is_number(fields[0]) for fields in head[len(head) // 2 :]):
        rows.skip(next(i for i, f in enumerate(head) if is_number(f[0])), "a title or header")
    return []


def _has_other_titles(rows: Rows, network: Network) -> bool:
    """Whether the first row is words that do not come again, and starts with no node."""
    first = rows.head(1)[0]
    return (
        len(rows.frame) > 1
        and len(first) >= len(rows.head(2)[1])
        and not any(map(is_number, first))
        and not _is_node(network, first[0])
        and not any((rows.column(i) == title).sum() > 1 for i, title in enumerate(first))
    )


def _commented_header(rows: Rows, chosen: LabelColumn) -> list[str]:
    """graph-tool, Infomap and NumPy put # before their headers."""
    if rows.frame.is_empty():
        return []
    above = rows.comments.filter(pl.col("line") < rows.frame["line"][0])
    if above.is_empty():
        return []
    line, text = above.row(-1)
    words = text.lstrip("#%/ \t").split(None if rows.separator == " " else rows.separator)
    titles = [word.strip(' "') for word in words]
    if len(titles) != rows.frame["fields"].list.len().max() or len(titles) < 2:
        return []
    # A remark may well speak of nodes, but it has no column of them.
    nodes = [i for i in _node_columns(titles, "index") if not plain_word(titles[i]).endswith("s")]
    is_cut = rows.separator != " " or "\t" in text
    if not (_is_named(titles, chosen) or (0 in nodes and (is_cut or label_columns(titles)))):
        return []
    rows.notes.append(f"Took line {line} as the header.")
    return titles


def _choices(rows: Rows, titles: Sequence[str], columns: Sequence[int]) -> str:
    counts = (
        (titles[i], rows.column(i).replace("", None).drop_nulls().n_unique()) for i in columns
    )
    return listing(counts, len(columns))


def _chosen(rows: Rows, titles: Sequence[str], chosen: str | int) -> int:
    if (index := column_index(titles, chosen)) is None:
        choices = _choices(rows, titles, range(len(titles)))
        raise unknown_column("label_column", chosen, titles, choices)
    return index


def _label_column(rows: Rows, titles: list[str], nodes: list[int]) -> int:
    others = [i for i in range(len(titles)) if i not in nodes] or nodes[1:]
    # graph-tool's own columns, such as _pos, start with an underscore.
    others = [i for i in others if not titles[i].startswith("_")] or others
    if len(others) > 1:  # A column that differs on every line holds names, whatever its title.
        others = [i for i in others if not rows.column(i).is_unique().all()] or others
    chosen = [i for i in label_columns(titles) if i in others][:1] or others
    if len(chosen) > 1:
        choices = _choices(rows, titles, chosen)
        raise InputError(
            f"any of several columns may hold the labels. Choose with label_column: {choices}."
        )
    if len(titles) > 2:
        rows.notes.append(f"Took the labels from the column {titles[chosen[0]]}.")
    return chosen[0]
