import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from scipy import stats

from plantednet.kernels.lane_draws import draw_exponentials, draw_words, seed_lanes
from plantednet.kernels.lane_math import exp, log
from plantednet.kernels.lanes import append_true_lanes, load, store
from plantednet.models.hyperbolic.sampler.tile import sine_between


@numba.njit
def sine_from_zero(angles):
    return sine_between(angles, 0.0)


@pytest.mark.parametrize(
    ("function", "twin", "inputs", "absolute"),
    [
        (log, np.log, np.geomspace(1e-30, 1e30, 2**16, dtype=np.float32), 0),
        (log, np.log, np.linspace(0.5, 2, 2**16, dtype=np.float32), 1e-9),
        (exp, np.exp, np.linspace(-80, 80, 2**16, dtype=np.float32), 0),
        (sine_from_zero, lambda x: np.sin(x / 2), np.geomspace(1e-18, np.pi, 2**16), 0),
    ],
)
def test_functions_are_good_to_single_precision(function, twin, inputs, absolute):
    @numba.njit
    def apply(values, results):
        for start in range(0, len(values), 16):
            store(results, start, function(load(values, start)))

    results = np.empty(len(inputs), np.float32)
    apply(inputs, results)
    assert np.allclose(results, twin(inputs.astype(float)), rtol=4e-7, atol=absolute)


def test_every_mask_is_listed():
    @numba.njit
    def listed(flags, places):
        length = 0
        for start in range(0, len(flags), 16):
            length = append_true_lanes(load(flags, start) > 0, start, places, length)
        return length

    flags = (np.arange(2**16)[:, None] >> np.arange(16) & 1).astype(np.int32).ravel()
    places = np.empty(len(flags), np.int32)
    assert np.array_equal(places[: listed(flags, places)], np.flatnonzero(flags))


def drawn(function, values):
    """Fill the values in two calls, and return the state that they began from."""

    @numba.njit
    def fill(state, first_state):
        seed_lanes(state, np.uint64(1))
        first_state[:] = state

    @numba.njit
    def draw(state, part):
        function(state, part, len(part) // 16)

    state, first_state = np.empty((2, 64), np.int32)
    fill(state, first_state)
    for part in np.split(values, 2):
        draw(state, part)
    return first_state


def test_each_lane_is_an_sfc32_generator():
    words = np.empty(100 * 16, np.int32)
    a, b, c, counter = drawn(draw_words, words).view(np.uint32).reshape(4, 16)
    for row in words.view(np.uint32).reshape(-1, 16):
        assert np.array_equal(row, a + b + counter)
        a, b, c, counter = b ^ b >> 9, c * 9, (c << 21 | c >> 11) + row, counter + 1


def test_small_exponentials_are_as_fine_as_large_ones():
    values = np.empty(2**23, np.float32)
    drawn(draw_exponentials, values)
    cuts = np.r_[0, np.geomspace(1e-5, 12, 40), np.inf]
    expected = np.diff(stats.expon.cdf(cuts)) * len(values)
    assert stats.chisquare(np.histogram(values, cuts)[0], expected).pvalue > 1e-6
    # One word alone would put them all midway between multiples of 2^-31.
    assert stats.kstest(values[values < 1e-5] * 2.0**31 % 1, "uniform").pvalue > 1e-6


@pytest.mark.slow
def test_a_processor_without_wide_vectors_gives_the_same_networks(tmp_path):
    program = (
        "import hashlib, plantednet as pn\n"
        "for t in 0, 0.1, 0.7, 2:\n"
        "    print(hashlib.sha1(pn.npso(20_000, temperature=t, seed=1).edges).hexdigest())"
    )
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    here, there = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | settings)
        for settings in ({}, plain)
    )
    assert here == there
