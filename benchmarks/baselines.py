"""The baselines' CPU time and accuracy.

    python benchmarks/baselines.py [spectral] [slpa]

The rows of slpa need cdlib. They compare the two over several seeds on the same networks.
"""

import sys
import time

import igraph
import numpy as np
from harness import heading, machine, row

import plantednet as pn


def timed(call, *arguments, **options):
    start = time.process_time()
    return call(*arguments, **options), time.process_time() - start


def planted_partition(n, groups, degree, snr):
    """Equal groups. A signal-to-noise ratio of 1 is the threshold of detectability."""
    gap = np.sqrt(snr * degree)
    chances = (degree - gap + groups * gap * np.eye(groups)) / n
    graph = igraph.Graph.SBM(chances.tolist(), [n // groups] * groups)
    return pn.Network.from_edges(graph.get_edgelist(), labels=np.arange(n) // (n // groups))


def spectral():
    heading("spectral", "Network of 10^5 nodes", "Planted", "k given", "Found", "AMI", "Seconds")
    n = 10**5
    pn.detect(pn.lfr(2000, mixing=0.3, seed=1), "spectral", seed=1)
    for name, net in {
        "Planted partition, SNR 0.8": planted_partition(n, 2, 5, 0.8),
        "Planted partition, SNR 1.2": planted_partition(n, 2, 5, 1.2),
        "Planted partition, SNR 4": planted_partition(n, 20, 20, 4),
        "nPSO": pn.npso(n, m=10, communities=20, temperature=0.4, seed=1),
        "LFR": pn.lfr(n, mixing=0.4, seed=1),
    }.items():
        planted = len(net.communities)
        for k in None, planted:
            found, seconds = timed(pn.detect, net, "spectral", k=k, seed=1)
            ami = pn.score(net, found, "ami")["ami"]
            row(name, planted, "yes" if k else "no", found.max() + 1, ami, seconds)


def slpa(seeds=12):
    from cdlib import algorithms

    def ours(net, seed):
        return timed(pn.detect, net, "slpa", seed=seed)

    def cdlibs(net, seed):
        np.random.seed(seed)
        found, seconds = timed(algorithms.slpa, net.to_networkx())
        return found.communities, seconds

    heading("slpa", "LFR, n=1000", "Code", "Overlapping NMI", "Groups", "Memberships", "Seconds")
    for mixing in 0.1, 0.3, 0.5:
        net = pn.lfr(1000, mixing=mixing, overlapping_nodes=100, memberships=2, seed=1)
        ours(net, 0)
        for name, find in ("plantednet", ours), ("cdlib", cdlibs):
            runs = [find(net, seed) for seed in range(seeds)]
            values = [
                [pn.score(net, found, "onmi")["onmi"], len(found), sum(map(len, found))]
                for found, _ in runs
            ]
            means, errors = np.mean(values, 0), np.std(values, 0, ddof=1) / np.sqrt(seeds)
            cells = (f"{mean:.4g} ± {error:.2g}" for mean, error in zip(means, errors, strict=True))
            row(f"μ={mixing}", name, *cells, min(seconds for _, seconds in runs))


if __name__ == "__main__":
    machine()
    for name in sys.argv[1:] or ["spectral", "slpa"]:
        {"spectral": spectral, "slpa": slpa}[name]()
