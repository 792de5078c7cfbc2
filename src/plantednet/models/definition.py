"""How a model is declared.

A model is a function whose signature states its options, with their limits and help. It checks what
the signature cannot, and returns a `Recipe`. So an experiment can be validated without generating.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Generic, ParamSpec

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, validate_call

from plantednet import __version__
from plantednet.core.network import Network
from plantednet.errors import InputError, invalid, unknown
from plantednet.models.advice import UnmetError, advised
from plantednet.models.synonyms import our_names
from plantednet.runtime.arrays import Array
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.machine import MAX_NODES, require_memory, resolve_threads
from plantednet.runtime.seeds import resolve_seed

P = ParamSpec("P")


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value.item() if isinstance(value, np.generic) else value


def option(help: str, **limits: Any) -> Any:
    return Field(description=help, **limits)


Whole = Annotated[int, BeforeValidator(_number)]
Real = Annotated[float, BeforeValidator(_number)]
# Marks a sequence of numbers, which `numbers` checks. A flat list of them is not an axis.
Numbers = Annotated[Any, "numbers"]
Size = Annotated[Whole, option("Number of nodes.", ge=2, le=MAX_NODES)]
Seed = Annotated[Whole | None, option("Drawn and recorded if not given.")]
Threads = Annotated[Whole | None, option("All cores by default. It never changes the result.")]


def numbers(
    name: str, values: Any, *, length: int | None = None, low: float = -np.inf, high: float = np.inf
) -> Array:
    """A checked array of finite numbers."""
    try:
        array = np.array(values, float)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != 1 or len(array) == 0:
        raise InputError(f"{name}={values!r:.60}: it must be a list of numbers.")
    if length is not None and len(array) != length:
        raise InputError(f"{name} has {len(array)} values. Give {length}.")
    bad = ~np.isfinite(array) | (array < low)
    if bad.any():
        bound = "" if low == -np.inf else f" and at least {low:g}"
        raise InputError(f"{name} holds {array[bad][0]:g}. Every value must be finite{bound}.")
    if array.max() > high:
        raise InputError(f"{name} holds {array.max():g}. Every value must be at most {high:g}.")
    return array


def whole_numbers(name: str, values: Any, *, length: int | None = None, low: int = 0) -> Array:
    array = numbers(name, values, length=length, low=low)
    bad = (array != np.floor(array)) | (array > MAX_NODES)
    if bad.any():
        raise InputError(f"{name} holds {array[bad][0]:g}. It takes whole numbers below 2**31.")
    return array.astype(np.int64)


def refuse_unused(context: str, **options: Any) -> None:
    """An option that would have no effect is an error, not something to ignore."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{name} has no effect with {context}. Leave it out.")


@dataclass(frozen=True)
class Recipe:
    """A checked request. `build` takes the seed and the thread count."""

    build: Callable[[int, int], Network]
    resolved: dict[str, Any]
    """The parameters whose plain, resolved values differ from what was passed."""
    memory: float
    """Peak bytes."""
    has_communities: bool = True
    overlapping: bool = False
    remedy: str = ""
    """What else to do if the memory is too small."""
    parameters: dict[str, Any] = field(default_factory=dict)
    """All parameters that are in effect, as plain data."""
    rehearse: Callable[[int], object] | None = None
    """For a `build` that may refuse a seed: a shorter search, which succeeds only if that does."""
    extra_work: float = 0

    @property
    def work(self) -> float:
        """A rough cost of building, in bytes handled."""
        return self.memory + self.extra_work


class Model(Generic[P]):
    def __init__(self, declare: Callable[P, Recipe], version: int) -> None:
        self.declare = declare
        self.name = declare.__name__
        self.version = version
        self.signature = inspect.signature(declare)
        self.defaults = {name: entry.default for name, entry in self.signature.parameters.items()}

    @functools.cached_property
    def _validate(self) -> Callable[..., dict[str, Any]]:
        @functools.wraps(self.declare)
        def collect(**options: Any) -> dict[str, Any]:
            return options

        return validate_call(config=ConfigDict(allow_inf_nan=False))(collect)

    def _advised(self, error: UnmetError, options: dict[str, Any]) -> InputError:
        def plan_with_room(changed: dict[str, Any]) -> Recipe:
            recipe = self._plan(changed)
            self.require_room(recipe)
            return recipe

        return advised(error, self.name, plan_with_room, options)

    def plan(self, options: dict[str, Any]) -> Recipe:
        try:
            return self._plan(options)
        except UnmetError as error:
            raise self._advised(error, options) from None

    def _plan(self, options: dict[str, Any]) -> Recipe:
        for name in options:
            if name not in self.defaults:
                meant = our_names(str(name), self.defaults)
                raise unknown(f"{self.name} option", name, self.defaults, meant)
        try:
            checked = self._validate(**options)
        except ValidationError as error:
            raise invalid(error) from None
        declare: Callable[..., Recipe] = self.declare
        recipe = declare(**checked)
        parameters = {
            name: value.tolist() if isinstance(value, np.ndarray) else value
            for name, value in (self.defaults | checked | recipe.resolved).items()
            if value is not None and name not in ("seed", "threads")
        }
        return replace(recipe, parameters=parameters)

    def require_room(self, recipe: Recipe) -> None:
        what = f"{self.name} with n={recipe.parameters.get('n')}"
        require_memory(recipe.memory, what, f"Ask for fewer nodes or links{recipe.remedy}.")

    def provenance(self, recipe: Recipe, seed: int) -> dict[str, Any]:
        python = ".".join(map(str, sys.version_info[:3]))
        versions = {"generator": self.version, "plantednet": __version__, "numpy": np.__version__}
        return {
            "model": self.name,
            "parameters": recipe.parameters,
            "seed": seed,
            "versions": versions | {"python": python},
        }

    def generate(self, options: dict[str, Any]) -> Network:
        try:
            return self.attempt(options)
        except UnmetError as error:
            raise self._advised(error, options) from None

    def attempt(self, options: dict[str, Any]) -> Network:
        """As `generate`, but a refusal gives only its cause, and seeks no remedy."""
        recipe = self._plan(options)
        seed, threads = resolve_seed(options.get("seed")), resolve_threads(options.get("threads"))
        self.require_room(recipe)
        network = interruptible(recipe.build, seed, threads, size=recipe.work)
        mean_degree = len(network.edges) * (1 if network.directed else 2) / network.n
        achieved = {"edges": len(network.edges), "mean_degree": mean_degree}
        achieved |= network.provenance.get("achieved", {})
        provenance = self.provenance(recipe, seed) | network.provenance | {"achieved": achieved}
        return replace(network, provenance=provenance)


def model(version: int) -> Callable[[Callable[P, Recipe]], Callable[P, Network]]:
    """Make a declaration into the public call. Raise `version` when a seed's network changes."""

    def decorate(declare: Callable[P, Recipe]) -> Callable[P, Network]:
        definition = Model(declare, version)
        names = inspect.getfullargspec(declare).args

        @functools.wraps(declare)
        def generate(*positional: Any, **options: Any) -> Network:
            # Signature.bind_partial is slow enough to show in a small network's time.
            named = zip(names, positional, strict=False)
            if len(positional) > len(names):
                raise TypeError(f"{definition.name}() takes only {', '.join(names)} by position.")
            return definition.generate(dict(**dict(named), **options))

        plain = [p.replace(annotation=p.empty) for p in definition.signature.parameters.values()]
        shown = inspect.Signature(plain, return_annotation=Network)
        generate.__dict__.update(model=definition, __signature__=shown)
        return generate

    return decorate
