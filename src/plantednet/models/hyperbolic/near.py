"""The near field: windows of older nodes round a tile, whose keys are all drawn.

For every pair, excess ≥ ln sin(Δθ/2) / stretch + β ln j + shift. So a band's oldest node and the
angle to the tile bound all that lies outside the band's window. Windows widen until nothing outside
can win (T=0), or until what is outside wins so rarely that the far field is the cheaper way.
"""

import math

import numpy as np

from plantednet.models.hyperbolic.tile import (
    BATCH,
    NO_KEY,
    ROUNDING,
    Bands,
    Law,
    Tile,
    admit,
    entry,
    exact_distance,
    excess,
    key_to_beat,
    log_time,
    race_key,
    wrap,
)
from plantednet.support.arrays import Array
from plantednet.support.draws import exponential, lane_bits
from plantednet.support.jit import stage, step
from plantednet.support.lane_math import exp
from plantednet.support.lanes import (
    WIDTH,
    convert,
    count,
    greater,
    largest,
    lesser,
    load,
    store,
    where,
)

# ln of the expected arrivals per node under which the far field takes over. It affects speed only.
LOG_RARE = math.log(0.5)
_MOST_INSIDE = 64
ANGLE_ROUNDING = 4e-15


@stage
def _race_batch(law: Law, tile: Tile, size: int) -> None:
    for start in range(0, size, WIDTH):
        store(tile.batch_logs, start, log_time(load(tile.batch_nodes, start)))
    new_nodes = load(tile.nodes, 0)
    last = load(tile.leaders, law.slots * WIDTH)
    entries = tile.batch_entries
    kept = 0
    for i in range(size):
        angles = convert(tile.batch_angles[i], np.float64)
        keys = excess(law, tile, angles, convert(tile.batch_logs[i], np.float32))
        if law.heat > 0.0:
            keys = race_key(law, keys, exponential(lane_bits(tile.random)))
        nodes = convert(tile.batch_nodes[i], np.int32)
        candidates = entry(where(nodes < new_nodes, keys, NO_KEY), nodes)
        store(entries, kept * WIDTH, candidates)
        kept += count(candidates < last) > 0
    for i in range(kept, kept + 3):
        store(entries, i * WIDTH, 2 * NO_KEY)
    # Four at a time, so that each slot is loaded and stored once for the four.
    for start in range(0, kept * WIDTH, 4 * WIDTH):
        a, b = load(entries, start), load(entries, start + WIDTH)
        c, d = load(entries, start + 2 * WIDTH), load(entries, start + 3 * WIDTH)
        for slot in range(law.slots + 1):
            a = admit(tile.leaders, slot, a)
            b = admit(tile.leaders, slot, b)
            c = admit(tile.leaders, slot, c)
            d = admit(tile.leaders, slot, d)


@step
def _enlist(law: Law, bands: Bands, tile: Tile, band: int, low: int, high: int, size: int) -> int:
    """Add a band's positions from `low` to `high` to the batch, and return its new size."""
    start = bands.starts[band]
    members = bands.starts[band + 1] - start
    while low < high:
        position = wrap(low, members)
        taken = min(high - low, members - position, WIDTH)
        store(tile.batch_angles, size, load(bands.angles, start + position))
        store(tile.batch_nodes, size, load(bands.nodes, start + position))
        low += taken
        size += taken
        if size > BATCH - WIDTH:
            _race_batch(law, tile, size)
            size = 0
    return size


@step
def arc(tile: Tile) -> tuple[float, float]:
    """The middle and half-width of the arc that holds the tile."""
    first, last = tile.angles[0], tile.angles[WIDTH - 1]
    return (first + last) / 2, (last - first) / 2 + ANGLE_ROUNDING


@step
def _within(angle: float, middle: float, limit: float) -> bool:
    difference = abs(angle - middle)
    return min(difference, 2 * math.pi - difference) <= limit


@step
def thresholds(law: Law, tile: Tile) -> tuple[float, float]:
    """The largest key to beat over the lanes, and the largest after taking off the lane's shift."""
    keys = key_to_beat(law, tile)
    return largest(keys), largest(keys - load(tile.shifts, 0)) + ROUNDING


@step
def crowded(law: Law, largest_key: float) -> bool:
    """Whether the keys to beat are so small that even a node with p=1 rarely wins."""
    return law.heat > 0.0 and largest_key <= law.heat * LOG_RARE


@step
def _set_reach(law: Law, bands: Bands, tile: Tile, level: float) -> None:
    log_sine = level + ROUNDING - law.heat * LOG_RARE - load(bands.oldest_term, 0)
    sine = exp(log_sine * law.stretch)
    # x + (π/2 − 1)·x³ is at least asin x on [0, 1].
    capped = lesser(sine, 2.0)
    store(tile.reach, 0, greater(capped * (2.0 + 1.1416 * capped * capped), 0.0))


@stage
def race_near(law: Law, bands: Bands, tile: Tile, own: int, cursors: Array, margins: Array) -> None:
    """Race the near field. `cursors` holds each band's first position at the tile's angle."""
    size = 0
    last_angle = tile.angles[WIDTH - 1]
    for band in range(own, -1, -1):
        start = bands.starts[band]
        members = bands.starts[band + 1] - start
        high = cursors[band]
        stop = min(members, high + (WIDTH if band == own else _MOST_INSIDE))
        while high < stop and bands.angles[start + high] <= last_angle:
            high += 1
        low = max(cursors[band] - margins[own, band], high - members)
        high = min(high + margins[own, band], low + members)
        tile.low[band], tile.high[band] = low, high
        size = _enlist(law, bands, tile, band, low, high, size)
    middle, half_width = arc(tile)
    growth = 2
    widened = True
    while widened:
        _race_batch(law, tile, size)
        largest_key, level = thresholds(law, tile)
        if crowded(law, largest_key):
            return
        _set_reach(law, bands, tile, level)
        size, widened = 0, False
        for band in range(own, -1, -1):
            start = bands.starts[band]
            members = bands.starts[band + 1] - start
            limit = half_width + tile.reach[band]
            # The keys to beat fall as candidates come in, so a round takes only so many.
            budget = (margins[own, band] + 1) * growth
            low, high = tile.low[band], tile.high[band]
            stop = min(high + budget, low + members)
            while high < stop and _within(bands.angles[start + wrap(high, members)], middle, limit):
                high += 1
            stop = max(low - budget, high - members)
            while low > stop and _within(
                bands.angles[start + wrap(low - 1, members)], middle, limit
            ):
                low -= 1
            if low < tile.low[band] or high > tile.high[band]:
                size = _enlist(law, bands, tile, band, low, tile.low[band], size)
                size = _enlist(law, bands, tile, band, tile.high[band], high, size)
                tile.low[band], tile.high[band] = low, high
                widened = True
        growth = min(2 * growth, 2**30)


@stage
def settle_tie(
    law: Law, bands: Bands, tile: Tile, own: int, lane: int, distances: Array, targets: Array
) -> None:
    """Choose a lane's nearest nodes again in float64, because float32 left the last in doubt."""
    new = tile.nodes[lane]
    for slot in range(law.slots):
        distances[slot] = np.inf
    for band in range(own + 1):
        start = bands.starts[band]
        members = bands.starts[band + 1] - start
        for position in range(tile.low[band], tile.high[band]):
            index = start + wrap(position, members)
            old = bands.nodes[index]
            if old >= new:
                continue
            distance = exact_distance(law, new, old, bands.angles[index] - tile.angles[lane])
            slot = law.slots
            while slot > 0 and distances[slot - 1] > distance:
                distances[slot] = distances[slot - 1]
                targets[slot, lane] = targets[slot - 1, lane]
                slot -= 1
            distances[slot], targets[slot, lane] = distance, old
