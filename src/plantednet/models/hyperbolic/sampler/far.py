"""The far field: all older nodes outside a tile's windows, raced without visiting them.

E_j / p is the time of the first arrival of a Poisson process of rate p. The far nodes are cut into
cells, each with a bound on p; arrivals are drawn at the bounds' rates, in time order, and thinned
to the true rates. A lane stops when its clock passes its key to beat. No node is out of reach.
"""

from typing import NamedTuple

import numpy as np

from plantednet.kernels.jit import step
from plantednet.kernels.lane_draws import draw_exponentials, draw_uniforms, draw_words
from plantednet.kernels.lane_math import log
from plantednet.kernels.lanes import (
    DOUBLE,
    WIDTH,
    Lanes,
    convert,
    count,
    fused,
    lesser,
    list_true,
    load,
    load_double,
    prefetch,
    scale_down,
    store,
    where,
)
from plantednet.models.hyperbolic.sampler.cells import Cells, lay_out_cells, row_end
from plantednet.models.hyperbolic.sampler.leaders import admit_batch, key_to_beat
from plantednet.models.hyperbolic.sampler.near import crowded, thresholds
from plantednet.models.hyperbolic.sampler.tile import (
    NO_KEY,
    UNBORN,
    Bands,
    Law,
    Tile,
    excesses_to_keys,
    log_time,
    sine_between,
    sines_to_excesses,
)
from plantednet.runtime.arrays import Array

ROUNDS = 6  # Arrivals that each lane draws at a time, so that their memory reads overlap.


class Arrivals(NamedTuple):
    # For each arrival of the batch.
    keys: Array
    tickets: Array
    rows: Array
    shares: Array
    angles: Array
    # For each arrival that may be early enough to win.
    timely: Array  # its place in the batch
    picks: Array  # two random words
    indices: Array  # its cell, and then the member drawn


@step
def _advance_clocks(tile: Tile, arrivals: Arrivals, clock: Lanes) -> Lanes:
    """Leave ln of the next arrivals' times in `arrivals.keys`, and return the last times."""
    draw_exponentials(tile.random, arrivals.keys, ROUNDS)
    for start in range(0, ROUNDS * WIDTH, WIDTH):
        clock = clock + load(arrivals.keys, start)
        store(arrivals.keys, start, clock)
    for start in range(0, ROUNDS * WIDTH, DOUBLE):
        store(arrivals.keys, start, log(load_double(arrivals.keys, start)))
    return clock


@step
def _choose_nodes(
    bands: Bands, tile: Tile, cells: Cells, arrivals: Arrivals, rows: int, rounds: int
) -> None:
    """Put in the batch, for each timely arrival, a member of the cell that holds its ticket."""
    draw_words(tile.random, arrivals.tickets, rounds)
    timely, dealt = 0, row_end(cells, (rows - 1) * WIDTH)
    for start in range(0, rounds * WIDTH, WIDTH):
        tickets, row = load(arrivals.tickets, start) >> 1, convert(rows - 1, np.int32)
        for earlier in range(0, (rows - 1) * WIDTH, WIDTH):
            row = where(tickets < row_end(cells, earlier), row - 1, row)
        store(arrivals.tickets, start, tickets)
        store(arrivals.rows, start, row)
        store(tile.batch_nodes, start, UNBORN)
        wanted = (load(arrivals.keys, start) < NO_KEY) & (tickets < dealt)
        timely = list_true(wanted, start, arrivals.timely, timely)
    draw_words(tile.random, arrivals.picks, (2 * timely + WIDTH - 1) // WIDTH)
    for i in range(np.uint64(timely)):
        place = np.uint32(arrivals.timely[i])
        row = np.uint32(arrivals.rows[place])
        later = count(load(cells.ticket_ends, row * WIDTH) > arrivals.tickets[place])
        cell = np.uint32(row * WIDTH + WIDTH - later)
        arrivals.indices[i], arrivals.shares[place] = cell, cells.rates[cell]
    picks, stops = arrivals.picks.view(np.uint64), bands.starts[1:]
    for i in range(np.uint64(timely)):
        cell = np.uint32(arrivals.indices[i])
        index = cells.firsts[cell] + scale_down(picks[i], cells.sizes[cell])
        band = np.uint32(cell // (2 * WIDTH))
        index -= stops[band] - bands.starts[band] if index >= stops[band] else 0
        prefetch(bands.angles, index)
        prefetch(bands.nodes, index)
        arrivals.indices[i] = index
    for i in range(np.uint64(timely)):
        place, index = np.uint32(arrivals.timely[i]), np.uint32(arrivals.indices[i])
        arrivals.angles[place], tile.batch_nodes[place] = bands.angles[index], bands.nodes[index]


@step
def _weigh_arrivals(law: Law, tile: Tile, arrivals: Arrivals, rounds: int) -> None:
    """Leave T·ln(U·share / p) in the batch, for a uniform U."""
    draw_uniforms(tile.random, tile.batch_draws, rounds)
    for start in range(0, rounds * WIDTH, WIDTH):
        store(tile.batch_draws, start, load(tile.batch_draws, start) * load(arrivals.shares, start))
        store(tile.batch_ages, start, log_time(load(tile.batch_nodes, start)) * law.beta)
    angles = load(tile.angles, 0)
    for start in range(0, rounds * WIDTH, WIDTH):
        store(tile.batch_sines, start, sine_between(angles, load(arrivals.angles, start)))
    sines_to_excesses(law, tile, rounds)
    excesses_to_keys(law, tile, rounds)


@step
def _thin_arrivals(law: Law, tile: Tile, arrivals: Arrivals, origin: Lanes, rounds: int) -> None:
    """Leave in the batch the keys of the arrivals that count."""
    for start in range(0, rounds * WIDTH, WIDTH):
        nodes = where(load(tile.batch_values, start) < origin, load(tile.batch_nodes, start), -1)
        store(tile.batch_nodes, start, nodes)
        # Only a node's first arrival counts. If that was early enough, it is among the leaders,
        # or else earlier in this batch. Equal nodes leave no bit set in their exclusive or.
        least = nodes + 1
        for slot in range(0, law.slots * WIDTH, WIDTH):
            least = lesser(least, (load(tile.targets, slot) ^ nodes) & (2**31 - 1))
        for earlier in range(0, start, WIDTH):
            least = lesser(least, (load(tile.batch_nodes, earlier) ^ nodes) & (2**31 - 1))
        store(tile.batch_values, start, where(least > 0, load(arrivals.keys, start), NO_KEY))


@step
def race_far(
    law: Law, bands: Bands, tile: Tile, cells: Cells, arrivals: Arrivals, own: int
) -> None:
    largest_key, level = thresholds(law, tile)
    ceiling = largest_key if crowded(law, largest_key) else NO_KEY
    rows = 2 * (own + 1)
    total = lay_out_cells(law, bands, tile, cells, rows, level, ceiling)
    if total == 0.0:
        return
    # The lanes share the cells' rates, each on a clock of its own: e^(unit/T) is a lane's unit of
    # time, the longest for which the cells' rates still bound the lane's true ones.
    unit = lesser(load(tile.shifts, 0) + level, ceiling)
    origin = unit - log(convert(total, np.float32)) * law.heat
    clock, rounds = convert(0.0, np.float32), ROUNDS
    while rounds == ROUNDS:
        clock = _advance_clocks(tile, arrivals, clock)
        rounds, to_beat = 0, key_to_beat(law, tile)
        for start in range(0, ROUNDS * WIDTH, WIDTH):
            keys = fused(load(arrivals.keys, start), law.heat, origin)
            store(arrivals.keys, start, where(keys < to_beat, keys, NO_KEY))
            rounds += count(keys < to_beat) > 0
        _choose_nodes(bands, tile, cells, arrivals, rows, rounds)
        _weigh_arrivals(law, tile, arrivals, rounds)
        _thin_arrivals(law, tile, arrivals, origin, rounds)
        admit_batch(law, tile, rounds)
