import os
import resource
import signal
import subprocess
import sys
import textwrap

import numpy as np
import polars as pl
import psutil
import pytest
from helpers import PLANTEDNET, command, wait_until
from polars.testing import assert_frame_equal

import plantednet as pn
from plantednet.experiments.store import stored_records

NETWORKS = [{"model": "npso", "n": 120, "temperature": [0.2, 0.7]}]
BASIC = {"seed": 1, "replicates": 2, "methods": ["louvain"], "networks": NETWORKS}
SCRIPT = """
import sys
from helper import GROUPS
nodes = {word for line in open(sys.argv[1]) for word in line.split()}
open(sys.argv[2], "w").write("".join(f"{node} {int(node) % GROUPS}\\n" for node in nodes))
"""
COSTS = "seconds", "peak_mb"
LONG = """
seed = 1
replicates = 25
methods = ["louvain", "slow"]
measures = ["mixing"]
networks = [{model = "npso", n = 150, temperature = [0.2, 0.7]}]
custom.slow.function = "slow:detect"
"""


def custom(**table):
    return {"methods": ["x"], "custom": {"x": table}}


def same_table(first, second):
    assert_frame_equal(first.drop(*COSTS), second.drop(*COSTS))


def lines(folder):
    path = folder / "rows.jsonl"
    return path.read_bytes().count(b'"status"') if path.exists() else 0


def computed(experiment, folder, **options):
    """How many jobs a run had to do."""
    before = lines(folder)
    pn.run(experiment, out=folder, workers=1, **options)
    return lines(folder) - before


def test_all_kinds_of_method(here):
    (here / "mine.py").write_text(SCRIPT)
    (here / "helper.py").write_text(
        "GROUPS = 3\ndef detect(graph, k):\n    return {v: v % k for v in graph}"
    )
    custom = {
        "program": {"command": ["python", "mine.py", "{edges}", "{out}", "$(touch shell); {seed}"]},
        "module": {"function": "helper:detect", "graph": "networkx", "options": {"k": 3}},
        "notebook": {"function": lambda net, seed: pn.detect(net, "louvain", seed=seed)},
        "fine": {"method": "louvain", "resolution": 8},
    }
    table = pn.run(BASIC | {"methods": ["louvain", *custom], "custom": custom})
    rows = {name: table.filter(method=name).drop("method") for name in ["louvain", *custom]}
    assert (table["status"] == "ok").all()
    same_table(rows["program"], rows["module"])
    same_table(rows["notebook"], rows["louvain"])
    assert (rows["fine"]["groups"] > rows["louvain"]["groups"]).all()
    assert not (here / "shell").exists()


def test_methods_are_blind_and_cannot_spoil_each_other(here):
    truth = np.repeat([0, 1], 150)
    edges = [(u, u + 1) for u in range(299) if u != 149]
    pn.Network.from_edges(edges, labels=truth).write("sorted")

    def by_order(net):
        assert (
            net.labels is None and net.angles is None and net.names is None and not net.provenance
        )
        assert net.edges.tolist() == sorted(map(sorted, net.edges.tolist()))
        net.edges[:] = 0
        return np.arange(net.n) // 150

    custom = {
        "a": {"function": by_order},
        "b": {"function": by_order, "options": {}, "depends": ["sorted"]},
    }
    custom["c"] = {"function": lambda graph: graph.components(), "graph": "igraph"}
    table = pn.run(
        {
            "seed": 1,
            "replicates": 3,
            "methods": [*custom],
            "custom": custom,
            "networks": [{"file": "sorted"}],
        },
        workers=1,
    )
    assert (table["status"] == "ok").all()
    assert table.filter(pl.col("method") != "c")["ami"].max() < 0.05
    assert table.filter(method="c")["ami"].min() == 1


def test_only_new_rows_are_computed(here):
    out = here / "out"
    assert [computed(BASIC, out), computed(BASIC, out)] == [4, 0]
    grown = BASIC | {"methods": ["leiden", "louvain"], "replicates": 3}
    grown["networks"] = [NETWORKS[0] | {"temperature": [0.5, 0.7, 0.2], "gamma": 3}]
    assert computed(grown, out) == 18 - 4
    same_table(pn.run(grown, out=out), pn.run(grown, workers=2))
    unseeded = {key: value for key, value in BASIC.items() if key != "seed"}
    assert [computed(unseeded, here / "other"), computed(unseeded, here / "other")] == [4, 0]


@pytest.mark.slow
def test_changed_inputs_are_never_reused(here, monkeypatch):
    (here / "mine.py").write_text(SCRIPT)
    (here / "helper.py").write_text("GROUPS = 3")
    (here / "module.py").write_text("def f(net):\n    return [0] * net.n")
    pn.npso(50, seed=1).write("net")
    cell = {"__name__": "__main__"}
    exec("def helper(n): return [0] * n\ndef f(net): return helper(net.n)", cell)
    custom = {
        "program": {"command": ["python", "mine.py", "{edges}", "{out}"]},
        "module": {"function": "module:f"},
        "cell": {"function": cell["f"]},
        "tuned": {"method": "louvain", "options": {"resolution": 1}},
    }
    experiment = {
        "seed": 1,
        "methods": [*custom],
        "custom": custom,
        "networks": [{"file": "net"}, {"model": "npso", "n": 50}],
    }
    assert computed(experiment, here / "out") == 8
    for change, jobs in [
        (lambda: exec("\n\ndef helper(n): return [0] * n", cell), 0),
        (lambda: exec("def helper(n): return [1] * n", cell), 2),
        (lambda: (here / "helper.py").write_text("GROUPS = 4"), 2),
        (lambda: (here / "module.py").write_text("def f(net):\n    return [1] * net.n"), 2),
        (lambda: custom["tuned"]["options"].update(resolution=2), 2),
        (lambda: pn.npso(50, seed=2).write("net", force=True), 4),
        (lambda: monkeypatch.setitem(vars(pn.npso.entry), "version", 99), 4),
    ]:
        change()
        assert computed(experiment, here / "out") == jobs


def test_a_bad_method_costs_only_its_own_row(here):
    (here / "bad.py").write_text(
        textwrap.dedent("""
        import os, subprocess, sys, time
        def raises(net): raise KeyError("oops")
        def crashes(net): print("last words", flush=True); os.kill(os.getpid(), 11)
        def exits(net): sys.exit(0)
        def short(net): return [0]
        def noisy(net): print("x" * 10**6); return [0] * net.n
        def hangs(net):
            child = subprocess.Popen(["sleep", "300"], start_new_session=True)
            open("child", "w").write(str(child.pid))
            time.sleep(300)
        """)
    )
    custom = {
        name: {"function": f"bad:{name}"}
        for name in ("raises", "crashes", "exits", "short", "noisy", "hangs")
    }
    custom["rubbish"] = {"command": ["sh", "-c", 'echo "hello world" > "$1"', "{edges}", "{out}"]}
    custom["silent"] = {"command": ["true", "{edges}", "{out}"]}
    experiment = {
        "seed": 1,
        "timeout": 2,
        "methods": [*custom, "louvain"],
        "custom": custom,
        "networks": [{"model": "npso", "n": 50}],
    }
    table = pn.run(experiment, out="out", workers=1)
    outcome = {
        name: f"{status} {message}"
        for name, status, message in table.select("method", "status", "message").rows()
    }
    for name, words in {
        "raises": "failed KeyError: 'oops' (bad.py, line 3)",
        "crashes": "(Segmentation fault). Last output: last words",
        "exits": "failed SystemExit",
        "short": "50 and 1 nodes",
        "hangs": "timeout no answer in 2 s",
        "rubbish": "line 1 names the node 'hello'",
        "silent": "wrote nothing",
        "noisy": "ok",
        "louvain": "ok",
    }.items():
        assert words in outcome[name]
    child = int((here / "child").read_text())
    wait_until(
        lambda: not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie", 10
    )
    assert [computed(experiment, here / "out"), computed(experiment, here / "out", retry=True)] == [
        0,
        7,
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"replicate": 3}, "Did you mean 'replicates'"),
        ({"methods": ["luvain"]}, "Did you mean 'louvain'"),
        ({"methods": ["louvain", "louvain"]}, "twice"),
        ({"scores": ["f2"]}, "Unknown score"),
        ({"measures": ["size"]}, "Unknown measure"),
        ({"networks": [*NETWORKS, {"model": "npso", "n": 50, "m": [2, 60]}]}, "table 2: m=60"),
        ({"networks": [pn.Network.from_edges([(0, 1)])]}, "no communities"),
        ({"networks": [{"files": "none/*.gml"}]}, "no file matches"),
        ({"networks": [{"function": "math:floor", "x": 1}]}, "In the generator math:floor"),
        ({"networks": [{"model": "npso", "n": 50, "tags": {"m": 1}}]}, "the tag m"),
        (custom(command=["true", "{edges}", "{out}", "{sede}"]), "Did you mean '{seed}'"),
        (custom(command=["true", "{edges}", "{out}", "{k}"]), "Add given"),
        (custom(command=["true", "{edges}", "{out}"], sweep={"a": [1]}), "needs {a}"),
        (custom(method="louvain", given=["k"]), "cannot be given k"),
        (custom(method="louvain", sweep={"resolution": [1, -1]}), "resolution=-1"),
        (custom(method="louvain", sweep={"resolution": 2}), "needs a list"),
        (custom(function=lambda net: None, given=["k"]), "keyword argument 'k'"),
        ({"networks": [{"file": "none.gml"}]}, "does not exist"),
        (
            {"networks": [{"model": "npso", "n": range(10, 10**5), "m": range(1, 10**5)}]},
            "over the limits",
        ),
        ({"replicates": 10**9}, "over the limits"),
        ({"methods": ["x"], "custom": {"x": {"function": "nowhere:f"}}}, "No module named"),
        ({"methods": ["x"], "custom": {"x": {"command": "python x.py"}}}, "list of arguments"),
        (
            {"methods": ["x"], "custom": {"x": {"command": ["nope", "{edges}", "{out}"]}}},
            "not found",
        ),
        ({"methods": ["x"], "custom": {"x": {"method": "walktrap", "steps": 0}}}, "steps=0"),
        (
            {
                "task": "links",
                "methods": ["hyperbolic_distance"],
                "networks": [{"model": "lfr", "n": 99}],
            },
            "coordinates",
        ),
    ],
)
def test_the_whole_file_is_checked_first(here, change, message):
    with pytest.raises(ValueError, match=message):
        pn.run(BASIC | change, out="out")
    assert not (here / "out").exists()


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    (folder / "e.toml").write_text(LONG)
    (folder / "slow.py").write_text(
        "import time\ndef detect(net):\n    time.sleep(0.1)\n    return net.degrees % 2"
    )
    return folder, pn.run(folder / "e.toml")


def start(folder, out, *flags, prepare=lambda: None):
    def prepared():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        prepare()

    line = [*PLANTEDNET, "run", "e.toml", "--out", out, *flags]
    return subprocess.Popen(
        line,
        cwd=folder,
        preexec_fn=prepared,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def assert_resumes(folder, out, expected):
    done = [
        record["seconds"] for record in stored_records(folder / out).values() if "seconds" in record
    ]
    command("run", "e.toml", "--out", out, cwd=folder)
    table = pl.read_csv(folder / out / "results.csv", schema_overrides=expected.schema)
    same_table(table, expected)
    assert set(done) <= set(table["seconds"])


@pytest.mark.slow
def test_killed_runs_resume_to_the_same_table(long_run):
    folder, expected = long_run
    moments = [
        (0, signal.SIGKILL),
        (5, signal.SIGINT),
        (40, signal.SIGKILL),
        (80, signal.SIGTERM),
        (110, signal.SIGKILL),
    ]
    for rows, how in moments:
        with start(folder, "killed") as run:
            wait_until(
                lambda rows=rows: (folder / "killed").exists() and lines(folder / "killed") >= rows
            )
            children = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(how)
            assert "Traceback" not in run.stderr.read()
        assert run.returncode != 0
        assert lines(folder / "killed") < 150 and not (folder / "killed/results.csv").exists()
        wait_until(
            lambda children=children: (
                not any(c.is_running() and c.status() != "zombie" for c in children)
            ),
            20,
        )
    with (folder / "killed/rows.jsonl").open("r+b") as rows:  # As if killed while it wrote a row.
        rows.truncate(rows.seek(-20, os.SEEK_END))
    assert_resumes(folder, "killed", expected)


@pytest.mark.slow
def test_a_run_that_cannot_write_resumes(long_run):
    folder, expected = long_run
    with start(
        folder, "full", prepare=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (7000, 7000))
    ) as run:
        assert "Error: " in run.stderr.read()
    assert (run.returncode, (folder / "full" / "rows.jsonl").stat().st_size) == (1, 7000)
    assert_resumes(folder, "full", expected)


@pytest.mark.slow
def test_a_second_run_on_the_folder_is_refused_and_no_port_is_open(long_run):
    folder, _ = long_run
    with start(folder, "shared", "--workers", "1") as run:
        wait_until(lambda: lines(folder / "shared"))
        driver = psutil.Process(run.pid)
        assert not [c for p in [driver, *driver.children()] for c in p.net_connections("inet")]
        run.send_signal(signal.SIGSTOP)
        assert (
            "Another run"
            in command("run", "e.toml", "--out", "shared", cwd=folder, status=2).stderr
        )
        run.kill()


@pytest.mark.slow
def test_dry_run_gives_the_size_and_writes_nothing(long_run):
    folder, _ = long_run
    printed = command("run", "e.toml", "--out", "dry", "--dry-run", cwd=folder).stdout
    assert "50 networks" in printed and "100 rows" in printed
    assert not (folder / "dry").exists()


@pytest.mark.slow
def test_dask_gives_the_same_table_though_a_worker_is_killed(long_run, cluster):
    (folder, expected), (address, workers) = long_run, cluster
    with start(folder, "dask", "--scheduler", address) as run:
        wait_until(lambda: lines(folder / "dask") >= 30)
        os.kill(workers[0].pid, signal.SIGKILL)
        errors = run.stderr.read()
    assert run.returncode == 0, errors
    same_table(pl.read_csv(folder / "dask/results.csv", schema_overrides=expected.schema), expected)

    import distributed

    custom = {
        "hangs": {"function": lambda net: __import__("time").sleep(300)},
        "dies": {"function": lambda net: os._exit(3)},
    }
    experiment = {
        "timeout": 1,
        "methods": [*custom, "louvain"],
        "custom": custom,
        "networks": [{"model": "npso", "n": 50}],
    }
    with distributed.Client(address, set_as_default=False) as client:
        assert pn.run(experiment, client=client)["status"].to_list() == ["timeout", "failed", "ok"]
    assert not psutil.Process(workers[1].pid).children()


@pytest.mark.slow
def test_scripts_behind_a_wrapper_are_watched(here):
    (here / "lib").mkdir()
    (here / "lib/helper.py").write_text("GROUPS = 3")
    (here / "mine.py").write_text("import sys; sys.path.insert(0, 'lib')" + SCRIPT)
    (here / "wrap.sh").write_text(f'{sys.executable} -B mine.py "$@"')
    experiment = BASIC | {
        "methods": ["x"],
        "custom": {"x": {"command": ["sh", "wrap.sh", "{edges}", "{out}"]}},
    }
    assert [computed(experiment, here / "out"), computed(experiment, here / "out")] == [4, 0]
    (here / "lib/helper.py").write_text("GROUPS = 4")
    assert pn.run(experiment, out="out")["groups"].to_list() == [4] * 4


def test_another_experiments_table_is_not_replaced(here):
    for name, size in ("a", 50), ("b", 60):
        (here / f"{name}.toml").write_text(
            f'methods = ["louvain"]\nnetworks = [{{model = "npso", n = {size}}}]'
        )
    pn.run("a.toml", out="out")
    with pytest.raises(ValueError, match="another experiment"):
        pn.run("b.toml", out="out")
    assert pn.run("b.toml", out="out", force=True)["n"].to_list() == [60]
