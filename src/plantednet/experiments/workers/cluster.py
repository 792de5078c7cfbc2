"""Running jobs on Dask. Each of its threads hands them to a sandbox, as a local run does.

Dask alone could neither time a job out nor survive one that crashes.
"""

import contextlib
import functools
import io
import itertools
import secrets
from collections import defaultdict
from typing import Any

import cloudpickle

from plantednet import __version__
from plantednet.errors import InputError
from plantednet.experiments.blobs import Blob
from plantednet.experiments.workers.job import Finish, Job
from plantednet.experiments.workers.limits import MemoryLimit
from plantednet.experiments.workers.sandbox import Sandbox
from plantednet.runtime.cluster import cluster_map

# On a Dask worker, by run.
_idle: dict[str, list[Sandbox]] = defaultdict(list)
_busy: dict[str, set[Sandbox]] = defaultdict(set)


@functools.cache
def _memory_limit(worker: Any) -> MemoryLimit | None:
    """Dask's own accounting leaves out the processes that a job starts."""
    limit = worker.memory_manager.memory_limit
    return MemoryLimit(limit) if limit else None


def _run_job(run: str, version: str, pickled: bytes, timeout: float | None) -> dict[str, Any]:
    from distributed import get_worker

    if version != __version__:
        raise InputError(f"A worker has plantednet {__version__}. Install {version} there.")
    try:
        sandbox = _idle[run].pop()
    except IndexError:
        sandbox = Sandbox(_memory_limit(get_worker()))
    _busy[run].add(sandbox)
    try:
        work, watched = cloudpickle.loads(pickled)
        record = sandbox.run(work, timeout, watched)
    except BaseException:
        sandbox.close()
        raise
    finally:
        _busy[run].discard(sandbox)
    _idle[run].append(sandbox)
    return record


def _end_run(run: str) -> None:
    for sandbox in list(_busy.pop(run, ())):
        sandbox.stop()
    for sandbox in _idle.pop(run, ()):
        sandbox.close()


class _Inlining(cloudpickle.Pickler):  # type: ignore[misc]
    """Workers may have no disk in common with the results folder."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Blob):
            return Blob, (value.path, value.offset, value.length, value.hash, value.read())
        return super().reducer_override(value)


def _pickled(job: Job) -> bytes:
    _Inlining(buffer := io.BytesIO()).dump((job.work, job.watched))
    return buffer.getvalue()


def run_on_cluster(
    groups: list[list[Job]], client: Any, timeout: float | None, finish: Finish
) -> None:
    run = secrets.token_hex(8)
    jobs = itertools.chain.from_iterable(groups)
    calls = ((job, (run, __version__, _pickled(job), timeout)) for job in jobs)
    try:
        for job, record in cluster_map(client, _run_job, calls):
            finish(job, record)
    finally:
        with contextlib.suppress(OSError):
            client.run(_end_run, run, on_error="ignore")
