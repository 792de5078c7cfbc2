"""A stored row is reused only while all that its method loaded is unchanged."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import command

import plantednet as pn

pytestmark = pytest.mark.slow

ARGUMENTS = ["{edges}", "{out}"]
ALGORITHM = """import sys
K = 3
nodes = {word for line in open(sys.argv[1]) for word in line.split()}
open(sys.argv[2], "w").write("".join(f"{node} {int(node) % K}\\n" for node in nodes))
"""
SOLVER = """#!/bin/sh
K=3
awk -v k=$K '{print $1, $1 % k; print $2, $2 % k}' "$1" | sort -u > "$2"
"""
MODULO = "\ndef f(net):\n    return [node % K for node in range(net.n)]\n"


def wrapper(start):
    return f"import os, subprocess, sys\nsubprocess.run([{start}, *sys.argv[1:]], check=True)"


def cell(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["f"]


# Each case: the method, and its files. The first file holds the 3 that is edited.
CASES = {
    "python starts python": (
        {"command": ["python", "wrap.py", *ARGUMENTS]},
        {"alg.py": ALGORITHM, "wrap.py": wrapper("sys.executable, 'a' + 'lg.py'")},
    ),
    "python starts an isolated python": (
        {"command": ["python", "wrap.py", *ARGUMENTS]},
        {"alg.py": ALGORITHM, "wrap.py": wrapper("sys.executable, '-I', 'a' + 'lg.py'")},
    ),
    "python starts a solver": (
        {"command": ["python", "wrap.py", *ARGUMENTS]},
        {"solver": SOLVER, "wrap.py": wrapper("'./solver'")},
    ),
    "a script starts a solver": (
        {"command": ["./run.sh", *ARGUMENTS]},
        {"solver": SOLVER, "run.sh": '#!/bin/sh\n./solver "$@"'},
    ),
    "a script outside the folder starts its neighbour": (
        {"command": ["../far/run.sh", *ARGUMENTS]},
        {"../far/solver2": SOLVER, "../far/run.sh": '#!/bin/sh\n$(dirname $0)/solver$((1+1)) "$@"'},
    ),
    "a solver reads a file that it does not name": (
        {"command": ["./solver", *ARGUMENTS]},
        {"settings/k1.txt": "3", "solver": SOLVER.replace("K=3", "K=$(cat set*/k*)")},
    ),
    "a shell line": (
        {"command": ["sh", "-c", f"{sys.executable} alg.py {{edges}} {{out}}"]},
        {"alg.py": ALGORITHM},
    ),
    "a module outside the folder": (
        {"command": ["python", "-m", "tool", *ARGUMENTS]},
        {"../far/tool.py": ALGORITHM},
    ),
    "a package's other module": (
        {"function": "pkg.algos.lpa:f"},
        {
            "pkg/core.py": "K = 3",
            "pkg/__init__.py": "",
            "pkg/algos/lpa.py": "from ..core import K" + MODULO,
        },
    ),
    "an adapter to a package elsewhere": (
        {"function": "adapter:f"},
        {"../far/theirs/__init__.py": "K = 3", "adapter.py": "from theirs import K" + MODULO},
    ),
    "an import inside a notebook's function": (
        {"function": cell("def f(net):\n    import helper\n    return helper.f(net)")},
        {"helper.py": "K = 3" + MODULO},
    ),
    "data that compiled code reads": (
        {"function": "mine:f"},
        {"k.csv": "k\n3", "mine.py": "import polars\nK = polars.read_csv('k.csv').item()" + MODULO},
    ),
    "data under a computed path": (
        {"function": "mine:f"},
        {
            "data/k.csv": "k\n3",
            "mine.py": "import polars\nK = polars.read_csv('data' + '/' + 'k.csv').item()" + MODULO,
        },
    ),
    "settings that mention networks": (
        {"command": ["./solver", *ARGUMENTS, "p.toml"]},
        {"p.toml": "# for networks\nK=3", "solver": SOLVER.replace("K=3", '. "./$3"')},
    ),
    "a declared file in a cache": (
        {"command": ["./solver", *ARGUMENTS], "depends": ["../.cache/k"]},
        {"../.cache/k": "3", "solver": SOLVER.replace("K=3", "K=$(cat ../.c*/k)")},
    ),
    "a folder in depends": (
        {"function": "mine:f", "depends": ["data"]},
        {
            "data/sub/k.txt": "k\n3",
            "mine.py": "import polars\nK = polars.read_csv('data/*/*.txt').item()" + MODULO,
        },
    ),
}


def put(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        if text.startswith("#!"):
            Path(name).chmod(0o755)


def edit(name, old="3", new="4"):
    """Keeping the size and the time stamp, as an edit within one second does."""
    before = os.stat(name)
    Path(name).write_text(Path(name).read_text().replace(old, new, 1))
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


def run(methods, replicates=2, **options):
    experiment = {"seed": 1, "replicates": replicates, "methods": [*methods], "custom": methods}
    experiment["networks"] = [{"model": "girvan_newman"}]
    table = pn.run(experiment, out="out", workers=1, **options)
    assert (table["status"] == "ok").all(), table["message"].to_list()
    return table


@pytest.fixture(autouse=True)
def study(here, monkeypatch):
    for name in "study", "far":
        (here / name).mkdir()
    monkeypatch.chdir(here / "study")
    monkeypatch.setenv("PYTHONPATH", str(here / "far"), os.pathsep)
    monkeypatch.syspath_prepend(here / "far")
    monkeypatch.syspath_prepend(here / "study")


@pytest.mark.parametrize("case", CASES)
def test_an_edit_recomputes_and_writing_the_paper_does_not(case, caplog):
    method, files = CASES[case]
    put(files | {"paper.tex": "3", "figures/plot.png": "3"})
    first = run({"mine": method})
    assert first["groups"].to_list() == [3, 3]
    edit("paper.tex")
    edit("figures/plot.png")
    assert run({"mine": method}).equals(first)
    edit(edited := next(iter(files)))
    assert run({"mine": method})["groups"].to_list() == [4, 4]
    assert Path(edited).name in caplog.text
    edit(edited, "4", "3")
    assert run({"mine": method}).equals(first)


def test_functions_depend_on_their_own_imports_only():
    put({"a.py": "from shared import K" + MODULO, "b.py": "from shared import K" + MODULO})
    put({"shared.py": "K = 3"})
    subprocess.run([sys.executable, "-m", "compileall", "-q", "."], check=True)
    methods = {name: {"function": f"{name}:f"} for name in "ab"}
    first = run(methods)
    edit("a.py", "% K", "% 2")
    second = run(methods)
    assert second.filter(method="b").equals(first.filter(method="b"))
    assert second["groups"].to_list() == [2, 3, 2, 3]
    edit("shared.py")
    assert run(methods)["groups"].to_list() == [2, 4, 2, 4]


def test_a_module_that_is_shadowed_recomputes_and_a_moved_folder_does_not(monkeypatch):
    put({"../far/theirs.py": "K = 3", "adapter.py": "from theirs import K" + MODULO})
    methods = {"mine": {"function": "adapter:f"}}
    first = run(methods)
    shutil.copytree(".", "../moved")
    monkeypatch.chdir("../moved")
    assert run(methods).equals(first)
    put({"theirs.py": "K = 4"})
    assert run(methods)["groups"].to_list() == [4, 4]


def test_an_unrelated_variable_recomputes_nothing():
    function = cell("K, n = 3, 1" + MODULO)
    first = run({"mine": {"function": function}})
    function.__globals__["n"] = 2
    assert run({"mine": {"function": function}}).equals(first)


def test_a_methods_own_log_is_not_its_input():
    put({"solver": SOLVER + "echo call >> calls.txt", "calls.txt": "", "mine.txt": ""})
    put({"mine.py": "def f(net):\n    open('mine.txt', 'a').write('x')\n    return [0] * net.n"})
    methods = {"a": {"command": ["./solver", *ARGUMENTS]}, "b": {"function": "mine:f"}}
    for replicates in 2, 2, 3:
        run(methods, replicates)
    assert (Path("calls.txt").read_text().count("call"), Path("mine.txt").read_text()) == (3, "xxx")


def test_mending_a_crash_recomputes():
    put({"mine.py": "import os\ndef f(net):\n    os._exit(3)\n    return [0] * net.n"})
    with pytest.raises(AssertionError, match="exit status 3"):
        run({"mine": {"function": "mine:f"}})
    edit("mine.py", "os._exit", "")
    assert run({"mine": {"function": "mine:f"}})["groups"].to_list() == [1, 1]


def test_version_recomputes_and_keep_accepts_only_the_last_edit():
    put({"alg.py": ALGORITHM})
    method = {"command": ["python", "alg.py", *ARGUMENTS]}
    first = run({"mine": method}, 3)
    method["version"] = "2"
    assert not set(run({"mine": method}, 3)["seconds"]) & set(first["seconds"])
    edit("alg.py")
    second = run({"mine": method}, 1)
    edit("alg.py", "4", "4  # harmless")
    kept = run({"mine": method}, 3, keep="mine")
    assert kept.head(1).equals(second) and kept["groups"].to_list() == [4, 4, 4]
    assert run({"mine": method}, 3).equals(kept)
    with pytest.raises(ValueError, match="Did you mean 'mine'"):
        run({"mine": method}, keep=["mien"])


def test_the_command_line_names_the_file_and_takes_keep():
    toml = (
        'methods = ["mine"]\nnetworks = [{model = "girvan_newman"}]\ncustom.mine.function = "a:f"'
    )
    put({"a.py": "K = 3" + MODULO, "e.toml": toml})
    pn.run("e.toml", out="out")
    edit("a.py")
    plan = "run", "e.toml", "--out", "out", "--dry-run"
    assert "mine: a.py changed, so 1 rows" in command(*plan).stderr
    assert "To compute: 0 runs" in command(*plan, "--keep", "mine").stdout


@pytest.mark.parametrize("undone", [False, True])
def test_an_edit_during_a_run_never_mixes_versions(undone):
    """The second of four calls edits the solver, and may put it back before it ends."""
    script = """#!/bin/sh
    echo >> ../calls
    [ $(wc -l < ../calls) = 2 ] && sed -i s/K=3/K=4/ solver
    ./solver "$@"
    """
    undo = "grep -q K=4 solver && sed -i s/K=4/K=3/ solver\n" if undone else ""
    put({"solver": SOLVER, "run.sh": f"{script}{undo}true"})
    methods = {"mine": {"command": ["./run.sh", *ARGUMENTS]}}
    assert run(methods, 4)["groups"].to_list() == [3 if undone else 4] * 4
    edit("solver", "K=4", "K=3")
    assert run(methods, 4)["groups"].to_list() == [3] * 4


def test_a_method_that_never_holds_still_gives_no_table_unless_it_is_kept():
    put({"solver": SOLVER, "run.sh": '#!/bin/sh\necho "# $$" >> solver\n./solver "$@"'})
    methods = {"mine": {"command": ["./run.sh", *ARGUMENTS]}}
    with pytest.raises(ValueError, match="solver changed during the run again"):
        run(methods)
    assert run(methods, keep="mine")["groups"].to_list() == [3, 3]


@pytest.mark.parametrize("name", ["trace_$3.txt", "runs/$(($3 % 997)).clu"])
def test_files_that_a_solver_leaves_are_not_its_inputs(name):
    put({"solver": f"{SOLVER}echo $$ > {name}", "runs/.keep": ""})
    methods = {"mine": {"command": ["./solver", *ARGUMENTS, "{seed}"]}}
    first = run(methods, 3)
    assert run(methods, 3).equals(first)
    edit("solver")
    second = run(methods, 3)
    assert second["groups"].to_list() == [4] * 3 and run(methods, 3).equals(second)


def test_a_log_that_is_opened_on_import_is_not_an_input():
    start = "import logging\nlogging.basicConfig(filename='log.txt')\nlogging.error('hi')\nK = 3"
    put({"mine.py": start + MODULO})
    methods = {"mine": {"function": "mine:f", "depends": ["."]}}
    run(methods, 3)
    assert run(methods, 3).equals(run(methods, 3))


def test_a_copied_project_watches_its_own_files(monkeypatch, here):
    put({"../far/solver": SOLVER})
    methods = {"mine": {"command": ["../far/solver", *ARGUMENTS]}}
    first = run(methods)
    shutil.copytree(here, copy := here.with_name(f"{here.name}-copy"))
    monkeypatch.chdir(copy / "study")
    assert run(methods).equals(first)
    edit("../far/solver")
    assert run(methods)["groups"].to_list() == [4, 4]


def test_another_program_on_the_path_recomputes(monkeypatch, here):
    put({"../old/solver": SOLVER, "../new/solver": SOLVER.replace("K=3", "K=4")})
    for folder, groups in ("old", 3), ("new", 4):
        monkeypatch.setenv("PATH", str(here / folder), os.pathsep)
        assert run({"mine": {"command": ["solver", *ARGUMENTS]}})["groups"][0] == groups


def test_keep_watches_code_that_was_moved_and_refuses_other_options():
    put({"mine.py": "K = 3" + MODULO.replace("net)", "net, extra=0)")})
    methods = {"mine": {"function": "mine:f"}}
    first = run(methods)
    edit("mine.py", "K = 3", "from helper import K")
    put({"helper.py": "K = 3"})
    assert run(methods, keep="mine").equals(first)
    edit("helper.py")
    second = run(methods)
    assert second["groups"].to_list() == [4, 4]
    methods["mine"]["options"] = {"extra": 1}
    assert not run(methods, keep="mine")["seconds"].equals(second["seconds"])


def test_a_notebooks_class_method_counts():
    source = "class C:\n    @classmethod\n    def k(cls): return 3\n" + MODULO.replace("K", "C.k()")
    run({"mine": {"function": cell(source)}})
    assert run({"mine": {"function": cell(source.replace("3", "4"))}})["groups"][0] == 4
