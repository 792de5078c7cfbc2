"""cdlib's clusterings, as either side of a score."""

from dataclasses import dataclass

import pytest

import plantednet as pn

COVER = [[0, 1, 2], [2, 3, 4]]
BOW_TIE = [[(0, 1), (1, 2), (0, 2)], [(2, 3), (3, 4), (2, 4)]]


@dataclass
class NodeClustering:
    communities: list
    graph: object

    def to_node_community_map(self):
        raise NotImplementedError


@dataclass
class EdgeClustering:
    communities: list
    graph: object

    def to_edge_community_map(self):
        raise NotImplementedError


@pytest.fixture(params=["stand-in", "cdlib"])
def classes(request):
    if request.param == "stand-in":
        return NodeClustering, EdgeClustering
    cdlib = pytest.importorskip("cdlib")
    return cdlib.NodeClustering, cdlib.EdgeClustering


def test_clusterings_score_as_their_node_sets(classes):
    of_nodes, of_edges = classes
    truth = [0, 0, 0, 1, 1]
    for found in of_nodes(COVER, None), of_edges(BOW_TIE, None):
        assert pn.score(truth, found) == pn.score(truth, COVER)
        assert pn.score(found, COVER, "f1") == {"f1": 1}
    assert pn.score(truth, of_nodes([[3, 4], [0, 1, 2]], None), "ami") == {"ami": 1}


def test_finding_no_community_is_an_answer(classes):
    assert pn.score([0, 0, 1, 1], classes[0]([], None), "f1") == {"f1": 0, "coverage": 0}


@pytest.mark.parametrize("name", ["louvain", "walktrap"])
def test_cdlibs_methods_find_plain_communities(name):
    algorithms = pytest.importorskip("cdlib.algorithms")
    network = pn.npso(100, m=5, communities=3, temperature=0.1, spread=0.05, seed=1)
    found = getattr(algorithms, name)(network.to_networkx())
    assert pn.score(network, found, "f1")["f1"] > 0.7
