"""Our Louvain and Leiden find what igraph's do. benchmarks/detection.py makes the full study."""

from dataclasses import replace

import numpy as np
import pytest

import plantednet as pn
from plantednet.tasks.task import shuffle

RUNS = 30
BOTH = pytest.mark.parametrize("method", ["louvain", "leiden"])


def lfr(mixing):
    return lambda seed: pn.lfr(1000, mixing=mixing, mean_degree=20, max_degree=50, seed=seed)


def npso(temperature):
    return lambda seed: pn.npso(1000, m=6, communities=12, temperature=temperature, seed=seed)


def by_community(seed):
    net = lfr(0.7)(seed)
    order = np.argsort(net.labels, kind="stable")
    return pn.Network.from_edges(np.argsort(order)[net.edges], labels=net.labels[order])


def shuffled(net, seed):
    bare, numbers = shuffle(net, seed)
    return replace(bare, labels=net.labels[np.argsort(numbers)])


def outcome(net, method, seed, **options):
    labels = pn.detect(net, method, seed=seed, **options)
    return net.to_igraph().modularity(labels), pn.score(net, labels)["ami"], labels.max() + 1


def assert_alike(found, reference):
    """Modularity, AMI and groups: within 0.002, 0.02 and 10%, or else three standard errors."""
    gaps = np.subtract(found, reference)
    allowed = 0.002, 0.02, 0.1 * np.mean(reference, axis=0)[2]
    errors = gaps.std(0, ddof=1) / np.sqrt(len(gaps))
    assert gaps[:, 0].mean() > -0.002
    assert (np.abs(gaps.mean(0)) <= np.maximum(allowed, 3 * errors)).all()


@BOTH
@pytest.mark.parametrize(
    "make", [*map(lfr, [0.1, 0.5, 0.65, 0.7, 0.75, 0.9]), *map(npso, [0.1, 0.9])]
)
def test_it_agrees_with_igraph(make, method):
    nets = [shuffled(make(seed), seed) for seed in range(RUNS)]
    assert_alike(
        [outcome(net, method, seed) for seed, net in enumerate(nets)],
        [outcome(net, method, seed, implementation="igraph") for seed, net in enumerate(nets)],
    )


@BOTH
@pytest.mark.parametrize("make", [npso(0.9), by_community])
def test_a_telling_order_of_nodes_is_no_help(make, method):
    nets = [make(seed) for seed in range(2 * RUNS)]
    assert_alike(
        [outcome(net, method, seed) for seed, net in enumerate(nets)],
        [outcome(shuffled(net, seed), method, seed) for seed, net in enumerate(nets)],
    )
