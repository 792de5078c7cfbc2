"""Running an experiment from its file to its table."""

import contextlib
import re
import shlex
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plantednet import __version__
from plantednet.errors import InputError, log, unknown
from plantednet.experiments import spec
from plantednet.experiments.outputs import Outputs
from plantednet.experiments.plan import Plan, libraries
from plantednet.experiments.results import RECORD, TABLE, Results, is_sample
from plantednet.experiments.reuse import Rows
from plantednet.experiments.store import Store, open_store, require_results_folder
from plantednet.experiments.table import tabulate
from plantednet.experiments.work import Instance
from plantednet.experiments.workers.cluster import run_on_cluster
from plantednet.experiments.workers.job import Job
from plantednet.experiments.workers.local import run_locally
from plantednet.experiments.workers.worker import Work
from plantednet.runtime.cluster import connected
from plantednet.runtime.files import PathLike
from plantednet.runtime.forks import require_unforked
from plantednet.runtime.machine import resolve_threads
from plantednet.runtime.seeds import resolve_seed

Records = dict[str, dict[str, Any]]
_PICTURE = "picture"


@dataclass(frozen=True)
class Reporter:
    """How a run draws its first network, in a worker, and writes its report at the end."""

    picture: Callable[[Instance], Work]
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
    plan = Plan.of(loaded := spec.load(experiment))
    specification = loaded.spec
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(connected(client))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        store = stack.enter_context(open_store(folder))
        seed = root_seed(plan, store.records)
        rows, command = Rows(store, loaded.folder), _command(experiment, folder)
        if not force and (folder / RECORD).exists() and (folder / TABLE).exists():
            _refuse_other_results(folder, command, plan, seed, store.records)
        if store.records.get("seed") != {"value": seed}:
            store.add("seed", {"value": seed})
        outputs = Outputs(folder)

        def compute(groups: list[list[Job]]) -> None:
            with _progress(sum(map(len, groups))) as advance:

                def finish(job: Job, record: dict[str, Any]) -> None:
                    if job.key == _PICTURE:
                        record = _keep_picture(job, record, outputs)
                    rows.add(job, record)
                    advance()

                if client is None:
                    run_locally(groups, workers, specification.timeout, finish)
                else:
                    run_on_cluster(groups, client, specification.timeout, finish)

        groups = _remaining(plan, seed, rows, retry, keep)
        if out is not None and reporter:
            groups += _picture_jobs(plan, seed, store.records, folder, reporter)
        compute(groups)
        _settle_edits(plan, seed, rows, compute)
        table, parameters = tabulate(plan, seed, rows.current)
        results = Results(
            table,
            title=loaded.title,
            seed=seed,
            replicates=specification.replicates,
            methods=list(plan.methods),
            scores=plan.scores,
            rank_by=plan.rank_by,
            measures=list(dict.fromkeys(specification.measures)),
            blocks=plan.blocks,
            parameters=parameters,
            source=loaded.text,
            command=command,
            versions={"plantednet": __version__, **libraries()},
        )
        if out is not None:
            results.write(outputs)
            if reporter:
                reporter.write(results, outputs)
    return results


def require_posix() -> None:
    if sys.platform.startswith("win"):
        raise InputError(
            "Experiments need Linux or macOS, to end a method together with the programs that it "
            "started. On Windows, run plantednet under WSL (wsl --install)."
        )


def _remaining(
    plan: Plan, seed: int, rows: Rows, retry: bool, keep: str | Sequence[str]
) -> list[list[Job]]:
    """The jobs to run, after saying why any of them runs again."""
    for name in [keep] if isinstance(keep, str) else keep:
        if name not in (own := [k for k, entrant in plan.methods.items() if entrant.watched]):
            raise unknown("function or command to keep", name, own)
        log.warning(f"{name}: kept {rows.keep(name, plan.all_jobs(seed)):,} rows from before.")
    groups = pending(plan, seed, rows.current, retry)
    for cause in rows.causes(job for group in groups for job in group):
        log.warning(cause)
    return groups


def _settle_edits(
    plan: Plan, seed: int, rows: Rows, compute: Callable[[list[list[Job]]], None]
) -> None:
    """No table may hold two versions of one method."""
    if not (edited := rows.edited_midway(plan.all_jobs(seed))):
        return
    for name, cause in edited.items():
        log.warning(f"{name}: {cause} during the run, so its earlier rows are computed again.")
    rows.refresh()
    compute(pending(plan, seed, rows.current, retry=False))
    for name, cause in rows.edited_midway(plan.all_jobs(seed)).items():
        raise InputError(
            f"{name}: {cause} during the run again, so its rows are of several versions. Run the "
            f"same command when the edits are done, or accept them with --keep {shlex.quote(name)}."
        )


def _command(experiment: PathLike | dict[str, Any], folder: Path) -> str:
    if isinstance(experiment, dict):
        return f"plantednet.run(experiment, out={folder.resolve().name!r})"
    return shlex.join(["plantednet", "run", Path(experiment).name, "--out", folder.resolve().name])


def _what_ran(command: str) -> str:
    return re.split(r" --out|\(", command)[0]


def _refuse_other_results(
    folder: Path, command: str, plan: Plan, seed: int, records: Records
) -> None:
    """The same file may have been edited beyond recognition, but another file is another study."""
    stored = {key.partition("+")[0] for key in records}
    if any(job.key in stored for job in plan.all_jobs(seed)):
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
    plan, store = Plan.of(spec.load(experiment)), Store(out, read_only=True)
    home = plan.experiment.folder
    groups = _remaining(plan, root_seed(plan, store.records), Rows(store, home), retry, keep)
    jobs = [job for group in groups for job in group]
    runs = sum(job.is_method for job in jobs)
    return (
        f"{len(plan.sources):,} settings × {plan.spec.replicates:,} replicates = "
        f"{plan.network_count:,} networks; with {len(plan.methods)} methods, {plan.row_count:,} "
        f"rows.\nTo compute: {runs:,} runs of a method and {len(jobs) - runs:,} measures."
    )


def root_seed(plan: Plan, records: Records) -> int:
    """A drawn seed is kept, so that an experiment without one still resumes."""
    given = plan.spec.seed
    return resolve_seed(records.get("seed", {}).get("value") if given is None else given)


def pending(plan: Plan, seed: int, records: Records, retry: bool) -> list[list[Job]]:
    """The jobs that remain, network by network.

    Changing from one user's function to another's costs a new process, so each has a round.
    """
    tenants = [entrant.watched.tenant for entrant in plan.methods.values() if entrant.watched]
    rounds: dict[str, list[list[Job]]] = {tenant: [] for tenant in tenants if tenant} or {"": []}
    for _, instance in plan.instances(seed):
        groups = defaultdict(list)
        for job in {job.key: job for job in plan.jobs(instance)}.values():
            if not plan.is_done(job, records.get(job.key), retry):
                groups[(job.watched and job.watched.tenant) or next(iter(rounds))].append(job)
        for tenant, group in groups.items():
            rounds[tenant].append(group)
    return [group for groups in rounds.values() for group in groups]


def _picture_jobs(
    plan: Plan, seed: int, records: Records, folder: Path, reporter: Reporter
) -> list[list[Job]]:
    _, first = next(plan.instances(seed))
    drawn = records.get(_PICTURE, {}).get("of") == first.key
    if drawn and (folder / "figures" / "sample.png").exists():
        return []
    return [[Job(_PICTURE, first.key, reporter.picture(first), is_method=False)]]


def _keep_picture(job: Job, record: dict[str, Any], outputs: Outputs) -> dict[str, Any]:
    for suffix, content in record.get("files", {}).items():
        outputs.write(f"figures/sample.{suffix}", content)
    outputs.remove_outdated(is_sample)
    return {"of": job.name}


@contextlib.contextmanager
def _progress(total: int) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, disable=total == 0, refresh_per_second=4) as bar:
        task = bar.add_task("Running", total=total)
        yield lambda: bar.advance(task)
