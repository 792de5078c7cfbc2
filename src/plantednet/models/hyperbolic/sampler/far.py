"""The far field: all older nodes outside a tile's windows, raced without visiting them.

E_j / p is the time of the first arrival of a Poisson process of rate p. The far nodes are cut into
cells, each with a bound on p; arrivals are drawn at the bounds' rates, in time order, and thinned
to the true rates. A lane stops when its clock passes its key to beat. No node is out of reach.
"""

from typing import NamedTuple

import numpy as np

from plantednet.kernels.jit import inlined
from plantednet.kernels.lane_draws import draw_exponentials, draw_uniforms, draw_words
from plantednet.kernels.lane_math import log
from plantednet.kernels.lanes import (
    DOUBLE,
    WIDTH,
    Lanes,
    append_true_lanes,
    convert,
    count_true,
    fma,
    load,
    load_double,
    minimum,
    multiply_high,
    prefetch,
    store,
    where,
)
from plantednet.models.hyperbolic.sampler.best_keys import insert_batch, key_to_beat
from plantednet.models.hyperbolic.sampler.cells import Cells, lay_out_cells, row_end
from plantednet.models.hyperbolic.sampler.near import all_win_rarely, thresholds
from plantednet.models.hyperbolic.sampler.tile import (
    NO_KEY,
    UNBORN,
    Bands,
    Parameters,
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
    early: Array  # its place in the batch
    picks: Array  # two random words
    indices: Array  # its cell, and then the member drawn


@inlined
def _advance_clocks(tile: Tile, arrivals: Arrivals, clock: Lanes) -> Lanes:
    """Leave ln of the next arrivals' times in `arrivals.keys`, and return the last times."""
    draw_exponentials(tile.random, arrivals.keys, ROUNDS)
    for start in range(0, ROUNDS * WIDTH, WIDTH):
        clock = clock + load(arrivals.keys, start)
        store(arrivals.keys, start, clock)
    for start in range(0, ROUNDS * WIDTH, DOUBLE):
        store(arrivals.keys, start, log(load_double(arrivals.keys, start)))
    return clock


@inlined
def _choose_nodes(
    bands: Bands, tile: Tile, cells: Cells, arrivals: Arrivals, rows: int, rounds: int
) -> None:
    """Put in the batch, for each early arrival, a member of the cell that holds its ticket."""
    draw_words(tile.random, arrivals.tickets, rounds)
    early, allotted = 0, row_end(cells, (rows - 1) * WIDTH)
    for start in range(0, rounds * WIDTH, WIDTH):
        tickets, row = load(arrivals.tickets, start) >> 1, convert(rows - 1, np.int32)
        for earlier in range(0, (rows - 1) * WIDTH, WIDTH):
            row = where(tickets < row_end(cells, earlier), row - 1, row)
        store(arrivals.tickets, start, tickets)
        store(arrivals.rows, start, row)
        store(tile.batch_nodes, start, UNBORN)
        wanted = (load(arrivals.keys, start) < NO_KEY) & (tickets < allotted)
        early = append_true_lanes(wanted, start, arrivals.early, early)
    draw_words(tile.random, arrivals.picks, (2 * early + WIDTH - 1) // WIDTH)
    for i in range(np.uint64(early)):
        place = np.uint32(arrivals.early[i])
        row = np.uint32(arrivals.rows[place])
        later = count_true(load(cells.ticket_ends, row * WIDTH) > arrivals.tickets[place])
        cell = np.uint32(row * WIDTH + WIDTH - later)
        arrivals.indices[i], arrivals.shares[place] = cell, cells.rates[cell]
    picks, stops = arrivals.picks.view(np.uint64), bands.starts[1:]
    for i in range(np.uint64(early)):
        cell = np.uint32(arrivals.indices[i])
        index = cells.firsts[cell] + multiply_high(picks[i], cells.sizes[cell])
        band = np.uint32(cell // (2 * WIDTH))
        index -= stops[band] - bands.starts[band] if index >= stops[band] else 0
        prefetch(bands.angles, index)
        prefetch(bands.nodes, index)
        arrivals.indices[i] = index
    for i in range(np.uint64(early)):
        place, index = np.uint32(arrivals.early[i]), np.uint32(arrivals.indices[i])
        arrivals.angles[place], tile.batch_nodes[place] = bands.angles[index], bands.nodes[index]


@inlined
def _score_arrivals(params: Parameters, tile: Tile, arrivals: Arrivals, rounds: int) -> None:
    """Leave T·ln(U·share / p) in the batch, for a uniform U."""
    draw_uniforms(tile.random, tile.batch_draws, rounds)
    for start in range(0, rounds * WIDTH, WIDTH):
        store(tile.batch_draws, start, load(tile.batch_draws, start) * load(arrivals.shares, start))
        store(tile.batch_ages, start, log_time(load(tile.batch_nodes, start)) * params.beta)
    angles = load(tile.angles, 0)
    for start in range(0, rounds * WIDTH, WIDTH):
        store(tile.batch_sines, start, sine_between(angles, load(arrivals.angles, start)))
    sines_to_excesses(params, tile, rounds)
    excesses_to_keys(params, tile, rounds)


@inlined
def _thin_arrivals(
    params: Parameters, tile: Tile, arrivals: Arrivals, origin: Lanes, rounds: int
) -> None:
    """Leave in the batch the keys of the arrivals that count."""
    for start in range(0, rounds * WIDTH, WIDTH):
        nodes = where(load(tile.batch_values, start) < origin, load(tile.batch_nodes, start), -1)
        store(tile.batch_nodes, start, nodes)
        # Only a node's first arrival counts. If that was early enough, it is among the best
        # keys, or else earlier in this batch. Equal nodes leave no bit set in their exclusive or.
        least = nodes + 1
        for slot in range(0, params.slots * WIDTH, WIDTH):
            least = minimum(least, (load(tile.targets, slot) ^ nodes) & (2**31 - 1))
        for earlier in range(0, start, WIDTH):
            least = minimum(least, (load(tile.batch_nodes, earlier) ^ nodes) & (2**31 - 1))
        store(tile.batch_values, start, where(least > 0, load(arrivals.keys, start), NO_KEY))


@inlined
def race_far(
    params: Parameters, bands: Bands, tile: Tile, cells: Cells, arrivals: Arrivals, own_band: int
) -> None:
    largest_key, level = thresholds(params, tile)
    ceiling = largest_key if all_win_rarely(params, largest_key) else NO_KEY
    rows = 2 * (own_band + 1)
    total = lay_out_cells(params, bands, tile, cells, rows, level, ceiling)
    if total == 0.0:
        return
    # The lanes share the cells' rates, each on a clock of its own: e^(unit/T) is a lane's unit of
    # time, the longest for which the cells' rates still bound the lane's true ones.
    unit = minimum(load(tile.shifts, 0) + level, ceiling)
    origin = unit - log(convert(total, np.float32)) * params.capped_temperature
    clock, rounds = convert(0.0, np.float32), ROUNDS
    while rounds == ROUNDS:
        clock = _advance_clocks(tile, arrivals, clock)
        rounds, to_beat = 0, key_to_beat(params, tile)
        for start in range(0, ROUNDS * WIDTH, WIDTH):
            keys = fma(load(arrivals.keys, start), params.capped_temperature, origin)
            store(arrivals.keys, start, where(keys < to_beat, keys, NO_KEY))
            rounds += count_true(keys < to_beat) > 0
        _choose_nodes(bands, tile, cells, arrivals, rows, rounds)
        _score_arrivals(params, tile, arrivals, rounds)
        _thin_arrivals(params, tile, arrivals, origin, rounds)
        insert_batch(params, tile, rounds)
