"""Stream 10^9 edges to a scratch folder, and check sampled nodes against brute force.

Arguments: the number of nodes, 10^8 by default, and the temperature, 0.5 by default.
"""

import resource
import sys
import tempfile

import numpy as np
import polars as pl
from harness import command_seconds, heading, machine, row
from scipy import stats

from plantednet.models.hyperbolic.geometry import Growth


def places_in_the_law(growth, angles, node, targets, rng):
    """Links are stored in the order drawn, so each one's place in its exact law is uniform."""
    log_weights = growth.log_weights(angles, node)
    weights = np.exp(log_weights - log_weights.max())
    for target in targets:
        likelier = weights[weights > weights[target]].sum()
        yield (likelier + rng.random() * weights[target]) / weights.sum()
        weights[target] = 0


def main(n=10**8, temperature=0.5):
    growth, rng = Growth(int(n), 10, temperature, 3), np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--n", growth.n, "--m", 10, "--communities", 8, "--temperature", temperature]
        seconds = command_seconds(
            "generate", "npso", *flags, "--format", "parquet", "--out", folder, seconds=0.1
        )
        heading(f"n={growth.n:,}, m=10, T={temperature}", "What", "Figure")
        row("Seconds", seconds)
        row("Peak GB", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024e-9)
        edges = pl.scan_parquet(f"{folder}/edges.parquet")
        assert edges.select(pl.len()).collect().item() == growth.edge_count
        nodes = rng.integers(growth.clique, growth.n, 10).tolist()
        sample = edges.filter(pl.col("target").is_in(nodes)).collect()
        angles = pl.read_parquet(f"{folder}/nodes.parquet", columns=["angle"])["angle"].to_numpy()
    links = {node: sample.filter(target=node)["source"].to_list() for node in nodes}
    if temperature == 0:
        nearest = (set(np.argpartition(growth.distances(angles, node), 10)[:10]) for node in nodes)
        row(
            "Sampled nodes with exactly their 10 nearest, of 10",
            sum(map(set.__eq__, nearest, map(set, links.values()))),
        )
    else:
        places = [
            p for node in nodes for p in places_in_the_law(growth, angles, node, links[node], rng)
        ]
        row(
            f"KS p of {len(places)} sampled links in their exact law",
            stats.kstest(places, "uniform").pvalue,
        )


if __name__ == "__main__":
    machine()
    main(*map(float, sys.argv[1:]))
