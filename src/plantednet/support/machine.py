"""The machine's threads and memory."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import TypeVar

from plantednet.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

MAX_NODES = 2**31 - 2**16


def resolve_threads(threads: int | None, name: str = "threads") -> int:
    if threads is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if isinstance(threads, bool) or not isinstance(threads, Integral) or not 1 <= threads <= 1024:
        raise InputError(f"{name}={threads!r}: it must be a whole number from 1 to 1024.")
    return int(threads)


def thread_map(work: Callable[[T], R], items: Iterable[T], threads: int) -> list[R]:
    """Map on threads. Ctrl-C lands between items, so callers keep them short."""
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
    with ThreadPoolExecutor(threads - 1) as pool:
        helpers = [pool.submit(drain) for _ in range(min(threads, len(jobs)) - 1)]
        drain()
    for helper in helpers:
        helper.result()
    return [results[index] for index in range(len(jobs))]


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """Consecutive ranges of at most `size` that cover `total`."""
    return [(start, min(start + size, total)) for start in range(0, total, size)]


@cache
def memory_bytes() -> int:
    import psutil

    total = int(psutil.virtual_memory().total)
    container = Path("/sys/fs/cgroup/memory.max")
    limit = container.read_text().strip() if container.exists() else ""
    return min(total, int(limit)) if limit.isdigit() else total


def require_memory(needed: float, what: str, remedy: str) -> None:
    if needed > 2**28 and needed > 0.9 * memory_bytes():
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{memory_bytes() / 1e9:.1f} GB. {remedy}"
        )


def interruptible(call: Callable[..., R], *arguments: object, size: float) -> R:
    """Call a kernel that cannot be cut into parts. If it is large, Ctrl-C need not wait for it."""
    if size < 1e7:
        return call(*arguments)
    outcome: Future[R] = Future()

    def work() -> None:
        try:
            outcome.set_result(call(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return outcome.result()
