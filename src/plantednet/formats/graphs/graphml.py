"""GraphML. igraph and networkx both pass over parts of it in silence."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs import xml
from plantednet.formats.graphs.listed import chosen
from plantednet.formats.graphs.rows import tables, write_rows

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
# How the files start that we write, and have written in every release, for directed networks.
_DIRECTED = re.compile(
    rf'<\?xml .*\n<graphml xmlns="{_NAMESPACE}">\n'
    r'(?:  <key id="(\w+)" for="\w+" attr.name="\1" .*\n)*'
    r'  <graph id="G" edgedefault="directed">\n(?:    <node id="n0"><|  </graph>)'.encode()
)


class _Key(NamedTuple):
    name: str
    convert: Callable[[str], Any]


class _Parser(xml.GraphParser):
    root = "graphml"

    def __init__(self) -> None:
        super().__init__()
        self.keys: dict[tuple[str, str], _Key] = {}
        self.latest: dict[str, _Key] = {}
        self.unused: set[str] = set()
        self.repeated: set[int] = set()
        self.box: str | None = None
        """The latest node, if it is one of yEd's groups."""
        self.has_groups = False
        self.groups: list[str] = []
        """Those that are open."""
        self.starts = {
            "key": self._key,
            "default": self._default,
            "graph": self._graph,
            "node": self._node,
            "edge": self._edge,
            "data": self._data,
            "hyperedge": xml.refusal("it has a hyperedge, which a network cannot hold"),
            "locator": xml.refusal("a part of the graph is in another file"),
        }

    def _key(self, tag: xml.Tag) -> None:
        key = _Key(
            tag.get("attr.name", tag["id"]), xml.VALUE_TYPES.get(tag.get("attr.type", ""), str)
        )
        domain = tag.get("for", "all")
        self.latest = {owner: key for owner in self.attributes if domain in (owner, "all")}
        for owner in self.latest:
            self.keys[owner, tag["id"]] = key
        if domain in self.attributes and "attr.name" in tag:
            self.attributes[domain].setdefault(key.name, {})
        elif not self.latest:  # It describes the graph, the file or a port.
            self.unused.add(tag["id"])

    def _default(self, _: xml.Tag) -> None:
        def keep(text: str) -> None:
            for owner, key in self.latest.items():
                self.defaults[owner, key.name] = key.convert(text)

        self.text_of_element(keep)

    def _graph(self, tag: xml.Tag) -> None:
        if (kind := tag.get("edgedefault", "undirected")) not in ("directed", "undirected"):
            raise InputError(f"edgedefault is {kind!r:.40}, and not directed or undirected")
        if self.owner == "node" and self.box is not None:
            self._open_group(self.box, kind if "edgedefault" in tag else None)
        else:
            self.start_graph(kind == "directed")

    def _open_group(self, name: str, kind: str | None) -> None:
        if kind and (kind == "directed") != self.directed:
            raise InputError("a group has another edgedefault than the graph")
        self.groups.append(name)
        self.has_groups = True
        self.owner, self.parser.EndElementHandler = "graph", self._end_in_groups

    def _end_in_groups(self, name: str) -> None:
        if not self._depth and self.groups and name.rpartition(":")[2] == "graph":
            self.owner, self.index, self.box = "node", self.nodes[self.groups.pop()], None
        else:
            self._end(name)

    def _node(self, tag: xml.Tag) -> None:
        if (name := tag["id"]) in self.declared:
            self.declared.remove(name)
            self.repeated.add(self.nodes[name])
        self.start_node(tag)
        self.box = name if "yfiles.foldertype" in tag else None
        if self.groups:
            self._set("gid", self.groups[-1])  # As in yEd's GML.

    def _edge(self, tag: xml.Tag) -> None:
        self.start_edge(tag)
        if "directed" in tag:
            self.own_directions[self.index] = xml.truth(tag["directed"])

    def _data(self, tag: xml.Tag) -> None:
        self.key = self.keys.get((self.owner, tag["key"])) or self._other_key(tag["key"])
        self.text_of_element(self._keep)

    def _other_key(self, identifier: str) -> _Key | None:
        """An undeclared key is its own name, and holds text."""
        if self.owner == "graph" or identifier in self.unused:
            return None
        self.notes.append(f"Read the undeclared key {identifier!r:.40} as text.")
        return self.keys.setdefault((self.owner, identifier), _Key(identifier, str))

    def _keep(self, text: str) -> None:
        if self.key and (value := self.key.convert(text)) is not None:
            self._set(self.key.name, value)

    def _set(self, name: str, value: Any) -> None:
        column = self.attributes[self.owner][name]
        is_repeat = self.owner == "node" and self.index in self.repeated
        if is_repeat and str(column.get(self.index, value)) != str(value):
            raise InputError(f"two nodes have the same id, and differ in {name!r:.40}")
        column[self.index] = value


def read(path: Path, options: ReadOptions) -> Network:
    document, parser = xml.read_document(path, options), _Parser()
    graph = parser.parse(document)
    if parser.repeated:
        graph.notes.append(f"Merged the repeats of {len(parser.repeated)} nodes.")
    if parser.has_groups:
        graph.notes.append("Opened yEd's groups. Each stays a node, which its members name as gid.")
    for name in chosen(options):
        if key := parser.keys.get(("node", name)):
            graph.alias(name, key.name)
    graph.attributes.setdefault("id", dict(enumerate(graph.ids)))
    # n0, n1, ... is how igraph, and so this package, writes nodes that have no names.
    if unnamed := all(name == f"n{node}" for node, name in enumerate(graph.ids)):
        graph.ids = range(len(graph.ids))
    own_ids = unnamed and graph.attributes["id"].get(0) == "n0"
    options = options.as_written(bool(_DIRECTED.match(document)))
    return graph.network(options, ["name"] if own_ids else ["name", "id"])


def recognises(head: bytes) -> bool:
    return xml.has_root(head, _Parser.root)


def _data(table: pl.DataFrame) -> list[pl.Expr]:
    return [pl.format(f'<data key="{c.name}">{{}}</data>', xml.escaped(c)) for c in table]


def write(network: Network, path: Path) -> None:
    nodes, edges = tables(network)
    values = {"node": nodes.drop("node"), "edge": edges.drop("source", "target")}
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f'<graphml xmlns="{_NAMESPACE}">']
    lines += [
        f'  <key id="{c.name}" for="{owner}" attr.name="{c.name}" attr.type="{xml.type_name(c)}"/>'
        for owner, table in values.items()
        for c in table
    ]
    lines.append(f'  <graph id="G" edgedefault="{"" if network.directed else "un"}directed">\n')
    with path.open("wb") as file:
        file.write("\n".join(lines).encode())
        node = pl.format('    <node id="n{}">', "node")
        write_rows(file, nodes, node, *_data(values["node"]), pl.lit("</node>"))
        edge = pl.format('    <edge source="n{}" target="n{}">', "source", "target")
        write_rows(file, edges, edge, *_data(values["edge"]), pl.lit("</edge>"))
        file.write(b"  </graph>\n</graphml>\n")
