"""Long work that Ctrl-C can stop.

Python raises KeyboardInterrupt in the main thread, and only between its own instructions. So
compiled code that may run long goes to another thread, or to a child process if it holds the GIL,
while the main thread waits.
"""

import _thread
import contextlib
import ctypes
import os
import pickle
import select
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from typing import Generic, NoReturn, TypeVar

R = TypeVar("R")

WAKE_SECONDS = 0.1
"""The timeout for each wait. Once Polars is imported, Ctrl-C does not end a wait that has none."""
_CLEAN_UP_SECONDS = 0.3
_LONG_STEPS = 1e7


def let_ctrl_c_end_waits() -> None:
    """Undo what importing Polars does to every wait in the program, the user's included.

    Its signal handler tells the system to restart the wait, where Python's own ends it.
    """
    if os.name == "posix":
        signal.siginterrupt(signal.SIGINT, True)


def _repeat_lost_ctrl_c(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception raised in a callback from C, as LLVM makes while numba compiles."""
    if lost.exc_type is KeyboardInterrupt and not sys.is_finalizing():
        threading.Timer(WAKE_SECONDS, _thread.interrupt_main).start()
    else:
        _report_unraisable(lost)


_report_unraisable, sys.unraisablehook = sys.unraisablehook, _repeat_lost_ctrl_c


class Background(Generic[R]):
    """A call on a thread of its own, which does not hold up the program's exit."""

    def __init__(self, call: Callable[[], R]) -> None:
        self.ended = threading.Event()
        self._ending = threading.Lock()
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=[call], daemon=True)
        self._thread.start()

    def _run(self, call: Callable[[], R]) -> None:
        try:
            self._value = call()
        except BaseException as error:
            self._error = error
        with self._ending:
            self.ended.set()

    def wait(self) -> None:
        while not self.ended.wait(WAKE_SECONDS):
            pass

    def result(self) -> R:
        self.wait()
        if self._error is not None:
            raise self._error
        return self._value

    def cancel(self) -> None:
        """Make the call unwind when it next runs Python code."""
        with self._ending:  # The id of a thread that has ended may pass to another.
            if not self.ended.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(SystemExit)
                )


def abandon(calls: Iterable[Background[R]]) -> None:
    """Cancel the calls, and give them a moment to clean up."""
    calls, deadline = list(calls), time.monotonic() + _CLEAN_UP_SECONDS
    for call in calls:
        call.cancel()
    for call in calls:
        call.ended.wait(max(0, deadline - time.monotonic()))


def interruptible(call: Callable[..., R], *arguments: object, size: float) -> R:
    """Call code that releases the GIL. If it is large, Ctrl-C need not wait for it.

    `size` is roughly the number of steps that it takes.
    """
    if size < _LONG_STEPS or threading.current_thread() is not threading.main_thread():
        return call(*arguments)
    work = Background(lambda: call(*arguments))
    try:
        return work.result()
    finally:
        abandon([work])


def in_child_process(call: Callable[[], R]) -> R:
    """Call code that holds the GIL in a fork, which Ctrl-C kills. It must not use Polars."""
    reading, writing = os.pipe()
    with open(reading, "rb") as answers:
        try:
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                child = os.fork()  # Python warns if there are threads; the child needs none.
            if child == 0:
                answers.close()
                _answer(call, writing)
        finally:
            os.close(writing)
        try:
            watch = select.poll()
            watch.register(answers, select.POLLIN)
            while not watch.poll(1000 * WAKE_SECONDS):
                pass
            value, error = pickle.load(answers)
        except (EOFError, pickle.UnpicklingError):
            raise ChildProcessError(
                "The computation's process was killed. The usual cause is a lack of memory."
            ) from None
        finally:
            with contextlib.suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
    if error is not None:
        raise error
    return value  # type: ignore[no-any-return]


def _answer(call: Callable[[], R], pipe: int) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C means.
        try:
            answer = pickle.dumps((call(), None))
        except Exception as error:
            answer = pickle.dumps((None, error))
        with open(pipe, "wb") as parent:
            parent.write(answer)
    finally:
        os._exit(0)
