"""Out-degrees for directed LFR, where the drawn degrees are the in-degrees."""

import numpy as np

from plantednet.models.lfr.assignment import Assignment
from plantednet.runtime.arrays import Array

_TOLERANCE = 0.009


def _rounded(values: Array) -> Array:
    """Up or down without bias, so that every running sum stays within a half."""
    return np.asarray(np.diff(np.rint(np.cumsum(values)), prepend=0), np.int64)


def out_stubs(assignment: Assignment) -> tuple[Array, Array] | None:
    """Internal ones for each slot and external ones for each node, or None if they miss the mixing.

    A community sends as many links of each kind as it receives, spread evenly over its members.
    So out-degrees are narrow, as in the original program, and out-links have the same mixing.
    """
    slots, first, sizes = assignment.occupant, assignment.starts[:-1], np.diff(assignment.starts)
    community, nodes, received = (
        assignment.community[slots],
        assignment.node[slots],
        assignment.internal[slots],
    )
    even = (assignment.internal_sum / sizes)[community]
    # A node in k communities counts as 1/k of a member, unless that leaves too few senders.
    part = 1 / np.diff(assignment.first_member)[nodes]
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

    sent = np.bincount(nodes, inner, assignment.n)
    if len(slots) == assignment.n:
        options = [
            np.bincount(nodes, _rounded((assignment.external_sum / sizes)[community]), assignment.n)
        ]
    else:
        # Following the rounded counts more closely evens out the nodes' mixing, not their degrees.
        smooth = np.bincount(nodes, wanted + 1e-9 * part, assignment.n)
        activities = (smooth + lean * (sent - smooth) for lean in (0, 0.25, 0.5, 0.75, 0.999))
        options = [_rounded(each * (assignment.external.sum() / each.sum())) for each in activities]
    goal = np.mean(
        assignment.external[assignment.degree > 0] / assignment.degree[assignment.degree > 0]
    )
    for outer in options:
        active = sent + outer > 0
        if abs(np.mean(outer[active] / (sent + outer)[active]) - goal) <= max(
            _TOLERANCE, 5 / assignment.n
        ):
            return inner, outer.astype(np.int64)
    return None
