import networkx as nx
import numpy as np
import pytest
from helpers import assert_simple, command, edge_set
from hypothesis import given, settings
from hypothesis import strategies as st
from lfr_settings import CLASSIC, PAPER, PITFALLS, check

import plantednet as pn
from plantednet.core.degrees import is_graphical
from plantednet.kernels.pair_set import allocate_pair_set
from plantednet.models.base_graphs.pairing import havel_hakimi


@pytest.mark.parametrize(
    "requests", [PAPER, CLASSIC, PITFALLS * 10], ids=["paper", "classic", "pitfalls"]
)
def test_settings_that_must_work(requests):
    for seed, request in enumerate(requests):
        check(pn.lfr(**request, seed=seed), request)


@settings(max_examples=250)
@given(
    n=st.integers(4, 1200),
    mixing=st.sampled_from([0, 1]) | st.floats(0, 1),
    mean_degree=st.floats(1, 40),
    max_degree=st.none() | st.integers(1, 300),
    gamma=st.floats(0, 4),
    size_exponent=st.floats(0, 3),
    min_community=st.none() | st.integers(1, 100),
    max_community=st.none() | st.integers(1, 700),
    hub_community=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_a_request_is_met_or_refused(**request):
    try:
        net = pn.lfr.entry.attempt(request)
    except pn.InputError as error:
        assert error.proposals
    else:
        check(net, request)


@given(st.lists(st.integers(0, 11), min_size=2, max_size=12))
def test_any_graphical_sequence_is_realised(degrees):
    degrees = np.minimum(degrees, len(degrees) - 1)
    degrees[degrees.argmax()] -= degrees.sum() % 2
    possible = nx.is_graphical(degrees.tolist())
    assert is_graphical(degrees) == possible
    edges = np.empty((degrees.sum() // 2, 2), np.int32)
    assert (
        havel_hakimi(
            allocate_pair_set(len(degrees), len(edges)), degrees, edges, np.ones(1, np.uint64)
        )
        == possible
    )
    if possible:
        for net in pn.configuration(degrees=degrees, seed=1), pn.Network(len(degrees), edges):
            assert_simple(net)
            assert np.array_equal(net.degrees, degrees)


@pytest.mark.parametrize("mixing", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("make", [pn.npso, pn.barabasi_albert, pn.evolutionary])
def test_degrees_stay_and_base_links_are_kept_where_quotas_allow(make, mixing):
    base = make(3000, m=8, seed=1)
    net = pn.lfr(base=base, mixing=mixing, seed=1)
    check(net, {"mixing": mixing})
    assert np.array_equal(net.degrees, base.degrees)
    old, new = edge_set(base.edges), edge_set(net.edges)
    # A cut link would have needed a stub of its kind at both ends that went to a new link instead.
    spare = {(u, net.labels[a] == net.labels[b]) for a, b in new - old for u in (a, b)}
    needless = [
        e for e in old - new if all((u, net.labels[e[0]] == net.labels[e[1]]) in spare for u in e)
    ]
    assert len(needless) <= 0.01 * len(old)
    assert np.array_equal(pn.replay(net).edges, net.edges)


@pytest.mark.parametrize("sizes", [[500, 500], [100, 450, 450], [32] * 4])
def test_given_sequences(sizes):
    degrees = np.tile([14, 15, 18, 17], sum(sizes) // 4)
    for seed in range(20):
        net = pn.lfr(degrees=degrees, community_sizes=sizes, mixing=0.3, seed=seed)
        check(net, {"mixing": 0.3})
        assert np.array_equal(net.degrees, degrees)
        assert np.bincount(net.labels).tolist() == sizes


def test_hubs_get_their_own_community_only_if_asked():
    request = {
        "n": 5000,
        "base": "ev",
        "m": 15,
        "mixing": 0.05,
        "min_community": 18,
        "max_community": 90,
    }
    with pytest.raises(ValueError, match=r"max_community is 90.*hub_community"):
        pn.lfr(**request, seed=1)
    request["hub_community"] = True
    for seed in range(10):
        check(pn.lfr(**request, seed=seed), request)


def test_a_hub_community_with_nearly_half_of_the_external_links_is_wired():
    request = {"mixing": 0.65, "hub_community": True, "min_community": 18, "max_community": 90}
    check(pn.lfr(5000, base="ev", m=15, **request, seed=84746960825897), request)


def test_large_hubs():
    request = {"n": 30_000, "mixing": 0.2, "gamma": 2, "mean_degree": 20, "max_degree": 3000}
    check(pn.lfr(**request, seed=1), request)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"mean_degree": 30, "max_degree": 90, "mixing": 0.1, "max_community": 20},
            "works with max_community=82",
        ),
        ({"mean_degree": 30, "max_degree": 20}, "works with mean_degree=20"),
        ({"mean_degree": 2, "max_degree": 500, "gamma": 2}, r"works with mean_degree=4\.1"),
        ({"min_community": 300, "max_community": 320}, "works with min_community=250"),
        ({"min_community": 600}, "works with min_community=500"),
        (
            {"community_sizes": [900, 100], "mixing": 0.5},
            "over half.*works without community_sizes",
        ),
        ({"community_sizes": [10, 20]}, "add up to 30"),
        ({"degrees": [999, 999] + [1] * 998}, "Erdős"),
        ({"base": "ba", "gamma": 2}, "no effect"),
        ({"base": "er"}, "cm, ba, ev"),
        ({"base": "ev", "n": 10**6}, "limit of 500000"),
        ({"mixing": 1.5}, "mixing=1.5"),
    ],
)
def test_refusals_name_the_constraint_and_a_value(options, message):
    with pytest.raises(ValueError, match=message):
        pn.lfr(**{"n": 1000, "seed": 1} | options)


@pytest.mark.parametrize("make", [pn.lfr, pn.girvan_newman, pn.npso])
def test_ids_do_not_reveal_communities(make):
    labels = make(20_000, seed=1).labels
    chance = np.sum((np.bincount(labels) / len(labels)) ** 2)
    assert np.mean(labels[1:] == labels[:-1]) == pytest.approx(
        chance, abs=4 * np.sqrt(chance / len(labels))
    )


def test_every_model_from_the_command_line_and_in_experiments(tmp_path):
    command("generate", "barabasi-albert", "--n", 300, "--m", 4, "--out", "ba", cwd=tmp_path)
    command(
        "generate", "lfr", "--base", "ba/edges.tsv", "--mixing", 0.4, "--out", "lfr", cwd=tmp_path
    )
    assert np.array_equal(pn.read(tmp_path / "lfr").degrees, pn.read(tmp_path / "ba").degrees)
    networks = [
        {"model": "lfr", "n": 300, "mean_degree": 10, "base": ["cm", "ba", "ev"]},
        {"model": "lfr", "n": 300, "base": [str(tmp_path / "ba"), {"model": "pso", "m": 5}]},
        {
            "model": ["gpa", "girvan_newman", "configuration", "barabasi_albert", "evolutionary"],
            "n": 200,
        },
    ]
    table = pn.run({"methods": [], "measures": ["clustering"], "networks": networks}, workers=1)
    assert len(table) == 10
    assert (table["clustering"] > 0).all()


@pytest.mark.parametrize(
    "base",
    [nx.les_miserables_graph(), {"model": "npso", "n": 200, "proportions": np.array([1, 2])}],
)
def test_any_base_is_stored_and_replayed(base, tmp_path):
    net = pn.lfr(base=base, mixing=0.5, seed=1)
    net.write(tmp_path / "net")
    again = pn.replay(tmp_path / "net")
    assert np.array_equal(again.edges, net.edges)
    assert np.array_equal(again.names, net.names)


def test_swaps_do_not_depend_on_which_pairs_are_in_the_matrix():
    degrees = pn.configuration(3000, gamma=2, max_degree=900, mean_degree=12, seed=1).degrees
    results = np.empty((2, degrees.sum() // 2, 2), np.int32)
    for hubs_first, edges in enumerate(results):
        room = allocate_pair_set(len(degrees), len(edges), bool(hubs_first))
        assert havel_hakimi(room, degrees, edges, np.ones(1, np.uint64))
    assert np.array_equal(*results)
    assert np.array_equal(pn.Network.from_edges(results[1]).degrees, degrees)
