"""Step two of LFR: the communities' sizes, the nodes' internal degrees, and their slots."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from plantednet.kernels.draws import new_state
from plantednet.models.base_graphs.power_law import PowerLaw, draw_sizes
from plantednet.models.lfr import repair
from plantednet.models.lfr.assignment import Assignment, assign
from plantednet.models.lfr.request import ROUNDING, Request
from plantednet.runtime.arrays import Array, offsets


@dataclass
class SizeSampler:
    """Draws community sizes, and enlarges them where members found no room."""

    request: Request
    degrees: Array
    reserved: Array = field(default_factory=lambda: np.empty(0, np.int64))
    enlarged: int = 0
    """How many communities were drawn on the condition that they are large enough for hubs."""
    hub_room: float = 1.0
    least: int = 1
    """Smaller communities than this have proved of no use."""

    def _law(self) -> PowerLaw:
        low, high = self.request.size_range(self.degrees, self.hub_room, self.least)
        return PowerLaw(low, high, self.request.size_exponent)

    def draw(self, needs: Array, rng: np.random.Generator) -> Array:
        """`needs` has the least size for each member."""
        request = self.request
        if request.sizes is not None:
            return request.sizes
        self.least = max(self.least, int(needs.min()))
        law = self._law()
        if request.hub_community and (hubs := int((needs > law.high).sum())):
            rest = max(0, request.slots - math.ceil(max(needs.max(), hubs) * self.hub_room))
            rest = min(rest, rest // law.low * law.high)  # It must divide within the bounds.
            others = draw_sizes(law, rest, rng, self.reserved) if rest else self.reserved[:0]
            return np.append(others, request.slots - rest)
        sizes = draw_sizes(law, request.slots, rng, self.reserved)
        if sizes.max() < needs.max():
            self.reserved = np.append(law.at(rng.random(1), int(needs.max())), self.reserved)
            self.enlarged += 1
            sizes = draw_sizes(law, request.slots, rng, self.reserved)
        return sizes

    def make_room(
        self, sizes: Array, needs: Array, partners: float, rng: np.random.Generator
    ) -> None:
        """Reserve communities for members of these `needs`, where a slot offers so many links."""
        if self.request.sizes is not None:
            return
        self.hub_room *= 1.15
        if self.hub_room > 1.5 and needs.min() <= 2 * partners:  # Even ordinary nodes lack room.
            self.least = max(self.least + 1, int(needs.min()))
        law = self._law()
        needs = np.sort(needs[needs <= law.high])[::-1]
        # Each round asks for more than the last, so that few rounds are needed.
        demand = np.cumsum(np.maximum(1, needs / partners)) * self.hub_room**4
        added, supply = list[int](), 0
        while supply < self.request.slots:
            index = int(np.searchsorted(demand, supply, side="right"))
            if index == len(needs):
                break
            added.append(int(law.at(rng.random(1), int(needs[index] * self.hub_room))[0]))
            supply += added[-1]
        # The new ones take the place of communities that were too small to help.
        helpful = sizes[(sizes >= needs.min(initial=law.high)) & (sizes <= law.high)]
        large = np.sort(np.append(helpful, added).astype(np.int64))[::-1]
        self.reserved = large[np.cumsum(large) <= self.request.slots]
        self.enlarged += len(added)


@dataclass(frozen=True)
class Quotas:
    node: Array
    first_member: Array
    internal: Array
    floor: Array
    ceiling: Array


def _chances_to_round_up(degrees: Array, mixing: float) -> Array:
    """For each degree. They lean towards the nearer whole number, and keep the mean mixing.

    Chances equal to the fractional parts would cost each node about a tenth more error.
    """
    counts = np.bincount(degrees)
    present = np.flatnonzero(counts[1:]) + 1
    parts = np.maximum(((1 - mixing) * present + ROUNDING) % 1 - 2 * ROUNDING, 0)
    weights, shifts = counts[present] / present, np.linspace(-0.25, 0.25, 41)

    def leaning(shift: Any) -> Array:
        return np.asarray(np.clip(parts + 0.3 * (parts - 0.5) + shift, 0, 1) * (parts > 0))

    chances = np.zeros(len(counts))
    chances[present] = leaning(
        np.interp(parts @ weights, leaning(shifts[:, None]) @ weights, shifts)
    )
    return chances


def draw_quotas(request: Request, degrees: Array, rng: np.random.Generator) -> Quotas:
    """Round (1 − μ)k at random, and split it evenly over a node's communities."""
    counts = np.ones(request.n, np.int64)
    counts[rng.choice(request.n, request.overlapping_nodes, replace=False)] = request.memberships
    target = (1 - request.mixing) * degrees
    floor = np.floor(target + ROUNDING).astype(np.int64)
    ceiling = np.ceil(target - ROUNDING).astype(np.int64)
    ceiling = np.minimum(ceiling, (request.largest_allowed - 1) * counts)
    rounds_up = rng.random(request.n) < _chances_to_round_up(degrees, request.mixing)[degrees]
    values = [np.minimum(floor + rounds_up, ceiling), floor, ceiling]
    node, first = np.repeat(np.arange(request.n), counts), offsets(counts)
    if request.overlapping_nodes:
        turn = np.arange(len(node)) - first[node]
        values = [(total[node] + turn) // counts[node] for total in values]
    return Quotas(node, first, *values)


def _empty_assignment(request: Request, degrees: Array, quotas: Quotas, sizes: Array) -> Assignment:
    external = degrees - np.diff(offsets(quotas.internal)[quotas.first_member])
    linked = degrees > 0
    return Assignment(
        n=request.n,
        directed=request.directed,
        node=quotas.node,
        internal=quotas.internal.copy(),
        floor=quotas.floor,
        ceiling=quotas.ceiling,
        community=np.full(request.slots, -1),
        first_member=quotas.first_member,
        degree=degrees,
        external=external,
        starts=offsets(sizes),
        internal_sum=np.zeros(len(sizes), np.int64),
        external_sum=np.zeros(len(sizes), np.int64),
        occupant=np.full(request.slots, -1),
        slot_internal=np.zeros(request.slots, np.int32),
        histogram=np.zeros(quotas.ceiling.max() + 2, np.int64),
        error=np.array([np.sum(external[linked] / degrees[linked] - request.mixing)]),
    )


def assign_communities(
    request: Request, degrees: Array, quotas: Quotas, sizes: Array, rng: np.random.Generator
) -> tuple[Assignment, Array]:
    """The assignment, and the least sizes for the members that it leaves short of partners."""
    sizes, state = np.sort(sizes)[::-1], new_state(rng)
    assignment = _empty_assignment(request, degrees, quotas, sizes)
    internal = assignment.internal
    # Every member picks uniformly among the free slots, so the order of ties has no effect.
    order = np.sort((internal.max() - internal) << 32 | np.arange(len(internal))) & (2**32 - 1)
    counts = np.bincount(internal)
    sums, taken = np.cumsum(counts * np.arange(len(counts))), np.zeros(len(sizes), np.int64)
    assign(
        assignment,
        order,
        np.cumsum(counts),
        sums,
        np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
        taken,
        state,
    )
    if (assignment.community < 0).any():
        return assignment, internal[assignment.community < 0] + 1
    pivots = np.empty(len(sizes), np.int64)
    repair.make_graphical(assignment, pivots, state)
    if pivots.max() >= 0:
        pivot = pivots[assignment.community]
        return assignment, internal[(pivot >= 0) & (internal >= pivot)] + 1
    repair.correct_mixing(
        assignment, max(1e-4 * np.count_nonzero(degrees), 1 / degrees.mean()), state
    )
    goal = 0.5 if len(sizes) == 2 else 0.48
    heavy, total = int(assignment.external_sum.argmax()), int(assignment.external.sum())
    if assignment.external_sum[heavy] > goal * total:
        repair.balance(assignment, heavy, total, goal, state)
    return assignment, internal[:0]
