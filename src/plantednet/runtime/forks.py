"""Polars waits for ever in a forked child if its parent had started Polars's threads."""

import contextlib
import os
import re
import sys
from pathlib import Path

from plantednet.errors import InputError

_THREADS = Path("/proc/self/task")
_POLARS_WORKER = re.compile(rb"polars-\d|async-executor")

_started_before_fork = False
_threads_are_lost = False


def require_unforked() -> None:
    """Fail at once where Polars would hang. Every public call that reaches Polars starts here."""
    if _threads_are_lost:
        raise InputError(
            "This process was forked after Polars had been used, and would hang in reading or "
            'writing. Start the workers afresh with multiprocessing.get_context("spawn").Pool(), '
            'or give ProcessPoolExecutor mp_context=multiprocessing.get_context("spawn").'
        )


def _polars_has_workers() -> bool:
    if not _THREADS.is_dir():  # Only Linux lists the threads' names.
        return True
    for thread in _THREADS.iterdir():
        with contextlib.suppress(OSError):  # A thread may end meanwhile.
            if _POLARS_WORKER.match((thread / "comm").read_bytes()):
                return True
    return False


def _before_fork() -> None:
    global _started_before_fork
    # Importing Polars starts no workers, and children may then use it freely.
    _started_before_fork = "polars" in sys.modules and _polars_has_workers()


def _in_child() -> None:
    global _threads_are_lost
    _threads_are_lost |= _started_before_fork


if sys.platform != "win32":
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
