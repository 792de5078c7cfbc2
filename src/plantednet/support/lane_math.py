"""Elementary functions on float32 lanes, good to a few units in the last place."""

import math

import numpy as np

from plantednet.support.jit import step
from plantednet.support.lanes import Lanes, absolute, convert, greater, lesser, view

LN2 = math.log(2)
_ROOT_HALF_BITS = 0x3F3504F3
_ROUNDER = 1.5 * 2**23  # Adding it leaves the nearest integer in a float32's low bits.


@step
def log(x: Lanes) -> Lanes:
    """ln x for x ≥ 0. Zero gives about -88, not -inf."""
    shifted = view(x, np.int32) + (0x3F800000 - _ROOT_HALF_BITS)
    exponent = convert((shifted >> 23) - 127, np.float32)
    mantissa = view((shifted & 0x7FFFFF) + _ROOT_HALF_BITS, np.float32)
    z = (mantissa - 1.0) / (mantissa + 1.0)
    zz = z * z
    return exponent * LN2 + (z + z + (z * zz) * (2 / 3 + zz * (2 / 5 + zz * (2 / 7))))


@step
def rough_log(x: Lanes) -> Lanes:
    """At most 0.06 under ln x, and far quicker."""
    return convert(view(x, np.int32) - 0x3F800000, np.float32) * (LN2 / 2**23)


@step
def exp(x: Lanes) -> Lanes:
    """e^x, with x held to ±80 so that the result is an ordinary positive number."""
    x = lesser(greater(x, -80.0), 80.0)
    rounded = x * (1 / LN2) + _ROUNDER
    twos = rounded - _ROUNDER
    r = x - twos * 0.693359375 + twos * (0.693359375 - LN2)
    rr = r * r  # Pairing the terms shortens the chain of steps that wait for each other.
    series = 1.0 + r + rr * (0.5 + r * (1 / 6) + rr * (1 / 24 + r * (1 / 120) + rr * (1 / 720)))
    return view(view(series, np.int32) + (view(rounded, np.int32) << 23), np.float32)


@step
def separation(a: Lanes, b: Lanes) -> Lanes:
    """The angle between directions, in float64 because close angles cancel."""
    difference = absolute(a - b)
    return lesser(difference, 2 * math.pi - difference)


@step
def half_sine(angle: Lanes) -> Lanes:
    """sin(angle / 2) for float64 angles in [0, π]."""
    x = convert(angle, np.float32) * 0.5
    xx = x * x
    quartic = xx * xx
    tail = -1 / 5040 + xx * (1 / 362880) + quartic * (-1 / 39916800)
    return x + (x * xx) * (-1 / 6 + xx * (1 / 120) + quartic * tail)
