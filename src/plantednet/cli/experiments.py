"""The commands that run experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from plantednet.cli.common import Scheduler, print_table, say
from plantednet.cli.flags import Command, of_call, takes
from plantednet.errors import InputError, unknown

if TYPE_CHECKING:
    from plantednet.experiments.results import Results

Given = dict[str, Any]


@takes(options=of_call("run", "experiment", "out", "client"))
def run(
    *,
    experiment: Annotated[Path, Argument(metavar="EXPERIMENT", help="A TOML file.")],
    out: Annotated[Path | None, Option(help="The folder for the results.")] = None,
    scheduler: Scheduler = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the file and print its size.")
    ] = False,
    options: Given,
) -> None:
    """Rank methods on networks. The same command resumes a run that was stopped.

    \b
    Example:
      plantednet run experiment.toml --out results --workers 2
    """
    from plantednet.experiments.runner import describe_plan, execute
    from plantednet.studies.running import REPORTER

    if dry_run:
        print(describe_plan(experiment, out, options.get("retry", False), options.get("keep", ())))
    elif out is None:
        raise InputError("Give the folder for the results with --out.")
    else:
        _summarise(execute(experiment, out, REPORTER, client=scheduler, **options), out)


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder of a finished run.")],
    rank_by: Annotated[str | None, Option(help="Another of the run's scores.")] = None,
) -> None:
    """Draw a run's report again, without computing anything.

    \b
    Example:
      plantednet report results --rank-by nmi
    """
    from plantednet.experiments.outputs import Outputs
    from plantednet.experiments.results import Results
    from plantednet.report.page import write_report
    from plantednet.runtime.files import exclusive

    results = Results.read(folder)
    if rank_by is not None and rank_by not in results.scores:
        raise unknown("score of this run", rank_by, results.scores)
    with exclusive(folder):
        write_report(results, Outputs(folder), rank_by)
    results.rank_by = rank_by or results.rank_by
    _print_ranking(results)
    say(f"Wrote {folder / 'report.html'}.")


@takes(options=of_call("run", "experiment", "out", "client", "keep"))
def reproduce(
    *,
    paper: Annotated[str, Argument(metavar="PAPER", help="npso or orman-labatut.")],
    out: Annotated[Path, Option(help="The folder for the results.")],
    quick: Annotated[bool, Option("--quick", help="A first look, in under 3 minutes.")] = False,
    full: Annotated[bool, Option("--full", help="The paper's counts. It takes hours.")] = False,
    scheduler: Scheduler = None,
    options: Given,
) -> None:
    """Redo a paper's figures, and check its claims. The same command resumes.

    \b
    Example:
      plantednet reproduce npso --out npso --quick
    """
    from plantednet.reproduce import papers

    if quick and full:
        raise InputError("Give --quick or --full, not both.")
    scale = "quick" if quick else "full" if full else "default"
    claims = papers.reproduce(paper, out, scale, client=scheduler, **options)
    print_table(
        [
            {
                "where": c.where,
                "claim": c.text,
                "paper": c.paper,
                "ours": c.as_row()["ours"],
                "verdict": c.verdict,
            }
            for c in claims
        ]
    )
    say(f"{papers.tally(claims)} Wrote {out / 'report.html'}.")


def _print_ranking(results: "Results") -> None:
    from plantednet.experiments.ranking import ranking_table

    if results.methods:
        print_table(ranking_table(results))


def _summarise(results: "Results", out: Path) -> None:
    _print_ranking(results)
    say(f"Wrote {out / 'results.csv'} and {out / 'report.html'}.")
    failures = results.failures
    if len(failures):
        first = failures.row(0, named=True)
        say(
            f"{len(failures)} of {len(results.table)} rows failed. A failed method scores 0, and "
            f"--retry runs it again. The first: {first['message'] or first['measure_message']}"
        )
        raise Exit(1)


COMMANDS: list[Command] = [run, report, reproduce]
