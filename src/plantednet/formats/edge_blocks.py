"""The edges of a GML or GraphML file, where a program wrote them all alike in one block.

Such a block is a table in disguise. igraph still reads the rest of the file, first edge included.
"""

import itertools
import re
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from plantednet.support.arrays import Array

_NUMBER = r"[-+.\deE]+"
_ID = r'[^"&<]+'
GML = re.compile(
    r"edge\s*\[\s*source\s+(?P<source>\d+)\s+target\s+(?P<target>\d+)"
    rf"(?:\s+(?:weight|value)\s+(?P<weight>{_NUMBER}))?\s*\]"
)
GRAPHML = re.compile(
    rf'<edge\s+(?:id="(?P<id>{_ID})"\s+)?source="(?P<source>{_ID})"\s+target="(?P<target>{_ID})"'
    rf'(?:\s+id="(?P<last_id>{_ID})")?\s*'
    rf'(?:/>|>\s*(?:<data key="\w+">(?P<weight>{_NUMBER})</data>\s*)?</edge>)'
)
_LONGEST_STRING = 2**30 - 1  # that Polars is sure to hold
# igraph gives an attribute of this name in place of the ids that the edges use.
_OWN_IDS = re.compile(r"""attr\.name\s*=\s*["']id["']""")
_CELL, _ROW = "\x1f", "\x1e"


class Block(NamedTuple):
    rest: str
    rows: bytes
    columns: list[str]


def split_off(content: str, edge: re.Pattern[str]) -> Block | None:
    found = list(itertools.islice(edge.finditer(content), 2))
    if (
        len(found) < 2
        or len(content) > _LONGEST_STRING
        or content[found[0].end() : found[1].start()].strip()
    ):
        return None
    first, second = found
    head = content[: first.start()]
    if head.rfind("<!--") > head.rfind("-->") or _OWN_IDS.search(head):
        return None
    fields = [name for name, value in first.groupdict().items() if value]
    if fields != [name for name, value in second.groupdict().items() if value]:
        return None
    start, inside = first.start(fields[0]), first.start(fields[0]) - first.start()
    joint = content[first.end(fields[-1]) : second.start(fields[0])]
    last = edge.match(content, content.rfind(joint) + len(joint) - inside)
    if last is None or last.lastgroup != fields[-1] or _CELL in content or _ROW in content:
        return None
    # Each kind of text between two fields becomes its own number of separators.
    # So the empty columns stay empty only if every edge has its fields in the same order.
    rows, columns = pl.Series([content[start : last.end(fields[-1])]]), fields[:1]
    rows = rows.str.replace_all(joint, _ROW, literal=True)
    for gaps, (before, after) in enumerate(itertools.pairwise(fields)):
        between = content[first.end(before) : first.start(after)]
        rows = rows.str.replace_all(between, _CELL * (gaps + 1), literal=True)
        columns += [*(f"gap {after} {i}" for i in range(gaps)), after]
    return Block(content[: first.end()] + content[last.end() :], rows.cast(pl.Binary)[0], columns)


def read_block(block: Block, ids: list[Any]) -> tuple[Array, Array | None] | None:
    """The edges and weights, if each end is, to the letter, the id of one node."""
    known = ids if isinstance(ids[0], str) else [f"{number:.0f}" for number in ids]  # GML's
    if len(set(known)) < len(known) or re.search('["&<\t\n]', "".join(known)):
        return None
    kinds = dict.fromkeys(["source", "target"], pl.Enum(known)) | {"weight": pl.Float64()}
    try:
        table = pl.read_csv(
            block.rows, separator=_CELL, eol_char=_ROW, quote_char=None, has_header=False,
            schema={name: kinds.get(name, pl.String()) for name in block.columns},
        )  # fmt: skip
    except pl.exceptions.PolarsError:
        return None
    for column in table:
        if column.null_count() != len(table) * column.name.startswith("gap"):
            return None
        if column.name in ("id", "last_id") and column.str.contains('["<]').any():
            return None
    ends = [table[end].to_physical().to_numpy() for end in ("source", "target")]
    weights = table["weight"].to_numpy() if "weight" in block.columns else None
    return np.stack(ends, axis=1, dtype=np.int32, casting="unsafe"), weights
