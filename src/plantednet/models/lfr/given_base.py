"""A base network of the user's own choice."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from plantednet.core.any_graph import as_network
from plantednet.core.convert.attributes import with_attributes
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.models.base_graphs.bases import BASES, Base


def given_base(base: Any, n: int | None) -> Base:
    """From a graph, a path, or a table with either `model` and its options or `n` and `edges`."""
    from plantednet.formats.folder import checksum
    from plantednet.formats.reading import read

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
    # Any model can be a base, lfr included, so this one import leads back to the table.
    from plantednet.models.table import get_model

    model = get_model(table["model"])
    options = ({"n": n} if n else {}) | {k: value for k, value in table.items() if k != "model"}
    recipe = model.plan(options)
    if "n" not in recipe.parameters:
        raise InputError(f"{model.name} has no n. Generate its network, and give that as base.")
    if n not in (None, recipe.parameters["n"]):
        raise InputError(f"n={n}, but the base has n={recipe.parameters['n']}. Give it once.")

    def draw(rng: np.random.Generator) -> Network:
        drawn = {"seed": int(rng.integers(2**48)), "threads": 1}
        network = model.generate(drawn | options)
        if network.n != recipe.parameters["n"]:
            raise InputError(
                f"The n of {model.name} is not its number of nodes. Generate its network, and give "
                "that as base."
            )
        return network.undirected()

    mean_degree = recipe.memory / 4 / recipe.parameters["n"]  # An upper bound will do.
    seed = {} if options.get("seed") is None else {"seed": int(options["seed"])}
    plain = {"model": model.name, **recipe.parameters, **seed}
    return Base(recipe.parameters["n"], mean_degree, draw, {"base": plain}, dict, recipe.extra_work)
