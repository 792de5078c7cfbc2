"""The far field: all older nodes outside a tile's windows, raced without visiting them.

E_j / p is the time of the first arrival of a Poisson process of rate p. The far nodes are cut into
cells, each with a bound on p; arrivals are drawn at the bounds' rates, in time order, and thinned
to the true rates. A lane stops when its clock passes its key to beat. No node is out of reach.
"""

from typing import NamedTuple

import numpy as np

from plantednet.models.hyperbolic.near import arc, crowded, thresholds
from plantednet.models.hyperbolic.tile import (
    NO_KEY,
    Bands,
    Law,
    Tile,
    admit,
    entry,
    excess,
    key_to_beat,
    log_time,
    node_of,
    race_key,
)
from plantednet.support.arrays import Array
from plantednet.support.draws import exponential, fine_uniform, lane_bits, open_uniform
from plantednet.support.jit import stage, step
from plantednet.support.lane_math import exp, half_sine, log, separation
from plantednet.support.lanes import (
    WIDTH,
    Lanes,
    convert,
    count,
    gather,
    greater,
    lane_numbers,
    lesser,
    load,
    running_sum,
    store,
    where,
)

ROWS = 2 * WIDTH


class Cells(NamedTuple):
    """A row for each band and side of the tile, with 16 cells that grow away from it."""

    firsts: Array  # a cell's first position in its band, before wrapping
    sizes: Array
    log_rates: Array  # ln of the bound on a member's expected arrivals
    cumulative: Array  # running sum of the cells' rates over the row
    row_ends: Array  # the same over the rows, after a leading 0
    # The arrival that each lane is looking at.
    spots: Array
    picks: Array
    chosen_indices: Array
    chosen_rates: Array


@step
def _wrapped(positions: Lanes, members: int) -> Lanes:
    positions = where(positions < 0, positions + members, positions)
    return where(positions < members, positions, positions - members)


@step
def _fill_row(
    law: Law, bands: Bands, tile: Tile, cells: Cells, row: int, level: float, ceiling: float
) -> float:
    """Lay out one row, and return its total rate."""
    band, leftwards = row >> 1, row & 1
    start = bands.starts[band]
    members = bands.starts[band + 1] - start
    window = tile.high[band] - tile.low[band]
    rest = (members - window + leftwards) >> 1
    if rest == 0:
        return 0.0
    base = max(1.0, 0.25 * window)
    growth = log(convert(1.0 + rest / base, np.float32)) * (1.0 / WIDTH)
    steps = convert(lane_numbers(), np.float32)
    inner = lesser(convert((exp(growth * steps) - 1.0) * base, np.int32), rest)
    outer = lesser(convert((exp(growth * (steps + 1.0)) - 1.0) * base, np.int32), rest)
    outer = where(lane_numbers() == WIDTH - 1, rest, outer)
    sizes = outer - inner
    firsts = tile.low[band] - outer if leftwards else tile.high[band] + inner
    # The angle to the tile rises and then falls along the circle, so it is least at a cell's end.
    middle, half_width = arc(tile)
    one_end = gather(bands.angles, _wrapped(firsts, members) + start)
    other_end = gather(bands.angles, _wrapped(firsts + greater(sizes, 1) - 1, members) + start)
    centre = convert(middle, np.float64)
    gap = lesser(separation(one_end, centre), separation(other_end, centre)) - half_width
    sine = half_sine(greater(gap, 0.0))
    room = level - bands.oldest_term[band] - log(sine) * (1.0 / law.stretch)
    room = where(sine > 0.0, lesser(room, ceiling), ceiling)
    log_rates = greater(room * (1.0 / law.heat), -80.0)
    rates = convert(exp(log_rates), np.float64) * convert(sizes, np.float64)
    store(cells.firsts, row * WIDTH, firsts)
    store(cells.sizes, row * WIDTH, sizes)
    store(cells.log_rates, row * WIDTH, log_rates)
    store(cells.cumulative, row * WIDTH, running_sum(rates))
    return cells.cumulative[row * WIDTH + WIDTH - 1]  # type: ignore[no-any-return]


@step
def _choose_nodes(bands: Bands, tile: Tile, cells: Cells, total: float) -> None:
    """For each lane, draw a cell by its rate and then one of its members."""
    store(cells.spots, 0, fine_uniform(lane_bits(tile.random)) * (total * (1.0 - 2.0**-50)))
    store(cells.picks, 0, fine_uniform(lane_bits(tile.random)))
    early_rows, late_rows = load(cells.row_ends, 1), load(cells.row_ends, 1 + WIDTH)
    for lane in range(WIDTH):
        spot = cells.spots[lane]
        row = np.uint64(count(early_rows <= spot) + count(late_rows <= spot))
        ring = count(load(cells.cumulative, row * np.uint64(WIDTH)) <= spot - cells.row_ends[row])
        cell = np.uint64(np.int64(row) * WIDTH + min(ring, WIDTH - 1))
        start = bands.starts[row >> np.uint64(1)]
        members = bands.starts[(row >> np.uint64(1)) + np.uint64(1)] - start
        position = cells.firsts[cell] + int(cells.picks[lane] * cells.sizes[cell])
        position += members * (position < 0) - members * (position >= members)
        cells.chosen_indices[lane] = start + position
        cells.chosen_rates[lane] = cells.log_rates[cell]


@stage
def race_far(law: Law, bands: Bands, tile: Tile, cells: Cells, own: int) -> None:
    largest_key, level = thresholds(law, tile)
    ceiling = largest_key if crowded(law, largest_key) else NO_KEY
    total = 0.0
    for row in range(ROWS):
        if row < 2 * (own + 1):
            total += _fill_row(law, bands, tile, cells, row, level, ceiling)
        cells.row_ends[row + 1] = total
    if total == 0.0:
        return
    # The lanes share the cells' rates, each on a clock of its own: e^(unit/T) is a lane's unit of
    # time, the longest for which the cells' rates still bound the lane's true ones.
    unit = lesser(load(tile.shifts, 0) + level, ceiling)
    new_nodes = load(tile.nodes, 0)
    log_total = log(convert(total, np.float32))
    clock = convert(0.0, np.float32)
    while True:
        clock = clock + exponential(lane_bits(tile.random))
        keys = unit + (log(clock) - log_total) * law.heat
        running = keys < key_to_beat(law, tile)
        if count(running) == 0:
            return
        _choose_nodes(bands, tile, cells, total)
        indices = load(cells.chosen_indices, 0)
        nodes = gather(bands.nodes, indices)
        excesses = excess(law, tile, gather(bands.angles, indices), log_time(nodes))
        thinning = race_key(law, excesses, open_uniform(lane_bits(tile.random)))
        passes = thinning - unit < load(cells.chosen_rates, 0) * -law.heat
        accepted = running & passes & (nodes < new_nodes)
        if count(accepted) == 0:
            continue
        # Only a node's first arrival counts. If it had one, that is still among the leaders.
        for slot in range(law.slots):
            accepted = accepted & (node_of(load(tile.leaders, slot * WIDTH)) != nodes)
        entries = entry(where(accepted, keys, NO_KEY), nodes)
        for slot in range(law.slots):
            entries = admit(tile.leaders, slot, entries)
