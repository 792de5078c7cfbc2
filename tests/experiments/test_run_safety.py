"""A run spares the user's files, stops when asked, and confines a greedy method to its own row."""

import errno
import shutil
import signal
import sys

import numpy as np
import pytest
from helpers import PLANTEDNET, command
from terminal import Terminal

import plantednet as pn
from plantednet.experiments.store import stored_records

SMALL = {"seed": 1, "methods": ["louvain"], "networks": [{"model": "girvan_newman"}]}
STUCK = """
methods = ["stuck"]
networks = [{model = "girvan_newman"}]
custom.stuck.command = ["sh", "-c", "touch ../begun; sleep 300", "{edges}", "{out}"]
"""


def outcomes(custom, **options):
    experiment = SMALL | {"methods": [*custom, "louvain"], "custom": custom}
    table = pn.run(experiment, **options)
    assert table["status"].to_list() == ["failed"] * len(custom) + ["ok"]
    return table["message"].to_list()


@pytest.mark.slow
def test_users_files_outlive_runs_and_other_scores_keep_their_figures(tmp_path):
    sweep = SMALL | {"networks": [{"model": "girvan_newman", "mixing": [0.1, 0.5]}]}
    pn.run(sweep, out=tmp_path)
    figures = tmp_path / "figures"
    by_ami = (figures / "curves-1.svg").read_bytes()
    command("report", tmp_path, "--rank-by", "nmi")
    assert (figures / "curves-1.svg").read_bytes() == by_ami
    pn.run(sweep, out=tmp_path)
    assert (figures / "curves-1-nmi.svg").exists()
    theirs = ["sample.tex", "curves-7.pdf", "curves-1.pdf", "spread-1.svg", "times.svg"]
    for name in theirs:
        (figures / name).write_text(f"my {name}")
    pn.run(SMALL, out=tmp_path)
    kept = {path.read_bytes() for path in figures.iterdir()}
    assert {f"my {name}".encode() for name in theirs} <= kept
    assert "<svg" in (figures / "spread-1.svg").read_text()
    assert not list(figures.glob("curves-1*.svg"))


@pytest.mark.parametrize(
    "line",
    [
        [*PLANTEDNET, "run", "e.toml", "--out", "out"],
        [sys.executable, "-c", "import polars, plantednet; plantednet.run('e.toml')"],
    ],
    ids=["command", "python"],
)
def test_ctrl_c_stops_a_run(tmp_path, line):
    (folder := tmp_path / "study").mkdir()
    (folder / "e.toml").write_text(STUCK)
    with Terminal(line, cwd=folder) as terminal:
        terminal.wait_until((tmp_path / "begun").exists)
        assert terminal.press_ctrl_c() < 2
        assert terminal.process.returncode != 0


@pytest.mark.slow
def test_ctrl_c_stops_a_reproduction(tmp_path):
    with Terminal([*PLANTEDNET, "reproduce", "orman-labatut", "--out", tmp_path]) as terminal:
        terminal.wait_until(lambda: len(stored_records(tmp_path / "topology")) > 3)
        assert terminal.press_ctrl_c() < 2
        assert "Traceback" not in terminal.output


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_a_row_that_is_cut_short_is_not_stored(tmp_path, how):
    (folder := tmp_path / "study").mkdir()
    (folder / "e.toml").write_text(STUCK)
    line = [*PLANTEDNET, "run", "e.toml", "--out", "out", "--workers", "1"]
    with Terminal(line, cwd=folder) as terminal:
        terminal.wait_until((tmp_path / "begun").exists)
        terminal.process.send_signal(how)
        assert terminal.process.wait(20) != 0
    assert stored_records(folder / "out").keys() == {"format", "seed"}


@pytest.mark.slow
def test_endless_printing_costs_one_row(here):
    def prints(net):
        while True:
            print("x" * 10**4)

    custom = {"a": {"function": prints}, "b": {"command": ["yes", "{edges}", "{out}"]}}
    assert all("printed more than 100 MB" in text for text in outcomes(custom, workers=1)[:2])


def test_filling_the_disk_costs_one_row_but_a_full_disk_stops_the_run(here, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(0, 0, 0))
    fills = ["sh", "-c", "head -c 3000000 /dev/urandom > {out}; sleep 300", "{edges}"]
    assert "filling the disk" in outcomes({"a": {"command": fills}})[0]
    with pytest.raises(OSError) as error:
        outcomes({"a": {"command": ["false", "{edges}", "{out}"]}})
    assert error.value.errno == errno.ENOSPC


@pytest.mark.slow
def test_a_method_is_held_to_its_dask_workers_memory(here):
    import distributed

    greedy = "import time; data = b'x' * 1_200_000_000; time.sleep(300)"
    custom = {"greedy": {"command": ["python", "-c", greedy, "{edges}", "{out}"]}}
    options = {"host": "127.0.0.1", "dashboard_address": None, "memory_limit": "900MB"}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        assert "limit is 0.90 GB" in outcomes(custom, client=client)[0]


def test_windows_is_told_of_wsl(monkeypatch):
    run = pn.run
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(ValueError, match="WSL"):
        run(SMALL)


def test_deep_nesting_gets_a_message(tmp_path):
    (tmp_path / "e.toml").write_text("title = " + "[" * 10**4 + "]" * 10**4)
    (tmp_path / "experiment.json").write_text("[" * 10**5)
    assert "nested" in command("run", tmp_path / "e.toml", "--dry-run", status=2).stderr
    assert "no readable results" in command("report", tmp_path, status=2).stderr


def test_weights_can_be_ignored(here):
    net = pn.girvan_newman(mixing=0.1, seed=1)
    weights = np.where(np.ptp(net.labels[net.edges], axis=1), -1.0, 1.0)
    pn.Network.from_edges(net.edges, labels=net.labels, weights=weights).write("signed")
    signed = SMALL | {"networks": [{"file": "signed"}]}
    assert "weighted=False" in pn.run(signed)["message"][0]
    for change in [
        {"weighted": False},
        {"networks": [{"file": "signed", "weighted": False}]},
        {"methods": ["x"], "custom": {"x": {"method": "louvain", "weighted": False}}},
    ]:
        assert pn.run(signed | change)["ami"][0] == 1
