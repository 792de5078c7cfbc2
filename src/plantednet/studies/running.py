"""Running an experiment, and writing its report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Union

import polars as pl

from plantednet.errors import log
from plantednet.experiments.outputs import Outputs
from plantednet.experiments.results import Results
from plantednet.experiments.runner import Reporter, execute
from plantednet.experiments.work import Instance
from plantednet.experiments.workers.worker import Context, Record
from plantednet.report.sketch import Sketch
from plantednet.runtime.files import PathLike
from plantednet.runtime.options import document, option

if TYPE_CHECKING:
    import distributed


@dataclass(frozen=True)
class _Sketching:
    instance: Instance

    def __call__(self, context: Context) -> Record:
        return {"sketch": Sketch.of(self.instance.network(context))}


def _draw(sketch: Sketch) -> dict[str, bytes]:
    import plantednet.report.page  # noqa: F401 (loaded while there is time to spare)
    from plantednet.report.disk import sketched
    from plantednet.report.style import rendered

    return rendered(sketched(sketch))


def _write_report(results: Results, outputs: Outputs) -> None:
    from plantednet.report.page import write_report  # Workers are spared Matplotlib.

    write_report(results, outputs)


REPORTER = Reporter(_Sketching, _draw, _write_report)


@document
def run(
    experiment: Annotated[
        PathLike | dict[str, Any],
        option("A TOML file, or a dict of the same shape. docs/experiments.md has the format."),
    ],
    *,
    out: Annotated[
        PathLike | None,
        option("The results folder. Each row is stored as it finishes, and the same call resumes."),
    ] = None,
    workers: Annotated[int | None, option("Local processes. By default one for each core.")] = None,
    client: Annotated[
        Union["distributed.Client", str, None],
        option("A Dask client or a scheduler's address, to use in place of local workers."),
    ] = None,
    retry: Annotated[bool, option("Run the failed rows again.")] = False,
    force: Annotated[bool, option("Write into a folder that holds other files.")] = False,
    keep: Annotated[
        str | Sequence[str],
        option("Methods whose stored answers are accepted after a harmless edit."),
    ] = (),
) -> pl.DataFrame:
    """Run an experiment, and return its table: a row for each network and method."""
    results = execute(
        experiment,
        out,
        REPORTER,
        workers=workers,
        client=client,
        retry=retry,
        force=force,
        keep=keep,
    )
    if failed := len(results.failures):
        log.warning(f"{failed} of {len(results.table)} rows failed. See status and message.")
    return results.table
