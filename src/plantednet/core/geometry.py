"""Distance in the hyperbolic plane."""

import numpy as np

from plantednet.runtime.arrays import Array


def distance(radius: Array, other_radius: Array, angle: Array) -> Array:
    """From sinh²(h/2) = sinh²((r − r')/2) + sinh r sinh r' sin²(Δθ/2).

    The usual cosine form cancels for close pairs. Logarithms keep large radii from overflowing.
    """
    with np.errstate(divide="ignore"):
        along = 2 * _log_sinh(np.abs(radius - other_radius) / 2)
        across = _log_sinh(radius) + _log_sinh(other_radius) + 2 * np.log(np.abs(np.sin(angle / 2)))
    log_sinh = np.logaddexp(along, across) / 2
    capped = np.minimum(log_sinh, 30.0)  # Beyond it, asinh(e^x) − x is constant in float64.
    return 2 * (np.arcsinh(np.exp(capped)) + np.maximum(log_sinh - 30.0, 0))  # type: ignore[no-any-return]


def _log_sinh(x: Array) -> Array:
    return x + np.log(-np.expm1(-2 * x) / 2)  # type: ignore[no-any-return]
