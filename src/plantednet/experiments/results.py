"""The table of results, and the record of the run that the report is drawn from."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from plantednet.errors import InputError
from plantednet.experiments.outputs import Outputs
from plantednet.formats.text.lines import from_text, write_table

FORMAT_VERSION = 1
_DAMAGE = (
    OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError,
    pl.exceptions.PolarsError,
)  # fmt: skip
TABLE = "results.csv"
RECORD = "experiment.json"


def is_sample(name: str) -> bool:
    return name.startswith("figures/sample.")


@dataclass
class Results:
    table: pl.DataFrame
    title: str
    seed: int
    replicates: int
    methods: list[str]
    scores: list[str]
    rank_by: str
    measures: list[str]
    blocks: list[dict[str, Any]]
    """For each [[networks]] table, its axes and its values of the column `setting`."""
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

    def write(self, outputs: Outputs) -> None:
        record = {key: value for key, value in vars(self).items() if key != "table"}
        kinds = {name: str(dtype) for name, dtype in self.table.schema.items()}
        write_table(self.table, table := io.BytesIO(), separator=",")
        if outputs.write(TABLE, table.getvalue()):  # Every figure of the old table is outdated.
            outputs.remove_outdated(
                lambda name: name.startswith("figures/") and not is_sample(name)
            )
        record = {"format_version": FORMAT_VERSION, **record, "columns": kinds}
        outputs.write(RECORD, json.dumps(record).encode())

    @classmethod
    def read(cls, folder: Path) -> "Results":
        try:
            record = json.loads((folder / RECORD).read_text("utf-8"))
            if record.pop("format_version") > FORMAT_VERSION:
                raise ValueError("a newer release wrote them, so upgrade plantednet")
            schema = {name: getattr(pl, kind) for name, kind in record.pop("columns").items()}
            table = pl.read_csv(folder / TABLE, schema_overrides=schema, glob=False)
            return cls(
                table.select(list(schema)).with_columns(from_text(pl.col(pl.String))), **record
            )
        except _DAMAGE as error:
            raise InputError(
                f"{folder} holds no readable results ({str(error).splitlines()[0]}). "
                "Running the experiment again rewrites them from the stored rows."
            ) from None
