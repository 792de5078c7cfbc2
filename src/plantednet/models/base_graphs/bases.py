"""Step one of LFR: the base network, which fixes the degrees."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from plantednet.core.convert.any_graph import as_network
from plantednet.core.convert.attributes import with_attributes
from plantednet.core.degrees import is_graphical
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.models.advice import UnmetError
from plantednet.models.base_graphs.laws import PowerLaw, draw_degrees
from plantednet.models.definition import whole_numbers
from plantednet.models.table import get_model
from plantednet.runtime.arrays import Array

BASES = ("cm", "ba", "ev")
MAX_GAME_MOVES = 1.25e10


class Game(NamedTuple):
    """The evolutionary model's prisoner's dilemma."""

    temptation: float
    selection: float
    additions: int
    rounds: int

    def check_size(self, n: int) -> None:
        limit = math.isqrt(int(2 * MAX_GAME_MOVES * self.additions / self.rounds))
        if n > limit:
            raise InputError(
                f"n={n} is over the evolutionary model's limit of {limit}, as its game takes "
                "quadratic time. Use fewer nodes, or the BA model."
            )


GAME = Game(temptation=1.5, selection=0.99, additions=10, rounds=1)


@dataclass(frozen=True)
class Degrees:
    """A degree sequence, given or to be drawn."""

    n: int
    mean_degree: float
    top: int
    draw: Callable[[np.random.Generator], Array]
    parameters: dict[str, Any]
    extra_work: float = 0


def given_degrees(n: int | None, degrees: Any, directed: bool = False) -> Degrees:
    given = whole_numbers("degrees", degrees, length=n)
    n, top = len(given), int(given.max())
    if top >= n:
        raise InputError(f"degrees holds {top}, but {n} nodes allow at most {n - 1}.")
    if given.sum() % 2 and not directed:
        raise InputError(f"degrees add up to {given.sum()}, which is odd. Change one of them by 1.")
    if not (directed or is_graphical(given)):
        raise InputError("No simple graph has these degrees (Erdős–Gallai). Lower the largest.")
    return Degrees(n, given.mean(), top, lambda _: given, {"degrees": given})


def power_law_degrees(
    n: int, mean: float | None, top: int | None, gamma: float | None, room: int
) -> Degrees:
    """`room` is the most that a default `top` may be."""
    mean = max(1.0, min(20.0, (top or room) / 2)) if mean is None else mean
    gamma = 3.0 if gamma is None else gamma
    if max(mean, top or 0) > n - 1:
        name, value = ("mean_degree", mean) if mean > n - 1 else ("max_degree", top)
        raise UnmetError(
            f"{name}={value:g} is too large for n={n}.", *({name: (n - 1) // k} for k in (1, 2, 4))
        )
    top = top or max(math.ceil(mean), min(round(3 * mean), room))
    if mean > top:
        raise UnmetError(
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
        raise UnmetError(
            f"With gamma={gamma:g} and max_degree={top}, the hubs need more partners than there "
            "are.",
            {"max_degree": top // 2},
            {"max_degree": math.isqrt(int(n * mean)) - 1},
        )

    return Degrees(n, mean, top, draw, {"mean_degree": mean, "max_degree": top, "gamma": gamma})


def link_counts(n: int, m: int | None, mean_degree: float | None = None) -> Callable[[], Array]:
    """How many links each node of a growing base makes: `m`, or what gives the mean degree."""
    if m is not None and m >= n:
        raise UnmetError(
            f"m={m} is too large for n={n}.", *({"m": (n - 1) // k} for k in (1, 4, 10))
        )
    if m is not None:
        return lambda: np.minimum(np.arange(n), m)
    assert mean_degree is not None
    if not 2 * (n - 1) / n <= mean_degree <= n - 1:
        raise UnmetError(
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


def given_base(base: Any, n: int | None) -> Base:
    """From a graph, a path, or a table with either `model` and its options or `n` and `edges`."""
    from plantednet.formats.reading import read
    from plantednet.formats.folder import checksum

    if isinstance(base, dict) and "model" in base:
        return _generated_base(base, n)
    if isinstance(base, str | os.PathLike):
        if not Path(base).exists():
            raise InputError(f"base={str(base)!r} is not one of {', '.join(BASES)}, nor a file.")
        network = read(base).undirected()
    elif isinstance(base, dict) and base.keys() - {"names"} == {"n", "edges"}:
        network = Network.from_edges(base["edges"], base["n"])
        network = with_attributes(
            network, {"name": base["names"]} if base.get("names") else {}, None
        )
    else:
        network = as_network(base).undirected()
    if n not in (None, network.n):
        raise InputError(f"n={n}, but the base network has {network.n} nodes. Leave n out.")

    def names() -> list[Any]:
        given = [] if network.names is None else network.names.tolist()
        return [name if isinstance(name, int) else str(name) for name in given]

    summary = {"edges": len(network.edges), "checksum": checksum(network.edges, network.n)}
    return Base(
        network.n,
        2 * len(network.edges) / max(1, network.n),
        lambda _: network,
        {"base": summary},
        lambda: {"base": {"n": network.n, "edges": network.edges.tolist(), "names": names()}},
        varies=False,
    )


def _generated_base(table: dict[str, Any], n: int | None) -> Base:
    model = get_model(table["model"])
    options = ({"n": n} if n else {}) | {k: value for k, value in table.items() if k != "model"}
    recipe = model.plan(options)
    if n not in (None, recipe.parameters["n"]):
        raise InputError(f"n={n}, but the base has n={recipe.parameters['n']}. Give it once.")

    def draw(rng: np.random.Generator) -> Network:
        drawn = {"seed": int(rng.integers(2**48)), "threads": 1}
        return model.generate(drawn | options).undirected()

    mean_degree = recipe.memory / 4 / recipe.parameters["n"]  # An upper bound will do.
    seed = {} if options.get("seed") is None else {"seed": int(options["seed"])}
    plain = {"model": model.name, **recipe.parameters, **seed}
    return Base(recipe.parameters["n"], mean_degree, draw, {"base": plain}, dict, recipe.extra_work)
