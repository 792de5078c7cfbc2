"""Random numbers in lanes: 16 SFC32 generators, whose state is an int32 array of four vectors."""

import numpy as np

from plantednet.kernels.draws import splitmix64
from plantednet.kernels.jit import inlined
from plantednet.kernels.lane_math import log
from plantednet.kernels.lanes import (
    DOUBLE,
    WIDTH,
    Lanes,
    convert,
    count_true,
    load,
    load_double,
    maximum,
    store,
)
from plantednet.runtime.arrays import Array

STATE_VECTORS = 4
_State = tuple[Lanes, Lanes, Lanes, Lanes]


@inlined
def seed_lanes(state: Array, counter: np.uint64) -> None:
    """Take the state from the 32 draws of SplitMix64 that begin at this counter."""
    pairs = state.view(np.uint64)
    for i in range(STATE_VECTORS * WIDTH // 2):
        pairs[i] = splitmix64(counter + np.uint64(i))


@inlined
def _fetch(state: Array) -> _State:
    return load(state, 0), load(state, WIDTH), load(state, 2 * WIDTH), load(state, 3 * WIDTH)


@inlined
def _keep(state: Array, held: _State) -> None:
    for i in range(STATE_VECTORS):
        store(state, i * WIDTH, held[i])


@inlined
def _advance(held: _State) -> tuple[Lanes, _State]:
    a, b, c, counter = held
    word = a + b + counter
    return word, (b ^ (b >> 9), c + (c << 3), (c << 21 | c >> 11) + word, counter + 1)


@inlined
def draw_words(state: Array, words: Array, vectors: int) -> None:
    """32 random bits in each int32."""
    held = _fetch(state)
    for start in range(0, vectors * WIDTH, WIDTH):
        word, held = _advance(held)
        store(words, start, word)
    _keep(state, held)


@inlined
def draw_uniforms(state: Array, values: Array, vectors: int) -> None:
    """float32 draws from (0, 1]. Those near 0 take a second word, and so keep their precision."""
    held = _fetch(state)
    for start in range(0, vectors * WIDTH, WIDTH):
        word, held = _advance(held)
        whole, fraction = word >> 1, convert(0.5, np.float32)
        if count_true(whole < 2**20):
            word, held = _advance(held)
            fraction = (convert(word >> 1, np.float32) + 0.5) * 2.0**-31
        store(values, start, (convert(whole, np.float32) + fraction) * 2.0**-31)
    _keep(state, held)


@inlined
def draw_exponentials(state: Array, values: Array, vectors: int) -> None:
    """float32 standard exponentials. Callers seek the smallest, so those are the precise ones.

    The array needs room for an even number of vectors.
    """
    draw_uniforms(state, values, vectors)
    for start in range(0, vectors * WIDTH, DOUBLE):
        u = load_double(values, start)
        rest = 1.0 - u
        lost_to_rounding = u - (1.0 - rest)
        store(values, start, lost_to_rounding - log(maximum(rest, 2.0**-26)))
