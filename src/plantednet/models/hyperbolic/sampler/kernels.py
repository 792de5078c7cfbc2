"""The fast sampler's entry points: placing nodes, sorting a band, and racing a run of tiles."""

import math

import numpy as np

from plantednet.kernels.jit import inlined, kernel
from plantednet.kernels.lane_draws import seed_lanes
from plantednet.kernels.lanes import WIDTH, align_stack, load, store
from plantednet.models.hyperbolic.sampler.best_keys import clear_best_keys
from plantednet.models.hyperbolic.sampler.cells import Cells
from plantednet.models.hyperbolic.sampler.far import Arrivals, race_far
from plantednet.models.hyperbolic.sampler.near import race_near, settle_ties
from plantednet.models.hyperbolic.sampler.tile import (
    Bands,
    Parameters,
    Tile,
    prefetch_rows,
    shift_of,
    take_nodes,
    write_links,
)
from plantednet.models.hyperbolic.sampler.windows import enter_band
from plantednet.runtime.arrays import Array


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


@inlined
def _open_tile(params: Parameters, bands: Bands, tile: Tile, first: int, stop: int) -> None:
    take_nodes(params, bands, tile, first, stop)
    store(tile.shifts, 0, shift_of(params, load(tile.log_times, 0)))
    clear_best_keys(params, tile)


@kernel
def link_tiles(
    params: Parameters,
    bands: Bands,
    margins: Array,
    key: Array,
    firsts: Array,
    by_birth: bool,
    edges: Array,
    tile: Tile,
    cells: Cells,
    arrivals: Arrivals,
) -> int:
    """Write the links of the tiles that begin at the rising indices `firsts`; return their number.

    They go to their rows in the whole network if `by_birth`, and else to the first rows.
    """
    align_stack()
    own_band, written = -1, 0
    for first in firsts:
        if first >= bands.starts[own_band + 1]:
            own_band = enter_band(bands, first, tile.cursors)
        stop = min(first + WIDTH, bands.starts[own_band + 1])
        _open_tile(params, bands, tile, first, stop)
        if by_birth:
            prefetch_rows(params, tile, edges)
        # Each tile has streams of its own, so no split over threads changes a draw.
        seed_lanes(tile.random, key[0] + np.uint64(32 * first))
        race_near(params, bands, tile, own_band, (first, stop), margins)
        if params.capped_temperature > 0.0:
            race_far(params, bands, tile, cells, arrivals, own_band)
        else:
            settle_ties(params, bands, tile, own_band)
        written = write_links(tile, edges, by_birth, written)
    return written
