"""What a picture shows of a network. It is small at any size, and needs no Matplotlib."""

import math
from dataclasses import dataclass

import numpy as np

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.report.answer import planted_groups
from plantednet.runtime.arrays import Array, run_starts
from plantednet.runtime.seeds import stream

# More would only darken the picture.
_MOST_NODES = 30_000
_MOST_EDGES = 6_000


@dataclass(frozen=True)
class Marks:
    """Some nodes, in an array of any shape."""

    ids: Array
    points: Array
    groups: Array


@dataclass(frozen=True)
class Rim:
    """A histogram of the angles."""

    counts: Array
    main_groups: Array

    @classmethod
    def of(cls, angles: Array, groups: Array) -> "Rim":
        bins = int(np.clip(4 * math.sqrt(len(angles)), 48, 720))
        bin_of = np.floor(angles * (bins / (2 * math.pi))).astype(int) % bins
        kinds = groups.max() + 2
        cells, members = np.unique(bin_of * kinds + groups + 1, return_counts=True)
        cell_bins, cell_groups = np.divmod(cells[np.lexsort((-members, cells // kinds))], kinds)
        main_groups, is_main = np.zeros(bins, int), run_starts(cell_bins)
        main_groups[cell_bins[is_main]] = cell_groups[is_main] - 1
        return cls(np.bincount(bin_of, minlength=bins), main_groups)


@dataclass(frozen=True)
class Sketch:
    nodes: Marks
    relative_degrees: Array
    link_ends: Marks
    rim: Rim | None
    caption: str

    @classmethod
    def of(cls, network: Network, found_groups: Array | None = None) -> "Sketch":
        """The found groups stand in where none are planted."""
        if network.n == 0:
            raise InputError("The network has no nodes to draw.")
        rng, degrees, groups = stream(0, "plot"), network.degrees, planted_groups(network)
        if found_groups is not None and groups.max() < 0:
            groups = found_groups
        caption = f"{network.n:,} nodes, {len(network.edges):,} links"
        if network.angles is None or network.radii is None:
            angles, radii = _layout(groups, degrees, rng)
            caption += "; placed by community and degree"
        else:
            angles, radii = network.angles, network.radii / (network.radii.max() or 1)

        def marks(ids: Array) -> Marks:
            directions = np.stack([np.cos(angles[ids]), np.sin(angles[ids])], axis=-1)
            return Marks(ids, radii[ids][..., None] * directions, groups[ids])

        edges, nodes = network.edges, np.arange(network.n)
        if len(edges) > _MOST_EDGES:
            edges = edges[rng.choice(len(edges), _MOST_EDGES, replace=False)]
            caption += f"; {_MOST_EDGES:,} random links drawn"
        if network.n > _MOST_NODES:
            hubs = np.argpartition(-degrees, _MOST_NODES // 10)[: _MOST_NODES // 10]
            nodes = np.union1d(hubs, rng.choice(network.n, _MOST_NODES - len(hubs), replace=False))
            caption += "; hubs and a sample of other nodes"
        relative_degrees = np.maximum(degrees[nodes], 1) / max(1, np.median(degrees))
        rim = None if network.angles is None else Rim.of(angles, groups)
        return cls(marks(nodes), relative_degrees, marks(edges), rim, caption)


def _layout(groups: Array, degrees: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Without coordinates: a sector for each community, and hubs nearer the middle."""
    order = np.argsort(groups + rng.random(len(groups)))
    gap = 0.25 * len(groups) / (groups.max() + 1) if groups.max() > 0 else 0
    places = np.empty(len(groups))
    places[order] = np.arange(len(groups)) + gap * (groups[order] - groups.min())
    logs = np.log(np.maximum(degrees, 1))
    radii = 1 - 0.55 * (logs - logs.min()) / max(1, np.ptp(logs))
    return places * (2 * math.pi / (places.max() + 1 + gap)), radii
