"""Network in, numbers out. docs/measures.md gives the definitions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from numbers import Integral
from typing import TYPE_CHECKING, Any

from plantednet.convert import as_network
from plantednet.errors import InputError, log, look_up
from plantednet.support.machine import resolve_threads
from plantednet.support.seeds import resolve_seed

if TYPE_CHECKING:
    from plantednet.measures.subject import Estimate


@dataclass(frozen=True)
class Measure:
    module: str
    """Where the function of the measure's name is. It loads on first use."""
    cheap: bool = True
    needs_labels: bool = False


MEASURES = {
    "mixing": Measure("planted", needs_labels=True),
    "clustering": Measure("local"),
}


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
    from plantednet.measures.subject import Subject, UndefinedError

    network = as_network(net)
    if names is None:
        labelled = network.labels is not None or network.memberships is not None
        names = [k for k, m in MEASURES.items() if m.cheap and (labelled or not m.needs_labels)]
    chosen = {
        n: look_up("measure", n, MEASURES) for n in ([names] if isinstance(names, str) else names)
    }
    if repeats is not None and not (isinstance(repeats, Integral) and 1 <= repeats <= 10**6):
        raise InputError(f"repeats={repeats!r}: it must be a whole number from 1 to a million.")
    result = Measurements(resolve_seed(seed))
    subject = Subject(network, repeats, result.seed, resolve_threads(threads))
    ignored = ["weights"] * (network.weights is not None) + ["direction"] * network.directed
    if ignored:
        log.warning(f"The measures ignore the network's {' and '.join(ignored)}.")
    for name, entry in chosen.items():
        compute: Callable[[Subject], Estimate | float]
        compute = getattr(import_module(f"plantednet.measures.{entry.module}"), name)
        try:
            value = compute(subject)
        except UndefinedError as undefined:
            value, result.reasons[name] = float("nan"), str(undefined)
            log.warning(f"{name} is undefined: {undefined}.")
        if isinstance(value, tuple):
            value, result.standard_errors[name] = value[0], float(value[1])
        result[name] = float(value)
    return result
