"""From stored records to the table of results."""

import reprlib
from dataclasses import replace
from typing import Any

import polars as pl

from plantednet import __version__
from plantednet.experiments.functions import plain
from plantednet.experiments.index import Addresses
from plantednet.experiments.results import NO_NETWORK, Results
from plantednet.experiments.schedule import Schedule, libraries
from plantednet.experiments.sources.origins import as_record
from plantednet.experiments.work import Solve
from plantednet.experiments.workers.job import Job
from plantednet.experiments.workers.worker import Record
from plantednet.runtime.seeds import digest

_OF_NETWORK = ("setting", "replicate", "seed", "nodes", "edges")
_OF_RUN = ("given", "method_seed", "status", "seconds", "peak_mb", "groups", "planted_groups")
_AFTER_SCORES = ("coverage", "truth_coverage", "ignored")
_MESSAGES = ("message", "measure_status", "measure_message")
_SOURCES = ("model", "function", "files", "file", "network")


class _Columns:
    """The columns' names. Ours keep theirs, and a parameter or an option makes way."""

    def __init__(self, schedule: Schedule) -> None:
        plan = schedule.plan
        self.scores, self.measures = plan.scores, list(dict.fromkeys(plan.spec.measures))
        estimates = [column for name in self.measures for column in (name, f"{name}_se")]
        self._last = [*_OF_RUN, *self.scores, *_AFTER_SCORES, *estimates, *_MESSAGES]
        ours = {*_OF_NETWORK, "method", *self._last}
        names = (k for s in plan.settings for k in (*s.columns, *s.members[0].columns))
        self.parameters = {
            name: f"{name}_requested" if name in ours else name
            for name in sorted(dict.fromkeys(names), key=lambda name: name not in _SOURCES)
        }
        self.options = {
            name: f"method_{name}" if name in ours or name in self.parameters else name
            for entrant in plan.methods.values()
            for name in entrant.sweep
        }

    @property
    def order(self) -> list[str]:
        first = [*self.parameters.values(), *_OF_NETWORK, "method"]
        return [*first, *self.options.values(), *self._last]


def tabulate(schedule: Schedule, command: str) -> tuple[Results, Addresses]:
    plan, columns, records = schedule.plan, _Columns(schedule), schedule.rows.current
    rows: list[Record] = []
    addresses, origins = Addresses(), dict[str, int]()
    for replicate in schedule.replicates():
        instance, setting = replicate.instance, plan.settings[replicate.setting]
        jobs = schedule.jobs(instance, columns.scores)
        described = next((records[j.key] for j in jobs if "checksum" in records[j.key]), {})
        parameters = setting.columns | replicate.member.columns
        shared = {
            **{columns.parameters[name]: value for name, value in parameters.items()},
            **{"setting": replicate.setting, "replicate": replicate.number, "seed": instance.seed},
            **{name: described.get(name) for name in ("nodes", "edges")},
            **_measured([job for job in jobs if not job.is_method], records),
            **{"method": None, "seconds": None, "message": None, "status": "ok"},
        }
        is_null = replicate.setting in plan.null_settings
        own = [_run(job, schedule, columns, is_null) for job in jobs if job.is_method] or [{}]
        rows += [shared | row for row in own]
        if (same := digest(instance.identity, instance.origin.version)) not in origins:
            origins[same] = len(origins)
            addresses.origins.append(as_record(instance.origin, schedule.answers.path.parent))
        addresses.rows += [(len(addresses.networks), row.get("answer")) for row in own]
        addresses.networks.append((origins[same], instance.seed, described.get("checksum")))
    return _results(schedule, _as_table(rows, columns.order), columns, command), addresses


def _measured(jobs: list[Job], records: dict[str, Record]) -> Record:
    values, problems = {}, []
    for job in jobs:
        record = records[job.key]
        values[job.name] = record.get("value")
        if record.get("standard_error") is not None:
            values[f"{job.name}_se"] = record["standard_error"]
        if record.get("message"):
            problems.append(f"{job.name}: {record['message']}")
        if record["status"] != "ok":
            values["measure_status"] = record["status"]
    return values | ({"measure_message": "; ".join(problems)} if problems else {})


def _run(job: Job, schedule: Schedule, columns: _Columns, is_null: bool) -> Record:
    assert isinstance(job.work, Solve)
    record, scores = schedule.rows.current[job.key], schedule.plan.task.scores
    # A failure counts as the worst score, so that any mean over the table includes it.
    is_counted = record["status"] != "ok" and not (
        is_null or record["message"].startswith(NO_NETWORK)
    )
    return {
        "method": job.name,
        "method_seed": job.work.question.instance.method_seed,
        **{
            name: record[name]
            for name in (*_OF_RUN, *_AFTER_SCORES, "message", "answer")
            if name in record
        },
        "peak_mb": record.get("peak_mb"),
        **{name: scores[name].worst if is_counted else record.get(name) for name in columns.scores},
        **{columns.options[name]: _in_full(plain(value)) for name, value in job.work.point.items()},
        **({"given": "k"} if job.work.is_given_k else {}),
    }


def _in_full(value: Any) -> Any:
    """Two points of a sweep must not look alike, so a long list is not cut short."""
    return repr(value) if isinstance(value, list | dict) else value


def _results(schedule: Schedule, table: pl.DataFrame, columns: _Columns, command: str) -> Results:
    plan, methods = schedule.plan, {}
    for name, entrant in plan.methods.items():
        swept = [columns.options[option] for option in entrant.sweep]
        own = table.select("method", *swept).filter(pl.col("method") == name)
        # As the table holds them, which is as text where their kinds are mixed.
        sweep = {column: own[column].unique(maintain_order=True).to_list() for column in swept}
        methods[name] = replace(entrant.record, sweep=sweep)
    return Results(
        table,
        title=plan.experiment.title,
        task=plan.task.name,
        task_options=plan.experiment.task_options,
        seed=schedule.seed,
        replicates=plan.spec.replicates,
        timeout=plan.spec.timeout,
        methods=methods,
        scores=columns.scores,
        rank_by=plan.rank_by,
        measures=columns.measures,
        benchmarks=[
            replace(benchmark, axes=[columns.parameters[axis] for axis in benchmark.axes])
            for benchmark in plan.benchmarks
        ],
        null_settings=sorted(plan.null_settings),
        parameters=list(columns.parameters.values()),
        source=plan.experiment.text,
        command=command,
        versions={"plantednet": __version__, **libraries(), **plan.library_versions},
    )


def _as_table(rows: list[dict[str, Any]], order: list[str]) -> pl.DataFrame:
    """The columns in `order` that any row has. A column of mixed kinds becomes text."""
    columns = {}
    for name in order:
        if any(name in row for row in rows):
            values = [row.get(name) for row in rows]
            kinds = set(map(type, values)) - {type(None)}
            if kinds == {int, float}:
                values = [None if value is None else float(value) for value in values]
            elif len(kinds) > 1 or not kinds <= {int, float, bool, str}:
                values = list(map(_as_text, values))
            columns[name] = pl.Series(
                values,
                dtype=None if kinds else pl.String if name in ("method", "message") else pl.Float64,
            )
    return pl.DataFrame(columns)


_SHORT = reprlib.Repr()
_SHORT.maxlist, _SHORT.maxdict, _SHORT.maxstring = 20, 40, 200


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else _SHORT.repr(value)
