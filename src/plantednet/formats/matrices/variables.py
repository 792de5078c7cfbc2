"""A network and its communities from named arrays, as MATLAB's and NumPy's files hold them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from plantednet.core.communities import from_memberships
from plantednet.core.convert.attributes import (
    node_attributes,
    with_chosen_labels,
    with_file_attributes,
)
from plantednet.core.convert.label_choice import (
    column_index,
    count_groups,
    listing,
    unknown_column,
)
from plantednet.core.convert.matrices import from_matrix, require_rows
from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions, signed_as
from plantednet.runtime.arrays import Array

SIGNATURE_VARIABLE = "written_by"
_ADJACENCY = ("x", "A", "adj", "adjacency", "network", "adj_matrix")
_EDGES = ("edge_index", "edges")
_WEIGHTS = ("edge_weight", "edge_weights", "weights")
_CLASSES = ("y", "labels", "node_labels", "label", "node_label")
_FEATURES = re.compile(r"x|.*(?:feat|attr).*", re.IGNORECASE)

Variables = Mapping[str, Any]
"""NumPy's arrays and SciPy's sparse ones, by name."""


def signature_in(variables: Variables) -> str:
    return "".join(map(str, np.ravel(variables.get(SIGNATURE_VARIABLE, ""))))


def read_links(variables: Variables, options: ReadOptions, first: int) -> tuple[Network, str]:
    """The network, and the variable that holds it. `first` is what the program counts from."""
    signed = signature_in(variables)
    options = options.as_written(signed_as("directed", signed))
    name = _links_name(variables)
    if name in _EDGES:
        return _from_edge_array(variables, name, options, first), name
    matrix = checked_matrix(variables[name], name)
    network = Network(**vars(from_matrix(matrix, bool(options.directed))))
    if network.weights is None and signed_as("weighted", signed):
        network = replace(network, weights=np.ones(len(network.edges)))
    entries = int(np.count_nonzero(matrix.data) - np.count_nonzero(matrix.diagonal()))
    notes = options.direction_notes(entries < 2 * len(network.edges))
    names = np.arange(first, first + network.n) if first else None
    return with_notes(replace(network, names=names), *notes), name


def _is_sparse(value: Any) -> bool:
    return not isinstance(value, np.ndarray)


def checked_matrix(value: Any, name: str) -> Any:
    """As a sparse matrix whose indices are in range. SciPy's routines rely on that."""
    from scipy import sparse

    require_rows(max(value.shape))
    try:
        if not _is_sparse(value):
            return sparse.csr_array(value.astype(float) if value.dtype == np.float16 else value)
        if value.format in ("csr", "csc", "bsr"):
            if (np.diff(value.indptr) < 0).any():
                raise ValueError("its rows are out of order")
            value.check_format()
        return value if value.format == "csc" else value.tocsr()
    except (ValueError, TypeError) as error:
        raise InputError(f"its matrix {name} is damaged: {error}") from None


def _links_name(variables: Variables) -> str:
    tables = {k: v.shape for k, v in variables.items() if v.dtype.kind in "biuf" and v.ndim == 2}
    edges = [name for name in _EDGES if name in tables and not _is_sparse(variables[name])]
    edges = [name for name in edges if {2, 3} & set(tables[name])]
    square = [name for name, (rows, columns) in tables.items() if rows == columns > 1]
    if edges:  # Beside a list of edges, x holds the features, even if it is square.
        square = [name for name in square if name not in edges and not _FEATURES.fullmatch(name)]
    chosen = [name for name in square if name in _ADJACENCY] or square or edges[:1]
    if len(chosen) != 1:
        raise InputError(
            "it needs one square matrix, one called A, or a list of edges called edge_index. "
            f"It has {', '.join(chosen or variables) or 'nothing':.200}."
        )
    return chosen[0]


def _from_edge_array(variables: Variables, name: str, options: ReadOptions, first: int) -> Network:
    table, notes = variables[name], []
    rows, columns = table.shape
    if rows == 2 if name == "edge_index" else columns not in (2, 3):
        table = table.T
    pairs, weights = table[:, :2], table[:, 2] if table.shape[1] == 3 else None
    lowest, highest = float(pairs.min(initial=1)), float(pairs.max(initial=0))
    in_range = lowest >= 0 and highest < 2**31 - 1
    if not in_range or (pairs.dtype.kind == "f" and (pairs != np.floor(pairs)).any()):
        raise InputError(f"its {name} must hold the nodes' numbers, which are whole and from 0 up.")
    for key in (key for key in _WEIGHTS if key in variables and weights is None):
        weights = _vector(variables[key], len(pairs))
        if weights is None or weights.dtype.kind not in "biuf":
            raise InputError(f"its {key} must hold a number for each of the {len(pairs)} edges.")
    top = int(highest) if pairs.size else -1
    size = _declared_size(variables, top)
    if not pairs.size or lowest == 0:
        first = 0
    elif size is not None:
        first = int(top == size or (first and name != "edge_index"))
    if first:
        notes.append(f"Took the nodes in {name} to count from 1.")
    n = top + 1 - first if size is None else size
    if top - first >= n:
        raise InputError(f"its {name} names the node {top}, but its other arrays have {n} nodes.")
    require_rows(n)
    if signed_as("undirected", signature_in(variables)) and not options.directed:
        half = len(pairs) // 2  # The rest is its mirror image.
        pairs, weights = pairs[:half], None if weights is None else weights[:half]
    pairs = np.subtract(pairs, first, dtype=np.int32, casting="unsafe", order="C")
    network = Network.from_edges(pairs, n, weights=weights, directed=bool(options.directed))
    return with_notes(replace(network, names=np.arange(1, n + 1) if first else None), *notes)


def _declared_size(variables: Variables, top: int) -> int | None:
    """The number of nodes, which a list of edges cannot show if the last are isolated."""
    for key in filter(variables.__contains__, ("num_nodes", "num_nodes_list")):
        if key == "num_nodes_list" and (graphs := variables[key].size) > 1:  # OGB's name.
            raise InputError(f"it holds {graphs} graphs. Save one to a file.")
        count = _vector(variables[key], 1)
        if count is None or count.dtype.kind not in "iuf" or not 0 <= count[0] < 2**31:
            raise InputError(f"its {key} must be the number of nodes.")
        return int(count[0])
    names = [*filter(variables.__contains__, _CLASSES), *filter(_FEATURES.fullmatch, variables)]
    shapes = [variables[name].shape for name in names if not name.startswith("edge")]
    sizes = [max(shape) if 1 in shape else shape[0] for shape in shapes if shape]
    return next((size for size in sizes if size >= max(top, 2)), None)


def _vector(value: Any, n: int) -> Array | None:
    if value.shape not in ((n,), (n, 1), (1, n)) and (value.shape, n) != ((), 1):
        return None
    return np.ravel(value.toarray() if _is_sparse(value) else value)


def _by_node(value: Any, n: int) -> Any:
    """A table of several columns, turned to have a row for each node, or None."""
    if value.ndim != 2 or n not in value.shape or min(value.shape) < 2:
        return None
    return value if value.shape[0] == n else value.T


def _is_indicator(table: Any) -> bool:
    values = table.data if _is_sparse(table) else table
    return table.dtype.kind in "biuf" and bool(((values == 0) | (values == 1)).all())


def classes_name(variables: Variables, n: int) -> str | None:
    """Where a data set for graph learning keeps its classes, unless they are real numbers."""
    for name in filter(variables.__contains__, _CLASSES):
        column, table = _vector(variables[name], n), _by_node(variables[name], n)
        if column is not None and (
            column.dtype.kind != "f" or not (column > np.floor(column)).any()
        ):
            return name
        if table is not None and _is_indicator(table):
            return name
    return None


def with_labels(network: Network, variables: Variables, options: ReadOptions) -> Network:
    """With the names, communities and coordinates among the other variables."""
    n, chosen = network.n, options.attribute
    vectors = {name: _vector(value, n) for name, value in variables.items()}
    columns: dict[str, Any] = {
        name: column.tolist() if column.dtype == object else column
        for name, column in vectors.items()
        if column is not None and name != SIGNATURE_VARIABLE
    }
    by_node = {name: _by_node(value, n) for name, value in variables.items()}
    tables = {name: table for name, table in by_node.items() if table is not None}
    if "comm" in columns:  # The name that the nPSO authors' programs use.
        columns.setdefault("community", columns["comm"])
    if chosen is None and options.label_column is not None and len(tables) == 1:
        chosen = None if options.label_column in columns else next(iter(tables))
    if chosen in tables:
        table = tables[chosen]
        if options.label_column is None and _is_indicator(table):
            return _with_indicator(with_file_attributes(network, columns, None), table)
        column = _chosen_column(table, chosen, options)
        return with_chosen_labels(network, {**columns, chosen: column}, chosen, None)
    others = [_described(name, table) for name, table in tables.items()]
    return with_chosen_labels(network, columns, chosen, options.label_column, others)


def _described(name: str, table: Any) -> str:
    is_groups = _is_indicator(table) and not _FEATURES.fullmatch(name)
    return f"{name} ({table.shape[1]} {'groups' if is_groups else 'columns'})"


def _with_indicator(network: Network, table: Any) -> Network:
    fields = from_memberships(network.n, *checked_matrix(table, "of labels").nonzero())
    network = replace(replace(network, labels=None, memberships=None), **fields)
    overlap = network.memberships is not None
    return with_notes(network, *["Some nodes are in several communities."] * overlap)


def _chosen_column(table: Any, name: str, options: ReadOptions) -> Any:
    table = checked_matrix(table, name) if _is_sparse(table) else table
    width, chosen = table.shape[1], options.label_column
    require_rows(width)

    def column(index: int) -> Any:
        values = _vector(table[:, [index]], table.shape[0])
        assert values is not None
        return values.tolist() if values.dtype == object else values

    if chosen is not None and (index := column_index([""] * width, chosen)) is not None:
        return column(index)
    choices = listing(((str(i), count_groups(column(i))) for i in range(width)), width)
    if chosen is not None:
        raise unknown_column("label_column", chosen, [], choices)
    raise InputError(f"{name} is a table. Choose its column with label_column: {choices}.")


def node_variables(network: Network) -> dict[str, Array]:
    """The node attributes as arrays of text or numbers, with "" or NaN for a missing label."""
    variables = {}
    for name, values in node_attributes(network).items():
        if values.dtype.kind in "OU":
            texts = ["" if value is None else str(value) for value in values.tolist()]
            variables[name] = np.array(texts, object)
        elif np.ma.is_masked(values):
            variables[name] = np.ma.filled(values.astype(float), np.nan)
        else:
            variables[name] = np.asarray(values)
    return variables
