import random

import igraph
import numpy as np
import pytest
from helpers import required_options

import plantednet as pn
from plantednet.tasks.communities.methods import METHODS
from plantednet.tasks.communities.task import COMMUNITIES
from plantednet.tasks.task import shuffle

CONNECTED_ONLY = {"spinglass", "fluid"}


def groups(net, method, k=4, **options):
    """The communities as sorted lists, whether the method gives labels or sets."""
    found = pn.detect(net, method, **required_options(METHODS[method], k), **options)
    assert isinstance(found, list) == METHODS[method].finds_covers
    if isinstance(found, list):
        return [sorted(group) for group in found]
    assert type(found) is np.ndarray and found.shape == (net.n,) and found.min() == 0
    return [np.flatnonzero(found == label).tolist() for label in range(found.max() + 1)]


@pytest.mark.parametrize("method", COMMUNITIES.usual_methods)
def test_the_usual_methods_find_plain_communities_and_repeat(method):
    net = pn.npso(200, m=8, communities=4, temperature=0.4, spread=0.05, seed=1)
    assert pn.score(net.labels, pn.detect(net, method, seed=1))["ami"] > 0.9
    hard = pn.pso(300, temperature=0.5, seed=1)
    assert np.array_equal(pn.detect(hard, method, seed=5), pn.detect(hard, method, seed=5))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_linked_cliques(method):
    # Most seeds must succeed, as fluid and spinglass may settle on a poor answer.
    edges = [(u, v) for u in range(32) for v in range(u) if u // 8 == v // 8]
    edges += [(7, 8), (15, 16), (23, 24), (31, 0)]
    net, numbers = shuffle(pn.Network.from_edges(edges), 1)
    planted = sorted(np.sort(numbers.reshape(4, 8)).tolist())
    assert sum(sorted(groups(net, method, seed=seed)) == planted for seed in range(5)) >= 3
    hard = pn.pso(60, m=3, temperature=0.5, seed=1)
    assert groups(hard, method, seed=5) == groups(hard, method, seed=5)


@pytest.mark.parametrize("method", METHODS)
def test_nodes_without_a_path_between_them_stay_apart(method):
    assert groups(pn.Network.from_edges([], n=3), method) == [[0], [1], [2]]
    split = pn.Network.from_edges([(0, 1), (2, 3)], n=5)
    if method in CONNECTED_ONLY:
        with pytest.raises(pn.InputError, match=r"3 components\. Pass the largest"):
            groups(split, method, seed=1)
    elif method == "sbm":  # Two edges are no evidence of blocks.
        assert groups(split, method, seed=1) == [[0, 1, 2, 3, 4]]
    else:
        assert sorted(groups(split, method, seed=1)) == [[0, 1], [2, 3], [4]]


def test_an_experiment_without_methods_runs_the_same_six():
    six = ["louvain", "leiden", "infomap", "walktrap", "fast_greedy", "label_propagation"]
    assert COMMUNITIES.usual_methods == six


def test_seeds_and_options_matter():
    net = pn.pso(500, temperature=0.7, seed=1)
    assert not np.array_equal(pn.detect(net, "louvain", seed=1), pn.detect(net, "louvain", seed=2))
    assert (
        pn.detect(net, "leiden", resolution=5, seed=1).max()
        > pn.detect(net, "leiden", seed=1).max()
    )
    with pytest.raises(ValueError, match="Did you mean 'resolution'"):
        pn.detect(net, "louvain", resolutoin=2)


def test_igraph_gets_its_own_generator_back():
    def draw():
        random.seed(1)
        return igraph.Graph.Erdos_Renyi(20, 0.3).get_edgelist()

    before = draw()
    pn.detect(pn.pso(50), seed=9)
    assert draw() == before
