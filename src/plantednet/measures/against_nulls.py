"""The measures that compare a network with null models: small-worldness and the rich club."""

import math

import numpy as np

from plantednet.core.network import Network
from plantednet.measures import null_models
from plantednet.measures.context import Estimate, MeasureContext, UndefinedError, mean_of, share
from plantednet.measures.local import clustering
from plantednet.measures.paths import path_length
from plantednet.runtime.arrays import Array
from plantednet.runtime.seeds import derive_seed, stream

_SMALL_WORLD_NULLS = 10
_RICH_CLUB_NULLS = 1000


def _length(context: MeasureContext) -> Estimate:
    value = context.cached(path_length)
    return value if isinstance(value, Estimate) else Estimate(value, 0.0)


def _null(context: MeasureContext, repeat: int, lattice: bool) -> MeasureContext:
    seed = derive_seed(context.seed, "null", lattice, repeat)
    edges = null_models.rewired(context, stream(seed), lattice=lattice)
    return MeasureContext(Network(context.n, edges), seed=seed)


def random_statistics(context: MeasureContext) -> Array:
    """Each random null's path length and clustering."""
    null_models.require_swaps(context)

    def statistics(repeat: int) -> tuple[float, float]:
        null = _null(context, repeat, lattice=False)
        return _length(null).value, clustering(null)

    return context.repeat(statistics, _SMALL_WORLD_NULLS)


def lattice_clusterings(context: MeasureContext) -> Array:
    return context.repeat(lambda i: clustering(_null(context, i, lattice=True)), _SMALL_WORLD_NULLS)


def small_world_seconds(context: MeasureContext) -> float:
    edges = len(context.edges)
    proposals = null_models.SWAPS_PER_EDGE * edges * (2 * edges / max(1, context.n) + 2)
    rewiring = 2e-8 * proposals * null_models.draws_per_proposal(context)
    return (rewiring + min(6.0, 2e-10 * edges * context.n)) * (
        context.repeats or _SMALL_WORLD_NULLS
    )


def omega(context: MeasureContext) -> Estimate:
    """L_random / L − C / C_lattice (Telesford and others, 2011)."""
    random_length = mean_of(context.cached(random_statistics)[:, 0])
    lattice, length, own = (
        mean_of(lattice_clusterings(context)),
        _length(context),
        clustering(context),
    )
    if lattice.value == 0:
        raise UndefinedError("the lattice nulls have no triangles")
    shortness, closure = random_length.value / length.value, own / lattice.value
    error = math.hypot(
        random_length.standard_error / length.value,
        shortness * length.standard_error / length.value,
        closure * lattice.standard_error / lattice.value,
    )
    return Estimate(shortness - closure, error)


def sigma(context: MeasureContext) -> Estimate:
    """(C / C_random) / (L / L_random) (Humphries and Gurney, 2008)."""
    (lengths, clusterings), length = context.cached(random_statistics).T, _length(context)
    if not clusterings.any():
        raise UndefinedError("the random nulls have no triangles")
    value = clustering(context) / clusterings.mean() * lengths.mean() / length.value
    relative = mean_of(lengths / lengths.mean() - clusterings / clusterings.mean()).standard_error
    return Estimate(value, value * math.hypot(relative, length.standard_error / length.value))


def club_densities(degrees: Array, edges: Array) -> Array:
    """φ(k), the density among the nodes of degree over k, for each degree k that leaves two."""
    counts = np.bincount(degrees)
    members = len(degrees) - np.cumsum(counts)
    smaller_end = np.minimum(degrees[edges[:, 0]], degrees[edges[:, 1]])
    links = len(edges) - np.cumsum(np.bincount(smaller_end, minlength=len(counts)))
    usable = (counts > 0) & (members > 1)
    return np.asarray(2 * links[usable] / (members[usable] * (members[usable] - 1)))


def null_club_densities(context: MeasureContext) -> Array:
    def densities(repeat: int) -> Array:
        rng = stream(context.seed, "rich club", repeat)
        return club_densities(context.degrees, null_models.cannistraci_muscoloni(context, rng))

    return context.repeat(densities, _RICH_CLUB_NULLS)


def rich_club_seconds(context: MeasureContext) -> float:
    swaps = null_models.SWAPS_PER_EDGE * len(context.edges) * (context.repeats or _RICH_CLUB_NULLS)
    return 2e-7 * swaps * null_models.draws_per_proposal(context)


def rich_club_p(context: MeasureContext) -> Estimate:
    """The share of nulls whose peak of φ over the nulls' mean is at least the network's."""
    null_models.require_swaps(context)
    observed = club_densities(context.degrees, context.edges)
    if len(observed) == 0:
        raise UndefinedError("no two nodes have more links than the others")
    nulls = null_club_densities(context)
    expected = nulls.mean(axis=0)
    return share((nulls - expected).max(axis=1) >= (observed - expected).max() - 1e-12)
