"""Measures of the planted communities."""

from dataclasses import replace

import numpy as np

from plantednet.core.communities import group_codes, leaves_community, outside_shares
from plantednet.core.network import Network
from plantednet.measures.context import MeasureContext, UndefinedError


def _between_labelled(network: Network) -> Network:
    """Without the edges at nodes that have no community."""
    rows = network.membership_rows()
    if rows is None:
        raise UndefinedError("the network has no labels")
    known = np.bincount(rows[:, 0], minlength=network.n) > 0
    edges = network.edges if known.all() else network.edges[known[network.edges].all(axis=1)]
    if len(edges) == 0:
        raise UndefinedError("no edge joins two labelled nodes")
    return replace(network, edges=edges, weights=None)


def mixing(context: MeasureContext) -> float:
    """The mean, over nodes with links, of the share of a node's links that leave its communities.

    Opposite arcs count as two links, as they do for directed LFR.
    """
    network = _between_labelled(context.network)
    return float(outside_shares(network.edges, leaves_community(network)).mean())


def planted_modularity(context: MeasureContext) -> float:
    network = _between_labelled(context.network).undirected()
    if network.labels is None or network.memberships is not None:
        raise UndefinedError("the communities overlap")
    ends = group_codes(network.labels).astype(np.int32)[network.edges]
    shares = np.bincount(ends.ravel()) / ends.size
    return float(np.mean(ends[:, 0] == ends[:, 1]) - np.sum(shares**2))


def mixing_limit(context: MeasureContext) -> float:
    """(n − largest community)/n, the mixing above which communities are not well defined."""
    rows = context.network.membership_rows()
    if rows is None or len(rows) == 0:
        raise UndefinedError("the network has no labels")
    return float(1 - np.bincount(group_codes(rows[:, 1])).max() / context.n)
