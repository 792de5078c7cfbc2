"""What an experiment can say, and what its folder gives back."""

import shutil
import sys
import textwrap
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
import pytest
from helpers import command, edge_set
from sklearn.metrics import roc_auc_score

import plantednet as pn

METHODS = """
import numpy as np

def count():
    with open("calls.log", "a") as log:
        log.write("x")

def modulo(net, k, shift=0):
    count()
    return (net.degrees + shift) % k

def cover(net):
    count()
    return [set(range(0, 70)), set(range(50, net.n))]

def partial(net):
    count()
    return {node: int(net.degrees[node] % 3) for node in range(net.n) if node % 4}

def unseeded(net):
    count()
    return np.random.randint(3, size=net.n)

def picky(net):
    count()
    assert net.n != 100
    return net.degrees % 2
"""
SCORES = ["ami", "onmi", "f1", "accuracy", "conductance"]


def calls():
    return len(Path("calls.log").read_text())


def write(name, text):
    Path(name).write_text(textwrap.dedent(text))


def study(scores):
    custom = {
        name: {"function": f"mine:{name}"} for name in ("cover", "partial", "unseeded", "picky")
    }
    custom["modulo"] = {"function": "mine:modulo", "given": ["k"], "sweep": {"shift": [0, 1]}}
    custom["tuned"] = {"method": "louvain", "sweep": {"resolution": [0.5, 4]}}
    networks = [
        {"model": "npso", "n": [100, 120], "communities": 3},
        {"model": "configuration", "n": 110},
        {"file": "named.graphml", "labels": "block"},
    ]
    experiment = {"seed": 1, "methods": [*custom], "custom": custom, "networks": networks}
    return experiment | ({"scores": scores} if scores else {})


@pytest.fixture
def inputs(here):
    write("mine.py", METHODS)
    graph = nx.planted_partition_graph(5, 18, 0.6, 0.05, seed=1)
    graph.graph.clear()
    nx.write_graphml(nx.relabel_nodes(graph, lambda node: f"v{89 - node}"), "named.graphml")


def test_every_row_can_be_rebuilt_and_a_new_score_runs_no_method(inputs):
    first = pn.run(study(None), out="out", workers=1)
    assert {"ami", "onmi", "found_modularity"} <= set(first.columns)
    assert calls() == 4 * 6
    table = pn.run(study(SCORES), out="out", workers=1)
    assert calls() == 4 * 6 and table["seconds"].equals(first["seconds"])
    results = pn.results("out")
    assert results.table.equals(table) and results.benchmarks == [
        "npso",
        "configuration",
        "named.graphml",
    ]
    for i, row in enumerate(table.iter_rows(named=True)):
        if row["status"] == "ok":
            expected = {
                name: row[name] for name in (*SCORES, "found_modularity") if row[name] is not None
            }
            scored = pn.score(results.network(i), results.found(i), [*expected])
            assert {name: scored[name] for name in expected} == expected
        else:
            assert (row["ami"], row["conductance"]) == (0, 1)
            with pytest.raises(ValueError, match="AssertionError"):
                results.found(i)
    planted, null = table.filter(pl.col("setting") != 2), table.filter(setting=2)
    covers = planted.filter(method="cover")
    assert covers["ami"].null_count() == 3 and covers["onmi"].null_count() == 0
    assert null["ami"].null_count() == len(null) and null["found_modularity"].null_count() <= 1
    assert table.filter(method="modulo")["groups"].to_list() == [3] * 4 + [1, 1, 5, 5]
    assert table.filter(pl.col("given") == "k")["method"].unique().to_list() == ["modulo"]
    coarse, fine = (planted.filter(resolution=value)["groups"] for value in (0.5, 4))
    assert (fine > coarse).all()
    ranked = results.ranking(benchmark="npso").drop_nulls("rank")["method"]
    assert set(ranked) == {"partial", "unseeded", "picky"}  # One replicate cannot tune and score.
    assert "modulo (given k)" in results._repr_html_() and results.plot().axes
    assert results.to_pandas().groupby("method")["f1"].mean()["picky"] == pytest.approx(
        table.filter(method="picky")["f1"].mean()
    )
    again = pn.run(study(SCORES), workers=2)  # A function without a seed repeats too.
    assert again.drop("seconds", "peak_mb").equals(table.drop("seconds", "peak_mb"))


def test_a_lost_answer_is_computed_again_and_an_edited_table_is_not_trusted(here):
    experiment = {"seed": 1, "methods": ["louvain"], "networks": [{"model": "npso", "n": [50, 60]}]}
    pn.run(experiment, out="out", workers=1)
    expected = pn.results("out").found(1)
    Path("out/answers.bin").write_bytes(Path("out/answers.bin").read_bytes()[:-9])
    with pytest.raises(ValueError, match="missing or damaged"):
        pn.results("out").found(1)
    pn.run(experiment, out="out", workers=1)
    assert np.array_equal(pn.results("out").found(1), expected)
    header, *lines = Path("out/results.csv").read_text().splitlines()
    Path("out/results.csv").write_text("\n".join([header, *reversed(lines)]))
    with pytest.raises(ValueError, match="has been changed"):
        pn.results("out").network(0)


def test_a_command_gets_k_and_its_sweep(here):
    program = (
        "awk '{print $1, $1 % {k} % {most}; print $2, $2 % {k} % {most}}' {edges} | sort -u > {out}"
    )
    mine = {"command": ["sh", "-c", f"test {{{{x}}}} = '{{'x'}}' && {program}"], "given": ["k"]}
    custom = {"mine": mine | {"sweep": {"most": [2, 9]}}}
    table = pn.run(
        {"methods": ["mine"], "custom": custom, "networks": [{"model": "girvan_newman"}]}
    )
    assert table.select("most", "groups").rows() == [(2, 2), (9, 4)]


def test_a_generator_runs_once_for_each_network_and_again_after_an_edit(here):
    write("sizes.py", "GROUPS = 3")
    write(
        "models.py",
        """
        import random, networkx as nx
        def make(density, seed):
            from sizes import GROUPS
            open("calls.log", "a").write("x")
            assert density < 1, "too dense"
            return nx.planted_partition_graph(GROUPS, 20, density, 0.02, seed=random.SystemRandom())
        """,
    )
    networks = [{"function": "models:make", "density": [0.5, 0.9, 2]}]
    experiment = {"seed": 1, "methods": ["louvain", "leiden"], "networks": networks}
    table = pn.run(experiment, out="out")
    assert (
        table["planted_groups"].to_list() == [3] * 4 + [None] * 2
        and "too dense" in table["message"][5]
    )
    assert table["ami"].null_count() == 2  # No method is to blame for a network that is missing.
    assert pn.results("out").ranking()["ami"].min() > 0.5
    table = pn.run(experiment | {"scores": ["ari"], "measures": ["mixing"]}, out="out")
    results = pn.results("out")
    assert calls() == 3 and results.record.benchmarks[0].axes == ["density"]
    assert pn.score(results.network(0), results.found(0))["ari"] == table["ari"][0]
    assert pn.measure(results.network(0), "mixing")["mixing"] == table["mixing"][0]
    write("sizes.py", "GROUPS = 4")
    assert pn.run(experiment, out="out")["planted_groups"][0] == 4


def test_networks_in_memory_and_files_with_tags(here):
    for xi, count in (0.1, 3), (0.4, 2):
        for seed in range(count):
            net = pn.girvan_newman(mixing=xi, seed=seed)
            (folder := Path(f"abcd/xi{xi}/{5 * seed}")).mkdir(parents=True)
            np.savetxt(folder / "edges.tsv", net.edges, "%d")
            np.savetxt(folder / "communities.tsv", list(enumerate(net.labels)), "%d")
    tables = [
        {"files": f"abcd/xi{xi}/*/edges.tsv", "labels": "communities.tsv", "tags": {"xi": xi}}
        for xi in (0.1, 0.4)
    ]
    named = nx.relabel_nodes(net.to_networkx(), lambda node: (node, "a"))
    networks = [*tables, net, {"network": [named, pn.npso(60, seed=1)]}]
    table = pn.run({"methods": ["louvain"], "networks": networks}, out="out")
    results = pn.results("out")
    assert table["replicate"].to_list() == [0, 1, 2, 0, 1, 0, 0, 1]
    assert table["file"][2] == "abcd/xi0.1/10/edges.tsv" and table["ami"][0] == 1
    assert [(b.axes, b.settings) for b in results.record.benchmarks][:2] == [
        (["xi"], [0, 1]),
        ([], [2]),
    ]
    assert edge_set(results.network(5).edges) == edge_set(net.edges)
    assert pn.score(results.network(6), results.found(6))["ami"] == table["ami"][6]

    shutil.copytree(here, moved := here.with_name(here.name + "-moved"))
    shutil.rmtree("abcd")
    command("export", moved / "out", "--out", "shared", "--format", "mtx")
    manifest = pl.read_csv("shared/manifest.csv")
    assert manifest["xi"].to_list()[:5] == [0.1] * 3 + [0.4] * 2
    last = pn.read(Path("shared", manifest["path"][4]))
    assert edge_set(last.edges) == edge_set(net.edges) and pn.score(net, last)["ami"] == 1
    with pytest.raises(ValueError, match="already exists"):
        pn.export(moved / "out", "shared")


def test_link_answers_are_kept(here):
    experiment = {"task": "links", "methods": ["hyperbolic_distance"], "scores": ["aupr"]}
    experiment["networks"] = [{"model": "npso", "n": [80, 1500]}]
    first = pn.run(experiment, out="out", workers=1)
    table = pn.run(experiment | {"scores": ["auroc"]}, out="out", workers=1)
    results = pn.results("out")
    (pairs, scores), hidden = results.found(0), edge_set(results.hidden(0))
    assert table["seconds"].equals(first["seconds"]) and table["auroc"][1] > 0.9
    assert scores == pytest.approx(-results.network(0).hyperbolic_distances(pairs))
    is_hidden = [pair in hidden for pair in map(tuple, pairs.tolist())]
    assert roc_auc_score(is_hidden, scores) == pytest.approx(table["auroc"][0])
    with pytest.raises(ValueError, match="over 1,000,000 pairs"):
        results.found(1)
    written = pn.export("out", "shared")["hidden"][0]
    assert edge_set(np.loadtxt(Path("shared", written), int)) == hidden


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a function's peak")
def test_a_run_is_charged_its_own_memory_and_not_its_imports(here):
    write("slow.py", "import time\ntime.sleep(1.5)\nDATA = b'x' * 10**8")
    write(
        "mine.py",
        """
        def detect(net, megabytes):
            import slow
            held = b"x" * (megabytes * 10**6)
            return [0] * net.n
        """,
    )
    program = "import sys; held = b'x' * {megabytes} * 10**6; open(sys.argv[2], 'w').write('0 0')"
    sweep = {"sweep": {"megabytes": [1, 200, 50]}}
    custom = {"function": {"function": "mine:detect"} | sweep}
    custom["program"] = {"command": ["python", "-c", program, "{edges}", "{out}"]} | sweep
    experiment = {"methods": [*custom], "custom": custom, "networks": [{"model": "girvan_newman"}]}
    table = pn.run(experiment, workers=1)
    assert table["peak_mb"].to_list() == pytest.approx(table["megabytes"].to_list(), abs=20)
    assert table["seconds"][0] < 1.5


@pytest.mark.slow
def test_dask_keeps_the_same_answers_and_scores_them_again(inputs, cluster):
    experiment = study(["ami"])
    experiment["networks"] = [
        pn.lfr(150, seed=1),
        {"function": lambda seed: pn.npso(90, seed=seed)},
    ]
    pn.run(experiment, out="dask", client=cluster[0])
    made, experiment["scores"] = calls(), SCORES
    remote = pn.run(experiment, out="dask", client=cluster[0])
    assert calls() == made and remote["peak_mb"].null_count() == 0
    local = pn.run(experiment, out="local")
    assert remote.drop("seconds", "peak_mb").equals(local.drop("seconds", "peak_mb"))
    assert np.array_equal(pn.results("dask").found(2), pn.results("local").found(2))


def test_a_folder_of_the_first_release_opens():
    results = pn.results(Path(__file__).parents[1] / "stored/results-v1-communities")
    assert results.ranking()["method"].to_list() == ["louvain", "label_propagation", "=broken"]
    assert results.plot().axes
    with pytest.raises(ValueError, match="kept no networks or answers"):
        results.found(0)
