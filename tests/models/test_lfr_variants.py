"""Overlapping, weighted and directed LFR."""

import numpy as np
import pytest
from helpers import assert_simple

import plantednet as pn
from plantednet.core.communities import leaves_community, outside_shares
from plantednet.core.pairs import all_pairs, edge_keys
from plantednet.models.lfr import planting, wiring
from plantednet.models.lfr.multi_edges import swap_away
from plantednet.runtime.arrays import offsets


@pytest.mark.parametrize("mixing", [0.1, 0.6])
@pytest.mark.parametrize(("overlapping", "memberships"), [(0, 2), (100, 2), (500, 6), (1000, 2)])
@pytest.mark.parametrize("weights", [None, (0.1, 1.5), (0.5, 1)])
@pytest.mark.parametrize("directed", [False, True])
def test_lfr_in_every_combination(mixing, overlapping, memberships, weights, directed):
    options = {
        "mean_degree": 20,
        "max_degree": 50,
        "gamma": 2,
        "min_community": 20,
        "max_community": 100,
    }
    options |= {
        "mixing": mixing,
        "overlapping_nodes": overlapping,
        "memberships": memberships,
        "directed": directed,
    }
    options |= {"weight_mixing": weights[0], "weight_exponent": weights[1]} if weights else {}
    for seed in range(3):
        net = pn.lfr(1000, seed=seed, **options)
        assert_simple(net)
        member = np.zeros((1000, len(net.communities)), int)
        member[tuple(net.membership_rows().T)] = 1
        assert (
            sorted(member.sum(axis=1)) == [1] * (1000 - overlapping) + [memberships] * overlapping
        )
        assert member.sum(axis=0).min() >= 20 and member.sum(axis=0).max() <= 100
        matrix, outside = net.to_scipy().toarray(), member @ member.T == 0
        links = matrix > 0
        assert (links.sum(), links.sum(axis=0).max() <= 50) == (20_000, True)
        for axis in 0, 1:
            assert np.mean((links * outside).sum(axis) / links.sum(axis)) == pytest.approx(
                mixing, abs=0.01
            )
        assert pn.measure(net, "mixing")["mixing"] == pytest.approx(mixing, abs=0.01)
        if weights:
            both = matrix + matrix.T * directed
            assert np.mean((both * outside).sum(0) / both.sum(0)) == pytest.approx(
                weights[0], abs=0.01
            )
            assert np.mean(abs(both.sum(0) / net.degrees ** weights[1] - 1)) < 0.02


def test_a_link_that_two_communities_made_is_swapped_away():
    rng = np.random.default_rng(1)
    for _ in range(100):
        groups = [[0, 1, 2, 3], [0, 1, *range(4, 14)], [1, 0, *range(14, 24)]]
        rings = [np.column_stack([group, np.roll(group, 1)]) for group in groups[1:]]
        parts = [all_pairs(4), *map(rng.permutation, rings)]
        edges, starts = np.concatenate(parts), offsets(np.array([len(part) for part in parts]))
        assert swap_away(edges, starts, np.sort(edge_keys(edges, 24)), 24, rng)
        assert_simple(pn.Network(24, edges.astype(np.int32)))
        for before, after in zip(parts, np.split(edges, starts[1:-1]), strict=True):
            assert sorted(before.ravel()) == sorted(after.ravel())


def test_repeated_links_do_not_cost_an_attempt(monkeypatch):
    wired, mended, wire, swap = [], [], planting.wire, wiring.swap_away
    monkeypatch.setattr(planting, "wire", lambda *given: wired.append(wire(*given)) or wired[-1])
    monkeypatch.setattr(wiring, "swap_away", lambda *given: mended.append(1) or swap(*given))
    for seed in range(20):
        net = pn.lfr(3000, overlapping_nodes=2400, memberships=3, seed=seed)
        assert_simple(net)
        assert pn.measure(net, "mixing")["mixing"] == pytest.approx(
            net.provenance["achieved"]["mixing"]
        )
    assert mended and len(wired) == 20


def test_overlap_on_a_base_keeps_degrees():
    base = pn.barabasi_albert(2000, m=8, seed=1)
    net = pn.lfr(base=base, overlapping_nodes=400, memberships=3, seed=1)
    assert_simple(net)
    assert np.array_equal(net.degrees, base.degrees)
    assert pn.measure(net, "mixing")["mixing"] == pytest.approx(0.3, abs=0.005)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mixing": 0, "weight_mixing": 0.3}, "out of reach"),
        ({"overlapping_nodes": 2000}, "over n=1000.*works with overlapping_nodes=1000"),
        ({"directed": True, "base": "ba"}, "base='cm'"),
        ({"overlapping_nodes": 1, "memberships": 9, "min_community": 300}, "room for 3"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        pn.lfr(1000, seed=1, **options)


@pytest.mark.parametrize("format", ["tsv", "parquet", "lfr", "graphml", "gml", "mtx", "mat"])
def test_covers_pass_through_files(tmp_path, format):
    net = pn.lfr(200, mean_degree=8, overlapping_nodes=30, seed=1)
    net.write(tmp_path / "net", format=format)
    assert pn.read(tmp_path / "net").communities == net.communities
    if format in ("lfr", "graphml", "gml", "mat"):
        assert (
            pn.read(next((tmp_path / "net").glob("network.[!j]*"))).communities == net.communities
        )


def test_covers_weights_and_direction_in_an_experiment(tmp_path):
    twice = "import sys; open(sys.argv[2], 'w').write("
    twice += "''.join(f'{v} 0\\n{v} {1 + v % 2}\\n' for v in range(200)))"
    custom = {
        "sets": {"function": lambda net: [set(range(120)), set(range(100, 200))]},
        "lines": {"command": ["python", "-c", twice, "{edges}", "{out}"]},
    }
    block = {
        "model": "lfr",
        "n": 200,
        "mean_degree": 8,
        "overlapping_nodes": [0, 20],
        "weight_mixing": 0.1,
        "directed": True,
    }
    experiment = {
        "seed": 1,
        "methods": ["louvain", "infomap", *custom],
        "custom": custom,
        "networks": [block],
    }
    table = pn.run(experiment, out=tmp_path / "out")
    assert (table["status"] == "ok").all()
    assert table.select("ignored", "groups").rows()[2:4] == [(None, 2), (None, 3)]
    assert table["ignored"].to_list()[:2] == ["direction", None]
    assert "Mean onmi" in (tmp_path / "out/report.html").read_text()
    with pytest.raises(ValueError, match="ami compares partitions"):
        pn.run(experiment | {"scores": ["ami"]})


def test_methods_use_weights():
    net = pn.lfr(500, mixing=0.8, weight_mixing=0.1, seed=1)
    used, unused = (pn.score(net, pn.detect(net, weighted=w, seed=1))["ami"] for w in (True, False))
    assert used > 0.9 > 0.4 > unused


@pytest.mark.parametrize(
    "options",
    [
        {"mixing": 0.7, "overlapping_nodes": 500, "directed": True},
        {"mixing": 0.3, "overlapping_nodes": 500, "directed": True},
        {"mixing": 0, "overlapping_nodes": 100, "mean_degree": 8, "max_degree": 16},
    ],
)
def test_many_memberships_on_few_links(options):
    options = {"mean_degree": 10, "max_degree": 50, "gamma": 2, "memberships": 8} | options
    for seed in range(10):
        net = pn.lfr(1000, seed=seed, **options)
        assert_simple(net)
        for end in (0, 1) if net.directed else ():
            shares = outside_shares(net.edges[:, [end]], leaves_community(net))
            assert shares.mean() == pytest.approx(options["mixing"], abs=0.01)


def test_strength_comes_first_where_targets_conflict():
    net = pn.lfr(
        1000, mixing=0.9, weight_mixing=0.3, mean_degree=15, max_degree=50, gamma=2, seed=1
    )
    assert np.mean(abs(net.to_scipy().sum(axis=0) / net.degrees**1.5 - 1)) < 0.05
