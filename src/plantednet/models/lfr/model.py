"""LFR on a base network (Orman and Labatut, 2010)."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from plantednet.core.network import GraphLike, Network
from plantednet.errors import InputError
from plantednet.models.base_graphs.bases import BASES, Base, growing_base
from plantednet.models.base_graphs.degrees import DegreeSequence, given_degrees, power_law_degrees
from plantednet.models.checks import refuse_unused, required_size, whole_numbers
from plantednet.models.definition import Recipe, model
from plantednet.models.lfr.given_base import given_base
from plantednet.models.lfr.request import Request
from plantednet.models.shared_options import (
    DegreeExponent,
    Degrees,
    Integers,
    MaxDegree,
    MeanDegree,
    Mixing,
    OptionalSize,
    list_option,
)
from plantednet.references import LANCICHINETTI_2008, LANCICHINETTI_2009, ORMAN_2010
from plantednet.runtime.files import PathLike
from plantednet.runtime.options import Seed, Threads, option
from plantednet.runtime.seeds import stream

_TRIAL_EFFORT = 0.25

BaseNetwork = Annotated[
    Literal["cm", "ba", "ev"] | PathLike | GraphLike | dict[str, Any],
    option(
        "The network to rewire, which fixes the degrees: the configuration model (cm), "
        "Barabási–Albert (ba), evolutionary attachment (ev), your own network or its file, or a "
        "table with a model's name and options.",
        checked=False,
        shown_as="'cm', 'ba', 'ev', a graph, a path or a dict",
    ),
]
Links = Annotated[
    int | None,
    option("The links that each new node makes, with base ba or ev: 10 by default.", ge=1),
]
SizeExponent = Annotated[
    float | None,
    option(
        "The exponent of the community sizes' power law: 2 by default.", symbol="β", ge=0, le=20
    ),
]
MinCommunity = Annotated[
    int | None,
    option("The smallest community size. By default it follows the degrees.", symbol="s_min", ge=1),
]
MaxCommunity = Annotated[
    int | None,
    option("The largest community size. By default it follows the degrees.", symbol="s_max", ge=1),
]
CommunitySizes = Annotated[
    Integers | None, list_option("Each community's size, in place of a power law.", "int")
]
HubCommunity = Annotated[
    bool, option("Let the hubs that max_community cannot hold share one larger community.")
]
OverlappingNodes = Annotated[
    int, option("The number of nodes that are in several communities.", ge=0)
]
Memberships = Annotated[
    int | None,
    option("The communities of each overlapping node: 2 by default.", symbol="ν", ge=2, le=100),
]
WeightMixing = Annotated[
    float | None,
    option(
        "The share of a node's strength that leaves its community. Giving it or weight_exponent "
        "makes the network weighted, and it is then equal to mixing by default.",
        symbol="μ_w",
        ge=0,
        le=1,
    ),
]
WeightExponent = Annotated[
    float | None,
    option(
        "A node's strength is its degree to this power: 1.5 by default in a weighted network.",
        symbol="β (2009)",
        ge=0,
        le=10,
    ),
]
Directed = Annotated[
    bool, option("Make directed links, with base cm. The degree options are then for in-degrees.")
]


@model(
    LANCICHINETTI_2008,
    LANCICHINETTI_2009,
    ORMAN_2010,
    version=3,
    example="--n 5000 --mixing 0.3 --base ba --m 15",
)
def lfr(
    n: OptionalSize = None,
    *,
    mixing: Mixing = 0.3,
    base: BaseNetwork = "cm",
    mean_degree: MeanDegree = None,
    max_degree: MaxDegree = None,
    gamma: DegreeExponent = None,
    degrees: Degrees = None,
    m: Links = None,
    size_exponent: SizeExponent = None,
    min_community: MinCommunity = None,
    max_community: MaxCommunity = None,
    community_sizes: CommunitySizes = None,
    hub_community: HubCommunity = False,
    overlapping_nodes: OverlappingNodes = 0,
    memberships: Memberships = None,
    weight_mixing: WeightMixing = None,
    weight_exponent: WeightExponent = None,
    directed: Directed = False,
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """LFR communities on a CM, BA, EV or given base network.

    It takes a base network, draws communities, and rewires to the `mixing` μ. Every node keeps its
    base degree, and has a share μ of its links outside its community, up to rounding. Base links
    stay where that allows. A request that cannot be met is refused.
    With overlap there are no `labels`; use `communities`, or pass the network to `score`.

    >>> net = lfr(1000, mixing=0.4, mean_degree=20, max_degree=50, seed=1)
    >>> len(net.edges), round(net.provenance["achieved"]["mixing"], 2)
    (10000, 0.4)
    """
    sizes = None
    if community_sizes is not None:
        sizes = whole_numbers("community_sizes", community_sizes, low=1)
        bounds = {"min_community": min_community, "max_community": max_community}
        refuse_unused(
            "community_sizes",
            size_exponent=size_exponent,
            hub_community=hub_community or None,
            **bounds,
        )
    elif size_exponent is None:
        size_exponent = 2.0
    name = base if isinstance(base, str) and base in BASES else None
    if name and n is None and degrees is None and sizes is not None:
        n = max(2, int(sizes.sum()) - overlapping_nodes * ((memberships or 2) - 1))
    # It may be given without effect, in a sweep over overlapping_nodes that includes 0.
    memberships = (memberships or 2) if overlapping_nodes else None
    if weight_mixing is not None or weight_exponent is not None:
        weight_mixing = mixing if weight_mixing is None else weight_mixing
        weight_exponent = 1.5 if weight_exponent is None else weight_exponent
    if directed and name != "cm":
        raise InputError("directed needs base='cm', as the other bases have no in-degrees.")

    def request_for(n: int) -> Request:
        request = Request(
            n,
            mixing,
            size_exponent or 0,
            min_community,
            max_community,
            sizes,
            hub_community,
            overlapping_nodes,
            memberships or 1,
            directed,
        )
        request.check()
        return request

    source: Base | DegreeSequence
    if name == "cm":
        refuse_unused("base='cm'", m=m)
        if degrees is not None:
            refuse_unused("degrees", mean_degree=mean_degree, max_degree=max_degree, gamma=gamma)
            source = given_degrees(n, degrees, directed)
        else:
            asked = request_for(required_size(n))
            room = asked.room_for_default_degrees if mean_degree is None else asked.largest_degree
            source = power_law_degrees(required_size(n), mean_degree, max_degree, gamma, room)
        request_for(source.n).check_degree(source.top)
    else:
        refuse_unused("a base other than cm", max_degree=max_degree, gamma=gamma, degrees=degrees)
        if name:
            source = growing_base(name, required_size(n), m, mean_degree)
        else:
            refuse_unused("your own base", m=m, mean_degree=mean_degree)
            source = given_base(base, n)
    request = request_for(source.n)

    def build(seed: int, threads: int, effort: float = 1.0) -> Network:
        network = _planted(source, request, seed, effort)
        if weight_mixing is None or weight_exponent is None:
            return network
        from plantednet.models.lfr.weights import weighted

        return weighted(network, weight_mixing, weight_exponent)

    resolved = {"n": source.n, "size_exponent": size_exponent, "community_sizes": sizes}
    resolved |= {"hub_community": hub_community or None, "directed": directed or None}
    resolved |= {"overlapping_nodes": overlapping_nodes, "memberships": memberships}
    resolved |= {"weight_mixing": weight_mixing, "weight_exponent": weight_exponent}
    per_link = 25 * (1 + directed) * (1 if weight_mixing is None else 2)
    memory = 200 * request.slots + source.n * source.mean_degree * per_link
    return Recipe(
        build,
        resolved | source.parameters,
        memory,
        overlapping=overlapping_nodes > 0,
        trial_run=lambda seed: build(seed, 1, _TRIAL_EFFORT),
        extra_work=source.extra_work,
    )


def _planted(source: Base | DegreeSequence, request: Request, seed: int, effort: float) -> Network:
    from plantednet.models.lfr.planting import plant

    rng = stream(seed, "planting")
    if isinstance(source, DegreeSequence):  # CM's links are random, so none is worth keeping.
        return plant(request, source.draw(stream(seed, "base")), None, rng, effort)
    base = source.draw(stream(seed, "base"))
    degrees = base.degrees
    request.check_degree(int(degrees.max(initial=0)), varies=source.varies)
    network = plant(request, degrees, base.edges, rng, effort)
    if extra := source.replay_with():
        network.provenance["replay_with"] = extra
    return replace(network, names=base.names)
