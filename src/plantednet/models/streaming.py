"""Hyperbolic networks whose edges need not fit in memory. Only the nodes must."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from plantednet.errors import InputError
from plantednet.models.hyperbolic.grower import Grower
from plantednet.models.hyperbolic.sampler.fast import Sampler, Span, tile_spans
from plantednet.models.recipe import Recipe
from plantednet.models.shared_options import Size
from plantednet.models.table import get_model
from plantednet.references import MUSCOLONI_2018
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import require_memory, resolve_threads, spans, thread_map
from plantednet.runtime.options import citing, option
from plantednet.runtime.seeds import resolve_seed

SHARD_EDGES = 2**23
_BYTES_PER_NODE = 40.0

StreamingModel = Annotated[str, option("A model that streams: pso, npso or gpa.")]
ModelOptions = Annotated[
    object, option("The model's own, such as m, seed and threads.", shown_as="keywords")
]


def can_stream(recipe: Recipe) -> bool:
    """Whether these options of a model that streams let it do so."""
    grower = recipe.build
    return isinstance(grower, Grower) and not grower.implementation and not recipe.overlapping


def streaming_plan(model: str, options: dict[str, Any], edges_each: int) -> tuple[Recipe, Grower]:
    """Check a request to stream, in parts of about `edges_each` edges."""
    entry = get_model(model)
    recipe = entry.plan(options)
    if not (entry.streams and can_stream(recipe)):
        raise InputError(
            "Only pso, npso and gpa stream: with the fast sampler, and without mixing or overlap."
        )
    if not (isinstance(edges_each, int) and 1000 <= edges_each <= 2**27):
        raise InputError(f"A part of {edges_each!r} edges: give a number from 1000 to 2**27.")
    assert isinstance(recipe.build, Grower)
    n = recipe.build.growth.n
    require_memory(_BYTES_PER_NODE * n, f"The coordinates of {n:,} nodes", "Ask for fewer nodes.")
    return recipe, recipe.build


@dataclass(frozen=True)
class EdgeChunks:
    """Iterate over it for (E, 2) arrays, which together are the model's network for the seed.

    Attributes
    ----------
    provenance : dict
        The record from which `replay` makes the whole network.
    angles : array of float
        Each node's angle in radians.
    labels : array of int or None
        Each node's community, if the model plants any.
    """

    provenance: dict[str, Any]
    angles: Array
    labels: Array | None
    _sampler: Sampler
    _spans: list[Span]
    _threads: int

    def __len__(self) -> int:
        return len(self._spans)

    def __iter__(self) -> Iterator[Array]:
        for start, stop in spans(len(self), self._threads):
            yield from thread_map(self._sampler.some_edges, self._spans[start:stop], self._threads)


@citing(MUSCOLONI_2018)
def edge_chunks(
    model: StreamingModel,
    n: Size,
    *,
    chunk_edges: Annotated[int, option("About how many edges a part has.", ge=1000, le=2**27)] = 2
    ** 20,
    **options: ModelOptions,
) -> EdgeChunks:
    """The edges of a hyperbolic network in parts, so that they need not fit in memory.

    A part holds the links made by nodes that are close in age and angle.

    >>> sum(len(chunk) for chunk in edge_chunks("npso", 5000, m=4, seed=1, chunk_edges=2000))
    19990
    """
    given: dict[str, Any] = {"n": n, **options}
    recipe, grower = streaming_plan(model, given, chunk_edges)
    seed, threads = resolve_seed(given.get("seed")), resolve_threads(given.get("threads"))
    fields = grower.place(seed, threads)
    return EdgeChunks(
        get_model(model).provenance(recipe, seed) | fields.get("provenance", {}),
        fields["angles"],
        fields.get("labels"),
        Sampler.prepare(grower.growth, fields["angles"], seed, threads),
        tile_spans(grower.growth, chunk_edges),
        threads,
    )
