"""Which node goes into which community.

A *member* is one membership of a node; without overlap it is the node itself. A community is a
range of *slots*, each of which holds one member.
"""

from typing import NamedTuple

from plantednet.kernels.draws import IN_CACHE, below, peek_below
from plantednet.kernels.jit import inlined, kernel, subroutine
from plantednet.kernels.lanes import prefetch
from plantednet.runtime.arrays import Array

_SLOTS_TRIED = 30


class Assignment(NamedTuple):
    n: int
    directed: bool
    # For each member.
    node: Array
    internal: Array
    floor: Array
    ceiling: Array  # The rounding of (1 − μ)k lets `internal` be either.
    community: Array
    # For each node.
    first_member: Array
    degree: Array
    external: Array
    # For each community, from the largest down.
    starts: Array
    internal_sum: Array
    external_sum: Array
    # For each slot.
    occupant: Array
    slot_internal: Array  # The occupant's `internal`, so that a community's are side by side.
    # Scratch, and the running sum over the nodes of (share of external links − μ).
    histogram: Array
    error: Array


@inlined
def size_of(assignment: Assignment, community: int) -> int:
    return int(assignment.starts[community + 1] - assignment.starts[community])


@inlined
def fits(assignment: Assignment, member: int, community: int) -> bool:
    node, size = assignment.node[member], size_of(assignment, community)
    for sibling in range(assignment.first_member[node], assignment.first_member[node + 1]):
        if assignment.community[sibling] == community:
            return False
    return bool(assignment.internal[member] < size <= assignment.n - assignment.external[node])


@inlined
def occupy_slot(assignment: Assignment, member: int, community: int, slot: int) -> None:
    assignment.occupant[slot], assignment.community[member] = member, community
    assignment.slot_internal[slot] = assignment.internal[member]
    assignment.internal_sum[community] += assignment.internal[member]
    assignment.external_sum[community] += assignment.external[assignment.node[member]]


@inlined
def vacate_slot(assignment: Assignment, member: int) -> None:
    community, assignment.community[member] = assignment.community[member], -1
    assignment.internal_sum[community] -= assignment.internal[member]
    assignment.external_sum[community] -= assignment.external[assignment.node[member]]


@subroutine
def _displace(assignment: Assignment, member: int, vacant: int, state: Array) -> int:
    """Put the member in place of one that fits the vacant community, and return that one."""
    for _ in range(20 * _SLOTS_TRIED):
        slot = below(state, len(assignment.occupant))
        other = assignment.occupant[slot]
        if other >= 0:
            community = assignment.community[other]
            if fits(assignment, member, community) and fits(assignment, other, vacant):
                vacate_slot(assignment, other)
                occupy_slot(assignment, member, community, slot)
                return int(other)
    return -1


@inlined
def _prefetch_member(assignment: Assignment, member: int) -> None:
    """Without overlap, the member is also the node."""
    prefetch(assignment.node, member)
    prefetch(assignment.internal, member)
    prefetch(assignment.community, member)
    prefetch(assignment.first_member, member)
    prefetch(assignment.external, member)


@kernel
def assign(
    assignment: Assignment,
    order: Array,
    counts: Array,
    sums: Array,
    free: Array,
    taken: Array,
    state: Array,
) -> None:
    """Give each member, by falling internal degree, a random free slot where it fits.

    `free` starts as each slot's community. A member that fits nowhere keeps community -1.
    `counts[d]` and `sums[d]` count and add up the internal degrees of at most d.
    """
    used, opened = 0, 0
    for turn, member in enumerate(order):
        if len(order) > IN_CACHE:
            _prefetch_member(assignment, order[min(turn + 16, len(order) - 1)])
        degree = assignment.internal[member]
        while opened < len(taken) and size_of(assignment, opened) > degree:
            opened += 1
        choices, chosen, least_load = assignment.starts[opened] - used, -1, 0.0
        for _ in range(_SLOTS_TRIED if choices else 0):
            prefetch(free, used + peek_below(state, 12, choices))
            spot = used + below(state, choices)
            community = free[spot]
            if not fits(assignment, member, community):
                continue
            # Prefer a community whose later, smaller members can be expected to link to its hubs.
            hubs = taken[community] + 1
            cut = min(hubs, degree)
            offer = (sums[cut] + cut * (counts[degree] - counts[cut])) / counts[degree]
            supply = hubs * (hubs - 1) + (size_of(assignment, community) - hubs) * offer
            load = (assignment.internal_sum[community] + degree) / (supply + 1e-9)
            if chosen < 0 or load < least_load:
                chosen, least_load = spot, load
            if assignment.directed or load <= 1:
                break
        if chosen < 0 and choices:
            # The free slots are of no use to it, but may be to a member who has a slot that is.
            chosen = used + below(state, choices)
            member = _displace(assignment, member, free[chosen], state)
        if chosen >= 0 and member >= 0:
            community, free[chosen] = free[chosen], free[used]
            occupy_slot(
                assignment, member, community, assignment.starts[community] + taken[community]
            )
            taken[community] += 1
            used += 1
