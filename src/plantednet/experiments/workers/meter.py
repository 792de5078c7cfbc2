"""A method's own time and memory: without its imports, numba's compiling, or our own work."""

import contextlib
import ctypes
import importlib
import re
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numba.core import event

_STATUS = Path("/proc/self/status")
_RESET = Path("/proc/self/clear_refs")
_MEMORY = re.compile(rb"VmHWM:\s*(\d+).*?VmRSS:\s*(\d+)", re.DOTALL)
_PAGE = 4096
_release_freed_memory = (
    getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
)


def _peak_and_present() -> tuple[int, int]:
    peak, present = _MEMORY.findall(_STATUS.read_bytes())[0]
    return 1024 * int(peak), 1024 * int(present)


class Meter(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self.seconds = 0.0
        self.peak_bytes: int | None = _PAGE
        """Above what the process held before. None where the system does not tell."""
        self._pauses, self._held, self._base = 0, 0, 0

    def _start(self) -> None:
        try:
            _RESET.write_bytes(b"5")
            self._base = _peak_and_present()[1]
        except (OSError, IndexError):
            self.peak_bytes = None
        self.seconds -= time.perf_counter()

    def _stop(self) -> None:
        self.seconds += time.perf_counter()
        if self.peak_bytes is not None:
            peak, present = _peak_and_present()
            self.peak_bytes = max(self.peak_bytes, self._held + peak - self._base)
            self._held += present - self._base

    def on_start(self, _: Any = None) -> None:
        """A pause begins. On another thread it would overlap the method's work."""
        if threading.current_thread() is threading.main_thread():
            self._pauses += 1
            if self._pauses == 1:
                self._stop()

    def on_end(self, _: Any = None) -> None:
        if threading.current_thread() is threading.main_thread():
            self._pauses -= 1
            if self._pauses == 0:
                self._start()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self.on_start()
        try:
            yield
        finally:
            self.on_end()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        if _release_freed_memory:  # Or the method could reuse it unseen.
            _release_freed_memory(0)
        # Every import of a module that is not yet loaded goes through this one function.
        machinery: Any = importlib._bootstrap
        load = machinery._find_and_load
        machinery._find_and_load = self.paused()(load)
        try:
            with event.install_listener("numba:compiler_lock", self):
                self._start()
                yield
                self._stop()
        finally:
            machinery._find_and_load = load
