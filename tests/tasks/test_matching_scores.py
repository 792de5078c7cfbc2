"""f1 and accuracy, against SciPy and their definitions."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix

import plantednet as pn
from plantednet.core.communities import group_codes
from plantednet.tasks.communities.partitions import Table, best_matching


def test_the_matching_is_as_heavy_as_scipys():
    rng = np.random.default_rng(1)
    for _ in range(500):
        n, (height, width) = rng.integers(1, 2000), rng.integers(1, 60, size=2)
        truth = rng.choice(height, n, p=rng.dirichlet(np.ones(height)))
        noise = rng.choice(width, n, p=rng.dirichlet(np.ones(width)))
        nearby = (truth + rng.integers(3, size=n)) % width  # It makes long augmenting paths.
        found = np.where(rng.random(n) < rng.choice([0, 0.5, 1]), noise, nearby)
        dense = contingency_matrix(truth, found)
        most = dense[linear_sum_assignment(dense, maximize=True)].sum()
        rows, columns = best_matching(Table.of(group_codes(truth), group_codes(found)))
        assert len(set(rows)) == len(set(columns)) == len(rows)
        assert dense[rows, columns].sum() == most and dense[rows, columns].all()
        assert pn.score(truth, found, "accuracy") == {"accuracy": most / n}


def test_the_largest_overlap_is_not_always_matched():
    truth, found = [0] * 5 + [1] * 2, [0, 0, 0, 1, 1, 0, 0]
    assert pn.score(truth, found, "accuracy") == {"accuracy": 4 / 7}


def test_a_hundred_thousand_groups_are_matched():
    nodes = np.arange(500_000)
    scores = pn.score(nodes // 5, (nodes + 2) % len(nodes) // 5, ["accuracy", "f1"])
    assert scores == pytest.approx({"accuracy": 0.6, "f1": 0.6})


def test_f1_is_the_mean_of_best_matches_both_ways():
    def one_way(these, those):
        return np.mean([max(2 * len(a & b) / (len(a) + len(b)) for b in those) for a in these])

    def cover(n):
        labels = rng.integers(rng.integers(1, 9), size=(n, rng.integers(1, 3)))
        return [set(np.nonzero(labels == group)[0].tolist()) for group in np.unique(labels)]

    rng = np.random.default_rng(1)
    for n in rng.integers(1, 80, size=100):
        truth, found = cover(n), cover(n)
        expected = (one_way(truth, found) + one_way(found, truth)) / 2
        assert pn.score(truth, found, "f1") == {"f1": pytest.approx(expected, abs=1e-14)}
