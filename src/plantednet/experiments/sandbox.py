"""A worker process that can hang or crash at the cost of one task.

Pools cannot end one task alone, or the programs that it started. So each worker is a process
group of its own, which is killed whole.
"""

import contextlib
import errno
import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from plantednet.errors import InputError, log

T = TypeVar("T")
Task = Callable[["Context"], dict[str, Any]]

_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")
_SERVE = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from plantednet.experiments.sandbox import serve; serve(int(sys.argv[1]), sys.argv[2])"
)
# Waits for its input to close, which it does even if the driver is killed outright.
_GUARD = """
import os, shutil, sys
sys.stdin.read()
try:
    os.killpg(int(sys.argv[1]), 9)
finally:
    shutil.rmtree(sys.argv[2], ignore_errors=True)
"""
_LOW_DISK = 2**16


class Context:
    """What a task sees of its worker."""

    def __init__(self, connection: Connection, scratch: Path) -> None:
        self._connection, self._scratch = connection, scratch
        self.has_timeout = False
        self._memory: dict[str, tuple[str, Any]] = {}

    def remember(self, slot: str, key: str, make: Callable[[], T]) -> T:
        """Keep one value for each slot, since tasks on the same network come in a row."""
        if slot not in self._memory or self._memory[slot][0] != key:
            self._memory.pop(slot, None)
            self._memory[slot] = key, make()
        return self._memory[slot][1]  # type: ignore[no-any-return]

    def empty_folder(self) -> Path:
        folder = self._scratch / "task"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    @contextlib.contextmanager
    def on_the_clock(self) -> Iterator[None]:
        """The timeout covers this block only."""
        self._tell_clock(running=True)
        try:
            yield
        finally:
            self._tell_clock(running=False)

    def _tell_clock(self, running: bool) -> None:
        if self.has_timeout:  # Otherwise waking the driver would only slow small tasks down.
            self._connection.send(running)


def serve(descriptor: int, scratch: str) -> None:
    log.setLevel(logging.ERROR)
    connection = Connection(descriptor)
    context = Context(connection, Path(scratch))
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            pickled = connection.recv_bytes()
            os.ftruncate(1, 0)
            try:
                task, context.has_timeout = cloudpickle.loads(pickled)
                record = {"status": "ok", **task(context)}
            except BaseException as error:
                record = {"status": "failed", "message": _describe(error)}
                record["disk_full"] = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            connection.send(record)


def _describe(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)[:500]
    frame = traceback.extract_tb(error.__traceback__)[-1]
    ours = Path(frame.filename).is_relative_to(Path(__file__).parent)
    place = "" if ours else f" ({Path(frame.filename).name}, line {frame.lineno})"
    return f"{type(error).__name__}: {str(error)[:500]}{place}"


class _Worker:
    def __init__(self) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="plantednet-"))
        self.connection, theirs = Pipe()
        with theirs, (self.scratch / "output").open("ab") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-uc", _SERVE, str(theirs.fileno()), str(self.scratch), *sys.path],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                env=dict.fromkeys(_ONE_THREAD, "1") | dict(os.environ),
                start_new_session=True,
            )
        self.guard = subprocess.Popen(
            [sys.executable, "-ISc", _GUARD, str(self.process.pid), str(self.scratch)],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def kill(self) -> None:
        import psutil

        if self.process.returncode is None:
            with contextlib.suppress(psutil.Error):  # These may have left the process group.
                for child in psutil.Process(self.process.pid).children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        child.kill()
            self.process.kill()

    def close(self) -> None:
        self.kill()
        self.guard.communicate()
        self.process.wait()
        self.connection.close()

    def last_output(self) -> str:
        with (self.scratch / "output").open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 400))
            words = file.read().decode(errors="replace").split()
        text = "".join(filter(str.isprintable, " ".join(words)))
        return f" Last output: {text}" if text else ""


class Sandbox:
    """Runs tasks one at a time, and starts a new worker after one is lost."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None
        self._stopped = False

    def run(self, task: Task, timeout: float | None = None) -> dict[str, Any]:
        """The task's record, with a `status` of ok, failed or timeout."""
        worker = self._worker = self._worker or _Worker()
        try:
            worker.connection.send_bytes(cloudpickle.dumps((task, bool(timeout))))
            record, lost = self._wait(worker, timeout), False
        except TimeoutError:
            message = f"no answer in {timeout:g} s."
            record, lost = {"status": "timeout", "message": message, "timeout": timeout}, True
        except (EOFError, ConnectionError):
            status = worker.process.wait()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            record, lost = {"status": "failed", "message": f"the process died ({cause})."}, True
        if record["status"] != "ok":
            # The method is not to blame for a full disk, so its row must not be stored as failed.
            if record.pop("disk_full", False) or shutil.disk_usage(worker.scratch).free < _LOW_DISK:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())
            record["message"] += worker.last_output()
        if lost:
            self.close()
        return record

    def _wait(self, worker: _Worker, timeout: float | None) -> dict[str, Any]:
        deadline = float("inf")
        while not self._stopped:
            if worker.connection.poll(max(0, min(0.2, deadline - time.monotonic()))):
                message = worker.connection.recv()
                if isinstance(message, dict):
                    return message
                deadline = time.monotonic() + timeout if message and timeout else float("inf")
            elif time.monotonic() >= deadline:
                raise TimeoutError
            elif worker.process.poll() is not None:  # A forked child may hold the pipe open.
                raise EOFError
        raise InterruptedError

    def stop(self) -> None:
        """From another thread: make `run` raise InterruptedError."""
        self._stopped = True

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None
