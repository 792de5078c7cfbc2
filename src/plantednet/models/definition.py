"""How a model is declared.

A model is a function whose signature states its options, with their limits and help. It checks what
the signature cannot, and returns a `Recipe`. So an experiment can be validated without generating.
"""

import functools
import inspect
import os
import platform
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, ParamSpec

import numpy as np

from plantednet import __version__
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.models.advice import InfeasibleError, advised
from plantednet.models.recipe import Recipe as Recipe
from plantednet.models.synonyms import our_names
from plantednet.references import Reference
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.machine import require_memory, resolve_threads
from plantednet.runtime.options import Option, Options, Seed, Threads, document
from plantednet.runtime.seeds import resolve_seed

P = ParamSpec("P")


def _run_options(*, seed: Seed = None, threads: Threads = None) -> None:
    """Every model takes these, whether it declares them or not. They are not its parameters."""


_RUN_OPTIONS = Options(_run_options)


def _takes_path(option: Option) -> bool:
    classes = (typing.get_origin(kind) or kind for kind in option.kinds)
    return any(isinstance(kind, type) and issubclass(kind, os.PathLike) for kind in classes)


def _choices(option: Option) -> list[object]:
    literals = (kind for kind in option.kinds if typing.get_origin(kind) is Literal)
    return [choice for literal in literals for choice in typing.get_args(literal)]


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


@dataclass(frozen=True, eq=False)
class Model:
    """A model's entry in the table. `model` makes one, and describes the fields."""

    declare: Callable[..., Recipe]
    references: tuple[Reference, ...]
    version: int
    example: str
    has_coordinates: bool
    streams: bool

    @property
    def name(self) -> str:
        return self.declare.__name__

    @property
    def summary(self) -> str:
        """The first sentence of its docstring."""
        paragraph = " ".join((inspect.getdoc(self.declare) or "").partition("\n\n")[0].split())
        sentence, stop, _ = paragraph.partition(". ")
        return sentence + stop.rstrip()

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.declare)

    @functools.cached_property
    def options(self) -> Options:
        options = Options(self.declare)
        options.update({name: item for name, item in _RUN_OPTIONS.items() if name not in options})
        return options

    @functools.cached_property
    def call(self) -> Callable[..., Network]:
        """The public function."""
        parameters = {**self._signature.parameters}
        for name, parameter in inspect.signature(_run_options).parameters.items():
            parameters.setdefault(name, parameter)
        signature = inspect.Signature(list(parameters.values()))

        @functools.wraps(self.declare)
        def call(*positional: Any, **named: Any) -> Network:
            # Names are left to `generate`, which suggests the right one for an unknown one.
            return self.generate(dict(**signature.bind_partial(*positional).arguments, **named))

        call.__annotations__ = {**call.__annotations__, "return": Network}
        call.__dict__.update(entry=self, __signature__=signature)
        return document(call, self.options, self.references, returns=Network)

    @property
    def file_options(self) -> tuple[str, ...]:
        """The options that may name a file: those whose type includes a path."""
        return tuple(name for name, option in self.options.items() if _takes_path(option))

    def input_files(self, options: Mapping[str, Any]) -> dict[str, str]:
        """The paths among these values, as written. An option's named choices are not paths."""
        return {
            name: os.fspath(value)
            for name in self.file_options
            if isinstance(value := options.get(name), str | os.PathLike)
            and value not in _choices(self.options[name])
        }

    def plan(self, options: dict[str, Any]) -> Recipe:
        """Check the options without generating."""
        try:
            return self._plan(options)
        except InfeasibleError as error:
            raise self._advised(error, options) from None

    def generate(self, options: dict[str, Any]) -> Network:
        try:
            return self.attempt(options)
        except InfeasibleError as error:
            raise self._advised(error, options) from None

    def attempt(self, options: dict[str, Any]) -> Network:
        """As `generate`, but a refusal gives only its cause, and seeks no remedy."""
        recipe = self._plan(options)
        seed, threads = resolve_seed(options.get("seed")), resolve_threads(options.get("threads"))
        self.require_room(recipe)
        network = interruptible(recipe.build, seed, threads, size=recipe.work)
        self._require(network, Network, "its recipe must build")
        # A network taken from another model comes with a record that is no longer true.
        notes = {} if "model" in network.provenance else network.provenance
        mean_degree = len(network.edges) * (1 if network.directed else 2) / max(1, network.n)
        achieved = {"edges": len(network.edges), "mean_degree": mean_degree}
        achieved |= notes.get("achieved", {})
        provenance = self.provenance(recipe, seed) | notes | {"achieved": achieved}
        return replace(network, provenance=provenance)

    def require_room(self, recipe: Recipe) -> None:
        """Refuse a recipe that needs more memory than there is."""
        size = f" with n={recipe.parameters['n']}" if "n" in recipe.parameters else ""
        remedy = f"Ask for fewer nodes or links{recipe.remedy}."
        require_memory(recipe.memory, self.name + size, remedy)

    def provenance(self, recipe: Recipe, seed: int) -> dict[str, Any]:
        versions = {"generator": self.version, "plantednet": __version__, "numpy": np.__version__}
        return {
            "model": self.name,
            "parameters": recipe.parameters,
            "seed": seed,
            "versions": versions | {"python": platform.python_version()},
        }

    def _plan(self, options: dict[str, Any]) -> Recipe:
        checked = self.options.check(options, lambda word: our_names(word, self.options))
        declared = self._signature.parameters
        recipe = self.declare(**{name: checked[name] for name in checked if name in declared})
        self._require(recipe, Recipe, "it must return")
        values = dict.fromkeys(declared) | self.options.defaults | checked | recipe.resolved
        parameters = {
            name: _plain(value)
            for name, value in values.items()
            if value is not None and name not in _RUN_OPTIONS
        }
        return replace(recipe, parameters=parameters)

    def _require(self, value: object, kind: type, rule: str) -> None:
        if not isinstance(value, kind):
            raise InputError(
                f"The model {self.name!r} is broken: {rule} a {kind.__name__}, "
                f"not {type(value).__name__}."
            )

    def _advised(self, error: InfeasibleError, options: dict[str, Any]) -> InputError:
        def plan_with_room(changed: dict[str, Any]) -> Recipe:
            recipe = self._plan(changed)
            self.require_room(recipe)
            return recipe

        return advised(error, self.name, plan_with_room, options)


def model(
    *references: Reference,
    version: int,
    example: str = "",
    has_coordinates: bool = False,
    streams: bool = False,
) -> Callable[[Callable[P, Recipe]], Callable[P, Network]]:
    """Make a function from options to a `Recipe` into a model's public call.

    The call returns the network, and also takes `seed` and `threads`. Its `entry` is the `Model`.

    Parameters
    ----------
    *references : Reference
        The papers that define the model.
    version : int
        Raise it whenever a seed's network changes.
    example : str, default ''
        Flags for the example in the command's help.
    has_coordinates : bool, default False
        Whether its networks have angles and radii.
    streams : bool, default False
        Whether `edge_chunks` and `write_shards` take it. Only the hyperbolic models can.

    Examples
    --------
    >>> @model(version=1)
    ... def star(leaves: int = 3):
    ...     edges = [(0, leaf + 1) for leaf in range(leaves)]
    ...     return Recipe(lambda seed, threads: Network.from_edges(edges), has_communities=False)
    >>> star(5, seed=1)
    <Network (star): 6 nodes, 5 edges>
    """

    def decorate(declare: Callable[P, Recipe]) -> Callable[P, Network]:
        return Model(declare, references, version, example, has_coordinates, streams).call

    return decorate
