"""MATLAB's and NumPy's files."""

import io
import struct
import tracemalloc
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from helpers import edge_set, real
from scipy import sparse

import plantednet as pn
from plantednet.errors import InputError

SAMPLES = Path(__file__).with_name("samples")
EDGES = np.array([(0, 1), (1, 2), (2, 3), (0, 3)])
RING = pn.Network.from_edges(EDGES).to_scipy()
HALVES = [[0, 1], [2, 3]]


def groups(net):
    return sorted(sorted(map(int, members)) for members in net.communities)


@pytest.fixture
def mat(tmp_path):
    def save(**variables):
        scipy.io.savemat(tmp_path / "g.mat", variables)
        return tmp_path / "g.mat"

    return save


@pytest.fixture
def npz(tmp_path):
    def save(**arrays):
        np.savez(tmp_path / "g.npz", **arrays)
        return tmp_path / "g.npz"

    return save


def csr_parts(prefix, matrix):
    return {prefix + part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


def element(kind, data, order="<"):
    return struct.pack(f"{order}II", kind, len(data)) + data + bytes(-len(data) % 8)


def array(kind, shape, name, parts, order="<"):
    flags, sizes = struct.pack(f"{order}II", kind, 8), struct.pack(f"{order}2i", *shape)
    head = element(6, flags, order) + element(5, sizes, order) + element(1, name, order)
    return element(14, head + parts, order)


def header(end=b"\0\1IM"):
    return b"MATLAB 5.0 MAT-file".ljust(124) + end


def test_indicator_matrices(mat):
    assert groups(pn.read(SAMPLES / "indicator.mat", labels="group")) == [[0, 1, 2], [2, 3]]
    assert "group (2 groups)" in " ".join(pn.read(SAMPLES / "indicator.mat").provenance["notes"])
    one_hot = np.eye(2)[[0, 0, 1, 1]]
    for table in (one_hot, one_hot.T, one_hot.astype(bool)):
        assert pn.read(mat(A=RING, gnd=table), labels="gnd").labels.tolist() == [0, 0, 1, 1]


def test_tables_need_a_column():
    path = SAMPLES / "table.mat"
    with pytest.raises(InputError, match=r"label_column: 0 \(2 groups\), 1 \(2 groups\), 2 "):
        pn.read(path, labels="local_info")
    assert groups(pn.read(path, labels="local_info", label_column=0)) == HALVES
    assert groups(pn.read(path, labels="local_info", label_column="2")) == [[0, 2], [1, 3]]
    with pytest.raises(InputError, match="Unknown label_column 3"):
        pn.read(path, labels="local_info", label_column=3)


def test_lists_of_edges_in_matlab(mat):
    net = pn.read(SAMPLES / "edge-index.mat")
    assert (net.n, len(net.edges), groups(net)) == (4, 5, HALVES)
    net = pn.read(mat(edges=EDGES + 1.0))
    assert (net.names.tolist(), edge_set(net.edges)) == ([1, 2, 3, 4], edge_set(EDGES))
    net = pn.read(mat(edge_index=EDGES.T + 1, x=np.eye(6)))
    assert (net.n, edge_set(net.edges)) == (6, edge_set(EDGES + 1))


def test_big_endian_files(tmp_path):
    def values(kind, data, dtype):
        return element(kind, np.asarray(data, dtype).tobytes(), ">")

    parts = values(5, RING.indices, ">i4") + values(5, RING.indptr, ">i4")
    matrices = [
        array(5, (4, 4), b"A", parts + values(9, RING.data, ">f8"), ">"),
        array(6, (4, 4), b"A", values(9, RING.toarray(), ">f8"), ">"),
    ]
    labels = array(6, (4, 1), b"comm", values(9, [1, 1, 2, 2], ">f8"), ">")
    for matrix in matrices:
        (tmp_path / "g.mat").write_bytes(header(b"\1\0MI") + matrix + labels)
        net = pn.read(tmp_path / "g.mat")
        assert (edge_set(net.edges), groups(net)) == (edge_set(EDGES), HALVES)


def test_version_7_3_is_refused_by_name(tmp_path):
    (tmp_path / "g.mat").write_bytes(header(b"\0\2IM").ljust(512, b"\0") + b"\x89HDF")
    with pytest.raises(InputError, match=r"v7\.3"):
        pn.read(tmp_path / "g.mat")


def test_bombs_are_refused_in_little_memory(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTEDNET_MEMORY_LIMIT", str(10**8))
    zeros = array(9, (5000, 5000), b"A", element(2, bytes(25 * 10**6)))
    understated = struct.pack("<II", 14, 64) + zeros[8:]
    for name, variable in {"zeros": zeros, "understated": understated}.items():
        packed = zlib.compress(variable, 1)
        (tmp_path / f"{name}.mat").write_bytes(
            header() + struct.pack("<II", 15, len(packed)) + packed
        )
    cells = array(1, (1, 1), b"c", array(1, (10**4, 10**4), b"", b""))
    (tmp_path / "cells.mat").write_bytes(header() + cells)
    np.savez_compressed(tmp_path / "zeros.npz", A=np.zeros((5000, 5000), bool))
    np.savez(tmp_path / "rows.npz", edges=EDGES, num_nodes=10**9)
    with (
        zipfile.ZipFile(tmp_path / "overstated.npz", "w") as zipped,
        zipped.open("A.npy", "w") as file,
    ):
        about = {"descr": "<f8", "fortran_order": False, "shape": (10**4, 10**4)}
        np.lib.format.write_array_header_1_0(file, about)
    pn.read(SAMPLES / "table.mat")  # So that the imports do not count.
    tracemalloc.start()
    try:
        for path in tmp_path.iterdir():
            with pytest.raises(InputError, match=r"limit|declares"):
                pn.read(path)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia"])
def test_scipys_layouts(tmp_path, layout):
    sparse.save_npz(tmp_path / "g.npz", (RING * 2.5).asformat(layout))
    assert (pn.read(tmp_path / "g.npz").to_scipy() != RING * 2.5).nnz == 0


@pytest.mark.parametrize(
    "arrays",
    [
        {
            **csr_parts("adj_", RING),
            **csr_parts("attr_", sparse.eye(4).tocsr()),
            "labels": [0, 0, 1, 1],
        },
        {**csr_parts("adj_matrix.", RING), "labels": ["a", "a", "b", "b"]},
        {
            **csr_parts("adj_", RING),
            **csr_parts("labels_", sparse.csr_array(np.eye(2)[[0, 0, 1, 1]])),
        },
        {"edge_index": EDGES.T, "x": np.eye(4), "y": [[0], [0], [1], [1]]},
        {"edges": EDGES.astype(">i4"), "node_features": np.eye(4), "node_labels": [1, 1, -1, -1]},
    ],
)
def test_data_sets_for_graph_learning(npz, arrays):
    net = pn.read(npz(**arrays))
    assert (net.n, edge_set(net.edges), groups(net)) == (4, edge_set(EDGES), HALVES)


def test_isolated_and_unlabelled_nodes_of_a_data_set(npz):
    net = pn.read(npz(edge_index=EDGES.T, y=[0, 0, 1, -1, 1], class_names=["p", "q"]))
    assert (net.labels.tolist(), net.label_names.tolist()) == ([0, 0, 1, None, 1], ["p", "q"])
    assert pn.read(npz(edge_index=EDGES.T, y=[0.1, 0.2, 0.3, 0.4])).labels is None


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_is_unpickled(npz, tmp_path):
    pickled = np.array([Touch(tmp_path / "ran")], object)
    net = pn.read(npz(edges=EDGES, idx_to_node=pickled))
    assert "Left out idx_to_node" in " ".join(net.provenance["notes"])
    with pytest.raises(InputError, match="Left out adj, since pickled"):
        pn.read(npz(adj=pickled))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("directed", [False, True])
def test_written_npz_serves_scipy_and_pytorch_geometric(tmp_path, directed):
    net = pn.Network.from_edges(
        EDGES, 5, ["u", "u", None, "v", "v"], weights=[2, 0, 0.1, 1], directed=directed
    )
    net = replace(net, names=np.array(["a", "7", "é", "d e", "f"], object))
    net.write(tmp_path / "g.npz")
    net.write(tmp_path / "folder", format="npz")
    for path in (tmp_path / "g.npz", tmp_path / "folder/network.npz"):
        assert (sparse.load_npz(path) != net.to_scipy()).nnz == 0
        with np.load(path) as data:
            listed = sparse.coo_array((data["edge_weight"], data["edge_index"]), shape=(5, 5))
            assert (listed != net.to_scipy()).nnz == 0
            assert (data["y"].tolist(), data["num_nodes"]) == ([0, 0, -1, 1, 1], 5)
        back = pn.read(path)
        for field in ("edges", "weights", "names", "labels", "label_names"):
            assert getattr(back, field).tolist() == getattr(net, field).tolist()
        assert back.directed == directed


def damaged(content, rng):
    data = np.frombuffer(content, np.uint8).copy()
    data[rng.integers(len(data), size=3)] = rng.choice([0, 1, 2, 5, 14, 49, 57, 127, 255], 3)
    return data.tobytes()


def damaged_file(source, rng):
    if source.suffix == ".mat" or rng.random() < 0.2:
        return damaged(source.read_bytes(), rng)
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        victim = rng.choice(old.namelist())
        for name in old.namelist():
            data = old.read(name)
            start = rng.choice([0, 128, 128, 128])
            new.writestr(
                name, data[:start] + damaged(data[start:], rng) if name == victim else data
            )
    return file.getvalue()


@pytest.mark.parametrize("name", ["indicator.mat", "edge-index.mat", "ring.npz", "g.mat", "g.npz"])
def test_damage_gives_a_network_or_an_input_error(tmp_path, monkeypatch, name):
    monkeypatch.setenv("PLANTEDNET_MEMORY_LIMIT", str(10**8))
    rng, source, refused = np.random.default_rng(1), SAMPLES / name, 0
    if name.startswith("g."):
        pn.Network.from_edges(EDGES, labels=list("aabb")).write(source := tmp_path / name)
    for _ in range(150):
        (path := tmp_path / f"damaged{source.suffix}").write_bytes(damaged_file(source, rng))
        try:
            net = pn.read(path)
            assert net.edges.max(initial=-1) < net.n
        except InputError:
            refused += 1
    assert 0 < refused < 150


@pytest.mark.parametrize(
    ("name", "labels", "counts"),
    [("cora.npz", None, (2708, 5278, 7)), ("blogcatalog.mat", "group", (10312, 333983, 39))],
)
def test_real_files(name, labels, counts):
    net = pn.read(real(f"formats/{name}"), labels=labels)
    assert (net.n, len(net.edges), len(net.communities)) == counts
