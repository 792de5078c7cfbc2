"""A network's fields without its methods. The converters work on these, and `Network` on them."""

from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from plantednet.runtime.arrays import Array
from plantednet.runtime.options import option


@dataclass(frozen=True, eq=False, repr=False)
class NetworkFields:
    n: Annotated[int, option("The number of nodes, which are numbered from 0.")]
    edges: Annotated[
        Array,
        option(
            "An (E, 2) array of int32. An undirected edge is listed once, and a directed one as "
            "source, target."
        ),
    ]
    labels: Annotated[
        Array | None, option("Each node's community. It is a masked array if some nodes have none.")
    ] = None
    angles: Annotated[
        Array | None, option("Each node's angle in the hyperbolic disk, θ, in radians.")
    ] = None
    radii: Annotated[
        Array | None, option("Each node's distance from the centre of the disk, r.")
    ] = None
    names: Annotated[Array | None, option("The ids that a file or a graph object used.")] = None
    weights: Annotated[Array | None, option("Each edge's weight, in the order of `edges`.")] = None
    directed: Annotated[bool, option("Whether the edges have a direction.")] = False
    memberships: Annotated[
        Array | None, option("Rows of (node, community), where communities overlap.")
    ] = None
    label_names: Annotated[
        Array | None,
        option("What each label stands for, where the source's labels were not whole numbers."),
    ] = None
    provenance: Annotated[
        dict[str, Any],
        option("Where the network came from: a model with its parameters and seed, or a file."),
    ] = field(default_factory=dict)
    node_data: Annotated[
        dict[str, Array],
        option(
            "Further named arrays of numbers, booleans or text, each of shape (n,) or (n, d). "
            "Network folders and igraph and networkx graphs keep them."
        ),
    ] = field(default_factory=dict)


AnyNetwork = TypeVar("AnyNetwork", bound=NetworkFields)
