"""Each lane's smallest keys so far, in rising order, with the nodes that they belong to."""

import numpy as np

from plantednet.kernels.jit import step
from plantednet.kernels.lanes import (
    WIDTH,
    Lanes,
    convert,
    greater,
    lesser,
    load,
    store,
    view,
    where,
)
from plantednet.models.hyperbolic.sampler.tile import NO_KEY, Law, Tile

_Entries = tuple[Lanes, Lanes]  # sortable keys and their nodes


@step
def _sortable(bits: Lanes) -> Lanes:
    """Make float32 bits sort as integers in the floats' order, or undo that."""
    return where(bits < 0, bits ^ (2**31 - 1), bits)


@step
def clear_leaders(law: Law, tile: Tile) -> None:
    for start in range(0, (law.slots + 1) * WIDTH, WIDTH):
        store(tile.leaders, start, view(convert(NO_KEY / 2, np.float32), np.int32))
        store(tile.targets, start, 0)


@step
def leading_keys(tile: Tile, slot: int) -> Lanes:
    return view(_sortable(load(tile.leaders, slot * WIDTH)), np.float32)


@step
def key_to_beat(law: Law, tile: Tile) -> Lanes:
    """Each lane's m-th smallest key so far."""
    return where(load(tile.nodes, 0) > 0, leading_keys(tile, law.slots - 1), -NO_KEY)


@step
def _batch_entries(tile: Tile, start: int) -> _Entries:
    return _sortable(view(load(tile.batch_values, start), np.int32)), load(tile.batch_nodes, start)


@step
def _in_order(a: _Entries, b: _Entries) -> tuple[_Entries, _Entries]:
    swap = b[0] < a[0]
    first, second = where(swap, b[1], a[1]), where(swap, a[1], b[1])
    return (lesser(a[0], b[0]), first), (greater(a[0], b[0]), second)


@step
def admit_batch(law: Law, tile: Tile, size: int) -> None:
    """Pass the batch's keys down the slots, each of which keeps the smallest that it sees."""
    store(tile.batch_values, size * WIDTH, NO_KEY)
    # Two at a time, so that each slot is loaded and stored once for both.
    for start in range(0, size * WIDTH, 2 * WIDTH):
        a, b = _batch_entries(tile, start), _batch_entries(tile, start + WIDTH)
        # At T=0 one more slot shows whether the last place was close.
        for slot in range(0, (law.slots + (law.heat == 0.0)) * WIDTH, WIDTH):
            held, a = _in_order((load(tile.leaders, slot), load(tile.targets, slot)), a)
            held, b = _in_order(held, b)
            store(tile.leaders, slot, held[0])
            store(tile.targets, slot, held[1])
