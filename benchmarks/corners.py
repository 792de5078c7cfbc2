"""The generators' slowest requests: `python benchmarks/corners.py [mixing] [hubs]`."""

import sys
import time

from harness import heading, machine, row, touch_memory

import plantednet as pn


def seconds(model, n, **options):
    """The least CPU time of three calls."""
    times = []
    for _ in range(3):
        touch_memory(0.6)
        start = time.process_time()
        model(n, **options, seed=1, threads=1)
        times.append(time.process_time() - start)
    return min(times)


def by_mixing():
    columns = "m", "Communities", "γ", "Mixing", "Miss", "T", "Seconds", "Over one generation at T"
    heading("npso(10**6, mixing=)", *columns)
    for m, communities, gamma in (7, 23, 3), (10, 40, 2.5):
        options = {"m": m, "communities": communities, "gamma": gamma}
        for mixing in 0.1, 0.3, 0.6:
            achieved = pn.npso(10**6, mixing=mixing, **options, seed=1).provenance["achieved"]
            temperature, miss = achieved["temperature"], achieved["mixing"] - mixing
            search = seconds(pn.npso, 10**6, mixing=mixing, **options)
            one = seconds(pn.npso, 10**6, temperature=temperature, **options)
            row(m, communities, gamma, mixing, miss, temperature, search, search / one)


def growing_hubs():
    heading("LFR, γ=2, mean degree 30", "Largest degree", "s at n=10^5", "s at n=10^6", "Ratio")
    for part in 100, 10:
        small, large = (
            seconds(pn.lfr, n, mean_degree=30, gamma=2, max_degree=n // part)
            for n in (10**5, 10**6)
        )
        row(f"n/{part}", small, large, large / small)


PARTS = {"mixing": by_mixing, "hubs": growing_hubs}

if __name__ == "__main__":
    machine()
    pn.lfr(10**4, mean_degree=30, gamma=2, max_degree=1000, seed=1)  # Compiles the kernels.
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
