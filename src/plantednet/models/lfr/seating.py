"""Which node goes into which community.

A *member* is a node's part in one community; without overlap it is the node itself. A community is
a range of *seats*.
"""

from typing import NamedTuple

from plantednet.kernels.draws import below
from plantednet.kernels.jit import inlined, kernel, subroutine
from plantednet.runtime.arrays import Array

_SEATS_TRIED = 30


class Seating(NamedTuple):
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
    # For each seat.
    seated: Array
    # Scratch, and the running sum over the nodes of (share of external links − μ).
    histogram: Array
    error: Array


@inlined
def size_of(seating: Seating, community: int) -> int:
    return int(seating.starts[community + 1] - seating.starts[community])


@inlined
def fits(seating: Seating, member: int, community: int) -> bool:
    node, size = seating.node[member], size_of(seating, community)
    for sibling in range(seating.first_member[node], seating.first_member[node + 1]):
        if seating.community[sibling] == community:
            return False
    return bool(seating.internal[member] < size <= seating.n - seating.external[node])


@inlined
def take_seat(seating: Seating, member: int, community: int, seat: int) -> None:
    seating.seated[seat], seating.community[member] = member, community
    seating.internal_sum[community] += seating.internal[member]
    seating.external_sum[community] += seating.external[seating.node[member]]


@inlined
def leave_seat(seating: Seating, member: int) -> None:
    community, seating.community[member] = seating.community[member], -1
    seating.internal_sum[community] -= seating.internal[member]
    seating.external_sum[community] -= seating.external[seating.node[member]]


@subroutine
def _displace(seating: Seating, member: int, vacant: int, state: Array) -> int:
    """Seat the member in place of one that fits the vacant community, and return that one."""
    for _ in range(20 * _SEATS_TRIED):
        seat = below(state, len(seating.seated))
        other = seating.seated[seat]
        if other >= 0:
            community = seating.community[other]
            if fits(seating, member, community) and fits(seating, other, vacant):
                leave_seat(seating, other)
                take_seat(seating, member, community, seat)
                return int(other)
    return -1


@kernel
def assign(
    seating: Seating,
    order: Array,
    counts: Array,
    sums: Array,
    free: Array,
    taken: Array,
    state: Array,
) -> None:
    """Give each member, by falling internal degree, a random free seat where it fits.

    `free` starts as each seat's community. A member that fits nowhere keeps community -1.
    `counts[d]` and `sums[d]` count and add up the internal degrees of at most d.
    """
    used, opened = 0, 0
    for member in order:
        degree = seating.internal[member]
        while opened < len(taken) and size_of(seating, opened) > degree:
            opened += 1
        choices, chosen, least_load = seating.starts[opened] - used, -1, 0.0
        for _ in range(_SEATS_TRIED if choices else 0):
            spot = used + below(state, choices)
            community = free[spot]
            if not fits(seating, member, community):
                continue
            # Prefer a community whose later, smaller members can be expected to link to its hubs.
            hubs = taken[community] + 1
            cut = min(hubs, degree)
            offer = (sums[cut] + cut * (counts[degree] - counts[cut])) / counts[degree]
            supply = hubs * (hubs - 1) + (size_of(seating, community) - hubs) * offer
            load = (seating.internal_sum[community] + degree) / (supply + 1e-9)
            if chosen < 0 or load < least_load:
                chosen, least_load = spot, load
            if seating.directed or load <= 1:
                break
        if chosen < 0 and choices:
            # The free seats are of no use to it, but may be to a member who has a seat that is.
            chosen = used + below(state, choices)
            member = _displace(seating, member, free[chosen], state)
        if chosen >= 0 and member >= 0:
            community, free[chosen] = free[chosen], free[used]
            take_seat(seating, member, community, seating.starts[community] + taken[community])
            taken[community] += 1
            used += 1
