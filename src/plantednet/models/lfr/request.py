"""What is asked of LFR's communities, and the reasons for which it cannot be met."""

import math
from dataclasses import dataclass

from plantednet.models.advice import Change, InfeasibleError
from plantednet.runtime.arrays import Array

ROUNDING = 1e-9  # So that 0.7 × 10 is 7.
# With so few nodes and a low mixing, the usual default degrees are often impossible.
_FEW_NODES, _LOW_MIXING = range(30, 72), 0.35


@dataclass(frozen=True)
class Request:
    n: int
    mixing: float
    size_exponent: float
    min_community: int | None
    max_community: int | None
    sizes: Array | None
    hub_community: bool
    overlapping_nodes: int = 0
    memberships: int = 1
    directed: bool = False

    @property
    def slots(self) -> int:
        """The sum of the communities' sizes."""
        return self.n + self.overlapping_nodes * (self.memberships - 1)

    @property
    def largest_allowed(self) -> int:
        if self.sizes is not None:
            return int(self.sizes.max())
        return self.n if self.hub_community else min(self.n, self.max_community or self.n)

    @property
    def largest_degree(self) -> int:
        """The most whose internal links fit the largest community."""
        room = (self.largest_allowed - 1) / max(1 - self.mixing, ROUNDING)
        return min(self.n - 1, math.floor(room + ROUNDING)) if self.mixing < 1 else self.n - 1

    @property
    def room_for_default_degrees(self) -> int:
        """In a small network, hubs must not force a community with most of the external links."""
        if (
            self.n in _FEW_NODES
            and 0 < self.mixing <= _LOW_MIXING
            and self.largest_allowed == self.n
        ):
            return int(0.45 * self.n) - 1
        return self.largest_degree

    @property
    def free_sizes(self) -> Change:
        """The change that leaves the sizes to the degrees."""
        if self.sizes is not None:
            return {"community_sizes": None, "n": self.n}
        return {"min_community": None, "max_community": None}

    @property
    def tolerance(self) -> float:
        return max(0.005, 2 / self.n)

    def _divides(self, low: int, high: int) -> bool:
        return low <= high and -(-self.slots // high) <= self.slots // low

    def size_range(self, degrees: Array, hub_room: float, least: int) -> tuple[int, int]:
        """Bounds that were not given follow the degrees, and yield where they must."""
        top = int(degrees.max())
        needed = min(self.largest_allowed, math.ceil((1 - self.mixing) * top - ROUNDING) + 1)
        low = self.min_community or max(3, int(degrees[degrees > 0].min()))
        high = self.max_community or max(top, math.ceil(needed * hub_room), 2 * low)
        roomy = self.slots // self.memberships if self.overlapping_nodes else self.n
        if self.mixing:  # With over half of the external stubs, a community would lack partners.
            roomy = min(roomy, int(0.45 * self.n), self.n - math.ceil(self.mixing * top))
        high = min(high, self.n, max(roomy, math.ceil(needed * hub_room)))
        if not self.min_community:
            low = max(1, min(low, high, self.slots // 2))
        while not self._divides(low, high):
            if high < min(self.max_community or self.n, self.n):
                high += 1
            else:
                low -= 1  # `check` has shown that a given bound is not reached here.
        fewest = max(-(-self.slots // high), 2 if self.mixing else 1)
        return max(low, min(least, self.slots // fewest, high)), high

    def check(self) -> None:
        """Refuse sizes that no degrees could make work."""
        low, high = self.min_community or 1, min(self.max_community or self.n, self.n)
        if self.overlapping_nodes > self.n:
            raise InfeasibleError(
                f"overlapping_nodes={self.overlapping_nodes} is over n={self.n}.",
                *({"overlapping_nodes": self.n // k} for k in (1, 2, 10)),
            )
        count = self.slots // low if self.sizes is None else len(self.sizes)
        if self.memberships > max(1, count):
            raise InfeasibleError(
                f"memberships={self.memberships}, but there is room for {count} communities.",
                {"memberships": count},
                self.free_sizes,
            )
        if self.sizes is not None:
            self._check_given_sizes(self.sizes)
            return
        if low > high:
            cause, most = f"min_community={low} is over the largest size, {high}.", high
        elif not self._divides(low, high):
            cause = (
                f"No sizes from min_community={low} to max_community={high} add up to {self.slots}."
            )
            most = self.slots // -(-self.slots // high)
        elif self.mixing and 2 * low > self.slots:
            cause = (
                f"mixing={self.mixing:g} needs two communities, but min_community={low} leaves "
                "room for one."
            )
            most = self.slots // 2
        else:
            return
        lower = ({"min_community": size} for size in (most, most // 2, None))
        raise InfeasibleError(cause, *lower, {"max_community": None})

    def _check_given_sizes(self, sizes: Array) -> None:
        if sizes.sum() != self.slots:
            raise InfeasibleError(
                f"community_sizes add up to {sizes.sum()}, but must to {self.slots}.",
                {"n": self.n + int(sizes.sum()) - self.slots},
                self.free_sizes,
            )
        if sizes.max() > self.n:
            raise InfeasibleError(
                f"community_sizes holds {sizes.max()}, which is over n={self.n}.", self.free_sizes
            )
        if self.mixing and len(sizes) == 1:
            raise InfeasibleError(
                "With one community no link can leave it.", {"mixing": 0}, self.free_sizes
            )

    def check_degree(self, top: int, *, varies: bool = False) -> None:
        """Refuse a largest degree that no community can hold. If it `varies`, no bound is safe."""
        internal = math.floor((1 - self.mixing) * top + ROUNDING)
        shared_by = self.memberships if self.overlapping_nodes == self.n else 1
        if internal > (self.largest_allowed - 1) * shared_by:
            bound = "max_community" if self.sizes is None else "the largest of community_sizes"
            larger = [] if varies else [internal + 1, 3 * internal // 2]
            raise InfeasibleError(
                f"A node of degree {top} has {internal} links inside its community at "
                f"mixing={self.mixing:g}, but {bound} is {self.largest_allowed}.",
                *({"max_community": size} for size in larger),
                {"max_degree": self.largest_degree},
                {"hub_community": True},
                {"max_community": None},
                self.free_sizes,
            )
        smallest = int(self.sizes.min()) if self.sizes is not None else self.min_community or 1
        external, outside = math.floor(self.mixing * top + ROUNDING), self.n - smallest
        if external > outside:
            raise InfeasibleError(
                f"A node of degree {top} has {external} external links at mixing={self.mixing:g}, "
                f"but only {outside} nodes are outside even the smallest community.",
                {"mixing": math.floor(outside / top * 100) / 100},
                {"max_degree": math.floor(outside / self.mixing)},
                self.free_sizes,
            )
