"""A function of the user's, which workers import or unpickle: a method, or a generator."""

import functools
import importlib
import inspect
import os
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from plantednet.errors import InputError
from plantednet.experiments.dependencies import fingerprints
from plantednet.experiments.dependencies.suspects import named_data
from plantednet.experiments.dependencies.watch import Watched
from plantednet.runtime.seeds import digest


@dataclass(frozen=True)
class UserFunction:
    name: str
    """As "module:name"."""
    pickled: bytes
    """The function or its name, and its options. Unpickling may import."""
    fingerprint: str
    watched: Watched

    def bound(self, seed: int, *arguments: Any, **more: Any) -> Callable[[], Any]:
        """The call, ready to be timed. A function without a `seed` still repeats its answer."""
        if (folder := str(self.watched.folder)) not in sys.path:
            sys.path.insert(0, folder)
        function, options = cloudpickle.loads(self.pickled)
        if isinstance(function, str):
            module, _, name = function.partition(":")
            function = functools.reduce(getattr, name.split("."), importlib.import_module(module))
        signature = inspect.signature(function)
        # A generator has no other use for further keywords, but a method may pass them on.
        takes_any = not arguments and any(
            parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values()
        )
        keywords = ({"seed": seed} if "seed" in signature.parameters or takes_any else {}) | options
        signature.bind(*arguments, **keywords | more)
        random.seed(seed)
        np.random.seed(seed)
        return functools.partial(function, *arguments, **keywords | more)


def watching(folder: Path, depends: Sequence[str]) -> Watched:
    paths = tuple(os.path.abspath(folder / os.path.expanduser(path)) for path in depends)
    for path in paths:
        if not os.path.exists(path):
            raise InputError(f"depends names {path}, which does not exist.")
    return Watched(folder, paths)


def user_function(target: Any, options: Mapping[str, Any], watched: Watched) -> UserFunction:
    module = by_value = ""
    if isinstance(target, str) and all(target.partition(":")):
        name, module = target, target.partition(":")[0]
    elif callable(target):
        inner = getattr(target, "func", target)
        home = getattr(inner, "__module__", "")
        name = f"{home}:{getattr(inner, '__name__', type(inner).__name__)}"
        if home in sys.modules and not fingerprints.is_library(sys.modules[home]):
            by_value = home
    else:
        raise InputError(f'function={target!r}: write it as "module:name".')
    try:
        pickled = _pickled((target, dict(options)), by_value)
        code = digest(fingerprints.of_object(target, by_value))
        fingerprint = digest(code, fingerprints.of_object(dict(options), by_value))
    except Exception as error:
        raise InputError(f"the function cannot be sent to a worker: {error}") from None
    watched = replace(
        watched,
        module=module.partition(".")[0],
        tenant=module or code,
        named=frozenset(named_data(pickled, {str(watched.folder), os.getcwd()})),
    )
    return UserFunction(name, pickled, fingerprint, watched)


def _pickled(value: Any, by_value: str) -> bytes:
    """With the user's own module by value, so that workers run the code that was fingerprinted."""
    if not by_value:
        return bytes(cloudpickle.dumps(value))
    cloudpickle.register_pickle_by_value(sys.modules[by_value])
    try:
        return bytes(cloudpickle.dumps(value))
    finally:
        cloudpickle.unregister_pickle_by_value(sys.modules[by_value])


def plain(value: Any) -> Any:
    """A value as JSON can hold it. An object stands as its type and a hash of its state."""
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return list(map(plain, value))
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    name = getattr(value, "__name__", type(value).__name__)
    return f"<{name} {digest(fingerprints.of_object(value))[:8]}>"
