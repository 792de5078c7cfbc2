"""Adjacency matrices: Matrix Market and MATLAB. Both count from 1, and so do the nodes' names."""

import gzip
import io
import re
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from plantednet.core.convert.attributes import node_attributes, with_attributes
from plantednet.core.convert.matrices import from_matrix, require_rows, to_scipy
from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.core.pairs import edge_keys, lower_first
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions, signature, signed_as
from plantednet.formats.tables import edge_table
from plantednet.formats.text import lines
from plantednet.runtime.arrays import Array, distinct
from plantednet.runtime.machine import require_memory

_PLUS_SIGN = re.compile(rb"\+(?<=\s\+)(?=[\d.])")  # Before a number, where SciPy refuses it.
_INDEX = r"\+?[0-9]+"
_VALUE = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_COMMENTS = re.compile(rb"(?:[ \t]*(?:%.*)?\n)*")
_ADJACENCY_NAMES = ("x", "A", "adj", "adjacency", "network")
_SIGNATURE_VARIABLE = "written_by"


class _Entries(NamedTuple):
    n: int
    pairs: Array
    values: Array | None
    general: bool


def _require_whole_entries(content: bytes, layout: str, field: str) -> None:
    """SciPy stops at a character that it does not expect, so it would read 1,5 as 1."""
    if (layout, field) == ("array", "pattern"):
        raise InputError("an array needs values. Make its first line say coordinate or real.")
    indices = [(_INDEX, "1"), (_INDEX, "2")] * (layout == "coordinate")
    patterns, examples = zip(*indices, *[(_VALUE, "1.5e3")] * (field != "pattern"), strict=True)
    entry, text = r"[ \t]+".join(patterns), pl.col("text")
    comments = _COMMENTS.match(content)
    assert comments is not None
    sizes_line = comments[0].count(b"\n") + 1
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

    try:
        n, columns, entries, layout, field, symmetry = matrix_io.mminfo(io.BytesIO(content))
        if n != columns:
            raise InputError(f"an adjacency matrix must be square, not {n} by {columns}.")
        if entries > 2 * len(content):
            raise InputError(f"it announces {entries} entries, and is too short to hold them.")
        require_rows(n)
        if field == "complex":
            raise InputError("an adjacency matrix must hold real numbers.")
        _require_whole_entries(content, layout, field)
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


def _second_line(path: Path) -> str:
    if not path.is_file():  # A pipe can be read only once.
        return ""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        file.readline(200)
        return str(file.readline(200).decode(errors="replace"))


def _is_binary(pairs: Array, values: Array | None, n: int) -> bool:
    """Whether the matrix holds only ones, once its repeated entries are added up."""
    return values is None or (
        bool((values == 1).all()) and len(distinct(edge_keys(pairs, n, ordered=True))) == len(pairs)
    )


def read_mtx(path: Path, options: ReadOptions) -> Network:
    options.refuse_attribute()
    signed = _second_line(path)
    options = options.as_written(signed_as("directed", signed))
    directed, weighted = bool(options.directed), signed_as("weighted", signed)
    n, pairs, values, general = _entries(lines.read_utf8(path).lstrip(), directed)
    notes = options.direction_notes(general)
    if values is not None and not weighted and (zeros := len(values) - np.count_nonzero(values)):
        notes.append(f"Dropped {zeros} entries of 0.")
        pairs, values = pairs[values != 0], values[values != 0]
    weights = values if weighted or not _is_binary(pairs, values, n) else None
    network = Network.from_edges(pairs, n, weights=weights, directed=directed)
    return with_notes(replace(network, names=np.arange(1, n + 1)), *notes)


def write_mtx(network: Network, path: Path) -> None:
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


def read_mat(path: Path, options: ReadOptions) -> Network:
    from scipy import io as matrix_io
    from scipy import sparse

    try:
        declared = sum(
            np.prod(shape, dtype=float)
            for _, shape, kind in matrix_io.whosmat(path)
            if kind not in ("sparse", "logical")
        )
        require_memory(16 * declared, "The file", "Save the adjacency matrix alone, as sparse.")
        variables = {k: v for k, v in matrix_io.loadmat(path).items() if not k.startswith("__")}
    except NotImplementedError:
        raise InputError("it is a MATLAB 7.3 file. Save it with the option -v7.") from None
    except (ValueError, TypeError, IndexError, zlib.error, matrix_io.matlab.MatReadError) as error:
        raise InputError(f"it cannot be read as a MATLAB file: {error}") from None
    variables = _with_fields(variables)
    signed = "".join(map(str, np.ravel(variables.pop(_SIGNATURE_VARIABLE, ""))))
    options = options.as_written(signed_as("directed", signed))
    name = _adjacency_name(variables)
    matrix = sparse.csc_array(variables.pop(name))
    try:
        matrix.check_format()
    except ValueError as error:
        raise InputError(f"its matrix {name} is damaged: {error}") from None
    network = Network(**vars(from_matrix(matrix, bool(options.directed))))
    if network.weights is None and signed_as("weighted", signed):
        network = replace(network, weights=np.ones(len(network.edges)))
    columns: dict[str, Any] = {"name": np.arange(1, network.n + 1)}
    for key, value in variables.items():
        if sorted(value.shape) == [1, network.n] and not sparse.issparse(value):
            cells = value.dtype.kind == "O"
            columns[key] = (
                [lines.plain_name(c.item()) if c.size == 1 else "" for c in value.ravel()]
                if cells
                else value.ravel()
            )
    if "comm" in columns:  # The name that the nPSO authors' programs use.
        columns.setdefault("community", columns["comm"])
    notes = options.direction_notes(
        int(np.count_nonzero(matrix.data) - np.count_nonzero(matrix.diagonal()))
        < 2 * len(network.edges)
    )
    return with_notes(with_attributes(network, columns, options.attribute), *notes)


def _with_fields(variables: dict[str, Any]) -> dict[str, Any]:
    """A struct's fields count as variables: SuiteSparse keeps its matrix in Problem.A."""
    flat: dict[str, Any] = {}
    for name, value in variables.items():
        is_struct = value.dtype.names and value.size == 1
        flat |= (
            dict(zip(value.dtype.names, value.item(), strict=True)) if is_struct else {name: value}
        )
    return flat


def _adjacency_name(variables: dict[str, Any]) -> str:
    square = [
        name
        for name, value in variables.items()
        if value.dtype.kind in "biuf" and value.ndim == 2 and value.shape[0] == value.shape[1] > 1
    ]
    chosen = [name for name in square if name in _ADJACENCY_NAMES] or square
    if len(chosen) != 1:
        raise InputError(
            f"it needs one square matrix, or one called A, and has {', '.join(chosen) or 'none'}."
        )
    return chosen[0]


def write_mat(network: Network, path: Path) -> None:
    from scipy import io as matrix_io

    if network.weights is not None and not network.weights.all():
        raise InputError("A MATLAB matrix cannot hold an edge of weight 0. Choose another format.")
    variables = {"x": to_scipy(network, by_columns=True), _SIGNATURE_VARIABLE: signature(network)}
    for name, values in node_attributes(network).items():
        if values.dtype.kind in "OU":
            variables[name] = np.array(
                ["" if v is None else str(v) for v in values.tolist()], object
            )
        else:
            variables[name] = (
                np.ma.filled(values.astype(float), np.nan)
                if np.ma.is_masked(values)
                else np.asarray(values)
            )
    matrix_io.savemat(path, variables, appendmat=False, oned_as="column")
