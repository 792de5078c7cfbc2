"""Array types, and array steps that several packages need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def run_starts(ordered: Array) -> Array:
    """A mask of the first of each run of equal values."""
    mask = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=mask[1:])
    return mask


def distinct(values: Array) -> Array:
    """Sorted distinct values. On large integer arrays `np.unique` is many times slower."""
    ordered = np.sort(values, axis=None)
    return ordered[run_starts(ordered)]


def offsets(counts: Array) -> Array:
    """Where each group starts when groups of these sizes are laid end to end, then the total."""
    starts = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, dtype=np.int64, out=starts[1:])
    return starts
