"""What a picture shows of a network."""

import pickle

import numpy as np

import plantednet as pn
from plantednet.report.sketch import Rim, Sketch


def test_each_bar_of_the_rim_has_its_commonest_group():
    angles, groups = np.array([0.01, 0.02, 0.03, 3.2, 3.2, 3.2]), np.array([0, 7, 7, -1, 2, -1])
    rim = Rim.of(angles, groups)
    assert {bar: (rim.counts[bar], rim.main_groups[bar]) for bar in rim.counts.nonzero()[0]} == {
        0: (3, 7),
        24: (3, -1),
    }


def test_a_sketch_of_a_large_network_is_small_and_true():
    net = pn.npso(200_000, m=2, seed=1)
    sketch = Sketch.of(net)
    assert len(pickle.dumps(sketch)) < 2e6
    assert net.degrees.argmax() in sketch.nodes.ids
    for marks in sketch.nodes, sketch.link_ends:
        places = (net.radii / net.radii.max() * np.exp(1j * net.angles))[marks.ids]
        assert np.allclose(marks.points @ [1, 1j], places)
        assert np.array_equal(marks.groups, net.labels[marks.ids])
