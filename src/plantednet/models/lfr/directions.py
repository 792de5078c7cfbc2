"""Out-degrees for directed LFR, where the drawn degrees are the in-degrees."""

import numpy as np

from plantednet.models.lfr.seating import Seating
from plantednet.support.arrays import Array


def _rounded(values: Array) -> Array:
    """Up or down without bias, so that every running sum stays within a half."""
    return np.asarray(np.diff(np.rint(np.cumsum(values)), prepend=0), np.int64)


def out_stubs(seating: Seating) -> tuple[Array, Array]:
    """Internal ones for each seat, and external ones for each node.

    A community sends as many links of each kind as it receives, spread evenly over its members.
    So out-degrees are narrow, as in the original program, and out-links have the same mixing.
    """
    seats, first, sizes = seating.seated, seating.starts[:-1], np.diff(seating.starts)
    community, nodes, received = (
        seating.community[seats],
        seating.node[seats],
        seating.internal[seats],
    )
    even = (seating.internal_sum / sizes)[community]
    # A node in k communities counts as 1/k of a member, unless that leaves too few senders.
    part = 1 / np.diff(seating.first_member)[nodes]
    wanted = even * part / (np.add.reduceat(part, first) / sizes)[community]
    busiest = np.maximum.reduceat(np.maximum(received, wanted), first)
    tight = (2 * busiest > np.add.reduceat(np.minimum(wanted, 1), first))[community]
    wanted[tight] = even[tight]
    inner = _rounded(wanted)
    # A member cannot link to itself, so those who receive least are the ones to send more.
    places = np.flatnonzero(tight)
    by_need, by_amount = (
        places[np.lexsort((key[places], community[places]))] for key in (received, -inner)
    )
    inner[by_need] = inner[by_amount]

    if len(seats) == seating.n:
        outer = (seating.external_sum / sizes)[community]
        return inner, np.bincount(nodes, _rounded(outer), seating.n).astype(np.int64)
    activity = np.bincount(nodes, wanted + 1e-9 * part, seating.n)
    return inner, _rounded(activity * (seating.external.sum() / activity.sum()))
