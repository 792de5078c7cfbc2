"""Louvain and Leiden at 10^7 edges: igraph against NetworKit, conversion included."""

import time

import networkit
import numpy as np
from cases import to_networkit
from harness import heading, machine, row

import plantednet as pn


def by_networkit(net, method):
    graph = to_networkit(net)
    kind = networkit.community.PLM if method == "louvain" else networkit.community.ParallelLeiden
    return np.array(kind(graph).run().getPartition().getVector())


def main():
    networkit.setNumberOfThreads(1)
    heading(
        "10^7 edges, one thread", "Network", "Method", "Library", "Seconds", "Modularity", "AMI"
    )
    for net in (
        pn.npso(10**6, m=10, communities=64, temperature=0.5, seed=1),
        pn.lfr(10**6, mixing=0.4, seed=1),
    ):
        for method in "louvain", "leiden":
            for library, call in ("igraph", pn.detect), ("NetworKit", by_networkit):
                start = time.perf_counter()
                found = call(net, method)
                seconds = time.perf_counter() - start
                quality = pn.measure(pn.Network(net.n, net.edges, found), "planted_modularity")
                row(
                    net.provenance["model"],
                    method,
                    library,
                    seconds,
                    f"{quality['planted_modularity']:.4f}",
                    pn.score(net, found, "ami")["ami"],
                )


if __name__ == "__main__":
    machine()
    main()
