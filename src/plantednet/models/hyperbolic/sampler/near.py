"""The near field: windows of older nodes round a tile, whose keys are all drawn.

For every pair, excess ≥ ln sin(Δθ/2) / stretch + β ln j + shift. So a band's oldest node and the
angle to the tile bound all that lies outside the band's window. Windows widen until nothing outside
can win (T=0), or until what is outside wins so rarely that the far field is the cheaper way.
"""

import math

import numpy as np

from plantednet.kernels.jit import inlined, subroutine
from plantednet.kernels.lane_draws import draw_exponentials
from plantednet.kernels.lane_math import exp
from plantednet.kernels.lanes import WIDTH, load, maximum, minimum, reduce_max, store
from plantednet.models.hyperbolic.sampler.best_keys import (
    best_keys_in_slot,
    insert_batch,
    key_to_beat,
)
from plantednet.models.hyperbolic.sampler.tile import (
    BATCH,
    ROUNDING,
    Bands,
    Parameters,
    Tile,
    exact_distance,
    excesses_to_keys,
    log_time,
    sine_between,
    sines_to_excesses,
    wrap,
)
from plantednet.models.hyperbolic.sampler.windows import open_windows, widen_windows
from plantednet.runtime.arrays import Array

# ln of the expected arrivals per node under which the far field takes over. It affects speed only.
LOG_RARE = math.log(0.5)
_MOST_INSIDE = 64


@inlined
def _race_batch(params: Parameters, tile: Tile, size: int) -> None:
    for start in range(0, size, WIDTH):
        store(tile.batch_draws, start, log_time(load(tile.waiting_nodes, start)) * params.beta)
    angles = load(tile.angles, 0)
    for i in range(size):
        store(tile.batch_sines, i * WIDTH, sine_between(angles, tile.waiting_angles[i]))
        store(tile.batch_nodes, i * WIDTH, tile.waiting_nodes[i])
        store(tile.batch_ages, i * WIDTH, tile.batch_draws[i])
    sines_to_excesses(params, tile, size)
    if params.capped_temperature > 0.0:
        draw_exponentials(tile.random, tile.batch_draws, size)
        excesses_to_keys(params, tile, size)
    insert_batch(params, tile, size)


@inlined
def _race_runs(params: Parameters, bands: Bands, tile: Tile, runs: int) -> None:
    run, done = 0, 0
    while run < runs:
        size = 0
        while run < runs and size <= BATCH:
            index, left = tile.runs[2 * run] + done, tile.runs[2 * run + 1] - done
            store(tile.waiting_angles, size, load(bands.angles, index))
            store(tile.waiting_nodes, size, load(bands.nodes, index))
            size += min(left, WIDTH)
            run, done = run + (left <= WIDTH), (done + WIDTH) * (left > WIDTH)
        _race_batch(params, tile, size)


@inlined
def thresholds(params: Parameters, tile: Tile) -> tuple[float, float]:
    """The largest key to beat over the lanes, and the largest of key minus the lane's shift."""
    keys = key_to_beat(params, tile)
    return reduce_max(keys), reduce_max(keys - load(tile.shifts, 0)) + ROUNDING


@inlined
def all_win_rarely(params: Parameters, largest_key: float) -> bool:
    """Whether the keys to beat are so small that even a node with p=1 rarely wins."""
    return params.capped_temperature > 0.0 and largest_key <= params.capped_temperature * LOG_RARE


@inlined
def _set_reach(params: Parameters, bands: Bands, tile: Tile, level: float) -> None:
    log_sine = level + ROUNDING - params.capped_temperature * LOG_RARE - load(bands.oldest_term, 0)
    sine = exp(log_sine * params.stretch)
    # x + (π/2 − 1)·x³ is at least asin x on [0, 1].
    capped = minimum(sine, 2.0)
    store(tile.reach, 0, maximum(capped * (2.0 + 1.1416 * capped * capped), 0.0))


@inlined
def race_near(
    params: Parameters,
    bands: Bands,
    tile: Tile,
    own_band: int,
    span: tuple[int, int],
    margins: Array,
) -> None:
    runs, growth = open_windows(bands, tile, own_band, span, margins, _MOST_INSIDE), 2
    while runs:
        _race_runs(params, bands, tile, runs)
        largest_key, level = thresholds(params, tile)
        if all_win_rarely(params, largest_key):
            return
        _set_reach(params, bands, tile, level)
        runs = widen_windows(bands, tile, own_band, margins, growth)
        growth = min(2 * growth, 2**30)


@subroutine
def _settle_tie(params: Parameters, bands: Bands, tile: Tile, own_band: int, lane: int) -> None:
    distances, targets = tile.distances, tile.targets
    new = tile.nodes[lane]
    for slot in range(params.slots):
        distances[slot] = np.inf
    for band in range(own_band + 1):
        start = bands.starts[band]
        members = bands.starts[band + 1] - start
        for position in range(tile.low[band], tile.high[band]):
            index = start + wrap(position, members)
            old = bands.nodes[index]
            if old >= new:
                continue
            distance = exact_distance(params, new, old, bands.angles[index] - tile.angles[lane])
            slot = params.slots
            while slot > 0 and distances[slot - 1] > distance:
                distances[slot] = distances[slot - 1]
                targets[slot, lane] = targets[slot - 1, lane]
                slot -= 1
            distances[slot], targets[slot, lane] = distance, old


@inlined
def settle_ties(params: Parameters, bands: Bands, tile: Tile, own_band: int) -> None:
    """At T=0, choose again in float64 for each lane whose last place float32 left in doubt."""
    for fewer in range(min(2, params.slots)):
        slot = params.slots - fewer
        gaps = best_keys_in_slot(tile, slot) - best_keys_in_slot(tile, slot - 1)
        store(tile.batch_values, fewer * WIDTH, gaps)
    for lane in range(WIDTH):
        links = tile.quotas[lane]
        if links and tile.batch_values[(params.slots - links) * WIDTH + lane] < ROUNDING:
            _settle_tie(params, bands, tile, own_band, lane)
