"""Edge lists as programs write them: one separator, under at most comments and a header.

The functions give None if anything is irregular or in doubt. The general reader then copes with
it, or names the line.
"""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.formats.named_nodes import from_names, from_number_pairs, numbered_ends
from plantednet.formats.text import headers
from plantednet.formats.text.lines import ERROR_CELL
from plantednet.runtime.arrays import Array

THIRD_COLUMN = "Read the third column as weights."
_IDS = pl.col("source", "target")
_WORD = r"[^\W\d][\w.:-]*"
_TOP = re.compile(rb"(?P<comments>(?:[#%].*\n)*+)(?P<line>.*)\n(?P<next>.*\n?)")
_EDGE = re.compile(
    rf"(?P<source>[0-9]+|{_WORD})(?P<separator>[ \t,;])[\w.:-]+"
    r"(?P<weight>(?P=separator)[-+.e0-9]+)?\n"
)


class _Body(NamedTuple):
    """The edges' lines, without the cost of a copy."""

    content: bytes
    start: int


def read_clean(content: bytes, directed: bool) -> Network | None:
    top = _TOP.match(content)
    if top is None:
        return None
    comments, line = top["comments"].decode().splitlines(), top["line"].decode()
    titles = re.split("[ \t,;]", line)
    headed = headers.named_columns(titles) is not None
    first = _EDGE.match(top["next"].decode() if headed else line + "\n")
    if first is None:
        return None
    separator, weighted = first["separator"], bool(first["weight"])
    usual = 0, 1, 2 if weighted else None
    if headed and (
        headers.named_columns(titles) != usual
        or line.count(separator) != 1 + weighted
        or len(titles) != 2 + weighted
    ):
        return None
    if any(
        headers.named_columns(headers.comment_titles(comment)) not in (None, usual)
        or re.match(ERROR_CELL, comment)
        for comment in comments
    ):
        return None
    body = _Body(content, top.start("next" if headed else "line"))
    read = _read_numbers if first["source"].isdecimal() else _read_words
    network = read(body, separator, weighted, directed)
    notes = [f"Skipped {len(comments)} comment lines."] * bool(comments)
    notes += [f"Skipped line {len(comments) + 1} as a header."] * headed
    notes += [THIRD_COLUMN] * (weighted and not headed)
    return network and with_notes(network, *notes)


def _read_table(
    body: _Body, separator: str, weighted: bool, ids: pl.Expr
) -> tuple[pl.DataFrame, Array | None] | None:
    """The two columns of ids and the weights, if every line has them all."""
    schema = {"source": pl.String, "target": pl.String} | dict([("weight", pl.Float64)] * weighted)
    text = body.content.rstrip(b"\n") if body.content.endswith(b"\n\n") else body.content
    table = pl.scan_csv(
        text,
        separator=separator,
        has_header=False,
        skip_lines=text.count(b"\n", 0, body.start),
        schema=schema,
        quote_char=None,
    )
    try:
        columns = table.with_columns(ids).collect(engine="streaming")
    except pl.exceptions.PolarsError:
        return None
    weights = columns["weight"].to_numpy() if weighted else None
    if any(column.has_nulls() for column in columns):
        return None
    if weights is not None and not np.isfinite(weights).all():
        return None
    return columns.select("source", "target"), weights


def _number_pairs(body: _Body, separator: str, weighted: bool) -> tuple[Array, Array | None] | None:
    # 007 and +7 are names, and as text they sort before 1.
    numbers = pl.when((_IDS >= "1") | (_IDS == "0")).then(_IDS.cast(pl.Int64))
    found = _read_table(body, separator, weighted, numbers)
    return found and (found[0].to_numpy(order="c", writable=True), found[1])


def pairs_under_comments(content: bytes) -> tuple[Array, Array | None] | None:
    """The pairs of numbers as they stand, with their weights, for a format that has no header."""
    top = _TOP.match(content)
    if top is None or (first := _EDGE.match(top["line"].decode() + "\n")) is None:
        return None
    body = _Body(content, top.start("line"))
    return _number_pairs(body, first["separator"], bool(first["weight"]))


def _read_numbers(body: _Body, separator: str, weighted: bool, directed: bool) -> Network | None:
    if (found := _number_pairs(body, separator, weighted)) is None:
        return None
    pairs, weights = found
    if pairs[0, 1] == len(pairs) - 1:  # That may be a line of counts.
        return None
    return from_number_pairs(pairs, weights, directed)


def _read_words(body: _Body, separator: str, weighted: bool, directed: bool) -> Network | None:
    head = (
        body.content[body.start : body.start + 4096]
        .decode(errors="ignore")
        .split("\n")[: headers.TITLE_LINES]
    )
    if any(headers.named_columns(line.split(separator)) for line in head):
        return None
    if (found := _read_table(body, separator, weighted, _IDS)) is None:
        return None
    (names, pairs), weights = numbered_ends(pl.concat(found[0].get_columns())), found[1]
    del found
    plain = re.fullmatch(rf"(?:{_WORD}\n)*+", "\n".join([*names.tolist(), ""]))
    # Two names that no other line has may be a header.
    if not plain or np.count_nonzero((pairs == pairs[0, 0]) | (pairs == pairs[0, 1])) == 2:
        return None
    return from_names(names, pairs, weights, directed)
