"""The formats that igraph parses."""

import html
import re
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plantednet.convert import from_igraph, noted, to_igraph
from plantednet.errors import InputError
from plantednet.formats import text
from plantednet.formats.options import ReadOptions
from plantednet.network import Network


def _parse(content: str, reader: str) -> tuple[Any, list[str]]:
    """igraph's graph, and its warnings as notes."""
    import igraph

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        clean = Path(folder, "graph")
        clean.write_bytes(content.encode())
        try:
            graph = getattr(igraph.Graph, reader)(str(clean))
        except igraph.InternalError as error:
            raise InputError(_without_source(str(error))) from None
    return graph, [_without_source(str(warning.message)) for warning in caught]


def _without_source(message: str) -> str:
    return re.sub(r"^Error at \S+ | (?:at|Location:) \S+:\d+\.?$| -- .*$", "", message).strip()


def _network(
    graph: Any, notes: list[str], options: ReadOptions, ids: Callable[[Any], Any]
) -> Network:
    attributes = graph.vs.attributes()
    if "name" not in attributes or len(set(graph.vs["name"])) < graph.vcount():
        graph.vs["name"] = ids(graph)
    graph.vs["name"] = [_plain(name) for name in graph.vs["name"]]
    edge_attributes = graph.es.attributes()
    if "weight" not in edge_attributes and "value" in edge_attributes:
        values = graph.es["value"]
        if all(isinstance(value, float) and value == value for value in values):
            graph.es["weight"] = values
            edge_attributes.remove("value")
    if ignored := sorted(set(edge_attributes) - {"weight", "id"}):
        notes.append(f"Ignored the edge attributes {', '.join(ignored)}.")
    notes += options.direction_notes(graph.is_directed())
    directed = options.directed and graph.is_directed()
    return noted(from_igraph(graph, options.attribute, directed), *notes)


def _plain(name: Any) -> Any:
    """igraph reads every number as a float, and GraphML's ids as text."""
    if isinstance(name, float) and name.is_integer():
        return int(name)
    return (
        int(name)
        if isinstance(name, str) and re.fullmatch(r"0|-?[1-9]\d{0,17}", name, re.A)
        else name
    )


def read_gml(path: Path, options: ReadOptions) -> Network:
    # igraph decodes the named entities only, and networkx writes numeric ones.
    content = re.sub(
        r"&#x?\w+;",
        lambda m: html.escape(html.unescape(m[0])).replace("&#x27;", "'"),
        text.read_text(path),
    )
    graph, notes = _parse(content, "Read_GML")
    return _network(
        graph,
        notes,
        options,
        lambda g: g.vs["id"] if "id" in g.vs.attributes() else range(g.vcount()),
    )


def _writable(network: Network) -> Any:
    """igraph writes numbers as 15-digit floats, so names go as text."""
    graph = to_igraph(network)
    if network.names is not None:
        graph.vs["name"] = list(map(str, graph.vs["name"]))
    if network.labels is not None:
        blank = float("nan") if network.label_names is None else ""
        graph.vs["community"] = [
            blank if label is None else label for label in graph.vs["community"]
        ]
    return graph


def write_gml(network: Network, path: Path) -> list[str]:
    graph = _writable(network)
    # networkx identifies nodes by `label`.
    graph.vs["label"] = (
        list(map(str, range(network.n))) if network.names is None else graph.vs["name"]
    )
    graph.write_gml(str(path), creator="plantednet")
    path.write_bytes(path.read_text("utf-8").encode("ascii", "xmlcharrefreplace"))  # GML is ASCII.
    return []
