import subprocess

import numpy as np
import polars as pl
import pytest
from helpers import PLANTEDNET, command, wait_until

import plantednet as pn
from plantednet.core.pairs import edge_keys

FLAGS = [
    "generate",
    "npso",
    "--n",
    "200000",
    "--m",
    "5",
    "--temperature",
    "0.5",
    "--shard-edges",
    "8000",
]


def assert_same(edges, net):
    assert np.array_equal(np.sort(edge_keys(edges, net.n)), np.sort(edge_keys(net.edges, net.n)))


@pytest.mark.parametrize(
    ("model", "options"),
    [("npso", {"temperature": 0.6}), ("pso", {"m": 2.5, "temperature": 0}), ("gpa", {"m": 70})],
)
@pytest.mark.parametrize("size", [1000, 10**6])
def test_chunks_are_the_whole_network(model, options, size):
    chunks = pn.edge_chunks(model, 5000, chunk_edges=size, **options)
    assert_same(np.concatenate(list(chunks)), pn.replay(chunks.provenance))


def test_a_killed_run_resumes_at_its_missing_shards(tmp_path):
    out = tmp_path / "net"
    with subprocess.Popen([*PLANTEDNET, *FLAGS, "--out", out], stderr=subprocess.DEVNULL) as run:
        wait_until(lambda: len(list(out.glob("*/part-*"))) >= 5)
        run.kill()
    written = {path: path.stat().st_mtime_ns for path in out.glob("*/part-*")}
    for path in out, out / "edges.parquet":
        with pytest.raises(ValueError, match="incomplete"):
            pn.read(path)
    assert "another network" in command(*FLAGS, "--gamma", 4, "--out", out, status=2).stderr
    command(*FLAGS, "--out", out)
    assert written == {path: path.stat().st_mtime_ns for path in written}
    assert len(list(out.glob("*/part-*"))) > len(written)
    stored, whole = pn.read(out), pn.replay(out)
    assert_same(stored.edges, whole)
    for field in "labels", "angles", "radii":
        assert np.array_equal(getattr(stored, field), getattr(whole, field))
    assert stored.provenance == whole.provenance
    next(iter(written)).unlink()
    with pytest.raises(ValueError, match=r"not those that|must list each"):
        pn.read(out)


@pytest.mark.slow
def test_dask_workers_write_the_same_edges(tmp_path, cluster):
    command(*FLAGS, "--seed", 1, "--out", tmp_path / "there", "--scheduler", cluster[0])
    command(*FLAGS, "--seed", 1, "--out", tmp_path / "here")
    there, here = (pl.read_parquet(tmp_path / name / "edges.parquet") for name in ("there", "here"))
    assert len(here) == 999_985
    assert there.equals(here)
