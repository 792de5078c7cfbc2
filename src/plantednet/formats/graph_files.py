"""Reading the formats that igraph parses."""

import html
import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from plantednet.core.convert.attributes import with_attributes
from plantednet.core.convert.graphs import igraph_columns, igraph_edges
from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.core.pairs import lower_first
from plantednet.errors import InputError
from plantednet.formats import graph_writers
from plantednet.formats.definition import ReadOptions
from plantednet.formats.text import lines
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import require_memory

# Each reader's way to make a file directed: a pattern and what replaces it.
_AS_DIRECTED = {
    "Read_GML": (
        r"\b(graph\s*\[)|\bdirected\s+0\b",
        lambda m: f"{m[1]} directed 1 " if m[1] else "",
    ),
    "Read_GraphML": (
        r"""edgedefault\s*=\s*["']undirected["']""",
        lambda _: 'edgedefault="directed"',
    ),
    "Read_Pajek": (r"(?im)^\s*\*edges", lambda _: "*Arcs"),
}


class _Parsed(NamedTuple):
    graph: Any  # for its nodes and its direction
    edges: Array
    edge_attributes: dict[str, Any]
    notes: list[str]


def _parse(content: str, reader: str) -> _Parsed:
    parsed = _parse_with_igraph(content, reader)
    if parsed.edge_attributes and not parsed.graph.is_directed() and parsed.graph.has_multiple():
        # igraph forgets which end came first, and that tells a mirror image from a repeat.
        arcs = _parse_with_igraph(re.sub(*_AS_DIRECTED[reader], content), reader)
        return parsed._replace(edges=arcs.edges)
    return parsed


def _parse_with_igraph(content: str, reader: str) -> _Parsed:
    """igraph's warnings become notes."""
    import igraph

    with tempfile.TemporaryFile() as clean, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        declaration = re.match(r"\s*<\?xml[^>]*>|", content)  # The text is UTF-8 by now.
        assert declaration is not None
        clean.write(content[declaration.end() :].encode())
        clean.seek(0)
        try:
            graph = getattr(igraph.Graph, reader)(clean)
        except igraph.InternalError as error:
            raise InputError(_without_source(str(error))) from None
        except UnicodeDecodeError as error:  # igraph's message was cut inside a letter.
            raise InputError(_without_source(error.object.decode(errors="replace"))) from None
    notes = [_without_source(str(warning.message)) for warning in caught]
    attributes = {name: graph.es[name] for name in graph.es.attributes()}
    if reader == "Read_GraphML" and (count := len(re.findall(r"<graph[\s>]", content))) > 1:
        raise InputError(f"it holds {count} graphs. Save one to a file.")
    return _Parsed(graph, igraph_edges(graph), attributes, notes)


def _without_source(message: str) -> str:
    return re.sub(r"^Error at \S+ | (?:at|Location:) \S+:\d+\.?$| -- .*$", "", message).strip()


def _network(parsed: _Parsed, options: ReadOptions, name_attributes: list[str]) -> Network:
    """The nodes' names come from the first of the attributes that tells all nodes apart."""
    graph, edges, attributes, notes = parsed
    if "weight" not in attributes and "value" in attributes:
        values = np.asarray(attributes["value"])
        if values.dtype.kind == "f" and not np.isnan(values).any():
            attributes["weight"] = attributes.pop("value")
    weights = attributes.get("weight")
    if weights is not None and (absent := (values := np.asarray(weights)) != values).any():
        notes.append(f"Gave weight 1 to {absent.sum()} edges that have none.")
        weights = np.where(absent, 1, values)
    if ignored := sorted(set(attributes) - {"weight", "id"}):
        notes.append(f"Ignored the edge attributes {', '.join(ignored)}.")
    notes += options.direction_notes(graph.is_directed())
    directed = bool(options.directed) and graph.is_directed()
    network = Network.from_edges(edges, graph.vcount(), weights=weights, directed=directed)
    if not graph.is_directed():
        network = replace(network, edges=lower_first(network.edges))
    network = with_attributes(network, igraph_columns(graph), options.attribute)
    for attribute in name_attributes:
        if attribute in graph.vs.attributes() and attribute != options.attribute:
            names = list(map(lines.plain_name, graph.vs[attribute]))
            if len(set(names) - {""}) == len(names) and all(name == name for name in names):
                return with_notes(with_attributes(network, {"name": names}, None), *notes)
    return with_notes(network, *notes)


def _decoded(entity: re.Match[str]) -> str:
    return html.escape(html.unescape(entity[0])).replace("&#x27;", "'")


def read_gml(path: Path, options: ReadOptions) -> Network:
    # igraph decodes the named entities only, and networkx writes numeric ones.
    content = lines.read_text(path)
    options = options.as_written(bool(graph_writers.DIRECTED_GML.match(content)))
    content = re.sub(r"&#x?\w+;", _decoded, content) if "&" in content else content
    return _network(_parse(content, "Read_GML"), options, ["name", "label", "id"])


def read_graphml(path: Path, options: ReadOptions) -> Network:
    content = lines.read_text(path)
    options = options.as_written(bool(graph_writers.DIRECTED_GRAPHML.match(content)))
    parsed = _parse(content, "Read_GraphML")
    graph = parsed.graph
    # n0, n1, ... is how igraph, and so this package, writes nodes that have no names.
    unnamed = graph.vcount() and graph.vs["id"] == [f"n{i}" for i in range(graph.vcount())]
    return _network(parsed, options, ["name"] if unnamed else ["name", "id"])


def read_pajek(path: Path, options: ReadOptions) -> Network:
    content = lines.read_text(path)
    if declared := re.search(r"(?im)^\s*\*vertices\s+(\d+)", content):
        require_memory(400.0 * int(declared[1]), f"*Vertices {declared[1]}", "Check the number.")
    parsed = _parse(content, "Read_Pajek")
    graph = parsed.graph
    if "name" in graph.vs.attributes():
        graph.vs["label"] = graph.vs["name"]
    graph.vs["id"] = range(1, graph.vcount() + 1)
    return _network(parsed, options, ["name", "id"] if options.attribute != "label" else ["id"])
