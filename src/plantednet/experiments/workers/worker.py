"""The inside of a worker process: it takes jobs from its sandbox, one at a time."""

import contextlib
import errno
import functools
import logging
import os
import shutil
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

from plantednet.errors import InputError, log
from plantednet.experiments.dependencies.hook import sitecustomize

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
