"""Louvain and Leiden, igraph against NetworKit: the effect of node order, and times."""

import time

import networkit
import numpy as np
from cases import to_networkit
from harness import heading, machine, row

import plantednet as pn
from plantednet.tasks.task import shuffle


def by_networkit(net, method):
    graph = to_networkit(net)
    kind = networkit.community.PLM if method == "louvain" else networkit.community.ParallelLeiden
    return np.array(kind(graph).run().getPartition().getVector())


def node_order():
    """NetworKit's Louvain depends on how the nodes are numbered. Experiments shuffle them."""
    heading("Louvain's AMI on nPSO, 10^6 edges", "Seed", "Nodes", "igraph", "NetworKit")
    for seed in 1, 2, 3:
        born = pn.npso(10**5, m=10, communities=64, temperature=0.5, seed=seed)
        bare, numbers = shuffle(born, seed)
        shuffled = pn.Network(born.n, bare.edges, born.labels[np.argsort(numbers)])
        for order, net in ("in birth order", born), ("shuffled", shuffled):
            answers = pn.detect(net, "louvain", seed=seed), by_networkit(net, "louvain")
            row(seed, order, *(pn.score(net, found, "ami")["ami"] for found in answers))


def times():
    title = "10^7 edges, nodes as generated, one thread, conversion included"
    heading(title, "Network", "Method", "Library", "Seconds", "Modularity", "AMI")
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
    networkit.setNumberOfThreads(1)
    node_order()
    times()
