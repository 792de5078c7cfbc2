"""An empty figure of a journal's width: its panels, its legend and its scales."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from plantednet.report.style import Drawing, is_users
from plantednet.report.wording import as_text, short

WIDTHS = {1: 3.4, 2: 7.0}
"""In inches, by the number of a journal's columns."""

Legend = Mapping[str, dict[str, Any]]
"""Each line's style, by its label as Matplotlib takes it."""


def width_of(columns: int | None, needed: int) -> float:
    """`needed` is the number of columns that suits the figure, where the user says nothing."""
    if columns is None and is_users("figure.figsize"):
        return float(rcParams["figure.figsize"][0])
    return WIDTHS[columns or needed]


def em(size: Any = "font.size") -> float:
    """The height of a font, named by its setting, in inches."""
    return FontProperties(size=rcParams[size]).get_size_in_points() / 72


def text_width(texts: Sequence[str], size: str = "font.size") -> float:
    """About that of the longest, in inches."""
    plain = (re.sub(r"\\mathrm|[${}]", "", text) for text in texts)
    lines = (line for text in plain for line in re.sub(r"\\[a-z]*", "x", text).splitlines())
    return 0.57 * em(size) * max(map(len, lines), default=0)


def wrapped(label: str, room: float) -> str:
    """Broken after a comma or a colon, or before a bracket, where it is wider than `room`."""
    lines = [""]
    for piece in re.split(r"(?<=[,:]) | (?=\()", label):
        longer = f"{lines[-1]} {piece}".lstrip()
        lines[-1:] = [lines[-1], piece] if lines[-1] and text_width([longer]) > room else [longer]
    return "\n".join(lines)


def sheet(
    count: int,
    across: int,
    width: float,
    panel_height: float,
    legend: Legend | None = None,
    heading: str = "",
    **sharing: bool,
) -> tuple[Drawing, list[Axes]]:
    """A figure of `count` panels, with the legend and its `heading` above them."""
    labels = [wrapped(label, width - 4 * em()) for label in legend or {}]
    down, breaks = math.ceil(count / across), sum(label.count("\n") for label in labels)
    entry = text_width(labels, "legend.fontsize") + 4.7 * em("legend.fontsize")
    lines = math.ceil(len(labels) / max(1, int((width + 0.15) / entry)))
    above = 1.35 * (lines + breaks + bool(heading)) + bool(lines)
    height = down * panel_height + 3.5 * em() + above * em("legend.fontsize")
    figure = Drawing(figsize=(width, height), layout="constrained")
    boxes = list(figure.subplots(down, across, squeeze=False, **sharing).flat)  # type: ignore[call-overload]
    for place in range(count, len(boxes)):
        boxes[place].remove()
        boxes[place - across].tick_params(labelbottom=True)
    if legend:
        handles = [Line2D([], [], **style) for style in legend.values()]
        ncols = math.ceil(len(labels) / lines)
        key = figure.legend(handles, ["x"] * len(labels), loc="outside upper center", ncols=ncols)
        key.set_title(as_text(short(heading)))
        for text, label in zip(key.get_texts(), labels, strict=True):
            text.set_text(label)  # Set afterwards, or a name like _mine would be hidden.
    elif heading:
        figure.suptitle(as_text(short(heading)), size="medium")
    return figure, boxes[:count]


def light_grid(box: Axes, axis: Any = "y") -> None:
    if not rcParams["axes.grid"]:  # Otherwise the user's style has its own.
        box.grid(axis=axis, alpha=0.35, linewidth=0.5)


def _plain(value: float, _: object) -> str:
    return f"{value:,.10g}" if value >= 10_000 else f"{value:.10g}"


def _power(value: float, _: object) -> str:
    digit, power = f"{value:.0e}".split("e")
    return "$" + (rf"{digit}{{\times}}" if digit != "1" else "") + f"10^{{{int(power)}}}$"


def log_scale(axis: Any) -> None:
    """Call it once the data are drawn. A short range gets ticks between the powers of ten."""
    getattr(axis.axes, f"set_{axis.axis_name}scale")("log")
    low, high = axis.get_view_interval()
    decades = np.log10(high / low)
    steps = (1, 2, 5) if decades < 2.2 else (1,)
    axis.set_major_locator(
        LogLocator(subs=steps, numticks=8) if decades > 0.7 else MaxNLocator(5, steps=[1, 2, 5, 10])
    )
    axis.set_minor_locator(NullLocator())
    is_wide = high >= 1e5 or low < 1e-4
    axis.set_major_formatter(FuncFormatter(_power if is_wide and decades > 0.7 else _plain))
