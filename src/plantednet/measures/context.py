"""The graph that is being measured, and the work that several measures share."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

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
class Context:
    network: Network
    repeats: int | None = None
    seed: int = 0
    threads: int = 1
    _shared: dict[Any, Any] = field(default_factory=dict)

    @property
    def n(self) -> int:
        return self.network.n

    @cached_property
    def edges(self) -> Array:
        return self.network.undirected().edges

    @cached_property
    def degrees(self) -> Array:
        from plantednet.core.adjacency import count_degrees

        return count_degrees(self.edges, self.n)

    def cached(self, compute: Callable[["Context"], T]) -> T:
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return self._shared[compute]  # type: ignore[no-any-return]

    def repeat(self, trial: Callable[[int], Any], default: int, memory_each: float = 0) -> Array:
        """Each trial draws from a stream of its own, so threads do not change the outcome."""
        threads = max(1, min(self.threads, int(memory_bytes() / 2 / (memory_each + 1))))
        return np.array(thread_map(trial, range(self.repeats or default), threads))

    def require_edges(self) -> None:
        if len(self.edges) == 0:
            raise UndefinedError("the network has no edges")
