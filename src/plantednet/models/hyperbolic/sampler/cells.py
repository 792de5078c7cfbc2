"""The far field's cells: ranges of a band outside a tile's window, with a bound on p for each."""

from typing import NamedTuple

import numpy as np

from plantednet.kernels.jit import inlined
from plantednet.kernels.lane_math import exp, half_sine, log, separation
from plantednet.kernels.lanes import (
    WIDTH,
    Lanes,
    convert,
    fma,
    gather,
    load,
    maximum,
    minimum,
    prefix_sum,
    reduce_max,
    store,
    view,
    where,
)
from plantednet.models.hyperbolic.sampler.tile import Bands, Parameters, Tile, wrap
from plantednet.models.hyperbolic.sampler.windows import angle_between, arc
from plantednet.runtime.arrays import Array

ROWS = 2 * WIDTH
# An arrival draws one of these tickets. Cells round their shares up, so a few are kept spare.
TICKETS, _SPARE = 2.0**31, 2.0**15


class Cells(NamedTuple):
    """A row for each band and side of the tile, with 16 cells that grow away from it."""

    steps: Array  # for each band, the 17 distances in positions at which its cells begin and end
    firsts: Array  # a cell's first index, from which it may run past the end of its band
    sizes: Array
    near_ends: Array  # an index that is no further out than the cell
    far_ends: Array  # the angle at which each row ends
    rates: Array  # the angle to a cell, then its rate, then one member's share of all arrivals
    ticket_ends: Array  # running sum of the cells' tickets


@inlined
def _wrap_lanes(positions: Lanes, members: int) -> Lanes:
    lowered = where(positions < members, positions, positions - members)
    return where(positions < 0, positions + members, lowered)


@inlined
def _lay_out_row(bands: Bands, tile: Tile, cells: Cells, row: int) -> None:
    band, leftwards = row >> 1, row & 1
    start = bands.starts[band]
    members = bands.starts[band + 1] - start
    low, high = tile.low[band], tile.high[band]
    rest = (members - (high - low) + leftwards) >> 1
    inner = minimum(load(cells.steps, band * (WIDTH + 1)), rest)
    outer = minimum(load(cells.steps, band * (WIDTH + 1) + 1), rest)
    firsts = low - outer if leftwards else high + inner
    store(cells.firsts, row * WIDTH, _wrap_lanes(firsts, members) + start)
    store(cells.sizes, row * WIDTH, outer - inner)
    # Looking a little nearer, at a round position, lets many tiles read the same cache lines.
    slack = (1 << maximum((view(convert(inner, np.float32), np.int32) >> 23) - 130, 0)) - 1
    ends = ((low - 1) - inner) | slack if leftwards else (high + inner) & (slack ^ -1)
    store(cells.near_ends, row * WIDTH, maximum(_wrap_lanes(ends, members), 0) + start)
    far_end = low - rest if leftwards else high + rest - 1
    cells.far_ends[row] = bands.angles[start + wrap(far_end, members)]


@inlined
def _measure_rows(bands: Bands, tile: Tile, cells: Cells, rows: int) -> None:
    # The angle to the tile rises and then falls round the circle. So none in a cell is less than
    # both the angle at the cell's near end and that at the row's far end.
    middle, half_width = arc(tile)
    for row in range(rows):
        far_gap = angle_between(cells.far_ends[row], middle)
        near_ends = gather(bands.angles, cells.near_ends, row * WIDTH)
        gaps = minimum(separation(near_ends, middle), far_gap)
        store(cells.rates, row * WIDTH, maximum(convert(gaps - half_width, np.float32), 0.0))


@inlined
def _rate_cells(
    params: Parameters, bands: Bands, cells: Cells, rows: int, level: float, ceiling: float
) -> float:
    """Turn the cells' angles into bounds on their expected arrivals. Return the total."""
    for start in range(0, rows * WIDTH, WIDTH):
        store(cells.rates, start, half_sine(load(cells.rates, start)))
    for row in range(rows):
        sine = load(cells.rates, row * WIDTH)
        room = fma(log(sine), -1.0 / params.stretch, level - bands.oldest_term[row >> 1])
        room = where(sine > 0.0, minimum(room, ceiling), ceiling)
        # A higher bound does no harm, and the floor keeps 1 / total within float32.
        store(cells.rates, row * WIDTH, maximum(room * (1.0 / params.capped_temperature), -40.0))
    sums = convert(0.0, np.float32)
    for start in range(0, rows * WIDTH, WIDTH):
        rates = exp(load(cells.rates, start)) * convert(load(cells.sizes, start), np.float32)
        store(cells.rates, start, rates)
        sums = sums + rates
    return float(reduce_max(prefix_sum(sums)))


@inlined
def _allot_tickets(cells: Cells, rows: int, tickets_per_rate: float) -> None:
    """Rounding up gives each cell a chance, and thinning makes up for it exactly."""
    for start in range(0, rows * WIDTH, WIDTH):
        sizes = load(cells.sizes, start)
        tickets = convert(load(cells.rates, start) * tickets_per_rate, np.int32) + minimum(sizes, 1)
        shares = convert(tickets, np.float32) / convert(maximum(sizes, 1), np.float32)
        store(cells.rates, start, shares * (1.0 / TICKETS))
        store(cells.ticket_ends, start, prefix_sum(tickets))
    allotted = 0
    for start in range(0, rows * WIDTH, WIDTH):
        ends, allotted = load(cells.ticket_ends, start) + allotted, allotted + row_end(cells, start)
        store(cells.ticket_ends, start, ends)


@inlined
def row_end(cells: Cells, start: int) -> int:
    return cells.ticket_ends[np.uint64(start + WIDTH - 1)]  # type: ignore[no-any-return]


@inlined
def lay_out_cells(
    params: Parameters,
    bands: Bands,
    tile: Tile,
    cells: Cells,
    rows: int,
    level: float,
    ceiling: float,
) -> float:
    """Return the rate of arrivals over all tickets, spare ones included."""
    for row in range(rows):
        _lay_out_row(bands, tile, cells, row)
    _measure_rows(bands, tile, cells, rows)
    total = _rate_cells(params, bands, cells, rows, level, ceiling) * (TICKETS / (TICKETS - _SPARE))
    if total > 0.0:
        _allot_tickets(cells, rows, TICKETS / total)
    return total
