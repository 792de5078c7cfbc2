"""The example package, installed beside a broken one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from helpers import command

BROKEN = """
[plantednet.models]
wreck = wreck:model
npso = wreck:model
[plantednet.methods]
wreck = wreck:method
impostor = os:getcwd
"""
PROGRAM = """
import plantednet as pn
net = pn.caveman(6, seed=1)
assert "caveman" in dir(pn) and "The number of cliques." in pn.caveman.__doc__
assert pn.score(net, pn.detect(net, "strong_ties"))["ami"] == 1
assert pn.predict(net, "degree_product", [(0, 7)])[1] == 2 * net.degrees[0] * net.degrees[7]
assert (pn.replay(net).edges == net.edges).all() and pn.npso(50).n == 50
for call in lambda: pn.detect(net, "wreck"), lambda: pn.detect(net, "impostor"), lambda: pn.wreck:
    try:
        call()
    except pn.InputError as error:
        print(error)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    site, example = tmp_path_factory.mktemp("site"), Path(__file__).parents[1] / "examples/plug_in"
    flags = "-q", "--no-deps", "--no-index", "--no-build-isolation", "--target"
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, site, example], check=True)
    (site / "wreck.py").write_text("raise SystemExit('no GPU')")
    (record := site / "wreck-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: wreck\nVersion: 1")
    (record / "entry_points.txt").write_text(BROKEN)
    return site


@pytest.fixture(autouse=True)
def site(installed, here, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(here / "site"), os.pathsep)
    return shutil.copytree(installed, here / "site")


def test_python_has_them_and_a_broken_one_costs_only_itself():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("of the package wreck is broken") == 3 and "no GPU" in done.stdout


def test_the_commands_have_them():
    listing = command("generate", "--help")
    assert "Cliques in a ring" in listing.stdout and "'wreck' of the package" in listing.stderr
    command("generate", "caveman", "--caves", 7, "--out", "net")
    found = command("detect", "net", "--method", "strong_ties", "--triangles", 2)
    assert "found 7 communities" in found.stderr


@pytest.mark.slow
def test_experiments_have_them_and_notice_an_edit(site):
    Path("e.toml").write_text(
        'methods = ["louvain", "strong_ties"]\nnetworks = [{model = "caveman", caves = [4, 5]}]'
    )

    def groups():
        command("run", "e.toml", "--out", "out")
        return pl.read_csv("out/results.csv").filter(method="strong_ties")["groups"].to_list()

    assert groups() == [4, 5]
    (site / "caves.py").write_text((site / "caves.py").read_text().replace(">= tri", ">= 9 * tri"))
    assert groups() == [20, 25]
