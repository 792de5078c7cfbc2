"""Community detection, by igraph."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import ConfigDict, Field, ValidationError, validate_call

from plantednet.core.convert.any_graph import as_network
from plantednet.core.convert.graphs import bare_igraph
from plantednet.core.igraph_calls import seeded_igraph, shielded
from plantednet.core.network import Network
from plantednet.errors import InputError, invalid, log, look_up, unknown
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import resolve_threads
from plantednet.runtime.seeds import resolve_seed
from plantednet.tasks.communities.node_order import in_order_of

# From an igraph graph and the name of its weights, if any, to igraph's clustering.
Cluster = Callable[[Any, str | None], Any]
Resolution = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1, le=10**6)]


def _louvain(resolution: Resolution = 1.0) -> Cluster:
    return lambda graph, weights: graph.community_multilevel(weights, resolution=resolution)


def _leiden(resolution: Resolution = 1.0, iterations: Count = 2) -> Cluster:
    # igraph's default objective leaves every node alone.
    return lambda graph, weights: graph.community_leiden(
        "modularity", weights, resolution=resolution, n_iterations=iterations
    )


def _infomap(trials: Count = 10) -> Cluster:
    return lambda graph, weights: graph.community_infomap(weights, trials=trials)


def _walktrap(steps: Count = 4) -> Cluster:
    return lambda graph, weights: graph.community_walktrap(weights, steps).as_clustering()


def _fast_greedy() -> Cluster:
    return lambda graph, weights: graph.community_fastgreedy(weights).as_clustering()


def _label_propagation() -> Cluster:
    return lambda graph, weights: graph.community_label_propagation(weights)


@dataclass(frozen=True)
class Method:
    configure: Callable[..., Cluster]
    uses_direction: bool = False


METHODS = {
    "louvain": Method(_louvain),
    "leiden": Method(_leiden, uses_direction=True),
    "infomap": Method(_infomap, uses_direction=True),
    "walktrap": Method(_walktrap),
    "fast_greedy": Method(_fast_greedy),
    "label_propagation": Method(_label_propagation, uses_direction=True),
}


@functools.cache
def _validated(configure: Callable[..., Cluster]) -> Callable[..., Cluster]:
    return validate_call(config=ConfigDict(allow_inf_nan=False))(configure)


def configured(method: str, options: dict[str, Any]) -> Cluster:
    configure = look_up("method", method, METHODS).configure
    known = inspect.signature(configure).parameters
    for name in options.keys() - known.keys():
        raise unknown(f"{method} option", name, known)
    try:
        return _validated(configure)(**options)
    except ValidationError as error:
        raise invalid(error) from None


def _passes(method: str, options: dict[str, Any]) -> float:
    """The method's count of iterations, trials or steps."""
    parameters = inspect.signature(METHODS[method].configure).parameters.values()
    counts = (options.get(p.name, p.default) for p in parameters if p.annotation == Count)
    return max(map(float, counts), default=1)


def prepare(
    network: Network, method: str, options: dict[str, Any]
) -> tuple[Callable[[int], Array], list[str]]:
    """Convert now, so that the method alone can be timed. Also says what the method ignores."""
    cluster, ignored = configured(method, options), []
    if network.directed and not METHODS[method].uses_direction:
        network, ignored = network.undirected(), ["direction"]
    if network.weights is not None and (network.weights <= 0).any():
        raise InputError(
            f"{method} needs positive weights, and one is {network.weights.min():g}. "
            "To do without them, pass weighted=False (--unweighted)."
        )
    graph = bare_igraph(network)

    def run(seed: int) -> Array:
        if len(network.edges) == 0:
            return np.arange(network.n)
        with seeded_igraph(seed):
            return np.array(
                cluster(graph, None if network.weights is None else "weight").membership
            )

    return run, ignored


def detect(
    net: Any,
    method: str = "louvain",
    *,
    seed: int | None = None,
    threads: int | None = None,
    weighted: bool = True,
    **options: Any,
) -> Array:
    """Each node's community, as an integer array in the graph's own order of nodes.

    The array knows its nodes' names, and so do its copies, so that `score` joins it by node.
    The options are `resolution` (louvain, leiden), `iterations` (leiden), `trials` (infomap) and
    `steps` (walktrap). igraph runs on one thread, whatever `threads` is.

    >>> import plantednet as pn
    >>> triangles = pn.Network.from_edges([(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)])
    >>> detect(triangles, "louvain", seed=1).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    resolve_threads(threads)
    network = as_network(net)
    network = network if weighted else replace(network, weights=None)
    configured(method, options)
    number = resolve_seed(seed)

    def find() -> tuple[Array, list[str]]:
        run, ignored = prepare(network, method, options)
        return run(number), ignored

    labels, ignored = shielded(find, (network.n + len(network.edges)) * _passes(method, options))
    if ignored:
        log.warning(f"{method} ignores the network's {' and '.join(ignored)}.")
    return in_order_of(network.names, labels)
