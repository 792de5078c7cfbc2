"""What the figures draw is read back from them, and compared with the table."""

import subprocess
import sys
import typing
from dataclasses import replace

import matplotlib
import numpy as np
import polars as pl
import pytest
from matplotlib.text import Text
from results_to_draw import NPSO, NULL, SIZES, made_up
from scipy import stats

from plantednet.errors import InputError
from plantednet.report import views
from plantednet.report.plots import Kind, plot
from plantednet.report.scene import Scene
from plantednet.report.style import styled

ALL = made_up([NPSO, SIZES, NULL], ["louvain", "mine", "infomap"])
TWELVE = made_up([NPSO | {"communities": 4}], [f"method {letter}" for letter in "abcdefghijkl"])


def marked_lines(box):
    return [line for line in box.lines if line.get_marker() not in ("", "None", ",")]


def words(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_text()]


def look(line):
    return line.get_color(), line.get_marker()


def test_each_panel_has_its_own_settings_means_and_intervals():
    figure = plot(ALL, methods="infomap")
    assert [box.get_title() for box in figure.axes] == ["C = 4", "C = 8"]
    assert (figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()) == ("Temperature T", "AMI")
    for box, count in zip(figure.axes, [4, 8], strict=True):
        rows = ALL.table.filter(method="infomap", communities=count)
        values = rows["ami"].to_numpy().reshape(5, 4)
        assert box.lines[0].get_ydata() == pytest.approx(values.mean(axis=1))
        band = box.collections[0].get_paths()[0].vertices
        low, high = stats.t.interval(0.95, 3, values[2].mean(), stats.sem(values[2]))
        assert sorted(set(band[band[:, 0] == 0.5, 1])) == pytest.approx([low, high])


def test_twelve_methods_have_their_own_looks_and_intervals_that_stand_apart():
    (box,) = plot(TWELVE).axes
    lines = marked_lines(box)
    assert len({line.get_marker() for line in lines}) == 12
    assert len({line.get_color() for line in lines}) == 12
    bars = [line.get_xdata()[0] for line in box.lines if line not in lines]
    assert len(bars) == 12 and np.diff(bars).min() > 0.005 and not box.collections
    panels = plot(TWELVE, "bands").axes
    assert [len(panel.collections) for panel in panels] == [1] * 12
    assert [look(marked_lines(panel)[0]) for panel in panels] == list(map(look, lines))


def test_a_large_grid_goes_on_in_further_figures_and_loses_no_setting(caplog):
    grid = made_up([NPSO | {"m": [5, 10, 15], "n": [100, 200, 300]}], ["louvain"], 2)
    with styled():
        found = list(views.curves(Scene(grid, grid.benchmarks[0], "ami")))
        titles = [box.get_title() for view in found for box in view.draw().axes]
    assert len(found) == 2 and len(set(titles)) == len(titles) == 18
    (box,) = plot(grid, x="m", where={"n": 200, "communities": 8, "temperature": 0.5}).axes
    assert box.lines[0].get_xdata().tolist() == [5, 10, 15] and not caplog.text


@pytest.mark.parametrize("kind", typing.get_args(Kind))
def test_every_kind_fits_a_column_and_marks_a_method_that_was_given_k(kind):
    figure = plot(ALL, kind, columns=1)
    figure.draw_without_rendering()
    assert figure.get_figwidth() == 3.4
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 7
    box = figure.get_tightbbox()
    assert box.x0 > -0.01 and box.x1 < 3.41
    named = [text.replace("\n", " ") for text in words(figure) if "mine" in text]
    assert all("mine (given k)" in text for text in named)
    assert bool(named) == (kind != "measures")


def test_a_method_keeps_its_look():
    usual = look(marked_lines(plot(ALL).axes[0])[2])
    for kind in "curves", "groups", "time", "null", "spread":
        assert look(marked_lines(plot(ALL, kind, methods=["infomap"]).axes[0])[0]) == usual


def test_a_sweep_shows_every_point():
    rows = ALL.table.filter(method="mine", communities=4)
    means = rows["ami"].to_numpy().reshape(5, 4, 3).mean(axis=1)
    by_point, by_option = (marked_lines(plot(ALL, kind).axes[0]) for kind in ("sweep", "option"))
    assert np.array([line.get_ydata() for line in by_point]) == pytest.approx(means.T)
    assert np.array([line.get_ydata() for line in by_option]) == pytest.approx(means)


def test_groups_are_drawn_beside_the_planted_number():
    found, planted = marked_lines(plot(ALL, "groups", methods="louvain").axes[1])
    counts = ALL.table.filter(method="louvain", communities=8)["groups"].to_numpy()
    assert found.get_ydata() == pytest.approx(counts.reshape(5, 4).mean(axis=1))
    assert planted.get_ydata() == pytest.approx([8] * 5)


def test_time_is_on_log_axes_with_its_slope():
    figure = plot(ALL, "time", methods="infomap")
    assert (figure.axes[0].get_xscale(), figure.axes[0].get_yscale()) == ("log", "log")
    slope = figure.legends[0].get_texts()[0].get_text().split()[1]
    assert float(slope) == pytest.approx(1.2, abs=0.03)


def test_empty_scores_are_left_out_and_the_brighter_cell_is_the_better():
    ami = pl.when(pl.col("method") != "louvain").then("ami")
    assert "louvain" not in words(plot(replace(ALL, table=ALL.table.with_columns(ami))))
    for score in "ami", "conductance":
        cells = plot(ALL, "heatmap", score=score).axes[0].collections[0]
        easiest, *_, hardest = cells.to_rgba(cells.get_array())[0] @ [0.3, 0.59, 0.11, 0]
        assert easiest > hardest


def test_the_users_style_wins_and_is_left_as_it_was():
    own = {"font.size": 11, "axes.prop_cycle": "cycler(color=['red', 'blue'])"}
    with matplotlib.rc_context(own | {"figure.figsize": (5, 4)}):
        before = matplotlib.rcParams.find_all("^(font|axes|text)")
        figure = plot(ALL)
        assert matplotlib.rcParams.find_all("^(font|axes|text)") == before
    assert figure.get_figwidth() == 5 and figure.axes[0].xaxis.label.get_fontsize() == 11
    assert [line.get_color() for line in marked_lines(figure.axes[0])] == ["red", "blue", "red"]


@pytest.mark.parametrize(
    ("usetex", "shown"), [(False, r"_a \$x^\$ 5%"), (True, r"\_a \$x\textasciicircum{}\$ 5\%")]
)
def test_names_stay_text(usetex, shown):
    with matplotlib.rc_context({"text.usetex": usetex}):
        (text,) = plot(made_up(methods=["_a $x^$ 5%"])).legends[0].get_texts()
    assert text.get_text() == shown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "curve"}, "kind='curve'"),
        ({"score": "nmi"}, "Unknown score"),
        ({"x": "temprature"}, "Did you mean 'temperature'"),
        ({"benchmark": "abcd"}, "Choose from: npso, lfr"),
        ({"methods": ["leiden"]}, "Unknown method"),
        ({"where": {"n": 7}}, "Unknown value of n"),
        ({"columns": 3}, "columns=3"),
        ({"kind": "null", "benchmark": "lfr"}, "needs networks without communities"),
        ({"path": "figure.gif"}, "End the name in"),
    ],
)
def test_bad_choices_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        plot(ALL, **options)


def test_a_saved_figure_replaces_nothing_unasked(tmp_path):
    (path := tmp_path / "ranks.pdf").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        plot(ALL, "ranks", path=path)
    plot(ALL, "ranks", path=path, force=True)
    assert path.read_bytes().startswith(b"%PDF") and b"/Type3" not in path.read_bytes()


def test_a_notebook_can_show_figures_without_pyplot():
    assert plot(ALL, "spread")._repr_png_()[0].startswith(b"\x89PNG")
    script = (
        "import sys, plantednet as pn\n"
        "assert pn.Network.from_edges([(0, 1)]).plot()._repr_png_()[0].startswith(b'\\x89PNG')\n"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
