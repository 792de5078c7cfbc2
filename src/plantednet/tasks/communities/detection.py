"""Community detection outside an experiment."""

import math
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from plantednet.core.any_graph import as_network
from plantednet.core.igraph_calls import shielded
from plantednet.core.network import NetworkArgument
from plantednet.errors import log
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import resolve_threads
from plantednet.runtime.options import Options, Seed, Threads, document, option
from plantednet.runtime.seeds import resolve_seed
from plantednet.tasks.communities.grouping import as_found, membership_rows
from plantednet.tasks.communities.methods import METHODS
from plantednet.tasks.communities.node_order import in_order_of
from plantednet.tasks.method import options_of, papers_of


def detect(
    net: NetworkArgument,
    method: Annotated[
        str, option(f"One of {', '.join(METHODS.built_in)}, or a plug-in's name.")
    ] = "louvain",
    *,
    seed: Seed = None,
    threads: Threads = None,
    weighted: Annotated[bool, option("False ignores the weights.")] = True,
    **options: Annotated[object, option("The method's own, as follows.")],
) -> Array | list[set[Any]]:
    """Each node's community, as an integer array in the graph's own order of nodes.

    The array knows its nodes' names, and so do its copies, so that `score` joins it by node.
    `slpa` gives a list of sets of nodes instead, as does a plug-in whose communities overlap.
    The built-in methods run on one thread, whatever `threads` is.

    >>> import plantednet as pn
    >>> triangles = pn.Network.from_edges([(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)])
    >>> detect(triangles, "louvain", seed=1).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    resolve_threads(threads)
    network, entry, number = as_network(net), METHODS[method], resolve_seed(seed)
    network = network if weighted else replace(network, weights=None)
    values = entry.options.defaults | entry.options.check(options)
    entry.require_library()

    def find() -> Array:
        return membership_rows(entry.prepare(network, options)(number), network.n)

    if len(network.edges) == 0:
        rows = np.column_stack([np.arange(network.n)] * 2)
    elif entry.is_slow:
        entry.require_fit(network.n, network.angles is not None)
        rows = shielded(find, math.inf)
    elif entry.form(values) == "igraph":  # Its whole-number options count passes over the network.
        passes = max((value for value in values.values() if isinstance(value, int)), default=1)
        rows = shielded(find, (network.n + len(network.edges)) * passes)
    else:
        rows = find()
    if ignored := entry.ignores(network):
        log.warning(f"{method} ignores the network's {' and '.join(ignored)}.")
    labels = as_found(rows, network, as_sets=entry.finds_covers)
    if isinstance(labels, list) or np.ma.is_masked(labels):
        return labels
    return in_order_of(network.names, labels)


_options = Options(detect)
_options.update(options_of(METHODS.built_in.values()))
document(detect, _options, papers_of(METHODS.built_in.values()))
