"""One press of Ctrl-C stops every long call within two seconds, with Polars imported."""

import os
import signal
import sys
import threading
import time

import numpy as np
import psutil
import pytest
from helpers import PLANTEDNET
from terminal import Terminal

import plantednet as pn
from plantednet.core import igraph_calls as igraph_random
from plantednet.runtime.interrupts import in_child_process
from plantednet.runtime.machine import thread_map

PRELUDE = """
import numpy as np, polars, plantednet as pn
rng = np.random.default_rng(1)
def graph(n, degree=10):
    return pn.Network.from_edges(rng.integers(n, size=(n * degree // 2, 2)), n)
"""

# For each call: what is done before it, which also compiles, and the call. Each call takes long.
CALLS = {
    "omega": (
        "pn.measure(graph(50), 'omega'); net = graph(800, 4000)",
        "pn.measure(net, 'omega', threads=2, repeats=2)",
    ),
    "structural_consistency": (
        "net = graph(4000)",
        "pn.measure(net, 'structural_consistency', threads=2, repeats=4)",
    ),
    "modularity": ("import igraph; net = graph(20_000)", "pn.measure(net, 'modularity')"),
    "leiden": (
        "import igraph; net = graph(20_000)",
        "pn.detect(net, 'leiden', iterations=1000, implementation='igraph')",
    ),
    "multilevel": (
        "pn.detect(graph(50), 'leiden'); net = graph(500_000)",
        "pn.detect(net, 'leiden', iterations=1000)",
    ),
    "walktrap": ("import igraph; net = graph(30_000)", "pn.detect(net, 'walktrap')"),
    "edge_betweenness": ("import igraph; net = graph(900)", "pn.detect(net, 'edge_betweenness')"),
    "spectral": ("net = graph(200_000)", "while True: pn.detect(net, 'spectral', k=60)"),
    "slpa": (
        "pn.detect(graph(50), 'slpa'); net = graph(20_000, 200)",
        "pn.detect(net, 'slpa', rounds=2000)",
    ),
    "predict": ("net = graph(4000)", "pn.predict(net, 'structural_perturbation', [(0, 1)])"),
    "score": (
        "truth = np.repeat(np.arange(2000), np.arange(2000)); found = rng.permutation(truth)",
        "while True: pn.score(truth, found)",
    ),
    "fit": ("net = pn.npso(100_000, seed=1)", "pn.fit(net, seed=1)"),
    "npso": ("pn.npso(100, sampler=3)", "pn.npso(100_000, m=20, sampler=3)"),
    "write_shards": (
        "pn.npso(1000); pn.write_shards",
        "pn.write_shards('npso', 3 * 10**6, 'out', m=50)",
    ),
}


def python(program, cwd=None):
    return Terminal([sys.executable, "-c", PRELUDE + program], cwd=cwd)


# One call that waits for threads, and one that waits for a child process, stand for the rest.
QUICK = {"structural_consistency", "leiden"}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.slow) for name in CALLS]
)
def test_one_press_ends_the_program(name, tmp_path):
    before, call = CALLS[name]
    with python(f"{before}\nprint('under way')\n{call}", tmp_path) as terminal:
        terminal.wait_for("under way")
        terminal.let_it_work(0.6)
        children = psutil.Process(terminal.process.pid).children()
        assert terminal.press_ctrl_c() < 2
        assert terminal.process.returncode == -signal.SIGINT, terminal.output
        assert not any(child.is_running() for child in children)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["omega", "structural_consistency"])
def test_the_command_exits_cleanly_while_its_threads_compute(name, tmp_path):
    pn.measure(pn.pso(50, seed=1), "omega")
    pn.pso(3000, m=80, temperature=0.9, seed=1).write(tmp_path / "net")
    arguments = [*PLANTEDNET, "measure", "net", name, "--repeats", 4, "--threads", 2]
    with Terminal(arguments, cwd=tmp_path) as terminal:
        terminal.let_it_work(3)
        assert terminal.press_ctrl_c() < 2
        assert terminal.process.returncode == 130, terminal.output
        assert "Traceback" not in terminal.output


@pytest.mark.slow
def test_a_session_goes_on_after_ctrl_c_and_the_work_stops():
    program = """
import threading, time
net = graph(300)
first = pn.measure(net, "rich_club_p", repeats=3, seed=1), pn.detect(net, "leiden", seed=1).tolist()
for name, call in (
    ("measure", lambda: pn.measure(net, "rich_club_p", repeats=10**5, threads=2)),
    ("detect", lambda: pn.detect(net, "leiden", iterations=10**6)),
):
    try:
        print("under way", name)
        call()
    except KeyboardInterrupt:
        print("stopped", name)
    while threading.active_count() > 1:
        time.sleep(0.01)
again = pn.measure(net, "rich_club_p", repeats=3, seed=1), pn.detect(net, "leiden", seed=1).tolist()
print("the same:", first == again)
"""
    with python(program) as terminal:
        for name in "measure", "detect":
            terminal.wait_for(f"under way {name}")
            terminal.let_it_work(0.3)
            assert terminal.press_ctrl_c(until=f"stopped {name}") < 2
        terminal.wait_for("the same: True")


@pytest.mark.slow
def test_a_wait_on_a_frozen_cluster_ends(cluster, tmp_path):
    address, workers = cluster
    for worker in workers:
        worker.send_signal(signal.SIGSTOP)
    with python(f"pn.write_shards('pso', 1000, 'out', client={address!r})", tmp_path) as terminal:
        terminal.wait_for("Writing")
        time.sleep(0.5)
        assert terminal.press_ctrl_c() < 2
        assert terminal.process.returncode == -signal.SIGINT


def test_waits_without_a_timeout_can_be_ended_again():
    program = """
import threading
from plantednet.runtime.interrupts import let_ctrl_c_end_waits
let_ctrl_c_end_waits()
print("waiting")
threading.Event().wait()
"""
    with python(program) as terminal:
        terminal.wait_for("waiting")
        time.sleep(0.2)
        assert terminal.press_ctrl_c() < 2


def test_a_press_during_a_callback_from_c_is_not_lost():
    program = """
import ctypes, time
pn.npso
def callback():
    print("in the callback")
    time.sleep(60)
ctypes.CFUNCTYPE(None)(callback)()
while True: pass
"""
    with python(program) as terminal:
        terminal.wait_for("in the callback")
        assert terminal.press_ctrl_c() < 2


def test_a_child_process_finds_what_this_one_does(monkeypatch):
    net, outcomes = pn.npso(300, temperature=0.7, seed=1), []
    for short in 0, np.inf:
        monkeypatch.setattr(igraph_random, "_SHORT_VISITS", short)
        found = [pn.detect(net, method, seed=3).tolist() for method in ("louvain", "infomap")]
        outcomes.append([found, pn.measure(net, "modularity", seed=3)])
    assert outcomes[0] == outcomes[1]


def test_a_child_process_reports_its_error_or_its_death():
    with pytest.raises(ZeroDivisionError):
        in_child_process(lambda: 1 / 0)
    with pytest.raises(ChildProcessError, match="memory"):
        in_child_process(lambda: os.kill(os.getpid(), signal.SIGKILL))


@pytest.mark.parametrize("failing", ["caller", "helper"])
def test_an_error_on_one_thread_lets_the_other_finish_its_item(failing):
    caller, both, finished = threading.current_thread(), threading.Barrier(2), []

    def work(item):
        both.wait(60)
        if (threading.current_thread() is caller) == (failing == "caller"):
            raise KeyError(item)
        time.sleep(0.4)
        finished.append(item)

    with pytest.raises(KeyError):
        thread_map(work, range(2), 2)
    assert len(finished) == 1
