"""LFR on a base network (Orman and Labatut, 2010)."""

from dataclasses import replace
from typing import Annotated, Any

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.models.base_graphs import bases
from plantednet.models.definition import (
    Numbers,
    Real,
    Recipe,
    Seed,
    Threads,
    Whole,
    model,
    option,
    refuse_unused,
    whole_numbers,
)
from plantednet.models.lfr.request import Request
from plantednet.runtime.machine import MAX_NODES, require_memory
from plantednet.runtime.seeds import stream

VERSION = 3
_REHEARSAL_EFFORT = 0.25

OptionalSize = Annotated[
    Whole | None, option("Number of nodes, unless other options fix it.", ge=2, le=MAX_NODES)
]
Mixing = Annotated[
    Real, option("μ: the share of a node's links that leave its community.", ge=0, le=1)
]
MeanDegree = Annotated[Real | None, option("20 by default, if that fits.", ge=1)]
MaxDegree = Annotated[Whole | None, option("By default 3 × mean_degree, if that fits.", ge=1)]
Gamma = Annotated[Real | None, option("Exponent γ of the degrees. 3 by default.", ge=0, le=20)]
Degrees = Annotated[Numbers, option("Each node's degree, in place of a power law.")]
Bound = Annotated[Whole | None, option("By default it follows the degrees.", ge=1)]


def size_of(n: int | None) -> int:
    if n is None:
        raise InputError("n is required.")
    require_memory(200.0 * n, f"A network with n={n}", "Ask for fewer nodes.")
    return n


@model(VERSION)
def lfr(
    n: OptionalSize = None,
    *,
    mixing: Mixing = 0.3,
    base: Annotated[Any, option("cm, ba, ev, or a network to rewire.")] = "cm",
    mean_degree: MeanDegree = None,
    max_degree: MaxDegree = None,
    gamma: Gamma = None,
    degrees: Degrees = None,
    m: Annotated[
        Whole | None, option("Links of each new node, for ba and ev. Default 10.", ge=1)
    ] = None,
    size_exponent: Annotated[
        Real | None, option("β of the sizes. 2 by default.", ge=0, le=20)
    ] = None,
    min_community: Bound = None,
    max_community: Bound = None,
    community_sizes: Annotated[Numbers, option("The sizes, in place of a power law.")] = None,
    hub_community: Annotated[
        bool, option("Let hubs that max_community cannot hold share one larger community.")
    ] = False,
    overlapping_nodes: Annotated[Whole, option("Nodes in several communities.", ge=0)] = 0,
    memberships: Annotated[
        Whole | None, option("Communities of each such node. Default 2.", ge=2, le=100)
    ] = None,
    weight_mixing: Annotated[
        Real | None, option("μ_w: as mixing, for strength. Gives weights.", ge=0, le=1)
    ] = None,
    weight_exponent: Annotated[
        Real | None, option("Strength is degree to this power. Default 1.5.", ge=0, le=10)
    ] = None,
    directed: Annotated[bool, option("Make arcs. The degree options are for in-degrees.")] = False,
    seed: Seed = None,
    threads: Threads = None,
) -> Recipe:
    """LFR: take a base network, draw communities, and rewire to the `mixing` μ.

    Every node keeps its base degree, and has a share μ of its links outside its community, up to
    rounding. Base links stay where that allows. A request that cannot be met is refused.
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
    name = base if isinstance(base, str) and base in bases.BASES else None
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

    source: bases.Base | bases.Degrees
    if name == "cm":
        refuse_unused("base='cm'", m=m)
        if degrees is not None:
            refuse_unused("degrees", mean_degree=mean_degree, max_degree=max_degree, gamma=gamma)
            source = bases.given_degrees(n, degrees, directed)
        else:
            asked = request_for(size_of(n))
            room = asked.room_for_default_degrees if mean_degree is None else asked.largest_degree
            source = bases.power_law_degrees(size_of(n), mean_degree, max_degree, gamma, room)
        request_for(source.n).check_degree(source.top)
    else:
        refuse_unused("a base other than cm", max_degree=max_degree, gamma=gamma, degrees=degrees)
        if name:
            source = bases.growing_base(name, size_of(n), m, mean_degree)
        else:
            refuse_unused("your own base", m=m, mean_degree=mean_degree)
            source = bases.given_base(base, n)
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
    memory = 200 * request.places + source.n * source.mean_degree * per_link
    return Recipe(
        build,
        resolved | source.parameters,
        memory,
        overlapping=overlapping_nodes > 0,
        rehearse=lambda seed: build(seed, 1, _REHEARSAL_EFFORT),
        extra_work=source.extra_work,
    )


def _planted(
    source: bases.Base | bases.Degrees, request: Request, seed: int, effort: float
) -> Network:
    from plantednet.models.lfr.planting import plant

    rng = stream(seed, "planting")
    if isinstance(source, bases.Degrees):  # CM's links are random, so none is worth keeping.
        return plant(request, source.draw(stream(seed, "base")), None, rng, effort)
    base = source.draw(stream(seed, "base"))
    degrees = base.degrees
    request.check_degree(int(degrees.max(initial=0)), varies=source.varies)
    network = plant(request, degrees, base.edges, rng, effort)
    if extra := source.replay_with():
        network.provenance["replay_with"] = extra
    return replace(network, names=base.names)
