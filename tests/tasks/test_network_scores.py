"""found_modularity and conductance, against other libraries and their definitions."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import plantednet as pn
from plantednet.tasks.communities.scores import SCORES, score_answer

BOTH = ["found_modularity", "conductance"]
TRIANGLES = pn.Network.from_edges([(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)], n=7)


def networks(count):
    """Small ones of each kind, with their labels made noisy as an answer."""
    rng = np.random.default_rng(1)
    for turn in range(count):
        n, directed = rng.integers(12, 50), bool(turn % 2)
        labels = rng.integers(rng.integers(2, 6), size=n)
        chances = np.where(labels[:, None] == labels, 0.6, 0.05) * rng.random(n) * (1 - np.eye(n))
        edges = np.argwhere(rng.random((n, n)) < (chances if directed else np.triu(chances)))
        weights = rng.lognormal(size=len(edges)) if turn % 4 > 1 else None
        network = pn.Network.from_edges(edges, n, labels, weights=weights, directed=directed)
        yield network, np.where(rng.random(n) < 0.15, rng.integers(6, size=n), labels), rng


def as_sets(*layers):
    labels = np.column_stack(layers)
    return [set(np.nonzero(labels == group)[0].tolist()) for group in np.unique(labels)]


def networkx_conductance(network, groups):
    graph = network.undirected().to_networkx()
    if network.directed and network.weights is None:  # Opposite arcs are two links.
        graph = replace(network, weights=np.ones(len(network.edges))).undirected().to_networkx()
    return np.mean(
        [
            nx.conductance(graph, group, weight="weight")
            if nx.volume(graph, graph.nodes - group)
            else 1
            for group in groups
            if nx.volume(graph, group)
        ]
    )


def test_partitions_match_igraph_and_networkx():
    for network, found, _ in networks(80):
        ours, groups = pn.score(network, found, BOTH), as_sets(found)
        for theirs in (
            network.to_igraph().modularity(found, network.weights),
            nx.community.modularity(network.to_networkx(), groups),
        ):
            assert ours["found_modularity"] == pytest.approx(theirs, abs=1e-13)
        assert ours["conductance"] == pytest.approx(
            networkx_conductance(network, groups), abs=1e-12
        )


def test_covers_match_the_definitions():
    for network, found, rng in networks(80):
        more = (np.where(rng.random(network.n) < 0.3, rng.permutation(found), found) for _ in "ab")
        groups, matrix = as_sets(found, *more), network.to_scipy().toarray()
        member = np.array([[node in group for group in groups] for node in range(network.n)])
        shares = member / member.sum(axis=1, keepdims=True)
        surplus = matrix - np.outer(matrix.sum(axis=1), matrix.sum(axis=0)) / matrix.sum()
        expected = np.sum(surplus * (shares @ shares.T)) / matrix.sum()
        assert list(pn.score(network, groups, BOTH).values()) == pytest.approx(
            [expected, networkx_conductance(network, groups)], abs=1e-12
        )


def test_leaving_nodes_out_does_not_pay():
    for network, found, rng in networks(120):
        full, nodes = pn.score(network, found, BOTH), np.arange(network.n)
        for left_out in (
            found != network.labels,
            found == found[0],
            *(nodes == node for node in nodes),
            rng.random(network.n) < 0.2,
        ):
            partial = pn.score(network, np.ma.masked_array(found, left_out), BOTH)
            assert partial.get("coverage", 1) == pytest.approx(1 - left_out.mean())
            assert partial["found_modularity"] <= max(full["found_modularity"], 0) + 1e-13
            assert partial["conductance"] >= full["conductance"] - 1e-13


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ([0, 0, 0, 1, 1, 1, 2], [5 / 14, 1 / 7]),
        ([{0, 1, 2}, {3, 4, 5}], [5 / 14, 1 / 7, 6 / 7]),  # Node 6 has no links.
        ([{0, 1, 2}, {3, 4}], [4 / 7 - (9**2 + 5**2) / 14**2, (3 / 5 + 5 / 5 + 1) / 3, 5 / 7]),
        ([0] * 7, [0, 1]),
        ([0] * 6 + [1], [0, 1]),
        (range(7), [-34 / 196, 1]),
        ([], [0, 1, 0]),
    ],
)
def test_values_worked_by_hand(found, expected):
    assert list(pn.score(TRIANGLES, found, BOTH).values()) == pytest.approx(expected)


def test_one_group_is_worst_however_the_weights_round():
    for network, found, _ in networks(20):
        assert pn.score(network, found * 0, BOTH) == {"found_modularity": 0, "conductance": 1}


def test_any_graph_is_joined_by_node():
    names = dict(zip(range(7), "gfedcba", strict=True))
    graph = nx.relabel_nodes(TRIANGLES.to_networkx(), names)
    labels = [0, 0, 0, 1, 1, 1, 2]
    expected = pn.score(TRIANGLES, labels, BOTH)
    assert pn.score(graph, [set("a"), set("bcd"), set("efg")], BOTH) == expected
    assert pn.score(TRIANGLES.to_igraph(), labels, BOTH) == expected
    assert pn.score(TRIANGLES.to_scipy(), labels, BOTH) == expected


@pytest.mark.parametrize(
    ("network", "names", "message"),
    [
        ([0] * 7, BOTH, "must be the network"),
        (TRIANGLES, ["conductance", "ami"], "ami needs the true communities"),
        (replace(TRIANGLES, edges=TRIANGLES.edges[:0]), BOTH, "with edges"),
        (replace(TRIANGLES, weights=np.arange(7.0) - 1), BOTH, "not negative"),
        (replace(TRIANGLES, weights=np.zeros(7)), BOTH, "not all 0"),
    ],
)
def test_what_does_not_apply_is_refused_or_left_empty(network, names, message):
    with pytest.raises(pn.InputError, match=message):
        pn.score(network, [0] * 7, names)
    if isinstance(network, pn.Network):
        assert score_answer(network, [0] * 7, names)[names[-1]] is None


def test_an_experiments_scores_are_those_of_score_to_the_last_bit():
    for network, found, rng in networks(4):
        some = rng.random(network.n) < 0.2
        cover = as_sets(found, np.where(some, rng.permutation(found), found))
        memberships = np.array(sorted((v, c) for c, group in enumerate(cover) for v in group))
        for truth in (
            network,
            replace(network, labels=np.ma.masked_array(network.labels, some[::-1])),
            replace(network, labels=None, memberships=memberships),
            replace(network, labels=None),
        ):
            for answer in found, np.ma.masked_array(found, some), cover, cover[1:]:
                row = score_answer(truth, answer, SCORES)
                extras = {key: row.pop(key) for key in list(row) if key not in SCORES}
                for name, value in row.items():
                    if value is None:
                        with pytest.raises(pn.InputError):
                            pn.score(truth, answer, name)
                    else:
                        assert pn.score(truth, answer, name) == {name: value} | extras
