"""The figures that are not curves: heat maps, boxes, dots and mean ranks."""

import math
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
import polars as pl
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plantednet.experiments.statistics.friedman import MeanRanks
from plantednet.report.curves import Line, Panel, interval, levels_of
from plantednet.report.sheet import em, light_grid, log_scale, sheet, text_width, width_of, wrapped
from plantednet.report.style import Drawing
from plantednet.report.wording import Quantity, as_text, level_name, short
from plantednet.runtime.arrays import Array


def _cell_means(rows: pl.DataFrame, x: str, y: str, xs: list[Any], ys: list[Any], z: str) -> Array:
    means = rows.group_by(x, y).agg(pl.col(z).cast(pl.Float64).fill_nan(None).mean())
    found = {(a, b): mean for a, b, mean in means.iter_rows()}
    return np.array([[found.get((a, b)) for a in xs] for b in ys], float)


def heatmaps(
    lines: Sequence[Line], x: Quantity, y: Quantity, z: Quantity, rises: bool, columns: int | None
) -> Figure:
    """A panel for each method. The better end is the brighter one; `rises` says which that is."""
    xs, ys = (levels_of(pl.concat([line.rows[q.column] for line in lines])) for q in (x, y))
    grids = [_cell_means(line.rows, x.column, y.column, xs, ys, z.column) for line in lines]
    low, high = np.nanmin(grids), np.nanmax(grids)
    scale = matplotlib.colors.Normalize(*((low, high) if low < high else z.bounds))
    colours = matplotlib.colormaps[rcParams["image.cmap"]]
    colours = colours if rises else colours.reversed()
    width = width_of(columns, 1 if len(lines) == 1 else 2)
    most = 2 if width < 5 else 3 if len(lines) <= 9 else 4
    across = math.ceil(len(lines) / math.ceil(len(lines) / most))
    room = (width - 1.2) / across - 0.1
    height = max(min(0.22 * len(ys), 1.5) + 0.25, 1.1 * (len(lines) <= across))
    figure, boxes = sheet(len(lines), across, width, height, sharex=True, sharey=True)
    for box, line, grid in zip(boxes, lines, grids, strict=True):
        image = box.pcolormesh(grid, cmap=colours, norm=scale)
        box.set_title(wrapped(line.label, room))
        box.spines[:].set_visible(False)
        box.grid(False)
        box.tick_params(length=0)
        names = [as_text(level_name(level, 14)) for level in xs]
        is_upright = isinstance(xs[0], str) and text_width(names) * len(xs) > room
        every = math.ceil(len(xs) * (1.2 * em() if is_upright else text_width(names) + 0.04) / room)
        box.set_xticks(np.arange(len(xs))[::every] + 0.5, names[::every], rotation=90 * is_upright)
        every = math.ceil(len(ys) / 9)
        names = [as_text(level_name(level, 14)) for level in ys]
        box.set_yticks(np.arange(len(ys))[::every] + 0.5, names[::every])
        if room / len(xs) > 1.6 * em() and len(ys) <= 8:
            _write_cells(box, grid, colours(scale(grid)), room / len(xs) < 2.6 * em())
    figure.supxlabel(x.label, size=rcParams["axes.labelsize"])
    figure.supylabel(y.label, size=rcParams["axes.labelsize"])
    figure.colorbar(
        image, ax=boxes, label=z.label, pad=0.02, aspect=14 * figure.get_figheight() / 2
    )
    return figure


def _write_cells(box: Axes, grid: Array, colours: Array, is_narrow: bool) -> None:
    is_dark = colours[..., :3] @ [0.3, 0.59, 0.11] < 0.5
    centred: dict[str, Any] = {"ha": "center", "va": "center", "size": 0.875 * 72 * em()}
    for (row, place), value in np.ndenumerate(grid):
        if not np.isnan(value):
            shade = "white" if is_dark[row, place] else "black"
            words = as_text(f"{value:z.2f}".replace("-", "−"))
            words = words.replace("0.", ".").replace("1.00", "1") if is_narrow else words
            box.text(place + 0.5, row + 0.5, words, color=shade, in_layout=False, **centred)


def _mark(box: Axes, value: float, place: int, line: Line) -> None:
    box.plot(value, place, **line.style)[0].set_linestyle("none")


def _box(box: Axes, place: int, line: Line, y: Quantity) -> None:
    values = line.rows[y.column].cast(pl.Float64).fill_nan(None).drop_nulls().to_numpy()
    values = values[values > 0] if y.log else values
    if len(values):
        least, lower, median, upper, most = np.percentile(values, [0, 25, 50, 75, 100])
        colour = line.style["color"]
        box.hlines([place, place], [least, upper], [lower, most], colour, linewidth=0.8)
        fill = matplotlib.colors.to_rgba(colour, 0.3)
        box.barh(place, upper - lower, 0.6, lower, color=fill, edgecolor=colour, linewidth=0.6)
        _mark(box, median, place, line)


def _dot(box: Axes, place: int, line: Line, y: Quantity) -> None:
    mean, low, high = interval(line.rows, y)
    if not math.isnan(mean):
        if line.is_reference:
            box.axvline(mean, color=line.style["color"], linestyle="-", marker="", zorder=1)
        box.plot([low, high], [place, place], color=line.style["color"], linestyle="-", marker="")
        _mark(box, mean, place, line)


def by_method(panels: Sequence[Panel], columns: int | None, boxes: bool) -> Figure:
    """A row for each line: its quartiles and extremes, or else its mean and 95% interval."""
    labels = [line.label for line in panels[0].lines]
    width = width_of(columns, 1 if len(panels) == 1 and text_width(labels) < 1.5 else 2)
    across = len(panels) if width > 5 else 1
    labels = [wrapped(label, 0.5 * width) for label in labels]
    tallest = max(label.count("\n") for label in labels)
    height = (1.7 + 1.1 * tallest) * em() * len(labels) + 0.1 + 3 * em() * (across < len(panels))
    figure, frames = sheet(len(panels), across, width, height, sharey=True)
    for frame, panel in zip(frames, panels, strict=True):
        frame.use_sticky_edges = False
        for place, line in enumerate(panel.lines):
            (_box if boxes else _dot)(frame, place, line, panel.y)
        if panel.y.log and frame.lines:
            log_scale(frame.xaxis)
        frame.set_yticks(range(len(labels)), labels)
        frame.set(ylim=(len(labels) - 0.4, -0.6), xlabel=panel.y.label)
        frame.tick_params(axis="y", length=0)
        light_grid(frame, "x")
    return figure


def critical_difference(
    ranks: MeanRanks, styles: dict[str, dict[str, Any]], columns: int | None
) -> Figure:
    """Demšar's diagram, of the methods in `styles`. A bar joins those that are not told apart."""
    order = sorted(styles, key=ranks.ranks.__getitem__)
    count, half = len(ranks.ranks), math.ceil(len(order) / 2)
    labels = {name: as_text(f"{short(name, 30)}  {ranks.ranks[name]:.2f}") for name in order}
    margins = [
        text_width([labels[name] for name in side]) + 0.2 for side in (order[:half], order[half:])
    ]
    width = width_of(columns, 1 if sum(margins) < 1.9 else 2)
    if width - sum(margins) < 1.3:  # There is no room for names on both sides.
        half, margins = len(order), [max(margins), 0.1]
    spans = {
        tuple(ranks.ranks[name] for name in clique if name in styles) for clique in ranks.cliques
    }
    bars = sorted({(min(span), max(span)) for span in spans if len(span) > 1})
    # Heights are in lines of text, downwards from the axis.
    first = 1.3 + 0.45 * len(bars)
    top, bottom = -4.0, first + half - 0.3
    figure = Drawing(figsize=(width, 1.45 * em() * (bottom - top)))
    box = figure.add_axes((0, 0, 1, 1))
    inch = max(count - 1, ranks.critical_difference) / max(width - sum(margins), 0.5)
    box.set(xlim=(1 - margins[0] * inch, 1 + (width - margins[0]) * inch), ylim=(bottom, top))
    box.set_axis_off()
    ink: dict[str, Any] = {"color": rcParams["text.color"], "linestyle": "-", "marker": ""}
    box.plot([1, count], [0, 0], linewidth=0.7, **ink)
    for tick in range(1, count + 1, math.ceil(1.7 * em() * inch)):
        box.plot([tick, tick], [0, -0.35], linewidth=0.7, **ink)
        box.text(tick, -0.5, str(tick), ha="center", va="bottom")
    reach = 1 + ranks.critical_difference
    box.plot([1, reach], [-2.3, -2.3], linewidth=0.9, **ink)[0].set_marker("|")
    box.text(1, -2.7, f"Critical difference {ranks.critical_difference:.2f}", va="bottom")
    box.text(1 - 0.12 * inch, -0.5, "Mean rank", ha="right", va="bottom")
    for place, name in enumerate(order):
        is_left, rank, style = place < half, ranks.ranks[name], styles[name]
        level = first + (place if is_left else len(order) - 1 - place)
        end, gap = (
            (1 - 0.06 * inch, -0.06 * inch) if is_left else (count + 0.06 * inch, 0.06 * inch)
        )
        (leader,) = box.plot([rank, rank, end], [0, level, level], **style)
        leader.set(linestyle="-", linewidth=0.8, markevery=[2])
        box.text(end + gap, level, labels[name], ha="right" if is_left else "left", va="center")
    for place, (low, high) in enumerate(bars):
        ends = [low - 0.025 * inch, high + 0.025 * inch]
        box.plot(ends, [0.6 + 0.45 * place] * 2, linewidth=2.2, solid_capstyle="butt", **ink)
    return figure
