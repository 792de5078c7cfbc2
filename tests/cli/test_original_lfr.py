import re

import numpy as np
import pytest
from helpers import REFERENCE, command

import plantednet as pn
from plantednet.formats.lfr_statistics import statistics_text

KINDS = ["binary", "overlapping", "weighted", "directed", "weighted_directed"]
BASIC = "lfr -N 200 -k 8 -maxk 20 -mu 0.2"


def titles(text):
    return [line for line in text.split("\n") if not re.match(r"\d", line)]


@pytest.mark.parametrize("kind", KINDS)
def test_statistics_of_the_originals_networks_are_the_originals(kind):
    folder = REFERENCE / "lfr-files" / kind
    ours, theirs = (
        statistics_text(pn.read(folder, directed="directed" in kind)),
        (folder / "statistics.dat").read_text(),
    )
    assert titles(ours) == titles(theirs)
    for own, other in zip(ours.split("\n\n"), theirs.split("\n\n"), strict=True):
        own_rows, other_rows = (
            np.array(re.findall(r"(?m)^(\S+)\t(\S+)$", text), float) for text in (own, other)
        )
        if "mixing parameter" in own:  # Rounding decides the bin of a share that is on an edge.
            assert own_rows.prod(axis=1).sum() == pytest.approx(
                other_rows.prod(axis=1).sum(), rel=1e-4
            )
            assert abs(len(own_rows) - len(other_rows)) <= 1
        else:
            assert np.allclose(own_rows, other_rows, rtol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_the_sample_flags_give_files_in_the_same_layout(tmp_path, kind):
    folder, directed = REFERENCE / "lfr-files" / kind, "directed" in kind
    command("lfr", "-f", folder / "flags.dat", *["--directed"] * directed, cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "community.dat",
        "network.dat",
        "statistics.dat",
        "time_seed.dat",
    ]
    assert titles((tmp_path / "statistics.dat").read_text()) == titles(
        (folder / "statistics.dat").read_text()
    )
    assert re.fullmatch(r"(\d+\t(\d+ )+\n){60}", (tmp_path / "community.dat").read_text())
    lines = np.loadtxt(tmp_path / "network.dat")
    assert lines.shape == (360, 2 + ("weighted" in kind))
    assert lines.tolist() == sorted(lines.tolist())
    assert all(float(f"{value:.6g}") == value for value in lines.ravel())
    assert (
        directed or sorted(lines[:, [1, 0, *range(2, lines.shape[1])]].tolist()) == lines.tolist()
    )
    assert pn.measure(pn.read(tmp_path, directed=directed), "mixing")["mixing"] == pytest.approx(
        0.2, abs=0.03
    )


def test_the_seed_file_and_the_order_of_flags(tmp_path):
    def run(line):
        command(*line.split(), cwd=tmp_path)
        return (tmp_path / "network.dat").read_text()

    first = run(BASIC)
    assert (tmp_path / "time_seed.dat").read_text() == "21111984\n"
    assert run(BASIC) != first
    (tmp_path / "time_seed.dat").unlink()
    (tmp_path / "flags").write_bytes(b"\xef\xbb\xbf-N 50\r\n-k 8 -t1 2\t-maxk 20.4\r\n-on 0 -om 0")
    assert run("lfr -mu 0.9 -f flags -N 200 -mu .2") == first
    run(f"{BASIC} -maxc 25")
    assert max(map(len, pn.read(tmp_path).communities)) <= 25
    run("lfr -N 200 -k 8 -maxk 20 -rand")
    assert len(pn.read(tmp_path).communities) == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-C 0.5", "flag -C"),
        ("-sup", "flag -sup"),
        ("-mu1 0.1", "flag -mu1"),
        ("-mu -0.5", "mixing=-0.5"),
        ("-k 30", "mean_degree=30"),
        ("-on 5", "-om"),
        ("-minc 5 -maxc 10", "max_community is 10"),
        ("-x 1", "Unknown flag"),
        ("-t1", "needs a number"),
    ],
)
def test_faults_of_the_original_are_errors(tmp_path, flags, message):
    assert message in command(*f"{BASIC} {flags}".split(), cwd=tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["time_seed.dat"]
