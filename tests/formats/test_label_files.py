"""Communities from a second file, in the layouts that researchers have."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import xlsxwriter
from helpers import command, real

import plantednet as pn
from plantednet.errors import InputError
from plantednet.formats.text import label_files

SAMPLES = Path(__file__).with_name("samples")
HALVES = [[0, 1], [2, 3]]


def groups(net):
    return sorted(sorted(map(int, members)) for members in net.communities)


def notes(net):
    return " ".join(net.provenance["notes"])


@pytest.fixture
def read(tmp_path):
    def read(labels, edges="0 1\n1 2\n2 3\n3 0\n", name="labels.txt", **options):
        (tmp_path / "edges.txt").write_text(edges)
        (tmp_path / name).write_text(labels, "utf-8")
        return pn.read(tmp_path / "edges.txt", labels=tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("network", "labels", "expected"),
    [
        ("ring.net", "ring.clu", HALVES),
        ("ring.edges", "ring.clu", HALVES),
        ("ring.edges", "ring.labels", HALVES),
        ("ring.edges", "ring.circles", [[0, 1, 2], [2, 3]]),
        ("ring.edges", "ring.content", HALVES),
        ("ring.edges", "hash-header-nodes.csv", HALVES),
        ("accents.csv", "labels-1252.csv", [[0], [1, 2]]),
    ],
)
def test_samples(network, labels, expected):
    assert groups(pn.read(SAMPLES / network, labels=SAMPLES / labels)) == expected


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Id,Label,house,year\n0,a,r,1\n1,b,r,2\n2,c,s,1\n3,d,s,2\n", "house"),
        ("Id,Label,house,year\n0,a,r,1\n1,b,r,2\n2,c,s,1\n3,d,s,2\n", 2),
        ("Id,Label,house,year\n0,a,r,1\n1,b,r,2\n2,c,s,1\n3,d,s,2\n", "2"),
        ("id,2,1\n0,r,1\n1,r,2\n2,s,1\n3,s,2\n", "2"),
        (",id,house,year\n0,3,s,1\n1,2,s,2\n2,1,r,1\n3,0,r,2\n", 2),
        ("Pupils\npupil;House;year\n0;r;1\n1;r;2\n2;s;1\n3;s;2\n", "house"),
        ("pupil,house,year\n0,r,1\n1,r,2\n2,s,1\n3,s,2\n", 1),
        ("# pupil house year\n0 5 1\n1 5 2\n2 6 1\n3 6 2\n", "house"),
        ("0 5 1\n1 5 2\n2 6 1\n3 6 2\n", 1),
        ("# v2\n# node_id module flow\n3 2 0.2\n0 1 0.2\n2 2 0.3\n1 1 0.3\n", None),
        ("# index, name, kind, _x\n0,1,a,1\n1,2,a,2\n2,3,b,1\n3,4,b,2\n", None),
        ("# nodes grouped\n0 a\n1 a\n2 b\n3 b\n", None),
        ("community\nx\nx\ny\ny\n", None),
        ("1.0e+00\n1.0e+00\n2.0e+00\n2.0e+00\n", None),
        ("0 1 0 x\n1 0 0 x\n2 1 1 y\n3 0 1 y\n", None),
    ],
)
def test_tables(read, text, column):
    assert groups(read(text, label_column=column)) == HALVES


def test_an_open_choice_lists_the_candidates():
    ring, table = SAMPLES / "ring.edges", SAMPLES / "many-columns-nodes.csv"
    with pytest.raises(InputError, match=r"label_column: house \(2 groups\), year \(2 groups\)"):
        pn.read(ring, labels=table)
    with pytest.raises(InputError, match=r"Did you mean 'house'.*Label \(4 groups\)"):
        pn.read(ring, labels=table, label_column="hous")
    with pytest.raises(InputError, match="holds the nodes' ids"):
        pn.read(ring, labels=table, label_column=0)


def test_a_table_in_excel(tmp_path):
    table = [["Id", "Label", "house", "year"], *[[i, f"p {i}", i // 2, i % 2] for i in range(4)]]
    with xlsxwriter.Workbook(path := tmp_path / "pupils.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Pupils")
        for number, row in enumerate(table):
            sheet.write_row(number, 0, row)
    assert groups(pn.read(SAMPLES / "ring.edges", labels=path, label_column="house")) == HALVES
    with pytest.raises(InputError, match=r"house \(2 groups\), year"):
        pn.read(SAMPLES / "ring.edges", labels=path)


@pytest.mark.slow
def test_a_command_takes_a_columns_number(tmp_path):
    (tmp_path / "found.tsv").write_text("0 a\n1 a\n2 b\n3 b\n")
    labels = "--labels", SAMPLES / "many-columns-nodes.csv", "--label-column", 2
    options = *labels, "--scores", "nmi", "--json"
    done = command("score", SAMPLES / "ring.edges", tmp_path / "found.tsv", *options)
    assert json.loads(done.stdout)["nmi"] == pytest.approx(1)


def test_attributes_of_a_graph_file_are_offered(tmp_path):
    graph = nx.karate_club_graph()
    nx.write_gml(graph, tmp_path / "karate.gml")
    with pytest.raises(InputError, match=r"club \(2 groups\)"):
        pn.read(tmp_path / "karate.gml", labels="team")


def test_thousands_of_columns(read):
    words = np.random.default_rng(1).integers(2, size=(4, 5000))
    text = "".join(f"{i} {' '.join(map(str, row))} {i // 2}\n" for i, row in enumerate(words))
    assert groups(read(text, name="papers.content")) == HALVES
    with pytest.raises(InputError, match=r"1 \(\d groups?\).* and 4989 more"):
        read(text)


def test_one_label_a_line_needs_ids_that_count(read):
    assert groups(read("a\na\nb\nb\n", "4 3\n2 1\n")) == HALVES
    for edges in ("1 2\n3 5\n", "2 3\n4 5\n", "a b\nc d\n"):
        with pytest.raises(InputError, match="without gaps"):
            read("0\n0\n1\n1\n", edges)
        with pytest.raises(InputError, match="without gaps"):
            read("*Vertices 4\n0\n0\n1\n1\n", edges, "parts.clu")
    with pytest.raises(InputError, match="none repeats"):
        read("node\n0\n1\n2\n3\n")
    with pytest.raises(InputError, match="3 lines, for 4 nodes"):
        read("0\n0\n1\n")


@pytest.mark.parametrize(
    ("text", "name"),
    [("work\t0\t1\t9\nhome\t1\t2\n", "ego.txt"), ("0\t0\t1\t9\n1\t1\t2\n2\n", "ego.circles")],
)
def test_circles_keep_members_without_links(read, text, name):
    net = read(text, name=name)
    assert net.names.tolist() == [0, 1, 2, 3, 9]
    assert groups(net) == [[0, 1, 4], [1, 2]]


def test_other_ids_are_not_taken_for_circles(read):
    for text in ("a 0\nb 0\nc 1\nd 1\n", "a 0 0 1 x\nb 0 1 1 x\nc 1 1 0 y\nd 1 0 0 y\n"):
        with pytest.raises(InputError, match="does not have"):
            read(text)


def test_row_numbers_are_not_taken_for_ids(read):
    with pytest.raises(InputError, match="Name it node"):
        read(",pupil,house\n0,3,r\n1,0,r\n2,1,s\n3,2,s\n", label_column="house")


def test_a_node_is_not_taken_for_a_title(read):
    assert groups(read("a 0 x\n1 1 y\n2 0 y\n3 0 x\n", "a 1\n2 3\n", "p.content")) == [
        [0, 1],
        [2, 3],
    ]
    with pytest.raises(InputError, match="Unknown label_column 'r'"):
        read("0 r x\n1 r y\n2 s x\n3 s y\n", label_column="r")


def test_labels_that_look_alike_get_a_warning():
    net = pn.read(SAMPLES / "ring.edges", labels=SAMPLES / "case-labels.csv")
    assert len(net.communities) == 3
    assert "2 labels that look alike, such as 'East'" in notes(net)


@pytest.mark.parametrize("text", ["0\n0\n1\n1\n", "0 1 x\n1 0 x\n2 1 y\n3 0 y\n", "a 0 1\nb 2 3\n"])
def test_a_commands_answer_has_two_columns(tmp_path, text):
    (tmp_path / "found").write_text(text)
    with pytest.raises(InputError, match="line 1"):
        label_files.attach(pn.read(SAMPLES / "ring.edges"), tmp_path / "found", layout="pair")


def test_any_text_gives_communities_or_an_input_error(tmp_path):
    rng, ring = np.random.default_rng(1), SAMPLES / "ring.edges"
    words = [*"0123019", "", "a", "id", "name", "group", "#", "NA", "1.5", '"', "*Vertices 4"]
    outcomes = set()
    for _ in range(250):
        separator, width = rng.choice(list(" ,\t")), rng.integers(1, 5)
        rows = [rng.choice(words, width + (rng.random() < 0.2)) for _ in range(rng.integers(6))]
        path = tmp_path / rng.choice(["a.txt", "a.txt", "a.circles", "a.content"])
        path.write_text("\n".join(map(separator.join, rows)))
        try:
            column = [None, None, None, 1, "a"][rng.integers(5)]
            outcomes.add(bool(pn.read(ring, labels=path, label_column=column).communities))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize(
    ("edges", "labels", "counts"),
    [
        ("698.edges", "698.circles", (61, 270, 13)),
        ("cornell.cites", "cornell.content", (195, 283, 5)),
    ],
)
def test_real_files(edges, labels, counts):
    net = pn.read(real(f"formats/{edges}"), labels=real(f"formats/{labels}"))
    assert (np.count_nonzero(net.degrees), len(net.edges), len(net.communities)) == counts
