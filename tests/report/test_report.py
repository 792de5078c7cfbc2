import os
import shutil
import subprocess

import numpy as np
import pytest
from helpers import command
from scipy import stats

from plantednet.experiments.ranking import margin, paired_p, rank
from plantednet.experiments.results import Results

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
    first, second, last = rank(results)
    assert (first.tied_with, second.tied_with) == ([HOSTILE], ["louvain"])
    assert (last.method, last.failed, last.tied_with) == ("_picky", 8, [])
    assert last.means["ami"] == pytest.approx(
        results.table.filter(method="_picky")["ami"].sum() / 16
    )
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
    assert dom.count("<img ") == dom.count('<img src="data:image/') == 5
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
        [*browser, f"--screenshot={shot}", "--window-size=1100,1500", f"file://{page}"],
        capture_output=True,
        timeout=120,
    )
    from matplotlib.image import imread

    assert (np.ptp(imread(shot)[..., :3], axis=2) > 0.3).mean() > 0.01  # The figures' colours.


def test_statistics_match_scipy_and_hold_their_level():
    rng = np.random.default_rng(1)
    values = rng.normal(0.3, 1, (1, 12))
    assert paired_p(values) == pytest.approx(stats.ttest_1samp(values[0], 0).pvalue)
    assert margin(values) == pytest.approx(stats.sem(values[0]) * stats.t.ppf(0.975, 11))
    strata = rng.normal([[0.1], [0.9]], [[1], [3]], (2, 6))  # Two settings make it Welch's test.
    welch = stats.ttest_ind(strata[0], -strata[1], equal_var=False)
    assert paired_p(strata) == pytest.approx(welch.pvalue)
    draws = rng.normal([[-5], [0], [5]], [[1], [2], [1]], (4000, 3, 5))
    assert np.mean([abs(draw.mean()) > margin(draw) for draw in draws]) == pytest.approx(
        0.05, abs=0.012
    )
