"""The equations of the PSO model, in float64. Time t counts from 1."""

import math
from dataclasses import dataclass

import numpy as np

from plantednet.core.geometry import distance
from plantednet.core.pairs import all_pairs
from plantednet.runtime.arrays import Array

HOTTEST = 100.0


@dataclass(frozen=True)
class Growth:
    """How a network grows, whatever its angles."""

    n: int
    m: float
    temperature: float
    gamma: float

    @property
    def beta(self) -> float:
        return 1 / (self.gamma - 1)

    @property
    def stretch(self) -> float:
        """The factor on all radii that keeps the degree exponent at γ when T > 1."""
        return max(1.0, self.temperature)

    @property
    def clique(self) -> int:
        """How many of the first nodes link to everything older."""
        return math.ceil(self.m) + 1

    @property
    def edge_count(self) -> int:
        later = int(self.n * self.m) - int(self.clique * self.m)
        return math.comb(self.clique, 2) + later

    @property
    def radius_constant(self) -> float:
        """ln(2T / (m sin πT)), continued to T=0."""
        angle = math.pi * self.temperature
        return math.log(2 / (math.pi * self.m) * (angle / math.sin(angle) if angle else 1.0))

    def clique_edges(self) -> Array:
        return all_pairs(self.clique)

    def quota(self, node: int) -> int:
        return int((node + 1) * self.m) - int(node * self.m)

    def radii(self, time: int, start: int = 0, stop: int | None = None) -> Array:
        """The radii, at `time`, of the nodes from `start` to `stop`."""
        radii = np.arange(start + 1, (time if stop is None else stop) + 1, dtype=np.float64)
        np.log(radii, out=radii)
        radii *= 2 * self.stretch * self.beta
        radii += 2 * self.stretch * (1 - self.beta) * math.log(time)
        return radii

    def distances(self, angles: Array, node: int) -> Array:
        """From a node to each older one, at the node's birth."""
        radii = self.radii(node + 1)
        return distance(radii[node], radii[:node], angles[node] - angles[:node])

    def log_weights(self, angles: Array, node: int) -> Array:
        """ln p of equation (1), for T > 0. As logarithms, they do not underflow at low T."""
        distances = self.distances(angles, node)
        if self.temperature >= 1:
            return -distances / (2 * self.temperature)
        log_time, fading = math.log(node + 1), 1 - self.beta
        integral = -math.expm1(-fading * log_time) / fading if fading else log_time
        disk = 2 * log_time - 2 * (self.radius_constant + math.log(integral))
        return -np.logaddexp(0, (distances - disk) / (2 * self.temperature))
