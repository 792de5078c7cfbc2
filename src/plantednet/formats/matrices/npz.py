"""NumPy's archives: SciPy's sparse matrices, and data sets for graph learning."""

import io
import math
import tokenize
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from plantednet.core.communities import group_codes
from plantednet.core.convert.matrices import require_rows, to_scipy
from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats.content import is_gzipped, read_bytes
from plantednet.formats.definition import ReadOptions, signature
from plantednet.formats.matrices.variables import (
    SIGNATURE_VARIABLE,
    checked_matrix,
    classes_name,
    node_variables,
    read_links,
    signature_in,
    with_labels,
)
from plantednet.formats.text.lines import plain_name
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import require_memory

_SCIPY_PARTS = ("format", "shape", "data", "indices", "indptr", "row", "col", "coords", "offsets")
_DAMAGE = (ValueError, TypeError, LookupError, OverflowError, EOFError, OSError)
_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, RuntimeError, SyntaxError, tokenize.TokenError)


def recognises(head: bytes) -> bool:
    """Whether it is a zip archive whose first member is an array."""
    name = head[30 : 30 + int.from_bytes(head[26:28], "little")]
    return head.startswith(b"PK\3\4") and name.endswith(b".npy")


def read(path: Path, options: ReadOptions) -> Network:
    arrays, pickled = _load(path)
    left_out = [f"Left out {', '.join(pickled):.200}, since pickled objects can run code."]
    left_out *= bool(pickled)
    try:
        variables = _with_matrices(arrays)
        network, name = read_links(variables, options, first=0)
        for links in (name, "edge_weight"):
            variables.pop(links, None)
        return with_notes(_with_classes(network, variables, options), *left_out)
    except InputError as error:
        raise InputError(" ".join([str(error), *left_out])) from None


def _load(path: Path) -> tuple[dict[str, Array], list[str]]:
    """The arrays of numbers or text, and the names of those that are pickled."""
    arrays, pickled = {}, []
    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path)) if is_gzipped(path) else path) as archive:
            members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
            if {f"{SIGNATURE_VARIABLE}.npy", "edge_index.npy"} <= set(archive.namelist()):
                # In our own files, edge_index also keeps the edges' order and weights of 0.
                members = [member for member in members if member.filename[:-4] not in _SCIPY_PARTS]
            needed = 12.0 * sum(member.file_size for member in members)
            require_memory(needed, "Unpacked, it", "Save the links and the labels alone.")
            for member in members:
                name, array = member.filename.removesuffix(".npy"), _array(archive, member)
                if array is None:
                    pickled.append(name)
                elif array.dtype.kind in "biufUS":
                    arrays[name] = array
            return {name: _plain(array) for name, array in arrays.items()}, pickled
    except InputError:
        raise
    except (*_DAMAGE, *_DAMAGED_ARCHIVE) as error:
        raise InputError(f"it cannot be read as NumPy's .npz: {error}") from None


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Array | None:
    """None if it is pickled."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("NumPy does not compress in this way")  # Others unpack without a bound.
    with archive.open(member) as file:
        is_short = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0)(
            file
        )
        if dtype.hasobject:
            return None
        if math.prod(shape) * max(dtype.itemsize, 1) > member.file_size:
            raise ValueError(f"{member.filename} declares more than it holds")
        file.seek(0)
        return npy.read_array(file, allow_pickle=False)


def _plain(array: Array) -> Array:
    if array.dtype.kind == "S":
        return np.char.decode(array, "utf-8", "replace")
    if (
        array.dtype.kind == "U"
        and (np.frombuffer(array.tobytes(), f"{array.dtype.str[0]}u4") > 0x10FFFF).any()
    ):
        raise ValueError("its text is damaged")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _with_matrices(arrays: dict[str, Array]) -> dict[str, Any]:
    """Join the parts of each sparse matrix: data, or adj_data, or adj_matrix.data, and so on."""
    variables: dict[str, Any] = dict(arrays)
    for prefix in [key.removesuffix("shape") for key in arrays if key.endswith("shape")]:
        if f"{prefix}data" in variables:
            parts = {p: variables.pop(prefix + p) for p in _SCIPY_PARTS if prefix + p in variables}
            name = prefix.rstrip("_.") or "adjacency"
            variables[name] = checked_matrix(_joined(parts, name), name)
    return variables


def _joined(parts: dict[str, Array], name: str) -> Any:
    from scipy import sparse

    try:
        layout = parts["format"].item() if "format" in parts else "coo" if "row" in parts else "csr"
        rows, columns = map(int, parts["shape"])
        require_rows(max(rows, columns))
        keys = {"coo": ("row", "col"), "dia": ("offsets",)}.get(layout, ("indices", "indptr"))
        indices = tuple(parts["coords"]) if "coords" in parts else tuple(parts[k] for k in keys)
        if any(index.dtype.kind not in "iu" and index.size for index in indices):
            raise ValueError("its indices are not whole numbers")
        if layout not in ("csr", "csc", "bsr", "coo", "dia"):
            raise ValueError(f"SciPy has no format {layout!r:.20}")
        stored = (parts["data"], indices) if layout == "coo" else (parts["data"], *indices)
        return getattr(sparse, f"{layout}_array")(stored, shape=(rows, columns))
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"its matrix {name} lacks the array {error}.") from None
    except (*_DAMAGE, ZeroDivisionError) as error:
        raise InputError(f"its matrix {name} is damaged: {error}") from None


def _with_classes(network: Network, variables: dict[str, Any], options: ReadOptions) -> Network:
    """A data set's classes are its communities, unless the user chooses others."""
    if "node_names" in variables and variables["node_names"].shape == (network.n,):
        names = map(plain_name, variables.pop("node_names").tolist())
        variables.setdefault("name", np.fromiter(names, object, network.n))
    classes = classes_name(variables, network.n)
    is_open = options.attribute is None and options.label_column is None
    if is_open and not signature_in(variables) and "community" not in variables:
        options = replace(options, attribute=classes)
    if classes is None or options.attribute != classes:
        return with_labels(network, variables, options)
    values = variables[classes]
    is_numeric = isinstance(values, np.ndarray) and values.dtype.kind in "if"
    if is_numeric and values.min(initial=0) == -1 and 0 in values:  # Without 0, -1 is a sign.
        variables[classes] = np.ma.masked_equal(values, -1)
        network = with_notes(network, f"Took -1 in {classes} to mean no label.")
    network = with_labels(network, variables, options)
    titles, rows = variables.get("class_names"), network.membership_rows()
    if rows is None or not isinstance(titles, np.ndarray) or network.label_names is not None:
        return network
    has_titles = titles.ndim == 1 and ((rows[:, 1] >= 0) & (rows[:, 1] < len(titles))).all()
    return replace(network, label_names=titles) if has_titles else network


def write(network: Network, path: Path) -> None:
    """SciPy's arrays for `load_npz`, and beside them those of PyTorch Geometric's `Data`."""
    matrix, ends, weights = to_scipy(network), network.edges.T, network.weights
    if not network.directed:
        ends = np.concatenate([ends, ends[::-1]], axis=1)
        weights = None if weights is None else np.tile(weights, 2)
    arrays: dict[str, Any] = {
        **{part: getattr(matrix, part) for part in ("indices", "indptr", "shape", "data")},
        "format": b"csr",
        "edge_index": np.ascontiguousarray(ends, np.int64),
        "num_nodes": network.n,
        SIGNATURE_VARIABLE: signature(network),
    }
    if weights is not None:
        arrays["edge_weight"] = weights
    if network.labels is not None and network.memberships is None:
        arrays["y"] = group_codes(network.labels).astype(np.int64)
    for name, values in node_variables(network).items():
        arrays[name] = values.astype(str) if values.dtype == object else values
    with path.open("wb") as file:
        np.savez(file, **arrays)
