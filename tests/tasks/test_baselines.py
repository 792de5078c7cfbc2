"""What the baselines refuse, and how experiments run them."""

import random
import sys
import warnings
from dataclasses import replace

import igraph
import numpy as np
import pytest

import plantednet as pn


def ring(n, reach=1):
    return pn.Network.from_edges([(i, (i + j + 1) % n) for i in range(n) for j in range(reach)])


@pytest.mark.parametrize(
    ("net", "method", "options", "message"),
    [
        (ring(9), "fluid", {}, "k is required"),
        (ring(9), "fluid", {"k": 0}, "k=0"),
        (ring(9), "fluid", {"k": 10}, "Use k=9 or less"),
        (ring(9), "spectral", {"k": 10}, "Use k=9 or less"),
        (ring(10_001), "spinglass", {}, "limited to 10000 nodes"),
        (ring(5001), "edge_betweenness", {}, "limited to 5000 nodes"),
        (ring(2000, 6), "edge_betweenness", {}, "limited to 10000 edges on 2000 nodes"),
        (ring(110_000), "slpa", {"rounds": 10_000}, "Use rounds=9761 or fewer"),
    ],
)
def test_a_method_refuses_what_it_cannot_take(net, method, options, message):
    with pytest.raises(pn.InputError, match=message):
        pn.detect(net, method, **options)


@pytest.mark.parametrize("method", ["spinglass", "leading_eigenvector", "edge_betweenness"])
def test_the_unit_of_the_weights_does_not_matter(method):
    net = pn.Network.from_graph(igraph.Graph.Famous("Zachary"))
    weights = np.random.default_rng(1).uniform(1, 2, len(net.edges))
    tiny, huge = (replace(net, weights=weights * 2.0**power) for power in (-40, 40))
    assert np.array_equal(pn.detect(tiny, method, seed=1), pn.detect(huge, method, seed=1))


def test_leading_eigenvector_takes_sparse_graphs_on_which_arpack_stalls():
    for seed in range(4):
        random.seed(seed)
        graph = igraph.Graph.Erdos_Renyi(2000, m=2400)
        assert graph.modularity(pn.detect(graph, "leading_eigenvector", seed=1).tolist()) > 0.6


def fail(*_, **__):
    raise igraph.InternalError("Error at src/a.c:5: It did not converge. -- ARPACK error")


def warn(*_, **__):
    warnings.warn("Location: It did not converge.", RuntimeWarning, stacklevel=1)


@pytest.mark.parametrize("trouble", [fail, warn])
def test_igraphs_errors_and_warnings_are_explained(trouble, monkeypatch):
    monkeypatch.setattr(igraph.Graph, "community_leading_eigenvector", trouble)
    with pytest.raises(pn.InputError, match=r'says "It did not converge"\. Try another seed'):
        pn.detect(ring(9), "leading_eigenvector")


def test_sbm_says_how_to_get_graph_tool_before_any_work(here, monkeypatch):
    monkeypatch.setitem(sys.modules, "graph_tool.all", None)
    with pytest.raises(pn.InputError, match="conda-forge graph-tool"):
        pn.detect(ring(9), "sbm")
    with pytest.raises(pn.InputError, match="conda-forge graph-tool"):
        pn.run({"methods": ["louvain", "sbm"], "networks": [{"model": "npso", "n": 99}]}, out="out")
    assert not list(here.iterdir())


@pytest.mark.slow
def test_an_experiment_gives_k_and_scores_covers(here):
    lfr = {"model": "lfr", "n": 300, "mixing": 0.1, "overlapping_nodes": 30, "memberships": 2}
    experiment = {"seed": 1, "replicates": 2, "methods": ["slpa", "fluid"], "networks": [lfr]}
    with pytest.raises(pn.InputError, match=r'fluid needs k.*given = \["k"\]'):
        pn.run(experiment)
    custom = {"fluid": {"method": "fluid", "given": ["k"]}}
    table = pn.run(experiment | {"custom": custom}, workers=1)
    assert set(table["status"]) == {"ok"} and table["onmi"].min() > 0.5
    fluid = table.filter(method="fluid")
    assert fluid["groups"].to_list() == fluid["planted_groups"].to_list()
