"""The graphs of METIS, Chaco and the tenth DIMACS challenge: line i lists node i's neighbours."""

import contextlib
import re
from pathlib import Path

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs.listed import ListedGraph, require_room
from plantednet.formats.graphs.words import Words, stripped_lines
from plantednet.formats.text import edge_list
from plantednet.runtime.arrays import Array

_HEADER = re.compile(r"([0-9]{1,18})\s+([0-9]{1,18})(?:\s+([01]{1,3})(?:\s+([0-9]{1,9}))?)?")


def _require_mirrored(neighbours: Words, ends: Array, weights: Array | None, n: int) -> None:
    forward, backward = neighbours.rows * n + ends, ends * n + neighbours.rows
    mirrored = np.array_equal(np.sort(forward), np.sort(backward))
    if not mirrored:
        neighbours.refuse(~np.isin(forward, backward), "does not list this node in return.")
    if not mirrored or (
        weights is not None
        and (
            weights[np.lexsort((weights, forward))] != weights[np.lexsort((weights, backward))]
        ).any()
    ):
        raise InputError("the two ends of an edge disagree on its weight or its repeats.")


def _graph(lines: pl.DataFrame) -> ListedGraph:
    filled = (lines["text"] != "").arg_true()
    if not len(filled) or not (header := _HEADER.fullmatch(lines["text"][filled[0]])):
        raise InputError("the first line is not `nodes edges [fmt [ncon]]`.")
    n, m, body = int(header[1]), int(header[2]), lines[filled[0] + 1 : filled[-1] + 1]
    require_room(n)
    if len(body) > n:  # It may be less: editors trim the empty lines of the last isolated nodes.
        raise InputError(f"it announces {n} nodes, and has {len(body)} lines for them.")
    has_sizes, has_node_weights, has_weights = map(int, (header[3] or "").zfill(3))
    skipped = has_sizes + has_node_weights * max(int(header[4] or 1), 1)
    words = Words.of(body)
    counts = np.bincount(words.rows, minlength=n) - skipped
    if (short := (counts < 0) | (counts % (1 + has_weights) > 0)).any():
        raise InputError(f"the line of node {short.argmax() + 1} lacks a weight.")
    is_link = words.places >= skipped
    is_weight = is_link & ((words.places - skipped) & has_weights).astype(bool)
    neighbours = words[is_link & ~is_weight]
    ends, weights = neighbours.nodes(n), words[is_weight].numbers() if has_weights else None
    _require_mirrored(neighbours, ends, weights, n)
    once = neighbours.rows <= ends
    if m != once.sum() and 2 * m != len(ends):  # Programs differ in how they count a loop.
        raise InputError(f"it announces {m} edges, and lists {once.sum()}.")
    edges = np.column_stack([neighbours.rows[once], ends[once]])
    graph = ListedGraph(range(1, n + 1), edges, False, None if weights is None else weights[once])
    if skipped and n:
        titles = ["size"] * has_sizes + [f"weight_{i}" for i in range(skipped - has_sizes)]
        for title, values in zip(titles, words[~is_link].numbers().reshape(n, -1).T, strict=True):
            graph.attributes[title] = dict(enumerate(values.tolist()))
    return graph


def _may_be_damaged(lines: pl.Series) -> bool:
    """Whether its header fits its length, or that of a ring, whose lines all hold two numbers."""
    lines = lines.filter(lines != "")
    header = _HEADER.fullmatch(lines[0]) if len(lines) else None
    return header is not None and int(header[1]) in (len(lines) - 1, int(header[2]))


def read(path: Path, options: ReadOptions) -> Network:
    lines = stripped_lines(options.text(path)).filter(~pl.col("text").str.starts_with("%"))
    try:
        graph = _graph(lines)
    except InputError as error:
        if options.format is None and not _may_be_damaged(lines["text"]):
            with contextlib.suppress(InputError):  # Many edge lists are called .graph too.
                network = edge_list.read(path, options)
                return with_notes(network, "Read it as an edge list, since it is no METIS graph.")
        raise InputError(
            f"as a METIS graph, {error} If it is an edge list, give the format tsv."
        ) from None
    return graph.network(options)
