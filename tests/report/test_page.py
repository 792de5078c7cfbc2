import re
from dataclasses import replace

import pytest
from results_to_draw import NPSO, NULL, SIZES, made_up

from plantednet.errors import InputError
from plantednet.experiments.outputs import Outputs
from plantednet.report.document import Gallery, Picture
from plantednet.report.page import html_summary, write_report


@pytest.fixture
def page(tmp_path, monkeypatch):
    """The page's figures and headings. test_plots.py draws the figures, which takes long."""
    monkeypatch.setattr(Gallery, "add", lambda _, name, text, draw: Picture(name, text, b"", "", 1))

    def page(results, rank_by=None):
        write_report(results, Outputs(tmp_path), rank_by)
        html = (tmp_path / "report.html").read_text()
        return re.findall('alt="(.*?)"', html), re.findall("<h2>(.*?)</h2>", html), html

    return page


def test_the_order_of_the_page_and_the_names_of_its_figures(page):
    results = made_up([NPSO, SIZES | {"mixing": 0.3}, NULL], ["louvain", "mine", "infomap"])
    figures, headings, _ = page(results)
    assert " ".join(figures) == (
        "curves-1 groups-1 heatmap-1-1 curves-2 groups-2 ranks ranks-1 ranks-2 sweep-1-2 "
        "option-1-2-1 sweep-2-2 option-2-2-1 null-3 times memory time-2 memory-2 measures-1 "
        "measures-2"
    )
    assert headings[:7] == [
        "Ranking", "npso", "lfr", "Mean ranks", "Sweeps", "Null control", "Run times"
    ]  # fmt: skip
    figures, _, html = page(results, "conductance")
    assert {"curves-1-conductance", "spread-3-conductance", "times"} <= set(figures)
    assert "lower is better" in html


def test_the_page_says_where_it_stops(page):
    grid = NPSO | {"m": [1, 2, 3, 4, 5], "n": [100, 200, 300, 400]}
    figures, _, html = page(made_up([grid], ["louvain"], 1))
    assert figures[:4] == ["curves-1", "curves-1-part2", "curves-1-part3", "groups-1"]
    assert "Part 3 of 4. The page stops here." in html


def test_nulls_alone_and_measures_alone(page):
    assert page(made_up([NULL]))[0] == ["null-1", "times", "memory"]
    results = made_up(methods=["louvain"])
    assert page(replace(results, table=results.table.drop("ami"), methods={}))[0] == ["measures-1"]


def test_a_style_file_and_a_width_reach_the_figures(tmp_path):
    (style := tmp_path / "own.mplstyle").write_text("axes.facecolor: 123456")
    results = replace(made_up([NPSO | {"communities": 4}], ["louvain"]), measures=[])
    write_report(results, Outputs(tmp_path), style=str(style), columns=2)
    figure = (tmp_path / "figures/curves-1.svg").read_text()
    assert "#123456" in figure and 'width="504pt"' in figure
    with pytest.raises(InputError, match="Did you mean 'ggplot'"):
        write_report(results, Outputs(tmp_path), style="gplot")


def test_a_notebooks_summary_keeps_names_as_text():
    html = html_summary(replace(made_up([NPSO, SIZES], ["<b>", "mine"]), title="<script>"))
    assert "<script>" not in html and "<b>" not in html and "&lt;b&gt;" in html
    assert html.count("<table>") == html.count("mine (given k)") == 3
