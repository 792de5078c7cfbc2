"""The scores of covers against their definitions."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import entr

import plantednet as pn


def naive_cover_scores(first, second, n):
    def entropy(group):
        return entr(len(group) / n) + entr(1 - len(group) / n)

    def given_best(x, others):
        options = [entropy(x)]
        for y in others:
            a, b, c, d = entr(np.array([n - len(x | y), len(y - x), len(x - y), len(x & y)]) / n)
            options += [a + b + c + d - entropy(y)] if a + d >= b + c else []
        return min(options)

    sides = [
        np.array([(entropy(x), given_best(x, b)) for x in a]).T
        for a, b in [(first, second), (second, first)]
    ]
    counts = np.array(
        [
            [sum({*pair} <= g for g in side) for pair in itertools.combinations(range(n), 2)]
            for side in (first, second)
        ]
    )
    chance = np.mean(counts[0][:, None] == counts[1])
    return {
        "onmi": sum((own - left).sum() for own, left in sides)
        / 2
        / max(own.sum() for own, _ in sides),
        "onmi_lfk": 1 - sum((left / own).mean() for own, left in sides) / 2,
        "omega_index": (np.mean(counts[0] == counts[1]) - chance) / (1 - chance),
    }


@given(st.integers(0, 10**6))
def test_cover_scores_match_their_definitions(seed):
    rng, covers = np.random.default_rng(seed), []
    for _ in range(2):
        groups = [
            set(rng.choice(40, rng.integers(1, 36), replace=False).tolist())
            for _ in range(rng.integers(1, 7))
        ]
        covers.append(groups + [{node} for node in set(range(40)).difference(*groups)])
    expected = naive_cover_scores(*covers, 40)
    assert pn.score(*covers, expected) == pytest.approx(expected, abs=1e-9)
    assert pn.score(covers[0], covers[0][::-1], expected) == pytest.approx(
        dict.fromkeys(expected, 1)
    )


def test_omega_is_ari_on_partitions():
    scores = pn.score(*np.random.default_rng(1).integers(9, size=(2, 500)), ["omega_index", "ari"])
    assert scores["omega_index"] == pytest.approx(scores["ari"])
    names = ["onmi", "onmi_lfk", "omega_index"]
    assert pn.score([0] * 5, [0] * 5, names) == pytest.approx(dict.fromkeys(names, 1))
