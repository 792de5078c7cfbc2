"""Timing and peak memory, each case in a process of its own."""

import os
import platform
import resource
import subprocess
import sys
import time

import cloudpickle
import numpy as np

_CHILD = """
import logging, os, pickle, sys
logging.disable(logging.WARNING)
answer, sys.path[:] = os.fdopen(os.dup(1), "wb"), sys.argv[1:]
os.dup2(2, 1)
pickle.dump(pickle.load(sys.stdin.buffer)(), answer)
answer.flush()
"""
_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")


def best_of(call, seconds=2.0, most=7, before=lambda: None):
    """The least time of several calls. A call that takes over `seconds` is made once."""
    times = []
    while len(times) < most and sum(times) < seconds:
        before()
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_gb():
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e9
    # Linux carries ru_maxrss over from the parent process, but not VmHWM.
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024e-9


def reset_peak():
    """So that making a case's input does not count, except for what stays in memory."""
    if sys.platform == "linux":
        with open("/proc/self/clear_refs", "w") as file:
            file.write("5")


def isolated(function, threads=1):
    """Call a function in a new process, with the libraries held to so many threads."""
    done = subprocess.run(
        [sys.executable, "-c", _CHILD, *sys.path],
        input=cloudpickle.dumps(function),
        stdout=subprocess.PIPE,
        env=os.environ | dict.fromkeys(_POOLS, str(threads)),
        check=True,
    )
    return cloudpickle.loads(done.stdout)


def touch_memory(gb):
    """A virtual machine may hand idle memory back to its host, and pay dearly to get it again.

    That would fall on large inputs only, and by chance, so memory is touched before each call.
    """
    np.ones(int(gb * 1e9), np.uint8)
    reset_peak()


def seconds_and_gb(call, warm_up=None, threads=1, gb=0.6):
    def measured():
        if warm_up:
            warm_up()
        return best_of(call, 4.0, before=lambda: touch_memory(gb)), peak_gb()

    return isolated(measured, threads)


def command_seconds(*arguments, seconds=2.0):
    line = [sys.executable, "-m", "plantednet", *map(str, arguments)]
    return best_of(lambda: subprocess.run(line, check=True, capture_output=True), seconds, 3)


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def machine():
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
