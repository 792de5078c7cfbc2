"""Hashes of what is known before a row runs: input files, and functions that are objects."""

import contextlib
import dis
import functools
import hashlib
import inspect
import os
import sys
import types
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from plantednet.experiments.dependencies import places
from plantednet.experiments.dependencies.suspects import files_under, is_document
from plantednet.runtime.seeds import digest


def of_file(path: Path) -> str:
    if path.is_dir():
        files = (file for file in files_under(str(path)) if not is_document(file))
        return digest([(os.path.relpath(file, path), places.file_hash(file)) for file in files])
    return places.file_hash(str(path))


def is_library(module: types.ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return file is None or places.is_library(os.path.abspath(file))


def of_object(value: Any, by_value: str = "") -> Any:
    """Plain data that changes with a function's code and with all that it refers to.

    Unlike a pickle, it does not change with a notebook's cell numbers or with a restart. Workers
    import modules for themselves, which is traced, except the package `by_value`, which is sent.
    """
    return _Fingerprint(by_value)(value)


@dataclass(frozen=True)
class _Fingerprint:
    by_value: str
    within: frozenset[int] = frozenset()

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str | int | float | bytes | None):
            return repr(value)
        if id(value) in self.within:
            return "cycle"
        inner = _Fingerprint(self.by_value, self.within | {id(value)})
        if isinstance(value, types.ModuleType):
            is_sent = f"{value.__name__}.".startswith(f"{self.by_value}.")
            members = {k: v for k, v in vars(value).items() if is_sent and not k.startswith("__")}
            return [value.__name__, inner(members)]
        if isinstance(value, list | tuple):
            return list(map(inner, value))
        if isinstance(value, set | frozenset | dict):
            items = value.items() if isinstance(value, dict) else value
            return sorted(digest(inner(item)) for item in items)
        if isinstance(value, types.CodeType):
            return inner([value.co_code, value.co_consts, value.co_names, value.co_varnames])
        if isinstance(value, functools.partial):
            return inner([value.func, value.args, value.keywords])
        if isinstance(value, types.MethodType):
            return inner([value.__func__, value.__self__])
        if isinstance(value, property):
            return inner(value.fget)
        if isinstance(value, classmethod | staticmethod):
            return inner(value.__func__)
        if isinstance(value, functools.cached_property):
            return inner(value.func)
        is_users = not is_library(sys.modules.get(type(value).__module__))
        if (
            callable(value)
            and hasattr(value, "__wrapped__")
            and not (is_users or inspect.isfunction(value))
        ):
            return inner(value.__wrapped__)  # numba's and functools' wrappers
        if inspect.isclass(value) or (inspect.isroutine(value) and not is_users):
            return _of_definition(value, inner)
        if is_users and hasattr(value, "__dict__"):
            return inner([type(value), vars(value)])
        with contextlib.suppress(Exception):  # What cannot be pickled, such as a lock, is no data.
            return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()
        return type(value).__name__


def _of_definition(value: Any, inner: _Fingerprint) -> Any:
    module = sys.modules.get(getattr(value, "__module__", None) or "builtins")
    if module and is_library(module) and not hasattr(value, "__wrapped__"):
        return [module.__name__, getattr(value, "__qualname__", "")]
    if inspect.isclass(value):
        members = {k: v for k, v in vars(value).items() if callable(v) or not k.startswith("__")}
        return inner([members, value.__bases__])
    if not inspect.isfunction(value):
        return getattr(value, "__qualname__", "")
    names = set(_globals_in(value.__code__)) & value.__globals__.keys()
    cells = [cell.cell_contents for cell in value.__closure__ or ()]
    used = {name: value.__globals__[name] for name in names}
    defaults = value.__defaults__, value.__kwdefaults__
    return inner([value.__code__, defaults, cells, used, vars(value)])


def _globals_in(code: types.CodeType) -> Iterator[str]:
    """Not `co_names`, by which `net.n` would depend on a notebook's variable `n`."""
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
        elif isinstance(instruction.argval, types.CodeType):
            yield from _globals_in(instruction.argval)
