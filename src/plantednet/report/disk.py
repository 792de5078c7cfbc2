"""A network on the hyperbolic disk."""

import math
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from plantednet.core.any_graph import as_network
from plantednet.report.answer import Answer
from plantednet.report.sketch import Marks, Rim, Sketch
from plantednet.report.style import COLOURS, Drawing, check_destination, save, styled
from plantednet.runtime.arrays import Array
from plantednet.runtime.files import PathLike

_PALETTE = [*COLOURS[:6], "#332288", "#999933", "#882255", "#44AA99", "#661100"]


def plot(
    graph: Any, path: PathLike | None = None, *, labels: Any = None, force: bool = False
) -> Figure:
    network = as_network(graph)
    check_destination(path, force)
    answer = None if labels is None else Answer.of(network, labels)
    with styled():
        figure = sketched(Sketch.of(network, answer.groups if answer else None), answer)
        save(figure, path, force)
    return figure


def sketched(sketch: Sketch, answer: Answer | None = None) -> Figure:
    with styled():
        figure = Drawing(figsize=(7, 7.3))
        draw(figure.add_axes((0, 0.04, 1, 0.96)), sketch, answer)
        caption = sketch.caption + (f"\n{answer.caption}" if answer else "")
        figure.text(0.5, 0.01, caption, ha="center", va="bottom")
    return figure


def draw(axes: Axes, sketch: Sketch, answer: Answer | None = None) -> None:
    """The nodes have the colours of the answer's groups, or else of their own."""
    cycle = rcParams["axes.prop_cycle"].by_key().get("color", COLOURS)
    hues = _PALETTE if cycle == COLOURS or len(set(map(str, cycle))) < 2 else cycle
    palette = to_rgba_array([*hues, "#777777"])

    def group_colours(groups: Array) -> Array:
        return np.where(groups < 0, len(hues), groups % len(hues))

    def colour_of(marks: Marks) -> Array:
        if not answer:
            return group_colours(marks.groups)
        return np.where(answer.groups < 0, len(hues), answer.colours(len(hues)))[marks.ids]

    ends, nodes = colour_of(sketch.link_ends), sketch.nodes.ids
    colours = palette[np.where(ends[:, 0] == ends[:, 1], ends[:, 0], len(hues))]
    alpha = float(np.clip(12 / math.sqrt(len(ends) + 1), 0.1, 0.5))
    dense, lines = len(nodes) > 2000, list(sketch.link_ends.points)
    axes.add_collection(
        LineCollection(lines, colors=colours, linewidths=0.4, alpha=alpha, rasterized=dense)
    )

    relative = sketch.relative_degrees
    scale = (axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi / 7) ** 1.5
    sizes = np.minimum(scale * np.clip(350 / math.sqrt(len(nodes)), 1, 40) * relative**0.75, 120)
    (x, y), colours = sketch.nodes.points.T, palette[colour_of(sketch.nodes)]
    axes.scatter(x, y, sizes, colours, linewidths=0, zorder=3, rasterized=dense)
    if answer:
        wrong = answer.mistakes[nodes]
        # A few rings must catch the eye, and many must not hide the colours.
        area = np.maximum(1.5 * sizes[wrong], min(1500 / max(1, wrong.sum()), 50))
        rings: dict[str, Any] = {"edgecolors": rcParams["text.color"], "rasterized": dense}
        widths = np.clip(np.sqrt(area) / 8, 0.15, 0.9)
        axes.scatter(x[wrong], y[wrong], area, "none", linewidths=widths, zorder=4, **rings)
    if sketch.rim:
        _draw_rim(axes, sketch.rim, palette[group_colours(sketch.rim.main_groups)])
    axes.set(xlim=(-1.22, 1.22), ylim=(-1.22, 1.22), aspect="equal")
    axes.set_axis_off()


def _draw_rim(axes: Axes, rim: Rim, colours: Array) -> None:
    bins, tops = len(rim.counts), 1.04 + 0.16 * rim.counts / rim.counts.max()
    sides = np.linspace(0, 2 * math.pi, bins + 1)
    theta = np.column_stack([sides[:-1], sides[:-1], sides[1:], sides[1:]])
    radius = np.column_stack([np.full(bins, 1.04), tops, tops, np.full(bins, 1.04)])
    corners = np.stack([radius * np.cos(theta), radius * np.sin(theta)], axis=-1)
    axes.add_collection(
        PolyCollection(list(corners), facecolors=colours, edgecolors=colours, linewidths=0.2)
    )
    axes.plot(1.04 * np.cos(sides), 1.04 * np.sin(sides), color="#bbbbbb", linewidth=0.6)
