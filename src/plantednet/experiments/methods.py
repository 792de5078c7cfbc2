"""The three kinds of method: built in, the user's function, and the user's program."""

import functools
import importlib
import inspect
import itertools
import shutil
import subprocess
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle

from plantednet import __version__
from plantednet.errors import InputError, unknown
from plantednet.evaluation import detection, prediction
from plantednet.experiments import fingerprints
from plantednet.experiments.spec import Custom, parse
from plantednet.formats.tables import edge_table
from plantednet.formats.text import write_table
from plantednet.network import Network
from plantednet.support.seeds import digest


@dataclass(frozen=True)
class BuiltIn:
    name: str
    options: dict[str, Any]

    def fingerprint(self) -> str:
        from importlib.metadata import version

        return digest(self.name, self.options, __version__, version("igraph"))


@dataclass(frozen=True)
class Function:
    target: str | bytes
    """As "module:name", or pickled."""
    options: dict[str, Any]
    graph: str
    folder: Path
    sources: Any

    def fingerprint(self) -> str:
        return digest(self.sources, fingerprints.of_object(self.options), self.graph)

    def load(self) -> Callable[..., Any]:
        if isinstance(self.target, bytes):
            return cloudpickle.loads(self.target)  # type: ignore[no-any-return]
        module, _, name = self.target.partition(":")
        if str(self.folder) not in sys.path:
            sys.path.insert(0, str(self.folder))
        # Python's cache of bytecode misses an edit within the same second.
        sys.dont_write_bytecode = True
        return functools.reduce(getattr, name.split("."), importlib.import_module(module))  # type: ignore[return-value]

    def prepare(self, network: Network, seed: int) -> Callable[[], Any]:
        function = self.load()
        if self.graph == "network":  # A copy, so that a method cannot spoil the next one's input.
            weights = None if network.weights is None else network.weights.copy()
            graph = replace(network, edges=network.edges.copy(), weights=weights, provenance={})
        else:
            graph = getattr(network, f"to_{self.graph}")()
        takes_seed = "seed" in inspect.signature(function).parameters
        return lambda: function(graph, **({"seed": seed} if takes_seed else {}) | self.options)


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    folder: Path
    sources: Any

    def fingerprint(self) -> str:
        return digest(self.arguments, self.sources)

    def prepare(self, network: Network, seed: int, scratch: Path) -> Callable[[], Path]:
        edges, out = scratch / "edges.tsv", scratch / "out.tsv"
        write_table(edge_table(network), edges, header=False)
        values = {"{edges}": edges, "{out}": out, "{seed}": seed, "{n}": network.n}
        arguments = [_program(self.arguments[0], self.folder), *self.arguments[1:]]
        for placeholder, value in values.items():
            arguments = [argument.replace(placeholder, str(value)) for argument in arguments]

        def run() -> Path:
            status = subprocess.call(arguments, cwd=self.folder)
            if status:
                raise RuntimeError(f"the command ended with status {status}")
            if not out.exists():
                raise RuntimeError("the command wrote nothing to {out}")
            return out

        return run


Method = BuiltIn | Function | Command


def _program(name: str, folder: Path) -> str:
    """A bare `python` is ours, which has the libraries even if its environment is not active."""
    if name == "python":
        return sys.executable
    found = shutil.which(str(folder / name) if "/" in name else name)
    if found is None:
        raise InputError(
            f"the program {name!r} was not found, or is not executable. The command is a list of "
            "arguments, and no shell reads it. Write a program in this folder as ./name."
        )
    return found


def resolve(name: str, custom: dict[str, dict[str, Any]], folder: Path, links: bool) -> Method:
    built_in: Collection[str] = prediction.PREDICTORS if links else detection.METHODS
    if name not in custom:
        if name not in built_in:
            raise unknown("method", name, [*built_in, *custom])
        return BuiltIn(name, {})
    table = dict(custom[name])
    if isinstance(table.get("command"), str):
        raise InputError('command must be a list of arguments: ["python", "mine.py", "{edges}"].')
    if "method" in table:  # A built-in method's options may stand beside it.
        loose = {key: table.pop(key) for key in table.keys() - Custom.model_fields.keys()}
        table["options"] = {**table.get("options", {}), **loose}
    entry = parse(Custom, table)
    if sum(kind is not None for kind in (entry.command, entry.function, entry.method)) != 1:
        raise InputError("give exactly one of command, function and method.")
    if entry.method is not None:
        if entry.method not in built_in:
            raise unknown("method", entry.method, built_in)
        if not links:
            detection.configured(entry.method, entry.options)
        elif entry.options:
            raise InputError("the built-in predictors take no options.")
        return BuiltIn(entry.method, entry.options)
    files = [folder / path for path in entry.depends]
    for path in files:
        if not path.exists():
            raise InputError(f"depends names {path}, which does not exist.")
    return _command(entry, folder, files) if entry.command else _function(entry, folder, files)


def _command(entry: Custom, folder: Path, files: list[Path]) -> Command:
    arguments = entry.command or []
    if entry.options:
        raise InputError("a command takes its options as arguments.")
    for placeholder in "{edges}", "{out}":
        if not any(placeholder in argument for argument in arguments):
            raise InputError(f"the command needs {placeholder} among its arguments.")
    files = [*files, Path(_program(arguments[0], folder))]
    for before, argument in itertools.pairwise(arguments):
        if before == "-m":
            files += fingerprints.module_files(f"{argument}.__main__", folder)
        for name in {argument, argument.rpartition("=")[2]}:
            if len(name) < 250 and (folder / name).is_file():
                files.append(folder / name)
        is_script = argument.endswith(".py") and before == arguments[0] and "{" not in argument
        if is_script and not (folder / argument).is_file():
            raise InputError(f"the script {folder / argument} does not exist.")
    return Command(arguments, folder, fingerprints.of_scripts(files, folder))


def _function(entry: Custom, folder: Path, files: list[Path]) -> Function:
    target, origin = entry.function, entry.function
    if callable(target):
        try:
            target, origin = _pickled(target), fingerprints.of_object(target)
        except Exception as error:
            raise InputError(f"the function cannot be sent to a worker: {error}") from None
    elif isinstance(target, str) and all(target.partition(":")):
        for root in [folder, *map(Path, sys.path)]:
            if found := list(fingerprints.module_files(target.partition(":")[0], root)):
                files += found
                break
    else:
        raise InputError(f'function={target!r}: write it as "module:name".')
    sources = [origin, fingerprints.of_scripts(files, folder)]
    return Function(target, entry.options, entry.graph, folder, sources)


def _pickled(function: Callable[..., Any]) -> bytes:
    """By value if it is the user's own, so that workers run the code that was fingerprinted."""
    module = sys.modules.get(getattr(function, "__module__", ""))
    if module is None or fingerprints.is_library(module):
        return bytes(cloudpickle.dumps(function))
    cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    finally:
        cloudpickle.unregister_pickle_by_value(module)
