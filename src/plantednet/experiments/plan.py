"""An experiment, checked whole and expanded into jobs."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from plantednet import __version__
from plantednet.errors import InputError, log, unknown
from plantednet.experiments.entrants import BuiltIn, Entrant, Function, resolve
from plantednet.experiments.sources import Grid, Source
from plantednet.experiments.spec import Experiment, Spec
from plantednet.experiments.work import (
    CheckFile,
    CheckFunction,
    Instance,
    Measure,
    Solve,
    TimeGeneration,
)
from plantednet.experiments.workers.job import Job
from plantednet.experiments.workers.sandbox import Sandbox
from plantednet.experiments.workers.worker import Work
from plantednet.measures.measuring import measure
from plantednet.measures.table import MEASURES
from plantednet.models.table import MODELS
from plantednet.runtime.options import Options
from plantednet.runtime.seeds import derive_seed, digest, resolve_seed
from plantednet.tasks.score import refuse_cover
from plantednet.tasks.task import Task

GENERATION = "generation_seconds"
MAX_ROWS = 10**6
MAX_SETTINGS = 10**5


@functools.cache
def libraries() -> dict[str, str]:
    """Workers import these before any method does, so no trace shows them."""
    return {name: version(name) for name in ("igraph", "numpy", "scipy", "numba")}


@contextlib.contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In {place}: {error}") from None


@dataclass
class Plan:
    experiment: Experiment
    scores: list[str] = field(default_factory=list)
    rank_by: str = ""
    overlapping: bool = False
    methods: dict[str, Entrant] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    blocks: list[dict[str, Any]] = field(default_factory=list)
    """For each [[networks]] table, its axes and the numbers of its settings."""

    @classmethod
    def of(cls, experiment: Experiment) -> "Plan":
        plan, spec, folder = cls(experiment), experiment.spec, experiment.folder
        for name in [*spec.measures, *(spec.repeats if isinstance(spec.repeats, dict) else ())]:
            if name not in (known := [*MEASURES, GENERATION]):
                raise unknown("measure", name, known)
        for repeats in spec.repeats.values() if isinstance(spec.repeats, dict) else [spec.repeats]:
            Options(measure, skip=["net"]).check({"repeats": repeats})
        resolve_seed(spec.seed)
        plan._add_methods(folder)
        plan._add_sources(folder)
        plan._clear_inputs_of_suspicion()
        with contextlib.closing(Sandbox()) as sandbox:
            plan._try_inputs(sandbox)
        plan._choose_scores()
        return plan

    @property
    def spec(self) -> Spec:
        return self.experiment.spec

    @property
    def task(self) -> Task:
        return self.experiment.task

    def _choose_scores(self) -> None:
        usual = self.task.usual_cover_scores if self.overlapping else self.task.usual_scores
        scores = self.spec.scores or usual
        self.rank_by = self.spec.rank_by or (usual[0] if usual[0] in scores else scores[0])
        self.scores = list(dict.fromkeys([*scores, self.rank_by]))
        entries = [self.task.scores[name] for name in self.scores]
        if self.overlapping and self.methods:
            refuse_cover(entries)

    def _check_fit(self, name: str, n: int, labelled: bool, placed: bool) -> None:
        """Whether the methods can work on a source's networks."""
        if self.methods and self.task.needs_labels and not labelled:
            raise InputError(f"{name} has no communities to score against.")
        for method in (entrant.method for entrant in self.methods.values()):
            if isinstance(method, BuiltIn):
                self.task.methods[method.name].require_fit(n, placed, name)

    def _add_methods(self, folder: Path) -> None:
        spec = self.spec
        names = [*self.task.usual_methods, *spec.custom] if spec.methods is None else spec.methods
        if not names and not spec.measures:
            raise InputError("There is nothing to do. List some methods or measures.")
        for name in names:
            with _within(f"[custom.{name}]" if name in spec.custom else "methods"):
                if name in self.methods and spec.methods is not None:
                    raise InputError(f"{name!r} is listed twice. Name each variant in [custom].")
                self.methods[name] = resolve(name, spec.custom, folder, self.task)
            definition = self.methods[name].definition
            self.fingerprints[name] = digest(definition, self._is_weighted(name), libraries())
        for name in spec.custom.keys() - self.methods.keys():
            log.warning(f"[custom.{name}] is not listed in methods, so it will not run.")

    def _is_weighted(self, method: str) -> bool:
        own = self.methods[method].weighted
        return self.spec.weighted if own is None else own

    def _clear_inputs_of_suspicion(self) -> None:
        """Editing one network, or the script that runs the experiment, changes no method."""
        paths = [str(path) for source in self.sources for path in source.files]
        paths.append(getattr(sys.modules["__main__"], "__file__", ""))
        unrelated = frozenset(map(os.path.abspath, paths))
        for name, entrant in self.methods.items():
            if entrant.watched:
                watched = replace(entrant.watched, unrelated=unrelated)
                self.methods[name] = replace(entrant, watched=watched)

    def _add_sources(self, folder: Path) -> None:
        grids = {}
        for number, block in enumerate(self.spec.networks, 1):
            with _within(place := f"[[networks]] table {number}"):
                grids[place] = Grid.of(block)
        settings = sum(grid.size for grid in grids.values())
        rows = settings * self.spec.replicates * max(1, len(self.methods))
        if rows > MAX_ROWS or settings > MAX_SETTINGS:
            raise InputError(
                f"The grid has {settings:,} settings and {rows:,} rows, over the limits of "
                f"{MAX_SETTINGS:,} and {MAX_ROWS:,}. Use fewer values or replicates, or split it."
            )
        numbers: dict[str, int] = {}
        for place, grid in grids.items():
            members = []
            with _within(place):
                for source in grid.sources(folder):
                    self.overlapping |= source.overlapping
                    if source.model:
                        placed = MODELS[source.model].has_coordinates
                        self._check_fit(
                            source.model, source.columns.get("n", 0), source.has_communities, placed
                        )
                    # Grids may overlap. A setting that they share runs once.
                    members.append(numbers.setdefault(source.identity, len(numbers)))
                    if len(numbers) > len(self.sources):
                        self.sources.append(source)
            axes = [name for name, values in grid.axes.items() if len(values) > 1]
            self.blocks.append({"axes": axes, "settings": members})

    def _try_inputs(self, sandbox: Sandbox) -> None:
        """Read files and import functions in a worker, where they cannot harm the driver."""
        for name, entrant in self.methods.items():
            if isinstance(entrant.method, Function):
                record = sandbox.run(CheckFunction(entrant.method))
                if record["status"] != "ok":
                    raise InputError(f"In [custom.{name}]: {record['message']}")
        for source in (source for source in self.sources if source.model is None):
            record, name = sandbox.run(CheckFile(source)), source.columns["file"]
            if record["status"] != "ok":
                raise InputError(record["message"])
            self.overlapping |= record["overlapping"]
            self._check_fit(name, record["n"], record["labelled"], record["placed"])
            for note in record["notes"]:
                log.warning(f"{name}: {note}")

    @property
    def network_count(self) -> int:
        return len(self.sources) * self.spec.replicates

    @property
    def row_count(self) -> int:
        return self.network_count * max(1, len(self.methods))

    def instances(self, root_seed: int) -> Iterator[tuple[int, Instance]]:
        """Each network, after the number of its setting."""
        for number, source in enumerate(self.sources):
            for replicate in range(self.spec.replicates):
                seed = derive_seed(root_seed, source.identity, replicate)
                yield number, Instance(source, replicate, seed)

    def jobs(self, instance: Instance) -> list[Job]:
        jobs = []
        work: Work
        for name in dict.fromkeys(self.spec.measures):
            given = self.spec.repeats
            repeats = given.get(name) if isinstance(given, dict) else given
            key = digest(instance.key, "measure", name, repeats, __version__)
            work = (
                TimeGeneration(instance) if name == GENERATION else Measure(instance, name, repeats)
            )
            jobs.append(Job(key, name, work, is_method=False))
        task = self.task.name, self.experiment.task_options
        for name, entrant in self.methods.items():
            work = Solve(instance, *task, entrant.method, self._is_weighted(name), self.scores)
            definition = self.fingerprints[name]
            key = digest(instance.key, definition, task, __version__)
            slot = digest(instance.key, name, task, __version__) if entrant.watched else ""
            jobs.append(Job(key, name, work, True, entrant.watched, definition, slot))
        return jobs

    def all_jobs(self, root_seed: int) -> Iterator[Job]:
        return (job for _, instance in self.instances(root_seed) for job in self.jobs(instance))

    def is_done(self, job: Job, record: dict[str, Any] | None, retry: bool) -> bool:
        if record is None:
            return False
        if record["status"] == "ok":
            return not job.is_method or all(name in record for name in self.scores)
        if record["status"] == "timeout" and (self.spec.timeout or 1e300) > record["timeout"]:
            return False
        return not retry
