"""The graph that is being measured, and the work that several measures share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from plantednet.network import Network
from plantednet.support.arrays import Array

T = TypeVar("T")


class UndefinedError(Exception):
    """The measure has no value on this graph. The message says why."""


class Estimate(NamedTuple):
    value: float
    standard_error: float


@dataclass
class Subject:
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
        from plantednet.support.adjacency import count_degrees

        return count_degrees(self.edges, self.n)

    def once(self, compute: Callable[["Subject"], T]) -> T:
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return self._shared[compute]  # type: ignore[no-any-return]

    def require_edges(self) -> None:
        if len(self.edges) == 0:
            raise UndefinedError("the network has no edges")
