"""Running an experiment from its file to its table."""

import contextlib
import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plantednet.errors import InputError, log, unknown
from plantednet.experiments import spec
from plantednet.experiments.index import write_index
from plantednet.experiments.outputs import Outputs
from plantednet.experiments.plan import Plan
from plantednet.experiments.results import RECORD, TABLE, Results, is_sample
from plantednet.experiments.reuse import Rows
from plantednet.experiments.schedule import Groups, Schedule
from plantednet.experiments.store import Store, open_store, require_results_folder
from plantednet.experiments.table import tabulate
from plantednet.experiments.work import Instance, Rescore
from plantednet.experiments.workers.cluster import run_on_cluster
from plantednet.experiments.workers.job import Finish, Job
from plantednet.experiments.workers.local import run_locally
from plantednet.experiments.workers.worker import Record, Work
from plantednet.runtime.cluster import connected
from plantednet.runtime.files import PathLike
from plantednet.runtime.forks import require_unforked
from plantednet.runtime.interrupts import Background, abandon
from plantednet.runtime.machine import resolve_threads
from plantednet.runtime.seeds import resolve_seed

_PICTURE = "picture"


@dataclass(frozen=True)
class Reporter:
    """How a run pictures its first network, and writes its report at the end."""

    sketch: Callable[[Instance], Work]
    """For the worker that has the network. Its record has a `sketch`."""
    draw: Callable[[Any], dict[str, bytes]]
    """From the sketch to the files, by suffix. It runs here, while the workers go on."""
    write: Callable[[Results, Outputs], None]


def execute(
    experiment: PathLike | dict[str, Any],
    out: PathLike | None,
    reporter: Reporter | None = None,
    *,
    workers: int | None = None,
    client: Any = None,
    retry: bool = False,
    force: bool = False,
    keep: str | Sequence[str] = (),
) -> Results:
    require_posix()
    require_unforked()
    if client is not None and workers is not None:
        raise InputError("Give local workers or a scheduler, not both.")
    workers = resolve_threads(workers, "workers")
    if out is not None:
        require_results_folder(Path(out), force)
    plan = Plan.of(spec.load(experiment))
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(connected(client))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        store, command = stack.enter_context(open_store(folder)), _command(experiment, folder)
        schedule = _schedule(plan, store, folder)
        if not force and (folder / RECORD).exists() and (folder / TABLE).exists():
            _refuse_other_results(folder, command, schedule, store)
        if store.records.get("seed") != {"value": schedule.seed}:
            store.add("seed", {"value": schedule.seed})
        run = _Run(schedule, Outputs(folder), workers, client)
        run.complete(retry, keep, None if out is None else reporter)
        results, addresses = tabulate(schedule, command)
        if out is not None:
            results.write(run.outputs)
            write_index(addresses, run.outputs)
            if reporter:
                reporter.write(results, run.outputs)
    return results


@dataclass(frozen=True)
class _Run:
    schedule: Schedule
    outputs: Outputs
    workers: int
    client: Any

    def complete(self, retry: bool, keep: str | Sequence[str], reporter: Reporter | None) -> None:
        schedule = self.schedule
        _keep(schedule, keep)
        self._compute(_explained(schedule, schedule.pending_generations(retry)), "Generating")
        self._settle_edits(schedule.generations, schedule.pending_generations)
        schedule.learn()
        self._compute_with_picture(_explained(schedule, schedule.pending(retry)), reporter)
        self._settle_edits(schedule.all_jobs, schedule.pending)
        scores = schedule.plan.scores
        schedule.learn()
        if schedule.plan.scores != scores:  # A method has answered with a cover.
            self._compute(schedule.pending(retry=False), "Scoring")

    def _compute(self, groups: Groups, title: str = "Running", keep: Finish | None = None) -> None:
        if not groups:
            return
        timeout = self.schedule.plan.spec.timeout
        with _progress(title, sum(map(len, groups))) as advance:

            def finish(job: Job, record: Record) -> None:
                (keep or self.schedule.finish)(job, record)
                advance()

            if self.client is None:
                run_locally(groups, self.workers, timeout, finish)
            else:
                run_on_cluster(groups, self.client, timeout, finish)

    def _settle_edits(
        self, jobs: Callable[[], Iterable[Job]], pending: Callable[[bool], Groups]
    ) -> None:
        """No table may hold two versions of one method."""
        rows = self.schedule.rows
        if not (edited := rows.edited_midway(jobs())):
            return
        for name, cause in edited.items():
            log.warning(f"{name}: {cause} during the run, so its earlier rows are computed again.")
        rows.refresh(edited)
        self._compute(pending(False))
        if outputs := rows.take_as_outputs(jobs()):
            log.warning(
                f"{', '.join(outputs[:3])} changed again, and so counts as a method's own output. "
                "If it is an input, list it in depends."
            )
        for name, cause in rows.edited_midway(jobs()).items():
            raise InputError(
                f"{name}: {cause} during the run again, so its rows are of several versions. Run "
                f"the same command when the edits are done, or accept them with --keep "
                f"{shlex.quote(name)}."
            )

    def _compute_with_picture(self, groups: Groups, reporter: Reporter | None) -> None:
        first = next(self.schedule.replicates()).instance
        is_drawn = self.schedule.rows.current.get(_PICTURE, {}).get("of") == first.key
        if not reporter or (is_drawn and (self.outputs.folder / "figures/sample.png").exists()):
            return self._compute(groups)
        sketching = Job(_PICTURE, first.key, reporter.sketch(first), is_method=False, is_brief=True)
        drawings: list[Background[dict[str, bytes]]] = []

        def keep(job: Job, record: Record) -> None:
            if job is not sketching:
                self.schedule.finish(job, record)
            elif "sketch" in record:
                drawings.append(Background(lambda: reporter.draw(record["sketch"])))

        head, *rest = groups or [[]]
        try:
            self._compute([[sketching, *head], *rest], keep=keep)
            files = drawings[0].result() if drawings else {}
        finally:
            abandon(drawings)
        for suffix, content in files.items():
            self.outputs.write(f"figures/sample.{suffix}", content)
        self.outputs.remove_outdated(is_sample)
        self.schedule.finish(sketching, {"of": first.key})


def require_posix() -> None:
    if sys.platform.startswith("win"):
        raise InputError(
            "Experiments need Linux or macOS, to end a method together with the programs that it "
            "started. On Windows, run plantednet under WSL (wsl --install)."
        )


def _schedule(plan: Plan, store: Store, folder: Path) -> Schedule:
    """A drawn seed is kept, so that an experiment without one still resumes."""
    stored = store.records.get("seed", {}).get("value")
    seed = resolve_seed(stored if plan.spec.seed is None else plan.spec.seed)
    return Schedule(plan, seed, Rows(store, plan.experiment.folder), folder.absolute())


def _keep(schedule: Schedule, keep: str | Sequence[str]) -> None:
    if not keep:
        return
    names = [keep] if isinstance(keep, str) else keep
    generators = {job.name for job in schedule.generations() if job.watched}
    methods = [name for name, entrant in schedule.plan.methods.items() if entrant.watched]
    # Generators come first, since they decide which networks the methods' rows are of.
    for name in sorted(names, key=lambda name: name not in generators):
        if name not in generators and name not in methods:
            raise unknown("function or command to keep", name, [*methods, *generators])
        jobs = schedule.generations() if name in generators else schedule.all_jobs()
        log.warning(f"{name}: kept {schedule.rows.keep(name, jobs):,} rows from before.")


def _explained(schedule: Schedule, groups: Groups) -> Groups:
    for cause in schedule.rows.causes(job for group in groups for job in group):
        log.warning(cause)
    return groups


def _command(experiment: PathLike | dict[str, Any], folder: Path) -> str:
    if isinstance(experiment, dict):
        return f"plantednet.run(experiment, out={folder.resolve().name!r})"
    return shlex.join(["plantednet", "run", Path(experiment).name, "--out", folder.resolve().name])


def _what_ran(command: str) -> str:
    return re.split(r" --out|\(", command)[0]


def _refuse_other_results(folder: Path, command: str, schedule: Schedule, store: Store) -> None:
    """The same file may have been edited beyond recognition, but another file is another study."""
    stored = {key.partition("+")[0] for key in store.records}
    if any(job.key in stored for job in schedule.all_jobs()):
        return
    earlier = Results.read(folder).command
    if _what_ran(earlier) != _what_ran(command):
        raise InputError(
            f"{folder} holds the results of another experiment ({earlier}). Choose another "
            "folder, or replace its table and report with --force."
        )


def describe_plan(experiment: PathLike, out: Path | None, retry: bool, keep: Sequence[str]) -> str:
    """Check an experiment, and say how large it is. Nothing is written."""
    require_posix()
    plan = Plan.of(spec.load(experiment))
    schedule = _schedule(plan, Store(out, read_only=True), out or Path())
    _keep(schedule, keep)
    _explained(schedule, schedule.pending_generations(retry))
    schedule.learn()
    jobs = [job for group in _explained(schedule, schedule.pending(retry)) for job in group]
    runs = sum(job.is_method for job in jobs)
    scorings = sum(isinstance(job.work, Rescore) for job in jobs)
    counts = sorted(set(map(plan.replicates, plan.settings)))
    replicates = f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")
    return (
        f"{len(plan.settings):,} settings × {replicates} replicates = {plan.network_count:,} "
        f"networks; with {len(plan.methods)} methods, {plan.row_count:,} rows.\nTo compute: "
        f"{runs:,} runs of a method and {len(jobs) - runs - scorings:,} measures."
    ) + (f" {scorings:,} stored answers get further scores." if scorings else "")


@contextlib.contextmanager
def _progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)
