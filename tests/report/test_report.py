import os
import shutil
import subprocess

import numpy as np
import pytest
from helpers import command

from plantednet.experiments.results import Results
from plantednet.experiments.statistics.ranking import ranking_frame

HOSTILE = "=1+1 <script>document.title='run'</script> $x^$ [red]"
EXPERIMENT = f"""
title = "<b>mine</b>"
seed = 1
replicates = 4
methods = ["louvain", "{HOSTILE}", "_picky"]
measures = ["mixing"]

[[networks]]
model = "lfr"
n = 200
mean_degree = [8, 12]
mixing = [0.1, 0.5]

[custom."{HOSTILE}"]
method = "louvain"

[custom._picky]
function = "picky:detect"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "e.toml").write_text(EXPERIMENT)
    (folder / "picky.py").write_text(
        "import plantednet\ndef detect(net):\n"
        "    assert len(net.edges) > 1000, '<img src=x>'\n    return plantednet.detect(net, seed=1)"
    )
    done = command("run", "e.toml", "--out", "out", cwd=folder, status=1)
    assert "8 of 48 rows failed" in done.stderr
    assert HOSTILE in done.stdout
    return folder / "out"


def test_failures_count_and_equal_methods_tie(folder):
    results = Results.read(folder)
    first, second, last = ranking_frame(results).to_dicts()
    assert (first["tied_with"], second["tied_with"]) == ([2], [1])
    assert (last["method"], last["failed"], last["tied_with"]) == ("_picky", 8, [])
    assert last["ami"] == pytest.approx(results.table.filter(method="_picky")["ami"].sum() / 16)
    assert {"mixing", "mixing_requested"} <= set(results.table.columns)


def test_names_stay_text(folder):
    assert f"'{HOSTILE}" in (folder / "results.csv").read_text()
    curves = (folder / "figures/curves-1.svg").read_text()
    assert "_picky" in curves and "<script" not in curves
    assert (folder / "figures/heatmap-1-1.pdf").read_bytes().startswith(b"%PDF")


def test_report_redraws_without_recomputing(folder, tmp_path):
    for name in "results.csv", "experiment.json":
        shutil.copy(folder / name, tmp_path)
    command("report", tmp_path, "--rank-by", "nmi")
    assert "Mean nmi over all networks" in (tmp_path / "report.html").read_text()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_alone_works_in_a_browser(folder, tmp_path):
    page = shutil.copy(folder / "report.html", tmp_path)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync" + " --no-sandbox" * (os.geteuid() == 0)
    browser = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.run(
        [*browser, "--dump-dom", f"file://{page}"], capture_output=True, text=True, timeout=120
    ).stdout
    assert "<title>&lt;b&gt;mine&lt;/b&gt;</title>" in dom
    assert "<script" not in dom and "&lt;img src=x&gt;" in dom
    assert dom.count("<img ") == dom.count('<img src="data:image/') == 8
    headings = [
        "Ranking",
        "Run times",
        "measures",
        "A sample network",
        "Failures",
        "How to run it again",
    ]
    places = [dom.index(f"{heading}</h2>") for heading in headings]
    assert places == sorted(places)
    shot = tmp_path / "page.png"
    subprocess.run(
        [*browser, f"--screenshot={shot}", "--window-size=1100,2400", f"file://{page}"],
        capture_output=True,
        timeout=120,
    )
    from matplotlib.image import imread

    assert (np.ptp(imread(shot)[..., :3], axis=2) > 0.3).mean() > 0.01  # The figures' colours.
