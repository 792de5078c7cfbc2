"""The hyperbolic sampler against NetworKit, over threads, sizes and awkward settings."""

import functools
import os
import subprocess
import sys
import tempfile
import time

from harness import best_of, command_seconds, heading, machine, row, seconds_and_gb

import plantednet as pn

USUAL = {"n": 10**6, "m": 10, "communities": 8, "gamma": 3, "temperature": 0.5, "threads": 1}


def npso(**changes):
    call = functools.partial(pn.npso, **USUAL | changes, seed=1)
    return seconds_and_gb(call, warm_up=lambda: pn.npso(1000))


def yardstick():
    import networkit

    networkit.generators.HyperbolicGenerator(10**6, 20, 3, 0).generate()


def headline():
    y = min(seconds_and_gb(yardstick, lambda: __import__("networkit"))[0] for _ in range(2))
    heading(
        f"n=10^6, m=10, 8 communities; NetworKit's HyperbolicGenerator takes Y={y:.2f} s",
        *("T", "1 thread, s", "Y / ours", "2 threads, s", "gain", "GB", "time at 10 n / at n"),
    )
    for temperature in 0, 0.1, 0.5, 0.9:
        one, _ = npso(temperature=temperature)
        two, memory = npso(temperature=temperature, threads=2)
        large, _ = npso(temperature=temperature, threads=2, n=10**7)
        row(temperature, one, y / one, two, one / two, memory, large / two)


def start_up():
    heading("Small networks and start-up", "What", "Seconds")
    pn.npso(1000)
    for temperature in 0.1, 0.9:
        options = USUAL | {"n": 1000, "temperature": temperature}
        row(
            f"`npso(1000)`, T={temperature}",
            best_of(functools.partial(pn.npso, **options), most=50),
        )
    row("`plantednet --help`", command_seconds("--help"))
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["generate", "npso", "--n", "1000", "--out", f"{folder}/net", "--force"]
        row("`plantednet generate npso --n 1000`", command_seconds(*arguments))
        start = time.perf_counter()
        cold = os.environ | {"NUMBA_CACHE_DIR": folder}
        subprocess.run(
            [sys.executable, "-m", "plantednet", *arguments],
            env=cold,
            capture_output=True,
            check=True,
        )
        row("The same, on first use", time.perf_counter() - start)


def main():
    headline()
    start_up()


if __name__ == "__main__":
    machine()
    main()
