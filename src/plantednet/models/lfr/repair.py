"""Small changes to an assignment, until the links that it calls for can exist."""

import numpy as np

from plantednet.kernels.draws import below, uniform
from plantednet.kernels.jit import inlined, kernel, subroutine
from plantednet.models.lfr.assignment import Assignment, fits, occupy_slot, size_of, vacate_slot
from plantednet.runtime.arrays import Array


@subroutine
def _exchange(assignment: Assignment, slot: int, other_slot: int) -> None:
    member, other = assignment.occupant[slot], assignment.occupant[other_slot]
    here, there = assignment.community[member], assignment.community[other]
    vacate_slot(assignment, member)
    vacate_slot(assignment, other)
    occupy_slot(assignment, member, there, other_slot)
    occupy_slot(assignment, other, here, slot)


@inlined
def _may_exchange(assignment: Assignment, member: int, other: int) -> bool:
    here, there = assignment.community[member], assignment.community[other]
    return fits(assignment, member, there) and fits(assignment, other, here)


@subroutine
def _shift(assignment: Assignment, slot: int, change: int) -> None:
    """Turn one of an occupant's external stubs into an internal one, or back."""
    member = assignment.occupant[slot]
    node = assignment.node[member]
    assignment.slot_internal[slot] += change
    assignment.internal[member] += change
    assignment.internal_sum[assignment.community[member]] += change
    assignment.external[node] -= change
    for sibling in range(assignment.first_member[node], assignment.first_member[node + 1]):
        assignment.external_sum[assignment.community[sibling]] -= change
    assignment.error[0] -= change / assignment.degree[node]


@inlined
def _may_shift(assignment: Assignment, slot: int, change: int, slack: int) -> bool:
    member = assignment.occupant[slot]
    size = size_of(assignment, assignment.community[member])
    low = max(0, assignment.floor[member] - slack)
    high = min(size - 1, assignment.ceiling[member] + slack)
    external = assignment.external[assignment.node[member]] - change
    return bool(
        low <= assignment.internal[member] + change <= high and 0 <= external <= assignment.n - size
    )


@subroutine
def _excess(assignment: Assignment, community: int) -> tuple[int, int]:
    """By how many stubs the Erdős–Gallai condition fails, and the culprits' least degree."""
    counts = assignment.histogram
    if assignment.directed or len(counts) * (len(counts) - 1) <= assignment.internal_sum[community]:
        return 0, 0  # No degree is large enough to make it fail.
    top = 0
    for slot in range(assignment.starts[community], assignment.starts[community + 1]):
        degree = assignment.slot_internal[np.uint64(slot)]
        counts[np.uint64(degree)] += 1
        top = max(top, degree)
    # For the r largest, the condition is Σ (d_i + 1) ≤ Σ (members with degree ≥ i), over i ≤ r.
    worst, pivot, surplus, reaching, rank = 0, 0, 0, size_of(assignment, community), 0
    for degree in range(top, 0, -1):
        for _ in range(min(counts[degree], degree - rank)):
            reaching -= counts[rank]
            rank += 1
            surplus += degree + 1 - reaching
            if surplus > worst:
                worst, pivot = surplus, degree
    for degree in range(top + 1):
        counts[degree] = 0
    return worst, pivot


@inlined
def _random_slot(assignment: Assignment, community: int, least: int, state: Array) -> int:
    """A slot whose member has at least the given internal degree."""
    start, size = assignment.starts[community], size_of(assignment, community)
    offset = below(state, size)
    while assignment.slot_internal[np.uint64(start + offset)] < least:
        offset = offset + 1 if offset + 1 < size else 0
    return int(start + offset)


@inlined
def _violation(assignment: Assignment, community: int, excess: int) -> int:
    return 2 * excess + (0 if assignment.directed else int(assignment.internal_sum[community]) & 1)


@inlined
def _repair_step(
    assignment: Assignment, community: int, excess: int, pivot: int, slack: int, state: Array
) -> tuple[int, int]:
    """Round one member the other way, or exchange it. Undo the change if it does not help.

    Returns the community's excess and pivot afterwards.
    """
    violation, hub = _violation(assignment, community, excess), excess > 0 and uniform(state) < 0.5
    slot = _random_slot(assignment, community, pivot if hub else 0, state)
    member = assignment.occupant[slot]
    if uniform(state) < (0.2 if excess else 0.7):
        inwards = not hub if excess else (assignment.error[0] > 0) == (uniform(state) < 0.9)
        change = 1 if inwards else -1
        if _may_shift(assignment, slot, change, slack):
            _shift(assignment, slot, change)
            after = _excess(assignment, community)
            if _violation(assignment, community, after[0]) < violation:
                return after
            _shift(assignment, slot, -change)
        return excess, pivot
    other_slot = below(state, len(assignment.occupant))
    other = assignment.occupant[other_slot]
    there, gain = (
        assignment.community[other],
        assignment.internal[other] - assignment.internal[member],
    )
    useful = (gain < 0 if hub else gain > 0) if excess else gain & 1 == 1
    # Communities are repaired in order, so the earlier ones must stay even.
    if useful and (there > community or gain & 1 == 0) and _may_exchange(assignment, member, other):
        _exchange(assignment, slot, other_slot)
        after = _excess(assignment, community)
        harm = _excess(assignment, there)[0] if after[0] <= excess else 0
        _exchange(assignment, slot, other_slot)
        if after[0] <= excess and (harm == 0 or harm <= _excess(assignment, there)[0]):
            _exchange(assignment, slot, other_slot)
            return after
    return excess, pivot


@kernel
def make_graphical(assignment: Assignment, pivots: Array, state: Array) -> None:
    """Make each community's internal degrees those of a graph.

    Where that fails, `pivots` gets the least internal degree of the members that lack partners.
    """
    spare_work = 1_000_000 + 20 * len(assignment.occupant)
    for community in range(len(pivots)):
        size, (excess, pivot) = size_of(assignment, community), _excess(assignment, community)
        patience, tries = 300 + 30 * min(excess, size), 0
        while _violation(assignment, community, excess) and tries < 2 * patience:
            tries += 1
            if excess:
                spare_work -= size
                if spare_work < 0 and tries > 30:
                    break
            # Only as a last resort may a node miss its share by more than the rounding.
            slack = int(tries > patience)
            excess, pivot = _repair_step(assignment, community, excess, pivot, slack, state)
        pivots[community] = pivot if _violation(assignment, community, excess) else -1


@subroutine
def _shift_pair(
    assignment: Assignment, community: int, change: int, slack: int, state: Array
) -> None:
    """Move two stubs of one community, which keeps its sum even."""
    first = _random_slot(assignment, community, 0, state)
    second = _random_slot(assignment, community, 0, state)
    if _may_shift(assignment, first, change, slack):
        _shift(assignment, first, change)
        if _may_shift(assignment, second, change, slack):
            _shift(assignment, second, change)
            if _excess(assignment, community)[0] == 0:
                return
            _shift(assignment, second, -change)
        _shift(assignment, first, -change)


@kernel
def correct_mixing(assignment: Assignment, tolerance: float, state: Array) -> None:
    """Round pairs of members the other way until the mean mixing is as asked."""
    for _ in range(2000 + 4 * len(assignment.occupant)):
        if abs(assignment.error[0]) <= tolerance:
            return
        community = assignment.community[below(state, len(assignment.occupant))]
        _shift_pair(assignment, community, 1 if assignment.error[0] > 0 else -1, 0, state)


@kernel
def balance(assignment: Assignment, heavy: int, total: int, goal: float, state: Array) -> None:
    """Bring a community's external stubs down to a share `goal` of their `total`, and no further.

    Each needs a partner outside, so it cannot have over half.
    """
    rounds = 3000 + min(2 * len(assignment.occupant), 10**8 // len(assignment.occupant))
    for attempt in range(rounds):
        over = assignment.external_sum[heavy] - goal * total
        if over <= 0:
            return
        slot, other_slot = (
            _random_slot(assignment, heavy, 0, state),
            below(state, len(assignment.occupant)),
        )
        member, other = assignment.occupant[slot], assignment.occupant[other_slot]
        there = assignment.community[other]
        relief = (
            assignment.external[assignment.node[member]]
            - assignment.external[assignment.node[other]]
        )
        even = (assignment.internal[member] - assignment.internal[other]) & 1 == 0
        if 0 < relief < over + 1 and even and _may_exchange(assignment, member, other):
            _exchange(assignment, slot, other_slot)
            if _excess(assignment, heavy)[0] or _excess(assignment, there)[0]:
                _exchange(assignment, slot, other_slot)
        elif there != heavy:
            where, change = (heavy, 1) if assignment.error[0] > 0 else (there, -1)
            total += assignment.internal_sum[where]
            _shift_pair(assignment, where, change, int(2 * attempt > rounds), state)
            total -= assignment.internal_sum[where]
