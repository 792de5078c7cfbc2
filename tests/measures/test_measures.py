import itertools
import json
import math

import igraph
import networkx as nx
import numpy as np
import pytest
from helpers import REFERENCE, assert_simple
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

import plantednet as pn
from plantednet.measures import against_nulls, null_models, paths, power_law
from plantednet.measures.context import MeasureContext, UndefinedError
from plantednet.measures.table import MEASURES

GRAPHS = json.loads((REFERENCE / "measures.json").read_text())["graphs"]
graphs = st.builds(nx.gnp_random_graph, st.integers(1, 40), st.floats(0, 1), st.integers(0, 99))


@pytest.fixture(params=GRAPHS)
def case(request):
    reference = GRAPHS[request.param]
    return pn.Network.from_edges(reference["edges"], reference["n_nodes"]), reference


def test_deterministic_measures_match_the_authors_tool(case):
    (net, reference), names = case, {"path_length": "char_path", "lcp_correlation": "LCPcorr"}
    ours, theirs = pn.measure(net), reference["deterministic"]
    for name in "clustering", "path_length", "assortativity", "lcp_correlation":
        assert ours[name] == pytest.approx(theirs[names.get(name, name)], abs=1e-9)
    assert ours["powerlaw_exponent"] == pytest.approx(
        theirs["powerlaw_gamma_uncorrected"], abs=0.01
    )
    assert power_law.fit_counts(np.bincount(net.degrees))[1] == theirs["powerlaw_xmin"]


def test_stochastic_measures_match_within_sampling_error(case):
    net, reference = case
    theirs, context = reference["stochastic"], MeasureContext(net, repeats=300, seed=1)

    def error(key):
        return theirs[key]["sd"] * math.sqrt(1 / theirs[key]["count"] + 1 / 300)

    lengths, clusterings = against_nulls.random_statistics(context).mean(axis=0)
    ours = pn.measure(net, ["structural_consistency", "omega", "sigma"], repeats=300, seed=1)
    for value, key in [
        (ours["structural_consistency"], "struct_cons"),
        (lengths, "random_null_char_path"),
        (clusterings, "random_null_clustering"),
        (against_nulls.lattice_clusterings(context).mean(), "lattice_null_clustering"),
    ]:
        assert value == pytest.approx(theirs[key]["mean"], abs=4 * error(key)), key
    for name in "omega", "sigma":
        key = f"smallworld_{name}"
        assert ours[name] == pytest.approx(reference["smallworld_pooled"][key], abs=4 * error(key))
        assert ours.standard_errors[name] == pytest.approx(
            theirs[key]["sd"] / math.sqrt(300), rel=0.5
        )
    best = reference["not_from_authors"]["modularity_without_tie_bug"]["mean"]
    assert best - 1e-6 <= pn.measure(net, "modularity", seed=1)["modularity"] < best + 0.03


def test_rich_club_matches_within_sampling_error(case):
    net, theirs = case[0], case[1]["richclub"]
    observed = against_nulls.club_densities(net.degrees, net.edges)
    assert np.allclose(observed, theirs["phi"][: len(observed)])
    nulls, scale = (
        against_nulls.null_club_densities(MeasureContext(net, seed=1)),
        math.sqrt(1 / theirs["n_nulls"] + 1e-3),
    )
    gaps = abs(nulls.mean(axis=0) - theirs["null_phi_mean"][: len(observed)])
    assert (gaps <= 4 * nulls.std(axis=0) * scale + 1e-9).all()
    p = pn.measure(net, "rich_club_p", seed=1)["rich_club_p"]
    assert p == pytest.approx(theirs["p"], abs=4 * math.sqrt(p * (1 - p)) * scale)


def naive_lcp(graph):
    shared = [set(graph[u]) & set(graph[v]) for u, v in graph.edges]
    counts = np.array(
        [(len(s), sum(len(s & set(graph[u])) for u in s)) for s in shared if s]
    ).reshape(-1, 2)
    return np.corrcoef(counts.T)[0, 1] if len(counts) and np.ptp(counts, axis=0).all() else 0


@given(graphs)
def test_cheap_measures_match_igraph_and_their_definitions(graph):
    labels = np.arange(len(graph)) % 3
    ours = pn.measure(pn.Network.from_edges(graph.edges, len(graph), labels))
    other = igraph.Graph.from_networkx(graph)
    shares = [np.mean([labels[u] != labels[v] for v in graph[u]]) for u in graph if graph[u]]
    expected = {
        "clustering": other.transitivity_avglocal_undirected("zero"),
        "transitivity": other.transitivity_undirected(),
        "assortativity": other.assortativity_degree(),
        "path_length": other.average_path_length(),
        "planted_modularity": other.modularity(labels),
        "mixing": np.mean(shares) if shares else math.nan,
        "lcp_correlation": naive_lcp(graph),
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected, nan_ok=True, abs=1e-9)
    assert ours.reasons.keys() == {name for name, value in ours.items() if math.isnan(value)}


def test_dense_and_long_graphs():
    dense = nx.gnp_random_graph(110, 0.8, seed=1)  # Needs more than one word of bits.
    assert pn.measure(dense, "lcp_correlation")["lcp_correlation"] == pytest.approx(
        naive_lcp(dense)
    )
    assert pn.measure(nx.path_graph(3000), "path_length")["path_length"] == pytest.approx(3001 / 3)


def test_sampled_path_length_has_an_honest_error(monkeypatch):
    net = pn.npso(8000, m=2, seed=1)
    exact = pn.measure(net, "path_length")
    assert not exact.standard_errors
    monkeypatch.setattr(paths, "_EXACT_WORK", 0)
    runs = [pn.measure(net, "path_length", seed=seed) for seed in range(60)]
    z = [
        (run["path_length"] - exact["path_length"]) / run.standard_errors["path_length"]
        for run in runs
    ]
    assert stats.kstest(z, "t", (31,)).pvalue > 1e-3


@pytest.mark.parametrize("exponent", [1.8, 2.5, 3.5])
def test_exponent_is_the_maximum_likelihood_value(exponent):
    values = np.random.default_rng(1).zipf(exponent, 50_000).clip(max=10**6)
    fitted, least, _ = power_law.fit_counts(np.bincount(np.append(values, [0] * 999)))
    tail = values[values >= least]
    best = optimize.minimize_scalar(
        lambda a: a * np.log(tail).mean() + np.log(special.zeta(a, least)),
        bounds=(1.1, 9),
        options={"xatol": 1e-9},
    )
    assert fitted == pytest.approx(best.x, abs=1e-6)
    assert fitted == pytest.approx(exponent, abs=0.06)


def test_power_law_p_is_uniform_for_a_power_law_and_small_otherwise():
    def p(degrees, seed):
        context = MeasureContext(pn.Network.from_edges([], len(degrees)), repeats=100, seed=seed)
        context.degrees = degrees
        return power_law.powerlaw_p(context).value

    rng = np.random.default_rng(1)
    assert (
        stats.kstest([p(rng.zipf(2.8, 400), seed) for seed in range(60)], "uniform").pvalue > 1e-3
    )
    assert p(rng.integers(1, 30, 2000), 1) < 0.02


def test_threads_do_not_matter_and_seeds_do():
    net = pn.npso(150, m=3, temperature=0.6, seed=1)
    one, three = (pn.measure(net, MEASURES, repeats=8, seed=1, threads=t) for t in (1, 3))
    assert (one, one.standard_errors) == (three, three.standard_errors)
    assert one["omega"] != pn.measure(net, "omega", repeats=8, seed=2)["omega"]
    large = pn.npso(12_000, m=10, seed=1)
    assert pn.measure(large, threads=1) == pn.measure(large, threads=3)


@pytest.mark.parametrize("n", [60, 1500])
def test_nulls_keep_degrees_and_stay_simple(n):
    context, rng = MeasureContext(pn.npso(n, seed=1)), np.random.default_rng(1)
    nulls = [null_models.rewired(context, rng, lattice=lattice) for lattice in (False, True)]
    for edges in [*nulls, null_models.cannistraci_muscoloni(context, rng)]:
        assert_simple(pn.Network(n, edges))
        assert sorted(pn.Network(n, edges).degrees) == sorted(context.degrees)


@given(st.builds(nx.gnp_random_graph, st.integers(2, 7), st.floats(0.2, 1), st.integers(0, 99)))
def test_nulls_are_undefined_exactly_when_no_swap_exists(graph):
    arcs = list(graph.to_directed().edges)
    swappable = any(
        len({a, b, c, d}) == 4 and d not in graph[a] and b not in graph[c]
        for (a, b), (c, d) in itertools.product(arcs, arcs)
    )
    try:
        null_models.require_swaps(MeasureContext(pn.Network.from_graph(graph)))
    except UndefinedError:
        assert not swappable
    else:
        assert swappable


@pytest.mark.parametrize(
    "graph", [nx.star_graph(5000), nx.complete_graph(300), nx.empty_graph(3), nx.empty_graph(0)]
)
def test_undefined_measures_are_nan_with_a_reason(graph):
    result = pn.measure(graph, ["omega", "sigma", "rich_club_p", "mixing"])
    assert all(map(math.isnan, result.values()))
    assert len(result.reasons) == 4


@pytest.mark.parametrize("name", ["structural_consistency", "rich_club_p"])
def test_unaffordable_measures_are_refused(name):
    with pytest.raises(ValueError, match="would take about"):
        pn.measure(pn.npso(300_000, m=5, seed=1), ["clustering", name])
