"""Truncated power laws for degrees and for community sizes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plantednet.models.advice import InfeasibleError
from plantednet.runtime.arrays import Array


@dataclass(frozen=True)
class PowerLaw:
    low: int
    high: int
    exponent: float
    low_share: float = 1.0
    """A factor on the lowest value's probability, by which the mean can be anything."""

    @classmethod
    def with_mean(cls, mean: float, high: int, exponent: float) -> "PowerLaw":
        if mean == high:
            return cls(high, high, exponent)
        values = np.arange(1.0, high + 1)
        weights = values**-exponent
        # The law from `low` up has the mean if the weighted deviations from it add up to 0.
        surplus = np.cumsum((weights * (values - mean))[::-1])[::-1]
        if surplus[0] > 1e-12:
            least = float(np.average(values, weights=weights))
            averages = np.cumsum(weights * values) / np.cumsum(weights)
            raise InfeasibleError(
                f"mean_degree={mean:g} is too low for gamma={exponent:g} and max_degree={high}, "
                "as even degrees from 1 up average more.",
                {"mean_degree": math.ceil(least * 100) / 100},
                {"max_degree": int(np.count_nonzero(averages <= mean))},
                {"mean_degree": math.ceil(1.5 * least)},
            )
        index = int(np.flatnonzero(surplus <= 0).max(initial=0))
        share = surplus[index + 1] / (weights[index] * (mean - index - 1))
        return cls(index + 1, high, exponent, share)

    @cached_property
    def _tails(self) -> Array:
        """The weight of each value and all above it, from the highest down."""
        weights = (np.arange(self.high, self.low - 1, -1) / self.low) ** -float(self.exponent)
        weights[-1] *= self.low_share
        return np.cumsum(weights)

    def at(self, quantiles: Array, least: int = 0) -> Array:
        """The values at quantiles from the top, given that they are at least `least`."""
        tail = self._tails[self.high - max(self.low, min(least, self.high))]
        return np.asarray(self.high - np.searchsorted(self._tails, quantiles * tail))


def adjust_to_total(
    values: Array, total: int, low: int, high: int, rng: np.random.Generator
) -> None:
    """Change random values by one, in place and within the bounds, until they have the total."""
    while missing := total - int(values.sum()):
        free = np.flatnonzero(values < high if missing > 0 else values > low)
        values[rng.choice(free, min(abs(missing), len(free)), replace=False)] += np.sign(missing)


def draw_degrees(law: PowerLaw, n: int, mean: float, rng: np.random.Generator) -> Array:
    """One degree from each of n equal strata, so that little is left to adjust to meet the mean."""
    degrees = law.at((np.arange(n) + rng.random(n)) / n)
    total = 2 * min(round(n * mean / 2), n * law.high // 2)
    adjust_to_total(degrees, total, min(law.low, total // n), law.high, rng)
    rng.shuffle(degrees)
    return degrees


def draw_sizes(law: PowerLaw, slots: int, rng: np.random.Generator, reserved: Array) -> Array:
    """Sizes that add up to `slots`. The `reserved` ones come first, and are kept if possible."""
    reserved = np.clip(reserved, law.low, law.high)
    sizes = np.concatenate([reserved, law.at(rng.random(slots // law.low + 1))])
    count = int(np.searchsorted(np.cumsum(sizes), slots))  # So many fit with room to spare.
    count += slots - sizes[:count].sum() >= law.low
    sizes = sizes[: np.clip(count, -(-slots // law.high), slots // law.low)]
    sizes[-1] = np.clip(slots - sizes[:-1].sum(), law.low, law.high)
    free = sizes[len(reserved) :]
    wanted = slots - int(sizes[: len(reserved)].sum())
    if len(free) * law.low <= wanted <= len(free) * law.high:
        adjust_to_total(free, wanted, law.low, law.high, rng)
    else:
        adjust_to_total(sizes, slots, law.low, law.high, rng)
    return sizes
