"""Adjacency lists, as networkx and DeepWalk write them: a node, and then its neighbours."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs.listed import ListedGraph
from plantednet.formats.graphs.words import Words, stripped_lines
from plantednet.formats.text.lines import as_ids


def _word_pattern(lines: pl.Series) -> str:
    """Commas and semicolons separate too, unless they stand inside names that spaces separate."""
    bare = lines.str.replace_all(r'"[^"]*"', "x")
    spaced = bare.str.contains(r"[^\s,;:]\s+[^\s,;:]").any()
    return r'"[^"]*"|\S+' if spaced else r'"[^"]*"|[^\s,;]+'


def read(path: Path, options: ReadOptions) -> Network:
    options.refuse_attribute()
    text = pl.col("text")
    lines = stripped_lines(options.text(path)).filter(~text.str.contains(r"^(?:#|%|$)"))
    lines = lines.with_columns(
        text.str.replace(r"\s+#(?:\s.*)?$", "").str.replace(r"^([^\s:]+)\s*:(?:\s|$)", "$1:\t")
    )
    pattern = _word_pattern(lines["text"])
    words = Words.of(lines.with_columns(text.str.replace(":\t", " ", literal=True)), pattern)
    if not len(words):
        raise InputError("it has no nodes.")
    odd = words.texts.str.contains(r"^[{(\[]|^-?[\d.]+[,;:]-?[\d.]*$|^\"[^\"]*$").to_numpy()
    words.refuse(
        odd, "is not a node. An adjacency list has names only, with one kind of separator."
    )
    words = replace(words, texts=words.texts.str.strip_chars('"'))
    words.refuse((words.texts == "").to_numpy(), "is not a name.")
    ids = as_ids(words.texts)
    nodes = ids.rank("dense").cast(pl.Int64).to_numpy() - 1
    return ListedGraph(ids.unique().sort().to_list(), words.lists(nodes), None).network(options)
