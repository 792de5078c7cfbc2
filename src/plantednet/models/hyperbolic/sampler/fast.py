"""The exact near-linear sampler. docs/sampler.md explains why it is exact."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from plantednet.kernels.draws import new_state
from plantednet.kernels.lanes import WIDTH
from plantednet.models.hyperbolic.geometry import Growth
from plantednet.models.hyperbolic.sampler import kernels, pool
from plantednet.models.hyperbolic.sampler.tile import Bands, Parameters
from plantednet.models.hyperbolic.sampler.workspace import workspace
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import thread_map
from plantednet.runtime.seeds import stream

_EDGES_PER_CALL = 2**18
_COLDEST = 1e-20  # Colder gives the same float32 keys, and 1/T would overflow.

Span = tuple[int, int]


@dataclass(frozen=True)
class Sampler:
    """Links any range of positions in the bands, independently of every other range."""

    growth: Growth
    params: Parameters
    bands: Bands
    margins: Array
    pool_margins: Array
    steps: Array
    key: Array

    @classmethod
    def prepare(cls, growth: Growth, angles: Array, seed: int, threads: int) -> "Sampler":
        bands = _sort_into_bands(growth, angles, threads)
        return cls._of_bands(growth, bands, new_state(stream(seed, "links")))

    def at(self, temperature: float) -> "Sampler":
        """The same nodes and draws, without sorting them again."""
        return self._of_bands(replace(self.growth, temperature=temperature), self.bands, self.key)

    @classmethod
    def _of_bands(cls, growth: Growth, bands: Bands, key: Array) -> "Sampler":
        capped_temperature = min(growth.temperature, 1.0)
        params = Parameters(
            m=float(growth.m),
            slots=growth.clique - 1,
            beta=growth.beta,
            capped_temperature=max(capped_temperature, _COLDEST) if capped_temperature else 0.0,
            stretch=growth.stretch,
            radius_constant=growth.radius_constant if capped_temperature < 1 else 0.0,
        )
        links = _expected_links(params, bands)
        # How many positions the first windows reach to each side. They affect speed only.
        margins = (links + 0.7).astype(np.int64)
        pool_margins = (1.2 * links + 3.5 * np.sqrt(links) + 2.5).astype(np.int64)
        return cls(growth, params, bands, margins, pool_margins, _cell_steps(bands, margins), key)

    def all_edges(self, threads: int) -> Array:
        edges = np.empty((self.growth.edge_count, 2), np.int32)
        clique = self.growth.clique_edges()
        edges[: len(clique)] = clique
        # Large m makes a link slower, so a call then takes fewer, and Ctrl-C still gets through.
        spans = tile_spans(self.growth, _EDGES_PER_CALL // (1 + self.params.slots // 500))
        thread_map(lambda span: self._link(span, edges, by_birth=True), spans, threads)
        return edges

    def some_edges(self, span: Span) -> Array:
        """The links that the nodes at these positions make. The first span has the clique's too."""
        clique = self.growth.clique_edges() if span[0] == 0 else np.empty((0, 2), np.int32)
        edges = np.empty((len(clique) + (span[1] - span[0]) * self.params.slots, 2), np.int32)
        edges[: len(clique)] = clique
        return edges[: len(clique) + self._link(span, edges[len(clique) :], by_birth=False)]

    def sampled_edges(self, every: int) -> Array:
        """The links that one tile in `every` makes."""
        tiles = (self.growth.n // WIDTH + len(self.bands.starts)) // every + 1
        edges = np.empty((tiles * WIDTH * self.params.slots, 2), np.int32)
        return edges[: self._link((0, self.growth.n), edges, by_birth=False, every=every)]

    def _link(self, span: Span, edges: Array, *, by_birth: bool, every: int = 1) -> int:
        params, bands, written = self.params, self.bands, 0
        tile, cells, arrivals, candidates = workspace(params.slots, self.steps)
        cuts = np.clip(bands.starts, *span).tolist()
        firsts = np.concatenate([np.arange(*part, WIDTH) for part in itertools.pairwise(cuts)])
        firsts = np.ascontiguousarray(firsts[every // 2 :: every])
        if params.capped_temperature == 0.0 and params.slots <= pool.MOST_LINKS:
            written, left = pool.link_from_pools(
                params, bands, self.pool_margins, firsts, by_birth, edges, tile, candidates
            )
            firsts = firsts[:left]
        rest = edges if by_birth else edges[written:]
        return written + kernels.link_tiles(
            params, bands, self.margins, self.key, firsts, by_birth, rest, tile, cells, arrivals
        )


def tile_spans(growth: Growth, edges_each: int) -> list[Span]:
    """Ranges of whole tiles that cover all positions, with about so many links in each."""
    size = max(1, edges_each // ((growth.clique - 1) * WIDTH)) * WIDTH
    cuts = [0]
    for start, stop in itertools.pairwise(_band_starts(growth)):
        if stop - cuts[-1] > size:
            cuts.extend(range(start or size, stop, size))
    return list(itertools.pairwise([*cuts, growth.n]))


def _band_starts(growth: Growth) -> list[int]:
    """Narrow bands give tight bounds where most nodes are; wider ones keep their number low."""
    ratios = (2, 2, 2, 3, 4, 8, 16) if growth.beta <= 0.6 else (2, 2, 2, 4)
    starts = [growth.n]
    while starts[-1] > max(WIDTH, 2 * ratios[-1]):
        starts.append(starts[-1] // ratios[min(len(starts), len(ratios)) - 1])
    return [0, *reversed(starts)]


def _sort_into_bands(growth: Growth, angles: Array, threads: int) -> Bands:
    starts = _band_starts(growth)
    # Kernels load whole vectors, so both arrays run on for one.
    ordered = np.zeros(len(angles) + WIDTH)
    nodes = np.zeros(len(angles) + WIDTH, np.int32)

    def sort(band: int) -> None:
        part = slice(starts[band], starts[band + 1])
        packed = ordered[part].view(np.int64)
        index_bits = len(packed).bit_length()
        kernels.pack_angles(angles[part], index_bits, packed)
        packed.sort()
        if not kernels.unpack_angles(packed, index_bits, angles[part], part.start, nodes[part]):
            order = np.argsort(ordered[part], kind="stable")  # Quick, as few are out of place.
            ordered[part], nodes[part] = ordered[part][order], nodes[part][order]

    thread_map(sort, reversed(range(len(starts) - 1)), threads if len(angles) > 2**15 else 1)
    oldest_term = np.zeros(WIDTH, np.float32)
    oldest_term[: len(starts) - 1] = [growth.beta * math.log(start + 1) for start in starts[:-1]]
    return Bands(np.array(starts), ordered, nodes, oldest_term)


def _expected_links(params: Parameters, bands: Bands) -> Array:
    """A node's links into each band: [its own band, the targets' band]."""
    sizes = np.diff(bands.starts)
    attraction = np.tril(
        np.tile(sizes / (bands.starts[:-1] + sizes / 2) ** params.beta, (len(sizes), 1))
    )
    return params.slots * attraction / attraction.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


def _cell_steps(bands: Bands, margins: Array) -> Array:
    """Geometric, from about a quarter of a usual window to half of the band."""
    halves = np.diff(bands.starts)[:, None] / 2 + 1
    base = 1.0 + margins[-1][:, None] / 2 + 4 * halves / halves[-1]
    growth = (1 + halves / base) ** (np.arange(WIDTH + 1) / WIDTH)
    return np.asarray(np.rint(base * (growth - 1) + 0.25), np.int32).ravel()
