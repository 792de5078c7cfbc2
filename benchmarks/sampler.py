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
    return seconds_and_gb(call, lambda: pn.npso(1000), gb=0.6 + 1.5e-7 * call.keywords["n"])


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


CLIFFS = [
    *({"gamma": gamma} for gamma in (2, 2.2, 5)),
    {"gamma": 2, "temperature": 0.9},
    {"m": 1},
    {"m": 200, "n": 200_000},
    {"m": 200, "n": 200_000, "gamma": 2, "temperature": 0.1},
    *({"communities": count} for count in (1, 10_000)),
    *({"temperature": temperature} for temperature in (0.0001, 0.99, 1, 3)),
    {"temperature": 3, "gamma": 2},
    *(
        {"spread": spread, "temperature": temperature}
        for spread in (1e-3, 1e-6)
        for temperature in (0, 0.0001, 0.5, 3)
    ),
    {"proportions": [10**5, 1, 1, 1, 1, 1, 1, 1]},
]


def gpa_links(temperature):
    angles = pn.gpa(10**6, m=1, attractiveness=0, seed=1).angles
    return best_of(lambda: pn.pso(10**6, m=10, temperature=temperature, angles=angles, threads=1))


def cliffs():
    heading("Time for an edge, counting at least 10 a node, over that at T=0.5", "Change", "Ratio")
    usual = npso()[0] / 1e7
    for changes in CLIFFS:
        options = USUAL | changes
        each = npso(**changes)[0] / (options["n"] * max(10, options["m"]))
        row(", ".join(f"{key}={value}" for key, value in changes.items()), each / usual)
    for temperature in 0, 0.5:
        row(f"GPA's angles at Λ=0, temperature={temperature}", gpa_links(temperature) / 1e7 / usual)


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


if __name__ == "__main__":
    machine()
    for part in headline, cliffs, start_up:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
