"""The units of work. Each runs in a worker process and returns plain data."""

import functools
import inspect
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from plantednet.core.network import Network
from plantednet.core.pairs import edge_keys, key_pairs
from plantednet.errors import InputError
from plantednet.experiments.methods import BuiltIn, Function, Method
from plantednet.experiments.sources import Source
from plantednet.experiments.worker import Context
from plantednet.formats.text import label_files
from plantednet.measures.measuring import measure
from plantednet.runtime.arrays import Array
from plantednet.runtime.seeds import derive_seed, digest, stream
from plantednet.tasks.communities import detection
from plantednet.tasks.communities.grouping import Grouping, as_grouping, join
from plantednet.tasks.communities.scores import score_joined

Record = dict[str, Any]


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


def disguise(network: Network, seed: int) -> tuple[Network, Array]:
    """The bare graph with its nodes shuffled and its edges sorted, and each node's new number."""
    numbers = stream(seed, "disguise").permutation(network.n)
    keys = edge_keys(numbers[network.edges], network.n, ordered=network.directed)
    weights = None if network.weights is None else network.weights[np.argsort(keys)]
    keys.sort()
    edges = key_pairs(keys, network.n)
    return Network(network.n, edges, weights=weights, directed=network.directed), numbers


def timed(call: Callable[[], Any], context: Context) -> tuple[Any, float]:
    """A method's answer and its seconds, less those that numba spent compiling."""
    compiling: list[float] = []
    with context.on_the_clock():
        if "numba" in sys.modules:
            from numba.core.event import install_timer

            with install_timer("numba:compiler_lock", compiling.append):
                start, answer, stop = time.perf_counter(), call(), time.perf_counter()
        else:
            start, answer, stop = time.perf_counter(), call(), time.perf_counter()
    return answer, stop - start - sum(compiling)


def call_function(
    method: Function, network: Network, seed: int, context: Context
) -> tuple[Any, float]:
    with context.traced():
        call = method.prepare(network, seed)

        def whole_answer() -> Any:  # A generator does its work only when it is read.
            return list(answer) if isinstance(answer := call(), Iterator) else answer

        return timed(whole_answer, context)


@dataclass(frozen=True)
class Detect:
    instance: Instance
    method: Method
    scores: list[str]
    weighted: bool

    def __call__(self, context: Context) -> Record:
        network, seed = self.instance.network(context), self.instance.method_seed
        blind, numbers = context.remember(
            "blind", self.instance.key, lambda: disguise(network, self.instance.seed)
        )
        blind = blind if self.weighted else replace(blind, weights=None)
        ignored: list[str] = []
        if isinstance(self.method, BuiltIn):
            run, ignored = detection.prepare(blind, self.method.name, self.method.options)
            answer, seconds = timed(functools.partial(run, seed), context)
        elif isinstance(self.method, Function):
            answer, seconds = call_function(self.method, blind, seed, context)
        else:
            path, seconds = timed(self.method.prepare(blind, seed, context.empty_folder()), context)
            answer = _read_answer(path, blind)
        if answer is None:
            raise InputError("the function returned None, not its communities.")
        found = as_grouping(answer)
        truth = as_grouping(network)
        sides = join(Grouping(numbers[truth.nodes], truth.groups, network.n), found)
        record = score_joined(sides, self.scores) | {"seconds": seconds}
        groups = {
            "groups": int(found.groups.max(initial=-1)) + 1,
            "planted_groups": int(truth.groups.max()) + 1,
        }
        return record | groups | ({"ignored": " and ".join(ignored)} if ignored else {})


def _read_answer(path: Path, blind: Network) -> Network:
    try:
        return label_files.attach(blind, path, add_nodes=False, layout="pair")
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

    def __call__(self, context: Context) -> Record:
        generate = functools.partial(self.instance.source.network, self.instance.seed)
        seconds = timed(generate, context)[1]
        # A short time may be mostly that of imports, which a second call is spared.
        return {"value": min(seconds, timed(generate, context)[1]) if seconds < 0.5 else seconds}


@dataclass(frozen=True)
class Picture:
    instance: Instance

    def __call__(self, context: Context) -> Record:
        from plantednet.report.disk import plot
        from plantednet.report.style import rendered

        return {"files": rendered(plot(self.instance.network(context)))}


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
