"""UCINET's DL language. igraph reads three of its layouts, and few ways to write their header."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs.listed import ListedGraph, require_room
from plantednet.formats.graphs.words import Words, stripped_lines
from plantednet.runtime.arrays import Array

_WORD = r'"[^"]*"|[^\s,]+'
_SIDE = r"(?:(row|col|column|matrix|level)\s+)?"
_BLOCK = re.compile(rf"(?i)\b{_SIDE}labels\s*:(?!\s*embedded\b)")
_EMBEDDED = re.compile(rf"(?i)\b{_SIDE}labels\s*+[:=]?\s*+embedded\b:?")
_SETTING = re.compile(r"(?i)\b(n|nr|nc|nm|format|diagonal)\b\s*+=?\s*+(\w+)")
_LATE_SETTING = re.compile(r"(?im)^[ \t]*(n|nr|nc|nm|format|diagonal)\s*=\s*(\w+)")
_MATRICES = {"fm": "fullmatrix", "uh": "upperhalf", "lh": "lowerhalf"}
_LAYOUTS = _MATRICES | {f"{k[0]}l{m}": f"{k}list{m}" for k in ("edge", "node") for m in "12"}


@dataclass
class _Mode:
    """The nodes of the rows, or of the columns."""

    size: int
    embedded: bool = False
    labels: list[str] = field(default_factory=list)

    def declare(self, text: str) -> None:
        """Labels with spaces need no quotes if commas or lines keep them apart."""
        for pattern in _WORD, r'"[^"]*"|[^,\s][^,\n]*':
            labels = [word.strip().strip('"') for word in re.findall(pattern, text.strip())]
            if len(labels) == self.size:
                self.labels = labels
                return
        raise InputError(f"it announces {self.size} nodes, and has another number of labels.")

    def nodes(self, words: Words) -> Array:
        texts = words.texts
        numeric = not texts.cast(pl.Int64, strict=False).has_nulls()
        if not self.embedded and (numeric or not self.labels):
            return words.nodes(self.size)
        texts = texts.str.strip_chars('"')
        places = {label: place for place, label in enumerate(self.labels)}
        for label in texts.unique(maintain_order=True):
            if label not in places:
                places[label] = len(self.labels)
                self.labels.append(label)
        nodes = np.fromiter(map(places.__getitem__, texts.to_list()), np.int64, len(texts))
        words.refuse(nodes >= self.size, f"is one label more than the {self.size} announced.")
        return nodes


@dataclass
class _Header:
    layout: str
    rows: _Mode
    columns: _Mode
    """The same object as `rows` if there is one mode."""
    matrices: int
    diagonal: bool


def _count(settings: dict[str, str], key: str, default: str = "") -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text := settings.get(key, default)):
        raise InputError(f"its header needs a whole number for {key}, as in `DL n=4`.")
    return int(text)


def _header(text: str) -> _Header:
    embedded = {side.lower()[:3] for side in _EMBEDDED.findall(text)}
    first, *blocks = _BLOCK.split(_EMBEDDED.sub(" ", text))
    found = _SETTING.findall(first) + _LATE_SETTING.findall("\n".join(blocks[1::2]))
    settings = {key.lower(): value.lower() for key, value in found}
    rest = _SETTING.sub(" ", first).replace(",", " ").lower().split()
    if rest[:1] != ["dl"] or len(rest) > 1:
        raise InputError(f"its header should be DL and its settings, and has {rest!r:.60}.")
    layout = _LAYOUTS.get(name := settings.get("format", "fm"), name)
    if layout not in _LAYOUTS.values():
        raise InputError(
            f"the DL format {layout:.40} is not one of {', '.join(_LAYOUTS.values())}."
        )
    rows, columns = (_Mode(_count(settings, k if k in settings else "n")) for k in ("nr", "nc"))
    require_room(rows.size + columns.size)
    for side, mode in ("row", rows), ("col", columns):
        mode.embedded = bool(embedded & {"", side})
        for named, labels in zip(blocks[::2], blocks[1::2], strict=True):
            if (named or side).lower()[:3] == side:
                mode.declare(_LATE_SETTING.sub("", labels))
    header = _Header(
        layout, rows, columns, _count(settings, "nm", "1"), settings.get("diagonal") != "absent"
    )
    differ = bool(rows.labels and columns.labels) and rows.labels != columns.labels
    if differ and set(rows.labels) == set(columns.labels):
        raise InputError("its rows and its columns have the same labels in another order.")
    if rows.size == columns.size and not layout.endswith("2") and not differ:
        if rows.embedded == columns.embedded or layout not in _MATRICES.values():
            rows.labels, header.columns = rows.labels or columns.labels, rows
        else:
            raise InputError("the labels must be embedded for both rows and columns, or neither.")
    elif layout.endswith(("1", "half")) or not header.diagonal:
        raise InputError(f"this {layout} needs the same nodes in its rows and columns.")
    return header


def _cells(header: _Header, words: Words) -> tuple[Words, Words | None, Array, Array]:
    """Of matrices: the values, the embedded labels, and the row and column of each value."""
    rows, columns, gap = header.rows.size, header.columns.size, int(not header.diagonal)
    half = header.layout != "fullmatrix"
    cells = (rows * (rows + 1) // 2 if half else rows * columns) - gap * rows
    size = cells + header.rows.embedded * rows + header.columns.embedded * columns
    if len(words) != size * header.matrices:
        raise InputError(f"its data should have {size * header.matrices} items, not {len(words)}.")
    row, column = np.ogrid[:rows, :columns]
    listed = {"upperhalf": row <= column, "lowerhalf": row >= column}.get(header.layout, True)
    at_row, at_column = np.nonzero(listed & ((row != column) | header.diagonal))
    top = header.columns.embedded * columns
    is_value = np.zeros(size, bool)
    is_value[top + np.arange(cells) + header.rows.embedded * (at_row + 1)] = True
    is_value = np.tile(is_value, header.matrices)
    return words[is_value], words[~is_value] if size > cells else None, at_row, at_column


def _matrix_links(header: _Header, words: Words) -> tuple[Array, Array | None]:
    if not header.matrices or not len(words):
        raise InputError("it has no data.")
    cells, labels, at_row, at_column = _cells(header, words)
    values = cells.numbers().reshape(header.matrices, -1)
    matrix, cell = np.nonzero(values)
    sources, targets = at_row[cell], at_column[cell]
    if labels is not None:
        top = header.columns.embedded * header.columns.size
        above = np.arange(len(labels)) % (len(labels) // header.matrices) < top
        if top:
            targets = header.columns.nodes(labels[above]).reshape(len(values), -1)[matrix, targets]
        if header.rows.embedded:
            sources = header.rows.nodes(labels[~above]).reshape(len(values), -1)[matrix, sources]
    weights = values[matrix, cell]
    return np.column_stack([sources, targets]), None if (weights == 1).all() else weights


def _listed_links(header: _Header, words: Words) -> tuple[Array, Array | None]:
    weights = None
    if header.layout.startswith("edge"):
        words.refuse(words.places > 2, "is one field more than source, target and weight.")
        weights, words = words.weighted_pairs()[2], words[words.places < 2]
    if header.rows is header.columns:
        nodes = header.rows.nodes(words)
    else:
        nodes, first = np.empty(len(words), np.int64), words.places == 0
        nodes[first], nodes[~first] = (
            header.rows.nodes(words[first]),
            header.columns.nodes(words[~first]),
        )
    pairs = words.lists(nodes)
    # DL fills a matrix, in which 0 is the absence of a link.
    return (pairs, None) if weights is None else (pairs[weights != 0], weights[weights != 0])


def _is_symmetric(edges: Array, n: int) -> bool:
    sources, targets = edges.T
    return np.array_equal(np.sort(sources * n + targets), np.sort(targets * n + sources))


def read(path: Path, options: ReadOptions) -> Network:
    text = options.text(path)
    if not (data := re.search(r"(?im)\bdata\s*(?::|$)", text)):
        raise InputError("a UCINET DL file has `data:` after its header, and this one does not.")
    header = _header(text[: data.start()])
    lines = stripped_lines(text[data.end() :], text.count("\n", 0, data.end()) + 1)
    words = Words.of(lines.filter(pl.col("text") != "!"), _WORD)  # ! ends one of several lists.
    is_matrix = header.layout in _MATRICES.values()
    edges, weights = (_matrix_links if is_matrix else _listed_links)(header, words)
    rows, columns = header.rows, header.columns
    modes = [rows] if rows is columns else [rows, columns]
    labels = [
        label
        for mode in modes
        for label in (*mode.labels, *map(str, range(len(mode.labels) + 1, mode.size + 1)))
    ]
    graph = ListedGraph(range(1, len(labels) + 1), edges, None, weights)
    graph.attributes["label"] = dict(enumerate(labels))
    if rows is not columns:
        graph.edges = edges + np.array([0, rows.size])
        graph.mark_modes(rows.size)
    if rows is not columns or header.layout.endswith("half"):
        graph.arcs = False
    elif is_matrix and not _is_symmetric(edges, rows.size):
        graph.arcs = True
    if header.matrices > 1:
        graph.notes.append(f"Merged {header.matrices} relations.")
    return graph.network(options, ["label"])


def recognises(head: bytes) -> bool:
    return bool(re.match(rb"(?i)\s*dl[\s,]+(?:n[rcm]?\s*=|n[rcm]?\s+\d|format\b)", head))
