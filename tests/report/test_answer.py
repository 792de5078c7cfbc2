from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import plantednet as pn
from plantednet.report.answer import Answer

RING = [(i, (i + 1) % 6) for i in range(6)]
NET = pn.Network.from_edges(RING, labels=[0, 0, 0, 1, 1, 1])


def drawn(net, labels):
    """The nodes' colours, the nodes that have rings, and the caption."""
    figure = net.plot(labels=labels)
    _, dots, rings, *_ = figure.axes[0].collections
    ringed = [dots.get_offsets().tolist().index(point) for point in rings.get_offsets().tolist()]
    return dots.get_facecolors(), ringed, figure.texts[0].get_text()


@pytest.mark.parametrize(
    ("labels", "mistakes"),
    [
        ([7, 7, 3, 3, 3, 3], [2]),
        (np.ma.masked_array([1, 1, 1, 0, 0, 0], [0, 1, 0, 0, 0, 0]), [1]),
        ({5: "a", 4: "a", 3: "b", 0: "c", 1: "c"}, [2, 3]),
        ([{3, 4, 5}, {0, 1, 2}], []),
        ([{2, 3, 4, 5}, {0, 1, 2}], [2]),
    ],
)
def test_an_answer_takes_the_planted_colours_and_its_mistakes_are_ringed(labels, mistakes):
    colours, ringed, caption = drawn(NET, labels)
    planted = NET.plot().axes[0].collections[1].get_facecolors()
    assert ringed == mistakes and f"mistakes: {len(mistakes)} of 6 nodes" in caption
    assert (np.delete(colours, mistakes, 0) == np.delete(planted, mistakes, 0)).all()


def test_the_mistakes_are_as_few_as_any_matching_leaves():
    rng = np.random.default_rng(1)
    for count in 2, 5, 9:
        truth, found = rng.integers(5, size=60), rng.integers(count, size=60)
        table = np.histogram2d(truth, found, [range(6), range(count + 1)])[0]
        right = table[linear_sum_assignment(table, maximize=True)].sum()
        assert (
            Answer.of(pn.Network.from_edges(RING, n=60, labels=truth), found).mistakes.sum()
            == 60 - right
        )


def test_names_outliers_and_a_network_without_a_truth():
    named = pn.Network.from_edges(RING, labels=[0, 0, 0, 1, 1, None])
    named = replace(named, names=np.array(list("abcdef")))
    _, ringed, caption = drawn(named, [set("abf"), set("cde")])
    assert ringed == [2] and "1 of 5 nodes" in caption
    colours, ringed, caption = drawn(pn.Network.from_edges(RING), [{0, 1}, {2, 3, 4}])
    assert ringed == [5] and "2 groups found" in caption and len(np.unique(colours, axis=0)) == 3


def test_an_answer_for_another_network_is_refused():
    with pytest.raises(pn.InputError, match="6 and 3 nodes"):
        NET.plot(labels=[0, 0, 1])
