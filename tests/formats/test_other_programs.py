"""Small files in the style of the programs that researchers use."""

import json
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import command
from scipy.io import savemat

import plantednet as pn

RING = "0 1\n1 2\n2 3\n3 0\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def links(net):
    ends = (net.edges if net.names is None else net.names[net.edges]).tolist()
    return " ".join(sorted("-".join(sorted(map(str, pair))) for pair in ends))


def graphml(body, keys=""):
    start = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    return f'{start}{keys}<graph edgedefault="directed">{body}</graph></graphml>'


TEAM = '<key id="t" for="node" attr.name="Team" attr.type="int"/>'
AB = '<node id="a"><data key="t">1</data></node><node id="b"/><edge source="a" target="b"/>'
CONTACTS = [(140, 31, 35), (160, 31, 35), (160, 35, 38), (500, 38, 31), (520, 38, 42)]

READ = [
    ("g.graph", "1 2\n2 3\n3 4\n", 4, "1-2 2-3 3-4"),
    ("g.graph", "10 20\n20 30\n", 3, "10-20 20-30"),
    ("g.graph", "# why\na b 0.5\nb c 2\n", 3, "a-b b-c"),
    ("g.graph", "3 3\n2 3\n1 3\n1 2\n", 3, "1-2 1-3 2-3"),
    ("g.graphml", graphml(AB + '<node id="a"><data key="t">1</data></node>', TEAM), 2, "a-b"),
    ("g.edges", "%MatrixMarket matrix coordinate real symmetric \n5 5 1\n2 1 .5\n", 5, "1-2"),
    ("g.edges", "%MatrixMarket matrix coordinate real symmetric \n% 5 5 1\n2 1 .5\n", 2, "1-2"),
    ("g.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1 1\n", 3, "1-2"),
    ("g.net", "/* by hand */\n# in May\n*Vertices 3\n*Edges\n1 2\n", 3, "1-2"),
    ("g.net", "*Network x\n*Description y\n*Vertices 3\n*Edges\n1 2\n", 3, "1-2"),
    ("g.txt", "\r\nSource Target\r\n------ ------\r\na      b     \r\n", 2, "a-b"),
    ("g.txt", "s t w\n1 2 5\n2 3 7\n3 4 7\n4 5 1\n", 5, "1-2 2-3 3-4 4-5"),
    ("g.txt", "20 1 9\n40 2 9\n60 3 7\n80 1 1\n", 7, "1-20 1-80 2-40 3-60"),
    ("g.csv", "id,friend,weight\n1,2,5\n2,3,7\n", 3, "1-2 2-3"),
    ("g.csv", "(a),(b)\n(b),(c)\n", 3, "(a)-(b) (b)-(c)"),
    ("g.gml", 'graph [ node [ id 0 angle "wide" radius 2 ] ]', 1, ""),
    ("g.json", '{"nodes": [{"id": 0, "angle": 1, "radius": [1, 2]}], "links": []}', 1, ""),
]

REFUSED = [
    ("g.graph", "5 5\n2 5\n1 3\n", "METIS"),
    ("g.graph", "3 3\n1 2\n0 2\n0 1\n", "METIS"),
    ("g.graphml", graphml(AB + '<node id="a"><data key="t">2</data></node>', TEAM), "differ"),
    ("g.csv", '"SUID","interaction","name"\n"7","pp","A (pp) B"\n"8","pp","B (pp) C"\n', "SUID"),
    ("g.csv", "time,caller,callee\n5,a,b\n6,b,c\n", "source and target"),
    ("g.tsv", "gene,interaction,partner\nA,pp,B\nB,pp,C\n", "source and target"),
    ("g.dat", "".join("{} {} {}\n".format(*row) for row in CONTACTS), "time"),
    ("g.csv", "".join("{}\t{}\t{}\tA\tB\n".format(*row) for row in CONTACTS), "time"),
    ("g.csv", "a;b;c\nb;a\nc;a;d\nd;c\n", "adjlist"),
    ("g.txt", "0 1\n1 2\n2\n", "adjlist"),
    ("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n% 3 3 1\n2 1\n", "line 3 .*size"),
    ("g.csv", "id,user1,user2\n1,10,20\n2,20,30\n", "column id"),
    ("g.edges", "layerID nodeID nodeID weight\n1 1 2 1\n", "column layerID"),
    ("g.txt", "(0, 1)\n(1, 2)\n(2, 3)\n", "brackets"),
    ("g.txt", "[2 1]\n[3 1]\n[3 2]\n", "brackets"),
    ("g.txt", "1: 2 4\n2: 1 3\n3: 2 4\n4: 1 3\n", "adjlist"),
    ("g.graphml", '<?xml version="1.0" encoding="ANSI"?>' + graphml(AB), "not ANSI text"),
    ("g.txt", "(0, 0) (0, 1)\n(0, 1) (1, 1)\n", "quotes"),
    ("g.p", "1 2\n", "name ends.*--format"),
    ("g.txt", "1\0 \0002\0", "--encoding"),
]


@pytest.mark.parametrize(("name", "text", "n", "expected"), READ, ids=range(len(READ)))
def test_read(saved, name, text, n, expected):
    net = pn.read(saved(name, text))
    assert (net.n, links(net)) == (n, expected)


@pytest.mark.parametrize(("name", "text", "message"), REFUSED, ids=range(len(REFUSED)))
def test_refused(saved, name, text, message):
    with pytest.raises(pn.InputError, match=message):
        pn.read(saved(name, text))


def test_the_groups_of_yed_are_opened_as_networkx_opens_them(saved):
    def group(name, body):
        inner = f'<graph id="{name}:" edgedefault="directed">{body}</graph>'
        return f'<node id="{name}" yfiles.foldertype="group">{inner}<data key="t">5</data></node>'

    body = group("g", group("h", AB) + '<node id="c"/>') + '<node id="d"/>'
    path = saved("g.graphml", graphml(body + '<edge source="d" target="a"/>', TEAM))
    net, other = pn.read(path, labels="gid"), pn.Network.from_graph(nx.read_graphml(path))
    assert (sorted(net.names), links(net)) == (sorted(other.names), links(other))
    assert [set(net.names[list(nodes)]) for nodes in net.communities] == [{"h", "c"}, {"a", "b"}]
    assert pn.read(path, labels="Team").labels.tolist() == [5, 5, 1, None, None, None]


def test_a_graphml_key_answers_to_its_id(saved):
    assert pn.read(saved("g.graphml", graphml(AB, TEAM)), labels="t").communities == [{0}]


def test_graph_tool_writes_reals_in_hexadecimal(saved):
    key = '<key id="w" for="edge" attr.name="weight" attr.type="float"/>'
    edge = f'<edge source="a" target="b"><data key="w">{(0.1).hex()}</data></edge>'
    assert pn.read(saved("g.xml", graphml(edge, key))).weights.tolist() == [0.1]


@pytest.mark.parametrize(
    ("text", "communities"),
    [
        ("1 0\n1 0\n0 1\n0 1\n", [{0, 1}, {2, 3}]),
        ("1.0,0.0,0.0\n1.0,1.0,0.0\n0.0,1.0,0.0\n0.0,0.0,1.0\n", [{0, 1}, {1, 2}, {3}]),
        ("1 1 2 2\n", [{0, 1}, {2, 3}]),
        ("0 1 0 1\n", [{0, 2}, {1, 3}]),
        ("Id Group\n-- -----\n 0 a\n 1 a\n 2 b\n 3 b\n", [{0, 1}, {2, 3}]),
        ("*Vertices 4\n1\n1\n2\n9999998\n", [{0, 1}, {2}]),
    ],
)
def test_labels(saved, text, communities):
    assert pn.read(saved("g.txt", RING), labels=saved("y", text)).communities == communities


@pytest.mark.parametrize(
    ("text", "message"), [('{"0": 1, "1": 1}', "JSON"), ("1 0\n1 0\n0 1\n", "3 lines")]
)
def test_labels_that_are_refused(saved, text, message):
    with pytest.raises(pn.InputError, match=message):
        pn.read(saved("g.txt", RING), labels=saved("y", text))


PAJEK = "*Vertices 4\n1 3\n2 1\n3 2\n4 4\n*Edges\n1 2\n3 4\n"
PARTITION = "*Vertices 4\r\n1\r\n1\r\n2\r\n2\r\n"


def test_a_partition_follows_the_vertices_of_a_pajek_file_of_any_name(saved):
    net = pn.read(saved("g.txt", PAJEK), labels=saved("g.clu", PARTITION))
    assert net.labels.tolist() == [1, 1, 2, 2]


def test_an_answer_may_be_a_pajek_partition(saved):
    truth = saved("y.txt", "3 a\n1 a\n2 b\n4 b\n")
    arguments = saved("g.net", PAJEK), saved("g.clu", PARTITION), "--labels", truth
    assert json.loads(command("score", *arguments, "--json").stdout)["nmi"] == 1


def test_a_table_of_nodes_needs_no_header(tmp_path):
    with zipfile.ZipFile(tmp_path / "g.zip", "w") as archive:
        archive.writestr("data/edges.csv", "1,2\n2,3\n")
        archive.writestr("data/nodes.csv", "1,a\n2,a\n3,b\n4,b\n")
    net = pn.read(tmp_path / "g.zip", label_column=1)
    assert (links(net), net.communities) == ("1-2 2-3", [{0, 1}, {2, 3}])


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_short_text_that_is_no_prose(saved, encoding):
    for pair in "£,€", "§¶,“x”", "°É,µÿ":
        assert links(pn.read(saved("g.csv", f"{pair}\n", encoding))) == pair.replace(",", "-")


def test_utf8_is_never_taken_for_another_encoding(saved):
    for text in "ÆgirAnn,µ\naě,a\n", "# charset=windows-1252\né,ü\n":
        assert set(pn.read(saved("g.csv", text)).names) <= set(text.replace(",", " ").split())


def test_an_angle_in_words_beside_an_indicator_matrix(tmp_path):
    angles, groups = np.array(["a", "b", "c"], object), np.array([[1, 0], [1, 1], [0, 1]])
    variables = {"A": 1 - np.eye(3), "angle": angles, "radius": np.ones(3), "group": groups}
    savemat(tmp_path / "g.mat", variables)
    net = pn.read(tmp_path / "g.mat", labels="group")
    assert (net.communities, net.angles) == ([{0, 1}, {1, 2}], None)


def test_the_sizes_in_an_ogb_file(tmp_path):
    path, edges = tmp_path / "data.npz", np.array([[0, 1, 0], [1, 2, 1]])
    np.savez(path, edge_index=edges, num_nodes_list=[6])
    assert pn.read(path).n == 6
    np.savez(path, edge_index=edges, num_nodes_list=[3, 2])
    with pytest.raises(pn.InputError, match="2 graphs"):
        pn.read(path)


def test_a_nodexl_workbook(tmp_path):
    sheets = {
        "Edges": [[None, "Visual Properties"], ["Vertex 1", "Vertex 2"], ["a", "b"]],
        "Vertices": [[None, "Other Columns"], ["Vertex", "Team"], ["a", 1], ["b", 1], ["c", 2]],
        "Group Vertices": [["Group", "Vertex"]],
        "Group Edges": [["Group 1", "Group 2"]],
    }
    with pd.ExcelWriter(tmp_path / "g.xlsx", engine="xlsxwriter") as book:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)
    net = pn.read(tmp_path / "g.xlsx", labels="Team")
    assert (links(net), net.communities) == ("a-b", [{0, 1}, {2}])
