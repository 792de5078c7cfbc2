"""Each lane's smallest keys so far, in rising order, with the nodes that they belong to."""

import numpy as np

from plantednet.kernels.jit import inlined
from plantednet.kernels.lanes import (
    WIDTH,
    Lanes,
    convert,
    load,
    maximum,
    minimum,
    store,
    view,
    where,
)
from plantednet.models.hyperbolic.sampler.tile import NO_KEY, Parameters, Tile

_Entries = tuple[Lanes, Lanes]  # sortable keys and their nodes


@inlined
def _sortable(bits: Lanes) -> Lanes:
    """Make float32 bits sort as integers in the floats' order, or undo that."""
    return where(bits < 0, bits ^ (2**31 - 1), bits)


@inlined
def clear_best_keys(params: Parameters, tile: Tile) -> None:
    for start in range(0, (params.slots + 1) * WIDTH, WIDTH):
        store(tile.best_keys, start, view(convert(NO_KEY / 2, np.float32), np.int32))
        store(tile.targets, start, 0)


@inlined
def best_keys_in_slot(tile: Tile, slot: int) -> Lanes:
    return view(_sortable(load(tile.best_keys, slot * WIDTH)), np.float32)


@inlined
def key_to_beat(params: Parameters, tile: Tile) -> Lanes:
    """Each lane's m-th smallest key so far."""
    return where(load(tile.nodes, 0) > 0, best_keys_in_slot(tile, params.slots - 1), -NO_KEY)


@inlined
def _batch_entries(tile: Tile, start: int) -> _Entries:
    return _sortable(view(load(tile.batch_values, start), np.int32)), load(tile.batch_nodes, start)


@inlined
def _compare_and_swap(a: _Entries, b: _Entries) -> tuple[_Entries, _Entries]:
    swap = b[0] < a[0]
    first, second = where(swap, b[1], a[1]), where(swap, a[1], b[1])
    return (minimum(a[0], b[0]), first), (maximum(a[0], b[0]), second)


@inlined
def insert_batch(params: Parameters, tile: Tile, size: int) -> None:
    """Pass the batch's keys down the slots, each of which keeps the smallest that it sees."""
    store(tile.batch_values, size * WIDTH, NO_KEY)
    # Two at a time, so that each slot is loaded and stored once for both.
    for start in range(0, size * WIDTH, 2 * WIDTH):
        a, b = _batch_entries(tile, start), _batch_entries(tile, start + WIDTH)
        # At T=0 one more slot shows whether the last place was close.
        for slot in range(0, (params.slots + (params.capped_temperature == 0.0)) * WIDTH, WIDTH):
            held, a = _compare_and_swap((load(tile.best_keys, slot), load(tile.targets, slot)), a)
            held, b = _compare_and_swap(held, b)
            store(tile.best_keys, slot, held[0])
            store(tile.targets, slot, held[1])
