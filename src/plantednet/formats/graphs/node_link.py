"""Node-link JSON, as networkx and d3 have it."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs import listed

_OTHER_KINDS = {
    "elements": "Cytoscape's JSON",
    "adjacency": "networkx's adjacency JSON",
    "children": "a tree in JSON",
    "features": "GeoJSON",
    "graphs": "the JSON Graph Format",
    "graph": "the JSON Graph Format",
}
_ID_KEYS = ("id", "key", "name")


def _lists(document: Any) -> tuple[list[Any], list[Any]]:
    keys = document.keys() if isinstance(document, dict) else {}.keys()
    links = [document[key] for key in ("links", "edges") if key in keys]
    if "nodes" not in keys or not links:
        kinds = (kind for key, kind in _OTHER_KINDS.items() if key in keys)
        kind = "JSON without links" if "nodes" in keys and "adjacency" not in keys else None
        raise InputError(
            f"it is {kind or next(kinds, 'JSON of another kind')}. Only node-link JSON is read, "
            "which has `nodes`, and `links` or `edges`."
        )
    if not all(isinstance(part, list) for part in (document["nodes"], *links)):
        raise InputError("its nodes and its links must be lists.")
    if all(links) and links[0] != links[-1]:
        raise InputError("it has both `links` and `edges`. Keep one.")
    return document["nodes"], links[0] or links[-1]


def _plain(value: Any) -> Any:
    """Something that can be hashed."""
    if isinstance(value, list):
        return tuple(str(item) if isinstance(item, list | dict) else item for item in value)
    return str(value) if isinstance(value, dict) else value


def _attributes(items: list[dict[str, Any]], skipped: set[str]) -> listed.Attributes:
    attributes = listed.no_attributes()
    for index, item in enumerate(items):
        for key, value in item.items():
            if key in skipped or value is None:
                continue
            if key in ("attributes", "data") and isinstance(value, dict):  # As Gephi nests them.
                for inner in value:
                    attributes[inner].setdefault(index, _plain(value[inner]))
            else:
                attributes[key][index] = _plain(value)
    return attributes


def _nodes_at_ends(ends: list[Any], ids: list[Any], key: str | None) -> list[int]:
    kinds = set(map(type, ends))
    if kinds & {dict, list}:  # d3 puts the nodes themselves in the links.
        ends = [_plain(end.get(key or "index") if isinstance(end, dict) else end) for end in ends]
        kinds = set(map(type, ends))
    if kinds == {int} and not (key == "id" and all(isinstance(name, int | float) for name in ids)):
        return _nodes_of_numbers(ends, ids)
    return _nodes_of_ids(ends, ids)


def _nodes_of_numbers(ends: list[int], ids: list[Any]) -> list[int]:
    """d3's links hold places in the list of nodes, but names may be numbers too."""
    names, texts = list(map(str, ids)), list(map(str, ends))
    if not set(texts) <= set(names):
        return _nodes_of_ids(ends, list(range(len(ids))))
    nodes = _nodes_of_ids(texts, names)
    if nodes != ends and min(ends) >= 0 and max(ends) < len(ids):
        raise InputError(
            "its links may hold names or places in `nodes`. Write them as the ids are."
        )
    return nodes


def _nodes_of_ids(ends: list[Any], ids: list[Any]) -> list[int]:
    places = {name: place for place, name in enumerate(ids)}
    if len(places) < len(ids):
        raise InputError("two nodes have the same id.")
    try:
        return [places[end] for end in ends]
    except KeyError as error:
        raise InputError(f"a link ends at {error!s:.40}, which is not among the nodes.") from None


def read(path: Path, options: ReadOptions) -> Network:
    try:
        document = json.loads(options.text(path))
    except ValueError as error:
        raise InputError(f"it is not one JSON document: {error}.") from None
    nodes, links = _lists(document)
    nodes = [node if isinstance(node, dict) else {"id": node} for node in nodes]
    key = next((key for key in _ID_KEYS if all(key in node for node in nodes)), None)
    if key is None and any("id" in node for node in nodes):
        raise InputError("some nodes have an id, and some have none.")
    ids = [_plain(node[key]) for node in nodes] if key else list(range(len(nodes)))
    try:
        ends = [end for link in links for end in (link["source"], link["target"])]
    except (KeyError, TypeError):
        raise InputError("each link must be an object with `source` and `target`.") from None
    edges = np.array(_nodes_at_ends(ends, ids, key), np.int32)
    described = links if any(len(link) > 2 for link in links) else []
    weights, notes = listed.edge_weights(
        _attributes(described, {"source", "target", "key"}), len(links)
    )
    if not isinstance(directed := document.get("directed"), bool | None):
        raise InputError("`directed` must be true or false.")
    names = ids if len(set(ids)) == len(ids) else range(len(ids))
    graph = listed.ListedGraph(names, edges, directed, weights, _attributes(nodes, set()), notes)
    return graph.network(options)


def recognises(head: bytes) -> bool:
    return bool(re.match(rb'\s*\{\s*"(?:directed|multigraph|graph|nodes|links|edges)"\s*:', head))
