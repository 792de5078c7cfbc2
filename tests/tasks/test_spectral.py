"""The Bethe Hessian's clustering, against theory and networkx's matrix."""

import random

import igraph
import networkx
import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans

import plantednet as pn
from plantednet.tasks.communities.eigenspace import leading_space
from plantednet.tasks.communities.k_means import k_means


def two_groups(n, degree, snr):
    gap = np.sqrt(snr * degree)
    chances = (degree - gap + 2 * gap * np.eye(2)) / n
    random.seed(1)
    graph = igraph.Graph.SBM(chances.tolist(), [n // 2] * 2)
    return pn.Network.from_edges(graph.get_edgelist(), labels=np.arange(n) // (n // 2))


def ami(net, found):
    return pn.score(net, found, "ami")["ami"]


@pytest.mark.parametrize("n", [500, 1500])  # Dense, and by Lanczos.
@pytest.mark.parametrize("model", ["npso", "lfr"])
def test_the_estimate_is_the_number_of_negative_eigenvalues(n, model):
    options = {"communities": 5} if model == "npso" else {"mixing": 0.6}
    net = getattr(pn, model)(n, seed=1, **options)
    r = np.sqrt((net.degrees**2).sum() / net.degrees.sum() - 1)
    hessian = networkx.bethe_hessian_matrix(net.to_networkx(), r).toarray()
    negative = (np.linalg.eigvalsh(hessian) < 0).sum()
    assert pn.detect(net, "spectral", seed=1).max() + 1 == negative > 1


def test_it_finds_groups_above_the_threshold_of_detectability_and_not_below():
    above, below = two_groups(6000, 5, 1.6), two_groups(6000, 5, 0.6)
    assert ami(above, pn.detect(above, "spectral", k=2, seed=1)) > 0.15
    assert ami(below, pn.detect(below, "spectral", k=2, seed=1)) < 0.01


def test_a_sketch_serves_for_hundreds_of_groups():
    net = pn.lfr(10_000, mixing=0.4, seed=1)
    planted = len(net.communities)
    estimated, given = (pn.detect(net, "spectral", k=k, seed=1) for k in (None, planted))
    assert planted > 400 and given.max() + 1 == planted
    assert estimated.max() + 1 == pytest.approx(planted, rel=0.1)
    assert min(ami(net, estimated), ami(net, given)) > 0.97


@pytest.mark.parametrize("k", [None, 30])
def test_no_copy_of_a_repeated_eigenvalue_is_missed(k):
    values = np.r_[np.ones(30), np.linspace(0, 0.4, 1470)].astype(np.float32)
    vectors, count = leading_space(sparse.diags_array(values), k, 0.5, np.random.default_rng(1))
    assert count == 30 and np.allclose((vectors[:30] ** 2).sum(axis=1), 1, atol=0.01)


@pytest.mark.parametrize("graph", [networkx.star_graph(29), networkx.empty_graph(28)])
@pytest.mark.parametrize("k", [1, 2, 7, 30])
def test_exactly_k_groups_come_back_even_of_nodes_that_look_alike(graph, k):
    net = pn.Network.from_edges([*graph.edges, (28, 29)])
    assert len(set(pn.detect(net, "spectral", k=k, seed=1).tolist())) == k


def test_the_seed_fixes_the_answer_where_lanczos_must_start_afresh():
    star = pn.Network.from_edges([(0, leaf) for leaf in range(1, 1500)])
    assert np.array_equal(*(pn.detect(star, "spectral", k=3, seed=1) for _ in range(2)))


@pytest.mark.slow
def test_k_means_is_as_tight_as_scikit_learns():
    rng = np.random.default_rng(1)
    points = rng.normal(size=(20, 6))[rng.integers(20, size=1000)] + rng.normal(0, 0.3, (1000, 6))
    found = k_means(points, 20, rng)
    spread = sum(
        points[found == group].var(0).sum() * (found == group).sum() for group in range(20)
    )
    assert spread < 1.02 * KMeans(20, n_init=10, random_state=1).fit(points).inertia_
