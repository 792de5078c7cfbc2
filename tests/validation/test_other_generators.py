"""LFR, its bases, GPA and Girvan–Newman against independent figures and literal procedures."""

import csv

import igraph
import numpy as np
import pytest
from helpers import REFERENCE, assert_simple
from scipy import stats

import plantednet as pn
from plantednet.core.igraph_calls import seeded_igraph
from plantednet.models.hyperbolic.angles import attraction

ROWS = list(csv.DictReader((REFERENCE / "lfr-stats.csv").read_text().splitlines()))


def topology(net, seed):
    graph = net.to_igraph()
    distances = np.array(graph.distances(range(0, net.n, 50)))
    return {
        "transitivity": graph.transitivity_undirected(),
        "avg_local_clustering": graph.transitivity_avglocal_undirected("zero"),
        "avg_distance": distances[distances > 0].mean(),
        "nmi_louvain": pn.score(net.labels, pn.detect(net, "louvain", seed=seed), "nmi")["nmi"],
    }


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['sizes']}-{row['mu']}")
def test_cm_agrees_with_the_original_program(row):
    sizes = {} if row["sizes"] == "default" else {"min_community": 20, "max_community": 700}
    request = {
        "mixing": float(row["mu"]),
        "mean_degree": float(row["mean_degree_mean"]),
        "max_degree": 90,
    }
    ours = [topology(pn.lfr(5000, **request, **sizes, seed=seed), seed) for seed in range(6)]
    for name in ours[0]:
        values = np.array([network[name] for network in ours])
        mean, sd = float(row[f"{name}_mean"]), float(row[f"{name}_sd"])
        error = max(sd, values.std(ddof=1)) * np.sqrt(1 / int(row["networks"]) + 1 / len(values))
        # The programs differ in small rules, so 3% is allowed on top of the sampling error.
        assert abs(values.mean() - mean) <= 4 * error + 0.03 * mean, (name, values.mean(), mean)


@pytest.mark.parametrize(
    ("options", "assortativity", "one_way", "transitivity"),
    [
        ({"base": "ba"}, (-0.06, -0.01), (0.30, 0.37), 0.26),
        ({"base": "ev"}, (-0.07, -0.03), (0.27, 0.35), 0.26),
    ],
)
def test_growing_bases_agree_with_an_independent_implementation(
    options, assortativity, one_way, transitivity
):
    for index, mixing in enumerate([0.05, 0.95]):
        nets = [pn.lfr(5000, m=15, mixing=mixing, seed=seed, **options) for seed in range(10)]
        graphs = [net.to_igraph() for net in nets]
        assert np.mean([g.assortativity_degree() for g in graphs]) == pytest.approx(
            assortativity[index], abs=0.05
        )
        correlations = [np.corrcoef(net.degrees[net.edges].T)[0, 1] for net in nets]
        assert np.mean(correlations) == pytest.approx(one_way[index], abs=0.05)
        if index == 0:
            assert np.mean([g.transitivity_undirected() for g in graphs]) == pytest.approx(
                transitivity, abs=0.05
            )


def test_degrees_and_sizes_follow_their_laws():
    net = pn.lfr(
        200_000,
        mean_degree=12,
        max_degree=40,
        gamma=2.5,
        mixing=0.6,
        min_community=20,
        max_community=60,
        size_exponent=1.5,
        seed=1,
    )
    for values, low, high, exponent in (
        (net.degrees, net.degrees.min() + 1, 40, 2.5),
        (np.bincount(net.labels), 20, 60, 1.5),
    ):
        counts, weights = np.bincount(values)[low:], np.arange(low, high + 1.0) ** -exponent
        assert stats.chisquare(counts, weights / weights.sum() * counts.sum()).pvalue > 1e-4


def test_barabasi_albert_matches_igraph():
    with seeded_igraph(1):
        theirs = igraph.Graph.Barabasi(
            50_000, 3, zero_appeal=0, start_from=igraph.Graph.Full(4)
        ).degree()
    counts = [
        np.bincount(np.minimum(d, 40))[3:]
        for d in (theirs, pn.barabasi_albert(50_000, m=3, seed=1).degrees)
    ]
    assert stats.chi2_contingency(counts).pvalue > 1e-4


def literal_evolutionary(n, m, rng, b=1.5, selection=0.99):
    links = np.zeros((n, n), bool)
    links[: m + 1, : m + 1] = ~np.eye(m + 1, dtype=bool)
    cooperates, weights = np.ones(n, bool), np.full(n, 1 - selection)
    for node in range(m + 1, n):
        if (node - m - 1) % 10 == 0:
            degrees = links.sum(axis=1)
            payoffs = links[:, cooperates].sum(axis=1) * np.where(cooperates, 1, b)
            others = (links[:node] * rng.random((node, n))).argmax(axis=1)
            chance = (payoffs[others] - payoffs[:node]) / (
                b * np.maximum(degrees[:node], degrees[others])
            )
            cooperates[:node] = np.where(
                rng.random(node) < chance, cooperates[others], cooperates[:node]
            )
            weights[:node] = 1 - selection + selection * payoffs[:node]
        targets = rng.choice(node, m, replace=False, p=weights[:node] / weights[:node].sum())
        links[node, targets] = links[targets, node] = True
        cooperates[node] = rng.random() < 0.5
    return links.sum(axis=1).std(), cooperates.mean()


def test_evolutionary_matches_the_literal_game():
    rng = np.random.default_rng(1)
    theirs = np.array([literal_evolutionary(200, 4, rng) for _ in range(150)])
    nets = [pn.evolutionary(200, m=4, seed=seed) for seed in range(600)]
    ours = np.array(
        [(net.degrees.std(), net.provenance["achieved"]["cooperators"]) for net in nets]
    )
    assert stats.mannwhitneyu(ours, theirs).pvalue.min() > 1e-4
    assert_simple(pn.evolutionary(300, m=20, selection=1, temptation=5, seed=1))


def attractiveness_by_distance(older, candidates, beta):
    new = 2 * np.log(len(older) + 1)
    old = beta * 2 * np.log(np.arange(1, len(older) + 1)) + (1 - beta) * new
    cosh = np.cosh(new) * np.cosh(old) - np.sinh(new) * np.sinh(old) * np.cos(
        candidates[:, None] - older
    )
    return (cosh <= np.cosh(new)).sum(axis=1)


@pytest.mark.parametrize(("attractiveness", "gamma"), [(0, 3), (0.1, 2.2), (2, 3), (0, 20)])
def test_gpa_steps_match_the_papers_procedure(attractiveness, gamma):
    beta, rng, time, draws = 1 / (gamma - 1), np.random.default_rng(1), 200, 4000
    older = attraction.draw_angles(time - 1, beta, attractiveness, 1, time)

    def papers():
        candidates = rng.uniform(0, 2 * np.pi, time)
        weights = attractiveness_by_distance(older, candidates, beta) + attractiveness
        return rng.choice(candidates, p=weights / weights.sum() if weights.any() else None)

    def raced():
        angles = np.append(older, 0)
        attraction.race_angles(angles, time - 1, beta, attractiveness, rng)
        return angles[-1]

    expected = np.array([papers() for _ in range(draws)])
    for step in raced, lambda: attraction.literal_step(older, beta, attractiveness, rng):
        drawn = np.array([step() for _ in range(draws)])
        assert stats.ks_2samp(drawn, expected).pvalue > 1e-4
        pulls = (attractiveness_by_distance(older, angles, beta) for angles in (drawn, expected))
        assert stats.mannwhitneyu(*pulls).pvalue > 1e-4


@pytest.mark.parametrize("temperature", [0, 0.5, 2])
def test_gpa_networks_and_soft_communities(temperature):
    net = pn.gpa(3000, m=3, temperature=temperature, attractiveness=0.1, seed=1)
    assert_simple(net)
    assert (len(net.edges), net.labels) == (8994, None)
    order = np.argsort(net.angles)
    wide = np.diff(net.angles[order]) > 2 * np.pi * np.log(3000) / 3000
    assert wide.sum() > 5
    assert np.array_equal(np.diff(pn.soft_communities(net)[order]) != 0, wide)


def test_girvan_newman_links_every_pair_with_its_probability():
    counts = np.zeros((2, 2))
    for seed in range(300):
        net = pn.girvan_newman(mixing=0.25, seed=seed)
        assert_simple(net)
        outside = net.labels[net.edges[:, 0]] != net.labels[net.edges[:, 1]]
        for kind in 0, 1:
            degrees = np.bincount(net.edges[outside == kind].ravel(), minlength=128)
            counts[kind] += degrees.mean(), degrees.var(ddof=1)
    expected = [stats.binom(31, 12 / 31).stats(), stats.binom(96, 4 / 96).stats()]
    assert np.allclose(counts / 300, expected, rtol=0.04)
    assert len(pn.girvan_newman(12, communities=3, mean_degree=11, mixing=8 / 11).edges) == 66
