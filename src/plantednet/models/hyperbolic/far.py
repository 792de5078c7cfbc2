"""The far field: all older nodes outside a tile's windows, raced without visiting them.

E_j / p is the time of the first arrival of a Poisson process of rate p. The far nodes are cut into
cells, each with a bound on p; arrivals are drawn at the bounds' rates, in time order, and thinned
to the true rates. A lane stops when its clock passes its key to beat. No node is out of reach.
"""

import math
from typing import NamedTuple

import numpy as np

from plantednet.models.hyperbolic.near import crowded, thresholds
from plantednet.models.hyperbolic.tile import (
    NO_KEY,
    Bands,
    Law,
    Tile,
    admit,
    entry,
    excesses_to_keys,
    key_to_beat,
    log_time,
    sine_to,
    sines_to_excesses,
    wrap,
)
from plantednet.models.hyperbolic.windows import arc
from plantednet.support.arrays import Array
from plantednet.support.draws import draw_exponentials, draw_uniforms, fine_uniform, lane_bits
from plantednet.support.jit import step
from plantednet.support.lane_math import exp, half_sine, log, separation
from plantednet.support.lanes import (
    WIDTH,
    Lanes,
    convert,
    count,
    gather,
    greater,
    lesser,
    load,
    prefetch,
    running_sum,
    store,
    view,
    where,
)

ROWS = 2 * WIDTH
ROUNDS = 6  # Arrivals that each lane draws at a time, so that their memory reads overlap.


class Cells(NamedTuple):
    """A row for each band and side of the tile, with 16 cells that grow away from it."""

    steps: Array  # for each band, the 17 distances in positions at which its cells begin and end
    firsts: Array  # a cell's first position in its band, before wrapping
    sizes: Array
    log_rates: Array  # the cell's sine, and then ln of the bound on a member's expected arrivals
    cumulative: Array  # running sum of the cells' rates over the row
    row_ends: Array  # the same over the rows, after a leading 0
    # For each arrival of the batch.
    keys: Array
    spots: Array
    picks: Array
    indices: Array
    chosen_rates: Array


@step
def _lay_out_row(bands: Bands, tile: Tile, cells: Cells, row: int) -> None:
    band, leftwards = row >> 1, row & 1
    start = bands.starts[band]
    members = bands.starts[band + 1] - start
    low, high = tile.low[band], tile.high[band]
    rest = (members - (high - low) + leftwards) >> 1
    inner = lesser(load(cells.steps, band * (WIDTH + 1)), rest)
    outer = lesser(load(cells.steps, band * (WIDTH + 1) + 1), rest)
    store(cells.firsts, row * WIDTH, low - outer if leftwards else high + inner)
    store(cells.sizes, row * WIDTH, outer - inner)
    # The angle to the tile rises and then falls round the circle. So none in a cell is less than
    # both the angle at the cell's near end and that at the row's far end.
    # Looking a little nearer, at a round position, lets many tiles read the same cache lines.
    slack = (1 << greater((view(convert(inner, np.float32), np.int32) >> 23) - 131, 0)) - 1
    ends = ((low - 1) - inner) | slack if leftwards else (high + inner) & (slack ^ -1)
    ends = where(ends < 0, greater(ends + members, 0), where(ends < members, ends, ends - members))
    far_end = bands.angles[start + wrap(low - rest if leftwards else high + rest - 1, members)]
    middle, half_width = arc(tile)
    far_gap = abs(far_end - middle)
    gaps = lesser(
        separation(gather(bands.angles, ends + start), middle), min(far_gap, 2 * math.pi - far_gap)
    )
    store(cells.cumulative, row * WIDTH, greater(gaps - half_width, 0.0))


@step
def _rate_cells(
    law: Law, bands: Bands, cells: Cells, rows: int, level: float, ceiling: float
) -> float:
    """Turn the cells' angles, which `cumulative` holds, into rates. Return the total."""
    for start in range(0, rows * WIDTH, WIDTH):
        store(cells.log_rates, start, half_sine(load(cells.cumulative, start)))
    for row in range(rows):
        sine = load(cells.log_rates, row * WIDTH)
        room = level - bands.oldest_term[row >> 1] - log(sine) * (1.0 / law.stretch)
        room = where(sine > 0.0, lesser(room, ceiling), ceiling)
        store(cells.log_rates, row * WIDTH, greater(room * (1.0 / law.heat), -80.0))
    for start in range(0, rows * WIDTH, WIDTH):
        each = convert(exp(load(cells.log_rates, start)), np.float64)
        store(cells.cumulative, start, each * convert(load(cells.sizes, start), np.float64))
    for start in range(0, rows * WIDTH, WIDTH):
        store(cells.cumulative, start, running_sum(load(cells.cumulative, start)))
    total = 0.0
    for row in range(rows):
        total += cells.cumulative[row * WIDTH + WIDTH - 1]
        cells.row_ends[row + 1] = total
    store(cells.row_ends, rows + 1, total)
    store(cells.row_ends, rows + 1 + WIDTH, total)
    return total


@step
def _choose_nodes(bands: Bands, tile: Tile, cells: Cells, total: float, rounds: int) -> None:
    """For each arrival, draw a cell by its rate and then one of its members."""
    for start in range(0, rounds * WIDTH, WIDTH):
        store(cells.spots, start, fine_uniform(lane_bits(tile.random)) * (total * (1.0 - 2.0**-50)))
        store(cells.picks, start, fine_uniform(lane_bits(tile.random)))
    early_rows, late_rows = load(cells.row_ends, 1), load(cells.row_ends, 1 + WIDTH)
    for i in range(np.uint64(rounds * WIDTH)):
        cells.indices[i] = count(early_rows <= cells.spots[i])
    for i in range(np.uint64(rounds * WIDTH if cells.row_ends[WIDTH] < total else 0)):
        cells.indices[i] += count(late_rows <= cells.spots[i])
    for i in range(np.uint64(rounds * WIDTH)):
        row = np.uint32(cells.indices[i])
        ring = count(load(cells.cumulative, row * WIDTH) <= cells.spots[i] - cells.row_ends[row])
        cells.indices[i] = row * WIDTH + min(ring, WIDTH - 1)
    for i in range(np.uint64(rounds * WIDTH)):
        cell = np.uint32(cells.indices[i])
        band = np.uint32(cell >> 5)
        start = bands.starts[band]
        position = cells.firsts[cell] + int(cells.picks[i] * cells.sizes[cell])
        index = start + wrap(position, bands.starts[np.uint32(band + 1)] - start)
        prefetch(bands.angles, index)
        prefetch(bands.nodes, index)
        cells.indices[i], cells.chosen_rates[i] = index, cells.log_rates[cell]


@step
def _weigh_arrivals(law: Law, bands: Bands, tile: Tile, cells: Cells, rounds: int) -> None:
    """Leave T·ln(U / p) in the batch, for a uniform U."""
    draw_uniforms(tile.random, tile.batch_draws, rounds)
    for i in range(np.uint64(rounds * WIDTH)):
        index = np.uint32(cells.indices[i])
        cells.spots[i], tile.batch_nodes[i] = bands.angles[index], bands.nodes[index]
    for start in range(0, rounds * WIDTH, WIDTH):
        store(tile.batch_values, start, sine_to(tile, load(cells.spots, start)))
        store(tile.batch_logs, start, log_time(load(tile.batch_nodes, start)))
    sines_to_excesses(law, tile, rounds)
    excesses_to_keys(law, tile, rounds)


@step
def _admit_arrivals(law: Law, tile: Tile, cells: Cells, unit: Lanes, rounds: int) -> None:
    for start in range(0, rounds * WIDTH, WIDTH):
        passes = load(tile.batch_values, start) - unit < load(cells.chosen_rates, start) * -law.heat
        nodes = load(tile.batch_nodes, start)
        # Only a node's first arrival counts. If that was early enough, it is among the leaders.
        for slot in range(law.slots):
            passes = passes & (convert(load(tile.leaders, slot * WIDTH), np.int32) != nodes)
        entries = entry(where(passes, load(cells.keys, start), NO_KEY), nodes)
        for slot in range(law.slots):
            entries = admit(tile.leaders, slot, entries)


@step
def race_far(law: Law, bands: Bands, tile: Tile, cells: Cells, own: int) -> None:
    largest_key, level = thresholds(law, tile)
    ceiling = largest_key if crowded(law, largest_key) else NO_KEY
    for row in range(2 * (own + 1)):
        _lay_out_row(bands, tile, cells, row)
    total = _rate_cells(law, bands, cells, 2 * (own + 1), level, ceiling)
    # The lanes share the cells' rates, each on a clock of its own: e^(unit/T) is a lane's unit of
    # time, the longest for which the cells' rates still bound the lane's true ones.
    unit = lesser(load(tile.shifts, 0) + level, ceiling)
    log_total = log(convert(total, np.float32))
    clock = convert(0.0, np.float32)
    rounds = ROUNDS if total > 0.0 else 0
    while rounds == ROUNDS:
        draw_exponentials(tile.random, cells.keys, ROUNDS)
        rounds, to_beat = 0, key_to_beat(law, tile)
        for start in range(0, ROUNDS * WIDTH, WIDTH):
            clock = clock + load(cells.keys, start)
            keys = unit + (log(clock) - log_total) * law.heat
            store(cells.keys, start, keys)
            rounds += count(keys < to_beat) > 0
        _choose_nodes(bands, tile, cells, total, rounds)
        _weigh_arrivals(law, bands, tile, cells, rounds)
        _admit_arrivals(law, tile, cells, unit, rounds)
