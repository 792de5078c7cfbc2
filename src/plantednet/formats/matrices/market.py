"""Matrix Market files. They count from 1, and so do the nodes' names."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from plantednet.core.convert.matrices import require_rows
from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.core.pairs import edge_keys, lower_first
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions, signature, signed_as
from plantednet.formats.tables import edge_table
from plantednet.runtime.arrays import Array, distinct

_PLUS_SIGN = re.compile(rb"\+(?<=\s\+)(?=[\d.])")  # Before a number, where SciPy refuses it.
_INDEX = r"\+?[0-9]+"
_VALUE = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_SIZES = re.compile(rb"[ \t]*\S+[ \t]+\S+[ \t]+\S")
_COMMENTS = re.compile(rb"(?:[ \t]*(?:%.*)?\n)*")


class _Entries(NamedTuple):
    n: int
    pairs: Array
    values: Array | None
    general: bool


def _sizes_line(content: bytes) -> int:
    comments = _COMMENTS.match(content)
    assert comments is not None
    line = comments[0].count(b"\n") + 1
    is_sparse = b"coordinate" in comments[0].partition(b"\n")[0].lower()
    if is_sparse and not _SIZES.match(content, comments.end()):
        raise InputError(
            f"line {line} should give the sizes: rows, columns and entries. If it is an edge list, "
            "say so with --format tsv (format= in Python)."
        )
    return line


def _require_whole_entries(content: bytes, layout: str, field: str, sizes_line: int) -> None:
    """SciPy stops at a character that it does not expect, so it would read 1,5 as 1."""
    if (layout, field) == ("array", "pattern"):
        raise InputError("an array needs values. Make its first line say coordinate or real.")
    indices = [(_INDEX, "1"), (_INDEX, "2")] * (layout == "coordinate")
    patterns, examples = zip(*indices, *[(_VALUE, "1.5e3")] * (field != "pattern"), strict=True)
    entry, text = r"[ \t]+".join(patterns), pl.col("text")
    entry += r"(?:[ \t]+1)?" * (field == "pattern")  # A value of 1 loses nothing.
    odd = (
        pl.scan_lines(content, name="text", row_index_name="line", row_index_offset=1)
        .filter(pl.col("line") > sizes_line)
        .filter(~text.str.contains(rf"^[ \t]*(?:{entry})?[ \t]*(?:%.*)?$"))
        .collect(engine="streaming")
    )
    if len(odd):
        line, found = odd.row(0)
        raise InputError(
            f"line {line} ({found!r:.80}) is not an entry of a {layout} {field} matrix, such as "
            f"{' '.join(examples)!r}. Correct it, or the file's first line."
        )


def _entries(content: bytes, directed: bool) -> _Entries:
    from scipy import io as matrix_io
    from scipy import sparse

    sizes_line = _sizes_line(content)
    try:
        n, columns, entries, layout, field, symmetry = matrix_io.mminfo(io.BytesIO(content))
        if n != columns:
            raise InputError(f"an adjacency matrix must be square, not {n} by {columns}.")
        if entries > 2 * len(content):
            raise InputError(f"it announces {entries} entries, and is too short to hold them.")
        require_rows(n)
        if field == "complex":
            raise InputError("an adjacency matrix must hold real numbers.")
        _require_whole_entries(content, layout, field, sizes_line)
        # SciPy would mirror each entry, and then a line and its mirror image look like a repeat.
        as_listed = (layout, symmetry) == ("coordinate", "symmetric") and not directed
        kind = "pattern" if field == "pattern" else "real"  # As an integer, 2e3 would be 2.
        banner = f"%%MatrixMarket matrix {layout} {kind} {'general' if as_listed else symmetry}"
        rest = memoryview(_PLUS_SIGN.sub(b"", content))[content.index(b"\n") :]
        stream = io.BytesIO(b"".join([banner.encode(), rest, b"\n"]))  # The last line must end.
        matrix = sparse.coo_array(matrix_io.mmread(stream))
    except (ValueError, OverflowError) as error:
        raise InputError(str(error)) from None
    is_general = symmetry == "general"
    listed = slice(None) if as_listed or is_general or directed else matrix.row >= matrix.col
    pairs = np.column_stack([matrix.row[listed], matrix.col[listed]])
    return _Entries(n, pairs, None if field == "pattern" else matrix.data[listed], is_general)


def _is_binary(pairs: Array, values: Array | None, n: int) -> bool:
    """Whether the matrix holds only ones, once its repeated entries are added up."""
    return values is None or (
        bool((values == 1).all()) and len(distinct(edge_keys(pairs, n, ordered=True))) == len(pairs)
    )


def recognises(head: bytes) -> bool:
    """Network Repository writes one %, and leaves that line over plain edge lists too."""
    sized = rb"%MatrixMarket.*\n(?:%.*\n)*+\s*(\d+)[ \t]+\1[ \t]+\d+\s"
    return bool(re.match(rb"\s*(?:%%MatrixMarket|" + sized + rb")", head))


def read(path: Path, options: ReadOptions) -> Network:
    options.refuse_attribute()
    content = options.utf8(path).lstrip()
    signed = "".join(content[:400].decode(errors="replace").split("\n")[1:2])
    options = options.as_written(signed_as("directed", signed))
    directed, weighted = bool(options.directed), signed_as("weighted", signed)
    n, pairs, values, general = _entries(content, directed)
    notes = options.direction_notes(general)
    if values is not None and not weighted and (zeros := len(values) - np.count_nonzero(values)):
        notes.append(f"Dropped {zeros} entries of 0.")
        pairs, values = pairs[values != 0], values[values != 0]
    weights = values if weighted or not _is_binary(pairs, values, n) else None
    network = Network.from_edges(pairs, n, weights=weights, directed=directed)
    return with_notes(replace(network, names=np.arange(1, n + 1)), *notes)


def write(network: Network, path: Path) -> None:
    n, edges = network.n, network.edges
    listed = edges if network.directed else lower_first(edges)[:, ::-1]
    field = "pattern" if network.weights is None else "real"
    symmetry = "general" if network.directed else "symmetric"
    with path.open("wb") as file:
        file.write(f"%%MatrixMarket matrix coordinate {field} {symmetry}\n".encode())
        file.write(f"% {signature(network)}\n".encode())
        file.write(f"{n} {n} {len(edges)}\n".encode())
        table = edge_table(Network(n + 1, listed + 1, weights=network.weights))
        table.write_csv(file, separator=" ", include_header=False)
