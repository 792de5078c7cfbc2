"""The base models on their own, and the Girvan–Newman benchmark."""

import math
from typing import Annotated

import numpy as np

from plantednet.core.network import Network
from plantednet.core.pairs import edge_keys, key_pairs
from plantednet.models.advice import InfeasibleError
from plantednet.models.base_graphs.bases import growing_base, link_counts
from plantednet.models.base_graphs.degrees import given_degrees, power_law_degrees
from plantednet.models.base_graphs.game import GAME, Game
from plantednet.models.checks import refuse_unused, required_size
from plantednet.models.definition import Recipe, model
from plantednet.models.shared_options import (
    DegreeExponent,
    Degrees,
    MaxDegree,
    MeanDegree,
    Mixing,
    OptionalSize,
    Size,
)
from plantednet.references import BARABASI_1999, GIRVAN_2002, MOLLOY_1995, PONCELA_2008
from plantednet.runtime.arrays import Array
from plantednet.runtime.options import Seed, Threads, option
from plantednet.runtime.seeds import stream

VERSION = 2

Links = Annotated[int, option("The links that each new node makes.", symbol="m", ge=1)]
Temptation = Annotated[
    float, option("A defector's payoff against a cooperator.", symbol="b", ge=1, le=1e6)
]
Selection = Annotated[
    float, option("How much payoffs count when a newcomer links.", symbol="ε", ge=0, le=1)
]
Additions = Annotated[int, option("The nodes that are added in each cycle.", ge=1, le=2**31)]
Rounds = Annotated[int, option("The rounds of the game in each cycle.", ge=1)]


@model(MOLLOY_1995, version=VERSION, example="--n 1000 --mean-degree 10")
def configuration(
    n: OptionalSize = None,
    *,
    mean_degree: MeanDegree = None,
    max_degree: MaxDegree = None,
    gamma: DegreeExponent = None,
    degrees: Degrees = None,
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """A random simple graph with exactly the given degrees, or with power-law ones.

    Stubs are paired at random, and loops and repeats are removed by swaps, not dropped.

    >>> configuration(degrees=[3, 2, 2, 1], seed=1).degrees.tolist()
    [3, 2, 2, 1]
    """
    if degrees is None:
        n = required_size(n)
        source = power_law_degrees(n, mean_degree, max_degree, gamma, n - 1)
    else:
        refuse_unused("degrees", mean_degree=mean_degree, max_degree=max_degree, gamma=gamma)
        source = given_degrees(n, degrees)

    def build(seed: int, threads: int) -> Network:
        from plantednet.models.base_graphs.configuration import configuration_edges

        edges = configuration_edges(source.draw(stream(seed, "base")), stream(seed, "links"))
        assert edges is not None, "the degrees are graphical"
        return Network(source.n, edges)

    memory = source.n * (50 + 20 * source.mean_degree)
    return Recipe(
        build,
        {"n": source.n, **source.parameters},
        memory,
        has_communities=False,
        trial_run=lambda seed: source.draw(stream(seed, "base")),
    )


@model(BARABASI_1999, version=VERSION, example="--n 1000 --m 5")
def barabasi_albert(
    n: Size, *, m: Links = 10, seed: Seed = None, threads: Threads = None
) -> Recipe:
    """Growth by preferential attachment.

    From a clique of m + 1, each new node links to `m` others, in proportion to their degrees.

    >>> barabasi_albert(100, m=2, seed=1)
    <Network (barabasi_albert): 100 nodes, 197 edges>
    """
    base = growing_base("ba", n, m, None)
    return Recipe(
        lambda seed, _: base.draw(stream(seed, "base")), {}, n * (40 + 8 * m), has_communities=False
    )


@model(PONCELA_2008, version=VERSION, example="--n 1000 --m 5")
def evolutionary(
    n: Size,
    *,
    m: Links = 10,
    temptation: Temptation = GAME.temptation,
    selection: Selection = GAME.selection,
    additions: Additions = GAME.additions,
    rounds: Rounds = GAME.rounds,
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """Growth by attachment to high payoffs in a prisoner's dilemma.

    Nodes play the game with their neighbours, and copy those who do better. A newcomer
    links to `m` nodes in proportion to 1 − ε + ε × payoff. The time is quadratic in n.

    >>> evolutionary(100, m=2, seed=1)
    <Network (evolutionary): 100 nodes, 197 edges>
    """
    counts, game = link_counts(n, m), Game(temptation, selection, additions, rounds)
    game.check_size(n)

    def build(seed: int, threads: int) -> Network:
        from plantednet.models.base_graphs.growth import evolutionary_edges

        edges, cooperators = evolutionary_edges(counts(), game, stream(seed, "base"))
        return Network(n, edges, provenance={"achieved": {"cooperators": cooperators}})

    return Recipe(build, {}, n * (80 + 40 * m), has_communities=False)


def _bernoulli(count: int, probability: float, rng: np.random.Generator) -> Array:
    """Each number below `count` with the probability, by geometric skips."""
    parts, last = [np.empty(0, np.int64)], -1
    while probability > 0 and last < count:
        skips = rng.geometric(probability, int((count - last) * probability * 1.01) + 100)
        parts.append(last + np.cumsum(np.minimum(skips, count + 1)))
        last = int(parts[-1][-1])
    chosen = np.concatenate(parts)
    return chosen[chosen < count]


def _nth_pair(index: Array) -> tuple[Array, Array]:
    """In the order (0, 1), (0, 2), (1, 2), (0, 3), ..."""
    second = ((1 + np.sqrt(1 + 8.0 * index)) / 2).astype(np.int64)
    second -= second * (second - 1) // 2 > index
    return index - second * (second - 1) // 2, second


@model(GIRVAN_2002, version=VERSION, example="--mixing 0.25")
def girvan_newman(
    n: Size = 128,
    *,
    mixing: Mixing = 0.25,
    communities: Annotated[int, option("The number of equal groups.", ge=2)] = 4,
    mean_degree: Annotated[float, option("Each node's expected degree.", symbol="z", gt=0)] = 16.0,
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """The classic benchmark of equal groups with independent links.

    A node expects `mixing` × `mean_degree` links (z_out) to other groups. So degrees and
    mixing vary from network to network; `lfr` with given degrees and sizes fixes both.

    >>> [len(group) for group in girvan_newman(mixing=0.3, seed=1).communities]
    [32, 32, 32, 32]
    """
    size = n // communities
    if n % communities or size < 2:
        raise InfeasibleError(
            f"n={n} does not divide into {communities} equal groups of 2 or more.",
            {"n": max(2, size) * communities},
        )
    inside, outside = (1 - mixing) * mean_degree / (size - 1), mixing * mean_degree / (n - size)
    if max(inside, outside) > 1 + 1e-12:
        raise InfeasibleError(
            f"mean_degree={mean_degree:g} at mixing={mixing:g} needs more partners than groups of "
            f"{size} offer.",
            {"mean_degree": math.floor(100 * mean_degree / max(inside, outside)) / 100},
        )

    def build(seed: int, threads: int) -> Network:
        rng, pairs = stream(seed, "links"), math.comb(size, 2)
        group, pair = np.divmod(_bernoulli(communities * pairs, min(1, inside), rng), pairs)
        inner = np.column_stack(_nth_pair(pair)) + size * group[:, None]
        between = _bernoulli(math.comb(communities, 2) * size**2, min(1, outside), rng)
        groups, cell = np.divmod(between, size**2)
        outer = size * np.column_stack(_nth_pair(groups)) + np.column_stack(np.divmod(cell, size))
        nodes = rng.permutation(n).astype(np.int32)
        edges = key_pairs(np.sort(edge_keys(nodes[np.concatenate([inner, outer])], n)), n)
        labels = np.empty(n, np.int32)
        labels[nodes] = np.arange(n) // size
        achieved = {"external_links": len(outer) / max(1, len(edges)), "mixing_limit": 1 - size / n}
        return Network(n, edges, labels, provenance={"achieved": achieved})

    return Recipe(build, {}, n * (30 + 45 * mean_degree))
