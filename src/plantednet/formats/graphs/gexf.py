"""Gephi's GEXF, from 1.1 to 1.3."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs import xml
from plantednet.formats.graphs.listed import chosen, some
from plantednet.formats.graphs.rows import tables, write_rows

_START = """<?xml version="1.0" encoding="UTF-8"?>
<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">
  <meta><creator>plantednet</creator></meta>
  <graph mode="static" defaultedgetype="{}">
"""
_IS_ARC = {"directed": True, "undirected": False, "mutual": False}


def _is_arc(kind: str) -> bool:
    if kind.lower() not in _IS_ARC:
        raise InputError(f"the edge type {kind!r:.40} is not one of {', '.join(_IS_ARC)}")
    return _IS_ARC[kind.lower()]


def _converter(kind: str) -> Callable[[str], Any]:
    if not kind.startswith("list"):
        return xml.VALUE_TYPES.get(kind, str)
    convert = xml.VALUE_TYPES.get(kind.removeprefix("list"), str)
    # 1.3 writes [a, b], and the earlier versions a|b, a,b or a;b.
    return lambda text: tuple(
        convert(item)
        for part in re.split(r"[|,;]", text.strip("[] "))
        if (item := part.strip(" '\""))
    )


class _Parser(xml.GraphParser):
    root = "gexf"

    def __init__(self) -> None:
        super().__init__()
        self.columns: dict[tuple[str, str], tuple[str, Callable[[str], Any]]] = {}
        self.domain, self.latest = "node", ""
        self.changing: set[str] = set()
        self.starts = {
            "graph": self._graph,
            "attributes": self._attributes,
            "attribute": self._attribute,
            "default": self._default,
            "nodes": self._nodes,
            "node": self._node,
            "edge": self._edge,
            "attvalue": self._value,
        }

    def _graph(self, tag: xml.Tag) -> None:
        self.start_graph(_is_arc(tag.get("defaultedgetype", "undirected")))
        if tag.get("mode") == "dynamic":
            self.notes.append("Merged the nodes and links of all times.")

    def _attributes(self, tag: xml.Tag) -> None:
        self.domain = tag["class"]

    def _attribute(self, tag: xml.Tag) -> None:
        self.latest = tag["id"]
        is_weight = (self.domain, self.latest) == ("edge", "weight")
        title = "weight" if is_weight else tag.get("title", self.latest)
        self.columns[self.domain, self.latest] = title, _converter(tag.get("type", "").lower())

    def _default(self, _: xml.Tag) -> None:
        def keep(text: str) -> None:
            if self.domain in self.attributes and (self.domain, self.latest) in self.columns:
                title, convert = self.columns[self.domain, self.latest]
                self.defaults[self.domain, title] = convert(text)

        self.text_of_element(keep)

    def _nodes(self, _: xml.Tag) -> None:
        if self.owner == "node":
            raise InputError("it has nodes nested in a node. Save one flat graph to a file")

    def _node(self, tag: xml.Tag) -> None:
        self.start_node(tag)
        for name in tag.keys() & {"label", "pid"}:
            self.attributes["node"][name][self.index] = tag[name]

    def _edge(self, tag: xml.Tag) -> None:
        self.start_edge(tag)
        if "type" in tag:
            self.own_directions[self.index] = _is_arc(tag["type"])
        if "weight" in tag:
            self.attributes["edge"]["weight"][self.index] = float(tag["weight"])
        if "kind" in tag:
            self.attributes["edge"].setdefault("kind", {})

    def _value(self, tag: xml.Tag) -> None:
        identifier = tag["for"] if "for" in tag else tag["id"]  # Before 1.1 it was id.
        title, convert = self.columns.get((self.owner, identifier), (identifier, str))
        if self.owner == "graph" or (value := convert(tag["value"])) is None:
            return
        column = self.attributes[self.owner][title]
        if (self.owner, title) == ("edge", "weight"):
            if column.setdefault(self.index, float(value)) != float(value):
                raise InputError("an edge has several weights. Save the network at one time")
        elif title == "label":
            column[self.index] = value
        elif column.setdefault(self.index, value) != value and self.owner == "node":
            self.changing.add(title)


def read(path: Path, options: ReadOptions) -> Network:
    document, parser = xml.read_document(path, options), _Parser()
    graph = parser.parse(document)
    for name in chosen(options):
        title = parser.columns.get(("node", name), [name])[0]
        if title in parser.changing:
            raise InputError(f"the attribute {name} changes with time. Save it at one time.")
        graph.alias(name, title)
    for title in parser.changing:
        del graph.attributes[title]
    if parser.changing:
        graph.notes.append(f"Ignored what changes with time: {some(sorted(parser.changing))}.")
    ours = document.startswith(_START.format("directed").encode())
    return graph.network(options.as_written(ours), ["label"])


def recognises(head: bytes) -> bool:
    return xml.has_root(head, _Parser.root)


def write(network: Network, path: Path) -> None:
    """As version 1.2, which networkx reads too."""
    nodes, edges = tables(network)
    label = xml.escaped(nodes["name" if "name" in nodes.columns else "node"])
    columns = nodes.drop("node", "name", strict=False).get_columns()
    declared = "".join(
        f'      <attribute id="{c.name}" title="{c.name}" type="{xml.type_name(c)}"/>\n'
        for c in columns
    )
    values = [
        pl.format(f'<attvalue for="{c.name}" value="{{}}"/>', xml.escaped(c)) for c in columns
    ]
    weight = [pl.format(' weight="{}"', "weight")] if "weight" in edges.columns else []
    with path.open("wb") as file:
        file.write(_START.format("directed" if network.directed else "undirected").encode())
        file.write(f'    <attributes class="node">\n{declared}    </attributes>\n'.encode())
        file.write(b"    <nodes>\n")
        node = pl.format('      <node id="{}" label="{}"><attvalues>', "node", label)
        write_rows(file, nodes, node, *values, pl.lit("</attvalues></node>"))
        file.write(b"    </nodes>\n    <edges>\n")
        edge = pl.format('      <edge id="{}" source="{}" target="{}"', "index", "source", "target")
        write_rows(file, edges.with_row_index(), edge, *weight, pl.lit("/>"))
        file.write(b"    </edges>\n  </graph>\n</gexf>\n")
