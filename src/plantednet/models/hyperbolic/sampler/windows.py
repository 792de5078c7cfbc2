"""Windows: in each band, the range of positions round an arc of the circle."""

import math

import numpy as np

from plantednet.kernels.jit import inlined, subroutine
from plantednet.kernels.lane_math import separation
from plantednet.kernels.lanes import WIDTH, count_true, lane_numbers, load
from plantednet.models.hyperbolic.sampler.tile import Bands, Tile, wrap
from plantednet.runtime.arrays import Array

ANGLE_ROUNDING = 4e-15


@inlined
def arc(tile: Tile) -> tuple[float, float]:
    """The middle and half-width of the arc that holds the tile."""
    first, last = tile.angles[0], tile.angles[WIDTH - 1]
    return (first + last) / 2, (last - first) / 2 + ANGLE_ROUNDING


@inlined
def angle_between(a: float, b: float) -> float:
    """`separation`, for one pair."""
    difference = abs(a - b)
    return min(difference, 2 * math.pi - difference)


@subroutine
def enter_band(bands: Bands, first: int, cursors: Array) -> int:
    """The band that holds the index `first`. Older bands' cursors are set to the angle there."""
    own_band = 0
    while first >= bands.starts[own_band + 1]:
        start = bands.starts[own_band]
        low, high = start, bands.starts[own_band + 1]
        while low < high:
            middle = (low + high) >> 1
            if bands.angles[middle] < bands.angles[first]:
                low = middle + 1
            else:
                high = middle
        cursors[own_band] = low - start
        own_band += 1
    return own_band


@inlined
def _seek_forward(bands: Bands, band: int, position: int, angle: float) -> int:
    """A band's first position from `position` on whose angle is not below the given one."""
    start = bands.starts[band]
    members = bands.starts[band + 1] - start
    passed = WIDTH
    while passed == WIDTH:
        inside = lane_numbers() < members - position
        passed = count_true(inside & (load(bands.angles, start + position) < angle))
        position += passed
    return position


@inlined
def _append_runs(bands: Bands, tile: Tile, band: int, low: int, high: int, runs: int) -> int:
    """Note a band's positions from `low` to `high` as runs of indices; return the runs' number."""
    start = bands.starts[band]
    members = bands.starts[band + 1] - start
    first = wrap(low, members)
    unwrapped = min(high - low, members - first)
    tile.runs[2 * runs], tile.runs[2 * runs + 1] = start + first, unwrapped
    runs += unwrapped > 0
    tile.runs[2 * runs], tile.runs[2 * runs + 1] = start, high - low - unwrapped
    return runs + (high - low > unwrapped)


@inlined
def open_windows(
    bands: Bands, tile: Tile, own_band: int, span: tuple[int, int], margins: Array, most_inside: int
) -> int:
    """Take the arc of the indices in `span`, and a margin of positions on each side of it."""
    runs = 0
    for band in range(own_band + 1):
        start = bands.starts[band]
        members, margin = bands.starts[band + 1] - start, margins[own_band, band]
        if band == own_band:
            low, high = span[0] - start, span[1] - start
        else:
            low = _seek_forward(bands, band, tile.cursors[band], bands.angles[span[0]])
            tile.cursors[band] = _seek_forward(bands, band, low, bands.angles[span[1] - 1])
            high = min(tile.cursors[band], low + most_inside)
        low = max(low - margin, high - members)
        high = min(high + margin, low + members)
        tile.low[band], tile.high[band] = low, high
        runs = _append_runs(bands, tile, band, low, high, runs)
    return runs


@inlined
def _widening(
    bands: Bands, band: int, edge: int, leftwards: bool, most: int, middle: float, limit: float
) -> int:
    """By how many positions to move a window's edge; at least 1 if the next is within the limit."""
    start = bands.starts[band]
    members = bands.starts[band + 1] - start
    if most == 0:
        return 0
    # Most edges stay, which the next position alone shows.
    beyond = bands.angles[np.uint64(start + wrap(edge - leftwards, members))]
    taken, within = 0, WIDTH * (angle_between(beyond, middle) <= limit)
    while within == WIDTH:
        if leftwards:
            stop = wrap(edge - taken - 1, members) + 1
            first = max(0, stop - min(WIDTH, most - taken))
        else:
            first = wrap(edge + taken, members)
            stop = min(members, first + most - taken)
        near = separation(load(bands.angles, start + first), middle) <= limit
        within = count_true(near & (lane_numbers() < stop - first))
        taken += within
    return taken


@inlined
def widen_windows(bands: Bands, tile: Tile, own_band: int, margins: Array, growth: int) -> int:
    """Move the edges towards `tile.reach`, and list the positions gained."""
    (middle, half_width), runs = arc(tile), 0
    for band in range(own_band + 1):
        members, low, high = (
            bands.starts[band + 1] - bands.starts[band],
            tile.low[band],
            tile.high[band],
        )
        limit, outside = half_width + tile.reach[band], members - (high - low)
        # The keys to beat fall as candidates come in, so a round takes only so many.
        budget = (margins[own_band, band] + 1) * growth
        right = _widening(bands, band, high, False, min(budget, outside), middle, limit)
        left = _widening(bands, band, low, True, min(budget, outside - right), middle, limit)
        runs = _append_runs(bands, tile, band, high, high + right, runs)
        runs = _append_runs(bands, tile, band, low - left, low, runs)
        tile.low[band], tile.high[band] = low - left, high + right
    return runs
