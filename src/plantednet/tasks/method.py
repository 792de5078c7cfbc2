"""The contract of a method, whatever its task."""

import contextlib
import functools
import inspect
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from plantednet.core.convert.graphs import bare_igraph
from plantednet.core.igraph_calls import seeded_igraph
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.references import CSARDI_2006, Reference
from plantednet.runtime.options import REQUIRED, Option, Options, document, option
from plantednet.tasks.library import Library

GraphForm = Literal["network", "igraph", "networkx", "scipy"]
Use = Literal["weights", "direction", "coordinates"]


def in_form(network: Network, form: GraphForm) -> Any:
    """A copy, so that a method cannot spoil the next one's input."""
    if form != "network":
        return getattr(network, f"to_{form}")()
    weights = None if network.weights is None else network.weights.copy()
    return replace(network, edges=network.edges.copy(), weights=weights, provenance={})


@functools.cache
def _compile(function: Callable[..., Any]) -> None:
    """Run it on a tiny network, so that loading its kernels is not part of a timed call."""
    function(Network.from_edges([(0, 1), (2, 3)]), seed=0)


@dataclass(frozen=True)
class Method:
    name: str
    function: Callable[..., Any]
    options: Options
    graph: GraphForm
    uses: frozenset[Use]
    references: tuple[Reference, ...]
    most_nodes: int | None
    by_default: bool
    is_native: bool = False
    """Our own code, which only reads the network. `implementation="igraph"` runs igraph's."""
    is_slow: bool = False
    """Compiled code that may run long even on a small network, out of Ctrl-C's reach."""
    finds_covers: bool = False
    library: Library | None = None

    @property
    def summary(self) -> str:
        return " ".join(inspect.cleandoc(self.function.__doc__ or "").split("\n\n")[0].split())

    def form(self, options: Mapping[str, Any]) -> GraphForm:
        """The form in which it takes the network under these options."""
        asks_for_igraph = self.is_native and options.get("implementation") == "igraph"
        return "igraph" if asks_for_igraph else self.graph

    def papers(self, implementations: Collection[str]) -> tuple[Reference, ...]:
        """What to cite if these implementations ran."""
        return self.references + (CSARDI_2006,) * (self.is_native and "igraph" in implementations)

    def require_library(self) -> dict[str, str]:
        """Import the library that it needs, if any, and give its name and version."""
        if self.library is None:
            return {}
        return {self.library.name: self.library.load(self.name).__version__.split()[0]}

    def require_fit(self, n: int, has_coordinates: bool, network: str = "the network") -> None:
        if self.most_nodes is not None and n > self.most_nodes:
            raise InputError(
                f"{self.name} is limited to {self.most_nodes} nodes, not {n}. Choose a method "
                "without such a limit."
            )
        if "coordinates" in self.uses and not has_coordinates:
            raise InputError(
                f"{self.name} needs coordinates, and {network} has none. pso, npso and gpa give "
                "them."
            )

    def ignores(self, network: Network) -> list[str]:
        present: dict[Use, bool] = {
            "weights": network.weights is not None,
            "direction": network.directed,
        }
        return [use for use, is_there in present.items() if is_there and use not in self.uses]

    def prepare(self, network: Network, options: Mapping[str, Any]) -> Callable[[int], Any]:
        """Convert the network now, so that the call, which takes the seed, can be timed alone."""
        self.require_library()
        checked, seen = self.options.check(options), self._as_seen(network)
        is_igraph = self.form(checked) == "igraph"
        if is_igraph:
            graph = bare_igraph(seen)
        elif self.is_native:
            graph = seen
            _compile(self.function)
        else:
            graph = in_form(seen, self.graph)
        takes_seed = "seed" in inspect.signature(self.function).parameters

        def call(seed: int) -> Any:
            with seeded_igraph(seed) if is_igraph else contextlib.nullcontext():
                return self.function(graph, **checked, **({"seed": seed} if takes_seed else {}))

        return call

    def _as_seen(self, network: Network) -> Network:
        """Only what the method declares that it uses."""
        self.require_fit(network.n, network.angles is not None and network.radii is not None)
        weights = network.weights if "weights" in self.uses else None
        seen = Network(network.n, network.edges, weights=weights, directed=network.directed)
        if "coordinates" in self.uses:
            seen = replace(seen, angles=network.angles, radii=network.radii)
        seen = seen if "direction" in self.uses else seen.undirected()
        if seen.weights is not None and (seen.weights <= 0).any():
            raise InputError(
                f"{self.name} needs positive weights, and one is {seen.weights.min():g}. "
                "To do without them, pass weighted=False (--unweighted)."
            )
        return seen


@document
def method(
    *references: Annotated[Reference, option("Its papers.")],
    graph: Annotated[GraphForm, option("The form in which it takes the network.")] = "network",
    uses: Annotated[
        Collection[Use], option("Any of 'weights', 'direction' and 'coordinates'. It sees no more.")
    ] = (),
    most_nodes: Annotated[int | None, option("The largest network that it accepts.")] = None,
    by_default: Annotated[
        bool, option("Whether an experiment that lists no methods runs it. No plug-in is run so.")
    ] = True,
) -> Callable[[Callable[..., Any]], Method]:
    """Declare a method of detection or prediction.

    The function takes the graph, then `seed` if it needs one, and its options. It may return
    whatever a function in an experiment may.
    """

    def declare(function: Callable[..., Any]) -> Method:
        first = next(iter(inspect.signature(function).parameters))
        options = Options(function, skip=(first, "seed"))
        facts = graph, frozenset(uses), references, most_nodes, by_default
        return Method(function.__name__, function, options, *facts)

    return declare


def slow(entry: Method) -> Method:
    return replace(entry, is_slow=True)


def overlapping(entry: Method) -> Method:
    return replace(entry, finds_covers=True)


def needing(library: Library) -> Callable[[Method], Method]:
    return lambda entry: replace(entry, library=library)


def options_of(methods: Iterable[Method]) -> dict[str, Option]:
    """All of their options, for a call that takes any of them. Each says whose it is."""
    owners: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    entries: dict[str, Option] = {}
    for member in methods:
        for name, entry in member.options.items():
            entries.setdefault(name, entry)
            is_required = entry.default is REQUIRED
            default = "It is required." if is_required else f"By default {entry.default!r}."
            owners[name][f"{entry.description} {default}"].append(member.name)
    merged = {}
    for name, entry in entries.items():
        words = (f"For {' and '.join(names)}: {text}" for text, names in owners[name].items())
        note = option(" ".join(words), depth=entry.note.depth)
        merged[name] = replace(entry, note=note, default=None)
    return merged


def papers_of(methods: Iterable[Method]) -> list[Reference]:
    return list(dict.fromkeys(paper for member in methods for paper in member.references))
