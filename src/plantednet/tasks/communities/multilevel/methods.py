"""Louvain and Leiden as methods, each with igraph's as its reference."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from plantednet import references as papers
from plantednet.runtime.options import option
from plantednet.tasks.communities.igraph_methods import weight_attribute
from plantednet.tasks.communities.multilevel.building import Objective
from plantednet.tasks.communities.multilevel.engine import find_communities
from plantednet.tasks.method import Method, method

Resolution = Annotated[
    float, option("Higher values give more and smaller communities.", symbol="γ", ge=0)
]
Implementation = Annotated[
    Literal["plantednet", "igraph"],
    option("Whose code runs. The two agree statistically, and igraph's is slower."),
]


def _native(entry: Method) -> Method:
    return replace(entry, is_native=True)


@_native
@method(papers.BLONDEL_2008, uses=["weights"])
def louvain(
    graph: Any,
    *,
    seed: int,
    resolution: Resolution = 1.0,
    implementation: Implementation = "plantednet",
) -> Any:
    """Raises modularity by moving nodes, then merges each community into a node, and repeats."""
    if implementation == "igraph":
        return graph.community_multilevel(weight_attribute(graph), resolution=resolution)
    return find_communities(graph, seed, "modularity", resolution, refines=False)


@_native
@method(papers.TRAAG_2019, uses=["weights", "direction"])
def leiden(
    graph: Any,
    *,
    seed: int,
    resolution: Resolution = 1.0,
    iterations: Annotated[int, option("Passes over the whole network.", ge=1, le=10**6)] = 2,
    objective: Annotated[
        Objective,
        option(
            "What it raises. Under the constant Potts model, 'cpm', a community is denser than "
            "the resolution, so give one below the weight of an edge."
        ),
    ] = "modularity",
    implementation: Implementation = "plantednet",
) -> Any:
    """Louvain with a refinement that keeps communities connected."""
    if implementation == "igraph":
        return graph.community_leiden(
            objective, weight_attribute(graph), resolution=resolution, n_iterations=iterations
        )
    return find_communities(graph, seed, objective, resolution, refines=True, iterations=iterations)
