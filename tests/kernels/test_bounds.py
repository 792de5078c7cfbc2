"""Under NUMBA_BOUNDSCHECK, no vector access may reach outside its array."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from plantednet.kernels.jit import inlined
from plantednet.kernels.lanes import (
    append_true_lanes,
    gather,
    lane_numbers,
    load,
    load_double,
    prefetch,
    store,
)

SIZE = 64


def loads(array, spare, start):
    store(spare, 0, load(array, start))


def loads_double(array, spare, start):
    store(spare, 0, load_double(array, start))


def stores(array, spare, start):
    store(array, start, 1)


def stores_double(array, spare, start):
    store(array, start, load_double(spare, 0))


def gathers_by_these_indices(array, spare, start):
    store(spare, 0, gather(spare, array, start))


def gathers_these_values(array, spare, start):
    spare[15] = start
    store(spare, 0, gather(array, spare, 0))


def appends(array, spare, start):
    append_true_lanes(lane_numbers() < 9, 0, array, start)


@pytest.fixture
def compile_checked(monkeypatch):
    """As in a real kernel, the access is in an inlined part."""
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)

    def compile_(access):
        part = inlined(access)
        return numba.njit(lambda array, spare, start: part(array, spare, start))

    return compile_


def arrays():
    """The first is the middle of a larger one, so that an overrun that goes unseen does no harm."""
    return np.zeros(3 * SIZE, np.int32)[SIZE:-SIZE], np.zeros(SIZE, np.int32)


@pytest.mark.parametrize(
    ("access", "width"),
    [
        (loads, 16),
        (loads_double, 32),
        (stores, 16),
        (stores_double, 32),
        (gathers_by_these_indices, 16),
        (gathers_these_values, 1),
        (appends, 16),
    ],
)
def test_an_overrun_by_one_item_is_seen(access, width, compile_checked):
    checked = compile_checked(access)
    for start in 0, SIZE - width:
        checked(*arrays(), start)
    for start in -1, SIZE - width + 1:
        with pytest.raises(IndexError):
            checked(*arrays(), start)


def test_a_prefetch_may_point_anywhere(compile_checked):
    checked = compile_checked(lambda array, spare, start: prefetch(array, start))
    assert checked(*arrays(), 10 * SIZE) is None


SAMPLER = """
import itertools, numpy as np, plantednet as pn
from plantednet.models.hyperbolic.sampler import fast

settings = itertools.product((1, 2.5, 10, 32, 40, 300), (0, 1e-4, 0.5, 2), (2, 3), (0, 1e-6, 6))
for m, t, gamma, spread in settings:
    for n in int(m) + 2, int(m) + 17, 1000:
        pn.pso(n, m=m, gamma=gamma, temperature=t, angles=np.linspace(0, spread, n), seed=1)
for m, t in itertools.product((1, 10, 32), (0, 0.5, 2)):
    pn.npso(100_000, m=m, temperature=t, seed=1)
    list(pn.edge_chunks("npso", 5000, m=m, temperature=t, seed=1))
print("inside", flush=True)

def too_small(*arguments, whole=fast.workspace):
    tile, *rest = whole(*arguments)
    return tile._replace(shifts=tile.shifts[:-1]), *rest

fast.workspace = too_small
try:
    pn.pso(1000, temperature=0.5, seed=1)
except IndexError:
    print("overrun seen")
"""


@pytest.mark.slow
def test_the_sampler_stays_inside_its_arrays_and_would_be_caught_outside():
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    done = subprocess.run(
        [sys.executable, "-c", SAMPLER], env=checked, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["inside", "overrun seen"], done.stderr
