"""The machine's threads and memory."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from numbers import Integral
from typing import TypeVar

from plantednet.errors import InputError
from plantednet.runtime.interrupts import Background, abandon

T = TypeVar("T")
R = TypeVar("R")

MAX_NODES = 2**31 - 2**16


@cache
def _cpu_quota() -> int | None:
    """The cores' worth of time that a container or a batch system allows."""
    import proclimits

    cores = proclimits.get_cpu_limit()
    return None if cores is None else max(1, math.ceil(cores))


def resolve_threads(threads: int | None, name: str = "threads") -> int:
    if threads is None:
        affinity = getattr(os, "sched_getaffinity", None)
        cores = len(affinity(0)) if affinity else os.cpu_count() or 1
        return min(cores, _cpu_quota() or cores)
    if isinstance(threads, bool) or not isinstance(threads, Integral) or not 1 <= threads <= 1024:
        raise InputError(f"{name}={threads!r}: it must be a whole number from 1 to 1024.")
    return int(threads)


def thread_map(work: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """Map on threads. Ctrl-C waits for the calling thread's item, so callers keep them short."""
    jobs = list(items)
    if threads == 1 or len(jobs) <= 1:
        return [work(job) for job in jobs]
    waiting, results = deque(enumerate(jobs)), {}

    def drain() -> None:
        try:
            while True:
                try:
                    index, job = waiting.popleft()
                except IndexError:
                    return
                results[index] = work(job)
        finally:
            waiting.clear()  # After an error or Ctrl-C, the other threads stop too.

    # The caller works as well: waking it for each result would hold the others up.
    helpers = [Background(drain) for _ in range(min(threads, len(jobs)) - 1)]
    try:
        drain()
        for helper in helpers:
            helper.result()
    except Exception:
        for helper in helpers:
            helper.wait()
        raise
    finally:
        abandon(helpers)
    return [results[index] for index in range(len(jobs))]


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """Consecutive ranges of at most `size` that cover `total`."""
    return [(start, min(start + size, total)) for start in range(0, total, size)]


@cache
def _machine_memory() -> int:
    import proclimits
    import psutil

    budget = proclimits.get_memory_budget()
    return int(psutil.virtual_memory().total) if budget is None else budget.limit


def memory_bytes() -> int:
    """The least of the machine's memory, its cgroups' limits, and PLANTEDNET_MEMORY_LIMIT."""
    limit = os.environ.get("PLANTEDNET_MEMORY_LIMIT")
    if not limit:
        return _machine_memory()
    if not limit.isdecimal() or int(limit) == 0:
        raise InputError(f"PLANTEDNET_MEMORY_LIMIT={limit!r}: give a positive number of bytes.")
    return min(_machine_memory(), int(limit))


def require_memory(needed: float, what: str, remedy: str) -> None:
    if needed > 2**28 and needed > 0.9 * memory_bytes():
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and the limit here is "
            f"{memory_bytes() / 1e9:.1f} GB. {remedy}"
        )
