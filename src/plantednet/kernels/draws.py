"""Random numbers inside kernels: SplitMix64, with its counter in a one-element array."""

import numpy as np

from plantednet.kernels.jit import inlined
from plantednet.kernels.lanes import prefetch
from plantednet.runtime.arrays import Array

IN_CACHE = 2**17  # Fewer values than this need no fetching ahead.
_AHEAD = 64
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def new_state(rng: np.random.Generator) -> Array:
    return rng.bit_generator.random_raw(1)


@inlined
def splitmix64(counter: np.uint64) -> np.uint64:
    z = counter * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def _fraction(counter: np.uint64) -> float:
    return float(np.int64(splitmix64(counter) >> np.uint64(11))) * 2.0**-53


@inlined
def uniform(state: Array) -> float:
    """A draw from [0, 1)."""
    state[0] += np.uint64(1)
    return _fraction(state[0])


@inlined
def below(state: Array, limit: int) -> int:
    """A draw from 0 to limit - 1."""
    return int(uniform(state) * limit)


@inlined
def peek_below(state: Array, ahead: int, limit: int) -> int:
    """What `below` will give after so many other draws, to fetch memory before it is needed."""
    return int(_fraction(state[0] + np.uint64(ahead + 1)) * limit)


@inlined
def shuffle(state: Array, values: Array) -> None:
    spacing = values.strides[0] // values.itemsize
    for i in range(len(values) - 1, 0, -1):
        if i > IN_CACHE:
            prefetch(values, spacing * peek_below(state, _AHEAD, i + 1 - _AHEAD))
        j = np.uint64(below(state, i + 1))
        values[i], values[j] = values[j], values[i]


@inlined
def weighted(state: Array, ends: Array, count: int) -> int:
    """A draw from 0 to count - 1, where `ends` is the running sum of the weights."""
    spot, low = uniform(state) * ends[count - 1], 0
    while count > 1:
        half = count >> 1
        low += half * (ends[np.uint64(low + half - 1)] <= spot)
        count -= half
    return low
