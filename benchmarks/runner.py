"""What the experiment runner costs: `python benchmarks/runner.py [rows] [whole] [huge]`.

`rows` has the time for each small row and the gain from workers. `whole` is one row of 10^7 edges
through the command, with its report, and `huge` is the same at 10^8 edges.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil
from harness import heading, isolated, machine, peak_gb, row, touch_memory

import plantednet as pn

LARGE = {
    "npso": "m = 10\ncommunities = 40\ntemperature = 0.4",
    "lfr": "mixing = 0.4\nmean_degree = 20\nmax_degree = 100",
}


def timed_run(experiment, workers):
    def run():
        start = time.perf_counter()
        table = pn.run({"seed": 1, **experiment}, workers=workers)
        assert (table["status"] == "ok").all()
        return time.perf_counter() - start, table["seconds"].sum(), peak_gb()

    return isolated(run)


def npso(n, **options):
    return [{"model": "npso", "n": n, **options}]


def small_rows():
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


def resident_gb(process):
    total = 0
    with contextlib.suppress(psutil.Error):
        for member in process, *process.children(recursive=True):
            total += member.memory_info().rss
    return total / 1e9


def command_run(model, n):
    """The command's seconds, its peak GB over all processes, and its row."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "run.toml").write_text(
            'seed = 1\nreplicates = 1\nmethods = ["louvain"]\n'
            f'[[networks]]\nmodel = "{model}"\nn = {n}\n{LARGE[model]}\n'
        )
        line = [sys.executable, "-m", "plantednet", "run", "run.toml", "--out", "out"]
        start, peak = time.perf_counter(), 0.0
        process = psutil.Popen(line, cwd=folder, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, resident_gb(process))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        result = pl.read_csv(Path(folder, "out", "results.csv")).row(0, named=True)
    assert (process.returncode, result["status"]) == (0, "ok")
    return seconds, peak, result


def whole_runs(n, gb):
    columns = "Network", "Whole, s", "Louvain, s", "The rest, s", "The rest at n=1000", "GB", "AMI"
    heading(f"One row through `plantednet run`, n={n}", *columns)
    for model in LARGE:
        command_run(model, 1000)  # Compiles the kernels.
        fixed, _, small = command_run(model, 1000)
        touch_memory(gb)
        seconds, peak, result = command_run(model, n)
        method = result["seconds"]
        row(model, seconds, method, seconds - method, fixed - small["seconds"], peak, result["ami"])


PARTS = {
    "rows": small_rows,
    "whole": lambda: whole_runs(10**6, gb=1.5),
    "huge": lambda: whole_runs(10**7, gb=6),
}

if __name__ == "__main__":
    machine()
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
