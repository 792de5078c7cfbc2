"""The units of work. Each runs in a worker process and returns plain data."""

import contextlib
import functools
import inspect
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numba.core.event import install_timer

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.experiments.entrants import BuiltIn, Command, Function
from plantednet.experiments.sources import Source
from plantednet.experiments.workers.worker import Context, Record
from plantednet.measures.measuring import measure
from plantednet.runtime.seeds import derive_seed, digest
from plantednet.tasks.table import TASKS
from plantednet.tasks.task import Answer, Problem


@dataclass(frozen=True, eq=False)
class Instance:
    """One network of an experiment."""

    source: Source
    replicate: int
    seed: int

    @functools.cached_property
    def key(self) -> str:
        return digest(self.source.identity, self.source.version, self.seed)

    @property
    def method_seed(self) -> int:
        """Small enough for any program, and no way back to the network's own seed."""
        return derive_seed(self.seed, "method") % (2**31 - 1) + 1

    def network(self, context: Context) -> Network:
        same = self.key if self.source.model else digest(self.source.identity, self.source.version)
        return context.remember("network", same, lambda: self.source.network(self.seed))


class Stopwatch:
    """Counts a method's own seconds: not numba's compiling, and not our work in between."""

    def __init__(self, context: Context) -> None:
        self._context, self.seconds = context, 0.0

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        compiling: list[float] = []
        with self._context.on_the_clock(), install_timer("numba:compiler_lock", compiling.append):
            self.seconds -= time.perf_counter()
            yield
            self.seconds += time.perf_counter()
        self.seconds -= sum(compiling)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self.seconds += time.perf_counter()
        yield
        self.seconds -= time.perf_counter()


@dataclass(frozen=True)
class Solve:
    """Run a method on a network, and score its answer."""

    instance: Instance
    task: str
    task_options: dict[str, Any]
    method: BuiltIn | Function | Command
    weighted: bool
    scores: list[str]

    def __call__(self, context: Context) -> Record:
        network, stopwatch = self.instance.network(context), Stopwatch(context)
        network = network if self.weighted else replace(network, weights=None)
        problem = context.remember(
            "problem",
            f"{self.instance.key} {self.weighted}",
            lambda: TASKS[self.task].problem(network, self.instance.seed, **self.task_options),
        )
        answer = self._answer(problem, stopwatch, context)
        record = problem.score(answer, self.scores) | {"seconds": stopwatch.seconds}
        ignored = problem.withheld
        if isinstance(self.method, BuiltIn):
            ignored += TASKS[self.task].methods[self.method.name].ignores(problem.shown)
        return record | ({"ignored": " and ".join(ignored)} if ignored else {})

    def _answer(self, problem: Problem, stopwatch: Stopwatch, context: Context) -> Answer:
        method, seed = self.method, self.instance.method_seed
        if isinstance(method, BuiltIn):
            entry = TASKS[self.task].methods[method.name]
            call = entry.prepare(problem.shown_to(entry), method.options)
            with stopwatch.running():
                return problem.accept(call(seed), stopwatch.paused)
        if isinstance(method, Function):
            shown = problem.shown
            with context.traced():
                function = method.prepare(shown, seed)
                with stopwatch.running():
                    returned = function()
                    if isinstance(returned, Iterator):  # It works only when it is read.
                        returned = list(returned)
        else:
            command = method.prepare(problem.shown, seed, context.empty_folder())
            with stopwatch.running():
                path = command()
            returned = _read_output(problem, path)
        return problem.accept(returned, contextlib.nullcontext)


def _read_output(problem: Problem, path: Path) -> Any:
    try:
        return problem.read(path)
    except InputError as error:
        raise InputError(f"in the command's output, {error}") from None


@dataclass(frozen=True)
class Measure:
    instance: Instance
    name: str
    repeats: int | None

    def __call__(self, context: Context) -> Record:
        network, seed = self.instance.network(context), self.instance.seed
        result = measure(network, [self.name], repeats=self.repeats, seed=seed, threads=1)
        error, reason = result.standard_errors.get(self.name), result.reasons.get(self.name)
        return {"value": result[self.name], "standard_error": error, "message": reason}


@dataclass(frozen=True)
class TimeGeneration:
    instance: Instance

    def _seconds(self, context: Context) -> float:
        with (stopwatch := Stopwatch(context)).running():
            self.instance.source.network(self.instance.seed)
        return stopwatch.seconds

    def __call__(self, context: Context) -> Record:
        seconds = self._seconds(context)
        # A short time may be mostly that of imports, which a second call is spared.
        return {"value": min(seconds, self._seconds(context)) if seconds < 0.5 else seconds}


@dataclass(frozen=True)
class CheckFile:
    source: Source

    def __call__(self, context: Context) -> Record:
        network = self.source.network(0)
        labelled = network.membership_rows() is not None
        facts = {"n": network.n, "labelled": labelled, "placed": network.angles is not None}
        return {
            **facts,
            "overlapping": network.memberships is not None,
            "notes": network.provenance.get("notes", []),
        }


@dataclass(frozen=True)
class CheckFunction:
    method: Function

    def __call__(self, context: Context) -> Record:
        function, options = self.method.load()
        signature = inspect.signature(function)
        seed = {"seed": 0} if "seed" in signature.parameters else {}
        signature.bind(None, **seed | options)
        return {}
