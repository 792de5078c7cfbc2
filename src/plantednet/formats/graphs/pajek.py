"""Pajek's networks, projects and partitions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs.listed import ListedGraph, chosen, require_room, some
from plantednet.formats.graphs.words import Words, stripped_lines, without_entities
from plantednet.formats.text.lines import is_number
from plantednet.runtime.arrays import Array

_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_NODE_VALUES = ("partition", "vector")
_OBJECTS = ("network", *_NODE_VALUES, "permutation", "cluster", "hierarchy")
_PARAMETERS = {"ic": "color", "bc": "framecolor", "lc": "labelcolor"}
_MISSING = (9999998, 999999998)  # In the early versions, and in the later ones.


class _Section(NamedTuple):
    line: int
    keyword: str
    title: str
    body: pl.DataFrame

    def error(self, problem: str) -> InputError:
        return InputError(f"line {self.line} (*{self.keyword.title():.40}) {problem}")


def _sections(text: str) -> Iterator[_Section]:
    content = pl.col("text")
    remark = content.str.contains(r"^(?:%|#|/\*|(?i:\*description\b))")
    lines = stripped_lines(text).filter(content != "", ~remark)
    starts = lines["text"].str.starts_with("*").arg_true().to_list()
    if starts[:1] != [0]:
        raise InputError("a Pajek file starts with *Vertices or *Network, and this one does not.")
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        line, heading = lines.row(start)
        _, keyword, title = re.split(r"^\*\s*([A-Za-z]*)", heading)
        yield _Section(line, keyword.lower(), title.strip(), lines[start + 1 : end])


def _objects(text: str) -> list[list[_Section]]:
    """Each network, partition and so on: its heading, and then its sections."""
    objects: list[list[_Section]] = []
    for section in _sections(text):
        if section.keyword in _OBJECTS:
            objects.append([section])
        elif section.keyword in ("vertices", *_LINKS):
            ends_values = objects and objects[-1][0].keyword in _NODE_VALUES and objects[-1][1:]
            if not objects or ends_values:
                objects.append([_Section(section.line, "network", "", section.body.clear())])
            objects[-1].append(section)
        else:
            raise section.error("is not one of Pajek's sections.")
    return objects


def _sizes(vertices: _Section) -> tuple[int, int]:
    """The number of nodes, and of those in the first mode, which is 0 if there is only one."""
    sizes = re.fullmatch(r"([0-9]{1,18})(?:\s+([0-9]{1,18}))?\s*(?:%.*)?", vertices.title)
    if vertices.keyword != "vertices" or not sizes or int(sizes[2] or 0) > int(sizes[1]):
        raise vertices.error("should be *Vertices, with the number of nodes.")
    require_room(int(sizes[1]))
    return int(sizes[1]), int(sizes[2] or 0)


def _values(vertices: _Section) -> Array:
    values, (count, _) = Words.of(vertices.body).numbers(), _sizes(vertices)
    if len(values) != count:
        raise vertices.error(f"announces {count} values, and {len(values)} follow.")
    return np.where(np.isin(values, _MISSING), np.nan, values)


def read_partition(text: str) -> Array:
    """Each node's class in a `.clu` file, or NaN where Pajek marks it as missing."""
    sections = [section for section in _sections(text) if section.keyword != "partition"]
    if len(sections) != 1:
        raise InputError("a Pajek partition is one *Vertices line, and then each node's class.")
    return _values(sections[0])


def _describe_nodes(graph: ListedGraph, body: pl.DataFrame) -> None:
    """From lines `number [label [x y [z]] [shape] [parameter value]...]`."""
    words = Words.of(body)
    numbers = words[words.places == 0]
    nodes = numbers.nodes(len(graph.ids))
    numbers.refuse(~pl.Series(nodes).is_first_distinct().to_numpy(), "is listed twice.")
    quotes = words.texts.str.count_matches('"', literal=True)
    words.refuse((words.texts.str.starts_with('"') & (quotes == 1)).to_numpy(), "is not closed.")
    texts = words.texts.str.strip_chars('"')
    labelled = words.places == 1
    labels = map(without_entities, texts.filter(labelled).to_list())
    if labelled.any():
        named = dict(zip(nodes[words.rows[labelled]].tolist(), labels, strict=True))
        graph.attributes["name"] = graph.attributes["label"] = named
    later = words.places > 1
    rests = pl.DataFrame({"node": nodes[words.rows[later]], "word": texts.filter(later)})
    for node, rest in rests.group_by("node", maintain_order=True).agg("word").iter_rows():
        for axis in "xyz":
            if rest and is_number(rest[0]):
                graph.attributes[axis][node] = float(rest.pop(0).replace(",", "."))
        if len(rest) % 2:
            graph.attributes["shape"][node] = rest.pop(0)
        for name, value in zip(rest[::2], rest[1::2], strict=True):
            graph.attributes[_PARAMETERS.get(name, name)].setdefault(node, without_entities(value))


def _matrix(section: _Section, n: int, first_mode: int) -> tuple[Array, Array]:
    values, shape = Words.of(section.body).numbers(), (first_mode or n, n - first_mode)
    if len(values) != shape[0] * shape[1]:
        raise section.error(f"needs {shape[0]} × {shape[1]} numbers, and has {len(values)}.")
    return np.argwhere(values.reshape(shape)) + np.array([0, first_mode]), values[values != 0]


def _pairs(section: _Section, n: int, found: set[str]) -> tuple[Array, Array | None]:
    """`found` gains the relations that single lines name, as in `2: 1 3`."""
    body, prefix = section.body, r"^(\d+)\s*:\s*"
    if body["text"].str.contains(":", literal=True).any():
        found.update(body["text"].str.extract(prefix).drop_nulls().unique())
        body = body.with_columns(pl.col("text").str.replace(prefix, ""))
    words = Words.of(body)
    if section.keyword.endswith("list"):
        return words.lists(words.nodes(n)), None
    # In place of a weight there may be a parameter of the drawing, a time or a comment.
    parameter = r"^(?i:[cpwslah]|ap|l[pr]|lphi|l[ca]|fos|font|[hka][12]|\[.*|%.*)$"
    third = words.places == 2
    third[third] = words.texts.filter(third).str.contains(parameter).to_numpy()
    sources, targets, weights = (words[~third] if third.any() else words).weighted_pairs()
    return np.column_stack([sources.nodes(n), targets.nodes(n)]), weights


def _graph(heading: _Section, sections: list[_Section]) -> ListedGraph:
    if not sections or len(heading.body):
        raise heading.error("must be followed by *Vertices.")
    n, first_mode = _sizes(sections[0])
    pairs, weights, arcs = [np.empty((0, 2), int)], [np.empty(0)], [np.empty(0, bool)]
    relations: dict[str, str] = {}
    weighted, numbered = False, set[str]()
    for section in sections[1:]:
        if section.keyword == "vertices":
            raise section.error("starts a second network. Save one to a file.")
        if relation := re.match(r":\s*(\d+)\s*(.*)", section.title):
            relations[relation[1]] = relation[2].strip('"') or relations.get(
                relation[1], relation[1]
            )
        is_matrix = section.keyword == "matrix"
        ends, values = (
            _matrix(section, n, first_mode) if is_matrix else _pairs(section, n, numbered)
        )
        weighted |= values is not None
        pairs.append(ends)
        weights.append(np.full(len(ends), np.nan) if values is None else values)
        arcs.append(np.full(len(ends), not first_mode if is_matrix else "arcs" in section.keyword))
    graph = ListedGraph(range(1, n + 1), np.concatenate(pairs), np.concatenate(arcs))
    graph.weights = np.concatenate(weights) if weighted else None
    if not len(graph.edges):
        graph.arcs = "arcs" in sections[-1].keyword
    _describe_nodes(graph, sections[0].body)
    if len(titles := list(({key: key for key in sorted(numbered)} | relations).values())) > 1:
        graph.notes.append(f"Merged {len(titles)} relations: {some(titles)}.")
    if any(section.body["text"].str.contains(r"\s\[[\d*]").any() for section in sections[1:]):
        graph.notes.append("Merged the links of all times.")
    if first_mode:
        graph.mark_modes(first_mode)
    return graph


def read(path: Path, options: ReadOptions) -> Network:
    objects = _objects(options.text(path))
    networks = [parts for parts in objects if parts[0].keyword == "network"]
    if len(networks) != 1:
        titles = some([parts[0].title or "untitled" for parts in networks]) or "only other data"
        raise InputError(f"it holds {len(networks)} networks ({titles}). Save one to a file.")
    graph = _graph(networks[0][0], networks[0][1:])
    for heading, *sections in objects:
        if heading.keyword in _NODE_VALUES and sections:
            values, name = _values(sections[0]), heading.title.strip('"') or heading.keyword
            if len(values) == len(graph.ids):
                name += f" (line {heading.line})" if name in graph.attributes else ""
                graph.attributes[name] = dict(enumerate(values.tolist()))
            else:
                graph.notes.append(f"Ignored {name}, which is for {len(values)} nodes.")
        elif heading.keyword != "network" and any(s.keyword in _LINKS for s in sections):
            raise heading.error("is followed by links, which need a *Network line before them.")
    network = graph.network(options, ["name"] if "label" not in chosen(options) else [])
    # A partition in a file of its own relies on the order of the vertices.
    return replace(network, provenance={**network.provenance, "format": "pajek"})


def recognises(head: bytes) -> bool:
    return bool(
        re.match(rb"(?i)(?:\s|(?:%|#|/\*).*\n)*\*(?:vertices\s+\d|network\b|partition\b)", head)
    )
