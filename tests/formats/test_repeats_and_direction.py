import json
from collections import Counter
from dataclasses import replace

import igraph
import networkx as nx
import numpy as np
import pytest
import typer
from helpers import command
from hypothesis import given
from hypothesis import strategies as st

import plantednet as pn
from plantednet.cli.app import build_app
from plantednet.core.convert.edges import _sort_in_place


def weights_of(net):
    ends = net.edges if net.directed else np.sort(net.edges, axis=1)
    weights = [None] * len(ends) if net.weights is None else net.weights.tolist()
    return dict(zip(map(tuple, ends.tolist()), weights, strict=True))


def by_the_rule(rows, directed=False):
    rows = [(u, v, w) for u, v, w in rows if u != v]
    mirrored = not directed and Counter(rows) == Counter((v, u, w) for u, v, w in rows)
    sums = Counter()
    for u, v, w in rows:
        sums[(u, v) if directed else (min(u, v), max(u, v))] += w / 2 if mirrored else w
    return dict(sums)


def from_rows(rows, directed=False):
    pairs, weights = [row[:2] for row in rows], [row[2] for row in rows]
    return pn.Network.from_edges(pairs, weights=weights, directed=directed)


NODE = st.integers(0, 3)


@given(st.lists(st.tuples(NODE, NODE, st.integers(1, 3))), st.integers(0, 2), st.booleans())
def test_repeats_follow_the_rule(rows, mirrored_from, directed):
    rows = rows + [(v, u, w) for u, v, w in reversed(rows[mirrored_from:])]
    assert weights_of(from_rows(rows, directed)) == by_the_rule(rows, directed)


@pytest.mark.parametrize("bits", [54, 55, 62])
def test_keys_are_sorted_whether_or_not_their_places_fit_beside_them(bits):
    given = np.random.default_rng(1).integers(2**bits, size=1000)
    keys = given.copy()
    order = _sort_in_place(keys)
    assert keys.tolist() == given[order].tolist() == sorted(given.tolist())


@pytest.mark.parametrize(("back", "weight"), [(0.123457, 0.1234565), (0.1235, 0.246956)])
def test_a_mirror_image_may_differ_by_rounding(back, weight):
    assert from_rows([(0, 1, 0.123456), (1, 0, back)]).weights == pytest.approx([weight])


FILES = {
    "txt": ("", "{u} {v} {w}\n", ""),
    "csv": ("source,target,weight\n", "{u},{v},{w}\n", ""),
    "net": ("*Vertices 3\n*Edges\n", "{u} {v} {w}\n", ""),
    "mtx": ("%%MatrixMarket matrix coordinate real general\n3 3 {count}\n", "{u} {v} {w}\n", ""),
    "gml": (
        "graph [ directed 0 node [ id 1 ] node [ id 2 ] node [ id 3 ]\n",
        "edge [ source {u} target {v} weight {w} ]\n",
        "]",
    ),
    "label.gml": (
        "graph [ node [ id 1 ] node [ id 2 ] node [ id 3 ]\n",
        'edge [ source {u} target {v} label "x" weight {w} ]\n',
        "]",
    ),
    "graphml": (
        '<graphml><key id="w" for="edge" attr.name="weight" attr.type="double"/>'
        '<graph edgedefault="undirected"><node id="1"/><node id="2"/><node id="3"/>',
        '<edge target="{v}" source="{u}"><data key="w">{w}</data></edge>',
        "</graph></graphml>",
    ),
}
EVENTS = [(0, 1, 1)] * 3 + [(1, 2, 1)]


@pytest.mark.parametrize("suffix", FILES)
@pytest.mark.parametrize(
    "rows",
    [
        EVENTS,
        [*EVENTS, (1, 2, 2)],
        [(0, 1, 5), (1, 0, 5), (1, 2, 7), (2, 1, 7)],
        [(0, 1, 5), (1, 0, 5), (1, 2, 7)],
    ],
    ids=["events", "unequal", "mirror", "half-mirror"],
)
def test_every_format_merges_repeats_alike(tmp_path, suffix, rows):
    top, line, end = FILES[suffix]
    lines = "".join(line.format(u=u + 1, v=v + 1, w=w) for u, v, w in rows)
    (tmp_path / f"g.{suffix}").write_text(top.format(count=len(rows)) + lines + end)
    assert weights_of(pn.read(tmp_path / f"g.{suffix}")) == by_the_rule(rows)


def test_parallel_edges_of_a_multigraph_add_up():
    graph = nx.MultiGraph()
    graph.add_weighted_edges_from(EVENTS)
    for multigraph in graph, igraph.Graph.TupleList(EVENTS, weights=True):
        assert weights_of(pn.Network.from_graph(multigraph)) == {(0, 1): 3, (1, 2): 1}


SUFFIXES = ["tsv", "csv", "txt", "parquet", "graphml", "gml", "mtx", "mat"]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("weights", [None, [1, 1, 1, 1], [2.5, 2.5, 3, 4]])
@pytest.mark.parametrize("names", [None, np.array(list("abcd"), object)])
def test_our_files_read_back_as_written(tmp_path, suffix, directed, weights, names):
    pairs = [(0, 1), (1, 0) if directed else (2, 0), (2, 1), (3, 2)]
    net = replace(pn.Network.from_edges(pairs, weights=weights, directed=directed), names=names)
    net.write(path := tmp_path / f"net.{suffix}")
    back = pn.read(path)
    assert (back.directed, weights_of(back)) == (directed, weights_of(net))
    assert not any("Ignored" in note for note in back.provenance["notes"])
    plain = pn.read(path, directed=False)
    assert not plain.directed
    assert weights_of(plain).keys() == weights_of(net.undirected()).keys()


@pytest.mark.parametrize(("format", "name"), [("tsv", "edges.tsv"), ("lfr", "network.dat")])
def test_a_folders_edges_keep_their_direction_alone(tmp_path, format, name):
    pn.Network.from_edges([(0, 1), (2, 1)], directed=True).write(tmp_path, format=format)
    assert pn.read(tmp_path / name).directed


@pytest.mark.parametrize(("write", "name"), [(nx.write_graphml, "graphml"), (nx.write_gml, "gml")])
def test_other_files_keep_direction_only_on_request(tmp_path, write, name):
    write(nx.DiGraph([("n0", "n1"), ("n1", "n0")]), path := tmp_path / f"g.{name}")
    assert (len(pn.read(path).edges), len(pn.read(path, directed=True).edges)) == (1, 2)


def test_a_directed_lfr_network_measures_its_own_mixing(tmp_path):
    def mixing(*arguments):
        done = command("measure", *arguments, "mixing", "--json", cwd=tmp_path)
        return json.loads(done.stdout)["mixing"]

    command("lfr", "-N", 300, "-k", 15, "-maxk", 30, "-mu", 0.3, "--directed", cwd=tmp_path)
    net = pn.read(tmp_path)
    assert net.directed
    net.write(tmp_path / "net.graphml")
    assert mixing("net.graphml") == pytest.approx(0.3, abs=0.01)
    assert mixing("net.graphml", "--undirected") == pn.measure(net.undirected(), "mixing")["mixing"]


@pytest.mark.parametrize("name", ["detect", "score", "measure", "plot", "fit"])
def test_commands_take_all_the_readers_options(name):
    taken = typer.main.get_command(build_app([name])).commands[name].params
    assert pn.read.options.keys() - {"path"} <= {parameter.name for parameter in taken}


def test_an_edge_of_weight_zero_is_not_lost(tmp_path):
    net = from_rows([(0, 1, 0), (1, 2, 2)])
    net.write(tmp_path / "net.mtx")
    assert weights_of(pn.read(tmp_path / "net.mtx")) == weights_of(net)
    with pytest.raises(pn.InputError, match="weight 0"):
        net.write(tmp_path / "net", format="mat")


@pytest.mark.parametrize(("last", "directed"), [("TRUE", True), ("FALSE", False), ("", False)])
def test_the_column_of_direction_survives_a_spreadsheet(tmp_path, last, directed):
    (tmp_path / "g.csv").write_text(f"Directed,Source,Target,Note\nTRUE,a,b,x\n{last},b,a,y\n")
    assert pn.read(tmp_path / "g.csv").directed == directed
