"""The table of results, and the record of the run that the report is drawn from."""

import io
import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import polars as pl

from plantednet.errors import InputError
from plantednet.experiments.outputs import Outputs
from plantednet.formats.text.lines import from_text, write_table
from plantednet.tasks.score import Score
from plantednet.tasks.table import TASKS

FORMAT_VERSION = 2
TABLE = "results.csv"
RECORD = "experiment.json"
NO_NETWORK = "the network could not be made"
LACKS_NETWORK = pl.col("message").cast(pl.String).str.starts_with(NO_NETWORK).fill_null(False)
"""No method is to blame for such a row, so its scores are empty and no mean counts it."""
_DAMAGE = (
    OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError,
    pl.exceptions.PolarsError,
)  # fmt: skip


def is_sample(name: str) -> bool:
    return name.startswith("figures/sample.")


@dataclass(frozen=True)
class Benchmark:
    """One model of one [[networks]] table, or several tables that differ only in their tags."""

    name: str
    """Distinct, and short: "npso", "lfr", "lfr 2"."""
    kind: Literal["model", "function", "file", "files", "network"]
    axes: list[str]
    """The columns in which its settings differ."""
    settings: list[int]
    """Its values of the column `setting`. Two benchmarks may share one."""


@dataclass(frozen=True)
class MethodRecord:
    """What was run under one name."""

    kind: Literal["built-in", "function", "command", "unrecorded"] = "unrecorded"
    target: str = ""
    """The built-in method's name, "module:name", or the command line."""
    options: dict[str, Any] = field(default_factory=dict)
    """The fixed ones as plain data, with a built-in method's defaults."""
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    """By column. A column has its option's name, or method_NAME if that is taken."""
    given: list[str] = field(default_factory=list)
    """["k"] if it was told the planted number of communities."""
    weighted: bool = True
    version: str | None = None


@dataclass
class Results:
    table: pl.DataFrame
    """A row for each network, method and point of that method's sweep.

    A failed row has the worst value of each score. An empty score does not apply to its row: it
    compares partitions and a side is a cover, or the network is a null and has no truth.
    """
    title: str
    task: str
    task_options: dict[str, Any]
    seed: int
    replicates: int
    """As the file says. A setting of `files` has one for each match, so the counts may differ."""
    timeout: float | None
    methods: dict[str, MethodRecord]
    scores: list[str]
    rank_by: str
    measures: list[str]
    benchmarks: list[Benchmark]
    null_settings: list[int]
    """Those whose networks have no communities. They are a control, and take no part in a ranking
    by a score that needs the truth."""
    parameters: list[str]
    """The columns that describe a setting."""
    source: str
    """The experiment, as it was written."""
    command: str
    versions: dict[str, str]

    @property
    def failures(self) -> pl.DataFrame:
        """The rows where the method, or one of the network's measures, gave no answer."""
        return self.table.filter(pl.any_horizontal(pl.col("^(measure_)?status$") != "ok"))

    def rows_of(self, benchmark: Benchmark) -> pl.DataFrame:
        return self.table.filter(pl.col("setting").is_in(benchmark.settings))

    def is_null(self, benchmark: Benchmark) -> bool:
        return set(benchmark.settings) <= set(self.null_settings)

    def score(self, name: str) -> Score:
        return TASKS[self.task].scores[name]

    def marked(self, method: str) -> str:
        """The method's name as every table and figure shows it."""
        return f"{method} (given k)" if self.methods[method].given else method

    def write(self, outputs: Outputs) -> None:
        write_table(self.table, table := io.BytesIO(), separator=",")
        if outputs.write(TABLE, table.getvalue()):  # All that shows the old table is outdated.
            outputs.remove_outdated(lambda name: "/" in name and not is_sample(name))
        record = {item.name: getattr(self, item.name) for item in fields(self)[1:]}
        kinds = {name: str(dtype) for name, dtype in self.table.schema.items()}
        record = {"format_version": FORMAT_VERSION, **record, "columns": kinds}
        outputs.write(RECORD, json.dumps(record, default=asdict).encode())

    @classmethod
    def read(cls, folder: Path) -> "Results":
        try:
            record = json.loads((folder / RECORD).read_text("utf-8"))
            if (version := record.pop("format_version")) > FORMAT_VERSION:
                raise ValueError("a newer release wrote them, so upgrade plantednet")
            schema = {name: getattr(pl, kind) for name, kind in record.pop("columns").items()}
            table = pl.read_csv(folder / TABLE, schema_overrides=schema, glob=False)
            table = table.select(list(schema)).with_columns(from_text(pl.col(pl.String)))
            if version == 1:
                table, record = _from_version_1(table, record)
            record["methods"] = {k: MethodRecord(**v) for k, v in record["methods"].items()}
            record["benchmarks"] = [Benchmark(**item) for item in record["benchmarks"]]
            return cls(table, **record)
        except _DAMAGE as error:
            raise InputError(
                f"{folder} holds no readable results ({str(error).splitlines()[0]}). "
                "Running the experiment again rewrites them from the stored rows."
            ) from None


def distinct_names(names: list[str]) -> list[str]:
    """The second "lfr" becomes "lfr 2"."""
    chosen: dict[str, None] = {}
    for name in names:
        numbered = (f"{name} {number}" for number in range(2, len(names) + 2))
        chosen[next(n for n in (name, *numbered) if n not in chosen)] = None
    return list(chosen)


def _from_version_1(
    table: pl.DataFrame, record: dict[str, Any]
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """It left a failed row's scores empty, and described neither the task nor the methods."""
    if record["methods"]:
        scores = pl.col(record["scores"]).cast(pl.Float64).fill_null(0.0)
        table = table.with_columns(scores)
    benchmarks = []
    for block in record.pop("blocks"):
        rows = table.filter(pl.col("setting").is_in(block["settings"]))
        kind = "model" if "model" in rows.columns and rows["model"][0] else "file"
        axes = (f"{k}_requested" if k in record["measures"] else k for k in block["axes"])
        varied = [axis for axis in axes if axis in rows.columns and rows[axis].n_unique() > 1]
        name = " and ".join(rows[kind].unique(maintain_order=True).head(3))
        benchmarks.append(block | {"name": name, "kind": kind, "axes": varied})
    for benchmark, name in zip(
        benchmarks, distinct_names([b["name"] for b in benchmarks]), strict=True
    ):
        benchmark["name"] = name
    return table, record | {
        "task": next(name for name, task in TASKS.items() if record["rank_by"] in task.scores),
        "task_options": {},
        "timeout": None,
        "methods": {name: {} for name in record["methods"]},
        "benchmarks": benchmarks,
        "null_settings": [],
    }
