"""Network in, numbers out. docs/measures.md gives the definitions."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from numbers import Integral
from typing import Any

from plantednet.core.convert.any_graph import as_network
from plantednet.errors import InputError, log, look_up
from plantednet.measures.context import Context, UndefinedError
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.machine import resolve_threads
from plantednet.runtime.seeds import resolve_seed


@dataclass(frozen=True)
class Measure:
    module: str
    """Where the function of the measure's name is. It loads on first use."""
    by_default: bool = True
    needs_labels: bool = False
    cost: str | None = None
    """A function there that estimates the seconds on one thread."""


MEASURES = {
    "mixing": Measure("planted", needs_labels=True),
    "planted_modularity": Measure("planted", needs_labels=True),
    "clustering": Measure("local"),
    "transitivity": Measure("local"),
    "assortativity": Measure("local"),
    "lcp_correlation": Measure("local", cost="lcp_seconds"),
    "path_length": Measure("paths"),
    "powerlaw_exponent": Measure("power_law"),
    "powerlaw_p": Measure("power_law", by_default=False, cost="powerlaw_seconds"),
    "modularity": Measure("modularity", by_default=False, cost="modularity_seconds"),
    "structural_consistency": Measure("perturbation", by_default=False, cost="consistency_seconds"),
    "omega": Measure("against_nulls", by_default=False, cost="small_world_seconds"),
    "sigma": Measure("against_nulls", by_default=False, cost="small_world_seconds"),
    "rich_club_p": Measure("against_nulls", by_default=False, cost="rich_club_seconds"),
    "one_way_correlation": Measure("local", by_default=False),
    "largest_degree": Measure("local", by_default=False),
    "mixing_limit": Measure("planted", by_default=False),
}
MAX_SECONDS = 1800
_CHEAP_SECONDS = 20


def _function(entry: Measure, name: str) -> Callable[["Context"], Any]:
    return getattr(import_module(f"plantednet.measures.{entry.module}"), name)  # type: ignore[no-any-return]


def _seconds(entry: Measure, context: "Context") -> float:
    return float(_function(entry, entry.cost)(context)) if entry.cost else 0.0


def _cheap_names(context: "Context") -> list[str]:
    network, names = context.network, []
    labelled = network.labels is not None or network.memberships is not None
    for name, entry in MEASURES.items():
        if entry.by_default and (labelled or not entry.needs_labels):
            if _seconds(entry, context) <= _CHEAP_SECONDS:
                names.append(name)
            else:
                log.warning(f"{name} is not cheap on this network. Ask for it by name.")
    return names


class Measurements(dict[str, float]):
    """Each measure's value by name, with what qualifies it."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.seed = seed
        self.standard_errors: dict[str, float] = {}
        """For each value that is an estimate."""
        self.reasons: dict[str, str] = {}
        """For each value that is NaN."""


def measure(
    net: Any,
    names: str | Iterable[str] | None = None,
    *,
    repeats: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Measurements:
    """Measure a network, as an undirected graph without weights.

    With no `names`, give the cheap measures. `repeats` replaces each stochastic measure's own
    number of repetitions. The result is a dict that also has `standard_errors` and `reasons`.

    >>> import plantednet as pn
    >>> triangle = pn.Network.from_edges([(0, 1), (1, 2), (0, 2)], labels=[0, 0, 0])
    >>> measure(triangle, ["clustering", "mixing"])
    {'clustering': 1.0, 'mixing': 0.0}
    """
    network = as_network(net)
    if repeats is not None and not (isinstance(repeats, Integral) and 1 <= repeats <= 10**6):
        raise InputError(f"repeats={repeats!r}: it must be a whole number from 1 to a million.")
    result = Measurements(resolve_seed(seed))
    context = Context(network, repeats, result.seed, resolve_threads(threads))
    names = None if names is None else [names] if isinstance(names, str) else list(names)
    dear = any(not look_up("measure", name, MEASURES).by_default for name in names or [])
    size = math.inf if dear else 100 * (network.n + len(network.edges))
    interruptible(_fill, result, context, names, size=size)
    return result


def _fill(result: Measurements, context: Context, names: list[str] | None) -> None:
    network = context.network
    chosen = {name: MEASURES[name] for name in (_cheap_names(context) if names is None else names)}
    for name, entry in chosen.items():
        if (seconds := _seconds(entry, context)) > MAX_SECONDS:
            raise InputError(
                f"{name} would take about {seconds / 3600:,.1f} hours on {network.n:,} nodes and "
                f"{len(network.edges):,} edges, and the limit is half an hour. Use fewer repeats "
                "or a smaller network."
            )
    if ignored := network.edge_properties():
        log.warning(f"The measures ignore the network's {ignored}.")
    for name, entry in chosen.items():
        try:
            value = _function(entry, name)(context)
        except UndefinedError as undefined:
            value, result.reasons[name] = float("nan"), str(undefined)
            log.warning(f"{name} is undefined: {undefined}.")
        if isinstance(value, tuple):
            value, result.standard_errors[name] = value[0], float(value[1])
        result[name] = float(value)
