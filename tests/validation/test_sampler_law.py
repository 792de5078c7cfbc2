"""The fast sampler has the law of the paper's implementations."""

import numpy as np
import pytest
from scipy import stats

import plantednet as pn
from plantednet.core.pairs import edge_keys
from plantednet.models.hyperbolic.geometry import Growth
from plantednet.models.hyperbolic.sampler import kernels, literal, pool

# Some 300 comparisons are made, so a correct sampler fails one by chance 0.03% of the time.
P_FLOOR = 1e-6


def angles_of(kind, n):
    rng = np.random.default_rng(0)
    return {
        "uniform": rng.uniform(0, 2 * np.pi, n),
        "mixture": rng.integers(4, size=n) * np.pi / 2 + rng.normal(0, 0.26, n),
        "empty stretches": rng.choice([0, 0.4, 3], n, p=[0.9, 0.09, 0.01]) + rng.normal(0, 0.01, n),
        "needle": rng.normal(0, 1e-6, n),
        "repeated": rng.integers(n // 20, size=n) * (40 * np.pi / n),
    }[kind] % (2 * np.pi)


SETTINGS = [
    ("uniform", 0.5, 3),
    ("mixture", 0.0001, 3),
    ("mixture", 0.1, 3),
    ("mixture", 0.9, 3),
    ("mixture", 0.6, 2),
    ("mixture", 0.99, 5),
    ("mixture", 1, 2.5),
    ("uniform", 3, 2),
    ("empty stretches", 0.05, 2.2),
    ("empty stretches", 0.7, 3),
    ("needle", 0.4, 3),
    ("needle", 1.5, 3),
    ("repeated", 0.2, 2),
    ("repeated", 0.8, 3),
    ("repeated", 2, 3),
]


def two_sample_p(growth, angles, first, second):
    """The least p-value for the histograms of the targets' distance ranks and of their ages."""
    ranks = np.zeros((growth.n, growth.n), int)
    for node in range(1, growth.n):
        ranks[node, np.argsort(growth.distances(angles, node))] = np.arange(node)
    p_values = []
    for feature in (lambda e: ranks[e[:, 1], e[:, 0]]), (lambda e: e[:, 0]):
        bins = [
            (2 * np.log2(feature(np.concatenate(side)) + 1)).astype(int) for side in (first, second)
        ]
        counts = np.array([np.bincount(side, minlength=30) for side in bins])
        p_values.append(stats.chi2_contingency(counts[:, counts.sum(axis=0) >= 40]).pvalue)
    return min(p_values)


def fast_edges(growth, angles, seed):
    options = {"m": growth.m, "temperature": growth.temperature, "gamma": growth.gamma}
    return pn.pso(growth.n, angles=angles, seed=seed, **options).edges


def against_literal(growth, angles, implementation, sample):
    oracle = [literal.literal_edges(growth, angles, implementation, seed) for seed in range(12)]
    return two_sample_p(
        growth, angles, oracle, [sample(growth, angles, seed) for seed in range(100)]
    )


@pytest.mark.parametrize(("kind", "temperature", "gamma"), SETTINGS)
def test_ranks_and_ages_match_implementation_3(kind, temperature, gamma):
    growth = Growth(800, 4, temperature, gamma)
    assert against_literal(growth, angles_of(kind, 800), 3, fast_edges) > P_FLOOR


@pytest.mark.parametrize(("implementation", "temperature"), [(1, 0.4), (1, 0.8), (2, 0.05), (2, 2)])
def test_ranks_and_ages_match_the_rejection_implementations(implementation, temperature):
    growth = Growth(400, 3, temperature, 2.5)
    assert against_literal(growth, angles_of("uniform", 400), implementation, fast_edges) > P_FLOOR


def exact_law_p(growth, angles, networks, nodes):
    """Links come in the order drawn, so each one's place in its exact law must be uniform."""
    rng = np.random.default_rng(1)
    places = {"weight": [], "age": []}
    for node in nodes:
        log_weights = growth.log_weights(angles, node)
        orders = {"weight": np.argsort(-log_weights), "age": np.arange(node)}
        first = len(growth.clique_edges()) + (node - growth.clique) * growth.m
        for name, order in orders.items():
            position = np.argsort(order)
            for edges in networks:
                left = log_weights[order]
                assert (edges[first : first + growth.m, 1] == node).all()
                for target in position[edges[first : first + growth.m, 0]]:
                    weights = np.exp(np.maximum(left - left.max(), -700))
                    before = weights[:target].sum() + rng.random() * weights[target]
                    places[name].append(before / weights.sum())
                    left[target] = -np.inf
    cuts = np.array([0, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 0.99, 0.998, 1])
    return min(
        min(
            stats.kstest(values, "uniform").pvalue,
            stats.chisquare(np.histogram(values, cuts)[0], np.diff(cuts) * len(values)).pvalue,
        )
        for values in places.values()
    )


def against_exact_law(growth, angles, sample):
    nodes = np.random.default_rng(2).choice(np.arange(growth.clique, growth.n), 600, replace=False)
    return exact_law_p(growth, angles, [sample(growth, angles, seed) for seed in range(12)], nodes)


@pytest.mark.parametrize(("kind", "temperature", "gamma"), SETTINGS)
def test_each_draw_follows_the_exact_law(kind, temperature, gamma):
    growth = Growth(20_000, 6, temperature, gamma)
    assert against_exact_law(growth, angles_of(kind, 20_000), fast_edges) > P_FLOOR


def tail_cut_at(rank):
    """A sampler that is exact, except that it sees only so many of the likeliest targets."""
    cache = {}

    def sample(growth, angles, seed):
        rng, parts = np.random.default_rng(seed), [growth.clique_edges()]
        for node in range(growth.clique, growth.n):
            if node not in cache:
                log_weights = growth.log_weights(angles, node)
                kept = np.argsort(-log_weights)[:rank].copy()
                cache[node] = kept, log_weights[kept]
            kept, log_weights = cache[node]
            targets = kept[np.argsort(-log_weights - rng.gumbel(size=len(kept)))[: growth.m]]
            parts.append(np.column_stack([targets, np.full(growth.m, node)]))
        return np.concatenate(parts)

    return sample


@pytest.mark.parametrize(("rank", "passes"), [(200, False), (10**6, True)])
def test_both_tests_catch_a_cut_tail(rank, passes):
    growth, angles = Growth(800, 4, 0.5, 3), angles_of("uniform", 800)
    assert (against_literal(growth, angles, 3, tail_cut_at(rank)) > P_FLOOR) == passes
    assert (against_exact_law(growth, angles, tail_cut_at(rank)) > P_FLOOR) == passes


@pytest.mark.parametrize("kind", ["uniform", "mixture", "empty stretches", "needle", "repeated"])
@pytest.mark.parametrize(("m", "gamma"), [(1, 3), (7, 2), (30, 2.5), (40, 4)])
def test_zero_temperature_takes_exactly_the_nearest(kind, m, gamma):
    growth, angles = Growth(3000, m, 0, gamma), angles_of(kind, 3000)
    targets = fast_edges(growth, angles, 1)[len(growth.clique_edges()) :, 0].reshape(-1, m)
    for node, chosen in enumerate(targets, growth.clique):
        distances = growth.distances(angles, node)
        assert np.allclose(
            np.sort(distances[chosen]), np.sort(distances)[:m], rtol=1e-11, atol=1e-13
        )


@pytest.mark.parametrize("kind", ["uniform", "mixture", "empty stretches", "needle", "repeated"])
@pytest.mark.parametrize(("m", "gamma"), [(1, 2.3), (2.5, 2), (10, 3), (25, 9)])
def test_the_pools_choose_as_the_race_does(kind, m, gamma, monkeypatch):
    growth, angles = Growth(100_000, m, 0, gamma), angles_of(kind, 100_000)
    chosen = np.sort(edge_keys(fast_edges(growth, angles, 1), growth.n))
    monkeypatch.setattr(pool, "MOST_LINKS", 0)
    assert np.array_equal(chosen, np.sort(edge_keys(fast_edges(growth, angles, 1), growth.n)))


def test_the_pools_settle_most_tiles(monkeypatch):
    raced, race = [], kernels.link_tiles
    monkeypatch.setattr(
        kernels, "link_tiles", lambda *given: raced.extend(given[4]) or race(*given)
    )
    pn.npso(100_000, m=10, communities=8, temperature=0, seed=1)
    assert 0 < 16 * len(raced) < 10_000


def test_edges_agree_with_coordinates_at_ten_million_nodes():
    net = pn.npso(10**7, m=2, communities=8, temperature=0, seed=1)
    growth = Growth(net.n, 2, 0, 3)
    for node in 10**5, 3 * 10**6, net.n - 1:
        nearest = np.argpartition(growth.distances(net.angles, node), 2)[:2]
        assert set(net.edges[net.edges[:, 1] == node, 0]) == set(nearest)
