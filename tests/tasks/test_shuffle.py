"""The shuffle that hides the order of a network's nodes from methods."""

from dataclasses import replace

import numpy as np
import pytest

import plantednet as pn
from plantednet.runtime.seeds import stream
from plantednet.tasks.task import shuffle


@pytest.mark.parametrize("directed", [False, True])
def test_a_seed_gives_the_sorted_edges_of_its_permutation(directed):
    net = pn.lfr(8000, directed=directed, seed=1)  # Its edges are worked on in several parts.
    net = replace(net, weights=np.arange(len(net.edges), dtype=float))
    before, (shown, numbers) = net.edges.copy(), shuffle(net, 5)
    assert np.array_equal(numbers, stream(5, "disguise").permutation(net.n))
    expected = numbers[before] if directed else np.sort(numbers[before])
    order = np.lexsort(expected.T[::-1])
    assert np.array_equal(shown.edges, expected[order])
    assert np.array_equal(shown.weights, order)
    assert np.array_equal(net.edges, before)
