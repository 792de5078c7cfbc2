"""How modular a network is, whatever was planted."""

from plantednet.core.convert.graphs import bare_igraph
from plantednet.core.igraph_calls import seeded_igraph, shielded
from plantednet.core.network import Network
from plantednet.measures.context import MeasureContext
from plantednet.runtime.seeds import derive_seed

_RUNS = 10
_MOST_PASSES = 10


def modularity_seconds(context: MeasureContext) -> float:
    return 4e-6 * len(context.edges) * (context.repeats or _RUNS)


def modularity(context: MeasureContext) -> float:
    """The best that Louvain finds once, or Leiden in any of its runs."""
    context.require_edges()
    visits = (context.n + len(context.edges)) * (context.repeats or _RUNS)
    return shielded(lambda: _best_modularity(context), visits)


def _best_modularity(context: MeasureContext) -> float:
    graph = bare_igraph(Network(context.n, context.edges))
    with seeded_igraph(derive_seed(context.seed, "modularity")):
        best = graph.community_multilevel().modularity
        for _ in range(context.repeats or _RUNS):
            found, value = None, -1.0
            for _ in range(_MOST_PASSES):
                found = graph.community_leiden("modularity", initial_membership=found).membership
                before, value = value, graph.modularity(found)
                if value <= before + 1e-9:
                    break
            best = max(best, value)
    return float(best)
