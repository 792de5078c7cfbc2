"""Running an experiment from its file to its report."""

import contextlib
import pprint
import re
import shlex
import tempfile
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from plantednet import __version__
from plantednet.errors import InputError, log
from plantednet.experiments import spec, tasks
from plantednet.experiments.cluster import run_on_cluster
from plantednet.experiments.local import run_locally
from plantednet.experiments.plan import Job, Plan
from plantednet.experiments.results import RECORD, TABLE, Results
from plantednet.experiments.store import open_store, require_results_folder, stored_records
from plantednet.experiments.table import tabulate
from plantednet.support.cluster import connected
from plantednet.support.files import PathLike, staged
from plantednet.support.machine import resolve_threads
from plantednet.support.seeds import resolve_seed

Records = dict[str, dict[str, Any]]
_PICTURE = "picture"


def run(
    experiment: PathLike | dict[str, Any],
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    client: Any = None,
    retry: bool = False,
    force: bool = False,
) -> pl.DataFrame:
    """Run an experiment file, or a dict of the same shape, and return its table of results.

    With `out`, each row is stored as it finishes, the same call resumes, and the folder gets
    results.csv and report.html. `retry` runs failed rows again. `client` is a Dask client or a
    scheduler's address, to use in place of local `workers`. docs/experiments.md has the format.
    """
    results = execute(experiment, out, workers=workers, client=client, retry=retry, force=force)
    if failed := len(results.failures):
        log.warning(f"{failed} of {len(results.table)} rows failed. See status and message.")
    return results.table


def execute(
    experiment: PathLike | dict[str, Any],
    out: PathLike | None,
    *,
    workers: int | None = None,
    client: Any = None,
    retry: bool = False,
    force: bool = False,
    report: bool = True,
) -> Results:
    if client is not None and workers is not None:
        raise InputError("Give local workers or a scheduler, not both.")
    workers = resolve_threads(workers, "workers")
    if out is not None:
        require_results_folder(Path(out), force)
    specification, home, text = spec.load(experiment)
    plan = Plan.of(specification, home)
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(connected(client))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        store = stack.enter_context(open_store(folder))
        seed = root_seed(plan, store.records)
        groups = pending(plan, seed, store.records, retry)
        command = _command(experiment, folder)
        if not force and (folder / RECORD).exists() and (folder / TABLE).exists():
            _refuse_other_results(folder, command, plan, seed, store.records)
        if store.records.get("seed") != {"value": seed}:
            store.add("seed", {"value": seed})
        if out is not None and report:
            groups += _picture_jobs(plan, seed, store.records, folder)
        with _progress(sum(map(len, groups))) as advance:

            def finish(job: Job, record: dict[str, Any]) -> None:
                if job.key == _PICTURE:
                    record = _keep_picture(job, record, folder)
                store.add(job.key, record)
                advance()

            if client is None:
                run_locally(groups, workers, specification.timeout, finish)
            else:
                run_on_cluster(groups, client, specification.timeout, finish)
        table, parameters = tabulate(plan, seed, store.records)
        libraries = {name: version(name) for name in ("igraph", "numpy", "scipy", "numba")}
        results = Results(
            table,
            title=specification.title
            or ("Experiment" if text is None else Path(str(experiment)).stem),
            seed=seed,
            replicates=specification.replicates,
            methods=list(plan.methods),
            scores=plan.scores,
            rank_by=plan.rank_by,
            measures=list(dict.fromkeys(specification.measures)),
            blocks=plan.blocks,
            parameters=parameters,
            source=text or pprint.pformat(experiment, sort_dicts=False),
            command=command,
            versions={"plantednet": __version__, **libraries},
        )
        if out is not None:
            results.write(folder)
        if out is not None and report:
            from plantednet.report.page import write_report

            write_report(results, folder)
    return results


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
    jobs = (job for _, instance in plan.instances(seed) for job in plan.jobs(instance))
    if any(job.key in records for job in jobs):
        return
    earlier = Results.read(folder).command
    if _what_ran(earlier) != _what_ran(command):
        raise InputError(
            f"{folder} holds the results of another experiment ({earlier}). Choose another "
            "folder, or replace its table and report with --force."
        )


def describe_plan(experiment: PathLike, out: Path | None, retry: bool) -> str:
    """Check an experiment, and say how large it is. Nothing is written."""
    plan = Plan.of(*spec.load(experiment)[:2])
    records = stored_records(out) if out else {}
    jobs = [
        job for group in pending(plan, root_seed(plan, records), records, retry) for job in group
    ]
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
    """The jobs that remain, network by network."""
    groups = []
    for _, instance in plan.instances(seed):
        jobs = {job.key: job for job in plan.jobs(instance)}.values()
        groups.append([job for job in jobs if not plan.is_done(job, records.get(job.key), retry)])
    return list(filter(None, groups))


def _picture_jobs(plan: Plan, seed: int, records: Records, folder: Path) -> list[list[Job]]:
    _, first = next(plan.instances(seed))
    drawn = records.get(_PICTURE, {}).get("of") == first.key
    if drawn and (folder / "figures" / "sample.png").exists():
        return []
    return [[Job(_PICTURE, first.key, tasks.Picture(first), is_method=False)]]


def _keep_picture(job: Job, record: dict[str, Any], folder: Path) -> dict[str, Any]:
    for old in (folder / "figures").glob("sample.*"):
        old.unlink()
    for suffix, content in record.get("files", {}).items():
        with staged(folder / "figures" / f"sample.{suffix}") as scratch:
            scratch.write_bytes(content)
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
