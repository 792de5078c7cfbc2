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
    """A network's links, summed over the found groups, as shares of their whole weight.

    After the first `found` groups, each node that was left out is a group of its own.
    """

    found: int
    inside: float
    sent: Array
    received: Array
    """Here and in the two above, a node belongs to each of its groups by an equal share."""
    volumes: Array
    """A link counts at both of its ends, so the whole network's volume is 2."""
    cuts: Array

    @classmethod
    def of(cls, network: Network, rows: Array) -> "Division":
        """`rows` are sorted (node, group) pairs."""
        from plantednet.tasks.communities.link_sums import sum_links

        groups = rows[:, 1].astype(np.int32)
        found, counts = (
            int(groups.max(initial=-1)) + 1,
            np.bincount(rows[:, 0], minlength=network.n),
        )
        left_out = np.flatnonzero(counts == 0)
        places = rows[:, 0].searchsorted(left_out)
        groups = np.insert(groups, places, found + np.arange(len(left_out)))
        starts = offsets(np.maximum(counts, 1))
        sole, sums = (
            np.where(counts > 1, -1, groups[starts[:-1]]),
            np.zeros((found + len(left_out), 5)),
        )
        inside, total = sum_links(network.edges, network.weights, sole, starts, groups, sums)
        sources, targets, cuts, sources_elsewhere, targets_elsewhere = sums.T / total
        sent, received = sources - sources_elsewhere, targets - targets_elsewhere
        if not network.directed:
            sent = received = (sent + received) / 2
        return cls(found, inside / total, sent, received, sources + targets, cuts)


def found_modularity(division: Division) -> float:
    """The modularity of the found communities (Newman and Girvan, 2004).

    It is Leicht and Newman's (2008) with direction, and Shen and others' (2009) for a cover.
    """
    sent, stray_sent = np.split(division.sent, [division.found])
    received, stray_received = np.split(division.received, [division.found])
    modularity = float(division.inside - np.sum(sent * received))
    out, into = stray_sent.sum(), stray_received.sum()
    if out + into == 0:
        return modularity
    # The most that the nodes left out could add to the expected share, wherever they were placed.
    expected = out * received.max(initial=0) + into * sent.max(initial=0) + out * into
    return max(0.0, modularity - float(expected))


def conductance(division: Division) -> float:
    """The mean, over found communities, of the cut over the smaller side's volume; lower is better.

    A community without links is passed over, and one with all of them counts as 1.
    """
    linked = division.volumes > 0
    # Wherever the nodes left out were placed, they could do no more harm than their volume.
    left_out = division.volumes[division.found :].sum()
    volumes, cuts = division.volumes[linked], division.cuts[linked] + left_out
    smaller = np.minimum(volumes, 2 - volumes - left_out)
    return float(np.divide(cuts, smaller, out=np.ones(len(cuts)), where=smaller > cuts).mean())
