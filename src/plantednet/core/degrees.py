"""Which degree sequences belong to simple graphs."""

import numpy as np

from plantednet.runtime.arrays import Array


def erdos_gallai_surplus(degrees: Array) -> Array:
    """For each r that matters, the stubs of the r largest nodes minus all that they could use."""
    falling = np.sort(degrees)[::-1]
    ranks = int(np.count_nonzero(falling > np.arange(len(falling))))
    reaching = len(degrees) - np.cumsum(np.bincount(degrees))[:ranks]
    return np.cumsum(falling[:ranks] + 1 - reaching)


def is_graphical(degrees: Array) -> bool:
    """For degrees with an even sum."""
    if degrees.max() * (degrees.max() + 1) <= degrees.sum():
        return True
    return bool((erdos_gallai_surplus(degrees) <= 0).all())
