"""The methods of detection that igraph implements."""

from typing import TYPE_CHECKING, Annotated, TypeAlias

from plantednet import references as papers
from plantednet.runtime.options import option
from plantednet.tasks.method import method

if TYPE_CHECKING:
    import igraph

Graph: TypeAlias = "igraph.Graph"
Clustering: TypeAlias = "igraph.VertexClustering"
Resolution = Annotated[
    float, option("Higher values give more and smaller communities.", symbol="γ", ge=0)
]
_MOST = 10**6


def _weights(graph: Graph) -> str | None:
    return "weight" if graph.is_weighted() else None


@method(papers.BLONDEL_2008, papers.CSARDI_2006, graph="igraph", uses=["weights"])
def louvain(graph: Graph, *, resolution: Resolution = 1.0) -> Clustering:
    """Raises modularity by moving nodes, then merges each community into a node, and repeats."""
    return graph.community_multilevel(_weights(graph), resolution=resolution)


@method(papers.TRAAG_2019, papers.CSARDI_2006, graph="igraph", uses=["weights", "direction"])
def leiden(
    graph: Graph,
    *,
    resolution: Resolution = 1.0,
    iterations: Annotated[int, option("Passes over the whole network.", ge=1, le=_MOST)] = 2,
) -> Clustering:
    """Louvain with a refinement that keeps communities connected. It raises modularity."""
    # igraph's default objective leaves every node alone.
    return graph.community_leiden(
        "modularity", _weights(graph), resolution=resolution, n_iterations=iterations
    )


@method(papers.ROSVALL_2008, papers.CSARDI_2006, graph="igraph", uses=["weights", "direction"])
def infomap(
    graph: Graph,
    *,
    trials: Annotated[int, option("Attempts, of which the best is kept.", ge=1, le=_MOST)] = 10,
) -> Clustering:
    """Shortens the description of a random walk."""
    return graph.community_infomap(_weights(graph), trials=trials)


@method(papers.PONS_2005, papers.CSARDI_2006, graph="igraph", uses=["weights"])
def walktrap(
    graph: Graph,
    *,
    steps: Annotated[int, option("The length of the walks.", symbol="t", ge=1, le=_MOST)] = 4,
) -> Clustering:
    """Merges communities whose short random walks are alike, and cuts at the best modularity."""
    return graph.community_walktrap(_weights(graph), steps).as_clustering()


@method(papers.CLAUSET_2004, papers.CSARDI_2006, graph="igraph", uses=["weights"])
def fast_greedy(graph: Graph) -> Clustering:
    """Merges the two communities that raise modularity most, and cuts at its peak."""
    return graph.community_fastgreedy(_weights(graph)).as_clustering()


@method(papers.RAGHAVAN_2007, papers.CSARDI_2006, graph="igraph", uses=["weights", "direction"])
def label_propagation(graph: Graph) -> Clustering:
    """Gives each node its neighbours' commonest label, until none changes."""
    return graph.community_label_propagation(_weights(graph))
