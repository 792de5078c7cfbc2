"""Edge lists as programs write them: one separator, under at most comments and a header.

The functions give None if anything is irregular or in doubt. The general reader then copes with
it, or names the line.
"""

import re

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.formats.named_nodes import from_names, from_number_pairs, numbered_ends
from plantednet.formats.text import headers
from plantednet.formats.text.lines import ERROR_CELL
from plantednet.formats.text.number_lines import read_lines

THIRD_COLUMN = "Read the third column as weights."
_WORD = r"[^\W\d][\w.:-]*"
_TOP = re.compile(r"(?P<comments>(?:[#%].*\n)*)(?P<line>.*)\n")
_EDGE = re.compile(
    rf"(?P<source>[0-9]+|{_WORD})(?P<separator>[ \t,;])[\w.:-]+"
    r"(?P<weight>(?P=separator)[-+.e0-9]+)?\n"
)


def read_clean(content: str, directed: bool) -> Network | None:
    top = _TOP.match(content)
    if top is None:
        return None
    comments, titles = top["comments"].splitlines(), re.split("[ \t,;]", top["line"])
    headed = headers.named_columns(titles) is not None
    first = _EDGE.match(content, top.end() if headed else top.start("line"))
    if first is None:
        return None
    separator, weighted = first["separator"], bool(first["weight"])
    usual = 0, 1, 2 if weighted else None
    if headed and (
        headers.named_columns(titles) != usual
        or top["line"].count(separator) != 1 + weighted
        or len(titles) != 2 + weighted
    ):
        return None
    if any(
        headers.named_columns(headers.comment_titles(line)) not in (None, usual)
        or re.match(ERROR_CELL, line)
        for line in comments
    ):
        return None
    read = _read_numbers if first["source"].isdecimal() else _read_words
    network = read(content, first.start(), separator, weighted, directed)
    notes = [f"Skipped {len(comments)} comment lines."] * bool(comments)
    notes += [f"Skipped line {len(comments) + 1} as a header."] * headed
    notes += [THIRD_COLUMN] * (weighted and not headed)
    return network and with_notes(network, *notes)


def _read_numbers(
    content: str, start: int, separator: str, weighted: bool, directed: bool
) -> Network | None:
    lines = read_lines(content, start, separator, weighted)
    if lines is None or lines[0][0, 1] == len(lines[0]) - 1:  # That may be a line of counts.
        return None
    return from_number_pairs(*lines, directed)


def _read_words(
    content: str, start: int, separator: str, weighted: bool, directed: bool
) -> Network | None:
    head = content[start : start + 4096].split("\n")[: headers.TITLE_LINES]
    if any(headers.named_columns(line.split(separator)) for line in head):
        return None
    schema = dict(zip("abw", [pl.String, pl.String, pl.Float64][: 2 + weighted], strict=False))
    try:
        table = pl.read_csv(
            content[start:].encode(), separator=separator, has_header=False, schema=schema,
            quote_char=None,
        )  # fmt: skip
    except pl.exceptions.PolarsError:
        return None
    weights = table["w"].to_numpy() if weighted else None
    if any(column.has_nulls() for column in table) or not (
        weights is None or np.isfinite(weights).all()
    ):
        return None
    names, pairs = numbered_ends(pl.concat([table["a"], table["b"]]))
    del table
    plain = re.fullmatch(rf"(?:{_WORD}\n)*+", "\n".join([*names.tolist(), ""]))
    # Two names that no other line has may be a header.
    if not plain or np.count_nonzero((pairs == pairs[0, 0]) | (pairs == pairs[0, 1])) == 2:
        return None
    return from_names(names, pairs, weights, directed)
