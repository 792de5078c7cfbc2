"""The hyperbolic models of Muscoloni and Cannistraci (2018)."""

from dataclasses import replace
from typing import Annotated, Any

from plantednet.models.definition import (
    Numbers,
    Real,
    Recipe,
    Seed,
    Size,
    Threads,
    Whole,
    model,
    option,
    refuse_unused,
)
from plantednet.models.hyperbolic.angles import attraction, mixtures
from plantednet.models.hyperbolic.calibration import AtMixing
from plantednet.models.hyperbolic.geometry import HOTTEST, Growth
from plantednet.models.hyperbolic.growing import Grower, given_angles, growing_recipe, unlabelled
from plantednet.models.hyperbolic.overlap import memberships
from plantednet.runtime.seeds import stream

VERSION = 3

Links = Annotated[Real, option("Links that each new node makes: half the mean degree.", ge=1)]
Temperature = Annotated[Real, option("T. Clustering is highest at 0.", ge=0, le=HOTTEST)]
Gamma = Annotated[Real, option("Exponent γ of the degree distribution.", ge=2)]
Angles = Annotated[Numbers, option("Each node's angle in radians, in place of drawn ones.")]
Sampler = Annotated[Any, option("fast, or the paper's implementation 1, 2 or 3.")]


@model(VERSION)
def pso(
    n: Size,
    *,
    m: Links = 4,
    temperature: Temperature = 0.1,
    gamma: Gamma = 3.0,
    angles: Angles = None,
    sampler: Sampler = "fast",
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """The popularity-similarity optimisation model, with uniform angles and no communities.

    Node t (N in all) appears at radius 2 ln t, and older nodes drift outwards. It links to `m` of
    them: the nearest at `temperature` T=0, and otherwise by the paper's equation (1). For T ≥ 1,
    where equation (2) has no value, the weights are exp(−h/2T) and all radii are multiplied by T.

    >>> pso(1000, m=4, temperature=0.3, seed=1)
    <Network (pso): 1000 nodes, 3990 edges>
    """
    given = given_angles(angles, n)

    def place(seed: int, threads: int) -> dict[str, Any]:
        if given is not None:
            return {"angles": given}
        return {"angles": mixtures.draw_angles(mixtures.uniform, n, seed, threads)}

    return unlabelled(
        growing_recipe(Growth(n, m, temperature, gamma), sampler, place, angles=given)
    )


@model(VERSION)
def npso(
    n: Size,
    *,
    m: Links = 4,
    communities: Annotated[
        Whole | None,
        option("C. By default 4, or the length of a list.", ge=1, le=mixtures.MAX_COMMUNITIES),
    ] = None,
    temperature: Annotated[
        Real | None, option("T, 0.1 by default. Clustering is highest at 0.", ge=0, le=HOTTEST)
    ] = None,
    mixing: Annotated[
        Real | None, option("In place of T: the share of links between communities.", ge=0, le=1)
    ] = None,
    overlap: Annotated[
        Real, option("The share of nodes that get a second community.", ge=0, le=1)
    ] = 0.0,
    gamma: Gamma = 3.0,
    mixture: Annotated[
        Any, option("gaussian (nPSO1), random-proportions (nPSO2) or gaussian-gamma (nPSO3).")
    ] = "gaussian",
    centres: Annotated[Numbers, option("μ in radians. Evenly spaced by default.")] = None,
    proportions: Annotated[Numbers, option("ρ: the communities' relative sizes.")] = None,
    spread: Annotated[Any, option("σ in radians, for all or for each. Default 2π/6C.")] = None,
    angles: Angles = None,
    sampler: Sampler = "fast",
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """The nonuniform PSO model: `pso`, with angles from a mixture that has a part per community.

    A node's community is the nearest of the `centres`. Besides a name, `mixture` may be a list of
    SciPy distributions, or a list of densities on equal bins of the circle. With `overlap`,
    `communities` has the overlaps, and `labels` stays the nearest centre.

    >>> net = npso(1000, m=10, communities=8, temperature=0.3, seed=1)
    >>> len(net.edges), len(net.communities)
    (9945, 8)
    """
    given = given_angles(angles, n)
    parts = mixtures.resolve(mixture, communities, centres, proportions, spread)
    if mixing is not None:
        refuse_unused("mixing", temperature=temperature)
    elif temperature is None:
        temperature = 0.1
    growth = Growth(n, m, temperature or 0.0, gamma)

    def place(seed: int, threads: int) -> dict[str, Any]:
        provenance: dict[str, Any] = {}
        placed = given
        if placed is None:
            draw, provenance["achieved"] = parts.realise(stream(seed, "mixture"))
            placed = mixtures.draw_angles(draw, n, seed, threads)
        if not parts.replayable:
            provenance["replay_with"] = {"angles": placed.tolist(), "mixture": "gaussian"}
        labels = mixtures.nearest_centre(placed, parts.centres, threads)
        rows = memberships(growth, placed, labels, overlap) if overlap else None
        return {"angles": placed, "labels": labels, "memberships": rows, "provenance": provenance}

    resolved = {"angles": given, "temperature": temperature, "overlap": overlap}
    recipe = growing_recipe(growth, sampler, place, **resolved, **parts.parameters)
    if mixing is not None:
        assert isinstance(recipe.build, Grower)
        recipe = replace(recipe, build=AtMixing(recipe.build, mixing), memory=4 * recipe.memory)
    return replace(recipe, overlapping=overlap > 0)


@model(VERSION)
def gpa(
    n: Size,
    *,
    m: Links = 4,
    temperature: Temperature = 0.0,
    gamma: Gamma = 3.0,
    attractiveness: Annotated[Real, option("Λ. Low values give clumps.", ge=0, le=1e12)] = 1.0,
    soft_labels: Annotated[bool, option("Label the nodes by their soft communities.")] = False,
    sampler: Sampler = "fast",
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """Geometric preferential attachment (Zuev and others, 2015), at any temperature.

    This is `pso`, except that newcomers prefer angles with many nodes near them. It plants no
    labels; see `soft_communities`. After 2000 nodes, the fast sampler gives node i a Poisson number
    of candidate angles with mean i, where the paper gives it exactly i.

    >>> gpa(500, m=3, attractiveness=0.1, seed=1).labels is None
    True
    """
    growth = Growth(n, m, temperature, gamma)

    def place(seed: int, threads: int) -> dict[str, Any]:
        literal_nodes = attraction.LITERAL_NODES if sampler == "fast" else n
        angles = attraction.draw_angles(n, growth.beta, attractiveness, seed, literal_nodes)
        return {
            "angles": angles,
            "labels": attraction.between_gaps(angles) if soft_labels else None,
        }

    recipe = growing_recipe(growth, sampler, place, soft_labels=soft_labels or None)
    return recipe if soft_labels else unlabelled(recipe)
