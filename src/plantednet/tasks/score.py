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
    takes: Literal["partitions", "covers", "network", "ranks"]
    """What the function compares. A partition is also a cover, and "network" needs no truth."""
    reference: Reference | None
    higher_is_better: bool = True

    @property
    def needs_truth(self) -> bool:
        return self.takes != "network"

    @property
    def worst(self) -> float:
        """What a failed run counts as, so that failing on the hard networks cannot help."""
        return 0.0 if self.higher_is_better else 1.0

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
