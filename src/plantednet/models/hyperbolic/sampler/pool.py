"""A shortcut at T=0: a few neighbouring tiles choose from one pool of candidates.

The pool's windows are opened once, wide enough for nearly every tile. A tile scores only the
members whose bound lets them win. It is left to the race if the pool is too small for it, or if
a last place is close, so the shortcut never decides a doubtful case.

With u = e^−r and v = e^−r′ = f / w, where w = j^2β and f depends on the new node alone,

    cosh h  ∝  w·(u² / (1 − u²) + s²) + f²·(1 / (1 − u²) − s²) / w,    s = sin(Δθ/2).

That is the key here. It needs no logarithm, and is at least w·s².
"""

from typing import NamedTuple

import numpy as np

from plantednet.kernels.jit import inlined, kernel
from plantednet.kernels.lane_math import exp, separation
from plantednet.kernels.lanes import (
    WIDTH,
    Lanes,
    align_stack,
    append_true_lanes,
    convert,
    count_true,
    fma,
    gather,
    load,
    maximum,
    minimum,
    prefetch,
    reduce_max,
    store,
    view,
    where,
)
from plantednet.models.hyperbolic.sampler.tile import (
    UNBORN,
    Bands,
    Parameters,
    Tile,
    log_time,
    prefetch_rows,
    sine_between,
    take_nodes,
    wrap,
    write_links,
)
from plantednet.models.hyperbolic.sampler.windows import arc, enter_band, open_windows
from plantednet.runtime.arrays import Array

CAPACITY = 512  # An entry is a float32 key whose lowest bits give way to a place in the pool.
MOST_LINKS = 32  # More would overfill the pool.
_TILES = 8
_EDGES = 2 * WIDTH  # The first places stand for what lies beyond each edge of each window.
_NO_ENTRY = 0x7E000000
# Entries that are further apart differ by over 6e-5, which is thrice the keys' rounding errors.
_CLOSE = 3 * CAPACITY


class Pool(NamedTuple):
    # For each place.
    angles: Array
    nodes: Array
    weights: Array
    inverse_weights: Array
    bounds: Array  # on the keys in the present tile
    # The places that a tile scores in one round, and 16 entries for each.
    picks: Array
    entries: Array
    best_keys: Array  # (slots + 1) × 16 entries in rising order


@inlined
def _fill(
    params: Parameters, bands: Bands, tile: Tile, pool: Pool, own_band: int, runs: int
) -> int:
    """Copy the windows in. Return the number of places taken, or 0 if there are too few."""
    store(pool.nodes, 0, UNBORN)
    store(pool.nodes, WIDTH, UNBORN)
    for band in range(own_band + 1):
        start = bands.starts[band]
        members, low, high = bands.starts[band + 1] - start, tile.low[band], tile.high[band]
        pool.angles[band] = bands.angles[start + wrap(low - 1, members) * (high - low < members)]
        pool.angles[WIDTH + band] = bands.angles[
            start + wrap(high, members) * (high - low < members)
        ]
        pool.nodes[band] = pool.nodes[WIDTH + band] = start if high - low < members else UNBORN
    size = _EDGES
    for run in range(runs):
        index, length = tile.runs[2 * run], tile.runs[2 * run + 1]
        if size + length > CAPACITY:
            return 0
        for done in range(0, length, WIDTH):
            store(pool.angles, size + done, load(bands.angles, index + done))
            store(pool.nodes, size + done, load(bands.nodes, index + done))
        size += length
        # The next pool takes about as many again from here on.
        for ahead in range(index + length, index + 2 * length, WIDTH):
            prefetch(bands.angles, ahead)
            prefetch(bands.angles, ahead + WIDTH // 2)
            prefetch(bands.nodes, ahead)
    store(pool.nodes, size, UNBORN)
    for start in range(0, size, WIDTH):
        store(pool.weights, start, log_time(load(pool.nodes, start)))
    for start in range(0, size, WIDTH):
        weights = exp(load(pool.weights, start) * (2.0 * params.beta))
        store(pool.weights, start, weights)
        store(pool.inverse_weights, start, 1.0 / weights)
    return size


@inlined
def _set_bounds(tile: Tile, pool: Pool, size: int) -> None:
    middle, half_width = arc(tile)
    for start in range(0, size, WIDTH):
        gap = convert(separation(load(pool.angles, start), middle) - half_width, np.float32)
        square = maximum(gap, 0.0) * gap
        bound = load(pool.weights, start) * square * fma(square, -1 / 48, 1 / 4)
        store(pool.bounds, start, where(load(pool.nodes, start) < UNBORN, bound, np.inf))


@inlined
def _pick(pool: Pool, size: int, above: float, up_to: float) -> int:
    picked = 0
    for start in range(_EDGES, size, WIDTH):
        bounds = load(pool.bounds, start)
        picked = append_true_lanes((bounds > above) & (bounds <= up_to), start, pool.picks, picked)
    return picked


@inlined
def _squared_sine(angles: Lanes, angle: float) -> Lanes:
    difference = convert(angles - angle, np.float32)
    square = difference * difference
    if count_true(square > 0.01):
        sine = sine_between(angles, angle)
        return sine * sine
    return square * fma(square, -1 / 48, 1 / 4)


@inlined
def _insert(best_keys: Array, slot: int, entries: Lanes) -> Lanes:
    """Keep the smaller entries in a slot, and return the larger for the next slot."""
    held = load(best_keys, slot * WIDTH)
    store(best_keys, slot * WIDTH, minimum(held, entries))
    return maximum(held, entries)


@inlined
def _score_picks(
    params: Parameters, tile: Tile, pool: Pool, terms: tuple[Lanes, Lanes, Lanes], picked: int
) -> None:
    new_nodes, angles, (radial, faded, both) = load(tile.nodes, 0), load(tile.angles, 0), terms
    for i in range(np.uint64(picked)):
        place = np.uint32(pool.picks[i])
        square = _squared_sine(angles, pool.angles[place])
        key = (radial + square) * pool.weights[place]
        key = fma(both - faded * square, pool.inverse_weights[place], key)
        entries = view(key, np.int32) & -CAPACITY | place
        store(pool.entries, i * WIDTH, where(new_nodes > pool.nodes[place], entries, _NO_ENTRY))
    for i in range(picked, picked + 3):
        store(pool.entries, i * WIDTH, _NO_ENTRY)
    for start in range(0, picked * WIDTH, 4 * WIDTH):
        a, b = load(pool.entries, start), load(pool.entries, start + WIDTH)
        c, d = load(pool.entries, start + 2 * WIDTH), load(pool.entries, start + 3 * WIDTH)
        for slot in range(params.slots + 1):
            a = _insert(pool.best_keys, slot, a)
            b = _insert(pool.best_keys, slot, b)
            c = _insert(pool.best_keys, slot, c)
            d = _insert(pool.best_keys, slot, d)


@inlined
def _choose(params: Parameters, tile: Tile, pool: Pool, size: int, guess: float) -> float:
    """Find the best keys. Return the largest bound at which a node could still beat them."""
    times = convert(maximum(load(tile.nodes, 0), 1) + 1, np.float32)
    u = 1.0 / (times * times)
    f = exp(load(tile.log_times, 0) * (2.0 * params.beta - 2.0))
    scale = 1.0 / (1.0 - u * u)
    terms = u * u * scale, f * f, f * f * scale
    for slot in range(params.slots + 1):
        store(pool.best_keys, slot * WIDTH, _NO_ENTRY)
    _set_bounds(tile, pool, size)
    done, needed = -1.0, 1.3 * guess  # A few more candidates cost less than a second round.
    while needed > done:
        _score_picks(params, tile, pool, terms, _pick(pool, size, done, needed))
        last = view(load(pool.best_keys, (params.slots - 1) * WIDTH) + _CLOSE, np.float32)
        done, needed = needed, reduce_max(where(load(tile.nodes, 0) > 0, last, 0.0))
    return needed


@inlined
def _is_certain(params: Parameters, tile: Tile, pool: Pool, needed: float) -> bool:
    doubts = count_true((load(pool.bounds, 0) <= needed) | (load(pool.bounds, WIDTH) <= needed))
    for slot in range(int(params.m), params.slots + 1):
        gaps = load(pool.best_keys, slot * WIDTH) - load(pool.best_keys, (slot - 1) * WIDTH)
        doubts += count_true((gaps <= _CLOSE) & (load(tile.nodes, 0) > 0))
    return not doubts


@kernel
def link_from_pools(
    params: Parameters,
    bands: Bands,
    margins: Array,
    firsts: Array,
    by_birth: bool,
    edges: Array,
    tile: Tile,
    pool: Pool,
) -> tuple[int, int]:
    """As `link_tiles`, but move the tiles that it leaves to the front of `firsts`.

    Returns the numbers of links written and of tiles left.
    """
    align_stack()
    own_band, written, left = -1, 0, 0
    served, size, needed = 0, 0, 0.0
    for first in firsts:
        if first >= bands.starts[own_band + 1]:
            own_band = enter_band(bands, first, tile.cursors)
        if first >= served:
            served = min(first + _TILES * WIDTH, bands.starts[own_band + 1])
            runs = open_windows(bands, tile, own_band, (first, served), margins, CAPACITY)
            size = _fill(params, bands, tile, pool, own_band, runs)
        if size:
            take_nodes(params, bands, tile, first, min(first + WIDTH, served))
            if by_birth:
                prefetch_rows(params, tile, edges)
            needed = _choose(params, tile, pool, size, needed)
        if size and _is_certain(params, tile, pool, needed):
            for start in range(0, params.slots * WIDTH, WIDTH):
                store(pool.best_keys, start, load(pool.best_keys, start) & (CAPACITY - 1))
            for start in range(0, params.slots * WIDTH, WIDTH):
                store(tile.targets, start, gather(pool.nodes, pool.best_keys, start))
            written = write_links(tile, edges, by_birth, written)
        else:
            firsts[left] = first
            left += 1
    return written, left
