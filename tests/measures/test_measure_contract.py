"""What holds for every member of the table of measures."""

import inspect
import math
from pathlib import Path

import numpy as np
import pytest

import plantednet as pn
from plantednet.measures.context import MeasureContext
from plantednet.measures.table import MEASURES

MANUAL = Path(__file__).parents[2] / "docs" / "measures.md"
every_measure = pytest.mark.parametrize("entry", MEASURES.values(), ids=MEASURES)


@pytest.fixture(scope="module")
def net():
    return pn.npso(80, m=3, temperature=0.6, seed=1)


@every_measure
def test_it_is_described_where_users_look(entry):
    assert entry.label[0].isupper()
    assert entry.summary.endswith(".")
    assert entry.name in pn.measure.__doc__
    assert entry.reference is None or entry.reference.short in pn.measure.__doc__
    assert f"| `{entry.name}` |" in MANUAL.read_text()
    assert [other.label for other in MEASURES.values()].count(entry.label) == 1


@every_measure
def test_it_depends_on_the_seed_alone_and_leaves_the_network(entry, net):
    edges = net.edges.copy()
    alone = pn.measure(net, entry.name, repeats=4, seed=1, threads=1)
    among = pn.measure(net, ["sigma", "transitivity", entry.name], repeats=4, seed=1, threads=3)
    assert type(alone[entry.name]) is float
    assert math.isfinite(alone[entry.name])
    assert alone[entry.name] == among[entry.name]
    assert alone.standard_errors.get(entry.name) == among.standard_errors.get(entry.name)
    assert np.array_equal(net.edges, edges)


@every_measure
def test_it_does_as_its_entry_declares(entry, net):
    unlabelled = pn.Network(net.n, net.edges)
    assert bool(pn.measure(unlabelled, entry.name, repeats=4, seed=1).reasons) == entry.needs_labels
    assert (entry.name in pn.measure(net)) == entry.by_default
    assert (entry.name in pn.measure(unlabelled)) == (entry.by_default and not entry.needs_labels)
    assert 0 <= entry.cost(MeasureContext(net)) < 10


@every_measure
@pytest.mark.parametrize(("edges", "n"), [([], 0), ([], 3), ([(0, 1)], 2)])
def test_on_a_trivial_graph_it_has_a_value_or_a_reason(entry, edges, n):
    result = pn.measure(pn.Network.from_edges(edges, n), entry.name, repeats=2, seed=1)
    assert math.isfinite(result[entry.name]) != (entry.name in result.reasons)


def test_the_call_documents_each_parameter():
    for name in inspect.signature(pn.measure).parameters:
        assert f"\n{name} : " in pn.measure.__doc__


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": "clusterin"}, "Did you mean 'clustering'"),
        ({"names": 5}, "Unknown measure 5"),
        ({"names": [["mixing"]]}, "Unknown measure"),
        ({"repeats": 0}, "repeats=0"),
        ({"repeats": 2.5}, "repeats=2.5"),
        ({"repeats": True}, "repeats=True"),
        ({"repeats": 10**7}, "repeats=10000000"),
        ({"seed": -1}, "seed=-1"),
        ({"threads": 0}, "threads=0"),
    ],
)
def test_a_bad_option_is_named(net, options, message):
    with pytest.raises(pn.InputError, match=message):
        pn.measure(net, **options)
