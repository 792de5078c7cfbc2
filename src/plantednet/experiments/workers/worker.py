"""The inside of a worker process: it takes jobs from its sandbox, one at a time."""

import contextlib
import errno
import functools
import logging
import marshal
import os
import shutil
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import cloudpickle

from plantednet.errors import InputError, log
from plantednet.experiments.dependencies.hook import sitecustomize
from plantednet.experiments.workers import launcher

T = TypeVar("T")
Record = dict[str, Any]
Work = Callable[["Context"], Record]

TRACE = "trace"
INPUT = "edges.tsv"


class Context:
    """What a job sees of its worker."""

    def __init__(self, connection: Connection, scratch: Path) -> None:
        self._connection, self._scratch = connection, scratch
        self.has_timeout = False
        self._memory: dict[str, tuple[str, Any]] = {}

    def remember(self, slot: str, key: str, make: Callable[[], T]) -> T:
        """Keep one value for each slot, since jobs on the same network come in a row."""
        if slot not in self._memory or self._memory[slot][0] != key:
            self._memory.pop(slot, None)
            self._memory[slot] = key, make()
        return self._memory[slot][1]  # type: ignore[no-any-return]

    def forget(self) -> None:
        """Make room for another network."""
        self._memory.clear()

    @functools.cached_property
    def _launcher(self) -> tuple[BinaryIO, BinaryIO, subprocess.Popen[bytes]]:
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        theirs = their_input, their_output
        line = [sys.executable, "-IS", launcher.__file__, *map(str, theirs)]
        process = subprocess.Popen(line, pass_fds=theirs)
        for descriptor in theirs:
            os.close(descriptor)
        return os.fdopen(requests, "wb", buffering=0), os.fdopen(replies, "rb"), process

    def launch(self, arguments: list[str], folder: Path) -> tuple[float, int]:
        """Run a program to its end, and return its seconds and its peak bytes."""
        requests, replies, _ = self._launcher
        with self.on_the_clock():
            try:
                marshal.dump((arguments, str(folder)), requests)
                reply = marshal.load(replies)
            except (EOFError, BrokenPipeError):
                del self._launcher
                raise RuntimeError("the command's parent process was killed") from None
        if isinstance(reply, str):
            raise RuntimeError(f"the command could not start: {reply}")
        status, seconds, peak = reply
        if status:
            raise RuntimeError(f"the command ended with status {status}")
        return seconds, peak

    def empty_folder(self) -> Path:
        folder = self._scratch / "job"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return folder

    @functools.cached_property
    def _tracer(self) -> sitecustomize.Tracer:
        return sitecustomize.Tracer(str(self._scratch / TRACE))

    @contextlib.contextmanager
    def traced(self) -> Iterator[None]:
        """The row depends on whatever this process loads within the block."""
        self._tracer.seen.clear()
        self._tracer.active = True
        try:
            yield
        finally:
            self._tracer.active = False

    @contextlib.contextmanager
    def on_the_clock(self) -> Iterator[None]:
        """The timeout covers this block only."""
        self._tell_clock(running=True)
        try:
            yield
        finally:
            self._tell_clock(running=False)

    def _tell_clock(self, running: bool) -> None:
        if self.has_timeout:  # Otherwise waking the driver would only slow small jobs down.
            self._connection.send(running)


def serve(descriptor: int, scratch: str) -> None:
    log.setLevel(logging.ERROR)
    # Any Python that a method starts from here logs what it loads.
    search = os.path.dirname(sitecustomize.__file__), os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    os.environ[sitecustomize.LOG_VARIABLE] = os.path.join(scratch, TRACE)
    connection = Connection(descriptor)
    context = Context(connection, Path(scratch))
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            pickled = connection.recv_bytes()
            try:
                work, context.has_timeout = cloudpickle.loads(pickled)
                record = {"status": "ok", **work(context)}
            except BaseException as error:
                record = {"status": "failed", "message": _describe(error)}
                record["disk_full"] = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            connection.send(record)


def _describe(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)[:500]
    frame = traceback.extract_tb(error.__traceback__)[-1]
    ours = Path(frame.filename).is_relative_to(Path(__file__).parents[1])
    place = "" if ours else f" ({Path(frame.filename).name}, line {frame.lineno})"
    return f"{type(error).__name__}: {str(error)[:500]}{place}"
