"""Louvain and Leiden, against igraph and against their definitions."""

import itertools
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import plantednet as pn
from plantednet.references import CSARDI_2006
from plantednet.tasks.communities.methods import METHODS
from plantednet.tasks.communities.multilevel import moving
from plantednet.tasks.communities.multilevel.building import first_level
from plantednet.tasks.communities.multilevel.merging import merge
from plantednet.tasks.communities.multilevel.moving import move_nodes

BOTH = pytest.mark.parametrize("method", ["louvain", "leiden"])
KINDS = pytest.mark.parametrize(
    ("objective", "resolution", "weighted", "directed"),
    [
        (*goal, weighted, directed)
        for goal in [("modularity", 1.0), ("modularity", 2.5), ("cpm", 0.08)]
        for weighted, directed in itertools.product([False, True], repeat=2)
    ],
)


def varied(seed, weighted, directed):
    """Most arcs point to the older node, so that in and out differ, and some are returned."""
    rng, edges = np.random.default_rng(seed), pn.pso(120, m=3, temperature=0.6, seed=seed).edges
    if directed:
        edges = np.concatenate([edges, edges[rng.random(len(edges)) < 0.2, ::-1]])
    weights = rng.lognormal(1, 1, len(edges)) if weighted else None
    return pn.Network.from_edges(edges, 121, weights=weights, directed=directed)


def pair_gains(net, objective, resolution):
    """From the definitions: what each ordered pair in one community adds to the objective."""
    links = net.to_scipy().toarray().astype(float)
    expected = np.outer(links.sum(1), links.sum(0)) / links.sum() if objective != "cpm" else 1
    return (links - resolution * expected) / links.sum()


def quality(gains, labels):
    return gains[labels[:, None] == labels].sum()


def pieces(net, labels):
    inside = net.edges[labels[net.edges[:, 0]] == labels[net.edges[:, 1]]]
    return connected_components(pn.Network(net.n, inside).to_scipy(), directed=False)[0]


@KINDS
def test_moving_ends_where_no_node_gains_at_either_level(objective, resolution, weighted, directed):
    net = varied(1, weighted, directed)
    gains = pair_gains(net, objective, resolution)
    gains += gains.T
    level = first_level(net, np.arange(net.n, dtype=np.uint32), objective, resolution)
    for _ in range(2):
        np.fill_diagonal(gains, 0)
        labels = np.arange(len(gains), dtype=np.uint32)
        move_nodes(level, labels, len(net.edges), may_leave=True)
        used, groups = np.unique(labels, return_inverse=True)
        members = np.eye(len(used))[groups]
        offers = gains @ members
        assert (offers.max(1).clip(0) <= offers[members == 1] + 1e-12).all()
        level, gains = merge(level, groups.astype(np.uint32), len(used)), members.T @ offers


@KINDS
def test_leiden_reaches_igraphs_quality(objective, resolution, weighted, directed):
    net, means = varied(2, weighted, directed), {}
    gains = pair_gains(net, objective, resolution)
    for whose in "plantednet", "igraph":
        options = {"objective": objective, "resolution": resolution, "implementation": whose}
        found = [pn.detect(net, "leiden", seed=seed, **options) for seed in range(20)]
        means[whose] = np.mean([quality(gains, labels) for labels in found])
    assert means["plantednet"] > means["igraph"] - 0.002


@pytest.mark.parametrize(
    "options", [{}, {"resolution": 0}, {"objective": "cpm", "resolution": 0.5}]
)
def test_leidens_communities_are_connected(options):
    for seed in range(10):
        net = pn.pso(1500, m=1 + seed % 2, temperature=0.9, seed=seed)
        labels = pn.detect(net, "leiden", seed=seed, iterations=1, **options)
        assert pieces(net, labels) == labels.max() + 1


@BOTH
def test_the_extreme_resolutions_give_components_and_lone_nodes(method):
    net = pn.Network.from_edges([(0, 1), (1, 2), (2, 3), (5, 6)], 8)
    assert pn.detect(net, method, resolution=0).tolist() == [0, 0, 0, 0, 1, 2, 2, 3]
    assert pn.detect(net, method, resolution=1e308).tolist() == list(range(8))


@BOTH
def test_the_unit_of_the_weights_does_not_matter(method):
    net = varied(3, True, False)
    found = pn.detect(net, method, seed=1)
    for unit in 2.0**-1000, 2.0**1000:
        scaled = replace(net, weights=net.weights * unit)
        assert np.array_equal(pn.detect(scaled, method, seed=1), found)


@BOTH
def test_ties_owe_nothing_to_the_order_of_nodes_or_edges(method):
    """All places on a ring are alike, so each edge must be cut equally often."""
    ring = pn.Network.from_edges([(i, (i + 1) % 12) for i in range(12)])
    found = np.array([pn.detect(ring, method, seed=seed) for seed in range(600)])
    cuts = (found != np.roll(found, 1, axis=1)).mean(0)
    assert np.abs(cuts - cuts.mean()).max() < 4 * np.sqrt(cuts.mean() * (1 - cuts.mean()) / 600)


@BOTH
def test_igraph_runs_and_is_cited_only_on_request(method):
    entry, net = METHODS[method], varied(4, False, False)
    assert hasattr(entry.prepare(net, {"implementation": "igraph"})(1), "membership")
    assert isinstance(entry.prepare(net, {})(1), np.ndarray)
    assert CSARDI_2006 in entry.papers(["plantednet", "igraph"])
    assert CSARDI_2006 not in entry.papers(["plantednet"])


def test_a_wave_of_tiny_gains_does_not_take_a_pass_for_each_node(monkeypatch):
    passes, one_pass = [], moving._pass
    monkeypatch.setattr(moving, "_pass", lambda *given: passes.append(1) or one_pass(*given))
    path = pn.Network.from_edges([(i, i + 1) for i in range(5000)], weights=range(1, 5001))
    assert path.to_igraph().modularity(pn.detect(path, seed=1), "weight") > 0.96
    assert len(passes) < 1000


@pytest.mark.slow
def test_no_kernel_is_loaded_or_compiled_in_the_timed_call():
    program = """
import gc, numba, plantednet as pn
from plantednet.tasks.communities.methods import METHODS
def loaded():
    kernels = [k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher]
    return sum(len(kernel.signatures) for kernel in kernels)
edges = [(i, j) for i in range(60) for j in range(max(0, i - 3), i)]
for method in "louvain", "leiden":
    for kind in {}, {"weights": range(1, len(edges) + 1)}, {"directed": True}:
        for resolution in 0, 1:
            net = pn.Network.from_edges(edges, **kind)
            call = METHODS[method].prepare(net, {"resolution": resolution})
            before = loaded()
            call(1)
            assert loaded() == before > 0
"""
    subprocess.run([sys.executable, "-c", program], check=True)
