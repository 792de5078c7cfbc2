"""From the ids at the ends of edges to nodes, which are numbered in the order of their names."""

from dataclasses import replace

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.core.notes import look_alike_notes, with_notes
from plantednet.runtime.arrays import Array, run_starts


def from_number_pairs(pairs: Array, weights: Array | None, directed: bool) -> Network:
    names: Array | None
    if pairs.size and pairs.min() >= 0 and (top := int(pairs.max())) < 4 * pairs.size:
        present = np.zeros(top + 1, bool)
        present[pairs] = True
        n = int(np.count_nonzero(present))
        names = None if n > top else np.flatnonzero(present)
        nodes = pairs if names is None else (np.cumsum(present, dtype=np.int32) - 1)[pairs]
    else:
        names, nodes = _numbered(pl.Series(pairs.ravel(), dtype=pl.Int64))
        n, nodes = len(names), nodes.reshape(-1, 2)
    return replace(Network.from_edges(nodes, n, weights=weights, directed=directed), names=names)


def from_named_ends(ids: pl.Series, weights: Array | None, directed: bool) -> Network:
    """`ids` holds all sources, then all targets."""
    if ids.dtype.is_integer():
        return from_number_pairs(_paired(ids.to_numpy()), weights, directed)
    return from_names(*numbered_ends(ids), weights, directed)


def numbered_ends(ids: pl.Series) -> tuple[Array, Array]:
    names, nodes = _numbered(ids)
    return names, _paired(nodes)


def from_names(names: Array, pairs: Array, weights: Array | None, directed: bool) -> Network:
    """For names that are text."""
    network = replace(
        Network.from_edges(pairs, len(names), weights=weights, directed=directed), names=names
    )
    return with_notes(network, *notes) if (notes := look_alike_notes(names, "names")) else network


def _paired(ends: Array) -> Array:
    return np.column_stack(tuple(ends.reshape(2, -1)))


def _numbered(ids: pl.Series) -> tuple[Array, Array]:
    """The sorted names, and each id's place among them."""
    names, codes = _grouped(ids, 0)
    order, places = names.arg_sort(), np.empty(len(names), np.int32)
    places[order.to_numpy()] = np.arange(len(names))
    return names.gather(order).to_numpy(), places[codes]


def _grouped(ids: pl.Series, attempt: int) -> tuple[pl.Series, Array]:
    """Sorting hashes is several times as fast as a hash table that outgrows the cache."""
    bits = len(ids).bit_length()
    keys = ids.hash(attempt).to_numpy() & (2**64 - 2**bits)
    keys |= np.arange(len(ids), dtype=np.uint32 if bits <= 32 else np.uint64)
    keys.sort()
    firsts = run_starts(keys >> bits)
    keys &= 2**bits - 1
    positions, codes = keys.view(np.int64), np.empty(len(ids), np.int32)
    codes[positions] = np.cumsum(firsts, dtype=np.int32) - 1
    names = ids.gather(positions[firsts])
    clashes = np.flatnonzero((names.gather(codes) != ids).to_numpy())
    if len(clashes):  # Different ids can share a hash.
        others, other_codes = _grouped(ids.gather(clashes), attempt + 1)
        codes[clashes] = other_codes + len(names)
        names = pl.concat([names, others])
    return names, codes
