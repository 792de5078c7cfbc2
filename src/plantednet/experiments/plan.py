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
from plantednet.experiments import tasks
from plantednet.experiments.dependencies.watch import Watched
from plantednet.experiments.link_task import Predict
from plantednet.experiments.methods import BuiltIn, Entrant, Function, resolve
from plantednet.experiments.sandbox import Sandbox
from plantednet.experiments.sources import Grid, Source
from plantednet.experiments.spec import Spec
from plantednet.experiments.tasks import Instance
from plantednet.experiments.worker import Task
from plantednet.measures.measuring import MEASURES
from plantednet.models.table import MODELS
from plantednet.runtime.seeds import derive_seed, digest
from plantednet.tasks.communities import detection
from plantednet.tasks.communities.scores import COVER_SCORES, SCORES, refuse_cover
from plantednet.tasks.links import prediction
from plantednet.tasks.links.scores import LINK_SCORES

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


@dataclass(frozen=True)
class Job:
    key: str
    """Changes with anything that the result depends on."""
    name: str
    task: Task
    is_method: bool
    watched: Watched | None = None
    """This and the rest are for a user's method only."""
    definition: str = ""
    slot: str = ""
    """The same for all versions of the method."""


@dataclass
class Plan:
    spec: Spec
    scores: list[str] = field(default_factory=list)
    rank_by: str = ""
    overlapping: bool = False
    methods: dict[str, Entrant] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    blocks: list[dict[str, Any]] = field(default_factory=list)
    """For each [[networks]] table, its axes and the numbers of its settings."""

    @classmethod
    def of(cls, spec: Spec, folder: Path) -> "Plan":
        plan = cls(spec)
        if "hide" in spec.model_fields_set and not plan.links:
            raise InputError('hide belongs to link prediction. Add task = "links".')
        for name in [*spec.measures, *(spec.repeats if isinstance(spec.repeats, dict) else ())]:
            if name not in (known := [*MEASURES, GENERATION]):
                raise unknown("measure", name, known)
        plan._add_methods(folder)
        plan._add_sources(folder)
        plan._clear_inputs_of_suspicion()
        with contextlib.closing(Sandbox()) as sandbox:
            plan._try_inputs(sandbox)
        plan._choose_scores()
        return plan

    def _choose_scores(self) -> None:
        usual = (
            [*LINK_SCORES]
            if self.links
            else [*COVER_SCORES[:2]]
            if self.overlapping
            else ["ami", "nmi"]
        )
        scores = self.spec.scores or usual
        self.rank_by = self.spec.rank_by or (usual[0] if usual[0] in scores else scores[0])
        self.scores = list(dict.fromkeys([*scores, self.rank_by]))
        for name in self.scores:
            if name not in (known := [*LINK_SCORES] if self.links else [*SCORES]):
                raise unknown("score", name, known)
        if self.overlapping and self.methods:
            refuse_cover(self.scores)

    @property
    def links(self) -> bool:
        return self.spec.task == "links"

    def _check_fit(self, name: str, n: int, labelled: bool, placed: bool) -> None:
        """Whether the methods can work on a source's networks."""
        if self.methods and not self.links and not labelled:
            raise InputError(f"{name} has no communities to score against.")
        for method in (entrant.method for entrant in self.methods.values()):
            if isinstance(method, BuiltIn) and self.links:
                prediction.check_size(method.name, n)
                if method.name == "hyperbolic_distance" and not placed:
                    raise InputError(f"hyperbolic_distance needs coordinates, and {name} has none.")

    def _add_methods(self, folder: Path) -> None:
        spec = self.spec
        usual = prediction.NEIGHBOURHOOD_PREDICTORS if self.links else detection.METHODS
        names = [*usual, *spec.custom] if spec.methods is None else spec.methods
        if not names and not spec.measures:
            raise InputError("There is nothing to do. List some methods or measures.")
        for name in names:
            with _within(f"[custom.{name}]" if name in spec.custom else "methods"):
                if name in self.methods and spec.methods is not None:
                    raise InputError(f"{name!r} is listed twice. Name each variant in [custom].")
                self.methods[name] = resolve(name, spec.custom, folder, self.links)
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
                        placed = MODELS[source.model][0] == "hyperbolic"
                        self._check_fit(
                            source.model, source.columns["n"], source.has_communities, placed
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
                record = sandbox.run(tasks.CheckFunction(entrant.method))
                if record["status"] != "ok":
                    raise InputError(f"In [custom.{name}]: {record['message']}")
        for source in (source for source in self.sources if source.model is None):
            record, name = sandbox.run(tasks.CheckFile(source)), source.columns["file"]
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
        task: Task
        for name in dict.fromkeys(self.spec.measures):
            given = self.spec.repeats
            repeats = given.get(name) if isinstance(given, dict) else given
            key = digest(instance.key, "measure", name, repeats, __version__)
            task = (
                tasks.TimeGeneration(instance)
                if name == GENERATION
                else tasks.Measure(instance, name, repeats)
            )
            jobs.append(Job(key, name, task, is_method=False))
        hide = self.links and self.spec.hide
        for name, entrant in self.methods.items():
            if self.links:
                task = Predict(instance, entrant.method, self.scores, self.spec.hide)
            else:
                task = tasks.Detect(instance, entrant.method, self.scores, self._is_weighted(name))
            definition = self.fingerprints[name]
            key = digest(instance.key, definition, hide, __version__)
            slot = digest(instance.key, name, hide, __version__) if entrant.watched else ""
            jobs.append(Job(key, name, task, True, entrant.watched, definition, slot))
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
