"""The graph that is being measured, and the work that several measures share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from plantednet.core.adjacency import count_degrees
from plantednet.core.network import Network
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import memory_bytes, thread_map

T = TypeVar("T")


class UndefinedError(Exception):
    """The measure has no value on this graph. The message says why."""


class Estimate(NamedTuple):
    value: float
    standard_error: float


def mean_of(values: Array) -> Estimate:
    """A single value has no standard error."""
    error = values.std(ddof=1) / math.sqrt(len(values)) if len(values) > 1 else math.nan
    return Estimate(values.mean(), error)


def share(outcomes: Array) -> Estimate:
    """The error counts one more of each outcome, so that a share of 0 does not look certain."""
    smoothed = (outcomes.sum() + 1) / (len(outcomes) + 2)
    return Estimate(outcomes.mean(), math.sqrt(smoothed * (1 - smoothed) / len(outcomes)))


@dataclass
class MeasureContext:
    """A network as a plain undirected graph, with the options of one call of `measure`."""

    network: Network
    repeats: int | None = None
    seed: int = 0
    threads: int = 1
    _cache: dict[Any, Any] = field(default_factory=dict)

    @property
    def n(self) -> int:
        return self.network.n

    @cached_property
    def edges(self) -> Array:
        return self.network.undirected().edges

    @cached_property
    def degrees(self) -> Array:
        return count_degrees(self.edges, self.n)

    def cached(self, compute: Callable[["MeasureContext"], T]) -> T:
        """Compute something once, for all the measures that need it."""
        if compute not in self._cache:
            self._cache[compute] = compute(self)
        return self._cache[compute]  # type: ignore[no-any-return]

    def repeat(self, trial: Callable[[int], Any], default: int, memory_each: float = 0) -> Array:
        """Each trial draws from a stream of its own, so threads do not change the outcome."""
        threads = max(1, min(self.threads, int(memory_bytes() / 2 / (memory_each + 1))))
        return np.array(thread_map(trial, range(self.repeats or default), threads))

    def require_edges(self) -> None:
        if len(self.edges) == 0:
            raise UndefinedError("the network has no edges")
