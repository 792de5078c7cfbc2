"""The commands that run experiments."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from plantednet.cli.common import print_table, say

if TYPE_CHECKING:
    from plantednet.experiments.results import Results

Workers = Annotated[int | None, Option(help="Local processes. One for each core by default.")]
Retry = Annotated[bool, Option("--retry", help="Run the failed rows again.")]
Force = Annotated[bool, Option("--force", help="Write into a folder that holds other files.")]


def run(
    experiment: Annotated[Path, Argument(metavar="EXPERIMENT", help="A TOML file.")],
    out: Annotated[Path, Option(help="The folder for the results.")],
    workers: Workers = None,
    retry: Retry = False,
    force: Force = False,
) -> None:
    """Rank methods on networks. The same command resumes a run that was stopped.

    \b
    Example:
      plantednet run experiment.toml --out results --workers 2
    """
    from plantednet.experiments.runner import execute

    _summarise(execute(experiment, out, workers=workers, retry=retry, force=force), out)


def _summarise(results: "Results", out: Path) -> None:
    from plantednet.experiments.ranking import ranking_table

    if results.methods:
        print_table(ranking_table(results))
    say(f"Wrote {out / 'results.csv'} and {out / 'report.html'}.")
    failures = results.failures
    if len(failures):
        first = failures.row(0, named=True)
        say(
            f"{len(failures)} of {len(results.table)} rows failed. A failed method scores 0, and "
            f"--retry runs it again. The first: {first['message'] or first['measure_message']}"
        )
        raise Exit(1)


COMMANDS: list[Callable[..., None]] = [run]
