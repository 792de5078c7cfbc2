import json

import igraph
import networkx as nx
import numpy as np
import pytest
from helpers import REFERENCE, edge_set
from scipy import sparse

import plantednet as pn

NET = pn.npso(120, m=3, seed=1)


@pytest.mark.parametrize("library", ["igraph", "networkx", "scipy"])
def test_round_trip_through_each_library(library):
    back = pn.Network.from_graph(getattr(NET, f"to_{library}")())
    assert (back.n, edge_set(back.edges), back.directed) == (NET.n, edge_set(NET.edges), False)
    if library != "scipy":
        assert np.array_equal(back.labels, NET.labels)
        assert np.array_equal(back.angles, NET.angles)


def test_foreign_graphs_stand_in_for_a_network():
    karate = nx.karate_club_graph()
    for graph in karate, igraph.Graph.Famous("Zachary"), nx.to_scipy_sparse_array(karate):
        assert pn.measure(graph, "clustering")["clustering"] == pytest.approx(
            nx.average_clustering(karate)
        )
    assert pn.Network.from_graph(karate, labels="club").label_names.tolist() == [
        "Mr. Hi",
        "Officer",
    ]


def test_names_weights_and_direction_survive_networkx():
    graph = nx.DiGraph([("a", "b", {"weight": 2.0}), ("b", "a", {"weight": 3.0})])
    graph.add_node((1, 2))
    net = pn.Network.from_graph(graph)
    assert nx.utils.graphs_equal(net.to_networkx(), graph)
    assert net.undirected().weights.tolist() == [5]


def test_loops_and_repeats_are_removed_and_reported():
    net = pn.Network.from_edges([(0, 1), (1, 0), (2, 2)], n=4)
    assert (net.n, net.edges.tolist()) == (4, [[0, 1]])
    assert [note.split()[:2] for note in net.provenance["notes"]] == [
        ["Dropped", "1"],
        ["Merged", "1"],
    ]


@pytest.mark.parametrize(
    "make",
    [
        lambda: pn.Network.from_edges([(0, -1)]),
        lambda: pn.Network.from_edges([(0, 5)], n=3),
        lambda: pn.Network.from_edges([(0, 1.5)]),
        lambda: pn.Network.from_edges([(0, 10**12)]),
        lambda: pn.Network.from_edges([(0, 1, 2)]),
        lambda: pn.Network.from_edges([(0, 1)], n=2, labels=[0]),
        lambda: pn.Network.from_graph(sparse.csr_array((2, 3))),
        lambda: pn.measure("net"),
    ],
)
def test_bad_graphs_are_refused(make):
    with pytest.raises(pn.InputError):
        make()


def test_folder_keeps_everything(tmp_path):
    NET.write(tmp_path / "net")
    back = pn.read(tmp_path / "net")
    for field in "edges", "labels", "angles", "radii":
        assert np.array_equal(getattr(back, field), getattr(NET, field))
    assert back.provenance == NET.provenance
    assert np.array_equal(np.loadtxt(tmp_path / "net" / "edges.tsv", int), NET.edges)


def test_nothing_is_overwritten_without_force(tmp_path):
    NET.write(tmp_path / "net")
    with pytest.raises(ValueError, match="already exists"):
        pn.pso(10).write(tmp_path / "net")
    pn.pso(10).write(tmp_path / "net", force=True)
    (tmp_path / "net" / "thesis.tex").write_text("mine")
    with pytest.raises(ValueError, match=r"thesis\.tex"):
        NET.write(tmp_path / "net", force=True)
    assert pn.read(tmp_path / "net").n == 10


def test_an_interrupted_write_leaves_the_old_folder(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    NET.write(tmp_path / "net")
    monkeypatch.setattr("plantednet.formats.folder.checksum", interrupt)
    with pytest.raises(KeyboardInterrupt):
        pn.pso(10).write(tmp_path / "net", force=True)
    monkeypatch.undo()
    assert [path.name for path in tmp_path.iterdir()] == ["net"]
    assert pn.read(tmp_path / "net").n == NET.n


def test_damaged_and_newer_folders_are_refused(tmp_path):
    NET.write(tmp_path / "net")
    edges, record = tmp_path / "net" / "edges.tsv", tmp_path / "net" / "network.json"
    edges.write_text("".join(edges.read_text().splitlines(True)[:-1]))
    with pytest.raises(ValueError, match="not those that"):
        pn.read(tmp_path / "net")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 99}))
    with pytest.raises(ValueError, match="Upgrade"):
        pn.read(tmp_path / "net")


@pytest.mark.parametrize(
    ("suffix", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_plot_formats(tmp_path, suffix, magic):
    figure = NET.plot(tmp_path / f"net.{suffix}")
    assert (tmp_path / f"net.{suffix}").read_bytes().startswith(magic)
    dots = figure.axes[0].collections[1]
    assert len(dots.get_offsets()) == NET.n
    assert len(np.unique(dots.get_facecolors(), axis=0)) == 4


def test_collections_in_node_attributes():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: [5], 1: {5, 7}, 2: (7,)}, "groups")
    assert pn.Network.from_graph(graph, labels="groups").communities == [{0, 1}, {1, 2}]
    nx.set_node_attributes(graph, {0: {0, 1}, 1: {0, 1}, 2: {2}}, "community")
    assert pn.Network.from_graph(graph).labels.tolist() == [0, 0, 2]


def test_a_folder_of_format_version_1_opens_whole():
    net = pn.read(REFERENCE.parent / "stored" / "network-v1")
    assert (net.n, net.edges.tolist(), net.weights.tolist()) == (4, [[0, 1], [2, 1]], [1.5, 2])
    assert (net.directed, net.names.tolist()) == (True, ["=a", "b c", "d", "alone"])
    assert net.communities == [{0, 1}, {1, 2}]


@pytest.mark.parametrize("layout", ["csr", "csc", "coo"])
def test_matrices_come_back_as_they_went_in(layout):
    rng = np.random.default_rng(1)
    for _ in range(200):
        dense = rng.integers(rng.choice([2, 4]), size=(4, 4)) * (rng.random((4, 4)) < 0.6)
        dense = np.maximum(dense, dense.T) if rng.random() < 0.5 else dense
        net = pn.Network.from_graph(sparse.coo_array(dense).asformat(layout))
        np.fill_diagonal(dense, 0)
        triangular = not (np.triu(dense).any() and np.tril(dense).any())
        assert net.directed == (not triangular and (dense != dense.T).any())
        matrix = net.to_scipy()
        assert np.array_equal(matrix.toarray(), dense + dense.T * triangular)
        assert matrix.has_canonical_format
