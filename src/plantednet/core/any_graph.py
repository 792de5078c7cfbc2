"""Whatever may stand where a network is expected."""

from plantednet.core.network import GraphLike, Network


def as_network(graph: GraphLike, labels: str | None = None) -> Network:
    return Network.from_graph(graph, labels=labels)
