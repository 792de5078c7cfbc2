"""Writing removes only what we wrote, and fails with a message."""

import errno
import fcntl
import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import PLANTEDNET, REFERENCE, command

import plantednet as pn
from plantednet.formats.reading import errors_name_file
from plantednet.runtime.files import exclusive

NET = pn.npso(40, m=3, communities=3, seed=1)
FORMATS = ["tsv", "parquet", "lfr", "graphml", "gml", "mtx", "mat"]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def whole(out, format=None, net=NET):
    net.write(out, format=format, force=True)


def shards(out):
    pn.write_shards("pso", 600, out, m=4, seed=1, shard_edges=1000, force=True)


@pytest.mark.parametrize("write", [whole, shards])
@pytest.mark.parametrize(
    ("earlier", "name"),
    [
        (None, "network.gml"),
        (None, "edges.tsv"),
        (None, "edges.parquet/thesis.docx"),
        (None, "network.json"),
        (None, "incomplete.json"),
        (None, ".partial-draft"),
        (whole, "network.gml"),
        (whole, "nodes.parquet"),
        (lambda out: whole(out, "lfr", pn.Network.from_edges([(0, 1)])), "community.dat"),
        (shards, "edges.parquet/thesis.docx"),
        (shards, "edges.parquet/part-000099.parquet"),
        (shards, "nodes.parquet/.partial-draft"),
    ],
)
def test_force_leaves_the_users_files(tmp_path, write, earlier, name):
    if earlier:
        earlier(tmp_path)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"nodes": [], "links": []}')
    before = contents(tmp_path)
    with pytest.raises(pn.InputError, match=name.split("/")[0]):
        write(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("format", FORMATS)
def test_a_network_gives_way_entirely_in_the_same_folder(tmp_path, format):
    out, fresh = tmp_path / "net", tmp_path / "fresh"
    shards(out)
    inode = out.stat().st_ino
    for name in format, "tsv":
        whole(out, name)
        whole(fresh / name, name)
        assert contents(out).keys() == contents(fresh / name).keys()
        assert out.stat().st_ino == inode
    shards(out)
    assert pn.read(out).n == 600


def test_the_working_directory_stays(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    NET.write(".")
    pn.pso(10).write(".", force=True)
    assert sorted(path.name for path in Path().iterdir()) == [
        "edges.tsv",
        "network.json",
        "nodes.tsv",
    ]
    assert pn.read(".").n == 10


@pytest.mark.parametrize("step", range(6))
def test_replacing_may_stop_at_any_move(tmp_path, monkeypatch, step):
    out, killed, rename, moves = tmp_path / "net", tmp_path / "killed", Path.rename, []

    def interrupted(source, destination):
        rename(source, destination)
        moves.append(source)
        if len(moves) == step + 1:
            shutil.copytree(out, killed)
            raise KeyboardInterrupt

    whole(out)
    before = contents(out)
    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        whole(out, "gml", pn.pso(10, seed=1))
    assert contents(out) == before
    whole(killed)
    assert pn.read(killed).n == NET.n


def test_a_folder_that_shards_are_written_to_is_not_replaced(tmp_path):
    shards(tmp_path)
    with exclusive(tmp_path), pytest.raises(pn.InputError, match="Another run"):
        whole(tmp_path)


def test_lfr_replaces_only_a_runs_files(tmp_path):
    flags = "lfr", "-N", 200, "-k", 8, "-maxk", 20, "-mu", 0.2
    mine = {"network.dat": b"1\t2\n", "statistics.dat": b"my survey", "statistics.dat.1": b"older"}
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    assert "kept as statistics.dat.2" in command(*flags, cwd=tmp_path).stderr
    after = contents(tmp_path)
    assert set(mine.values()) <= set(after.values())
    for name in "network.dat", "community.dat", "statistics.dat":
        shutil.copy(REFERENCE / "lfr-files/weighted_directed" / name, tmp_path)
    command(*flags, cwd=tmp_path)
    assert contents(tmp_path).keys() == after.keys()


def without_flock(monkeypatch, code):
    def flock(*_):
        raise OSError(code, "no flock")

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.mark.filterwarnings("ignore:flock not supported")
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_without_flock_the_message_says_how_to_resume(tmp_path, monkeypatch, code):
    without_flock(monkeypatch, code)
    (tmp_path / ".lock").write_text("4242\nanother-machine\n")
    with pytest.raises(pn.InputError, match=r"(?s)flock.*resume"), exclusive(tmp_path):
        pass


@pytest.mark.parametrize(
    "flags", ["--out net.parquet", "--out net --format parquet", "--out net --shard-edges 20000"]
)
def test_a_write_that_finds_no_room_ends_with_a_message(tmp_path, flags):
    pn.pso(100, seed=1)  # So that nothing is left to compile.
    done = subprocess.run(
        [*PLANTEDNET, "generate", "pso", "--n", "9000", *flags.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: Cannot write Parquet")
    assert not list(tmp_path.rglob(".partial-*"))


DEEP = "[" * 50_000 + "]" * 50_000


def test_deep_nesting_gets_a_message(tmp_path):
    NET.write(tmp_path)
    (tmp_path / "network.json").write_text(DEEP)
    for call in pn.read, pn.replay:
        with pytest.raises(pn.InputError, match="nested too deeply"):
            call(tmp_path)
    with pytest.raises(pn.InputError, match="nested too deeply"), errors_name_file(tmp_path):
        json.loads(DEEP)
    done = command("generate", "npso", "--n", 50, "--centres", DEEP, "--out", tmp_path, status=2)
    assert "nested too deeply" in done.stderr


FORKING = """
import multiprocessing
import plantednet as pn

net = pn.Network.from_edges([(0, 1)])
write, read, write_shards = net.write, pn.read, pn.write_shards

def attempt(method, call, *arguments):
    with multiprocessing.get_context(method).Pool(1) as pool:
        try:
            pool.apply_async(call, arguments).get(30)
            print("worked")
        except pn.InputError as error:
            print("refused" if 'get_context("spawn")' in str(error) else error)

attempt("fork", write, "first")
write("second")
attempt("fork", write, "third")
attempt("fork", read, "first")
attempt("fork", write_shards, "pso", 100, "fourth")
attempt("spawn", read, "first")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks by default.")
def test_a_forked_worker_works_or_names_the_remedy(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", FORKING], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.split() == ["worked", "refused", "refused", "refused", "worked"], done.stderr


@pytest.mark.parametrize(
    ("key", "call"), [("columns", pn.read), ("versions", pn.replay), ("replay_with", pn.replay)]
)
def test_a_list_in_place_of_a_table_gets_a_message(tmp_path, key, call):
    NET.write(tmp_path)
    record = tmp_path / "network.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {key: [[]]}))
    with pytest.raises(pn.InputError, match="damaged"):
        call(tmp_path)
