"""The public call that measures a network."""

import math
from collections.abc import Iterable
from typing import Annotated

from plantednet.core.any_graph import as_network
from plantednet.core.network import NetworkArgument
from plantednet.errors import InputError, log
from plantednet.measures.context import Estimate, MeasureContext, UndefinedError
from plantednet.measures.table import MEASURES, Measure
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.machine import resolve_threads
from plantednet.runtime.options import Options, Seed, Threads, citing, option
from plantednet.runtime.seeds import resolve_seed

MAX_SECONDS = 1800
_CHEAP_SECONDS = 20


def _listing(by_default: bool) -> str:
    return ", ".join(name for name, entry in MEASURES.items() if entry.by_default == by_default)


Names = Annotated[
    str | Iterable[str] | None,
    option(
        f"The measures to give. By default they are the cheap ones that apply: {_listing(True)}. "
        f"The others are {_listing(False)}.",
        depth=1,
    ),
]
Repeats = Annotated[
    int | None,
    option("Replaces each stochastic measure's own number of repetitions.", ge=1, le=10**6),
]


class Measurements(dict[str, float]):
    """Each measure's value by name, with what qualifies it.

    Parameters
    ----------
    seed : int
        The seed that the stochastic measures used.

    Attributes
    ----------
    standard_errors : dict of str to float
        For each value that is an estimate.
    reasons : dict of str to str
        For each value that is NaN.
    """

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.seed = seed
        self.standard_errors: dict[str, float] = {}
        self.reasons: dict[str, str] = {}


@citing(*dict.fromkeys(entry.reference for entry in MEASURES.values() if entry.reference))
def measure(
    net: NetworkArgument,
    names: Names = None,
    *,
    repeats: Repeats = None,
    seed: Seed = None,
    threads: Threads = None,
) -> Measurements:
    """Measure a network, as an undirected graph without weights.

    The result is a dict that also has `standard_errors`, and `reasons` for the values that are NaN.

    >>> import plantednet as pn
    >>> triangle = pn.Network.from_edges([(0, 1), (1, 2), (0, 2)], labels=[0, 0, 0])
    >>> measure(triangle, ["clustering", "mixing"])
    {'clustering': 1.0, 'mixing': 0.0}
    """
    checked = _OPTIONS.check({"repeats": repeats, "seed": seed, "threads": threads})
    context = MeasureContext(
        as_network(net),
        checked["repeats"],
        resolve_seed(checked["seed"]),
        resolve_threads(checked["threads"]),
    )
    named = None if names is None else _look_up(names)
    return interruptible(_compute, context, named, size=math.inf)


_OPTIONS = Options(measure, skip=["net"])


def _look_up(names: str | Iterable[str]) -> list[Measure]:
    listed = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    return list(dict.fromkeys(MEASURES[name] for name in listed))


def _cheap_measures(context: MeasureContext) -> list[Measure]:
    network, cheap = context.network, []
    labelled = network.labels is not None or network.memberships is not None
    for entry in MEASURES.values():
        if entry.by_default and (labelled or not entry.needs_labels):
            if entry.cost(context) <= _CHEAP_SECONDS:
                cheap.append(entry)
            else:
                log.warning(f"{entry.name} is not cheap on this network. Ask for it by name.")
    return cheap


def _compute(context: MeasureContext, named: list[Measure] | None) -> Measurements:
    network, result = context.network, Measurements(context.seed)
    chosen = _cheap_measures(context) if named is None else named
    for entry in chosen:
        if (seconds := entry.cost(context)) > MAX_SECONDS:
            raise InputError(
                f"{entry.name} would take about {seconds / 3600:,.1f} hours on {network.n:,} nodes "
                f"and {len(network.edges):,} edges, and the limit is half an hour. Use fewer "
                "repeats or a smaller network."
            )
    if ignored := network.edge_properties():
        log.warning(f"The measures ignore the network's {ignored}.")
    for entry in chosen:
        try:
            value = entry.function(context)
        except UndefinedError as undefined:
            value, result.reasons[entry.name] = math.nan, str(undefined)
            log.warning(f"{entry.name} is undefined: {undefined}.")
        if isinstance(value, Estimate):
            result.standard_errors[entry.name] = float(value.standard_error)
            value = value.value
        result[entry.name] = float(value)
    return result
