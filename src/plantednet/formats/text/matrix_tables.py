"""Adjacency matrices as tables of text, and how they are told from edge lists."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from plantednet.core.convert.attributes import with_attributes
from plantednet.core.convert.matrices import from_matrix
from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.text import headers, lines
from plantednet.formats.text.lines import Rows, is_number, is_value
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import require_memory

SAY_WHICH = "Say what it is with --format matrix or --format tsv (format= in Python)."
_TRUTH = {"TRUE": "1", "True": "1", "true": "1", "FALSE": "0", "False": "0", "false": "0"}
_SAMPLE = 60


class _Layout(NamedTuple):
    start: int
    """The place of the first row of values."""
    column_names: list[str] | None
    has_row_names: bool


def as_matrix(rows: Rows, options: ReadOptions) -> Network | None:
    """The network, unless the rows may be an edge list. An incidence matrix is refused."""
    is_sure, layout = options.format == "matrix", _named_layout(rows)
    if layout is None or not layout.column_names:
        layout = _plain_layout(rows, options.header)
        if layout is None or not (is_sure or _is_plain_matrix(rows, layout)):
            return None
    elif not is_sure and _may_be_numbered_edges(rows, layout, layout.column_names):
        return None
    return _network(rows, layout, options)


def _may_be_numbered_edges(rows: Rows, layout: _Layout, titles: list[str]) -> bool:
    """pandas saves a list of three edges under the titles 0, 1 and 2 as well."""
    is_small = len(titles) <= 3 and all(map(is_number, titles))
    return is_small and not _is_like_adjacency(_values(rows, layout, len(titles)))


def _named_layout(rows: Rows) -> _Layout | None:
    """For a header that names the rows below it, in any order."""
    for place, titles in enumerate(rows.head(headers.TITLE_LINES)):
        n = len(rows.frame) - place - 1
        if n > 1 and len(titles) - n in (0, 1):
            body = replace(rows, frame=rows.frame.slice(place + 1))
            names, columns = body.column(0).to_list(), titles[-n:]
            if list(map(_as_in_r, names)) == columns or columns == [f"V{name}" for name in names]:
                columns = names
            # Under a row of numbers with no corner, an equal first column is mere symmetry.
            is_data = all(map(is_number, titles)) and len(titles) > n
            is_list = len(titles) == n and max(map(len, body.head(n))) <= n
            if len(set(names)) == n and set(names) == set(columns) and not (is_data or is_list):
                return _Layout(place + 1, columns, True)
    return None


def _as_in_r(name: str) -> str:
    return re.sub(r"^(?=\d)", "X", re.sub(r"[^\w.]", ".", name))


def _names_ends(titles: list[str]) -> bool:
    """V1 and V2 name an edge's ends, but R calls a matrix's columns so too."""
    return headers.named_columns(titles) is not None and "V3" not in titles


def _is_cell(text: str) -> bool:
    return not text or text in _TRUTH or is_value(text)


def _plain_layout(rows: Rows, header: bool | None) -> _Layout | None:
    """For rows of numbers, perhaps with a header or with names, which do not match."""
    head = rows.head(_SAMPLE)
    start = next((i for i, row in enumerate(head) if row[1:] and all(map(_is_cell, row[1:]))), None)
    if start is None or any(map(_names_ends, head[:start])):
        return None
    first, count = head[start], len(rows.frame) - start
    counting = [[str(i + base) for i in range(len(first))] for base in (0, 1)]
    if count > 1 and not start and header is not False:
        cornered = first[0] == "" and len(set(first)) == len(first) > 2
        start = int(bool(header) or cornered or (first in counting and count == len(first) + 1 > 3))
    width = max(map(len, head[start:]))
    titles = head[start - 1] if start else []
    named = not any(_is_cell(row[0]) for row in head[start:])
    named |= len(titles) == width and titles[0].lower() in ("", "id", "name")
    named |= width > 3 and lines.counts_up(rows.column(0).slice(start)) and len(head) > start + 2
    width -= named
    return _Layout(start, titles[-width:] if 0 <= len(titles) - width <= named else None, named)


def _is_plain_matrix(rows: Rows, layout: _Layout) -> bool:
    count = len(rows.frame) - layout.start
    head = rows.head(layout.start + _SAMPLE)[layout.start :]
    width = max(map(len, head)) - layout.has_row_names
    if width < 2 or (count == 1 and width <= 3 and not layout.has_row_names):
        return False
    sample = _values(replace(rows, frame=rows.frame.head(99)), layout)
    if count != width and not _is_binary(np.abs(sample)):
        return False
    values = _values(rows, layout)
    is_two_mode = layout.has_row_names and layout.column_names is not None
    if _is_binary(np.abs(values)) and (is_two_mode or values.shape[0] != values.shape[1]):
        raise InputError(
            f"it is a table of 0s and 1s, {count} by {values.shape[1]}, whose rows and columns are "
            "not the same nodes, as in an incidence matrix. Save it as a list of edges. If it is "
            "one already, say so with --format tsv (format= in Python)."
        )
    return not is_two_mode and _is_like_adjacency(values)


def _is_binary(values: Array) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _is_like_adjacency(values: Array) -> bool:
    """Three rows of three numbers need more evidence than a larger square does."""
    if values.shape[0] != values.shape[1]:
        return False
    hollow, symmetric = not (np.abs(values.diagonal()) > 0).any(), np.array_equal(values, values.T)
    if len(values) > 3:
        return _is_binary(values) or hollow or symmetric
    has_fractions = bool((values[:, :2] % 1 > 0).any())
    return _is_binary(values) or (len(values) == 3 and hollow and (symmetric or has_fractions))


def _values(rows: Rows, layout: _Layout, least_width: int = 0) -> Array:
    """An empty cell is 0, and one that holds no number is NaN."""
    fields = rows.frame["fields"].slice(layout.start)
    widths = fields.list.len().to_numpy().astype(np.int64)
    width = max(int(widths.max()), least_width + layout.has_row_names)
    require_memory(16.0 * len(widths) * width, "The matrix", "Save it as a list of edges.")
    cells = fields.explode()
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.has_nulls():
        odd = numbers.is_null().arg_true()
        texts = cells.gather(odd).replace(_TRUTH | {"": "0"})
        # 1,200 may be a thousand or one, so it stays unread.
        texts = texts.str.replace(r"^(-?\d+),(\d{1,2}|\d{4,})$|^(-?0),(\d+)$", "$1$3.$2$4")
        numbers = numbers.scatter(odd, texts.cast(pl.Float64, strict=False))
    values = np.zeros((len(widths), width))
    values[np.arange(width) < widths[:, None]] = numbers.to_numpy()
    return values[:, int(layout.has_row_names) :]


def _network(rows: Rows, layout: _Layout, options: ReadOptions) -> Network:
    from scipy import sparse

    n, names = len(rows.frame) - layout.start, layout.column_names
    values = _values(rows, layout, n if names and len(names) == n else 0)
    rows.skip(layout.start - (names is not None), "a title")
    rows.frame = rows.frame.tail(n)
    widths = rows.frame["fields"].list.len() - layout.has_row_names
    if values.shape[1] != n or rows.separator == " ":
        rows.refuse(widths != n, f"does not have {n} values, as a square matrix of {n} rows must.")
    if layout.has_row_names:
        columns, names = names, rows.column(0).to_list()
        if columns and set(columns) == set(names):
            place = {name: i for i, name in enumerate(columns)}
            values = values if columns == names else values[:, [place[name] for name in names]]
        elif columns:
            raise InputError("its rows and its columns have different names.")
    np.fill_diagonal(values, np.nan_to_num(values.diagonal()))  # A dash or NA often stands there.
    rows.refuse(
        pl.Series(np.asarray(~np.isfinite(values).all(axis=1))), "has a cell with no finite number."
    )
    if names and len(set(names)) < n:
        raise InputError("it is a matrix in which two nodes have the same name.")
    network = Network(**vars(from_matrix(sparse.csr_array(values), bool(options.directed))))
    if names:
        network = with_attributes(
            network, {"name": lines.as_ids(pl.Series(names)).to_numpy()}, None
        )
    notes = [f"Read an adjacency matrix of {n} nodes."]
    notes += options.direction_notes(not np.array_equal(values, values.T))
    return with_notes(network, *rows.notes, *notes)
