"""A file is read as what it is, or refused by the name of its kind."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import subprocess
import sys
import tarfile
import tracemalloc
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import plantednet as pn

ACCENTS = "source,target,weight\nZoë,René,1.5\nRené,Ila,2\nIla,Zoë,3\n"
NAMES = ["Ila", "Oren Ek", "Pim", "Suki", "Tam"]


@pytest.fixture
def read(tmp_path):
    def saved_and_read(content, name="g.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pn.read(tmp_path / name, **options)

    return saved_and_read


def links(net):
    ends = (net.edges if net.names is None else net.names[net.edges]).tolist()
    weights = [1] * len(ends) if net.weights is None else net.weights.tolist()
    return {
        tuple(pair if net.directed else sorted(pair)): weight
        for pair, weight in zip(ends, weights, strict=True)
    }


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(place, 0, row)
    return buffer.getvalue()


def tarred():
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("edges.txt"))
    return buffer.getvalue()


FOREIGN = {
    "Git LFS": "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 48213\n",
    "DIMACS": "c a ring\np edge 3 2\ne 1 2\ne 2 3\n",
    "graph-tool": "⛾ gt\x01\0",
    "pickle": pickle.dumps(nx.path_graph(3)),
    "Python pickle": pickle.dumps(nx.path_graph(3), 0),
    "PyTorch": zipped({"archive/data.pkl": pickle.dumps(1)}),
    "HDF5": b"\x89HDF\r\n\x1a\n",
    "RData": gzip.compress(b"RDX3\nX\n\0\0\0\3"),
    "DOT": "// made by hand\ndigraph G {\na -> b\n}\n",
    "HTML": "\n<!DOCTYPE html>\n<html lang=en>\n",
    "tar": tarred(),
    "bzip2": bz2.compress(b"1 2\n"),
    "xz": lzma.compress(b"1 2\n"),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_other_kinds_are_refused_by_name_under_any_suffix(read, kind):
    for name in "g", "g.txt", "g.gml", "g.npz":
        with pytest.raises(pn.InputError, match=f"it is .*{kind}"):
            read(FOREIGN[kind], name)


@pytest.mark.parametrize("name", ["g", "cora.cites", "out.p", "g.dat", "g.txt.gz"])
def test_an_edge_list_needs_no_suffix(read, name):
    assert links(read("c p\np graph\ngraph c\n", name)).keys() == {
        *(("c", "p"), ("graph", "p"), ("c", "graph"))
    }


@pytest.mark.parametrize("suffix", ["parquet", "graphml", "gml", "gexf", "mtx", "mat", "npz"])
def test_a_known_format_is_read_under_any_name(read, tmp_path, suffix):
    pn.Network.from_edges([(0, 1), (1, 2)], weights=[2, 3]).write(tmp_path / f"own.{suffix}")
    for name in "download", "g.txt", "g.net":
        assert read((tmp_path / f"own.{suffix}").read_bytes(), name).weights.tolist() == [2, 3]


def test_a_given_format_counts_before_the_suffix(read):
    with pytest.raises(pn.InputError, match="DIMACS"):
        read("1 2\n", "g.col")
    assert read("1 2\n", "g.col", format="tsv").n == 2
    with pytest.raises(pn.InputError, match="graphml"):
        read("1 2\n", format="grapml")


def test_a_pipe_is_recognised():
    reader, writer = os.pipe()
    os.write(writer, gzip.compress(b"% bip unweighted\n1 1\n1 2\n"))
    os.close(writer)
    assert pn.read(f"/dev/fd/{reader}").n == 3
    os.close(reader)


def test_the_name_of_a_file_never_becomes_a_folder(tmp_path):
    net = pn.Network.from_edges([(0, 1)])
    for name in "x.pt", "x.PKL", "x.h5", "x.xlsx", "x.json", "x.tar", "x.png", "x.tsv.gz":
        with pytest.raises(pn.InputError, match="folder's name"):
            net.write(tmp_path / name)
    assert not list(tmp_path.iterdir())
    for name in "net_0.5", "run.v2", "mu0.1.final":
        net.write(tmp_path / name)
        assert (tmp_path / name / "network.json").is_file()


@pytest.mark.parametrize(("encoding", "name"), [("cp1252", "Windows-1252"), ("utf-16", "UTF-16")])
def test_what_windows_saves_reads_as_utf8_does(read, encoding, name):
    net = read(ACCENTS.replace("\n", "\r\n").encode(encoding))
    assert links(net) == links(read(ACCENTS))
    assert f"Read g.csv as {name} text." in net.provenance["notes"]


def test_a_given_encoding(read):
    assert read("Анна,Борис\n".encode("cp1251"), encoding="cp1251").names[0] == "Анна"
    assert read("a,b\n".encode("utf-16-be"), encoding="utf-16-be").names[0] == "a"
    for encoding in "ascii", "klingon", "hex":
        with pytest.raises(pn.InputError, match=encoding):
            read(ACCENTS, encoding=encoding)


def test_a_quoted_cell_may_hold_line_breaks(read):
    text = '# 5" disks\nsource,target,note\n"a\r\nb",c,"one, ""two""\n\n# x\nd,e"\nc,d,\n'
    assert links(read(text)).keys() == {("a\nb", "c"), ("c", "d")}
    with pytest.raises(pn.InputError, match="line 9 "):
        read(text + "alone\n")


def test_commas_in_weights(read):
    top = "source,target,weight\n"
    assert read(top + 'a,b,"1,200.5"\nb,c,"3,000"\nc,d,2\n').weights.tolist() == [1200.5, 3000, 2]
    assert read("1\t2\t1,200.5\n").weights.tolist() == [1200.5]
    assert read("a;b;1.200,5\nb;c;3.000\nc;d;2,5\n").weights.tolist() == [1200.5, 3000, 2.5]
    with pytest.raises(pn.InputError, match="comma"):
        read(top + 'a,b,"1.200,5"\nb,c,2.5\n')


def test_three_words_above_three_columns(read):
    edges = "1 2 5\n1 3 6\n2 3 7\n4 1 8\n"
    with pytest.raises(pn.InputError, match=r"line 1 .*title"):
        read("My own network\n" + edges)
    assert read("My own network\n" + edges.replace(" ", "\t")).weights.tolist() == [5, 6, 7, 8]
    assert read("u v year\n" + edges).weights is None
    assert read("My own network\n" + edges, header=True).weights is None


@pytest.mark.parametrize("n", [2, 3, 4, 5])
@pytest.mark.parametrize("scale", [1, 2.5])
def test_matrices_as_numpy_pandas_and_r_save_them(read, n, scale):
    scale = scale if n > 2 else 1
    values = nx.to_numpy_array(nx.path_graph(n)) * scale
    frame = pd.DataFrame(values, NAMES[:n], NAMES[:n])
    np.savetxt(plain := io.BytesIO(), values)
    for text in plain.getvalue(), pd.DataFrame(values).to_csv():
        assert links(read(text)) == {(i, i + 1): scale for i in range(n - 1)}
    for text in (
        frame.to_csv(),
        "Who knows whom\n" + frame.to_csv(sep=";", decimal=",", index_label="id"),
        frame.iloc[::-1].to_csv(sep="\t"),
        frame.replace(0, np.nan).to_csv(),
        frame.to_csv(sep=" ", index_label=False, quoting=2),
        frame.to_csv().replace("Oren Ek", "Oren.Ek", 1),
        frame.to_csv(index=False),
        frame.to_csv(header=False),
    ):
        assert links(read(text)) == {(NAMES[i], NAMES[i + 1]): scale for i in range(n - 1)}, text


def test_the_default_titles_of_r_over_a_matrix(read):
    assert len(read('"V1","V2","V3"\n0,1,0\n1,0,1\n0,1,0\n').edges) == 2


def test_a_matrix_keeps_isolated_nodes_and_may_keep_direction(read):
    net = read("0,1,0\n0,0,0\n0,0,0\n", directed=True)
    assert (net.n, links(net)) == (3, {(0, 1): 1})


@pytest.mark.parametrize(
    "text",
    [
        ",chess,choir,drama\nIla,1,0,1\nOren,0,1,1\n",
        ",chess,choir\nIla,1,0\nOren,0,1\n",
        "name,chess,choir\nIla,1,0\nOren,0,1\nPim,1,1\n",
        "1 0 1\n0 1 1\n",
        "1 0\n0 1\n1 1\n",
        "1,0,1\n0,1,1\n" * 900,
        ",chess,choir,drama,yoga,judo\nIla,3,0,1,2,0\nOren,0,4,1,0,0\n",
        ",chess,choir\nIla,2,1\nOren,1,0\nPim,0,5\n",
        "id,chess,choir\n1,1,0\n2,0,1\n3,1,1\n",
        "1 -1 0\n-1 0 1\n0 1 -1\n0 0 0\n",
    ],
    ids=range(10),
)
def test_an_incidence_matrix_is_no_edge_list(read, text):
    with pytest.raises(pn.InputError, match="incidence"):
        read(text)


def test_small_edge_lists_are_no_matrices(read):
    assert links(read("0 1\n")) == {(0, 1): 1}
    assert links(read("0 1 5\n1 2 7\n2 0 1\n")) == {(0, 1): 5, (1, 2): 7, (0, 2): 1}
    assert links(read(",0,1,2\n0,4,5,1\n1,5,6,1\n2,6,4,3\n", header=True)).keys() == {
        *((4, 5), (5, 6), (4, 6))
    }
    assert links(read("a b\nb a\na c\n")).keys() == {("a", "b"), ("a", "c")}
    assert read("0 1 1\n1 0 1\n", format="tsv").n == 2
    assert read("1 2 3\n4 5 6\n7 8 9\n", format="matrix").n == 3


def test_konect(read):
    net = read("% bip unweighted\n% 5 2 5\n1 2 \n1 3 \n2 4 \n2 5 \n1 1 \n", "out.club")
    assert links(net).keys() == {(1, 4), (1, 5), (2, 6), (2, 7), (1, 3)}
    net = read("% asym posweighted\n1 2 3 999\n2 1 4 999\n", "out.mail", directed=True)
    assert links(net) == {(1, 2): 3, (2, 1): 4}
    with pytest.raises(pn.InputError, match="dynamic"):
        read("% sym dynamic\n1 2 1 5\n1 2 -1 6\n")


GEPHI = {
    "g [Edges].csv": "Source,Target,Type,Id,Label,Weight\n7,3,Directed,0,,2\n3,5,Undirected,1,,4\n",
    "g [Nodes].csv": "Id,Label,modularity_class\n7,Ila,0\n5,Pim,1\n3,Oren,0\n9,Suki,1\n",
}
NETZSCHLEUDER = {
    "edges.csv": "# source, target, weight\n0,2,2\n2,1,4\n",
    "gprops.csv": '# prop_name, value\nname,"a\nb"\n',
    "nodes.csv": "# index, name, modularity_class, _pos\n"
    + "".join(
        f'{i},{name},{i % 2},"array([0.1,\n 0.{i}])"\n'
        for i, name in enumerate(["Ila", "Pim", "Oren", "Suki"])
    ),
}


@pytest.mark.parametrize("tables", [GEPHI, NETZSCHLEUDER])
def test_tables_of_edges_and_nodes(read, tmp_path, tables):
    (tmp_path / "both").mkdir()
    for name, text in tables.items():
        (tmp_path / "both" / name).write_text(text)
    for net in (
        read(zipped(tables), "g.csv.zip", labels="modularity_class"),
        pn.read(tmp_path / "both", label_column="modularity_class"),
    ):
        assert net.names.tolist() == ["Ila", "Pim", "Oren", "Suki"]
        assert links(net) == {("Ila", "Oren"): 2, ("Oren", "Pim"): 4}
        assert net.communities == [{0, 2}, {1, 3}]


def test_an_undirected_edge_among_arcs_counts_both_ways(read):
    net = read(zipped(GEPHI), "g.zip", directed=True)
    assert links(net) == {("Ila", "Oren"): 2, ("Oren", "Pim"): 4, ("Pim", "Oren"): 4}


def test_an_edge_to_an_unlisted_node_is_refused(read):
    with pytest.raises(pn.InputError, match=r"in nodes\.csv, there is no node '3'"):
        read(zipped({"edges.csv": "from,to\n1,3\n", "nodes.csv": "id\n1\n2\n"}), "g.zip")


def test_workbooks(read):
    edges = [["source", "target", "weight"], [1, 2, 1e-12], [2, 3, 1 / 3]]
    for rows in edges, edges[1:], [["Our survey"], [], *edges]:
        net = read(workbook(Sheet1=rows, Sheet2=[], About=[["Made in May"]]), "g.xlsx")
        assert links(net) == pytest.approx({(1, 2): 1e-12, (2, 3): 1 / 3}, rel=1e-15, abs=0)
    nodes = [["id", "team"], [1, "a"], [2, "a"], [3, "b"], [4, "b"]]
    net = read(workbook(Nodes=nodes, Edges=edges), "download", labels="team")
    assert net.communities == [{0, 1}, {2, 3}]
    matrix = [[None, "a", "b", "c"], ["a", None, 2], ["b", 2], ["c"]]
    net = read(workbook(m=matrix), "g.xlsx")
    assert (net.n, links(net)) == (3, {("a", "b"): 2})
    with pytest.raises(pn.InputError, match="one, two"):
        read(workbook(one=edges, two=edges), "g.xlsx")


def test_bombs_are_refused_in_little_memory(read, monkeypatch):
    monkeypatch.setenv("PLANTEDNET_MEMORY_LIMIT", str(12 * 2**25))
    bombs = {
        "g.gz": gzip.compress(b"1 2\n" * 2**18) * 40,
        "g.zip": zipped({"edges.csv": b"1,2\n" * 10 * 2**20}),
        "g.xlsx": workbook(far={0: [1, 2], 10**6: [None] * 9999 + [1]}),
    }
    for name, bomb in bombs.items():
        tracemalloc.start()
        with pytest.raises(pn.InputError, match="limit"):
            read(bomb, name)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 2**24


SOUND = [
    b',a,b,c\na,0,1,2\nb,1,0,"3"\nc,2,3,0\n',
    b"0 1 0\n1 0 1\n0 1 0\n",
    b'source,target,type,weight\na,"b\nc",Directed,"1,200.5"\nb,a,Undirected,2\n',
    b"% bip posweighted\n% 2 2 2\n1 2 3 9\n2 1 4 9\n",
    b"my own net\n1 2 3\n2 3 4\n",
    b"Id,Label,team\n7,Ila,0\n5,Pim,1\n3,Oren,0\n",
]
PIECES = [*(bytes([byte]) for byte in b',;\t \n"#%01a-.\xe9\0'), b"", b"nan", b"9" * 20]


def damaged(content, rng):
    for _ in range(rng.integers(1, 5)):
        start = rng.integers(len(content) + 1)
        piece = PIECES[rng.integers(len(PIECES))]
        content = content[:start] + piece + content[start + rng.choice([0, 1, 1, 9]) :]
    return content


def test_damaged_files_give_a_network_or_an_input_error(read, rounds=25):
    rng, outcomes = np.random.default_rng(1), set()
    book = workbook(edges=[["from", "to"], [1, 2]])
    for _ in range(rounds):
        files = [damaged(content, rng) for content in (*SOUND, zipped(GEPHI), book)]
        files.append(zipped(GEPHI | {"g [Nodes].csv": files[5]}))
        for content in files:
            try:
                outcomes.add(type(read(content)))
            except pn.InputError:
                outcomes.add(pn.InputError)
    assert outcomes == {pn.Network, pn.InputError}


@pytest.mark.slow
def test_commands_print_under_the_c_locale(tmp_path):
    (tmp_path / "e.toml").write_text('methods = ["louvain"]\n[[networks]]\nmodel = "npso"\nn = 300')
    (tmp_path / "g.csv").write_text(ACCENTS, "utf-8")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for arguments, word in ("run e.toml --dry-run", "1 rows"), ("detect g.csv", "Zoë"):
        command = [sys.executable, "-m", "plantednet", *arguments.split()]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=True)
        assert word in (done.stdout + done.stderr).decode()
