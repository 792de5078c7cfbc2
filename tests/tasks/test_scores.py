import copy
import pickle
import subprocess
import sys

import clustering_mi
import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics

import plantednet as pn

NAMES = ["ami", "nmi", "ari", "rmi", "ecs"]


@st.composite
def partitions(draw):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    n, groups = draw(st.integers(30, 400)), draw(st.integers(2, 9))
    truth = rng.choice(groups, n, p=rng.dirichlet(np.full(groups, 3)))
    noise = rng.integers(draw(st.integers(1, 30)), size=n)
    return truth, np.where(rng.random(n) < draw(st.floats(0, 1)), noise, truth)


def element_centric(truth, found, alpha=0.9):
    def affinities(labels):
        together = labels[:, None] == labels
        walk = together / together.sum(axis=1)
        return (1 - alpha) * np.linalg.inv(np.eye(len(labels)) - alpha * walk)

    return np.mean(1 - abs(affinities(truth) - affinities(found)).sum(axis=1) / (2 * alpha))


@given(partitions())
def test_scores_match_other_libraries_and_the_definition(sides):
    truth, found = sides
    assume(len(set(truth)) > 1)
    ours = pn.score(truth, found, NAMES)
    assert ours["nmi"] == pytest.approx(
        metrics.normalized_mutual_info_score(truth, found), abs=1e-10
    )
    assert ours["ami"] == pytest.approx(metrics.adjusted_mutual_info_score(truth, found), abs=1e-10)
    assert ours["ari"] == pytest.approx(metrics.adjusted_rand_score(truth, found), abs=1e-10)
    assert ours["ecs"] == pytest.approx(element_centric(truth, found), abs=1e-10)
    # That library bounds the code's concentration, where we take its limits.
    assert ours["rmi"] == pytest.approx(
        clustering_mi.normalized_mutual_information(found, truth), abs=1e-3
    )


def test_ami_of_large_groups():
    rng = np.random.default_rng(1)
    truth, found = rng.zipf(1.6, 30_000) % 20, rng.zipf(1.3, 30_000) % 30
    assert pn.score(truth, found)["ami"] == pytest.approx(
        metrics.adjusted_mutual_info_score(truth, found), abs=1e-10
    )


@pytest.mark.parametrize("labels", [[0], [3] * 9, list(range(9))])
def test_equal_degenerate_partitions_score_one(labels):
    assert pn.score(labels, labels[::-1], NAMES) == dict.fromkeys(NAMES, 1)


def test_singletons_fool_nmi_only():
    scores = pn.score(np.arange(1000) // 50, np.arange(1000), ["nmi", "ami", "rmi"])
    assert scores == pytest.approx({"nmi": 0.605, "ami": 0, "rmi": 0}, abs=5e-4)


def test_every_form_is_joined_by_node():
    truth, found = [0, 0, 0, 1, 1, 2], [5, 5, -1, -1, -1, 10**12]
    expected = pn.score(truth, found, NAMES)
    backwards = dict(reversed(list(enumerate(found))))
    for form in (
        backwards,
        [{5}, {4, 3, 2}, {1, 0}],
        list("aabbbc"),
        igraph.Clustering([0, 0, 1, 1, 1, 2]),
    ):
        assert pn.score(truth, form, NAMES) == pytest.approx(expected)
    named = dict(zip("uvwxyz", truth, strict=True))
    assert pn.score(named, [["z"], list("yxw"), list("vu")], NAMES) == pytest.approx(expected)


@given(partitions(), st.sampled_from(["wrong", "random", "a community"]))
def test_leaving_nodes_out_does_not_pay(sides, which):
    truth, found = sides
    lots = np.random.default_rng(0).random(len(truth))
    left_out = {"wrong": truth != found, "random": lots < 0.2, "a community": truth == truth[0]}[
        which
    ]
    names = [*NAMES, "accuracy", "f1"]
    full = pn.score(truth, found, names)
    assume(left_out.any() and full["ami"] > 0.1)
    partial = pn.score(truth, {node: found[node] for node in np.flatnonzero(~left_out)}, names)
    assert partial.pop("coverage") == pytest.approx(1 - left_out.mean())
    # A result that is worse than chance can always reach chance, by saying nothing.
    assert [name for name in names if partial[name] > max(full[name], 0)] == []


def test_a_partial_truth_scores_its_own_nodes():
    for truth in {0: "a", 1: "a", 3: "b"}, ["a", "a", None, "b"]:
        assert pn.score(truth, [0, 0, 0, 1], "ami") == {"ami": 1, "truth_coverage": 0.75}


@pytest.mark.parametrize(
    ("truth", "found", "message"),
    [
        ([0, 1], [0, 1, 1], "2 and 3 nodes"),
        ([0, 1], {1: 0, 2: 1}, "node 2"),
        ({"0": 0}, {0: 0}, "no node in common"),
        ([0, 0, 1], [{0, 1}, {1, 2}], "several communities"),
        (None, [0], "no labels"),
        ([], [], "labels no node"),
    ],
)
def test_mismatches_are_refused(truth, found, message):
    with pytest.raises(ValueError, match=message):
        pn.score(truth, found, "nmi")


def test_graphs_whose_nodes_are_out_of_order_are_joined_by_node():
    net = pn.npso(200, seed=1)
    graph = nx.Graph(net.edges[::-1].tolist())
    nx.set_node_attributes(graph, dict(enumerate(net.labels)), "community")
    assert pn.score(net, graph, "ami") == {"ami": 1}
    found = pn.detect(graph, seed=1)
    expected = pn.score(net.labels, dict(zip(graph, found, strict=True)))
    assert pn.score(dict(enumerate(net.labels)), found) == pytest.approx(expected)
    assert pn.score(net, found) == pytest.approx(expected)


def test_bare_arrays_score_as_lists_do():
    rng = np.random.default_rng(1)
    for _ in range(100):
        n = rng.integers(1, 300)
        truth, found = (
            (rng.integers(rng.integers(1, 40), size=n) * rng.choice([1, 3, -2])).astype(kind)
            for kind in rng.choice(["i1", "i4", "i8"], 2)
        )
        assert pn.score(truth, found) == pn.score(truth.tolist(), found.tolist())


@pytest.fixture(scope="module")
def shuffled():
    """A network, and what Louvain finds in its graph when the integer nodes are out of order."""
    net = pn.npso(300, m=6, communities=5, seed=2)
    graph = nx.Graph()
    graph.add_nodes_from(np.random.default_rng(1).permutation(net.n).tolist())
    graph.add_edges_from(net.edges.tolist())
    return net, graph, pn.detect(graph, seed=1)


def truths(net):
    return [dict(enumerate(net.labels)), net, net.communities, net.to_networkx()]


@pytest.mark.parametrize(
    "change",
    [
        lambda found: found.copy(),
        lambda found: found.astype(int),
        lambda found: found.astype(str),
        lambda found: pickle.loads(pickle.dumps(found)),
        lambda found: pickle.loads(pickle.dumps(found, 5)),
        lambda found: 2 * found + 1,
        lambda found: found // 2,
        lambda found: found > 1,
        lambda found: np.minimum(found, 2),
        lambda found: np.where(found == 3, 0, found),
        np.copy,
        copy.copy,
        copy.deepcopy,
    ],
)
def test_copies_and_arithmetic_keep_each_label_with_its_node(shuffled, change):
    net, graph, found = shuffled
    by_node = dict(zip(graph, change(np.array(found)).tolist(), strict=True))
    for truth in truths(net):
        assert pn.score(truth, change(found)) == pytest.approx(pn.score(truth, by_node))


@pytest.mark.parametrize(
    "strip",
    [
        np.array,
        np.asarray,
        list,
        tuple,
        pl.Series,
        lambda found: found[:],
        lambda found: found.tolist(),
        lambda found: [f"group {9 - label}" for label in found],
        lambda found: np.ma.masked_equal(found, 2),
    ],
)
def test_a_result_that_lost_its_names_is_refused_where_the_order_differs(shuffled, strip):
    net, graph, found = shuffled
    for truth in truths(net):
        for sides in (truth, strip(found)), (strip(found), truth):
            with pytest.raises(pn.InputError, match=r"dict\(zip\(graph"):
                pn.score(*sides)
    labelled = graph.copy()
    nx.set_node_attributes(labelled, dict(enumerate(net.labels)), "community")
    assert pn.score(labelled, strip(found))["ami"] > 0.4


def test_a_result_put_in_the_order_of_ids_is_read_in_that_order(shuffled):
    net, graph, found = shuffled
    assert pn.score(net, found[np.argsort(list(graph))]) == pytest.approx(pn.score(net, found))
    in_order = pn.detect(net, seed=1)
    assert pn.score(net, in_order.tolist()) == pytest.approx(pn.score(net.labels, in_order))
    with pytest.raises(pn.InputError, match="another order"):
        pn.score(found, in_order)


def test_a_result_keeps_its_names_in_another_process(shuffled):
    net, _, found = shuffled
    program = "import pickle, sys, plantednet as p; print(p.score(*pickle.load(sys.stdin.buffer)))"
    sent = pickle.dumps((dict(enumerate(net.labels)), found))
    printed = subprocess.check_output([sys.executable, "-c", program], input=sent)
    assert printed.decode().strip() == str(pn.score(dict(enumerate(net.labels)), found))
