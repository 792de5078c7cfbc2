"""The base networks that LFR rewires, and the two that grow."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.models.advice import InfeasibleError
from plantednet.models.base_graphs.game import GAME
from plantednet.runtime.arrays import Array

BASES = ("cm", "ba", "ev")


def link_counts(n: int, m: int | None, mean_degree: float | None = None) -> Callable[[], Array]:
    """How many links each node of a growing base makes: `m`, or what gives the mean degree."""
    if m is not None and m >= n:
        raise InfeasibleError(
            f"m={m} is too large for n={n}.", *({"m": (n - 1) // k} for k in (1, 4, 10))
        )
    if m is not None:
        return lambda: np.minimum(np.arange(n), m)
    assert mean_degree is not None
    if not 2 * (n - 1) / n <= mean_degree <= n - 1:
        raise InfeasibleError(
            f"mean_degree={mean_degree:g} is too {'low' if mean_degree < 2 else 'high'} for a "
            f"growing base with n={n}.",
            *({"mean_degree": k} for k in ((2, 4) if mean_degree < 2 else (n // 2, n // 5))),
        )
    edges = round(n * mean_degree / 2)
    # The least m whose network has that many edges; some nodes then make one link fewer.
    most = math.ceil(n - 0.5 - math.sqrt(max(0, (n - 0.5) ** 2 - 2 * edges)) - 1e-9)

    def counts() -> Array:
        later, total = n - most - 1, edges - math.comb(most + 1, 2)
        shares = np.diff(np.arange(later + 1) * total // max(1, later))
        return np.append(np.arange(most + 1), shares)

    return counts


@dataclass(frozen=True)
class Base:
    n: int
    mean_degree: float
    draw: Callable[[np.random.Generator], Network]
    parameters: dict[str, Any]
    replay_with: Callable[[], dict[str, Any]] = dict
    extra_work: float = 0
    varies: bool = True
    """Whether the degrees depend on the seed."""


def growing_base(name: str, n: int, m: int | None, mean_degree: float | None) -> Base:
    if m is not None and mean_degree is not None:
        raise InputError(f"With base={name!r}, give m or mean_degree, not both.")
    m = min(10, n - 1) if m is None and mean_degree is None else m
    counts = link_counts(n, m, mean_degree)
    if name == "ev":
        GAME.check_size(n)

    def draw(rng: np.random.Generator) -> Network:
        from plantednet.models.base_graphs import growth

        if name == "ba":
            return Network(n, growth.preferential_edges(counts(), rng))
        return Network(n, growth.evolutionary_edges(counts(), GAME, rng)[0])

    game_work = n**2 / 20 if name == "ev" else 0
    return Base(n, mean_degree or 2.0 * (m or 0), draw, {"m": m}, extra_work=game_work)
