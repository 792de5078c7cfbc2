"""The commands that run experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import plantednet as pn
from plantednet.cli.common import OutFolder, Scheduler, print_table, say
from plantednet.cli.flags import Command, of_call, takes
from plantednet.errors import InputError, unknown

if TYPE_CHECKING:
    from plantednet.experiments.results import Results

Given = dict[str, Any]
_MOST_PRINTED = 4  # The report has the tables of any more benchmarks.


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
    style: Annotated[str | None, Option(help="A Matplotlib style's name or file.")] = None,
    columns: Annotated[
        int | None, Option(min=1, max=2, help="The figures' width in journal columns.")
    ] = None,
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
        write_report(results, Outputs(folder), rank_by, style=style, columns=columns)
    results.rank_by = rank_by or results.rank_by
    _print_ranking(results)
    say(f"Wrote {folder / 'report.html'}.")


@takes(options=of_call("export", "folder", "out"))
def export(
    *,
    folder: Annotated[Path, Argument(metavar="RESULTS", help="The folder of a finished run.")],
    out: OutFolder,
    options: Given,
) -> None:
    """Write a run's networks, with a manifest.

    \b
    Example:
      plantednet export results --out networks --format mtx
    """
    manifest = pn.export(folder, out, **options)
    say(f"Wrote {manifest['path'].count():,} networks and {out / 'manifest.csv'}.")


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
    from plantednet.experiments.statistics.nulls import null_table
    from plantednet.experiments.statistics.ranking import ranking_table

    if not results.methods:
        return
    nulls = [item for item in results.benchmarks if results.is_null(item)]
    planted = [item for item in results.benchmarks if item not in nulls]
    if planted:
        print_table(ranking_table(results), "All benchmarks" if len(planted) > 1 else "")
    for item in planted if 1 < len(planted) <= _MOST_PRINTED else ():
        print_table(ranking_table(results, None, item), item.name)
    for item in nulls[:_MOST_PRINTED]:
        print_table(null_table(results, item), f"{item.name}, which has no communities")


def _summarise(results: "Results", out: Path) -> None:
    _print_ranking(results)
    say(f"Wrote {out / 'results.csv'} and {out / 'report.html'}.")
    failures = results.failures
    if len(failures):
        first = failures.row(0, named=True)
        say(
            f"{len(failures)} of {len(results.table)} rows failed. A failure counts as the worst "
            "score, and "
            f"--retry runs it again. The first: {first['message'] or first['measure_message']}"
        )
        raise Exit(1)


COMMANDS: list[Command] = [run, report, export, reproduce]
