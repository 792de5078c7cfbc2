"""GraphML, GML, GEXF, Pajek, UCINET DL, METIS, adjacency lists and node-link JSON."""

import json
import random
import re
import tracemalloc
from dataclasses import replace
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pytest
from helpers import real

import plantednet as pn

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def read(tmp_path):
    def read(suffix, text, **options):
        path = tmp_path / f"g.{suffix}"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return pn.read(path, **options)

    return read


def names(net):
    return list(range(net.n)) if net.names is None else net.names.tolist()


def links(net):
    """Such as "a-b:2.5 b-c:1", with > for arcs."""
    called = list(map(str, names(net)))
    weights = [""] * len(net.edges) if net.weights is None else [f":{w:g}" for w in net.weights]
    ends = ([called[u], called[v]] for u, v in net.edges)
    pairs = (">".join(pair) if net.directed else "-".join(sorted(pair)) for pair in ends)
    return " ".join(sorted(map("".join, zip(pairs, weights, strict=True))))


def graphml(body, keys="", default="undirected"):
    nodes = '<node id="a"/><node id="b"/><node id="c"/>'
    return f'<graphml>{keys}<graph edgedefault="{default}">{nodes}{body}</graph></graphml>'


def gexf(edges, attributes="", inside_a=""):
    nodes = f'<nodes><node id="a">{inside_a}</node><node id="b"/><node id="c"/></nodes>'
    return f'<gexf version="1.3"><graph>{attributes}{nodes}<edges>{edges}</edges></graph></gexf>'


GML = 'graph [ node [ id 1 label "a" ] node [ id 2 label "b" ] node [ id 3 label "c" ] %s ]'
PAJEK = '*Vertices 3\n1 "a" 0.1 0.2 box ic Red\n2 b\n3 "c"\n'
AB, BC = '<edge source="a" target="b"', '<edge source="b" target="c"'
ANY_WEIGHT = '<key id="w" attr.name="weight" attr.type="double"><default>3</default></key>'
YED = '<data key="d"><y:Shape xmlns:y="y"><y:Label>x</y:Label><node id="z"/></y:Shape></data>'
D3 = '{"nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}], "links": [%s]}'

READ = [
    ("graphml", graphml(f'{AB} directed="true"/>{BC}/>'), "a>b b>c c>b"),
    ("graphml", graphml(f'{AB} directed="false"/>{BC}/>', default="directed"), "a>b b>a b>c"),
    (
        "graphml",
        graphml(f'{AB}><data key="w">2</data></edge>{BC}/><data key="w">9</data>', ANY_WEIGHT),
        "a-b:2 b-c:3",
    ),
    ("graphml", graphml(f"{AB}>{YED}</edge>", '<key id="d" yfiles.type="edgegraphics"/>'), "a-b"),
    ("graphml", graphml('<node id="AT&amp;T"/><edge source="a" target="AT&amp;T"/>'), "AT&T-a"),
    ("graphml", re.sub("<(/?)", r"<\1g:", graphml(f"{AB}/>")), "a-b"),
    ("gml", GML % "edge [ source 1 target 2 directed 1 ] edge [source 2 target 3]", "a>b b>c c>b"),
    ("gml", GML % "# ]\nedge [ graphics [ source 3 weight 9 ] target 2 source 1 ]", "a-b"),
    (
        "gml",
        GML % 'node [ id 4 label "M&uuml;&#252; [&T" ] edge [ source 4 target 1 ]',
        "Müü [&T-a",
    ),
    ("gml", GML % "edge [ source 1 target 2 value 2.5E0 ]", "a-b:2.5"),
    ("gexf", gexf(f'{AB} type="directed" weight="2"/>{BC} type="mutual"/>'), "a>b:2 b>c:1 c>b:1"),
    (
        "gexf",
        gexf(
            f'{AB}><attvalues><attvalue for="0" value="4"/></attvalues></edge>',
            '<attributes class="edge"><attribute id="0" title="weight" type="float"/></attributes>',
        ),
        "a-b:4",
    ),
    ("net", PAJEK + "*Arcs\n1 2\n*Edges\n2 3\n", "a>b b>c c>b"),
    ("net", PAJEK + "*edges\n% why\n2 3 2 c Red\n\n*arcs\n1 2 c Blue\n", "a>b:1 b>c:2 c>b:2"),
    ("net", PAJEK + "*Arcslist\n1 2 3\n2\n*Edgeslist\n3 2\n", "a>b a>c b>c c>b"),
    ("net", PAJEK + "*Arcs\n*Edges\n1 2\n", "a-b"),
    ("net", PAJEK + "*Matrix\n0 2 0\n0 0\n3\n0 0 0\n", "a>b:2 b>c:3"),
    ("net", PAJEK + '*Arcs :1 "x"\n*Arcs :2 "y"\n*Arcs\n1: 1 2\n2: 2 3\n', "a>b b>c"),
    ("net", "*Vertices 3 1\n*Matrix\n2 3\n", "1-2:2 1-3:3"),
    ("net", '*Vertices 2\n1 "M&#252;ller"\n2 "x y"\n*Edges\n1 2\n', "Müller-x y"),
    ("paj", "*Partition p\n*Vertices 3\n1\n1\n2\n*Network g\n" + PAJEK + "*Edges\n1 2\n", "a-b"),
    ("dl", "dl n=3\nlabels:\na,b,c\ndata:\n0 2 0\n0 0 3\n0 0 0\n", "a>b:2 b>c:3"),
    ("dl", "DL N = 2, LABELS EMBEDDED\nDATA:\na b\nb 1 0\na 0 0\n", "b>a"),
    ("dl", "dl n 3 format=lowerhalf diagonal=absent\ndata:\n1\n0 1\n", "1-2 2-3"),
    ("dl", "dl n=3 format=uh\ndata:\n0 0 5\n0 0\n0\n", "1-3:5"),
    ("dl", "dl n=3 format=edgelist1\nlabels embedded:\ndata:\nb a 2\nb c\na c 0\n", "b>a:2 b>c:1"),
    ("dl", "dl n=3 format=nodelist1\nlabels:\na a\nb b\nc\ndata:\n1 2 3\n2\n", "a a>b b a a>c"),
    ("dl", "dl n=3 nm=2 format=el1\ndata:\n1 2\n!\n2 3\n", "1>2 2>3"),
    ("dl", "dl nr=1 nc=2\nrow labels:\na\ncolumn labels:\nx y\ndata:\n0 1\n", "a-y"),
    ("dl", "dl nr=2 nc=2 format=edgelist2\ndata:\n1 1\n2 1\n", "1-3 2-3"),
    (
        "dl",
        'DL\nN=2 NM=2\nFORMAT = FULLMATRIX DIAGONAL PRESENT\nROW LABELS:\n"a"\n"b"\n'
        'COLUMN LABELS:\n"a"\n"b"\nLEVEL LABELS:\nx\ny\nDATA:\n0 1\n0 0\n0 0\n1 0\n',
        "a>b b>a",
    ),
    ("dl", "dl n=2\nrow labels:\na b\ncol labels:\nx y\ndata:\n0 1\n0 0\n", "a-y"),
    ("json", '{"nodes": ["1", "2", "3"], "links": [{"source": 1, "target": 3}]}', "1>3"),
    ("graph", "% why\n4 1\n\n3\n% why\n2\n\n", "2-3"),
    ("graph", "3 2 1\n2 5\n1 5 3 7\n2 7\n", "1-2:5 2-3:7"),
    ("graph", "3 1 10\n9 2\n8 1\n7\n", "1-2"),
    ("graph", "2 1 111 2\n1 8 9 2 5\n1 8 9 1 5\n", "1-2:5"),
    ("graph", "2 1 100\n7 2\n7 1\n", "1-2"),
    ("adjlist", "# why\na b c\nb c # why\nd\n", "a>b a>c b>c"),
    ("adjlist", "1: 2, 3\n2: 3\n", "1>2 1>3 2>3"),
    ("json", D3 % '{"source": 0, "target": 2, "value": 4}', "a>c:4"),
    ("json", D3 % '{"source": {"name": "b"}, "target": "a"}', "b>a"),
    ("json", '{"nodes": [{"id": 1}, {"id": 0}], "edges": [{"source": 0, "target": 1}]}', "0>1"),
]

LAUGHS = '<!DOCTYPE g [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'
REFUSED = [
    ("graphml", graphml('<hyperedge><endpoint node="a"/></hyperedge>'), "hyperedge"),
    ("graphml", graphml('<node id="d"><graph/></node>'), "second graph"),
    ("gexf", gexf("").replace('"b"', '"a"'), "second node"),
    ("graphml", graphml('<edge source="a"/>'), "lacks 'target'"),
    ("graphml", LAUGHS + graphml('<node id="&b;"/>'), "entities"),
    ("gexf", LAUGHS + gexf(""), "entities"),
    ("gexf", gexf("", inside_a='<nodes><node id="z"/></nodes>'), "nested"),
    (
        "gexf",
        gexf(f'{AB}><attvalue for="weight" value="1"/><attvalue for="weight" value="2"/></edge>'),
        "several weights",
    ),
    ("gml", GML % "" + "\n" + GML % "", "line 2: .* second graph"),
    ("gml", GML % "node [ id 4 node [ id 5 ] ]", "directly inside"),
    ("gml", GML % "node [ id 3 ]", "earlier node"),
    ("gml", GML % "edge [ source 1 target 2 target 3 ]", "one target"),
    ("gml", GML % "edge [ source 1 target 2 weight 1,5 ]", "must be a number"),
    ("gml", (GML % "")[:-1], "cut short"),
    ("net", PAJEK + "*Edges\n1 4\n", "line 6 .* from 1 to 3"),
    ("net", PAJEK + "*Edges\n1 2 1,5\n", "1,5"),
    ("net", PAJEK + "*Edges\n1\n", "second node"),
    ("net", PAJEK + "*Matrix\n0 1 0\n", "3 × 3"),
    ("net", PAJEK + "*Triangles\n1 2 3\n", "sections"),
    ("paj", f"*Network x\n{PAJEK}*Network y\n{PAJEK}", r"2 networks \(x, y\)"),
    ("dl", "dl n=2\ndata:\n0 1\n1\n", "4 items"),
    ("dl", "dl n=2 format=blockmatrix\ndata:\n", "blockmatrix"),
    ("dl", "dl n=2 format=el1 labels embedded\ndata:\na b\nb c\n", "line 4"),
    ("dl", "dl n=2\nrow labels:\na b\ncol labels:\nb a\ndata:\n1 0\n0 0\n", "order"),
    ("json", '{"nodes": ["1", "2", "3"], "links": [{"source": 1, "target": 2}]}', "or places"),
    ("graph", "3 2\n2\n1 3\n", "in return"),
    ("graph", "3 2\n2\n1\n", "2 edges"),
    ("graph", "2 1 1\n2 5\n1 6\n", "weight"),
    ("adjlist", "a 1\nb {'weight': 2}\n", "line 2"),
    ("json", '{"elements": {"nodes": [], "edges": []}}', "Cytoscape"),
    ("json", '{"nodes": [{"id": 1}, {"id": 2}], "links": [{"source": 0, "target": 1}]}', "at 0"),
]


def numbered(cases):
    return [pytest.param(*case, id=f"{case[0]}-{index}") for index, case in enumerate(cases)]


@pytest.mark.parametrize(("suffix", "text", "expected"), numbered(READ))
def test_each_part_of_a_format_is_read(suffix, text, expected, read):
    assert links(read(suffix, text, directed=True)) == expected


@pytest.mark.parametrize(("suffix", "text", "message"), numbered(REFUSED))
def test_what_a_network_cannot_hold_is_refused(suffix, text, message, read):
    with pytest.raises(pn.InputError, match=message):
        read(suffix, text)


@pytest.mark.parametrize(
    ("name", "options", "counts"),
    [
        ("arcs-then-edges.net", {"directed": True}, (4, 4, 0)),
        ("blank-line.net", {}, (4, 3, 0)),
        ("relations.net", {}, (4, 3, 0)),
        ("cp1252.net", {}, (4, 3, 0)),
        ("ring.paj", {"labels": "side"}, (4, 4, 2)),
        ("list.dl", {}, (4, 3, 0)),
        ("ring.graph", {}, (5, 5, 0)),
        ("star.graph", {}, (4, 4, 0)),
        ("star.adjlist", {}, (4, 4, 0)),
        ("ring.json", {"label_column": "team"}, (4, 4, 2)),
        ("ring.gexf", {"labels": "team"}, (4, 4, 2)),
        ("key-without-for.graphml", {"labels": "team"}, (2, 1, 2)),
        ("undeclared-key.graphml", {"labels": "team"}, (2, 1, 2)),
        ("latin1.graphml", {}, (2, 1, 0)),
    ],
)
def test_samples(name, options, counts):
    net = pn.read(SAMPLES / name, **options)
    assert (net.n, len(net.edges), len(net.communities or [])) == counts


@pytest.mark.parametrize(
    ("name", "labels", "counts"),
    [
        ("lesmis.gexf", "modularity_class", (77, 254, 9)),
        ("lesmis.gexf", "Modularity Class", (77, 254, 9)),
        ("Padgett.paj", None, (16, 27, 0)),
        ("polBooks.paj", "position", (105, 441, 3)),
        ("karate.graph", None, (34, 78, 0)),
    ],
)
def test_published_files(name, labels, counts):
    net = pn.read(real(f"formats/{name}"), labels=labels)
    assert (net.n, len(net.edges), len(net.communities or [])) == counts


def write_json(graph, path):
    path.write_text(json.dumps(nx.node_link_data(graph, edges="links")), "utf-8")


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("suffix", ["graphml", "gml", "gexf", "net", "json", "adjlist"])
def test_what_networkx_writes(suffix, directed, tmp_path):
    graph = nx.gnm_random_graph(30, 40, seed=1, directed=directed)
    graph = nx.relabel_nodes(graph, lambda node: f"é&{node}" if node else str(2**53 + 1))
    if suffix != "adjlist":  # Whole and other weights get a GraphML key each.
        weights = {edge: [1, 2.5][i % 2] for i, edge in enumerate(graph.edges)}
        nx.set_edge_attributes(graph, weights, "weight")
    write = {"json": write_json, "net": nx.write_pajek}.get(suffix)
    (write or getattr(nx, f"write_{suffix}"))(graph, tmp_path / f"g.{suffix}")
    net = pn.read(tmp_path / f"g.{suffix}", directed=directed)
    assert (net.n, links(net)) == (30, links(pn.Network.from_graph(graph)))


@pytest.mark.parametrize("suffix", ["graphml", "gml", "net"])
def test_what_igraph_writes(suffix, tmp_path):
    graph = igraph.Graph([(0, 1), (2, 1)], edge_attrs={"weight": [0.5, 2]})
    graph.vs["name"] = ["a", 'b "B"', "c"]
    graph.write(str(tmp_path / f"g.{suffix}"))
    assert links(pn.read(tmp_path / f"g.{suffix}")) == 'a-b "B":0.5 b "B"-c:2'


def test_the_direction_of_a_dl_matrix_is_not_lost_in_silence(read):
    assert "direction" in str(read("dl", "dl n=2 data:\n0 1\n0 0").provenance["notes"])
    assert "Ignored" not in str(read("dl", "dl n=2 data:\n0 1\n1 0").provenance["notes"])


def test_long_numbers_keep_every_digit(read):
    big = [2**53 + 1, 2**53 + 2, 2**70 + 1]
    nodes = "".join(f"node [ id {number} ] " for number in big)
    net = read("gml", f"graph [ {nodes} edge [ source {big[0]} target {big[2]} ] ]")
    assert (names(net), net.edges.tolist()) == (big, [[0, 2]])
    nodes = "".join(f'<node id="x{n}"><data key="k">{n}</data></node>' for n in big)
    key = '<key id="k" for="node" attr.name="name" attr.type="long"/>'
    assert names(read("graphml", f"<graphml>{key}<graph>{nodes}</graph></graphml>")) == big


def test_xml_is_in_the_encoding_that_it_declares(read):
    text = '<?xml version="1.0" encoding="%s"?>' + graphml('<node id="Łódź"/>')
    assert names(read("graphml", (text % "ISO-8859-2").encode("iso-8859-2")))[3] == "Łódź"
    assert names(read("graphml", (text % "UTF-8").encode("utf-16")))[3] == "Łódź"


@pytest.mark.parametrize("directed", [False, True])
def test_gexf_opens_in_networkx_and_reads_back(directed, tmp_path):
    net = pn.Network.from_edges(
        [(0, 1), (1, 2)], 4, ["x", "<y>", None, "x"], weights=[0.1 + 0.2, 1e-20], directed=directed
    )
    net = replace(net, names=np.array(['a "b"', "é&\n", "\tc", "d"], object))
    net.write(tmp_path / "g.gexf")
    other = nx.read_gexf(tmp_path / "g.gexf", relabel=True)
    for back in pn.read(tmp_path / "g.gexf"), pn.Network.from_graph(other):
        assert (names(back), links(back)) == (names(net), links(net))
        assert back.weights.tolist() == net.weights.tolist()
        assert back.communities == net.communities


def test_many_attribute_names_take_little_memory(read):
    text = "graph [" + "".join(f"node [ id {i} a{i} 1 ]" for i in range(3000)) + "]"
    read("gml", GML % "")
    tracemalloc.start()
    net = read("gml", text, labels="a2999")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (net.n, net.communities) == (3000, [{2999}])
    assert peak < 10**7


PIECES = [*'[]{}<>"&*:,!%#=\n -', "0", "9", "1e999", "nan", "9" * 25, "é", "null", "true", "[1]"]


def damaged(text, rng):
    parts = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(parts) + 1)
        new = rng.choice([[], [rng.choice(PIECES)], rng.sample(parts, min(len(parts), 1))])
        parts[start : start + rng.choice([0, 1, 1, 1, 4, 99])] = new
    return "".join(parts)


@pytest.mark.parametrize("suffix", sorted({case[0] for case in READ}))
def test_any_input_gives_a_network_or_an_input_error(suffix, read):
    rng, texts = random.Random(1), [case[1] for case in READ + REFUSED if case[0] == suffix]
    for _ in range(60):
        try:
            net = read(suffix, damaged(rng.choice(texts), rng), directed=rng.random() < 0.5)
        except pn.InputError:
            continue
        assert ((net.edges >= 0) & (net.edges < net.n)).all()
