"""An experiment, checked whole before any work starts."""

import contextlib
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from plantednet.errors import InputError, log, unknown
from plantednet.experiments.entrants import BuiltIn, Entrant, Function, resolve
from plantednet.experiments.functions import plain
from plantednet.experiments.results import Benchmark, distinct_names
from plantednet.experiments.sources.grid import Grid
from plantednet.experiments.sources.origins import FromFile, FromFunction, FromObject, files_of
from plantednet.experiments.sources.settings import Facts, Setting
from plantednet.experiments.spec import Experiment, Spec
from plantednet.experiments.work import CheckFile, CheckFunction, facts_of
from plantednet.experiments.workers.sandbox import Sandbox
from plantednet.experiments.workers.worker import Record, Work
from plantednet.measures.measuring import measure
from plantednet.measures.table import MEASURES
from plantednet.runtime.options import Options
from plantednet.runtime.seeds import digest, resolve_seed
from plantednet.tasks.score import refuse_cover
from plantednet.tasks.task import Task

GENERATION = "generation_seconds"
MAX_ROWS = 10**6
MAX_SETTINGS = 10**5


@contextlib.contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"In {place}: {error}") from None


@dataclass
class Plan:
    experiment: Experiment
    methods: dict[str, Entrant] = field(default_factory=dict)
    settings: list[Setting] = field(default_factory=list)
    benchmarks: list[Benchmark] = field(default_factory=list)
    null_settings: set[int] = field(default_factory=set)
    has_overlap: bool = False
    """Whether some planted communities overlap."""
    has_cover_answers: bool = False

    @classmethod
    def of(cls, experiment: Experiment) -> "Plan":
        plan = cls(experiment)
        plan._check_top()
        plan._add_methods()
        plan._add_settings()
        plan._clear_inputs_of_suspicion()
        with contextlib.closing(Sandbox()) as sandbox:
            plan._try_functions(sandbox)
            plan._try_networks(sandbox)
        if plan.has_overlap and plan.methods:
            refuse_cover(plan.task.scores[name] for name in plan.scores)
        return plan

    @property
    def spec(self) -> Spec:
        return self.experiment.spec

    @property
    def task(self) -> Task:
        return self.experiment.task

    @property
    def _usual_scores(self) -> tuple[str, ...]:
        if len(self.null_settings) == len(self.settings):
            return self.task.null_scores
        return self.task.usual_cover_scores if self.has_overlap else self.task.usual_scores

    @property
    def rank_by(self) -> str:
        first = self._usual_scores[0]
        chosen = [*(self.spec.scores or [first]), *self._null_scores]
        return self.spec.rank_by or (first if first in chosen else chosen[0])

    @property
    def _null_scores(self) -> tuple[str, ...]:
        return self.task.null_scores if self.null_settings else ()

    @property
    def scores(self) -> list[str]:
        """They follow what is known of the networks and the answers, unless the file names them."""
        usual = self._usual_scores + self.task.usual_cover_scores * self.has_cover_answers
        return list(dict.fromkeys([*(self.spec.scores or usual), self.rank_by, *self._null_scores]))

    @property
    def library_versions(self) -> dict[str, str]:
        """Of the libraries that only some built-in methods need."""
        methods = (entrant.method for entrant in self.methods.values())
        entries = [self.task.methods[one.name] for one in methods if isinstance(one, BuiltIn)]
        return dict(pair for entry in entries for pair in entry.require_library().items())

    def replicates(self, setting: Setting) -> int:
        return len(setting.members) if setting.is_list else self.spec.replicates

    @property
    def network_count(self) -> int:
        return sum(map(self.replicates, self.settings))

    @property
    def rows_per_network(self) -> int:
        return max(1, sum(entrant.point_count for entrant in self.methods.values()))

    @property
    def row_count(self) -> int:
        return self.network_count * self.rows_per_network

    def learn(self, number: int, facts: Facts) -> None:
        """Take in what a network of a setting is like, and refuse it if a method cannot run."""
        self.has_overlap |= facts.overlapping
        if self.methods and self.task.needs_labels and not facts.labelled:
            self.null_settings.add(number)
        for method in (entrant.method for entrant in self.methods.values()):
            if isinstance(method, BuiltIn):
                name = self.settings[number].name
                self.task.methods[method.name].require_fit(facts.n, facts.placed, name)

    def _check_top(self) -> None:
        spec = self.spec
        repeats = spec.repeats if isinstance(spec.repeats, dict) else {GENERATION: spec.repeats}
        for name in [*spec.measures, *repeats]:
            if name not in (known := [*MEASURES, GENERATION]):
                raise unknown("measure", name, known)
        for count in repeats.values():
            Options(measure, skip=["net"]).check({"repeats": count})
        for name in filter(None, [*(spec.scores or ()), spec.rank_by]):
            self.task.scores[name]
        resolve_seed(spec.seed)

    def _add_methods(self) -> None:
        spec = self.spec
        names = [*self.task.usual_methods, *spec.custom] if spec.methods is None else spec.methods
        if not names and not spec.measures:
            raise InputError("There is nothing to do. List some methods or measures.")
        for name in names:
            with _within(f"[custom.{name}]" if name in spec.custom else "methods"):
                if name in self.methods and spec.methods is not None:
                    raise InputError(f"{name!r} is listed twice. Name each variant in [custom].")
                self.methods[name] = resolve(name, spec, self.experiment.folder, self.task)
        for name in spec.custom.keys() - self.methods.keys():
            log.warning(f"[custom.{name}] is not listed in methods, so it will not run.")

    def _require_size(self, settings: int, networks: int) -> None:
        rows = networks * self.rows_per_network
        if rows > MAX_ROWS or settings > MAX_SETTINGS:
            raise InputError(
                f"The grid has {settings:,} settings and {rows:,} rows, over the limits of "
                f"{MAX_SETTINGS:,} and {MAX_ROWS:,}. Use fewer values or replicates, or split it."
            )

    def _add_settings(self) -> None:
        grids = {}
        for number, table in enumerate(self.spec.networks, 1):
            with _within(place := f"[[networks]] table {number}"):
                grids[place] = Grid.of(table)
        repeated = sum(grid.size for grid in grids.values() if grid.kind != "files")
        self._require_size(sum(g.size for g in grids.values()), repeated * self.spec.replicates)
        numbers: dict[str, int] = {}
        families: dict[tuple[str, Any], tuple[Grid, dict[int, None]]] = {}
        for place, grid in grids.items():
            with _within(place):
                for setting in grid.settings(self.experiment.folder):
                    # Grids may overlap. A setting that they share runs once.
                    same = [(member.identity, member.origin.version) for member in setting.members]
                    number = numbers.setdefault(digest(same, plain(grid.tags)), len(numbers))
                    if number == len(self.settings):
                        self.settings.append(setting)
                    if setting.facts:
                        self.learn(number, setting.facts)
                    maker = setting.columns[grid.kind] if grid.kind in ("model", "function") else ""
                    family = families.setdefault((grid.family or place, maker), (grid, {}))
                    family[1][number] = None
        self._require_size(len(self.settings), self.network_count)
        names = distinct_names([self.settings[min(own)].name for _, own in families.values()])
        for name, (grid, own) in zip(names, families.values(), strict=True):
            columns = [self.settings[number].columns for number in own]
            axes = [
                axis
                for axis in (*grid.axes, *grid.tags)
                if any(other.get(axis) != columns[0].get(axis) for other in columns)
            ]
            self.benchmarks.append(Benchmark(name, grid.kind, axes, list(own)))  # type: ignore[arg-type]

    def _clear_inputs_of_suspicion(self) -> None:
        """Editing one network, or the script that runs the experiment, changes no method."""
        origins = (member.origin for setting in self.settings for member in setting.members)
        paths = [str(p) for o in origins if isinstance(o, FromFile) for p in files_of(o.options)]
        paths.append(getattr(sys.modules["__main__"], "__file__", ""))
        unrelated = frozenset(map(os.path.abspath, paths))
        for name, entrant in self.methods.items():
            if entrant.watched:
                watched = replace(entrant.watched, unrelated=unrelated)
                self.methods[name] = replace(entrant, watched=watched)

    def _try_functions(self, sandbox: Sandbox) -> None:
        """Import them in a worker, where they cannot harm the driver."""
        for name, entrant in self.methods.items():
            if isinstance(entrant.method, Function):
                keywords = (*entrant.sweep, *entrant.record.given)
                with _within(f"[custom.{name}]"):
                    _tried(sandbox, CheckFunction(entrant.method.function, (None,), keywords))
        for benchmark in self.benchmarks:
            origin = self.settings[benchmark.settings[0]].members[0].origin
            if isinstance(origin, FromFunction):
                with _within(f"the generator {origin.function.name}"):
                    _tried(sandbox, CheckFunction(origin.function))

    def _try_networks(self, sandbox: Sandbox) -> None:
        """Labels that are missing here were more likely forgotten than meant as a null control."""
        needs_truth = not self.spec.scores or all(
            self.task.scores[name].needs_truth for name in self.spec.scores
        )
        for number, setting in enumerate(self.settings):
            for member in setting.members:
                name = (setting.columns | member.columns).get("file", setting.name)
                if isinstance(member.origin, FromObject):
                    record: Record = {"facts": facts_of(member.origin.given), "notes": []}
                    is_model = "model" in member.origin.given.provenance
                elif isinstance(member.origin, FromFile):
                    record = _tried(sandbox, CheckFile(member.origin))
                    is_model = record["is_generated"]
                else:
                    continue
                self.learn(number, facts := Facts(**record["facts"]))
                if (
                    number in self.null_settings
                    and not facts.labelled
                    and needs_truth
                    and not is_model
                ):
                    raise InputError(
                        f"{name} has no communities to score against. Give its labels, or, for a "
                        f"null control, list {self.task.null_scores[0]} in scores."
                    )
                for note in record["notes"]:
                    log.warning(f"{name}: {note}")


def _tried(sandbox: Sandbox, work: Work) -> Record:
    record = sandbox.run(work)
    if record["status"] != "ok":
        raise InputError(record["message"])
    return record
