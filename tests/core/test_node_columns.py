import inspect
import json
from dataclasses import dataclass, fields, replace

import numpy as np
import pytest

import plantednet as pn
from plantednet.core import node_columns
from plantednet.core.convert.attributes import node_attributes, with_attributes

PATH = pn.Network.from_edges([(0, 1), (1, 2)], labels=[0, 0, 1])
DATA = {
    "fitness": np.array([0.1 + 0.2, np.nan, -np.inf]),
    "single": np.array([0.1, 1e-30, 3], np.float32),
    "age": np.array([-3, 0, 7], np.int8),
    "stamp": np.array([2**62 + 1, 0, 1], np.uint64),
    "active": np.array([True, False, True]),
    "town": np.array(["=1+1", "", 'a\t"b"\n']),
    "code": np.array(["007", "1", "NA"], object),
    "position": np.arange(36.0).reshape(3, 12) / 7,
    "one_wide": np.array([[1], [2], [3]]),
}


@pytest.mark.parametrize("format", ["tsv", "parquet", "mat"])
def test_a_folder_keeps_node_data_with_its_types(tmp_path, format):
    data = {**DATA, "huge": np.array([[2**64 - 1, 1]] * 3, np.uint64)}
    replace(PATH, node_data=data).write(tmp_path / "net", format=format)
    back = pn.read(tmp_path / "net")
    assert list(back.node_data) == list(data)
    for name, values in data.items():
        np.testing.assert_array_equal(back.node_data[name], values, strict=True)
    assert back.provenance == PATH.provenance


def test_a_folder_without_node_data_does_not_mention_it(tmp_path):
    PATH.write(tmp_path / "net")
    assert "node_data" not in json.loads((tmp_path / "net" / "network.json").read_text())


def test_a_gap_in_a_folders_node_data_is_refused(tmp_path):
    replace(PATH, node_data={"age": np.array([[1, 55]] * 3)}).write(tmp_path / "net")
    nodes = tmp_path / "net" / "nodes.tsv"
    nodes.write_text(nodes.read_text().replace("55", "", 1))
    with pytest.raises(pn.InputError, match="age is incomplete"):
        pn.read(tmp_path / "net")


@pytest.mark.parametrize("library", ["igraph", "networkx"])
def test_graphs_keep_node_data(library):
    graph = getattr(replace(PATH, node_data=DATA), f"to_{library}")()
    last = graph.vs[2] if library == "igraph" else graph.nodes[2]
    assert (last["age"], last["position_11"]) == (7, 5.0)
    back = pn.Network.from_graph(graph)
    assert list(back.node_data) == list(DATA)
    for name, values in DATA.items():
        np.testing.assert_array_equal(back.node_data[name], values)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"angle": np.zeros(3)}, "Rename"),
        ({"label": np.zeros(3)}, "Rename"),
        ({"x": np.zeros((3, 2)), "x_1": np.zeros(3)}, "Rename"),
        ({"x": np.zeros((3, 2)), "x_2": np.zeros(3)}, "Rename"),
        ({"two words": np.zeros(3)}, "letters"),
        ({"x": [1, 2, 3]}, "NumPy array"),
        ({"x": np.zeros(4)}, "shape"),
        ({"x": np.zeros((3, 0))}, "shape"),
        ({"x": np.ma.masked_equal([1, 2, 3], 2)}, "masked"),
        ({"x": np.array(["a", None, "b"])}, "text"),
    ],
)
def test_node_data_that_would_not_come_back_is_refused(tmp_path, data, message):
    net = replace(PATH, node_data=data)
    for export in net.to_igraph, net.to_networkx, lambda: net.write(tmp_path / "net"):
        with pytest.raises(pn.InputError, match=message):
            export()
    assert not list(tmp_path.iterdir())


def test_a_label_file_adds_no_nodes_that_would_lack_node_data(tmp_path):
    replace(PATH, node_data={"age": np.arange(3)}).write(tmp_path / "net")
    (tmp_path / "labels.txt").write_text("node label\n0 1\n1 1\n2 2\n3 2\n")
    with pytest.raises(pn.InputError, match="does not have"):
        pn.read(tmp_path / "net", labels=tmp_path / "labels.txt")


def test_a_new_column_is_a_field_and_a_line(monkeypatch):
    @dataclass(frozen=True, eq=False)
    class Extended(pn.Network):
        levels: np.ndarray | None = None

    line = node_columns.NodeColumn("levels", "level", np.int64, 2, "hierarchy")
    monkeypatch.setattr(node_columns, "NODE_COLUMNS", [*node_columns.NODE_COLUMNS, line])
    columns = node_attributes(Extended(3, PATH.edges, levels=np.array([[0, 0], [0, 1], [1, 2]])))
    assert list(columns) == ["level_0", "level_1"]
    back = with_attributes(Extended(3, PATH.edges), columns, None)
    assert back.levels.tolist() == [[0, 0], [0, 1], [1, 2]]


def test_an_angle_that_is_no_number_is_named():
    graph = PATH.to_igraph()
    graph.vs["angle"], graph.vs["radius"] = "acute", 1.0
    with pytest.raises(pn.InputError, match="angle must hold numbers"):
        pn.Network.from_graph(graph)


def test_every_member_and_parameter_of_network_is_documented():
    for field in fields(pn.Network):
        assert f"\n{field.name} : " in pn.Network.__doc__
    for name in vars(pn.Network):
        if not name.startswith("_"):
            member = getattr(pn.Network, name)
            assert member.__doc__
            parameters = inspect.signature(member).parameters if callable(member) else ()
            assert all(f"\n{p} : " in member.__doc__ for p in parameters if p != "self")
    assert "Note(" not in str(inspect.signature(pn.Network))
