"""Elementary functions on float32 lanes, good to a few units in the last place."""

import math

import numpy as np

from plantednet.kernels.jit import inlined
from plantednet.kernels.lanes import Lanes, absolute, convert, fma, maximum, minimum, view

LN2 = math.log(2)
_ROOT_HALF_BITS = 0x3F3504F3
_ROUNDER = 1.5 * 2**23  # Adding it leaves the nearest integer in a float32's low bits.


@inlined
def log(x: Lanes) -> Lanes:
    """ln x for x ≥ 0. Zero gives about -88, not -inf."""
    shifted = view(x, np.int32) + (0x3F800000 - _ROOT_HALF_BITS)
    exponent = convert((shifted >> 23) - 127, np.float32)
    mantissa = view((shifted & 0x7FFFFF) + _ROOT_HALF_BITS, np.float32)
    z = (mantissa - 1.0) / (mantissa + 1.0)
    zz = z * z
    return fma(z, fma(zz, fma(zz, fma(zz, 2 / 7, 2 / 5), 2 / 3), 2.0), exponent * LN2)


@inlined
def exp(x: Lanes) -> Lanes:
    """e^x, with x held to ±80 so that the result is an ordinary positive number."""
    x = minimum(maximum(x, -80.0), 80.0)
    rounded = fma(x, 1 / LN2, _ROUNDER)
    twos = rounded - _ROUNDER
    r = fma(twos, 0.693359375 - LN2, fma(twos, -0.693359375, x))
    rr = r * r  # Pairing the terms shortens the chain of steps that wait for each other.
    tail = fma(rr, 1 / 720, fma(r, 1 / 120, 1 / 24))
    series = fma(rr, fma(rr, tail, fma(r, 1 / 6, 0.5)), 1.0 + r)
    return view(view(series, np.int32) + (view(rounded, np.int32) << 23), np.float32)


@inlined
def separation(a: Lanes, b: Lanes) -> Lanes:
    """The angle between directions, in float64 because close angles cancel."""
    difference = absolute(a - b)
    return minimum(difference, 2 * math.pi - difference)


@inlined
def half_sine(x: Lanes) -> Lanes:
    """sin(x / 2) for x in [0, π]."""
    xx = x * x
    quartic = xx * xx
    tail = fma(quartic, -1 / 39916800 / 2**11, fma(xx, 1 / 362880 / 2**9, -1 / 5040 / 2**7))
    return fma(x * xx, fma(quartic, tail, fma(xx, 1 / 120 / 2**5, -1 / 6 / 2**3)), x * 0.5)
