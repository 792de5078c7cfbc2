"""What the hyperbolic models share: nodes are placed, then linked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from plantednet.core.network import Network
from plantednet.errors import InputError, look_up
from plantednet.models.checks import numbers
from plantednet.models.hyperbolic.angles import mixtures
from plantednet.models.hyperbolic.geometry import Growth
from plantednet.models.hyperbolic.sampler import literal
from plantednet.models.recipe import Recipe
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import spans, thread_map

SAMPLERS = {"fast": 0, "implementation-1": 1, "implementation-2": 2, "implementation-3": 3}

# From a seed and a thread count to the angles, and other fields of the network.
Place = Callable[[int, int], dict[str, Any]]


@dataclass(frozen=True)
class Grower:
    growth: Growth
    place: Place
    implementation: int

    def __call__(self, seed: int, threads: int) -> Network:
        fields = self.place(seed, threads)
        return self.network(self.link(fields["angles"], seed, threads), fields, threads)

    def network(self, edges: Array, fields: dict[str, Any], threads: int) -> Network:
        n = self.growth.n
        radii = np.empty(n)

        def fill(span: tuple[int, int]) -> None:
            radii[slice(*span)] = self.growth.radii(n, *span)

        thread_map(fill, spans(n, 2**18), threads)
        return Network(n, edges, radii=radii, **fields)

    def link(self, angles: Array, seed: int, threads: int) -> Array:
        if self.implementation:
            return literal.literal_edges(self.growth, angles, self.implementation, seed)
        from plantednet.models.hyperbolic.sampler.fast import Sampler

        return Sampler.prepare(self.growth, angles, seed, threads).all_edges(threads)


def growing_recipe(growth: Growth, sampler: object, place: Place, **resolved: Any) -> Recipe:
    if growth.clique > growth.n:
        raise InputError(
            f"m={growth.m:g} is too large for n={growth.n}: a node links to m older ones. "
            f"Use m of at most {growth.n - 1}, or more nodes."
        )
    name = f"implementation-{sampler}" if str(sampler) in ("1", "2", "3") else sampler
    implementation = look_up("sampler", name, SAMPLERS)
    if implementation and growth.n > literal.MAX_NODES:
        raise InputError(
            f"sampler={sampler!r} takes quadratic time, and is limited to n={literal.MAX_NODES}. "
            "The default sampler has the same law."
        )
    m = int(growth.m) if growth.m == int(growth.m) else growth.m
    memory = 8.0 * growth.edge_count + 40.0 * growth.n
    return Recipe(
        Grower(growth, place, implementation),
        {**resolved, "sampler": name, "m": m},
        memory,
        remedy=", or stream it with --format parquet",
    )


def unlabelled(recipe: Recipe) -> Recipe:
    return replace(recipe, has_communities=False)


def given_angles(angles: Any, n: int) -> Array | None:
    return None if angles is None else mixtures.wrapped(numbers("angles", angles, length=n))
