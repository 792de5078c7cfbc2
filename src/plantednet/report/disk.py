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
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.report.answer import Answer, planted_groups
from plantednet.report.style import COLOURS, Drawing, check_destination, save, styled
from plantednet.runtime.arrays import Array
from plantednet.runtime.files import PathLike
from plantednet.runtime.seeds import stream

# More would only darken the picture.
_MOST_NODES = 30_000
_MOST_EDGES = 6_000
_PALETTE = [*COLOURS[:6], "#332288", "#999933", "#882255", "#44AA99", "#661100"]


def plot(
    graph: Any, path: PathLike | None = None, *, labels: Any = None, force: bool = False
) -> Figure:
    network = as_network(graph)
    check_destination(path, force)
    with styled():
        figure = Drawing(figsize=(7, 7.3))
        caption = draw(figure.add_axes((0, 0.04, 1, 0.96)), network, labels)
        figure.text(0.5, 0.01, caption, ha="center", va="bottom")
        save(figure, path, force)
    return figure


def draw(axes: Axes, network: Network, labels: Any = None) -> str:
    """Draw the network, coloured by `labels` or its own, and return a caption that says so."""
    if network.n == 0:
        raise InputError("The network has no nodes to draw.")
    rng, degrees, groups = stream(0, "plot"), network.degrees, planted_groups(network)
    answer = None if labels is None else Answer.of(network, labels)
    if answer and groups.max() < 0:
        groups = answer.groups
    caption = f"{network.n:,} nodes, {len(network.edges):,} links"
    if network.angles is None or network.radii is None:
        angles, radii = _layout(groups, degrees, rng)
        caption += "; placed by community and degree"
    else:
        angles, radii = network.angles, network.radii / (network.radii.max() or 1)
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])
    cycle = rcParams["axes.prop_cycle"].by_key().get("color", COLOURS)
    hues = _PALETTE if cycle == COLOURS or len(set(map(str, cycle))) < 2 else cycle
    palette = to_rgba_array([*hues, "#777777"])
    colour_of = answer.colours(len(hues)) if answer else groups % len(hues)
    colour_of = np.where((answer.groups if answer else groups) < 0, len(hues), colour_of)

    edges = network.edges
    if len(edges) > _MOST_EDGES:
        edges = edges[rng.choice(len(edges), _MOST_EDGES, replace=False)]
        caption += f"; {_MOST_EDGES:,} random links drawn"
    ends = colour_of[edges]
    colours = palette[np.where(ends[:, 0] == ends[:, 1], ends[:, 0], len(hues))]
    alpha = float(np.clip(12 / math.sqrt(len(edges) + 1), 0.1, 0.5))
    dense = network.n > 2000
    axes.add_collection(
        LineCollection(
            list(points[edges]), colors=colours, linewidths=0.4, alpha=alpha, rasterized=dense
        )
    )

    nodes = np.arange(network.n)
    if network.n > _MOST_NODES:
        hubs = np.argpartition(-degrees, _MOST_NODES // 10)[: _MOST_NODES // 10]
        nodes = np.union1d(hubs, rng.choice(network.n, _MOST_NODES - len(hubs), replace=False))
        caption += "; hubs and a sample of other nodes"
    relative = np.maximum(degrees[nodes], 1) / max(1, np.median(degrees))
    scale = (axes.get_position().width * axes.figure.bbox.width / axes.figure.dpi / 7) ** 1.5
    sizes = np.minimum(scale * np.clip(350 / math.sqrt(len(nodes)), 1, 40) * relative**0.75, 120)
    x, y = points[nodes].T
    axes.scatter(x, y, sizes, palette[colour_of[nodes]], linewidths=0, zorder=3, rasterized=dense)
    if answer:
        wrong = answer.mistakes[nodes]
        # A few rings must catch the eye, and many must not hide the colours.
        area = np.maximum(1.5 * sizes[wrong], min(1500 / max(1, wrong.sum()), 50))
        rings: dict[str, Any] = {"edgecolors": rcParams["text.color"], "rasterized": dense}
        widths = np.clip(np.sqrt(area) / 8, 0.15, 0.9)
        axes.scatter(x[wrong], y[wrong], area, "none", linewidths=widths, zorder=4, **rings)
        caption += f"\n{answer.caption}"
    if network.angles is not None:
        _draw_density(axes, angles, np.where(groups < 0, len(hues), groups % len(hues)), palette)
    axes.set(xlim=(-1.22, 1.22), ylim=(-1.22, 1.22), aspect="equal")
    axes.set_axis_off()
    return caption


def _layout(groups: Array, degrees: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Without coordinates: a sector for each community, and hubs nearer the middle."""
    order = np.lexsort((rng.random(len(groups)), groups))
    gap = 0.25 * len(groups) / (groups.max() + 1) if groups.max() > 0 else 0
    places = np.empty(len(groups))
    places[order] = np.arange(len(groups)) + gap * (groups[order] - groups.min())
    logs = np.log(np.maximum(degrees, 1))
    radii = 1 - 0.55 * (logs - logs.min()) / max(1, np.ptp(logs))
    return places * (2 * math.pi / (places.max() + 1 + gap)), radii


def _draw_density(axes: Axes, angles: Array, colour_of: Array, palette: Array) -> None:
    """A histogram of the angles round the rim, each bar in its main community's colour."""
    bins = int(np.clip(4 * math.sqrt(len(angles)), 48, 720))
    bin_of = np.floor(angles * (bins / (2 * math.pi))).astype(int) % bins
    counts = np.bincount(bin_of * len(palette) + colour_of, minlength=bins * len(palette))
    counts = counts.reshape(bins, -1)
    tops = 1.04 + 0.16 * counts.sum(axis=1) / counts.sum(axis=1).max()
    sides = np.linspace(0, 2 * math.pi, bins + 1)
    theta = np.column_stack([sides[:-1], sides[:-1], sides[1:], sides[1:]])
    radius = np.column_stack([np.full(bins, 1.04), tops, tops, np.full(bins, 1.04)])
    corners = np.stack([radius * np.cos(theta), radius * np.sin(theta)], axis=-1)
    colours = palette[counts.argmax(axis=1)]
    axes.add_collection(
        PolyCollection(list(corners), facecolors=colours, edgecolors=colours, linewidths=0.2)
    )
    axes.plot(1.04 * np.cos(sides), 1.04 * np.sin(sides), color="#bbbbbb", linewidth=0.6)
