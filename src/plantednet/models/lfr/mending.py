"""Small changes to a seating, until the links that it calls for can exist."""

from plantednet.kernels.draws import below, uniform
from plantednet.kernels.jit import inlined, kernel, subroutine
from plantednet.models.lfr.seating import Seating, fits, leave_seat, size_of, take_seat
from plantednet.runtime.arrays import Array


@subroutine
def _exchange(seating: Seating, seat: int, other_seat: int) -> None:
    member, other = seating.seated[seat], seating.seated[other_seat]
    here, there = seating.community[member], seating.community[other]
    leave_seat(seating, member)
    leave_seat(seating, other)
    take_seat(seating, member, there, other_seat)
    take_seat(seating, other, here, seat)


@inlined
def _may_exchange(seating: Seating, member: int, other: int) -> bool:
    here, there = seating.community[member], seating.community[other]
    return fits(seating, member, there) and fits(seating, other, here)


@subroutine
def _shift(seating: Seating, member: int, change: int) -> None:
    """Turn one of a member's external stubs into an internal one, or back."""
    node = seating.node[member]
    seating.internal[member] += change
    seating.internal_sum[seating.community[member]] += change
    seating.external[node] -= change
    for sibling in range(seating.first_member[node], seating.first_member[node + 1]):
        seating.external_sum[seating.community[sibling]] -= change
    seating.error[0] -= change / seating.degree[node]


@inlined
def _may_shift(seating: Seating, member: int, change: int, slack: int) -> bool:
    size = size_of(seating, seating.community[member])
    low = max(0, seating.floor[member] - slack)
    high = min(size - 1, seating.ceiling[member] + slack)
    external = seating.external[seating.node[member]] - change
    return bool(
        low <= seating.internal[member] + change <= high and 0 <= external <= seating.n - size
    )


@subroutine
def _excess(seating: Seating, community: int) -> tuple[int, int]:
    """By how many stubs the Erdős–Gallai condition fails, and the culprits' least degree."""
    counts = seating.histogram
    if seating.directed or len(counts) * (len(counts) - 1) <= seating.internal_sum[community]:
        return 0, 0  # No degree is large enough to make it fail.
    top = 0
    for seat in range(seating.starts[community], seating.starts[community + 1]):
        degree = seating.internal[seating.seated[seat]]
        counts[degree] += 1
        top = max(top, degree)
    # For the r largest, the condition is Σ (d_i + 1) ≤ Σ (members with degree ≥ i), over i ≤ r.
    worst, pivot, surplus, reaching, rank = 0, 0, 0, size_of(seating, community), 0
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
def _random_seat(seating: Seating, community: int, least: int, state: Array) -> int:
    """A seat whose member has at least the given internal degree."""
    start, size = seating.starts[community], size_of(seating, community)
    offset = below(state, size)
    while seating.internal[seating.seated[start + offset]] < least:
        offset = offset + 1 if offset + 1 < size else 0
    return int(start + offset)


@inlined
def _fault(seating: Seating, community: int, excess: int) -> int:
    return 2 * excess + (0 if seating.directed else int(seating.internal_sum[community]) & 1)


@inlined
def _mend_step(
    seating: Seating, community: int, excess: int, pivot: int, slack: int, state: Array
) -> None:
    """Round one member the other way, or exchange it. Undo the change if it does not help."""
    fault, hub = _fault(seating, community, excess), excess > 0 and uniform(state) < 0.5
    seat = _random_seat(seating, community, pivot if hub else 0, state)
    member = seating.seated[seat]
    if uniform(state) < (0.2 if excess else 0.7):
        inwards = not hub if excess else (seating.error[0] > 0) == (uniform(state) < 0.9)
        change = 1 if inwards else -1
        if _may_shift(seating, member, change, slack):
            _shift(seating, member, change)
            if _fault(seating, community, _excess(seating, community)[0]) >= fault:
                _shift(seating, member, -change)
        return
    other_seat = below(state, len(seating.seated))
    other = seating.seated[other_seat]
    there, gain = seating.community[other], seating.internal[other] - seating.internal[member]
    useful = (gain < 0 if hub else gain > 0) if excess else gain & 1 == 1
    # Communities are mended in order, so the earlier ones must stay even.
    if useful and (there > community or gain & 1 == 0) and _may_exchange(seating, member, other):
        before = _excess(seating, there)[0]
        _exchange(seating, seat, other_seat)
        if _excess(seating, community)[0] > excess or _excess(seating, there)[0] > before:
            _exchange(seating, seat, other_seat)


@kernel
def mend(seating: Seating, pivots: Array, state: Array) -> None:
    """Make each community's internal degrees those of a graph.

    Where that fails, `pivots` gets the least internal degree of the members that lack partners.
    """
    spare_work = 1_000_000 + 20 * len(seating.seated)
    for community in range(len(pivots)):
        size, (excess, pivot) = size_of(seating, community), _excess(seating, community)
        patience, tries = 300 + 30 * min(excess, size), 0
        while _fault(seating, community, excess) and tries < 2 * patience:
            tries += 1
            if excess:
                spare_work -= size
                if spare_work < 0 and tries > 30:
                    break
            # Only as a last resort may a node miss its share by more than the rounding.
            _mend_step(seating, community, excess, pivot, int(tries > patience), state)
            excess, pivot = _excess(seating, community)
        pivots[community] = pivot if _fault(seating, community, excess) else -1


@subroutine
def _shift_pair(seating: Seating, community: int, change: int, slack: int, state: Array) -> None:
    """Move two stubs of one community, which keeps its sum even."""
    first = seating.seated[_random_seat(seating, community, 0, state)]
    second = seating.seated[_random_seat(seating, community, 0, state)]
    if _may_shift(seating, first, change, slack):
        _shift(seating, first, change)
        if _may_shift(seating, second, change, slack):
            _shift(seating, second, change)
            if _excess(seating, community)[0] == 0:
                return
            _shift(seating, second, -change)
        _shift(seating, first, -change)


@kernel
def correct_mixing(seating: Seating, tolerance: float, state: Array) -> None:
    """Round pairs of members the other way until the mean mixing is as asked."""
    for _ in range(2000 + 4 * len(seating.seated)):
        if abs(seating.error[0]) <= tolerance:
            return
        community = seating.community[below(state, len(seating.seated))]
        _shift_pair(seating, community, 1 if seating.error[0] > 0 else -1, 0, state)


@kernel
def balance(seating: Seating, heavy: int, total: int, goal: float, state: Array) -> None:
    """Bring a community's external stubs down to a share `goal` of their `total`, and no further.

    Each needs a partner outside, so it cannot have over half.
    """
    rounds = 3000 + min(2 * len(seating.seated), 10**8 // len(seating.seated))
    for attempt in range(rounds):
        over = seating.external_sum[heavy] - goal * total
        if over <= 0:
            return
        seat, other_seat = _random_seat(seating, heavy, 0, state), below(state, len(seating.seated))
        member, other = seating.seated[seat], seating.seated[other_seat]
        there = seating.community[other]
        relief = seating.external[seating.node[member]] - seating.external[seating.node[other]]
        even = (seating.internal[member] - seating.internal[other]) & 1 == 0
        if 0 < relief < over + 1 and even and _may_exchange(seating, member, other):
            _exchange(seating, seat, other_seat)
            if _excess(seating, heavy)[0] or _excess(seating, there)[0]:
                _exchange(seating, seat, other_seat)
        elif there != heavy:
            where, change = (heavy, 1) if seating.error[0] > 0 else (there, -1)
            total += seating.internal_sum[where]
            _shift_pair(seating, where, change, int(2 * attempt > rounds), state)
            total -= seating.internal_sum[where]
