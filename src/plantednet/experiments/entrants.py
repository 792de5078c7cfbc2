"""The methods that an experiment lists: built in, the user's function, or the user's program."""

import itertools
import math
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from plantednet.errors import InputError, unknown
from plantednet.experiments.commands import Command
from plantednet.experiments.dependencies.suspects import named_data
from plantednet.experiments.dependencies.watch import Watched
from plantednet.experiments.functions import UserFunction, plain, user_function, watching
from plantednet.experiments.results import MethodRecord
from plantednet.experiments.spec import Custom, Spec, Table, keys_of, parse
from plantednet.runtime.options import is_list
from plantednet.runtime.seeds import digest
from plantednet.tasks.method import GraphForm
from plantednet.tasks.task import Task

# The form in which these libraries' functions take a graph.
_GRAPH_OF: dict[str, GraphForm] = {"cdlib": "networkx", "networkx": "networkx", "igraph": "igraph"}
_MOST_POINTS = 10**4


@dataclass(frozen=True)
class BuiltIn:
    name: str
    options: Table


@dataclass(frozen=True)
class Function:
    function: UserFunction
    graph: GraphForm


Runnable = BuiltIn | Function | Command


@dataclass(frozen=True)
class Entrant:
    method: Runnable
    record: MethodRecord
    definition: str
    """Changes with all that is known to decide its answers, the sweep apart."""
    sweep: dict[str, list[Any]]
    watched: Watched | None = None

    def points(self) -> Iterator[Table]:
        """The points of its sweep: one empty point if it has none."""
        for values in itertools.product(*self.sweep.values()):
            yield dict(zip(self.sweep, values, strict=True))

    @property
    def point_count(self) -> int:
        return math.prod(map(len, self.sweep.values()))


def resolve(name: str, spec: Spec, folder: Path, task: Task) -> Entrant:
    if name not in spec.custom and name not in task.methods:
        known = [*task.methods.built_in, *task.methods.plug_ins, *spec.custom]
        raise unknown("method", name, known)
    entry = _parsed(spec.custom.get(name, {"method": name}))
    kind = _built_in if entry.method is not None else _function if entry.function else _command
    entrant = kind(entry, watching(folder, entry.depends), task)
    record = replace(
        entrant.record,
        given=list(entry.given),
        weighted=spec.weighted if entry.weighted is None else entry.weighted,
        version=None if entry.version is None else str(entry.version),
    )
    facts = entrant.definition, record.given, record.weighted, record.version, entry.depends
    return replace(entrant, record=record, definition=digest(facts))


def _parsed(table: Table) -> Custom:
    table = dict(table)
    if isinstance(table.get("command"), str):
        raise InputError('command must be a list of arguments: ["python", "mine.py", "{edges}"].')
    if isinstance(table.get("given"), str):
        table["given"] = [table["given"]]
    if "method" in table and isinstance(table.get("options", {}), dict):
        # A built-in method's options may stand beside it.
        loose = {key: table.pop(key) for key in table.keys() - keys_of(Custom).keys()}
        table["options"] = {**table.get("options", {}), **loose}
        if "weighted" in table["options"]:
            table["weighted"] = table["options"].pop("weighted")
    entry = parse(Custom, table)
    if sum(bool(kind) for kind in (entry.command, entry.function, entry.method)) != 1:
        raise InputError("give exactly one of command, function and method.")
    named = [*entry.options, *entry.sweep, *entry.given]
    for name in named:
        if named.count(name) > 1:
            raise InputError(f"{name} stands in more than one of options, sweep and given.")
    return replace(entry, sweep=_checked_sweep(entry.sweep))


def _checked_sweep(sweep: Table) -> dict[str, list[Any]]:
    for name, values in sweep.items():
        if not is_list(values) or len(values) == 0:
            raise InputError(f"in sweep, {name} needs a list of values, such as [0.1, 0.5].")
        if name in ("seed", "edges", "out"):
            raise InputError(f"{name} is set by the experiment, and cannot be swept.")
    if math.prod(map(len, sweep.values())) > _MOST_POINTS:
        raise InputError(f"the sweep has over {_MOST_POINTS:,} points. Use fewer values.")
    lists = {k: v.tolist() if hasattr(v, "tolist") else list(v) for k, v in sweep.items()}
    for name, values in lists.items():
        shown = plain(values)
        if any(value in shown[:place] for place, value in enumerate(shown)):
            raise InputError(f"in sweep, {name} has a value twice.")
    return lists


def _built_in(entry: Custom, watched: Watched, task: Task) -> Entrant:
    name = entry.method or ""
    declared, library = task.methods[name].options, task.methods[name].require_library()
    if "k" in entry.given and "k" not in declared:
        raise InputError(f"{name} cannot be given k, as it finds the number of communities itself.")
    if "k" in declared.keys() - {*declared.defaults, *entry.options, *entry.sweep, *entry.given}:
        raise InputError(
            f'{name} needs k. In a table [custom.NAME] with method = "{name}", give it the planted '
            'number with given = ["k"], or a fixed one such as k = 5.'
        )
    varied = {key: values[0] for key, values in entry.sweep.items()} | dict.fromkeys(entry.given, 2)
    checked = declared.check(entry.options | varied)
    sweep = {
        key: [declared.check(checked | {key: value})[key] for value in values]
        for key, values in entry.sweep.items()
    }
    options = {
        key: value for key, value in (declared.defaults | checked).items() if key not in varied
    }
    definition = digest(name, plain(options), task.methods.plug_in_version(name), *library.values())
    return Entrant(
        BuiltIn(name, options), MethodRecord("built-in", name, plain(options)), definition, sweep
    )


def _command(entry: Custom, watched: Watched, task: Task) -> Entrant:
    if entry.options:
        raise InputError("a command takes its options as arguments.")
    command = Command(entry.command or [], watched.folder)
    watched = replace(watched, command=(command.program, *command.arguments[1:]))
    command.check([*entry.sweep, *entry.given])
    record = MethodRecord("command", shlex.join(command.arguments))
    return Entrant(command, record, digest(command.arguments), entry.sweep, watched)


def _function(entry: Custom, watched: Watched, task: Task) -> Entrant:
    function = user_function(entry.function, entry.options, watched)
    library = function.name.partition(":")[0].partition(".")[0]
    graph = entry.graph or _GRAPH_OF.get(library, "network")
    record = MethodRecord("function", function.name, plain(entry.options))
    definition = digest(function.fingerprint, graph)
    swept = named_data(repr(plain(entry.sweep)).encode(), [str(watched.folder)])
    watched = replace(function.watched, named=function.watched.named | swept)
    return Entrant(Function(function, graph), record, definition, entry.sweep, watched)
