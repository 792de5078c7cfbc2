import gzip
from dataclasses import replace

import igraph
import networkx as nx
import numpy as np
import polars as pl
import pytest
import scipy.io
from helpers import REFERENCE, command, edge_set, real

import plantednet as pn
from plantednet.formats import table

FORMATS = [name for name, entry in table.FORMATS.items() if entry.write]
NAMES = np.array(['Zoë "Z" & <co>', "=1+1", "# tag", "a,b", "007", "alone"], object)
RICH = replace(
    pn.Network.from_edges(
        [(0, 1), (1, 2), (3, 2), (0, 4)],
        6,
        ["x", "x", "=y", None, "=y", "x"],
        weights=[1, 2.5, 3, 4],
    ),
    names=NAMES,
)


def described(net):
    """The network in terms of names, so that the order of nodes and edges does not matter."""
    graph = net.to_networkx()
    kind = tuple if net.directed else frozenset
    return dict(graph.nodes(data="community")), {
        kind((u, v)): w for u, v, w in graph.edges(data="weight")
    }


def read(tmp_path, content, name="edges.txt", labels=None, **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    if labels is not None:
        (tmp_path / "labels.txt").write_text(labels)
    return pn.read(tmp_path / name, labels=labels and tmp_path / "labels.txt", **options)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "net",
    [
        RICH,
        pn.npso(50, seed=1),
        pn.Network.from_edges([(0, 1), (1, 0), (2, 1)], 4, weights=[1, 2, 3], directed=True),
        pn.Network.from_edges([], 3),
    ],
    ids=["rich", "npso", "directed", "empty"],
)
def test_a_folder_of_any_format_keeps_everything(tmp_path, net, format):
    net.write(tmp_path / "net", format=format)
    back = pn.read(tmp_path / "net")
    assert described(back) == described(net)
    assert np.array_equal(back.angles, net.angles)


@pytest.mark.parametrize("suffix", ["graphml", "gml", "mat", "tsv", "csv", "parquet"])
def test_a_single_file_keeps_what_it_can(tmp_path, suffix):
    RICH.write(tmp_path / f"net.{suffix}")
    nodes, edges = described(pn.read(tmp_path / f"net.{suffix}"))
    assert edges == described(RICH)[1]
    assert nodes == described(RICH)[0] or suffix in ("tsv", "csv", "parquet")


def test_other_tools_read_what_we_write(tmp_path):
    net = pn.Network.from_edges([(0, 1), (3, 1), (2, 3)], 5, [0, 0, 1, 1, 2])
    for format in FORMATS:
        net.write(tmp_path / format, format=format)
    for graph in (
        nx.read_graphml(tmp_path / "graphml/network.graphml"),
        nx.read_gml(tmp_path / "gml/network.gml"),
    ):
        graph = nx.convert_node_labels_to_integers(graph)
        assert edge_set(list(graph.edges)) == edge_set(net.edges)
        assert [label for _, label in graph.nodes(data="community")] == [0, 0, 1, 1, 2]
    assert igraph.Graph.Read_GML(str(tmp_path / "gml/network.gml")).vcount() == 5
    matlab = scipy.io.loadmat(tmp_path / "mat/network.mat")
    assert matlab["community"].ravel().tolist() == [0, 0, 1, 1, 2]
    for matrix in matlab["x"], scipy.io.mmread(tmp_path / "mtx/network.mtx"):
        assert np.array_equal(matrix.toarray(), net.to_scipy().toarray())
    assert np.array_equal(pl.read_parquet(tmp_path / "parquet/edges.parquet").to_numpy(), net.edges)
    assert (tmp_path / "lfr/network.dat").read_text() == "1\t2\n2\t1\n2\t4\n3\t4\n4\t2\n4\t3\n"
    assert (tmp_path / "lfr/community.dat").read_text().startswith("1\t1 \n2\t1 \n3\t2 \n")
    RICH.write(tmp_path / "rich.gml")
    assert list(nx.read_gml(tmp_path / "rich.gml")) == list(NAMES)


@pytest.mark.parametrize(
    ("write", "suffix"),
    [
        (nx.write_gml, "gml"),
        (nx.write_graphml, "graphml"),
        (nx.write_pajek, "net"),
        (nx.write_edgelist, "txt"),
        (nx.write_gml, "gml.gz"),
    ],
)
def test_we_read_what_networkx_writes(tmp_path, write, suffix):
    graph = nx.Graph([(3, 0, {"weight": 2.0}), (0, 7, {"weight": 0.5}), (7, 1, {"weight": 1.0})])
    write(graph, tmp_path / f"g.{suffix}")
    assert described(pn.read(tmp_path / f"g.{suffix}")) == described(pn.Network.from_graph(graph))


@pytest.mark.parametrize(
    "content",
    [
        "1 2\n2 5\n5 9\n",
        "\ufeff1\t2\r\n2\t5\r\n5\t9",
        "1,2\r2,5\r5,9\r",
        "# a comment\n% another\n\n  1   2 \n2\t5 # why\n5 9\n\n",
        "My network, 2024\n\nsource;target\n1;2\n2;5\n;\n5;9\n",
        "Title,,\nTarget,Note,Source\n2,a,1\n5,,2\n9,b c,5\n",
        'first,second\n"1","2"\n"2", "5"\n5 , 9\n',
        "1.0 2.0\n2.000e+00 5.0\n5.0 9.0\n",
        "5 9\n2 1\n1 2\n5 2\n9 9\n",
        "1 2 {}\n2 5 {}\n5 9 {}\n",
    ],
)
def test_ordinary_variants_give_the_same_network(tmp_path, content):
    for net in read(tmp_path, content), read(tmp_path, gzip.compress(content.encode()), "e.txt.gz"):
        assert (net.names.tolist(), edge_set(net.edges)) == ([1, 2, 5, 9], {(0, 1), (1, 2), (2, 3)})
        assert net.weights is None


def test_ids_are_names(tmp_path):
    assert read(tmp_path, f"0 {10**12}\n").names.tolist() == [0, 10**12]
    assert read(tmp_path, "007 7\n").names.tolist() == ["007", "7"]
    assert read(tmp_path, 'New York,"Paris, TX"\nOslo,New York\n').names.tolist() == [
        "New York",
        "Oslo",
        "Paris, TX",
    ]
    assert read(tmp_path, "1 7\n2 07\n3 7\n").n == 5
    assert read(tmp_path, "NA null\n").n == 2
    assert read(tmp_path, "Zo\u00eb a\nZoe\u0308 b\n").n == 3
    assert "look alike" in read(tmp_path, "Oslo a\noslo b\n").provenance["notes"][0]


@pytest.mark.parametrize(
    "content", ["0 1 5\n1 2 7.5\n", "a;b;weight\n0;1;5\n1;2;7,5\n", "0 1 2\n1 0 3\n1 2 7.5\n"]
)
def test_a_third_column_is_the_weight(tmp_path, content):
    net = read(tmp_path, content)
    assert (net.n, net.weights.tolist()) == (3, [5, 7.5])


def test_everything_left_out_is_reported(tmp_path):
    notes = " ".join(read(tmp_path, "# c\nfrom,to,year\n1,2,9\n2,1,9\n3,3,9\n").provenance["notes"])
    for words in "1 self-loops", "1 repeated", "1 comment", "line 2 as a header", "columns year":
        assert words in notes


RING = "".join(f"n{i} n{(i + 1) % 9}\n" for i in range(9))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("1 2\n3\n4 5\n", "e.txt", "line 2.*one field"),
        ("1 2\n2 3\n3 4 5\n", "e.txt", "line 3.*2 fields"),
        ("1 2 1\n2 3 heavy\n", "e.txt", "line 2.*weight"),
        ("1,2\n,3\n", "e.csv", "line 2.*empty"),
        ("1;2;1,500\n2;3;2\n", "e.csv", "line 1.*thousands"),
        ("gene partner\n" + RING, "e.txt", "line 1.*--header"),
        ("1 2\n" * 9 + "total 9\n", "e.txt", "line 10.*word"),
        ("a #b\n#b c\n", "e.txt", "line 2.*comment or an edge"),
        ("1 2\n" * 9 + "#N/A 9\n", "e.txt", "line 10.*word"),
        ("about 1 2\n" + "1 2\n" * 9, "e.txt", "line 1"),
        ("# nothing\n", "e.txt", "no edges"),
        ("", "e.txt", "no edges"),
        (b"1 2\n\0\0\0\1", "e.txt", "binary"),
        (gzip.compress(b"1 2\n" * 99, mtime=0)[:-9], "e.gz", "ended"),
        ("graph [\n node [ id 1 ]\n edge [ source 1 target 2 ]\n]", "g.gml", "line 3"),
        ("<graphml><graph>", "g.graphml", "g.graphml"),
        ("*Vertices 99999999999\n", "g.net", "GB"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 3\n", "g.mtx", "Line 3"),
        (
            "%%MatrixMarket matrix coordinate pattern general\n2 2 9999999999\n1 2\n",
            "g.mtx",
            "announces",
        ),
        ("rubbish", "g.mat", "MATLAB"),
        ("rubbish", "g.parquet", "Parquet"),
    ],
)
def test_broken_and_ambiguous_files_name_the_cause(tmp_path, content, name, message):
    with pytest.raises(pn.InputError, match=message):
        read(tmp_path, content, name)


def test_header_can_be_settled(tmp_path):
    assert [read(tmp_path, "gene partner\n" + RING, header=h).n for h in (True, False)] == [9, 11]


def test_oversized_text_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("plantednet.formats.content.size_limit", lambda: 1000)
    with pytest.raises(ValueError, match="limit"):
        read(tmp_path, gzip.compress(b"1 2\n" * 1000), "e.gz")


@pytest.mark.parametrize(
    "labels",
    [
        "5 b\n1 a\n2 a\n3 a\n4 b\n",
        "Exported today\nCommunity,Node\n7,1\n7,2\n7,3\n0,4\n0,5\n",
        "Id;Label;modularity_class\n1;p;0\n2;q;0\n3;r;0\n4;s;1\n5;t;1\n",
        "1\t1 \n2\t1 \n3\t1 \n4\t2 \n5\t2 \n",
        "3 1 2\n4 5\n",
    ],
)
def test_label_files(tmp_path, labels):
    net = read(tmp_path, "1 2\n2 3\n3 4\n4 5\n", labels=labels)
    assert sorted(map(sorted, net.communities)) == [[0, 1, 2], [3, 4]]


def test_label_files_that_do_not_quite_match(tmp_path):
    assert read(tmp_path, "1 2\n", labels="1 0\n2 0\n8 1\n").names.tolist() == [1, 2, 8]
    assert read(tmp_path, "1 2\n2 3\n", labels="1 0\n3 0\n").labels.tolist() == [0, None, 0]
    with pytest.raises(ValueError, match=r"line 1.*start from the same number"):
        read(tmp_path, "1 2\n2 3\n", labels="0 0\n1 0\n2 1\n")
    with pytest.raises(ValueError, match="community of two"):
        read(tmp_path, "1 2\n3 4\n", labels="1 2\n3 4\n")


def test_commands_answer_in_the_files_own_names(tmp_path):
    RICH.write(tmp_path / "net.graphml")
    command("detect", "net.graphml", "--seed", 1, "--out", "found.tsv", cwd=tmp_path)
    assert "'=1+1" in (tmp_path / "found.tsv").read_text()
    back = pn.read(tmp_path / "net.graphml", labels=tmp_path / "found.tsv")
    assert np.array_equal(back.labels, pn.detect(RICH, seed=1))


@pytest.mark.parametrize(
    "kind", ["binary", "overlapping", "weighted", "directed", "weighted_directed"]
)
def test_output_of_the_original_lfr_programs(kind):
    folder, directed = REFERENCE / "lfr-files" / kind, "directed" in kind
    net, lines = pn.read(folder, directed=directed), np.loadtxt(folder / "network.dat")
    assert (net.n, len(net.edges)) == (60, len(lines) // (2 - directed))
    assert (net.weights is not None) == ("weighted" in kind)
    assert sum(map(len, net.communities)) == (66 if kind == "overlapping" else 60)


@pytest.mark.parametrize(
    ("name", "labels", "counts"),
    [
        ("football.gml", "value", (115, 613, 12)),
        ("polblogs.gml", "value", (1490, 16715, 2)),
        ("email-Eu-core.txt", "email-Eu-core-department-labels.txt", (1005, 16064, 42)),
        ("zachary.net", "label", (34, 78, 2)),
        ("soc-dolphins.mtx", None, (62, 159, 0)),
        ("opsahl_11.mat", "comm_real", (77, 1088, 4)),
        ("opsahl_11.txt", None, (77, 1088, 0)),
    ],
)
def test_real_networks(name, labels, counts):
    net = pn.read(real(name), labels=real(labels) if labels and "." in labels else labels)
    assert (net.n, len(net.edges), len(net.communities or [])) == counts


PATH = [(i, (i * 3 + 1) % 11) for i in range(11) if i != 5]


def lines(form, rows=PATH):
    return "".join(form.format(*row, i=i + 1) + "\n" for i, row in enumerate(rows))


@pytest.mark.parametrize(
    "content",
    [
        ",u,v\n" + lines("{i},{},{}"),
        ",0,1\n" + lines("{i},{},{}"),
        '"X1" "X2"\n' + lines('"{i}" {} {}'),
        "# time source target\n" + lines("99{i} {} {}"),
        lines("{} {} {{'kind': 'x', 'year': 3}}"),
    ],
)
def test_exports_of_pandas_r_and_networkx(tmp_path, content):
    assert described(read(tmp_path, content)) == described(read(tmp_path, lines("{} {}")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("5,1,1,0\n2,0,0,0\n1,0,0,1\n0,0,1,0\n", "square table"),
        ("11 20\n" + lines("{} {}") * 2, "numbers of nodes and edges"),
        (lines("g{}\tpp\tg{}"), "over two words"),
        ("from,to\n" + lines("{},{}") + "3,NA\n4,NA\n", "missing value"),
    ],
)
def test_other_tables_are_not_taken_for_edge_lists(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, content)


def test_label_tables_with_more_columns(tmp_path):
    edges, rows = "1 2\n2 3\n3 4\n", [(1, "a"), (2, "a"), (3, "b"), (4, "b")]
    for rows_text in (
        ",node,club\n" + lines("{i},{},{}", rows),
        "Id,Label,club\n" + lines("{},p{i},{}", rows),
    ):
        assert read(tmp_path, edges, labels=rows_text).communities == [{0, 1}, {2, 3}]
    assert read(tmp_path, edges, labels="1 7 8\n2 7 8\n3 7 8\n4 8\n").communities == [
        {0, 1, 2},
        {0, 1, 2, 3},
    ]
    with pytest.raises(ValueError, match="community's number"):
        read(tmp_path, edges, labels="1 1 2\n2 3 4\n")


def test_ids_in_the_notation_of_r_are_numbers(tmp_path):
    (tmp_path / "g.txt").write_text("99999 1e+05\n100000 3\n")
    assert pn.read(tmp_path / "g.txt").names.tolist() == [3, 99999, 100000]


def test_a_spreadsheet_error_in_the_first_cell_is_not_a_comment(tmp_path):
    (tmp_path / "g.tsv").write_text("#DIV/0!\t1\n" + "".join(f"{i}\t{i + 1}\n" for i in range(20)))
    with pytest.raises(pn.InputError, match="line 1 "):
        pn.read(tmp_path / "g.tsv")


def test_a_letter_in_a_graphml_number_is_named(tmp_path):
    RICH.write(tmp_path / "g.graphml")
    text = (tmp_path / "g.graphml").read_text("utf-8").replace('"weight">', '"weight">é')
    (tmp_path / "g.graphml").write_text(text, "utf-8")
    with pytest.raises(pn.InputError, match="parsing real number"):
        pn.read(tmp_path / "g.graphml")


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
    ends = pl.DataFrame({"source": [255, 1], "target": [1, 7]}).cast(kind)
    ends.write_parquet(tmp_path / "g.parquet")
    net = pn.read(tmp_path / "g.parquet")
    assert net.names[net.edges].tolist() == [[255, 1], [1, 7]]


@pytest.mark.parametrize("suffix", ["gml", "graphml"])
def test_dates_as_labels_are_written_as_text(suffix, tmp_path):
    dates = ["2020-01-01", "2020-01-02"]
    pn.Network.from_edges([(0, 1)], labels=np.array(dates, "M8[D]")).write(tmp_path / f"g.{suffix}")
    assert pn.read(tmp_path / f"g.{suffix}").label_names.tolist() == dates


@pytest.mark.parametrize(
    ("kind", "entries", "weights"),
    [
        ("pattern general", ["1 2", "1 2", "2 3"], None),
        ("pattern symmetric", ["2 1", "2 1", "3 2"], None),
        ("real symmetric", ["2 1 0.1", "1 2 0.1"], [0.1]),
        ("real symmetric", ["2 1 0.25", "2 1 0.5", "2 3 0.30000000000000004"], [0.75, 0.1 + 0.2]),
        ("real general", ["+1 2 +.25", "2 3 +1e+2"], [0.25, 100]),
        ("integer general", [f"1 2 {2**53 - 1}"], [2**53 - 1]),
    ],
)
def test_matrix_market_entries_count_as_the_lines_of_an_edge_list(tmp_path, kind, entries, weights):
    top = [f"%%MatrixMarket matrix coordinate {kind}", "% symmetric", f"3 3 {len(entries)}"]
    for newline in "\n", "\r\n":
        net = read(tmp_path, newline.join([*top, *entries, ""]), "g.mtx")
        assert (None if net.weights is None else net.weights.tolist()) == weights
