"""What the experiment runner costs: time for each row, scaling over workers, driver's memory."""

import time

from harness import heading, isolated, machine, peak_gb, row

import plantednet as pn


def timed_run(experiment, workers):
    def run():
        start = time.perf_counter()
        table = pn.run({"seed": 1, **experiment}, workers=workers)
        assert (table["status"] == "ok").all()
        return time.perf_counter() - start, table["seconds"].sum(), peak_gb()

    return isolated(run)


def npso(n, **options):
    return [{"model": "npso", "n": n, **options}]


def main():
    heading("The runner", "What", "Figure")
    methods = ["louvain", "leiden", "fast_greedy", "label_propagation"]
    small = {"replicates": 2500, "methods": methods, "networks": npso(100)}
    timed_run(small | {"replicates": 1}, 1)
    one, inside, _ = timed_run(small, 1)
    row(
        "ms a row outside the method (generating, scoring, storing), 10,000 rows",
        (one - inside) / 10,
    )
    row("Gain from a second worker on those rows", one / timed_run(small, 2)[0])
    usual = {"replicates": 100, "networks": npso(1000, m=10, communities=8, temperature=0.5)}
    row("The same on 600 rows of n=1000", timed_run(usual, 1)[0] / timed_run(usual, 2)[0])
    for n in 1000, 10**6:
        _, _, memory = timed_run({"methods": ["leiden"], "networks": npso(n)}, 1)
        row(f"Driver's GB at n={n}", memory)


if __name__ == "__main__":
    machine()
    main()
