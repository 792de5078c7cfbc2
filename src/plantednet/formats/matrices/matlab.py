"""MATLAB's files, up to version 7. Nodes count from 1."""

import io
import struct
import warnings
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from plantednet.core.convert.matrices import to_scipy
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.content import read_bytes
from plantednet.formats.definition import ReadOptions, signature
from plantednet.formats.matrices import matlab_elements
from plantednet.formats.matrices.variables import (
    SIGNATURE_VARIABLE,
    classes_name,
    node_variables,
    read_links,
    with_labels,
)
from plantednet.formats.text.lines import plain_name
from plantednet.runtime.machine import require_memory

_DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError, OSError, struct.error, zlib.error)


def recognises(head: bytes) -> bool:
    return head.startswith((b"MATLAB 5.0 MAT-file", b"MATLAB 7.3 MAT-file"))


def read(path: Path, options: ReadOptions) -> Network:
    loaded = _with_fields(_load(path))
    variables = {k: plain for k, v in loaded.items() if (plain := _plain(v)) is not None}
    try:
        network, name = read_links(variables, options, first=1)
        del variables[name]
        if name == "edge_index" and options.attribute is None and options.label_column is None:
            options = replace(options, attribute=classes_name(variables, network.n))
        return with_labels(network, variables, options)
    except InputError as error:
        if any(type(value).__name__ == "MatlabOpaque" for value in loaded.values()):
            remedy = "Only MATLAB can read its tables, strings and graphs. Save them as arrays."
            raise InputError(f"{error} {remedy}") from None
        raise


def _load(path: Path) -> dict[str, Any]:
    from scipy.io import matlab

    try:
        file = io.BytesIO(matlab_elements.unpacked(read_bytes(path)))
        with warnings.catch_warnings():
            # SciPy only warns where it leaves out a variable, or may have misread one.
            warnings.simplefilter("error", UserWarning)
            warnings.simplefilter("error", RuntimeWarning)
            warnings.filterwarnings("ignore", 'Duplicate variable name "(?:None|__)')
            if matlab.matfile_version(file)[0] == 0:  # Version 4 has no elements to check.
                shapes = [shape for _, shape, kind in matlab.whosmat(file) if kind != "sparse"]
                needed = 16 * sum(np.prod(shape, dtype=float) for shape in shapes)
                require_memory(needed, "The file", "Save the adjacency matrix alone, as sparse.")
            variables = matlab.loadmat(file)
    except InputError:
        raise
    except (*_DAMAGE, UnboundLocalError, Warning, matlab.MatReadError) as error:
        raise InputError(f"it cannot be read as a MATLAB file: {error}") from None
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _with_fields(variables: dict[str, Any]) -> dict[str, Any]:
    """A struct's fields count as variables: SuiteSparse keeps its matrix in Problem.A."""
    flat: dict[str, Any] = {}
    for name, value in variables.items():
        if type(value) is np.ndarray and value.dtype.names and value.size == 1:
            flat |= dict(zip(value.dtype.names, value.item(), strict=True))
        else:
            flat[name] = value
    return flat


def _plain(value: Any) -> Any:
    """As an array of real numbers or of names, in this machine's byte order, or else None."""
    kind = value.dtype.kind if hasattr(value, "dtype") else None
    if kind == "O":
        return np.array([_cell(cell) for cell in value.ravel()], object).reshape(value.shape)
    if kind == "U":  # A matrix of characters is padded with spaces.
        return np.char.rstrip(value.astype(value.dtype.newbyteorder("=")))
    if kind not in ("b", "i", "u", "f"):
        return None
    if isinstance(value, np.ndarray):
        return value.astype(value.dtype.newbyteorder("="), copy=False)
    value.data = _plain(value.data)
    return value


def _cell(cell: Any) -> Any:
    is_single = isinstance(cell, np.ndarray) and cell.size == 1 and cell.dtype.kind in "biufU"
    return plain_name(cell.item()) if is_single else ""


def write(network: Network, path: Path) -> None:
    from scipy.io import savemat

    if network.weights is not None and not network.weights.all():
        raise InputError("A MATLAB matrix cannot hold an edge of weight 0. Choose another format.")
    variables = {"x": to_scipy(network, by_columns=True), SIGNATURE_VARIABLE: signature(network)}
    savemat(path, variables | node_variables(network), appendmat=False, oned_as="column")
