"""Scores of found communities against the network's links. They need no truth."""

from dataclasses import dataclass

import numpy as np

from plantednet.core.network import Network
from plantednet.runtime.arrays import Array, offsets


def obstacle(network: Network) -> str | None:
    """What the network lacks, if these scores do not apply to it."""
    weights = network.weights
    if len(network.edges) == 0:
        return "a network with edges"
    if weights is not None and (weights.min() < 0 or weights.max() == 0):
        return "weights that are not negative, and not all 0"
    return None


@dataclass(frozen=True)
class Division:
    """A network's links, summed over the found groups."""

    nodes: Array
    groups: Array
    memberships: Array
    """How many groups each node is in."""
    strengths: Array
    """The weight that leaves each node, and the weight that enters it."""
    cuts: Array
    """For each group, the weight of the links with just one end in it."""
    inside: float
    directed: bool

    @classmethod
    def of(cls, network: Network, rows: Array) -> "Division":
        """`rows` are sorted (node, group) pairs."""
        from plantednet.tasks.communities.link_sums import sum_links

        nodes, groups = rows[:, 0], rows[:, 1].astype(np.int32)
        memberships = np.bincount(nodes, minlength=network.n)
        strengths, cuts = np.zeros((network.n, 2)), np.zeros(groups.max(initial=-1) + 1)
        starts = offsets(memberships)
        inside = sum_links(network.edges, network.weights, starts, groups, strengths, cuts)
        return cls(nodes, groups, memberships, strengths, cuts, inside, network.directed)

    def by_group(self, values: Array) -> Array:
        """The sum of the nodes' values over each group."""
        return np.bincount(self.groups, values[self.nodes], len(self.cuts))


def found_modularity(division: Division) -> float:
    """The modularity of the found communities (Newman and Girvan, 2004).

    It is Leicht and Newman's (2008) with direction, and Shen and others' (2009) for a cover.
    """
    leaving, entering = division.strengths.T
    total = leaving.sum()
    if not division.directed:
        leaving = entering = (leaving + entering) / 2
    parts = np.maximum(division.memberships, 1)
    sent, received = (division.by_group(side / parts) / total for side in (leaving, entering))
    modularity = division.inside / total - np.sum(sent * received)
    left_out = division.memberships == 0
    out, into = leaving[left_out].sum() / total, entering[left_out].sum() / total
    if out + into == 0:
        return float(modularity)
    # The most that those nodes could add to the expected share, wherever they were placed.
    expected = out * received.max(initial=0) + into * sent.max(initial=0) + out * into
    return max(0.0, float(modularity - expected))


def conductance(division: Division) -> float:
    """The mean, over found communities, of the cut over the smaller side's volume; lower is better.

    A community without links is passed over, and one with all of them counts as 1.
    """
    strengths = division.strengths[:, 0] + division.strengths[:, 1]
    total, linked = strengths.sum(), strengths > 0
    volumes, sizes = division.by_group(strengths), division.by_group(linked)
    # Counts of nodes decide what is empty, since sums of weights are rounded.
    proper = (sizes > 0) & (sizes < linked.sum())
    cuts = division.cuts[proper]
    smaller = np.maximum(np.minimum(volumes, total - volumes)[proper], cuts)
    ratios = np.divide(cuts, smaller, out=np.zeros(len(cuts)), where=cuts > 0)
    left_out = strengths[linked & (division.memberships == 0)]
    worst = len(left_out) + np.sum(sizes == linked.sum())
    mean = (ratios.sum() + worst) / (len(ratios) + worst)
    return float(mean + (1 - mean) * left_out.sum() / total)
