"""The temperature that gives a requested mixing.

The search is over the *heat* T/(1 + T), on which mixing depends more evenly than on T.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from plantednet.core.communities import leaves_community, outside_shares
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.models.hyperbolic.geometry import HOTTEST
from plantednet.models.hyperbolic.grower import Grower

if TYPE_CHECKING:
    from plantednet.models.hyperbolic.sampler.fast import Sampler

_GOOD = 0.001
_GOOD_IF_LARGE = 0.005
_TOLERANCE = 0.01
_MOST_TRIALS = 25
_GUIDED_TRIALS = 3
_SAMPLED_NODES = 2**14
_LARGE = 8 * _SAMPLED_NODES
_MOST_HEAT = HOTTEST / (1 + HOTTEST)

Miss = Callable[[float], float]
"""From a heat to the mixing there, less the one that is wanted."""


def _temperature(heat: float) -> float:
    return min(HOTTEST, heat / (1 - heat))


def _close_in(miss: Miss, low: float, high: float) -> float:
    """The last heat tried between two, or the nearer of them if the goal is not in between."""
    below, above = miss(low), miss(high)
    guess = low if below >= 0 else high
    for trial in range(_MOST_TRIALS if below < 0 < above else 0):
        # False position, with bisection in turn so that noise cannot stall it.
        guess = low + (high - low) * (below / (below - above) if trial % 2 else 0.5)
        error = miss(guess)
        if abs(error) <= _GOOD:
            break
        low, below, high, above = (
            (guess, error, high, above) if error < 0 else (low, below, guess, error)
        )
    return guess


def _estimated_mixing(sampler: "Sampler", nodes: Network) -> float:
    """From the links of some nodes. An end counts inversely to the mean degree at its age."""
    ends = sampler.sampled_edges(nodes.n // _SAMPLED_NODES)
    octaves = np.frexp(nodes.n / (ends + 1.0))[1]  # Each has half as many nodes as the last.
    inverse_degrees = np.ldexp(1 / np.bincount(octaves.ravel()).clip(1)[octaves], -octaves)
    weights = inverse_degrees[:, 0] + inverse_degrees[:, 1]
    return float(weights[leaves_community(replace(nodes, edges=ends))].sum() / weights.sum())


def _follow_estimates(miss: Miss, estimated_miss: Miss) -> bool:
    """Whether the goal was met. Each trial shows the estimates' bias, which the next allows for."""
    estimates: dict[float, float] = {}
    bias, least_miss = 0.0, 1.0

    def corrected(heat: float) -> float:
        if heat not in estimates:
            estimates[heat] = estimated_miss(heat)
        return estimates[heat] - bias

    for _ in range(_GUIDED_TRIALS):
        low = max((heat for heat in estimates if corrected(heat) < 0), default=0.0)
        high = min((heat for heat in estimates if heat > low), default=_MOST_HEAT)
        heat = _close_in(corrected, low, high)
        bias, least_miss = estimates[heat] - miss(heat), min(least_miss, abs(miss(heat)))
        if least_miss <= _GOOD_IF_LARGE:
            break
    return least_miss <= _TOLERANCE


@dataclass(frozen=True)
class AtMixing:
    grower: Grower
    mixing: float

    def __call__(self, seed: int, threads: int) -> Network:
        """Link the same nodes at trial temperatures, and keep the network that comes closest."""
        from plantednet.models.hyperbolic.sampler.fast import Sampler

        fields, n = self.grower.place(seed, threads), self.grower.growth.n
        is_large = n >= _LARGE  # Only the fast sampler takes so many.
        sampler = is_large and Sampler.prepare(self.grower.growth, fields["angles"], seed, threads)
        best: tuple[float, float, Network] | None = None

        @functools.cache
        def miss(heat: float) -> float:
            nonlocal best
            temperature = _temperature(heat)
            growth = replace(self.grower.growth, temperature=temperature)
            grower = replace(self.grower, growth=growth)
            if sampler:
                edges = sampler.at(temperature).all_edges(threads)
            else:
                edges = grower.link(fields["angles"], seed, threads)
            network = grower.network(edges, fields, threads)
            error = float(outside_shares(edges, leaves_community(network)).mean()) - self.mixing
            if best is None or abs(error) < abs(best[0]):
                best = error, temperature, network
            return error

        nodes = Network(n, np.empty((0, 2), np.int32), **fields)
        if not sampler or not _follow_estimates(
            miss,
            lambda heat: _estimated_mixing(sampler.at(_temperature(heat)), nodes) - self.mixing,
        ):
            _close_in(miss, 0.0, _MOST_HEAT)
        assert best is not None
        error, temperature, network = best
        if abs(error) > _TOLERANCE and not (miss(0.0) < 0 < miss(_MOST_HEAT) and n < 1000):
            least, most = (self.mixing + miss(heat) for heat in (0.0, _MOST_HEAT))
            raise InputError(
                f"mixing={self.mixing:g} is out of reach: these nodes give {least:.3f} at T=0 and "
                f"{most:.3f} at T={HOTTEST:g}. More communities or links raise that range, and a "
                "smaller spread lowers its start."
            )
        achieved = network.provenance.setdefault("achieved", {})
        achieved.update(mixing=self.mixing + error, temperature=temperature)
        return network
