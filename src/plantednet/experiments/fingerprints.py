"""Hashes of everything that a stored row depends on."""

import ast
import contextlib
import functools
import hashlib
import inspect
import os
import re
import site
import sys
import sysconfig
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cloudpickle

from plantednet.support.seeds import digest


def of_file(path: Path) -> str:
    if path.is_dir():
        return digest([(p.name, of_file(p)) for p in sorted(path.iterdir()) if p.is_file()])
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def module_files(name: str, root: Path) -> Iterator[Path]:
    """The files under `root` that importing a module of this name runs."""
    for part in filter(None, name.split(".")):
        yield from filter(Path.is_file, (root / f"{part}.py", root / part / "__init__.py"))
        root = root / part


def of_scripts(paths: list[Path], root: Path) -> list[str]:
    """Files, and the scripts that they import or mention, from beside them or from `root`."""
    seen, waiting = set[Path](), list(paths)
    while waiting:
        path = waiting.pop().resolve()
        if path not in seen:
            seen.add(path)
            waiting += (
                _local_imports(path, root) if path.suffix == ".py" else _named_scripts(path, root)
            )
    return sorted(digest(path.name, of_file(path)) for path in seen)


def _named_scripts(path: Path, root: Path) -> Iterator[Path]:
    """The scripts that a small wrapper mentions."""
    if path.is_file() and path.stat().st_size < 10**5:
        for name in re.findall(rb"[\w./-]{1,200}\.(?:py|sh|R|r|jl|m|pl|jar)\b", path.read_bytes()):
            places = root / name.decode(), path.parent / name.decode().lstrip("/")
            yield from filter(Path.is_file, places)


def _local_imports(path: Path, root: Path) -> Iterator[Path]:
    with contextlib.suppress(SyntaxError, ValueError):  # Running it will report that.
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        # A folder that the script names may be one that it puts on its path.
        texts = (node.value for node in nodes if isinstance(node, ast.Constant))
        named = [
            root / text for text in texts if isinstance(text, str) and os.path.isdir(root / text)
        ]
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = getattr(node, "module", None) or ""
                for alias in node.names:
                    for folder in {
                        root,
                        *named,
                        *path.parents[: max(2, getattr(node, "level", 0))],
                    }:
                        yield from module_files(f"{package}.{alias.name}", folder)


@functools.cache
def _library_folders() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [Path(folder).resolve() for folder in [*folders, str(Path(__file__).parents[1])]]


def is_library(module: types.ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return file is None or any(map(Path(file).resolve().is_relative_to, _library_folders()))


def _of_module(module: types.ModuleType) -> Any:
    if is_library(module):
        package = sys.modules.get(module.__name__.partition(".")[0])
        return [module.__name__, str(getattr(package, "__version__", ""))]
    file = Path(getattr(module, "__file__", ""))
    return of_scripts([file], file.parent) if file.is_file() else module.__name__


def of_object(value: Any, seen: frozenset[int] = frozenset()) -> Any:
    """Plain data that changes with a function's code and with all that it refers to.

    Unlike a pickle, it does not change with a notebook's cell numbers or with a restart.
    """
    if isinstance(value, str | int | float | bytes | None):
        return repr(value)
    if id(value) in seen:
        return "cycle"
    inner = functools.partial(of_object, seen=seen | {id(value)})
    if isinstance(value, types.ModuleType):
        return _of_module(value)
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
    if callable(value) and hasattr(value, "__wrapped__") and not inspect.isfunction(value):
        return inner(value.__wrapped__)  # numba's and functools' wrappers
    if inspect.isroutine(value) or inspect.isclass(value):
        return _of_definition(value, inner)
    if not is_library(sys.modules.get(type(value).__module__)) and hasattr(value, "__dict__"):
        return inner([type(value), vars(value)])
    with contextlib.suppress(Exception):  # What cannot be pickled, such as a lock, is no data.
        return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()
    return type(value).__name__


def _of_definition(value: Any, inner: Any) -> Any:
    module = sys.modules.get(getattr(value, "__module__", None) or "builtins")
    if module and is_library(module) and not hasattr(value, "__wrapped__"):
        return [_of_module(module), getattr(value, "__qualname__", "")]
    if inspect.isclass(value):
        members = {k: v for k, v in vars(value).items() if callable(v) or not k.startswith("__")}
        return inner([members, value.__bases__])
    if not inspect.isfunction(value):
        return getattr(value, "__qualname__", "")
    names = set(_names_in(value.__code__)) & value.__globals__.keys()
    cells = [cell.cell_contents for cell in value.__closure__ or ()]
    used = {name: value.__globals__[name] for name in names}
    return inner([value.__code__, value.__defaults__, value.__kwdefaults__, cells, used])


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)
