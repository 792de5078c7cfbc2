"""The contract of a score."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

from plantednet.errors import InputError
from plantednet.references import Reference


@dataclass(frozen=True)
class Score:
    function: Callable[[Any], float]
    label: str
    """As a figure or a table names it."""
    takes: Literal["partitions", "covers", "ranks"]
    """What the function compares. A partition is also a cover."""
    reference: Reference | None
    higher_is_better: bool = True

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def summary(self) -> str:
        return inspect.cleandoc(self.function.__doc__ or "").partition("\n")[0]


def refuse_cover(scores: Iterable[Score]) -> None:
    for score in scores:
        if score.takes == "partitions":
            raise InputError(
                f"{score.name} compares partitions, but a node is in several communities. "
                "Use onmi or omega_index."
            )
