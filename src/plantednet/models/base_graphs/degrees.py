"""Degree sequences for the configuration model, given or drawn from a power law."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from plantednet.core.degrees import is_graphical
from plantednet.errors import InputError
from plantednet.models.advice import InfeasibleError
from plantednet.models.base_graphs.power_law import PowerLaw, draw_degrees
from plantednet.models.checks import whole_numbers
from plantednet.runtime.arrays import Array


@dataclass(frozen=True)
class DegreeSequence:
    """A degree sequence, given or to be drawn."""

    n: int
    mean_degree: float
    top: int
    draw: Callable[[np.random.Generator], Array]
    parameters: dict[str, Any]
    extra_work: float = 0


def given_degrees(n: int | None, degrees: Any, directed: bool = False) -> DegreeSequence:
    given = whole_numbers("degrees", degrees, length=n)
    n, top = len(given), int(given.max())
    if top >= n:
        raise InputError(f"degrees holds {top}, but {n} nodes allow at most {n - 1}.")
    if given.sum() % 2 and not directed:
        raise InputError(f"degrees add up to {given.sum()}, which is odd. Change one of them by 1.")
    if not (directed or is_graphical(given)):
        raise InputError("No simple graph has these degrees (Erdős–Gallai). Lower the largest.")
    return DegreeSequence(n, given.mean(), top, lambda _: given, {"degrees": given})


def power_law_degrees(
    n: int, mean: float | None, top: int | None, gamma: float | None, room: int
) -> DegreeSequence:
    """`room` is the most that a default `top` may be."""
    mean = max(1.0, min(20.0, (top or room) / 2)) if mean is None else mean
    gamma = 3.0 if gamma is None else gamma
    if max(mean, top or 0) > n - 1:
        name, value = ("mean_degree", mean) if mean > n - 1 else ("max_degree", top)
        raise InfeasibleError(
            f"{name}={value:g} is too large for n={n}.", *({name: (n - 1) // k} for k in (1, 2, 4))
        )
    top = top or max(math.ceil(mean), min(round(3 * mean), room))
    if mean > top:
        raise InfeasibleError(
            f"mean_degree={mean:g} is over max_degree={top}.",
            {"mean_degree": top},
            {"max_degree": None},
            {"mean_degree": None},
        )
    law = PowerLaw.with_mean(mean, top, gamma)

    def draw(rng: np.random.Generator) -> Array:
        for _ in range(30):
            degrees = draw_degrees(law, n, mean, rng)
            if is_graphical(degrees):
                return degrees
        raise InfeasibleError(
            f"With gamma={gamma:g} and max_degree={top}, the hubs need more partners than there "
            "are.",
            {"max_degree": top // 2},
            {"max_degree": math.isqrt(int(n * mean)) - 1},
        )

    return DegreeSequence(
        n, mean, top, draw, {"mean_degree": mean, "max_degree": top, "gamma": gamma}
    )
