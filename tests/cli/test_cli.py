import json
import signal
import subprocess
import sys

import polars as pl
import psutil
import pytest
from helpers import PLANTEDNET, command, real, wait_until
from typer.testing import CliRunner

import plantednet as pn
from plantednet.cli import experiments, networks
from plantednet.cli.app import build_app
from plantednet.models.table import MODELS


def test_one_network_through_every_command(tmp_path):
    def run(line):
        return command(*line.split(), cwd=tmp_path).stdout

    run("generate npso --n 300 --m 5 --proportions 1,2,3 --temperature .3 --seed 1 --out net")
    net = pn.npso(300, m=5, proportions=[1, 2, 3], temperature=0.3, seed=1)
    run("detect net --method louvain --seed 2 --out found.tsv")
    assert json.loads(run("score net found.tsv --json")) == pytest.approx(
        pn.score(net, pn.detect(net, seed=2))
    )
    assert json.loads(run("measure net mixing clustering --json")) == pn.measure(
        net, ["mixing", "clustering"]
    )
    run("replay net --out again")
    assert (tmp_path / "again/edges.tsv").read_bytes() == (tmp_path / "net/edges.tsv").read_bytes()
    run("plot net --out net.png")
    assert (tmp_path / "net.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    "name",
    ["generate", "lfr", *(f"generate {model}" for model in MODELS)]
    + [function.__name__ for function in networks.COMMANDS + experiments.COMMANDS],
)
def test_help_has_an_example(name):
    words = [*name.split(), "--help"]
    shown = CliRunner().invoke(build_app(words), words).output
    assert f"plantednet {name.replace('_', '-')} " in shown.split("Example:")[1]


def test_help_imports_nothing_heavy():
    code = "import sys, plantednet.cli.app as a; a.build_app([]); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generate npso --n 10 --m 10 --out net", "m=10"),
        ("generate npso --n 100 --gamma nan --out net", "gamma=nan"),
        ("generate npso --n 100 --format xlsx --out net", "Unknown format"),
        ("generate npso --n 100 --angles none.txt --out net", "does not exist"),
        ("generate nspo --n 100 --out net", "npso"),
        ("measure nowhere", "does not exist"),
        ("run nothing.toml --out results", "does not exist"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, line, message):
    assert message in command(*line.split(), cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["linking", "writing"])
def test_ctrl_c_leaves_nothing(tmp_path, moment):
    arguments = [
        "generate",
        "npso",
        "--n",
        "5000000",
        "--m",
        "10",
        "--temperature",
        "0.9",
        "--out",
        "net",
    ]
    with subprocess.Popen(
        [*PLANTEDNET, *arguments],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        if moment == "linking":
            wait_until(lambda: psutil.Process(process.pid).memory_info().rss > 4e8)
        else:
            wait_until(lambda: any(tmp_path.iterdir()))
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())


def test_run_gives_a_table_a_file_and_a_page(tmp_path):
    (tmp_path / "e.toml").write_text(
        'seed = 1\nreplicates = 3\nmethods = ["label_propagation", "louvain"]\n'
        'measures = ["mixing"]\n'
        '[[networks]]\nmodel = "npso"\nn = 200\ncommunities = [3, 6]\ntemperature = [0.1, 0.9]\n'
    )
    printed = command("run", "e.toml", "--out", "out", cwd=tmp_path).stdout
    table = pl.read_csv(tmp_path / "out/results.csv")
    assert len(table) == 24
    ranked = table.group_by("method").agg(pl.col("ami").mean()).sort("ami", descending=True)
    assert printed.index(ranked["method"][0]) < printed.index(ranked["method"][1])
    assert f"{ranked['ami'][0]:.3f}" in printed
    assert (tmp_path / "out/report.html").read_text().count("<img") >= 4
    row = table.row(-1, named=True)
    net = pn.npso(
        200, communities=row["communities"], temperature=row["temperature"], seed=row["seed"]
    )
    assert pn.measure(net, "mixing")["mixing"] == row["mixing"]


def test_louvain_on_football():
    block = {"file": real("football.gml"), "labels": "value"}
    table = pn.run({"seed": 1, "replicates": 60, "methods": ["louvain"], "networks": [block]})
    assert table["nmi"].mean() == pytest.approx(0.89, abs=0.02)


def test_another_programs_flag_suggests_ours(tmp_path):
    done = command("generate", "lfr", "--n", 100, "--mu", 0.3, "--out", tmp_path, status=2)
    assert "Did you mean '--mixing'" in done.stderr
