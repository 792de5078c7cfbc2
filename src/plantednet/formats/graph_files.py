"""The formats that igraph parses."""

import html
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any

from plantednet.convert import from_igraph, noted, to_igraph, with_attributes
from plantednet.errors import InputError
from plantednet.formats import text
from plantednet.formats.options import ReadOptions
from plantednet.network import Network
from plantednet.support.machine import require_memory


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
    graph: Any, notes: list[str], options: ReadOptions, name_attributes: list[str]
) -> Network:
    """The nodes' names come from the first of the attributes that tells all nodes apart."""
    edge_attributes = graph.es.attributes()
    if "weight" not in edge_attributes and "value" in edge_attributes:
        values = graph.es["value"]
        if all(isinstance(value, float) and value == value for value in values):
            graph.es["weight"] = values
            edge_attributes.remove("value")
    if "weight" in edge_attributes:
        weights = graph.es["weight"]
        if absent := sum(weight != weight for weight in weights):
            notes.append(f"Gave weight 1 to {absent} edges that have none.")
            graph.es["weight"] = [weight if weight == weight else 1 for weight in weights]
    if ignored := sorted(set(edge_attributes) - {"weight", "id"}):
        notes.append(f"Ignored the edge attributes {', '.join(ignored)}.")
    notes += options.direction_notes(graph.is_directed())
    network = from_igraph(graph, options.attribute, options.directed and graph.is_directed())
    for attribute in name_attributes:
        if attribute in graph.vs.attributes() and attribute != options.attribute:
            names = list(map(text.plain_name, graph.vs[attribute]))
            if len(set(names) - {""}) == len(names):
                return noted(with_attributes(network, {"name": names}, None), *notes)
    return noted(network, *notes)


def _decoded(entity: re.Match[str]) -> str:
    return html.escape(html.unescape(entity[0])).replace("&#x27;", "'")


def read_gml(path: Path, options: ReadOptions) -> Network:
    # igraph decodes the named entities only, and networkx writes numeric ones.
    content = re.sub(r"&#x?\w+;", _decoded, text.read_text(path))
    return _network(*_parse(content, "Read_GML"), options, ["name", "label", "id"])


def read_graphml(path: Path, options: ReadOptions) -> Network:
    content = re.sub(r"^\s*<\?xml[^>]*>", "", text.read_text(path))  # It is UTF-8 by now.
    graph, notes = _parse(content, "Read_GraphML")
    if (count := len(re.findall(r"<graph[\s>]", content))) > 1:
        raise InputError(f"it holds {count} graphs. Save one to a file.")
    # n0, n1, ... is how igraph, and so this package, writes nodes that have no names.
    unnamed = graph.vcount() and graph.vs["id"] == [f"n{i}" for i in range(graph.vcount())]
    return _network(graph, notes, options, ["name"] if unnamed else ["name", "id"])


def read_pajek(path: Path, options: ReadOptions) -> Network:
    content = text.read_text(path)
    if declared := re.search(r"(?im)^\s*\*vertices\s+(\d+)", content):
        require_memory(400.0 * int(declared[1]), f"*Vertices {declared[1]}", "Check the number.")
    graph, notes = _parse(content, "Read_Pajek")
    if "name" in graph.vs.attributes():
        graph.vs["label"] = graph.vs["name"]
    graph.vs["id"] = range(1, graph.vcount() + 1)
    return _network(
        graph, notes, options, ["name", "id"] if options.attribute != "label" else ["id"]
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


def write_graphml(network: Network, path: Path) -> list[str]:
    import igraph

    try:
        _writable(network).write_graphml(str(path))
    except igraph.InternalError as error:
        raise InputError(f"Cannot write GraphML: {_without_source(str(error))}") from None
    return []
