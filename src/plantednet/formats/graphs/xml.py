"""What GraphML and GEXF have in common: one pass over XML, and escaping for it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar
from xml.parsers import expat

import numpy as np
import polars as pl

from plantednet.errors import InputError
from plantednet.formats import content
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs import listed

Tag = dict[str, str]
"""The attributes of an XML element."""

_DECLARED = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']((?!(?i:utf|ucs|uni))[\w.:-]+)""")
_FORBIDDEN = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {space: f"&#{ord(space)};" for space in "\t\n\r"}
_TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def truth(text: str) -> bool:
    if (value := _TRUTH.get(text.strip().lower())) is None:
        raise ValueError(f"{text!r:.40} is neither true nor false")
    return value


def _real(text: str) -> float | None:
    try:
        if "0x" in text:  # As graph-tool writes them.
            return float.fromhex(text)
        return float(text) if text.strip() else None
    except (ValueError, OverflowError):
        raise ValueError(f"failed parsing real number {text!r:.40}") from None


def _whole(text: str) -> float | None:
    try:
        return int(text)
    except ValueError:
        return _real(text)


VALUE_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: truth(text) if text.strip() else None,
    **dict.fromkeys(["int", "integer", "long", "short", "byte", "biginteger"], _whole),
    **dict.fromkeys(["float", "double", "bigdecimal"], _real),
}


def has_root(head: bytes, root: str) -> bool:
    prologue = rb"(?:\s|<\?[^>]*>|<!--(?:[^-]|-(?!->))*+-->|<!DOCTYPE[^>]*>)*+"
    return bool(re.match(prologue + rb"<(?:\w+:)?" + root.encode() + rb"[\s>]", head))


def read_document(path: Path, options: ReadOptions) -> bytes:
    """As UTF-8. Editors change the encoding, but leave a declaration of UTF-8 as it is."""
    if options.encoding is None and (declared := _DECLARED.match(content.read_head(path))):
        return content.read_utf8(path, declared[1].decode())
    return options.utf8(path).lstrip()


class _Numbering(dict[str, int]):
    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return len(self) - 1


class GraphParser:
    """A format adds to `starts` what to do with each of its elements."""

    root: ClassVar[str]

    def __init__(self) -> None:
        self.parser = expat.ParserCreate("UTF-8")
        self.starts: dict[str, Callable[[Tag], None]] = {}
        self.nodes, self.declared = _Numbering(), set[str]()
        self.ends: list[int] = []
        self.directed: bool | None = None
        self.own_directions: dict[int, bool] = {}
        self.attributes = {"node": listed.no_attributes(), "edge": listed.no_attributes()}
        self.defaults: dict[tuple[str, str], Any] = {}
        self.owner, self.index = "graph", 0
        """The node or edge that is open."""
        self._depth = 0
        self._receive: Callable[[str], None] | None = None
        self._text: list[str] = []
        self.notes: list[str] = []

    def parse(self, document: bytes) -> listed.ListedGraph:
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start_root
        self.parser.EntityDeclHandler = self.parser.SkippedEntityHandler = self._refuse_entity
        self.parser.AttlistDeclHandler = self._refuse_entity  # Its defaults multiply text too.
        try:
            self.parser.Parse(document, True)
        except expat.ExpatError as error:
            raise InputError(f"it is not well-formed XML: {error}.") from None
        except (KeyError, ValueError, InputError) as error:
            problem = f"an element lacks {error}" if isinstance(error, KeyError) else str(error)
            raise InputError(f"line {self.parser.CurrentLineNumber}: {problem}.") from None
        return self._listed()

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise InputError(f"it relies on a DOCTYPE for {name!r:.40}, and entities are not expanded")

    def _start_root(self, name: str, _: Tag) -> None:
        own = name.rpartition(":")[2]
        if own != self.root:
            raise InputError(f"its XML starts with <{name:.40}>, and not with <{self.root}>")
        prefix = name.removesuffix(own)
        self.starts = {prefix + key: start for key, start in self.starts.items()}
        self._owners = {prefix + "node", prefix + "edge"}
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end

    def _start(self, name: str, tag: Tag) -> None:
        if self._depth:
            self._depth, self._receive = self._depth + 1, None
        elif start := self.starts.get(name):
            start(tag)

    def _end(self, name: str) -> None:
        if self._depth:
            self._depth -= 1
            self.parser.CharacterDataHandler = None
            if self._receive:
                self._receive("".join(self._text))
        elif name in self._owners:
            self.owner = "graph"

    def text_of_element(self, receive: Callable[[str], None]) -> None:
        """Hand over the text of the element that has just started, unless it holds a drawing."""
        self._depth, self._receive, self._text = 1, receive, []
        self.parser.CharacterDataHandler = self._text.append

    def start_graph(self, directed: bool) -> None:
        if self.directed is not None:
            raise InputError("a second graph starts, nested or not. Save one flat graph to a file")
        self.directed = directed

    def start_node(self, tag: Tag) -> None:
        if (name := tag["id"]) in self.declared:
            raise InputError(f"a second node has the id {name!r:.40}")
        self.declared.add(name)
        self.owner, self.index = "node", self.nodes[name]

    def start_edge(self, tag: Tag) -> None:
        ends, nodes = self.ends, self.nodes
        self.owner, self.index = "edge", len(ends) >> 1
        ends.append(nodes[tag["source"]])
        ends.append(nodes[tag["target"]])

    def _listed(self) -> listed.ListedGraph:
        if self.directed is None:
            raise InputError("it holds no <graph>.")
        counts = {"node": len(self.nodes), "edge": len(self.ends) // 2}
        for (owner, name), default in self.defaults.items():
            column = self.attributes[owner][name]
            if owner == "node" or listed.weight_attribute({name: 0}, 0):
                self.attributes[owner][name] = listed.WithDefault(column, default, counts[owner])
        if unlisted := len(self.nodes) - len(self.declared):
            self.notes.append(f"Added {unlisted} nodes that only edges name.")
        arcs: Any = self.directed
        if self.own_directions:
            arcs = np.full(counts["edge"], arcs)
            arcs[list(self.own_directions)] = list(self.own_directions.values())
        weights, notes = listed.edge_weights(self.attributes["edge"], counts["edge"])
        edges, attributes = np.array(self.ends, np.int32), self.attributes["node"]
        return listed.ListedGraph(
            list(self.nodes), edges, arcs, weights, attributes, self.notes + notes
        )


def refusal(problem: str) -> Callable[[Tag], None]:
    def refuse(_: Tag) -> None:
        raise InputError(problem)

    return refuse


def type_name(column: pl.Series) -> str:
    return (
        "long" if column.dtype.is_integer() else "double" if column.dtype.is_float() else "string"
    )


def escaped(column: pl.Series) -> pl.Expr:
    if column.dtype != pl.String:
        return pl.col(column.name)
    if len(bad := column.filter(column.str.contains(_FORBIDDEN))):
        raise InputError(f"Cannot write this format: XML forbids a character in {bad[0]!r}.")
    return pl.col(column.name).str.replace_many(_ESCAPES)
