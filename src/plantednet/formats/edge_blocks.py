"""The edges of a GML or GraphML file, where a program wrote them all alike in one block.

Such a block is a table in disguise. igraph still reads the rest of the file, first edge included.
"""

import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from plantednet.formats.text.number_lines import read_lines
from plantednet.runtime.arrays import Array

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
_PART = 2**16  # characters at a time, which spares memory
# igraph gives an attribute of this name in place of the ids that the edges use.
_OWN_IDS = re.compile(r"""attr\.name\s*=\s*["']id["']""")
_CELL, _ROW = "\x1f", "\x1e"


class Block(NamedTuple):
    rest: str
    span: tuple[int, int]  # from the first edge's first field to the last edge's last
    joint: str  # the text between two edges' fields
    between: list[str]  # and that between one edge's
    fields: list[str]


def split_off(content: str, edge: re.Pattern[str]) -> Block | None:
    found = list(itertools.islice(edge.finditer(content), 2))
    if len(found) < 2 or content[found[0].end() : found[1].start()].strip():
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
    between = [content[first.end(a) : first.start(b)] for a, b in itertools.pairwise(fields)]
    rest = content[: first.end()] + content[last.end() :]
    return Block(rest, (start, last.end(fields[-1])), joint, between, fields)


def _parts(content: str, block: Block) -> Iterator[str]:
    start, stop = block.span
    while (cut := content.find(block.joint, start + _PART, stop)) >= 0:
        yield content[start:cut]
        start = cut + len(block.joint)
    yield content[start:stop]


def _as_rows(part: str, block: Block) -> bytes:
    # Each kind of text between two fields becomes its own number of separators.
    # So the empty columns stay empty only if every edge has its fields in the same order.
    rows = part.replace(block.joint, _ROW)
    for gaps, text in enumerate(block.between):
        rows = rows.replace(text, _CELL * (gaps + 1))
    return rows.encode()


def _counted_ends(content: str, block: Block, known: list[str]) -> Array | None:
    """Where the ids are 0, 1, ... or n0, n1, ..., the ends need no looking up."""
    prefix = known[0].removesuffix("0")
    if block.fields != ["source", "target"] or known != [f"{prefix}{i}" for i in range(len(known))]:
        return None
    lines = "".join(
        (block.joint + part)
        .replace(block.joint + prefix, "\n")
        .replace(block.between[0] + prefix, "\t")
        for part in _parts(content, block)
    )
    found = read_lines(lines, 1, "\t", weighted=False)
    return found[0] if found and found[0].max() < len(known) else None


def read_block(content: str, block: Block, ids: list[Any]) -> tuple[Array, Array | None] | None:
    """The edges and weights, if each end is, to the letter, the id of one node."""
    known = ids if isinstance(ids[0], str) else [f"{number:.0f}" for number in ids]  # GML's
    if len(set(known)) < len(known) or re.search('["&<\t\n]', "".join(known)):
        return None
    if (edges := _counted_ends(content, block, known)) is not None:
        return edges, None
    kinds = dict.fromkeys(["source", "target"], pl.Enum(known)) | {"weight": pl.Float64()}
    columns = block.fields[:1]
    for gaps, field in enumerate(block.fields[1:]):
        columns += [*(f"gap {field} {i}" for i in range(gaps)), field]
    rows = _ROW.encode().join(_as_rows(part, block) for part in _parts(content, block))
    try:
        table = pl.read_csv(
            rows, separator=_CELL, eol_char=_ROW, quote_char=None, has_header=False,
            schema={name: kinds.get(name, pl.String()) for name in columns},
        )  # fmt: skip
    except pl.exceptions.PolarsError:
        return None
    for column in table:
        if column.null_count() != len(table) * (column.name not in block.fields):
            return None
        if column.name in ("id", "last_id") and column.str.contains('["<]').any():
            return None
    ends = table.select(pl.col("source", "target").to_physical().cast(pl.Int32))
    weights = table["weight"].to_numpy() if "weight" in block.fields else None
    return ends.to_numpy(order="c", writable=True), weights
