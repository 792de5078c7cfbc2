"""A worker process that can hang or crash at the cost of one job.

Pools cannot end one job alone, or the programs that it started. So each worker is a process
group of its own, which is killed whole.
"""

import contextlib
import errno
import math
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any

import cloudpickle
import psutil

from plantednet.experiments.dependencies.watch import Watch, Watched
from plantednet.experiments.workers import limits
from plantednet.experiments.workers.limits import MemoryLimit, OverLimitError
from plantednet.experiments.workers.worker import TRACE, Work

_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")
_SERVE = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from plantednet.experiments.workers.worker import serve; serve(int(sys.argv[1]), sys.argv[2])"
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
_CHECK_SECONDS = 0.1


class _Worker:
    def __init__(self, memory: MemoryLimit | None) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="plantednet-")).resolve()
        self.watch = Watch(self.scratch / TRACE)
        self.tenant, self.printed, self._tail = "", 0, b""
        self.programs_peak: int | None = None
        """The most bytes that a user's method was seen to hold in further processes."""
        environment = dict.fromkeys(_ONE_THREAD, "1") | dict(os.environ)
        environment["TMPDIR"] = str(self.scratch)  # A method's temporary files end with it.
        if memory:
            environment["PLANTEDNET_MEMORY_LIMIT"] = str(memory.limit)
        # Output goes through a pipe, so no amount of it can fill a disk.
        self.output, self._output_end = os.pipe()
        os.set_blocking(self.output, False)
        self.connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-uc", _SERVE, str(theirs.fileno()), str(self.scratch), *sys.path],
                stdin=subprocess.DEVNULL,
                stdout=self._output_end,
                stderr=self._output_end,
                pass_fds=[theirs.fileno()],
                env=environment,
                start_new_session=True,
            )
        self.guard = subprocess.Popen(
            [sys.executable, "-ISc", _GUARD, str(self.process.pid), str(self.scratch)],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.events = select.poll()
        self.events.register(self.output, select.POLLIN)
        self.events.register(self.connection, select.POLLIN)

    def kill(self) -> None:
        if self.process.returncode is None:
            for process in limits.process_tree(self.process.pid):  # Some may have left the group.
                with contextlib.suppress(psutil.Error):
                    process.kill()

    def close(self) -> None:
        self.kill()
        self.guard.communicate()
        self.process.wait()
        self.connection.close()
        os.close(self.output)
        os.close(self._output_end)

    def with_programs(self, own_mb: float, is_command: bool) -> float | None:
        """A command's own peak is that of its largest process, and a function's is the worker's."""
        sampled = (self.programs_peak or 0) / 1e6
        if is_command:
            return max(own_mb, sampled)
        return None if self.watch.started_programs and not sampled else own_mb + sampled

    def read_output(self) -> None:
        with contextlib.suppress(BlockingIOError):
            chunk = os.read(self.output, 2**20)
            self.printed += len(chunk)
            self._tail = (self._tail + chunk[-400:])[-400:]

    def take_output(self) -> str:
        """The end of what was printed since the last call."""
        self.read_output()
        words = self._tail.decode(errors="replace").split()
        self.printed, self._tail = 0, b""
        text = "".join(filter(str.isprintable, " ".join(words)))
        return f" Last output: {text}" if text else ""


class Sandbox:
    """Runs jobs one at a time, and starts a new worker after one is lost."""

    def __init__(self, memory: MemoryLimit | None = None) -> None:
        self._memory = memory
        self._worker: _Worker | None = None
        self._stopped = False

    def run(
        self, work: Work, timeout: float | None = None, watched: Watched | None = None
    ) -> dict[str, Any]:
        """The job's record, with a `status` of ok, failed or timeout.

        If it runs a user's method, which `watched` describes, the record has a `manifest`.
        """
        worker = self._worker_for(watched.tenant if watched else "")
        worker.watch.begin(watched)
        worker.programs_peak = 0 if watched else None
        record, is_lost = self._attempt(worker, work, timeout)
        if is_lost:
            worker.kill()
        output = worker.take_output()
        if record["status"] != "ok":
            record["message"] += output
        if watched:
            record["manifest"] = worker.watch.manifest(watched)
            if record.get("peak_mb"):
                record["peak_mb"] = worker.with_programs(record["peak_mb"], bool(watched.command))
        if is_lost:
            self.close()
        return record

    def _worker_for(self, tenant: str) -> _Worker:
        if tenant and self._worker and self._worker.tenant not in ("", tenant):
            self.close()
        self._worker = self._worker or _Worker(self._memory)
        self._worker.tenant = tenant or self._worker.tenant
        return self._worker

    def _attempt(
        self, worker: _Worker, work: Work, timeout: float | None
    ) -> tuple[dict[str, Any], bool]:
        """The record, and whether the worker is unfit for another job."""
        try:
            record, is_lost = self._exchange(worker, work, timeout)
            if record["status"] != "ok":
                limits.check_disk(worker.scratch)
        except OverLimitError as error:
            return {"status": "failed", "message": str(error)}, True
        # The method is not to blame for this full disk, so its row must not be stored as failed.
        if record["status"] != "ok" and (
            record.pop("disk_full", False) or shutil.disk_usage(worker.scratch).free < _LOW_DISK
        ):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())
        return record, is_lost

    def _exchange(
        self, worker: _Worker, work: Work, timeout: float | None
    ) -> tuple[dict[str, Any], bool]:
        try:
            worker.connection.send_bytes(cloudpickle.dumps((work, bool(timeout))))
            return self._wait(worker, timeout), False
        except TimeoutError:
            message = f"no answer in {timeout:g} s."
            return {"status": "timeout", "message": message, "timeout": timeout}, True
        except (EOFError, ConnectionError):
            status = worker.process.wait()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return {"status": "failed", "message": f"the process died ({cause})."}, True

    def _wait(self, worker: _Worker, timeout: float | None) -> dict[str, Any]:
        deadline, next_check = math.inf, time.monotonic() + _CHECK_SECONDS
        while not self._stopped:
            seconds = max(0, min(deadline, next_check) - time.monotonic())
            ready = dict(worker.events.poll(1000 * seconds))
            if worker.output in ready:
                worker.read_output()
            if worker.connection.fileno() in ready:
                message = worker.connection.recv()
                if isinstance(message, dict):
                    return message
                deadline = time.monotonic() + timeout if message and timeout else math.inf
            elif time.monotonic() >= deadline:
                raise TimeoutError
            elif time.monotonic() >= next_check:
                self._check(worker)
                next_check = time.monotonic() + _CHECK_SECONDS
        raise InterruptedError

    def _check(self, worker: _Worker) -> None:
        if worker.process.poll() is not None and not worker.connection.poll():
            raise EOFError  # A forked child may hold the pipe open.
        if worker.printed > limits.MOST_OUTPUT:
            raise OverLimitError(f"it printed more than {limits.MOST_OUTPUT / 1e6:.0f} MB.")
        limits.check_disk(worker.scratch)
        if worker.programs_peak is not None:
            now = limits.programs_memory(worker.process.pid)
            worker.programs_peak = max(worker.programs_peak, now)
        if self._memory:
            self._memory.check(worker.process.pid)

    def stop(self) -> None:
        """From another thread: make `run` raise InterruptedError."""
        self._stopped = True

    def close(self) -> None:
        if self._worker:
            if self._memory:
                self._memory.release(self._worker.process.pid)
            self._worker.close()
            self._worker = None
