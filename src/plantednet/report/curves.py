"""Means with their 95% intervals, along an axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plantednet.experiments.statistics.means import CROSS_FITTED, mean_and_margin
from plantednet.report.sheet import em, light_grid, log_scale, sheet, text_width, width_of
from plantednet.report.wording import Quantity, as_text, level_name
from plantednet.runtime.arrays import Array

MOST_BANDS = 4


@dataclass(frozen=True)
class Line:
    label: str
    """As Matplotlib takes it."""
    rows: pl.DataFrame
    style: dict[str, Any]
    is_reference: bool = False
    """Whether it only stands behind the others, for comparison, and so has no interval."""


@dataclass(frozen=True)
class Panel:
    title: str
    y: Quantity
    lines: list[Line]


def levels_of(values: pl.Series) -> list[Any]:
    """Numbers in order, and names as they come."""
    values = values.unique(maintain_order=True)
    return (values.sort() if values.dtype.is_numeric() else values).to_list()


def interval(rows: pl.DataFrame, y: Quantity) -> tuple[float, float, float]:
    """The mean, and the two ends of its 95% interval."""
    if y.geometric:
        rows = rows.filter(pl.col(y.column) > 0).with_columns(pl.col(y.column).log())
    mean, half = mean_and_margin(rows, y.column)
    ends = np.array([mean, mean - half, mean + half])
    mean, low, high = np.exp(ends) if y.geometric else ends.clip(*y.bounds)
    return mean, low, high


def _is_scale(levels: list[Any]) -> bool:
    return all(type(level) in (int, float) and math.isfinite(level) for level in levels)


def has_bands(levels: list[Any], lines: Sequence[Line], y: Quantity) -> bool:
    """Many bands would hide each other, so those intervals are bars that stand side by side.

    Costs lie far apart, and a shift would blur their slopes.
    """
    is_few = sum(not line.is_reference for line in lines) <= MOST_BANDS
    return (is_few or y.geometric) and len(levels) > 1 and _is_scale(levels)


def _wants_log(x: Array) -> bool:
    """Whether the values are spaced more evenly by their ratios than by their differences."""
    if x[0] <= 0 or x[-1] < 4 * x[0] or len(x) < 3:
        return False
    plain, logs = (np.diff(values) / np.ptp(values) for values in (x, np.log(x)))
    return bool(logs.std() < 0.5 * plain.std())


def _side_by_side(x: Array, is_scale: bool, is_log: bool, count: int) -> Array:
    """Where each of `count` lines has each level."""
    x = np.log(x) if is_log else x
    gap = np.diff(x).min() if len(x) > 1 else 1
    room = min(0.45 * gap, 0.009 * count * (np.ptp(x) or 1)) if is_scale else 0.7
    places = x + room * ((np.arange(count)[:, None] + 0.5) / count - 0.5)
    return np.exp(places) if is_log else places


def _points(line: Line, x: Quantity, y: Quantity, levels: list[Any]) -> tuple[list[int], Array]:
    """The levels that the line has, and its mean and interval at each."""
    needed = {"setting", CROSS_FITTED, x.column, y.column}.intersection(line.rows.columns)
    cells = line.rows.select(needed).partition_by(x.column, as_dict=True)
    shown = [place for place, level in enumerate(levels) if (level,) in cells]
    return shown, np.array([interval(cells[levels[i],], y) for i in shown]).reshape(-1, 3).T


def _draw_panel(box: Axes, panel: Panel, x: Quantity, levels: list[Any], width: float) -> None:
    """`width` is about the panel's, in inches."""
    is_scale, is_banded = _is_scale(levels), has_bands(levels, panel.lines, panel.y)
    ticks = np.array(levels if is_scale else range(len(levels)), float)
    is_log = is_scale and (x.log or _wants_log(ticks))
    shifted = iter(_side_by_side(ticks, is_scale, is_log, len(panel.lines)))
    for line in panel.lines:
        shown, (mean, low, high) = _points(line, x, panel.y, levels)
        places = (ticks if is_banded or (line.is_reference and is_scale) else next(shifted))[shown]
        colour, style = line.style["color"], dict(line.style)
        if not is_scale:  # Names have no order, so no line joins them.
            style["linestyle"] = "none"
        elif np.isfinite(mean).all():
            style["markevery"] = math.ceil(len(shown) / (7 * width)) or None
        if not is_banded:  # The bars must stand out from the lines that cross them.
            style.setdefault("linewidth", 0.7 * rcParams["lines.linewidth"])
        box.plot(places, mean, **style)
        if line.is_reference:
            continue
        if is_banded and len(shown) > 1:
            box.fill_between(places, low, high, color=colour, alpha=0.18, linewidth=0)
        else:
            bars = np.column_stack([low, high, np.full(len(shown), np.nan)]).ravel()
            plain: dict[str, Any] = {"linestyle": "-", "marker": "", "solid_capstyle": "butt"}
            box.plot(np.repeat(places, 3), bars, color=colour, zorder=1.9, **plain)
    if is_log:
        log_scale(box.xaxis)
    names = [as_text(level_name(level, 20)) for level in levels]
    room = width - 0.5
    if not is_scale:
        slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        box.set_xticks(ticks, names, **(slant if text_width(names) * len(names) > room else {}))
        box.set_xlim(-0.5, len(levels) - 0.5)
    elif len(ticks) > 1:
        spaced = np.log(ticks) if is_log else ticks
        if np.diff(spaced).min() / np.ptp(spaced) * room > text_width(names) + 0.02:
            box.set_xticks(ticks, names)
    box.set_title(panel.title)
    light_grid(box)


def curves(panels: Sequence[Panel], x: Quantity, across: int, columns: int | None) -> Figure:
    """Panels of one quantity share its scale."""
    lines = [line for panel in panels for line in panel.lines]
    levels = levels_of(pl.concat([line.rows[x.column] for line in lines]))
    unjoined = {} if _is_scale(levels) else {"linestyle": "none"}
    legend = {line.label: line.style | unjoined for line in lines if line.label}
    most = max(sum(not line.is_reference for line in panel.lines) for panel in panels)
    is_crowded = most > 8 or (most > MOST_BANDS and most * len(levels) > 60)
    width = width_of(columns, 2 if len(panels) > 1 or is_crowded else 1)
    shape = 0.95 if across > 2 or width / across < 2 else 0.7 if len(panels) == across else 0.55
    height = min((shape + 0.1 * (most > 8)) * width / across, 3)
    height += 1.3 * em() * max(panel.title.count("\n") for panel in panels)
    is_shared = len({panel.y for panel in panels}) == 1
    figure, boxes = sheet(
        len(panels),
        across,
        width,
        height,
        legend,
        panels[0].y.heading,
        sharex=True,
        sharey=is_shared,
    )
    for place, (box, panel) in enumerate(zip(boxes, panels, strict=True)):
        _draw_panel(box, panel, x, levels, width / across)
        if place + across >= len(panels):
            box.set_xlabel(x.label)
        if place % across == 0 or not is_shared:
            box.set_ylabel(panel.y.label)
    for box, panel in zip(boxes, panels, strict=True):
        if panel.y.log and np.isfinite(box.dataLim.intervaly).all():
            log_scale(box.yaxis)
    return figure
