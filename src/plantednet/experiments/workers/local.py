"""Running jobs on this machine's processes, with no server and no port."""

import threading
from collections import deque
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing

from plantednet.experiments.workers.job import Finish, Job
from plantednet.experiments.workers.sandbox import Sandbox
from plantednet.runtime.interrupts import WAKE_SECONDS


def run_locally(
    groups: list[list[Job]], workers: int, timeout: float | None, finish: Finish
) -> None:
    """A worker keeps to one network's jobs. When no network is left, it helps another worker."""
    waiting = deque(deque(group) for group in groups)
    sandboxes = [Sandbox() for _ in range(min(workers, sum(map(len, groups))))]
    current = {sandbox: deque[Job]() for sandbox in sandboxes}
    turn = threading.Lock()

    def next_jobs(sandbox: Sandbox) -> list[Job]:
        with turn:
            if not current[sandbox]:
                current[sandbox] = waiting.popleft() if waiting else max(current.values(), key=len)
            left, taken = current[sandbox], list[Job]()
            while left and (not taken or taken[-1].is_brief):
                taken.append(left.popleft())
            return taken

    def work(sandbox: Sandbox) -> None:
        with closing(sandbox):
            while jobs := next_jobs(sandbox):
                for job in jobs:
                    finish(job, sandbox.run(job.work, timeout, job.watched))

    with ThreadPoolExecutor(max(1, len(sandboxes))) as pool:
        try:
            running = {pool.submit(work, sandbox) for sandbox in sandboxes}
            while running:
                done, running = wait(running, WAKE_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            for sandbox in sandboxes:
                sandbox.stop()
