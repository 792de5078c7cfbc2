"""The contract of a task: what its methods see, and how their answers are judged."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from plantednet.core.network import Network
from plantednet.core.pairs import key_pairs, renumbered_keys
from plantednet.runtime.arrays import Array
from plantednet.runtime.catalogue import Catalogue
from plantednet.runtime.options import Options
from plantednet.runtime.seeds import stream
from plantednet.tasks.method import Method
from plantednet.tasks.score import Score

Answer = dict[str, Array]
"""A method's answer in the task's own terms, with the network's own numbers for its nodes."""
Pause = Callable[[], AbstractContextManager[Any]]


def shuffle(network: Network, seed: int) -> tuple[Network, Array]:
    """The bare graph with its nodes shuffled and its edges sorted, and each node's new number."""
    numbers = stream(seed, "disguise").permutation(network.n)
    keys = renumbered_keys(network.edges, numbers, ordered=network.directed)
    weights = None if network.weights is None else network.weights[np.argsort(keys)]
    keys.sort()
    edges = key_pairs(keys, network.n, out=keys.view(np.int32).reshape(-1, 2))
    return Network(network.n, edges, weights=weights, directed=network.directed), numbers


@dataclass(frozen=True, eq=False)
class Problem(ABC):
    """A task on one network. A subclass's further fields are the task's options."""

    network: Network
    seed: int

    @cached_property
    def _shuffled(self) -> tuple[Network, Array]:
        return shuffle(self.network, self.seed)

    @cached_property
    def own_numbers(self) -> Array:
        """For each node that a method sees, its number in the network."""
        inverse = np.empty_like(self._shuffled[1])
        inverse[self._shuffled[1]] = np.arange(len(inverse))
        return inverse

    @property
    def shown(self) -> Network:
        """All that a method may know."""
        return self._shuffled[0]

    @property
    def hidden(self) -> Array:
        """The links that methods do not see, with the network's own numbers."""
        return np.empty((0, 2), np.int32)

    @property
    def withheld(self) -> list[str]:
        """What the task itself hides from every method."""
        facts = {
            "weights": self.network.weights is not None and self.shown.weights is None,
            "direction": self.network.directed and not self.shown.directed,
        }
        return [name for name, is_withheld in facts.items() if is_withheld]

    def shown_to(self, method: Method) -> Network:
        """A reference method may declare that it uses the true coordinates."""
        angles, radii = self.network.angles, self.network.radii
        if "coordinates" not in method.uses or angles is None or radii is None:
            return self.shown
        return replace(self.shown, angles=angles[self.own_numbers], radii=radii[self.own_numbers])

    @abstractmethod
    def read(self, path: Path) -> Any:
        """What a program wrote, as a function might have returned it."""

    @abstractmethod
    def accept(self, returned: Any, pause: Pause) -> Answer:
        """A method may still be working, block by block. Our own work goes inside `pause()`."""

    @abstractmethod
    def found(self, answer: Answer) -> Any:
        """The answer as a user would have it from `detect` or `predict`."""

    @abstractmethod
    def score(self, answer: Answer, names: Sequence[str]) -> dict[str, Any]:
        """The scores, and any other columns of the row."""


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    problem: type[Problem]
    methods: Catalogue[Method]
    scores: Catalogue[Score]
    needs_labels: bool
    usual_scores: tuple[str, ...]
    """The first is the one to rank by."""
    usual_cover_scores: tuple[str, ...]
    """The same, where the planted communities overlap."""
    null_scores: tuple[str, ...] = ()
    """What is scored on a network without communities, if the task needs them."""

    @cached_property
    def options(self) -> Options:
        return Options(self.problem, self.name, skip=("network", "seed"))

    @property
    def usual_methods(self) -> list[str]:
        return [name for name, entry in self.methods.built_in.items() if entry.by_default]
