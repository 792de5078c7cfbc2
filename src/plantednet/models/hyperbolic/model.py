"""The hyperbolic models of Muscoloni and Cannistraci (2018)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from plantednet.models.checks import refuse_unused
from plantednet.models.definition import Recipe, model
from plantednet.models.hyperbolic.angles import attraction, mixtures
from plantednet.models.hyperbolic.calibration import AtMixing
from plantednet.models.hyperbolic.geometry import HOTTEST, Growth
from plantednet.models.hyperbolic.grower import Grower, given_angles, growing_recipe, unlabelled
from plantednet.models.hyperbolic.overlap import memberships
from plantednet.models.shared_options import Floats, Size, list_option
from plantednet.references import MUSCOLONI_2018, PAPADOPOULOS_2012, ZUEV_2015
from plantednet.runtime.options import Seed, Threads, option
from plantednet.runtime.seeds import stream

VERSION = 3

Links = Annotated[
    float, option("The links that each new node makes: half the mean degree.", symbol="m", ge=1)
]
Temperature = Annotated[
    float,
    option(
        "The randomness of the links. Clustering is highest at 0.", symbol="T", ge=0, le=HOTTEST
    ),
]
Gamma = Annotated[float, option("The exponent of the degrees' power law.", symbol="γ", ge=2)]
Angles = Annotated[
    Floats | None, list_option("Each node's angle in radians, in place of drawn ones.", symbol="θ")
]
Sampler = Annotated[
    Literal["fast", 1, 2, 3, "implementation-1", "implementation-2", "implementation-3"],
    option(
        "How links are drawn: by the fast sampler, or by the 2018 paper's implementation 1, 2 or "
        "3, which take quadratic time. All have the same distribution.",
        checked=False,
        shown_as="'fast', 1, 2 or 3",
    ),
]
Communities = Annotated[
    int | None,
    option(
        "The number of communities: 4 by default, or the length of a list that describes them.",
        symbol="C",
        ge=1,
        le=mixtures.MAX_COMMUNITIES,
    ),
]
OptionalTemperature = Annotated[
    float | None,
    option(
        "The randomness of the links: 0.1 by default. Clustering is highest at 0.",
        symbol="T",
        ge=0,
        le=HOTTEST,
    ),
]
TargetMixing = Annotated[
    float | None,
    option(
        "In place of temperature: the mean share of a node's links that leave its community.",
        ge=0,
        le=1,
    ),
]
Overlap = Annotated[float, option("The share of nodes that get a second community.", ge=0, le=1)]
Mixture = Annotated[
    Literal["gaussian", "random-proportions", "gaussian-gamma"] | Sequence[object] | Floats,
    option(
        "The distribution of the angles: gaussian (nPSO1), random-proportions (nPSO2), "
        "gaussian-gamma (nPSO3), a list with a SciPy distribution for each community, or a list "
        "of densities on equal bins of the circle, which needs centres.",
        depth=1,
        shown_as="str or list",
    ),
]
Centres = Annotated[
    Floats | None,
    list_option("The communities' angles in radians, evenly spaced by default.", symbol="μ"),
]
Proportions = Annotated[
    Floats | None, list_option("The communities' relative sizes, equal by default.", symbol="ρ")
]
Spread = Annotated[
    float | Floats | None,
    option(
        "The standard deviation of the angles in radians, for all communities or for each: 2π/6C "
        "by default.",
        symbol="σ",
        checked=False,
        shown_as="float, list of float or None",
    ),
]
Attractiveness = Annotated[
    float,
    option(
        "The initial attractiveness of an angle with no nodes near it. Low values give clumps.",
        symbol="Λ",
        ge=0,
        le=1e12,
    ),
]


@model(
    PAPADOPOULOS_2012,
    MUSCOLONI_2018,
    version=VERSION,
    example="--n 1000 --m 10",
    has_coordinates=True,
    streams=True,
)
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
    """A hyperbolic network with uniform angles and no communities.

    In the popularity-similarity optimisation model, node t appears at radius 2 ln t, and older
    nodes drift outwards. It links to `m` of them: the nearest at `temperature` T=0, and otherwise
    by equation (1) of the 2018 paper. For T ≥ 1, where equation (2) has no value, the weights are
    exp(−h/2T) and all radii are multiplied by T.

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


@model(
    MUSCOLONI_2018,
    version=VERSION + 1,
    example="--n 1000 --m 10 --communities 8 --temperature 0.3",
    has_coordinates=True,
    streams=True,
)
def npso(
    n: Size,
    *,
    m: Links = 4,
    communities: Communities = None,
    temperature: OptionalTemperature = None,
    mixing: TargetMixing = None,
    overlap: Overlap = 0.0,
    gamma: Gamma = 3.0,
    mixture: Mixture = "gaussian",
    centres: Centres = None,
    proportions: Proportions = None,
    spread: Spread = None,
    angles: Angles = None,
    sampler: Sampler = "fast",
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """A hyperbolic network with planted communities.

    The nonuniform PSO model is `pso` with angles from a mixture that has a component for each
    community. A node's community is the nearest of the `centres`. With `overlap`, the network's
    `communities` have the overlaps, and its `labels` stay the nearest centres.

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


@model(
    ZUEV_2015,
    MUSCOLONI_2018,
    version=VERSION,
    example="--n 1000 --attractiveness 0.1",
    has_coordinates=True,
    streams=True,
)
def gpa(
    n: Size,
    *,
    m: Links = 4,
    temperature: Temperature = 0.0,
    gamma: Gamma = 3.0,
    attractiveness: Attractiveness = 1.0,
    soft_labels: Annotated[bool, option("Label the nodes by their soft communities.")] = False,
    sampler: Sampler = "fast",
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """A hyperbolic network whose crowded angles attract newcomers.

    Geometric preferential attachment is `pso`, except that newcomers prefer angles with many nodes
    near them. It plants no labels; see `soft_communities`. After 2000 nodes, the fast sampler gives
    node i a Poisson number of candidate angles with mean i, where the paper gives it exactly i.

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
