"""The readers' quick ways for regular files give what the general ways give, or stand back."""

import logging
import random

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import sparse

import plantednet as pn
from plantednet.formats import edge_blocks, graph_files, matrices
from plantednet.formats.named_nodes import numbered_ends
from plantednet.formats.text import edge_list, number_lines


def outcome(path, directed):
    try:
        net = pn.read(path, directed=directed)
    except pn.InputError as error:
        return str(error)
    weights = [None] * len(net.edges) if net.weights is None else net.weights.tolist()
    ends = net.edges if net.directed else np.sort(net.edges, axis=1)
    names = None if net.names is None else net.names.tolist()
    return net.n, net.directed, names, sorted(zip(ends.tolist(), weights, strict=True))


def damaged(text, rng):
    if rng.random() < 0.3:
        return text
    lines = text.split("\n")
    i, j = rng.randrange(len(lines)), rng.randrange(len(lines))
    if rng.random() < 0.3:
        lines[i], lines[j] = lines[j], lines[i]
    else:
        at = rng.randint(0, len(lines[i]))
        stray = rng.choice(["", "0", "7", " ", "\t", ",", "\n", "#", '"', "+", "-", ".", "e", "é"])
        lines[i] = lines[i][:at] + stray + lines[i][at + rng.randrange(2) :]
    return "\n".join(lines)


def compare(texts, path, monkeypatch, module, name):
    """Read each text with and without a shortcut. Return how often the shortcut was taken."""
    logging.disable(logging.WARNING)
    shortcut, taken = getattr(module, name), []
    try:
        for index, text in enumerate(texts):
            path.write_text(text, "utf-8")
            monkeypatch.setattr(module, name, lambda *_: None)
            general = outcome(path, index % 3 == 0)
            monkeypatch.setattr(
                module, name, lambda *given: taken.append(shortcut(*given)) or taken[-1]
            )
            assert outcome(path, index % 3 == 0) == general, text
    finally:
        logging.disable(logging.NOTSET)
    return sum(result is not None for result in taken)


def edge_lists(rng, count):
    for _ in range(count):
        ids = rng.choice(
            [
                range(12),
                [rng.randrange(10 ** rng.randint(1, 20)) for _ in range(12)],
                ["a", "B", "b", "to", "from", "nan", "e", "x.1", "Ås", "GO:7", "q-r", "_"],
            ]
        )
        separator, weighted = rng.choice(" \t,;"), rng.random() < 0.4
        rows = [["source", "target", "weight"][: 2 + weighted]] * (rng.random() < 0.3)
        rows += [
            [*rng.choices(ids, k=2), *[rng.choice([2, 0.5, -1e-7])] * weighted]
            for _ in range(rng.randint(1, 25))
        ]
        lines = ["# a comment"] * (rng.random() < 0.3) + [separator.join(map(str, r)) for r in rows]
        yield damaged("\n".join(lines) + rng.choice(["", "\n", "\n\n"]), rng)


def test_edge_lists(tmp_path, monkeypatch):
    monkeypatch.setattr(number_lines, "_IN_CACHE", 7)
    texts = edge_lists(random.Random(1), 400)
    assert compare(texts, tmp_path / "g.txt", monkeypatch, edge_list, "read_clean") > 100


def graph_texts(rng, count, path):
    for _ in range(count):
        graph = nx.gnm_random_graph(6, rng.randint(1, 9), rng, rng.random() < 0.3)
        if rng.random() < 0.5:
            nx.set_edge_attributes(
                graph, {e: rng.choice([2.0, 0.25]) for e in graph.edges}, "weight"
            )
        if rng.random() < 0.3:
            graph = nx.relabel_nodes(graph, dict(enumerate(["a b", "é", "n0", "7", "x", "y"])))
        writer = "own" if path.suffix == ".mtx" else rng.choice(["own", "networkx", "igraph"])
        if writer == "own":
            pn.Network.from_graph(graph).write(path, force=True)
        elif writer == "networkx":
            getattr(nx, f"write_{path.suffix[1:]}")(graph, path)
        else:
            igraph.Graph.write(pn.Network.from_graph(graph).to_igraph(), str(path))
        yield damaged(path.read_text("utf-8"), rng)


@pytest.mark.parametrize(
    ("suffix", "module", "name"),
    [
        ("gml", graph_files, "_parse_block"),
        ("graphml", graph_files, "_parse_block"),
        ("mtx", matrices, "_plain_entries"),
    ],
)
def test_graph_and_matrix_files(suffix, module, name, tmp_path, monkeypatch):
    monkeypatch.setattr(edge_blocks, "_PART", 150)
    path = tmp_path / f"g.{suffix}"
    assert compare(graph_texts(random.Random(1), 300, path), path, monkeypatch, module, name) > 50


def test_fields_in_another_order_are_not_taken_for_the_usual_ones():
    usual, other = "edge [ source 1 target 2 weight 3 ]", "edge [ source 1 weight 2 target 3 ]"
    text = " ".join([usual, usual, other, usual])
    assert (
        edge_blocks.read_block(text, edge_blocks.split_off(text, edge_blocks.GML), [1.0, 2.0, 3.0])
        is None
    )


def test_ids_that_share_a_hash_stay_apart(monkeypatch):
    true_hash = pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda ids, seed: true_hash(ids, seed) % 4 * 2**60)
    ids = [f"node {number}" for number in np.random.default_rng(1).integers(40, size=500)]
    names, pairs = numbered_ends(pl.Series(ids))
    assert names.tolist() == sorted(set(ids))
    assert names[pairs].T.ravel().tolist() == ids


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


@pytest.mark.parametrize("suffix", ["gml", "graphml"])
def test_graph_files_keep_every_digit(suffix, tmp_path):
    weights = [1e-20, 0.1 + 0.2, 3e22, -2.0]
    net = pn.pso(5, m=1, seed=1)
    path = tmp_path / f"g.{suffix}"
    pn.Network(5, net.edges, angles=net.angles, radii=net.radii, weights=np.array(weights)).write(
        path
    )
    assert pn.read(path).weights.tolist() == weights
    assert np.array_equal(pn.read(path).angles, net.angles)
    other = getattr(nx, f"read_{suffix}")(path)
    assert sorted(weight for _, _, weight in other.edges(data="weight")) == sorted(weights)


def test_a_node_attribute_called_id_does_not_move_the_edges(tmp_path):
    graph = nx.path_graph(6)
    nx.set_node_attributes(graph, dict(enumerate([0, 1, 4, 5, 2, 3])), "id")
    nx.write_graphml(graph, tmp_path / "g.graphml")
    assert pn.read(tmp_path / "g.graphml").edges.tolist() == list(map(list, graph.edges))


def test_edges_in_an_xml_comment_are_not_edges(tmp_path):
    nodes = "".join(f'<node id="{name}"/>' for name in "abc")
    comment = '<!--<edge source="a" target="b"/> <edge source="b" target="c"/>-->'
    graph = f'<graph edgedefault="undirected">{nodes}{comment}<edge target="b" source="a"/></graph>'
    (tmp_path / "g.graphml").write_text(f"<graphml>{graph}</graphml>")
    assert pn.read(tmp_path / "g.graphml").edges.tolist() == [[0, 1]]


@pytest.mark.parametrize("kind", [pl.UInt8, pl.Int32, pl.UInt64, pl.Int128])
def test_parquet_ids_of_any_width(kind, tmp_path):
    table = pl.DataFrame({"source": [255, 1], "target": [1, 7]}).cast(kind)
    table.write_parquet(tmp_path / "g.parquet")
    net = pn.read(tmp_path / "g.parquet")
    assert net.names[net.edges].tolist() == [[255, 1], [1, 7]]


@pytest.mark.parametrize("suffix", ["gml", "graphml"])
def test_dates_as_labels_are_written_as_text(suffix, tmp_path):
    dates = ["2020-01-01", "2020-01-02"]
    pn.Network.from_edges([(0, 1)], labels=np.array(dates, "M8[D]")).write(tmp_path / f"g.{suffix}")
    assert pn.read(tmp_path / f"g.{suffix}").label_names.tolist() == dates
