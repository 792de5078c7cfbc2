"""A digest of everything that numba reads when it compiles a kernel.

It is taken from the objects in memory, which are what numba compiles. The files on disk may have
been edited or upgraded since they were imported. Comments and line numbers do not count.
"""

import hashlib
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core import datamodel, imputils
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.typing import templates

_first_values: dict[tuple[str, str], Any] = {}


def kernel_digest(dispatcher: Any, argument_types: Any) -> str | None:
    """None if a global that the kernel uses has had two values in this process.

    Functions that are already compiled keep the earlier value, so no digest would be true.
    """
    walk = _Walk(_package(dispatcher.py_func.__module__))
    walk.add((dispatcher, argument_types))
    waiting = [entry for entry in _extensions() if walk.owns(entry[0])]
    while used := [entry for entry in waiting if walk.reaches(*entry[:2])]:
        waiting = [entry for entry in waiting if not walk.reaches(*entry[:2])]
        # The order of registration depends on the order of imports.
        walk.add(sorted(used, key=lambda entry: entry[0].__module__))
    return None if walk.rebound else walk.digest.hexdigest()


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]


def _extensions() -> Iterator[tuple[Any, Any, Any]]:
    """The implementation, target and details of each overload, lowering and data model.

    A kernel uses these without naming them: `a + b` on vectors, for example. So one counts if
    the kernel names its target or any definition in its file. Keep a type's operators beside it.
    """
    for target, kind in templates.builtin_registry.globals:
        for template in getattr(kind, "templates", ()):
            if hasattr(template, "_overload_func"):
                yield template._overload_func, target, template._jit_options
            else:
                yield from ((base, target, None) for base in template.__mro__[:2])
    yield from imputils.builtin_registry.functions
    for kind, model in datamodel.default_manager._handlers.items():
        yield model, kind, None


def _names(code: CodeType) -> list[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return sorted(set(code.co_names).union(*inner))


class _Walk:
    """Follows references through one package. Other libraries' objects count by name."""

    def __init__(self, package: str) -> None:
        self.digest = hashlib.sha256()
        self.rebound = False
        self._package = package
        self._seen: dict[int, int] = {}
        self._modules: set[str] = set()

    def owns(self, value: Any) -> bool:
        return _package(getattr(value, "__module__", None)) == self._package

    def reaches(self, implementation: Any, target: Any) -> bool:
        return implementation.__module__ in self._modules or id(target) in self._seen

    def add(self, value: Any) -> None:
        label, parts = self._split(value)
        self.digest.update(repr((type(value).__name__, label, len(parts))).encode())
        for part in parts:
            self.add(part)

    def _split(self, value: Any) -> tuple[Any, list[Any]]:
        """A label with a complete `repr`, and the values that this one refers to."""
        match value:
            case Dispatcher():
                return None, [value.targetoptions, value.locals, value.py_func]
            case _Intrinsic():
                return value._prefer_literal, [value._defn]
            case FunctionType() | BuiltinFunctionType() | type():
                return self._definition(value)
            case staticmethod() | classmethod():
                return None, [value.__func__]
            case property():
                return None, [value.fget]
            case CodeType():
                arguments = value.co_argcount, value.co_kwonlyargcount, value.co_flags
                names = value.co_names, value.co_varnames, value.co_freevars
                return (value.co_code, value.co_exceptiontable, arguments, names), [value.co_consts]
            case ModuleType():
                return value.__name__, []
            case types.BaseTuple():  # Its name leaves out a named tuple's fields.
                return None, [getattr(value, "instance_class", None), *value.types]
            case types.Dispatcher():
                return None, [value.dispatcher]
            case np.ndarray() | np.generic():
                return (value.dtype, value.shape, value.strides, value.tobytes()), []
            case tuple() | list():
                return getattr(value, "_fields", None), list(value)
            case set() | frozenset():
                return None, sorted(value, key=repr)
            case dict():
                return None, list(value.items())
        return repr(value), []

    def _definition(self, value: Any) -> tuple[Any, list[Any]]:
        if id(value) in self._seen:
            return self._seen[id(value)], []
        self._seen[id(value)] = len(self._seen)
        name = value.__module__, value.__qualname__
        if not self.owns(value):
            return name, []
        self._modules.add(value.__module__)
        if isinstance(value, type):
            members = {
                key: member
                for key, member in vars(value).items()
                if key == "_fields" or not key.startswith("_") or self.owns(member)
            }
            return name, [value.__bases__, members, getattr(value.__new__, "__defaults__", None)]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = dict(self._globals(value.__globals__, _names(value.__code__), ()))
        return name, [value.__code__, value.__defaults__, value.__kwdefaults__, cells, used]

    def _globals(
        self, scope: dict[str, Any], names: list[str], outer: tuple[str, ...]
    ) -> Iterator[tuple[tuple[str, str], Any]]:
        """The values that the names may stand for, as in `LIMIT` or `module.LIMIT`."""
        path = (*outer, scope["__name__"])
        for name in filter(scope.__contains__, names):
            key, value = (path[-1], name), scope[name]
            if _first_values.setdefault(key, value) is not value:
                _first_values[key], self.rebound = object(), True
            yield key, value
            ours = isinstance(value, ModuleType) and _package(value.__name__) == self._package
            if ours and value.__name__ not in path:
                yield from self._globals(vars(value), names, path)
