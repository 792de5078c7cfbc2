"""The three kinds of method: built in, the user's function, and the user's program."""

import functools
import importlib
import inspect
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cloudpickle

from plantednet.core.network import Network
from plantednet.errors import InputError, unknown
from plantednet.experiments.dependencies import fingerprints
from plantednet.experiments.dependencies.suspects import named_data
from plantednet.experiments.dependencies.watch import Watched
from plantednet.experiments.spec import Custom, keys_of, parse
from plantednet.experiments.workers.worker import INPUT
from plantednet.formats.tables import edge_table
from plantednet.formats.text.lines import write_table
from plantednet.runtime.seeds import digest
from plantednet.tasks.method import GraphForm, in_form
from plantednet.tasks.task import Task


@dataclass(frozen=True)
class BuiltIn:
    name: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Function:
    pickled: bytes
    """The function or its "module:name", and its options. Unpickling may import."""
    graph: GraphForm
    folder: Path

    def load(self) -> tuple[Callable[..., Any], dict[str, Any]]:
        if str(self.folder) not in sys.path:
            sys.path.insert(0, str(self.folder))
        target, options = cloudpickle.loads(self.pickled)
        if isinstance(target, str):
            module, _, name = target.partition(":")
            target = functools.reduce(getattr, name.split("."), importlib.import_module(module))
        return target, options

    def prepare(self, network: Network, seed: int) -> Callable[[], Any]:
        function, options = self.load()
        graph = in_form(network, self.graph)
        takes_seed = "seed" in inspect.signature(function).parameters
        return lambda: function(graph, **({"seed": seed} if takes_seed else {}) | options)


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    folder: Path

    def prepare(self, network: Network, seed: int, scratch: Path) -> Callable[[], Path]:
        edges, out = scratch / INPUT, scratch / "out.tsv"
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


@dataclass(frozen=True)
class Entrant:
    """A method as an experiment lists it."""

    method: BuiltIn | Function | Command
    definition: Any
    """Plain data that changes with the method's options, and with a function that is an object."""
    watched: Watched | None = None
    weighted: bool | None = None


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


def resolve(name: str, custom: dict[str, dict[str, Any]], folder: Path, task: Task) -> Entrant:
    if name not in custom:
        if name not in task.methods:
            raise unknown("method", name, [*task.methods.built_in, *task.methods.plug_ins, *custom])
        return _built_in(name, {}, task)
    table = dict(custom[name])
    if isinstance(table.get("command"), str):
        raise InputError('command must be a list of arguments: ["python", "mine.py", "{edges}"].')
    if "method" in table:  # A built-in method's options may stand beside it.
        loose = {key: table.pop(key) for key in table.keys() - keys_of(Custom).keys()}
        table["options"] = {**table.get("options", {}), **loose}
        if "weighted" in table["options"]:
            table["weighted"] = table["options"].pop("weighted")
    entry = parse(Custom, table)
    if sum(kind is not None for kind in (entry.command, entry.function, entry.method)) != 1:
        raise InputError("give exactly one of command, function and method.")
    if entry.method is not None:
        entrant = _built_in(entry.method, entry.options, task)
    else:
        depends = tuple(os.path.abspath(folder / os.path.expanduser(p)) for p in entry.depends)
        for path in depends:
            if not os.path.exists(path):
                raise InputError(f"depends names {path}, which does not exist.")
        entrant = (_function if entry.command is None else _command)(
            entry, Watched(folder, depends)
        )
    extras = [entry.version, entry.depends] if entry.version is not None or entry.depends else []
    return replace(entrant, definition=[*entrant.definition, *extras], weighted=entry.weighted)


def _built_in(name: str, options: dict[str, Any], task: Task) -> Entrant:
    checked = task.methods[name].options.check(options)
    definition = [name, fingerprints.of_object(checked), task.methods.plug_in_version(name)]
    return Entrant(BuiltIn(name, checked), definition)


def _command(entry: Custom, watched: Watched) -> Entrant:
    arguments, folder = entry.command or [], watched.folder
    if entry.options:
        raise InputError("a command takes its options as arguments.")
    for placeholder in "{edges}", "{out}":
        if not any(placeholder in argument for argument in arguments):
            raise InputError(f"the command needs {placeholder} among its arguments.")
    line = (_program(arguments[0], folder), *arguments[1:])
    script = arguments[1] if len(arguments) > 1 else ""
    if script.endswith(".py") and "{" not in script and not (folder / script).is_file():
        raise InputError(f"the script {folder / script} does not exist.")
    return Entrant(Command(arguments, folder), [arguments], replace(watched, command=line))


def _function(entry: Custom, watched: Watched) -> Entrant:
    target, module, by_value = entry.function, "", ""
    if isinstance(target, str) and all(target.partition(":")):
        module = target.partition(":")[0]
    elif not callable(target):
        raise InputError(f'function={target!r}: write it as "module:name".')
    elif home := sys.modules.get(getattr(target, "__module__", "")):
        by_value = "" if fingerprints.is_library(home) else home.__name__
    try:
        pickled = _pickled((target, entry.options), by_value)
        definition = [fingerprints.of_object([target, entry.options], by_value), entry.graph]
    except Exception as error:
        raise InputError(f"the function cannot be sent to a worker: {error}") from None
    watched = replace(
        watched,
        module=module.partition(".")[0],
        tenant=module or digest(fingerprints.of_object(target, by_value)),
        named=frozenset(named_data(pickled, {str(watched.folder), os.getcwd()})),
    )
    return Entrant(Function(pickled, entry.graph, watched.folder), definition, watched)


def _pickled(value: Any, by_value: str) -> bytes:
    """With the user's own module by value, so that workers run the code that was fingerprinted."""
    if not by_value:
        return bytes(cloudpickle.dumps(value))
    cloudpickle.register_pickle_by_value(sys.modules[by_value])
    try:
        return bytes(cloudpickle.dumps(value))
    finally:
        cloudpickle.unregister_pickle_by_value(sys.modules[by_value])
