"""Dask distributed, which is optional."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from plantednet.errors import InputError, log
from plantednet.runtime.interrupts import Background, let_ctrl_c_end_waits

T = TypeVar("T")
R = TypeVar("R")

_TIDY_SECONDS = 0.4


def tidy_up(call: Callable[[], object]) -> None:
    """Send a last request, whose outcome does not matter. A stuck cluster must not hold us up."""
    Background(call).ended.wait(_TIDY_SECONDS)


@contextlib.contextmanager
def connected(client: Any) -> Iterator[Any]:
    """The given client or None as it is, or a client for a scheduler's address."""
    if not isinstance(client, str):
        yield client
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs Dask. Install plantednet with the extra [dask]."
        ) from None
    let_ctrl_c_end_waits()
    try:
        own = Client(client, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {client!r}: {error}") from None
    try:
        yield own
    finally:
        if isinstance(sys.exception(), KeyboardInterrupt):
            tidy_up(own.close)
        else:
            own.close()


def cluster_map(
    client: Any, function: Callable[..., R], calls: Iterator[tuple[T, tuple[Any, ...]]]
) -> Iterator[tuple[T, R]]:
    """Yield each call's tag and result as it finishes. Only some calls are in flight at a time."""
    from concurrent.futures import CancelledError

    from distributed import KilledWorker, as_completed

    let_ctrl_c_end_waits()
    threads = sum(client.nthreads().values())
    if threads == 0:
        log.warning("Waiting for the scheduler to have workers.")
    tags, sizes, finished = dict[Any, T](), dict[Any, int](), as_completed(loop=client.loop)

    def submit() -> None:
        """Enough for workers that join later, unless that would take much memory."""
        while len(tags) < 2 * threads + 2 or (len(tags) < 1000 and sum(sizes.values()) < 2**25):
            if (call := next(calls, None)) is None:
                return
            future = client.submit(function, *call[1], pure=False)
            tags[future] = call[0]
            sizes[future] = sum(len(item) for item in call[1] if isinstance(item, bytes))
            finished.add(future)

    try:
        submit()
        for future in finished:
            del sizes[future]
            yield tags.pop(future), future.result()
            submit()
    except (KilledWorker, CancelledError) as error:
        raise ConnectionError(
            f"The cluster lost the work; run it again to resume. {error}"
        ) from None
    finally:
        tidy_up(lambda: client.cancel(list(tags)))
