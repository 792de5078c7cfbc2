"""The methods of detection that igraph implements."""

from typing import TYPE_CHECKING, Annotated, TypeAlias

from plantednet import references as papers
from plantednet.runtime.options import option
from plantednet.tasks.method import method

if TYPE_CHECKING:
    import igraph

Graph: TypeAlias = "igraph.Graph"
Clustering: TypeAlias = "igraph.VertexClustering"
_MOST = 10**6


def weight_attribute(graph: Graph) -> str | None:
    return "weight" if graph.is_weighted() else None


@method(papers.ROSVALL_2008, papers.CSARDI_2006, graph="igraph", uses=["weights", "direction"])
def infomap(
    graph: Graph,
    *,
    trials: Annotated[int, option("Attempts, of which the best is kept.", ge=1, le=_MOST)] = 10,
) -> Clustering:
    """Shortens the description of a random walk."""
    return graph.community_infomap(weight_attribute(graph), trials=trials)


@method(papers.PONS_2005, papers.CSARDI_2006, graph="igraph", uses=["weights"])
def walktrap(
    graph: Graph,
    *,
    steps: Annotated[int, option("The length of the walks.", symbol="t", ge=1, le=_MOST)] = 4,
) -> Clustering:
    """Merges communities whose short random walks are alike, and cuts at the best modularity."""
    return graph.community_walktrap(weight_attribute(graph), steps).as_clustering()


@method(papers.CLAUSET_2004, papers.CSARDI_2006, graph="igraph", uses=["weights"])
def fast_greedy(graph: Graph) -> Clustering:
    """Merges the two communities that raise modularity most, and cuts at its peak."""
    return graph.community_fastgreedy(weight_attribute(graph)).as_clustering()


@method(papers.RAGHAVAN_2007, papers.CSARDI_2006, graph="igraph", uses=["weights", "direction"])
def label_propagation(graph: Graph) -> Clustering:
    """Gives each node its neighbours' commonest label, until none changes."""
    return graph.community_label_propagation(weight_attribute(graph))
