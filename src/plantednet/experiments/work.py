"""The units of work. Each runs in a worker process and returns plain data."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.experiments.blobs import Blob, packed, unpacked
from plantednet.experiments.commands import Command
from plantednet.experiments.entrants import BuiltIn, Function, Runnable
from plantednet.experiments.functions import UserFunction
from plantednet.experiments.results import NO_NETWORK
from plantednet.experiments.sources.origins import (
    FromFunction,
    FromModel,
    FromStore,
    Origin,
    network_checksum,
    packed_network,
)
from plantednet.experiments.sources.settings import Facts
from plantednet.experiments.workers.meter import Meter
from plantednet.experiments.workers.worker import INPUT, Context, Record
from plantednet.formats.tables import edge_table
from plantednet.formats.text.lines import write_table
from plantednet.measures.measuring import measure
from plantednet.runtime.seeds import derive_seed, digest
from plantednet.tasks.communities.task import planted_groups
from plantednet.tasks.method import in_form
from plantednet.tasks.table import TASKS
from plantednet.tasks.task import Answer, Problem


@dataclass(frozen=True, eq=False)
class Instance:
    """One network of an experiment."""

    identity: str
    origin: Origin
    seed: int

    @functools.cached_property
    def key(self) -> str:
        return digest(self.identity, self.origin.version, self.seed)

    @property
    def method_seed(self) -> int:
        """Small enough for any program, and no way back to the network's own seed."""
        return derive_seed(self.seed, "method") % (2**31 - 1) + 1

    def network(self, context: Context) -> Network:
        return self._loaded(context)[0]

    def description(self, context: Context) -> Record:
        return self._loaded(context)[1]

    def _loaded(self, context: Context) -> tuple[Network, Record]:
        def load() -> tuple[Network, Record]:
            context.forget()
            try:
                network = self.origin.network(self.seed)
            except InputError as error:
                raise InputError(f"{NO_NETWORK}: {error}") from None
            sizes = {"nodes": network.n, "edges": len(network.edges)}
            return network, sizes | {"checksum": network_checksum(network)}

        is_random = isinstance(self.origin, FromModel)
        same = self.key if is_random else f"{self.identity} {self.origin.version}"
        return context.remember("network", same, load)


@dataclass(frozen=True)
class Question:
    """A task on one network, and the scores that are wanted."""

    instance: Instance
    task: str
    task_options: dict[str, Any]
    scores: list[str]

    def problem(self, context: Context) -> Problem:
        network, kind = self.instance.network(context), TASKS[self.task].problem
        return context.remember(
            "problem",
            self.instance.key,
            lambda: kind(network, self.instance.seed, **self.task_options),
        )


@dataclass(frozen=True)
class Solve:
    """Run a method on a network, and score its answer."""

    question: Question
    method: Runnable
    point: dict[str, Any]
    is_given_k: bool
    weighted: bool

    def __call__(self, context: Context) -> Record:
        problem, meter = self.question.problem(context), Meter()
        options = dict(self.point)
        if self.is_given_k:  # A network without communities is one group.
            options["k"] = planted_groups(problem.network) or 1
        ignored = [name for name in problem.withheld if self.weighted or name != "weights"]
        method, seed = self.method, self.question.instance.method_seed
        if isinstance(method, BuiltIn):
            entry = TASKS[self.question.task].methods[method.name]
            shown = self._weighed(problem.shown_to(entry))
            call = entry.prepare(shown, method.options | options)
            ignored += entry.ignores(shown)
            with context.on_the_clock(), meter.running():
                answer = problem.accept(call(seed), meter.paused)
        else:
            run = self._call if isinstance(method, Function) else self._launch
            returned = run(problem, options, meter, context)
            answer = problem.accept(returned, contextlib.nullcontext)
        return {
            **problem.score(answer, self.question.scores),
            **self.question.instance.description(context),
            **({"ignored": " and ".join(ignored)} if ignored else {}),
            "seconds": meter.seconds,
            "peak_mb": meter.peak_bytes and meter.peak_bytes / 1e6,
            "answer": packed(answer),
        }

    def _weighed(self, shown: Network) -> Network:
        return shown if self.weighted else replace(shown, weights=None)

    def _call(self, problem: Problem, options: Record, meter: Meter, context: Context) -> Any:
        assert isinstance(self.method, Function)
        shown, seed = self._weighed(problem.shown), self.question.instance.method_seed
        with context.traced():
            call = self.method.function.bound(seed, in_form(shown, self.method.graph), **options)
            with context.on_the_clock(), meter.running():
                returned = call()
                # A generator works only when it is read.
                return list(returned) if isinstance(returned, Iterator) else returned

    def _launch(self, problem: Problem, options: Record, meter: Meter, context: Context) -> Any:
        assert isinstance(self.method, Command)
        scratch, seed = context.empty_folder(), self.question.instance.method_seed
        edges, out = scratch / INPUT, scratch / "out.tsv"
        write_table(edge_table(self._weighed(problem.shown)), edges, header=False)
        values = {"edges": edges, "out": out, "seed": seed, "n": problem.network.n} | options
        meter.seconds, meter.peak_bytes = context.launch(
            self.method.filled(values), self.method.folder
        )
        if not out.exists():
            raise RuntimeError("the command wrote nothing to {out}")
        try:
            return problem.read(out)
        except InputError as error:
            raise InputError(f"in the command's output, {error}") from None


@dataclass(frozen=True)
class Rescore:
    """Give a stored answer the scores that it lacks."""

    question: Question
    stored: Blob

    def __call__(self, context: Context) -> Record:
        answer: Answer = unpacked(self.stored.read())
        return {"more": self.question.problem(context).score(answer, self.question.scores)}


@dataclass(frozen=True)
class Measure:
    instance: Instance
    name: str
    repeats: int | None

    def __call__(self, context: Context) -> Record:
        network, seed = self.instance.network(context), self.instance.seed
        result = measure(network, [self.name], repeats=self.repeats, seed=seed, threads=1)
        error, reason = result.standard_errors.get(self.name), result.reasons.get(self.name)
        record = {"value": result[self.name], "standard_error": error, "message": reason}
        return record | self.instance.description(context)


def _timed_generation(instance: Instance, context: Context) -> tuple[Network, float]:
    with context.on_the_clock(), (meter := Meter()).running():
        network = instance.origin.network(instance.seed)
    return network, meter.seconds


@dataclass(frozen=True)
class TimeGeneration:
    instance: Instance

    def __call__(self, context: Context) -> Record:
        if isinstance(self.instance.origin, FromStore):
            return {"value": self.instance.origin.seconds}
        seconds = _timed_generation(self.instance, context)[1]
        # A short time may be mostly that of first use, which a second call is spared.
        if seconds < 0.5:
            seconds = min(seconds, _timed_generation(self.instance, context)[1])
        return {"value": seconds}


def facts_of(network: Network) -> Record:
    labelled, overlapping = network.membership_rows() is not None, network.memberships is not None
    return asdict(Facts(int(network.n), labelled, overlapping, network.angles is not None))


@dataclass(frozen=True)
class Generate:
    """Make a network for the results folder to keep."""

    instance: Instance

    def __call__(self, context: Context) -> Record:
        context.has_timeout = False  # The timeout is for methods.
        is_users = isinstance(self.instance.origin, FromFunction)
        with context.traced() if is_users else contextlib.nullcontext():
            network, seconds = _timed_generation(self.instance, context)
        return {"network": packed_network(network), "facts": facts_of(network), "value": seconds}


@dataclass(frozen=True)
class CheckFile:
    origin: Origin

    def __call__(self, context: Context) -> Record:
        network = self.origin.network(0)
        return {
            "facts": facts_of(network),
            "notes": network.provenance.get("notes", []),
            "is_generated": "model" in network.provenance,
        }


@dataclass(frozen=True)
class CheckFunction:
    function: UserFunction
    arguments: tuple[None, ...] = ()
    keywords: tuple[str, ...] = ()

    def __call__(self, context: Context) -> Record:
        self.function.bound(0, *self.arguments, **dict.fromkeys(self.keywords))
        return {}
