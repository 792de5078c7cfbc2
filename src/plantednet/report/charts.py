"""The figures of a report, from a table of results."""

import math
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter

from plantednet.experiments.ranking import margin
from plantednet.report.style import line_style, short
from plantednet.runtime.arrays import Array

# The rows of each line or panel, by its name.
Parts = dict[str, pl.DataFrame]


def panels(
    count: int, size: tuple[float, float], most_columns: int, spare_width: float = 0
) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    figure = Figure(figsize=(size[0] * columns + spare_width, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def _levels(parts: Parts, axis: str) -> list[Any]:
    values = (
        pl.concat([rows[axis] for rows in parts.values()]).drop_nulls().unique(maintain_order=True)
    )
    return (values.sort() if values.dtype.is_numeric() else values).to_list()


def mean_and_margin(rows: pl.DataFrame, column: str) -> tuple[float, float]:
    """Over the networks where the value is defined."""
    values = rows.sort("setting", "replicate")[column].cast(pl.Float64).to_numpy()
    defined = values[~np.isnan(values)]
    if len(defined) == 0:
        return math.nan, math.nan
    shape = (rows["setting"].n_unique(), -1) if len(defined) == len(values) else (1, -1)
    return float(defined.mean()), margin(defined.reshape(shape))


def log_scale(axis: Any) -> None:
    """With plain numbers, as mathematical text is switched off."""
    getattr(axis.axes, f"set_{axis.axis_name}scale")("log")
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def draw_curves(axes: Axes, parts: Parts, axis: str, column: str, is_score: bool) -> None:
    levels = _levels(parts, axis)
    numeric = not isinstance(levels[0], str | bool)
    x = np.array(levels if numeric else range(len(levels)), float)
    for index, rows in enumerate(parts.values()):
        mean, half = np.array(
            [mean_and_margin(rows.filter(pl.col(axis) == v), column) for v in levels]
        ).T
        style = line_style(index)
        if numeric:
            axes.plot(x, mean, **style)
            axes.fill_between(x, mean - half, mean + half, color=style["color"], alpha=0.15, lw=0)
        else:  # Names have no order, so no line joins them.
            beside = x + 0.6 * ((index + 0.5) / len(parts) - 0.5)
            style["linestyle"] = "none"
            axes.errorbar(beside, mean, half, **style)
    if numeric and x[0] > 0 and x[-1] >= 30 * x[0] and np.median(x) < x[-1] / 4:
        log_scale(axes.xaxis)
    if len(levels) <= 7 or not numeric:
        slant: dict[str, Any] = {} if numeric else {"rotation": 20, "ha": "right"}
        axes.set_xticks(x, [short(level, 22) for level in levels], **slant)
    if is_score:  # A wide band must not squeeze the curves into a corner.
        low, high = axes.get_ylim()
        least = min(np.min(line.get_ydata()) for line in axes.lines)
        axes.set_ylim(max(low, min(0, least) - 0.03), min(high, 1.03))
    axes.set(xlabel=short(axis), ylabel=column)
    axes.grid(alpha=0.25, linewidth=0.5)


def add_legend(figure: Figure, names: list[str]) -> None:
    handles = [Line2D([], [], **line_style(index)) for index in range(len(names))]
    legend = figure.legend(handles, ["x"] * len(names), loc="outside right upper")
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(short(name, 26))  # Set afterwards, or a name like _mine would be hidden.


def curves(parts: Parts, axes_names: list[str], columns: list[str]) -> Figure:
    """A panel for each column along each axis, averaged over the other axes.

    The networks' own measures come as one part without a name.
    """
    pairs = [(axis, column) for column in columns for axis in axes_names]
    size = (5.5, 3.6) if len(pairs) == 1 else (3.6, 2.9)
    across = 2 if len(axes_names) in (2, 4) else 3
    figure, boxes = panels(len(pairs), size, across, 1.8 * (len(parts) > 1))
    for box, (axis, column) in zip(boxes, pairs, strict=True):
        draw_curves(box, parts, axis, column, is_score="" not in parts)
    if len(parts) > 1:
        add_legend(figure, list(parts))
    return figure


def _cell_means(
    rows: pl.DataFrame, x: str, y: str, xs: list[Any], ys: list[Any], column: str
) -> Array:
    means = rows.group_by(x, y).agg(pl.col(column).fill_nan(None).mean().alias("mean"))
    found = {(a, b): mean for a, b, mean in means.iter_rows()}
    return np.array([[found.get((a, b)) for a in xs] for b in ys], float)


def heatmaps(parts: Parts, x: str, y: str, column: str) -> Figure:
    xs, ys = _levels(parts, x), _levels(parts, y)
    grids = {name: _cell_means(rows, x, y, xs, ys, column) for name, rows in parts.items()}
    values = np.concatenate([grid.ravel() for grid in grids.values()])
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    figure, boxes = panels(len(parts), (2.4, 2.1), 4, 0.9)
    for box, (name, grid) in zip(boxes, grids.items(), strict=True):
        image = box.pcolormesh(grid, cmap="viridis", vmin=low, vmax=high)
        box.set_title(short(name, 26))
        for axis, levels in (box.xaxis, xs), (box.yaxis, ys):
            every = len(levels) // 7 + 1
            axis.set_ticks(
                np.arange(len(levels))[::every] + 0.5, [short(v, 12) for v in levels[::every]]
            )
        if isinstance(xs[0], str):
            box.tick_params(axis="x", labelrotation=30)
        if len(xs) <= 6 and len(ys) <= 8:
            for (row, place), value in np.ndenumerate(grid):
                shade = "white" if value - low < 0.6 * (high - low) + 1e-12 else "black"
                label = box.text(
                    place + 0.5,
                    row + 0.5,
                    f"{value:.2f}",
                    ha="center",
                    va="center",
                    color=shade,
                    size=7,
                )
                label.set_in_layout(False)
    figure.supxlabel(short(x), size=9)
    figure.supylabel(short(y), size=9)
    figure.colorbar(image, ax=boxes, label=column, shrink=0.9)
    return figure


def spreads(parts: Parts, column: str) -> Figure:
    """A box for each method: the median, the quartiles and the extremes over the networks."""
    figure, (box,) = panels(1, (6.5, 0.9 + 0.3 * len(parts)), 1)
    samples = [rows[column].drop_nulls().to_numpy() for rows in parts.values()]
    drawn = box.boxplot(
        samples, orientation="horizontal", whis=(0, 100), widths=0.6, patch_artist=True
    )
    for index, (patch, median) in enumerate(zip(drawn["boxes"], drawn["medians"], strict=True)):
        patch.set(facecolor=line_style(index)["color"], alpha=0.6)
        median.set(color="black")
    box.set_yticks(range(1, len(parts) + 1), [short(name) for name in parts])
    box.invert_yaxis()
    box.set_xlabel(column)
    if column == "seconds" and any(map(len, samples)):
        log_scale(box.xaxis)
    box.grid(axis="x", alpha=0.25, linewidth=0.5)
    return figure
