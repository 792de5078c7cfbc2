"""KONECT's files, whose first line says what kind of network they hold."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.named_nodes import from_number_pairs
from plantednet.formats.text import lines
from plantednet.formats.text.clean_lists import THIRD_COLUMN, pairs_under_comments, read_clean
from plantednet.runtime.arrays import Array

_ID_LIMIT = 2**62  # So that the two sides' numbers can be added.
_TOP = re.compile(
    rb"\s*%[ \t]*(?P<sides>sym|asym|bip)"
    rb"(?:[ \t]+(?P<values>\w*weighted|positive|\w*signed|dynamic)\b.*|[ \t]*\r?$)"
    rb"(?:\n%[ \t]*\d+[ \t]+(?P<first_side>\d{1,15})[ \t]+\d+)?",
    re.MULTILINE,
)


def recognises(head: bytes) -> bool:
    return bool(_TOP.match(head))


def read(path: Path, options: ReadOptions) -> Network:
    options.refuse_attribute()
    content, directed = options.utf8(path), bool(options.directed)
    if (top := _TOP.match(content)) is None:
        raise InputError("its first line is not KONECT's, such as '% sym unweighted'.")
    if top["values"] == b"dynamic":
        raise InputError("it is a dynamic KONECT network, whose lines add and remove edges.")
    notes = options.direction_notes(top["sides"] == b"asym")
    if top["sides"] != b"bip" and (network := read_clean(content, directed)):
        return with_notes(network, *notes)
    clean = pairs_under_comments(content)
    pairs, weights, has_times = (*clean, False) if clean else _columns(content)
    if top["sides"] == b"bip":
        if pairs.max() >= _ID_LIMIT:
            raise InputError(f"the node {pairs.max()} has too large a number.")
        shift = max(int(top["first_side"] or 0), int(pairs[:, 0].max())) + (not pairs[:, 1].all())
        pairs[:, 1] += shift
        notes.append(f"Read a two-mode network. Added {shift} to the ids in the second column.")
    notes += [THIRD_COLUMN] * (weights is not None)
    notes += ["Ignored the times in the fourth column."] * has_times
    return with_notes(from_number_pairs(pairs, weights, directed), *notes)


def _columns(content: bytes) -> tuple[Array, Array | None, bool]:
    """The pairs, their weights, and whether times follow. An irregular line is named."""
    rows = lines.split_rows(content.decode())
    if rows.frame.is_empty():
        raise InputError("it holds no edges. Each line needs two nodes.")
    widths = rows.frame["fields"].list.len()
    rows.refuse(widths != widths[0], f"does not have {widths[0]} fields, as the first edge does.")
    ends = [rows.column(side).cast(pl.Int64, strict=False) for side in (0, 1)]
    numbered = ends[0].is_between(0, _ID_LIMIT - 1) & ends[1].is_between(0, _ID_LIMIT - 1)
    rows.refuse(~numbered.fill_null(False), "does not start with the numbers of two nodes.")
    weights = None
    if widths[0] > 2:
        values = rows.column(2).cast(pl.Float64, strict=False)
        rows.refuse(~values.is_finite().fill_null(False), "has no finite number as its weight.")
        if widths[0] == 3 or (values != 1).any():  # Ones only keep the place before a time.
            weights = values.to_numpy()
    return np.column_stack([end.to_numpy() for end in ends]), weights, widths[0] > 3
