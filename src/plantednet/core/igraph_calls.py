"""Calling igraph, which holds the GIL and has one random generator for the whole process."""

import math
import os
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from plantednet.runtime.interrupts import in_child_process, interruptible

R = TypeVar("R")

_SHORT_VISITS = 30_000
_TURN = threading.Lock()


def _renew_turn() -> None:
    """A fork has none of the threads that could release the lock."""
    global _TURN
    _TURN = threading.Lock()


if hasattr(os, "fork"):
    os.register_at_fork(after_in_child=_renew_turn)


def shielded(call: Callable[[], R], visits: float) -> R:
    """Call igraph where Ctrl-C cannot reach it, and stop waiting for it on Ctrl-C.

    Walktrap and label propagation ignore the signal, and Leiden aborts the whole process on it.
    `visits` is the number of nodes and edges, times the passes over them.
    """
    import igraph  # noqa: F401  Once, and not in each child.

    if visits > _SHORT_VISITS and hasattr(os, "fork"):
        return in_child_process(call)
    return interruptible(call, size=math.inf)


@contextmanager
def seeded_igraph(seed: int) -> Iterator[None]:
    import igraph

    with _TURN:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)  # igraph's own default
