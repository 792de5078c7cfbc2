"""To and from SciPy's sparse matrices."""

from typing import Any

import numpy as np

from plantednet.core.convert.edges import from_edges
from plantednet.core.fields import NetworkFields
from plantednet.core.pairs import edge_keys, pair_keys
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array, offsets
from plantednet.runtime.machine import require_memory


def require_rows(n: int) -> None:
    require_memory(40.0 * n, f"A matrix of {n:,} rows", "Use an edge list, where ids are names.")


def from_matrix(matrix: Any, directed: bool | None = None) -> NetworkFields:
    """By default a symmetric or triangular matrix is undirected, and any other is directed."""
    from scipy import sparse

    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix must be square, not of shape {matrix.shape}.")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"An adjacency matrix must hold real numbers, not {matrix.dtype}.")
    n = matrix.shape[0]
    require_rows(n)
    by_columns = matrix.format == "csc"  # Converting it would cost more than all the rest.
    rows = sparse.csr_array(matrix.T if by_columns else matrix)
    if not (rows.has_canonical_format and rows.data.all()):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    majors, minors = np.repeat(np.arange(n, dtype=np.int32), np.diff(rows.indptr)), rows.indices
    weights = None if (rows.data == 1).all() else rows.data
    above, below = majors < minors, majors > minors
    if not directed and np.count_nonzero(above) == np.count_nonzero(below):
        pairs = np.column_stack([majors[above], minors[above]])
        mirrored = pair_keys(minors[below], majors[below], n, ordered=True)
        if np.array_equal(np.sort(mirrored), edge_keys(pairs, n, ordered=True)) and (
            weights is None or np.array_equal(weights[below][np.argsort(mirrored)], weights[above])
        ):
            loops = ~(above | below)
            pairs = np.concatenate([pairs, np.repeat(majors[loops, None], 2, axis=1)])
            kept = None if weights is None else np.concatenate([weights[above], weights[loops]])
            return from_edges(pairs, n, None, kept)
    if directed is None:
        directed = bool(above.any() and below.any())
    if by_columns:  # So that the edges' order does not depend on how the matrix is stored.
        return from_matrix(matrix.tocsr(), directed)
    return from_edges(np.column_stack([majors, minors]), n, None, weights, directed)


def to_scipy(network: NetworkFields, *, by_columns: bool = False) -> Any:
    from scipy import sparse

    n, ends = network.n, network.edges.T
    layout = sparse.csc_array if by_columns else sparse.csr_array
    if network.weights is not None or network.directed:
        values = np.ones(ends.shape[1]) if network.weights is None else network.weights
        matrix = layout((values, tuple(ends)), shape=(n, n))
        return matrix if network.directed else matrix + matrix.T
    # With no weights to carry along, a sort is quicker than SciPy's scattered writes.
    kind, bits = (np.uint32, 16) if n <= 2**16 else (np.int64, 32)
    keys: Array = np.ascontiguousarray(ends, kind)
    keys = (keys << bits | keys[::-1]).ravel()
    keys.sort()
    starts = offsets(np.bincount(keys >> bits, minlength=n))
    starts = starts.astype(np.int32 if len(keys) < 2**31 else np.int64)
    keys &= 2**bits - 1
    return layout((np.ones(len(keys)), keys.astype(np.int32), starts), shape=(n, n))
