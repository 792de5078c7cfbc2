"""nPSO by mixing, with a fractional m and with overlap."""

import numpy as np
import pytest
from helpers import assert_simple
from hypothesis import given
from hypothesis import strategies as st

import plantednet as pn
from plantednet.models.hyperbolic.sampler.fast import Sampler


@pytest.mark.parametrize("mixing", [0.1, 0.3, 0.5, 0.8])
@pytest.mark.parametrize("n", [1000, 8000])
def test_npso_meets_a_mixing(n, mixing):
    for seed in range(5):
        net = pn.npso(n, m=8, communities=8, mixing=mixing, seed=seed)
        assert pn.measure(net, "mixing")["mixing"] == pytest.approx(mixing, abs=0.01)
    temperature = net.provenance["achieved"]["temperature"]
    assert np.array_equal(
        pn.npso(n, m=8, communities=8, temperature=temperature, seed=seed).edges, net.edges
    )
    assert np.array_equal(pn.replay(net).edges, net.edges)


@pytest.mark.parametrize(
    ("mixing", "options"),
    [(0.05, {}), (0.6, {"m": 2.5}), (0.3, {"gamma": 2.1}), (0.3, {"overlap": 0.2})],
)
def test_a_large_network_meets_a_mixing_in_few_trials(mixing, options, monkeypatch):
    options, trials, link = {"communities": 20, "seed": 1, **options}, [], Sampler.all_edges
    monkeypatch.setattr(Sampler, "all_edges", lambda *given: trials.append(1) or link(*given))
    net = pn.npso(150_000, mixing=mixing, **options)
    assert len(trials) <= 2
    achieved = net.provenance["achieved"]
    assert pn.measure(net, "mixing")["mixing"] == pytest.approx(achieved["mixing"])
    assert achieved["mixing"] == pytest.approx(mixing, abs=0.005)
    direct = pn.npso(150_000, temperature=achieved["temperature"], threads=1, **options)
    assert np.array_equal(direct.edges, net.edges)
    assert np.array_equal(direct.radii, net.radii)


@pytest.mark.parametrize(("n", "mixing"), [(1000, 0), (1000, 0.95), (150_000, 0.95)])
def test_a_mixing_out_of_reach_gives_the_range(n, mixing):
    with pytest.raises(ValueError, match=r"give 0\.0\d+ at T=0 and 0\.8\d+ at"):
        pn.npso(n, m=8, communities=8, mixing=mixing, seed=1)


@given(st.floats(1, 12), st.sampled_from([0, 0.5]))
def test_fractional_m(m, temperature):
    fast, literal = (
        pn.pso(150, m=m, temperature=temperature, sampler=s, seed=1) for s in ("fast", 3)
    )
    assert_simple(fast)
    assert abs(len(fast.edges) - (150 * m - m * (m + 1) / 2)) < 2
    assert np.array_equal(fast.edges[:, 1], literal.edges[:, 1])
    assert temperature or np.array_equal(
        np.sort(fast.edges @ [1, 150]), np.sort(literal.edges @ [1, 150])
    )


@pytest.mark.parametrize("temperature", [0.1, 0.5, 0.9])
def test_a_second_npso_community_is_one_that_the_node_links_to(temperature):
    options = {"m": 10, "communities": 16, "temperature": temperature, "seed": 1}
    plain, net = pn.npso(5000, overlap=0, **options), pn.npso(5000, overlap=0.1, **options)
    assert plain.memberships is None
    assert np.array_equal(plain.edges, net.edges) and np.array_equal(plain.labels, net.labels)
    extra = net.memberships[net.labels[net.memberships[:, 0]] != net.memberships[:, 1]]
    assert len(extra) == len(set(extra[:, 0])) == 500
    links, degrees = net.to_scipy() @ np.eye(16)[net.labels], net.degrees
    single = np.setdiff1d(np.arange(5000), extra[:, 0])
    comparable = []
    for node, second in extra:  # The nodes of the same community that are nearest in degree.
        peers = single[net.labels[single] == net.labels[node]]
        peers = peers[np.argsort(abs(degrees[peers] - degrees[node]))[:10]]
        comparable.append(np.mean(links[peers, second] / degrees[peers]))
    assert np.mean(links[extra[:, 0], extra[:, 1]] / degrees[extra[:, 0]]) > 2 * np.mean(comparable)
