"""From stored records to the table of results."""

import reprlib
from typing import Any

import polars as pl

from plantednet.experiments.plan import Plan


def tabulate(
    plan: Plan, seed: int, records: dict[str, dict[str, Any]]
) -> tuple[pl.DataFrame, list[str]]:
    """One row for each network and method, and the names of the parameters' columns."""
    measures, rows = plan.spec.measures, []
    parameters: dict[str, None] = {}
    for setting, instance in plan.instances(seed):
        # A measure keeps its name, so a parameter of the same name makes way.
        shared = {
            f"{k}_requested" if k in measures else k: v for k, v in instance.source.columns.items()
        }
        parameters |= dict.fromkeys(shared)
        shared |= {"setting": setting, "replicate": instance.replicate, "seed": instance.seed}
        jobs, problems = plan.jobs(instance), []
        for job in (job for job in jobs if not job.is_method):
            record = records[job.key]
            shared[job.name] = record.get("value")
            if record.get("standard_error") is not None:
                shared[f"{job.name}_se"] = record["standard_error"]
            if record.get("message"):
                problems.append(f"{job.name}: {record['message']}")
            if record["status"] != "ok":
                shared["measure_status"] = record["status"]
        if problems:
            shared["measure_message"] = "; ".join(problems)
        blank = dict.fromkeys(["method", "seconds", "message"]) | {"status": "ok"}
        answers = [{"method": job.name, **records[job.key]} for job in jobs if job.is_method]
        scored = (
            dict.fromkeys(plan.scores) | {"method_seed": instance.method_seed} if answers else {}
        )
        rows += [shared | blank | scored | answer for answer in answers or [{}]]
    order = [
        *sorted(parameters, key=lambda name: name not in ("model", "file")),
        *("setting", "replicate", "seed", "method", "method_seed", "status", "seconds"),
        *("groups", "planted_groups", *plan.scores, "coverage", "truth_coverage", "ignored"),
        *(column for name in measures for column in (name, f"{name}_se")),
        *("message", "measure_status", "measure_message"),
    ]
    return _as_table(rows, order), list(parameters)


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
_SHORT.maxlist = 20


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else _SHORT.repr(value)
