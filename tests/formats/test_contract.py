"""Every format gives back exactly what its entry declares that it holds."""

from dataclasses import replace

import numpy as np
import pytest
from formats.other_writers import WRITERS

import plantednet as pn
from plantednet.core.node_columns import NODE_COLUMNS
from plantednet.formats.definition import ReadOptions, contents
from plantednet.formats.table import FORMATS, format_by_suffix

PLAIN = pn.Network.from_edges([(0, 1), (2, 1), (2, 3), (0, 2)])


def column_fields(group):
    values = np.random.default_rng(1).random((4, 3))
    return {
        c.field: (values[:, i % 3] if c.ndim == 1 else values).astype(c.dtype)
        for i, c in enumerate(NODE_COLUMNS)
        if c.group == group
    }


FIELDS = {
    "weights": {"weights": np.array([0.1 + 0.2, 2, 1e-20, 4])},
    "direction": {"directed": True},
    "isolated nodes": {"n": 6},
    "names": {"names": np.array(["a", "b c", "d", "é"], object)},
    "communities": {"labels": np.array([1, 1, 2, 2])},
    "node data": {"node_data": {"age": np.array([3, 1, 4, 1])}},
    **{column.group: column_fields(column.group) for column in NODE_COLUMNS},
}


def links(net):
    ends = net.edges if net.directed else np.sort(net.edges, axis=1)
    weights = [None] * len(ends) if net.weights is None else net.weights.tolist()
    return sorted(zip(ends.tolist(), weights, strict=True))


def survives(content, net, back):
    if content in ("weights", "direction"):
        return (back.directed, links(back)) == (net.directed, links(net))
    assert links(back) == links(net)
    if content == "node data":
        return np.array_equal(back.node_data.get("age"), net.node_data["age"])
    return all(np.array_equal(getattr(back, key), value) for key, value in FIELDS[content].items())


@pytest.mark.parametrize("name", FORMATS)
def test_a_single_file_holds_exactly_what_is_declared(name, tmp_path):
    entry, kept = FORMATS[name], set()
    for content, fields in FIELDS.items():
        net, path = replace(PLAIN, **fields), tmp_path / content / (entry.file_name or "g")
        assert contents(net) == {content}
        path.parent.mkdir()
        (entry.write or WRITERS[name])(net, path)
        # Only our own files keep their direction unasked.
        back = entry.read(path, ReadOptions(directed=None if entry.write else net.directed))
        if survives(content, net, back):
            kept.add(content)
    assert kept == entry.holds


@pytest.mark.parametrize("name", [name for name, entry in FORMATS.items() if entry.write])
def test_a_folder_holds_everything_and_a_file_says_what_it_lacks(name, tmp_path, caplog):
    entry = FORMATS[name]
    for content, fields in FIELDS.items():
        net = replace(PLAIN, **fields)
        caplog.clear()
        net.write(tmp_path / content, format=name)
        assert (tmp_path / content / entry.file_name).exists()
        assert not caplog.messages
        assert survives(content, net, pn.read(tmp_path / content))
        for suffix in entry.suffixes[:1]:
            caplog.clear()
            net.write(tmp_path / f"{content}{suffix}")
            assert (f"holds no {content}." in caplog.text) == (content not in entry.holds)


def test_each_suffix_belongs_to_one_format(tmp_path):
    for name, entry in FORMATS.items():
        assert {format_by_suffix(tmp_path / f"G{s.upper()}.gz") for s in entry.suffixes} <= {name}


def test_the_options_of_read_are_declared_and_checked(tmp_path):
    assert list(pn.read.options) == [
        *("path", "labels", "label_column", "format", "encoding", "directed", "header")
    ]
    PLAIN.write(tmp_path / "g.tsv")
    assert pn.read(tmp_path / "g.tsv", directed=np.True_).directed is True
    with pytest.raises(pn.InputError, match="directed='both'"):
        pn.read(tmp_path / "g.tsv", directed="both")
