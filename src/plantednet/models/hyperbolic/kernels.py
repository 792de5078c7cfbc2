"""The fast sampler's entry points: labelling, sorting a band, and linking a run of tiles."""

import math

import numpy as np

from plantednet.models.hyperbolic.far import Cells, race_far
from plantednet.models.hyperbolic.near import race_near, settle_tie
from plantednet.models.hyperbolic.tile import (
    NO_KEY,
    ROUNDING,
    Bands,
    Law,
    Tile,
    entry,
    leading_keys,
    log_time,
    quota,
    shift_of,
)
from plantednet.support.arrays import Array
from plantednet.support.jit import kernel, stage, step
from plantednet.support.lanes import WIDTH, convert, lane_numbers, load, prefetch, store, where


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
def _first_edge(law: Law, node: int) -> int:
    """The row of a node's first link when all links are in order of birth."""
    clique = law.slots + 1
    return law.slots * clique // 2 + int(node * law.links) - int(clique * law.links)


@step
def _open_tile(law: Law, bands: Bands, tile: Tile, first: int, stop: int) -> None:
    real = lane_numbers() < stop - first
    nodes = where(real, load(bands.nodes, first), bands.nodes[first])
    store(tile.angles, 0, where(real, load(bands.angles, first), bands.angles[stop - 1]))
    store(tile.nodes, 0, where(real & (nodes > law.slots), nodes, 0))
    store(tile.log_times, 0, log_time(nodes))
    store(tile.shifts, 0, shift_of(law, load(tile.log_times, 0)))
    nobody = entry(convert(NO_KEY / 2, np.float32), convert(0, np.int32))
    for slot in range(law.slots + 1):
        store(tile.leaders, slot * WIDTH, nobody)


@stage
def _seek(bands: Bands, band: int, angle: float) -> int:
    """A band's first position at or after an angle."""
    start = bands.starts[band]
    low, high = start, bands.starts[band + 1]
    while low < high:
        middle = (low + high) >> 1
        if bands.angles[middle] < angle:
            low = middle + 1
        else:
            high = middle
    return low - start  # type: ignore[no-any-return]


@kernel
def link_tiles(
    law: Law,
    bands: Bands,
    margins: Array,
    key: Array,
    span: tuple[int, int],
    by_birth: bool,
    edges: Array,
    tile: Tile,
    cells: Cells,
    spare: tuple[Array, Array, Array],
) -> int:
    """Write the links of the nodes at the positions in `span`, and return how many there are.

    They go to their rows in the whole network if `by_birth`, and else to the first rows.
    """
    cursors, distances, targets = spare
    first, own, written = span[0], -1, 0
    while first < span[1]:
        if own < 0 or first == bands.starts[own + 1]:
            while first >= bands.starts[own + 1]:
                own += 1
            for band in range(own):
                cursors[band] = _seek(bands, band, bands.angles[first])
        stop = min(first + WIDTH, bands.starts[own + 1])
        _open_tile(law, bands, tile, first, stop)
        if by_birth:
            for lane in range(WIDTH):
                row = _first_edge(law, tile.nodes[lane])
                prefetch(edges, 2 * row)
                prefetch(edges, 2 * (row + law.slots) - 1)
        cursors[own] = first - bands.starts[own]
        # Each tile owns a stretch of one stream, so no split over threads changes a draw.
        tile.random[0] = key[0] + (np.uint64(first) << np.uint64(33))
        race_near(law, bands, tile, own, cursors, margins)
        if law.heat > 0.0:
            race_far(law, bands, tile, cells, own)
        for slot in range(law.slots):
            store(targets, slot * WIDTH, convert(load(tile.leaders, slot * WIDTH), np.int32))
        # The gaps after the m-th key, for m rounded up and down.
        store(
            tile.batch_values, 0, leading_keys(tile, law.slots) - leading_keys(tile, law.slots - 1)
        )
        store(
            tile.batch_values,
            WIDTH,
            leading_keys(tile, law.slots - 1) - leading_keys(tile, max(0, law.slots - 2)),
        )
        for lane in range(WIDTH):
            node = tile.nodes[lane]
            if node == 0:
                continue
            links = quota(law, node)
            if law.heat == 0.0 and tile.batch_values[(law.slots - links) * WIDTH + lane] < ROUNDING:
                settle_tie(law, bands, tile, own, lane, distances, targets)
            row = _first_edge(law, node) if by_birth else written
            for slot in range(links):
                edges[np.uint64(row + slot), 0] = targets[np.uint64(slot), np.uint64(lane)]
                edges[np.uint64(row + slot), 1] = node
            written += links
        first = stop
    return written
