import random

import igraph
import numpy as np
import pytest

import plantednet as pn
from plantednet.tasks.communities.methods import METHODS


@pytest.mark.parametrize("method", METHODS)
def test_methods_find_plain_communities_and_repeat(method):
    net = pn.npso(200, m=8, communities=4, temperature=0.4, spread=0.05, seed=1)
    assert pn.score(net.labels, pn.detect(net, method, seed=1))["ami"] > 0.9
    hard = pn.pso(300, temperature=0.5, seed=1)
    assert np.array_equal(pn.detect(hard, method, seed=5), pn.detect(hard, method, seed=5))
    assert pn.detect(pn.Network.from_edges([], n=3), method).tolist() == [0, 1, 2]
    split = pn.detect(pn.Network.from_edges([(0, 1), (2, 3)], n=5), method, seed=1)
    assert split[0] == split[1] != split[2] == split[3] != split[4]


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
