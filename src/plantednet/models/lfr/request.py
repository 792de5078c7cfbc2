"""What is asked of LFR's communities, and the reasons for which it cannot be met."""

import math
from dataclasses import dataclass

from plantednet.errors import InputError
from plantednet.support.arrays import Array

ROUNDING = 1e-9  # So that 0.7 × 10 is 7.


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
    def places(self) -> int:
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
    def tolerance(self) -> float:
        return max(0.005, 2 / self.n)

    def _divides(self, low: int, high: int) -> bool:
        return low <= high and -(-self.places // high) <= self.places // low

    def size_range(self, degrees: Array, hub_room: float, least: int) -> tuple[int, int]:
        """Bounds that were not given follow the degrees, and yield where they must."""
        top = int(degrees.max())
        needed = min(self.largest_allowed, math.ceil((1 - self.mixing) * top - ROUNDING) + 1)
        low = self.min_community or max(3, int(degrees[degrees > 0].min()))
        high = self.max_community or max(top, math.ceil(needed * hub_room), 2 * low)
        roomy = self.places // self.memberships if self.overlapping_nodes else self.n
        if self.mixing:  # With over half of the external stubs, a community would lack partners.
            roomy = min(roomy, int(0.45 * self.n), self.n - math.ceil(self.mixing * top))
        high = min(high, self.n, max(roomy, math.ceil(needed * hub_room)))
        if not self.min_community:
            low = max(1, min(low, high, self.places // 2))
        while not self._divides(low, high):
            if high < min(self.max_community or self.n, self.n):
                high += 1
            else:
                low -= 1  # `check` has shown that a given bound is not reached here.
        fewest = max(-(-self.places // high), 2 if self.mixing else 1)
        return max(low, min(least, self.places // fewest, high)), high

    def check(self) -> None:
        """Refuse sizes that no degrees could make work."""
        low, high = self.min_community or 1, min(self.max_community or self.n, self.n)
        if self.overlapping_nodes > self.n:
            raise InputError(f"overlapping_nodes={self.overlapping_nodes}: use at most n={self.n}.")
        count = self.places // low if self.sizes is None else len(self.sizes)
        if self.memberships > max(1, count):
            raise InputError(
                f"memberships={self.memberships}, but there is room for {count} communities."
            )
        if self.sizes is not None:
            self._check_given_sizes(self.sizes)
        elif low > high:
            raise InputError(f"min_community={low} is over the largest size. Use at most {high}.")
        elif not self._divides(low, high):
            raise InputError(
                f"No sizes from min_community={low} to max_community={high} add up to "
                f"{self.places}. Lower min_community to {self.places // -(-self.places // high)}."
            )
        elif self.mixing and 2 * low > self.places:
            raise InputError(
                f"mixing={self.mixing:g} needs two communities, but min_community={low} leaves "
                f"room for one. Use at most {self.places // 2}."
            )

    def _check_given_sizes(self, sizes: Array) -> None:
        if sizes.sum() != self.places:
            raise InputError(f"community_sizes add up to {sizes.sum()}, but must to {self.places}.")
        if sizes.max() > self.n:
            raise InputError(f"community_sizes holds {sizes.max()}. Use at most n={self.n}.")
        if self.mixing and len(sizes) == 1:
            raise InputError("With one community no link can leave it. Use mixing=0.")

    def check_degree(self, top: int, remedy: str) -> None:
        """Refuse a largest degree that no community can hold."""
        internal = math.floor((1 - self.mixing) * top + ROUNDING)
        shared_by = self.memberships if self.overlapping_nodes == self.n else 1
        if internal > (self.largest_allowed - 1) * shared_by:
            bound = "max_community" if self.sizes is None else "the largest of community_sizes"
            hubs = ", or ask for hub_community" if self.sizes is None else ""
            raise InputError(
                f"A node of degree {top} has {internal} links inside its community at "
                f"mixing={self.mixing:g}, but {bound} is {self.largest_allowed}. Raise it to "
                f"{internal + 1} or more{remedy.format(self.largest_degree)}{hubs}."
            )
        smallest = int(self.sizes.min()) if self.sizes is not None else self.min_community or 1
        external = math.floor(self.mixing * top + ROUNDING)
        if external > self.n - smallest:
            raise InputError(
                f"A node of degree {top} has {external} external links at mixing={self.mixing:g}, "
                f"but only {self.n - smallest} nodes are outside even the smallest community. "
                f"Lower mixing to {math.floor((self.n - smallest) / top * 100) / 100:g}, or allow "
                f"communities of {self.n - external}."
            )
