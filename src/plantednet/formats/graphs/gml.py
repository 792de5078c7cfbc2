"""GML. igraph's reader rounds long numbers, and gives every node every attribute."""

import io
import re
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs import listed
from plantednet.formats.graphs.rows import tables, write_rows
from plantednet.formats.graphs.words import without_entities
from plantednet.formats.text.lines import plain_name
from plantednet.runtime.arrays import Array

# How the files start that we write, and have written in every release, for directed networks.
_DIRECTED = re.compile(r'Creator "plantednet"\ngraph \[\n  directed 1\n')
_TOKEN = r'[^\s\[\]"#][^\s\[\]"]*|"[^"]*"|#[^\n]*|\S'
_LIST_START = "_networkx_list_start"


class _Pairs:
    """Every key and its value, in the file's order. The value of a list is its `[`."""

    def __init__(self, text: str) -> None:
        self.text = text
        tokens = pl.Series([text]).str.extract_all(_TOKEN)[0]
        if "#" in text:
            tokens = tokens.filter(~tokens.str.starts_with("#"))
        closes, opens = (tokens == "]").to_numpy(), (tokens == "[").to_numpy()
        depths = np.cumsum(opens.view(np.int8) - closes.view(np.int8), dtype=np.int32)
        self.places = np.flatnonzero(~closes)[::2]
        self.keys = tokens.gather(self.places)
        odd = self.keys.unique().to_frame("key").filter(~pl.first().str.contains(r"^[\p{L}_]"))
        if len(odd):
            self.refuse(self.keys.is_in(odd["key"].to_list()).arg_true()[0], "is not a key.")
        if (bare := np.append(closes, True)[self.places + 1]).any():
            self.refuse(bare.argmax(), "has no value.")
        if len(depths) and (depths.min() < 0 or depths[-1]):
            raise InputError("its brackets do not match. It may have been cut short.")
        self.values = tokens.gather(self.places + 1)
        self.depths, self.is_list = depths[self.places], opens[self.places + 1]

    def called(self, key: str) -> Array:
        return np.asarray(self.keys == key)

    def refuse(self, pair: Any, problem: str) -> NoReturn:
        tokens = (token for token in re.finditer(_TOKEN, self.text) if token[0][0] != "#")
        places = (token.start() for i, token in enumerate(tokens) if i == self.places[pair])
        line = self.text.count("\n", 0, next(places, 0)) + 1
        raise InputError(f"line {line}: {self.keys[int(pair)]!r:.40} {problem}")


class _Items:
    """The nodes or the edges, and the pairs inside them."""

    def __init__(self, pairs: _Pairs, kind: str, in_graph: Array) -> None:
        self.pairs, self.kind, children = pairs, kind, pairs.depths == 1
        called = pairs.called(kind)
        is_item = called & children & in_graph
        if (astray := np.where(is_item, ~pairs.is_list, called & pairs.is_list)).any():
            pairs.refuse(astray.argmax(), "must be a list directly inside the graph.")
        self.starts = np.flatnonzero(is_item)
        self.owners = np.cumsum(is_item, dtype=np.int32) - 1
        self.unread = (pairs.depths == 2) & _under(children, is_item)

    def take(self, key: str, required: bool = True) -> Array:
        """The pairs with a key that no item may have twice."""
        found = np.flatnonzero(self.unread & self.pairs.called(key))
        self.unread[found] = False
        counts = np.bincount(self.owners[found], minlength=len(self.starts))
        if (wrong := (counts > 1) | (counts < required)).any():
            self.pairs.refuse(self.starts[wrong.argmax()], f"must have one {key}.")
        if (lists := self.pairs.is_list[found]).any():
            self.pairs.refuse(found[lists.argmax()], "cannot be a list.")
        return found

    def attributes(self) -> listed.Attributes:
        """A key that is repeated, as networkx writes a list, has all of its values."""
        found = np.flatnonzero(self.unread & ~self.pairs.is_list)
        keys, attributes = self.pairs.keys.gather(found), listed.no_attributes()
        lists: dict[tuple[str, int], list[Any]] = {}
        values = _typed(self.pairs.values.gather(found))
        for key, item, value in zip(keys, self.owners[found].tolist(), values, strict=True):
            if item in (column := attributes[key]):
                lists.setdefault((key, item), [column[item]]).append(value)
            column[item] = value
        for (key, item), several in lists.items():
            attributes[key][item] = tuple(value for value in several if value != _LIST_START)
        return attributes


def _under(parents: Array, chosen: Array) -> Array:
    """Whether the latest of the parents is a chosen one."""
    return np.append(False, chosen[parents])[np.cumsum(parents, dtype=np.int32)]


def _typed(texts: pl.Series) -> list[Any]:
    integers = texts.cast(pl.Int64, strict=False)
    if not integers.has_nulls():
        return integers.to_list()
    return [
        without_entities(text[1:-1]) if text[0] == '"' else _number(text)
        for text in texts.to_list()
    ]


def _number(text: str) -> Any:
    try:
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    except ValueError:
        return text


def _ends(nodes: _Items, edges: _Items) -> tuple[list[Any], Array]:
    pairs = nodes.pairs
    named = nodes.take("id", required=len(edges.starts) > 0)
    ends = np.column_stack([edges.take("source"), edges.take("target")]).ravel()
    texts = pairs.values.gather(np.concatenate([named, ends]))
    keys = texts.cast(pl.Int64, strict=False)
    if keys.has_nulls():
        keys = pl.Series([str(plain_name(value)) for value in _typed(texts)])
    ids = keys[: len(named)]
    if not (firsts := ids.is_first_distinct()).all():
        pairs.refuse(named[(~firsts).arg_true()[0]], "is that of an earlier node.")
    found = keys[len(named) :].replace_strict(
        ids, np.arange(len(ids)), default=None, return_dtype=pl.Int64
    )
    if found.has_nulls():
        pairs.refuse(ends[found.is_null().arg_true()[0]], "is not the id of any node.")
    if len(named) < len(nodes.starts):
        return list(range(len(nodes.starts))), found.to_numpy()
    return _typed(texts[: len(named)]), found.to_numpy()


def _weights(edges: _Items) -> tuple[Array | None, list[str]]:
    pairs, count = edges.pairs, len(edges.starts)
    counts = dict(pairs.keys.filter(edges.unread).alias("key").value_counts().iter_rows())
    if name := listed.weight_attribute(counts, count):
        found = edges.take(name, required=False)
        texts = pairs.values.gather(found)
        values = (texts if name == "value" else texts.str.strip_chars('"')).cast(
            float, strict=False
        )
        if not values.has_nulls():
            weights = np.full(count, np.nan)
            weights[edges.owners[found]] = values.to_numpy()
            return weights, listed.ignored_edge_notes(set(counts) - {name})
        if name != "value":
            pairs.refuse(found[values.is_null().arg_true()[0]], "must be a number, like 1.5e3.")
    return None, listed.ignored_edge_notes(set(counts))


def _flags(pairs: _Pairs, found: Array) -> Array:
    flags = pairs.values.gather(found).str.strip_chars('"')
    if not (known := flags.is_in(["0", "1"])).all():
        pairs.refuse(found[(~known).arg_true()[0]], "must be 0 or 1.")
    return np.asarray(flags == "1")


def read(path: Path, options: ReadOptions) -> Network:
    text = options.text(path)
    pairs = _Pairs(text)
    graphs = pairs.called("graph") & pairs.is_list
    if not graphs.any():
        raise InputError("it has no `graph [...]`, so it is not GML.")
    if graphs.sum() > 1:
        pairs.refuse(np.flatnonzero(graphs)[1], "starts a second graph. Save one to a file.")
    in_graph = _under(pairs.depths == 0, graphs)
    nodes, edges = _Items(pairs, "node", in_graph), _Items(pairs, "edge", in_graph)
    ids, ends = _ends(nodes, edges)
    flags = np.flatnonzero(pairs.called("directed") & (pairs.depths == 1) & in_graph)
    arcs: Any = bool(_flags(pairs, flags).any())
    if len(own := edges.take("directed", required=False)):  # Gephi says it of each edge.
        arcs = np.full(len(edges.starts), arcs)
        arcs[edges.owners[own]] = _flags(pairs, own)
    weights, notes = _weights(edges)
    graph = listed.ListedGraph(ids, ends, arcs, weights, nodes.attributes(), notes)
    graph.attributes["id"] = dict(enumerate(ids))
    return graph.network(options.as_written(bool(_DIRECTED.match(text))), ["name", "label"])


def recognises(head: bytes) -> bool:
    return bool(re.match(rb"(?:\s|#.*\n|(?:Creator|Version)\b.*\n)*graph\s*\[", head))


def _written_pairs(table: pl.DataFrame, names: list[str]) -> list[pl.Expr]:
    pairs = []
    for name in names:
        value = pl.col(name).cast(pl.String)
        if table[name].dtype == pl.String:
            value = '"' + value.str.replace_many({"&": "&amp;", '"': "&quot;"}) + '"'
        elif table[name].dtype.is_float():
            value = value.str.replace(r"^(-?\d+)e", "${1}.0e")  # A real needs its point.
        pairs.append(pl.format(f"\n    {name} {{}}", value))
    return pairs


def write(network: Network, path: Path) -> None:
    nodes, edges = tables(network)
    # networkx identifies nodes by `label`.
    label = pl.col("node" if network.names is None else "name").cast(pl.String)
    nodes = nodes.with_columns(label=label).rename({"node": "id"})
    listed = io.BytesIO()
    write_rows(
        listed, nodes, pl.lit("  node ["), *_written_pairs(nodes, nodes.columns), pl.lit("\n  ]")
    )
    with path.open("wb") as file:
        file.write(f'Creator "plantednet"\ngraph [\n  directed {network.directed:d}\n'.encode())
        file.write(listed.getvalue().decode().encode("ascii", "xmlcharrefreplace"))  # GML is ASCII.
        ends = pl.format("  edge [\n    source {}\n    target {}", "source", "target")
        write_rows(file, edges, ends, *_written_pairs(edges, edges.columns[2:]), pl.lit("\n  ]"))
        file.write(b"]\n")
