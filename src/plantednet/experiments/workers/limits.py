"""What one row may take of the memory and the disk, before it is ended for the others' sake."""

import contextlib
import os
import shutil
from pathlib import Path

import psutil

from plantednet.experiments.workers import launcher
from plantednet.experiments.workers.worker import INPUT

MOST_OUTPUT = 10**8


class OverLimitError(Exception):
    """Its text becomes the row's message."""


def process_tree(pid: int) -> list[psutil.Process]:
    try:
        root = psutil.Process(pid)
        return [*root.children(recursive=True), root]
    except psutil.Error:
        return []


def _memory(processes: list[psutil.Process], shared_once: bool) -> int:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            facts = process.memory_full_info() if shared_once else process.memory_info()
            total += getattr(facts, "pss", facts.rss)
    return total


def programs_memory(pid: int) -> int:
    """The bytes that are now held by the programs which a worker's method has started."""
    total = 0
    for process in process_tree(pid)[:-1]:
        with contextlib.suppress(psutil.Error):
            if (line := process.cmdline()) == psutil.Process(process.ppid()).cmdline():
                total += process.memory_full_info().uss  # A fork shares the rest with its parent.
            elif launcher.__file__ not in line:
                total += process.memory_info().rss
    return total


class MemoryLimit:
    """Shared by the sandboxes of one Dask worker. Above it, the largest of them loses its row."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._used: dict[int, int] = {}

    def check(self, pid: int) -> None:
        processes = process_tree(pid)
        # Forked processes share pages. Counting each page once is slow, so it only confirms.
        for shared_once in False, True:
            self._used[pid] = own = _memory(processes, shared_once)
            used = list(self._used.values())
            if sum(used) <= self.limit or own < max(used):
                return
        raise OverLimitError(
            f"it took {own / 1e9:.2f} GB of memory, and its Dask worker's limit is "
            f"{self.limit / 1e9:.2f} GB for all of its threads."
        )

    def release(self, pid: int) -> None:
        self._used.pop(pid, None)


def check_disk(scratch: Path) -> None:
    """A method may not write more temporary files than it leaves room for."""
    written = 0
    for folder, _, files in os.walk(scratch):
        for name in set(files) - {INPUT}:
            with contextlib.suppress(OSError):
                written += 512 * os.lstat(os.path.join(folder, name)).st_blocks
    if written > max(2**20, shutil.disk_usage(scratch).free):
        raise OverLimitError(f"it was filling the disk, with {written / 1e6:,.0f} MB of files.")
