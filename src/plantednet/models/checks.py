"""Checks of a model's options that an annotation cannot state."""

from typing import Any

import numpy as np

from plantednet.errors import InputError
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import MAX_NODES, require_memory


def numbers(
    name: str, values: Any, *, length: int | None = None, low: float = -np.inf, high: float = np.inf
) -> Array:
    """A checked array of finite numbers."""
    try:
        array = np.array(values, float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != 1 or len(array) == 0:
        raise InputError(f"{name}={values!r:.60}: it must be a list of numbers.")
    if length is not None and len(array) != length:
        raise InputError(f"{name} has {len(array)} values. Give {length}.")
    bad = ~np.isfinite(array) | (array < low)
    if bad.any():
        bound = "" if low == -np.inf else f" and at least {low:g}"
        raise InputError(f"{name} holds {array[bad][0]:g}. Every value must be finite{bound}.")
    if array.max() > high:
        raise InputError(f"{name} holds {array.max():g}. Every value must be at most {high:g}.")
    return array


def whole_numbers(name: str, values: Any, *, length: int | None = None, low: int = 0) -> Array:
    array = numbers(name, values, length=length, low=low)
    bad = (array != np.floor(array)) | (array > MAX_NODES)
    if bad.any():
        raise InputError(f"{name} holds {array[bad][0]:g}. It takes whole numbers below 2**31.")
    return array.astype(np.int64)


def refuse_unused(context: str, **options: Any) -> None:
    """An option that would have no effect is an error, not something to ignore."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name} has no effect with {context}. Leave it out.")


def required_size(n: int | None) -> int:
    """The number of nodes, where no other option fixes it."""
    if n is None:
        raise InputError("n is required.")
    require_memory(200.0 * n, f"A network with n={n}", "Ask for fewer nodes.")
    return n
