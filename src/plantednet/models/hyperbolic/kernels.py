"""The fast sampler's entry points: placing nodes, sorting a band, and racing a run of tiles."""

import math

import numpy as np

from plantednet.models.hyperbolic.far import Cells, race_far
from plantednet.models.hyperbolic.near import race_near, settle_ties
from plantednet.models.hyperbolic.tile import (
    NO_KEY,
    Bands,
    Law,
    Tile,
    entry,
    prefetch_rows,
    shift_of,
    take_nodes,
    write_links,
)
from plantednet.models.hyperbolic.windows import enter_band
from plantednet.support.arrays import Array
from plantednet.support.jit import kernel, step
from plantednet.support.lanes import WIDTH, convert, load, store


@kernel
def wrap_angles(given: Array, angles: Array) -> None:
    turn = 2 * math.pi
    for i in range(len(given)):  # Many are just under 0, so that case takes no branch.
        angles[i] = given[i] + turn * (given[i] < 0)
    for i in range(len(given)):
        if angles[i] < 0 or angles[i] >= turn:
            angles[i] = given[i] % turn % turn  # The first can round up to 2π.


@kernel
def label_by_sector(angles: Array, ends: Array, owners: Array, guide: Array, labels: Array) -> None:
    """`guide` gives, for equal bins of the circle, a sector from which to search forward."""
    scale = (len(guide) - 1) / (2 * math.pi)
    for i in range(len(angles)):
        sector = guide[int(angles[i] * scale)]
        while ends[sector] < angles[i]:
            sector += 1
        labels[i] = owners[sector]


@kernel
def pack_angles(angles: Array, index_bits: int, packed: Array) -> None:
    """Put each angle's leading bits above its index, so that a plain sort orders both."""
    scale = 2.0 ** (62 - index_bits) / (2 * math.pi)
    for i in range(len(angles)):
        packed[i] = (int(angles[i] * scale) << index_bits) | i


@kernel
def unpack_angles(packed: Array, index_bits: int, angles: Array, first: int, nodes: Array) -> bool:
    """Turn sorted `packed` into float64 angles in place; return whether they are in order."""
    mask = (1 << index_bits) - 1
    ordered = packed.view(np.float64)
    previous, inversions = 0.0, 0
    for i in range(len(packed)):
        index = packed[i] & mask
        angle = angles[np.uint64(index)]
        inversions += angle < previous
        nodes[i], ordered[i], previous = first + index, angle, angle
    return inversions == 0


@step
def _open_tile(law: Law, bands: Bands, tile: Tile, first: int, stop: int) -> None:
    take_nodes(law, bands, tile, first, stop)
    store(tile.shifts, 0, shift_of(law, load(tile.log_times, 0)))
    nobody = entry(convert(NO_KEY / 2, np.float32), convert(0, np.int32))
    for slot in range(law.slots + 1):
        store(tile.leaders, slot * WIDTH, nobody)


@kernel
def link_tiles(
    law: Law,
    bands: Bands,
    margins: Array,
    key: Array,
    firsts: Array,
    by_birth: bool,
    edges: Array,
    tile: Tile,
    cells: Cells,
) -> int:
    """Write the links of the tiles that begin at the rising indices `firsts`; return their number.

    They go to their rows in the whole network if `by_birth`, and else to the first rows.
    """
    own, written = -1, 0
    for first in firsts:
        if first >= bands.starts[own + 1]:
            own = enter_band(bands, first, tile.cursors)
        stop = min(first + WIDTH, bands.starts[own + 1])
        _open_tile(law, bands, tile, first, stop)
        if by_birth:
            prefetch_rows(law, tile, edges)
        # Each tile owns a stretch of one stream, so no split over threads changes a draw.
        tile.random[0] = key[0] + (np.uint64(first) << np.uint64(33))
        race_near(law, bands, tile, own, (first, stop), margins)
        if law.heat > 0.0:
            race_far(law, bands, tile, cells, own)
        for slot in range(law.slots):
            store(tile.targets, slot * WIDTH, convert(load(tile.leaders, slot * WIDTH), np.int32))
        if law.heat == 0.0:
            settle_ties(law, bands, tile, own)
        written = write_links(tile, edges, by_birth, written)
    return written
