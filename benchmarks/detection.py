"""Louvain and Leiden beside igraph's. Name the tables to print, and any networks to keep to.

python benchmarks/detection.py small large awkward agreement order
python benchmarks/detection.py awkward grid
python benchmarks/detection.py agreement football.gml:gt   # a file, and its labels' attribute
"""

import logging
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import igraph
import numpy as np
from harness import best_of, heading, machine, row, touch_memory

import plantednet as pn
from plantednet.tasks.task import shuffle

METHODS, IMPLEMENTATIONS = ("louvain", "leiden"), ("plantednet", "igraph")
npso = partial(pn.npso, m=10, communities=40, temperature=0.4)
lfr = partial(pn.lfr, mixing=0.4, mean_degree=20, max_degree=100)


def shuffled(net, seed=1):
    bare, numbers = shuffle(net, seed)
    return replace(bare, labels=None if net.labels is None else net.labels[np.argsort(numbers)])


def modularity(net, labels):
    weights = np.ones(len(net.edges)) if net.weights is None else net.weights
    first, second = labels[net.edges.T]
    out, into = (np.bincount(ends, weights, net.n) / weights.sum() for ends in (first, second))
    expected = out @ into if net.directed else ((out + into) ** 2).sum() / 4
    return weights[first == second].sum() / weights.sum() - expected


def timed(net, method, whose):
    found = []

    def call():
        found[:] = [pn.detect(net, method, seed=1, implementation=whose)]

    is_large = len(net.edges) > 5e6
    seconds = best_of(call, 5 if is_large else 1, before=lambda: touch_memory(0.6 * is_large))
    return seconds, modularity(net, found[0])


def times(title, networks):
    columns = "Network", "Edges", "Method", "Seconds", "igraph", "Ratio", "Modularity", "igraph"
    heading(f"{title}: the whole detect call, nodes shuffled", *columns)
    for name, make in networks.items():
        net = shuffled(make(seed=1))
        for method in METHODS:
            (ours, q), (theirs, their_q) = (timed(net, method, whose) for whose in IMPLEMENTATIONS)
            qualities = f"{q:.4f}", f"{their_q:.4f}"
            row(name, len(net.edges), method, ours, theirs, theirs / ours, *qualities)


def sized(*sizes):
    models = {"npso": npso, "lfr": lfr}
    return {f"{name} n={n}": partial(make, n) for n in sizes for name, make in models.items()}


def cliques(seed, count=10**5):
    """Of five nodes each, in a ring."""
    firsts = 5 * np.arange(count)
    inside = firsts[:, None, None] + np.transpose(np.triu_indices(5, 1))
    ring = np.column_stack([firsts, np.roll(firsts, 1) + 1])
    return pn.Network.from_edges(np.concatenate([inside.reshape(-1, 2), ring]))


def weighted_path(seed, n=5000):
    """Moves spread from one end, so igraph's Louvain takes quadratic time."""
    steps = np.arange(n - 1)
    return pn.Network.from_edges(np.column_stack([steps, steps + 1]), weights=steps + 1.0)


def from_igraph(make, *arguments, **options):
    return lambda seed: pn.Network.from_graph(make(*arguments, **options))


AWKWARD = {
    "hubs": partial(pn.pso, 10**5, m=5, gamma=2.0, temperature=0.9),
    "star": from_igraph(igraph.Graph.Star, 10**5),
    "grid": from_igraph(igraph.Graph.Lattice, [500, 500], circular=False),
    "tree": from_igraph(igraph.Graph.Tree, 5 * 10**5, 2),
    "weighted path": weighted_path,
    "no communities": lambda seed: pn.Network.from_edges(
        np.random.default_rng(seed).integers(3 * 10**4, size=(3 * 10**5, 2))
    ),
    "10^5 cliques": cliques,
}
# Each with its number of runs.
PLANTED = {
    **{
        f"lfr n={n} μ={mixing}": (partial(lfr, n, mixing=mixing, max_degree=50), runs)
        for n, runs in [(1000, 100), (10**4, 20)]
        for mixing in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8, 0.9)
    },
    **{
        f"npso n={n} T={heat}": (partial(npso, n, communities=12, temperature=heat), runs)
        for n, runs in [(1000, 100), (10**4, 20)]
        for heat in (0.1, 0.5, 0.9)
    },
}


def outcome(net, method, seed, whose="plantednet"):
    labels = pn.detect(net, method, seed=seed, implementation=whose)
    seen = net if method == "leiden" else net.undirected()
    return modularity(seen, labels), pn.score(net, labels, "ami")["ami"], labels.max() + 1


def compare(title, networks, pair):
    """`pair` gives the outcomes under test and those of the reference."""
    heading(title, "Network", "Method", "Runs", "Modularity", "AMI", "Groups")
    for name, (make, runs) in networks.items():
        nets = [make(seed=seed) for seed in range(runs)]
        for method in METHODS:
            pairs = np.array([pair(net, method, seed) for seed, net in enumerate(nets)])
            gaps = pairs[:, 0] - pairs[:, 1]
            figures = pairs[:, 1].mean(0), gaps.mean(0), gaps.std(0, ddof=1) / np.sqrt(runs)
            cells = (
                f"{mean:.{places}f} {gap:+.{places}f} ± {error:.{places}f}"
                for mean, gap, error, places in zip(*figures, (4, 3, 1), strict=True)
            )
            row(name, method, runs, *cells)


def against_igraph(net, method, seed):
    mixed = shuffled(net, seed)
    return [outcome(mixed, method, seed, whose) for whose in IMPLEMENTATIONS]


def against_shuffled(net, method, seed):
    return outcome(net, method, seed), outcome(shuffled(net, seed), method, seed)


def by_community(make, seed):
    net = make(seed=seed)
    order = np.argsort(net.labels, kind="stable")
    return pn.Network.from_edges(np.argsort(order)[net.edges], labels=net.labels[order])


ORDERED = {
    "npso in birth order": (partial(npso, 10**4, temperature=0.7), 50),
    "lfr by community": (partial(by_community, partial(lfr, 5000, mixing=0.7)), 50),
}
_GAP = "then the difference ± its standard error"
TABLES = {
    "small": (partial(times, "Small networks"), sized(1000, 10**4)),
    "large": (partial(times, "10^7 edges"), sized(10**6)),
    "awkward": (partial(times, "Awkward networks"), AWKWARD),
    "agreement": (partial(compare, f"igraph's mean, {_GAP}", pair=against_igraph), PLANTED),
    "order": (partial(compare, f"The mean when shuffled, {_GAP}", pair=against_shuffled), ORDERED),
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    machine()
    start = time.process_time()
    pn.detect(pn.Network.from_edges([(0, 1), (1, 2)]), "leiden")
    print(f"The first call, which compiles unless cached: {time.process_time() - start:.1f} s")
    words = [word for word in sys.argv[1:] if word not in TABLES]
    labelled = (word.rsplit(":", 1) for word in words if ":" in word)
    files = {Path(path).name: pn.read(path, labels=labels) for path, labels in labelled}
    for table in [name for name in TABLES if name in sys.argv] or TABLES:
        show, networks = TABLES[table]
        kept = {k: v for k, v in networks.items() if not words or any(word in k for word in words)}
        if table == "agreement":
            kept |= {name: (lambda seed, net=net: net, 100) for name, net in files.items()}
        show(kept)
