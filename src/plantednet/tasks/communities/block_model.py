"""Inference of a stochastic block model, by graph-tool."""

from typing import Annotated

import numpy as np

from plantednet import references as papers
from plantednet.core.communities import group_codes
from plantednet.core.network import Network
from plantednet.runtime.arrays import Array
from plantednet.runtime.options import option
from plantednet.runtime.seeds import stream
from plantednet.tasks.library import Library
from plantednet.tasks.method import method, needing, slow

GRAPH_TOOL = Library(
    "graph-tool",
    "graph_tool.all",
    "pip does not have it. Run `conda create -n gt -c conda-forge graph-tool pip`, and install "
    "plantednet in that environment.",
)


@slow
@needing(GRAPH_TOOL)
@method(papers.PEIXOTO_2014, papers.GRAPH_TOOL_2014, uses=["direction"], by_default=False)
def sbm(
    network: Network,
    seed: int,
    *,
    degree_corrected: Annotated[bool, option("Whether a block's degrees may vary freely.")] = True,
) -> Array:
    """Finds the stochastic block model with the shortest description. It needs graph-tool."""
    graph_tool = GRAPH_TOOL.load("sbm")
    graph = graph_tool.Graph(network.n, directed=network.directed)
    graph.add_edge_list(network.edges)
    # It draws from NumPy's global generator too, and takes a seed of 0 to mean none.
    own_seed = int(stream(seed, "sbm").integers(1, 2**31))
    graph_tool.seed_rng(own_seed)
    np.random.seed(own_seed)
    with graph_tool.openmp_context(nthreads=1):  # Several threads would race for the draws.
        state = graph_tool.minimize_blockmodel_dl(graph, state_args={"deg_corr": degree_corrected})
    return group_codes(np.array(state.get_blocks().a, np.int64))
