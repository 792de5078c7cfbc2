"""The commands that work on one network."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import plantednet as pn
from plantednet.cli.common import (
    Force,
    Format,
    Json,
    OutFolder,
    Seed,
    Threads,
    print_values,
    say,
    split_names,
)
from plantednet.cli.reading import NetworkFile, reads_network
from plantednet.errors import InputError
from plantednet.runtime.files import require_free, staged


@reads_network
def detect(
    network: NetworkFile,
    method: Annotated[
        str, Option(help="louvain, leiden, infomap, walktrap, fast_greedy or label_propagation.")
    ] = "louvain",
    out: Annotated[Path | None, Option(help="The file to write, else standard output.")] = None,
    resolution: Annotated[float | None, Option(help="For louvain and leiden.")] = None,
    iterations: Annotated[int | None, Option(help="For leiden.")] = None,
    trials: Annotated[int | None, Option(help="For infomap.")] = None,
    steps: Annotated[int | None, Option(help="For walktrap.")] = None,
    weighted: Annotated[bool, Option("--weighted/--unweighted", help="Use weights.")] = True,
    seed: Seed = None,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Find communities, and write each node with its label.

    \b
    Example:
      plantednet detect net --method louvain --seed 1 --out found.tsv
    """
    from plantednet.formats.text.label_files import label_table
    from plantednet.formats.text.lines import write_table
    from plantednet.runtime.seeds import resolve_seed
    from plantednet.tasks.communities.detection import configured

    given = {"resolution": resolution, "iterations": iterations, "trials": trials, "steps": steps}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    configured(method, options)
    if out:
        require_free(out, force)
    net, seed = network.read(), resolve_seed(seed)
    labels = pn.detect(net, method, seed=seed, threads=threads, weighted=weighted, **options)
    if out:
        with staged(out, force=force) as scratch:
            write_table(
                label_table(net, labels), scratch, separator="," if out.suffix == ".csv" else "\t"
            )
    else:
        write_table(label_table(net, labels), sys.stdout.buffer)
    say(f"{method} found {labels.max(initial=-1) + 1} communities with seed {seed}.")


@reads_network
def score(
    network: NetworkFile,
    found: Annotated[Path, Argument(metavar="FOUND", help="A file of communities.")],
    scores: Annotated[
        list[str] | None, Option("--scores", "--names", help="Joined by commas.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare found communities with a network's own.

    \b
    Example:
      plantednet score net found.tsv --scores ami,nmi
    """
    from plantednet.formats.reading import errors_name_file
    from plantednet.formats.text import label_files

    truth = network.read()
    if truth.membership_rows() is None:
        raise InputError(
            f"{network.path} has no communities to score against. Give them with --labels."
        )
    with errors_name_file(found):
        answer = label_files.attach(truth, found, add_nodes=False)
    print_values(pn.score(truth, answer, split_names(scores)), as_json)


@reads_network
def measure(
    network: NetworkFile,
    names: Annotated[list[str] | None, Argument(help="The measures; else the cheap ones.")] = None,
    measures: Annotated[
        list[str] | None, Option("--measures", "--names", help="The same, joined by commas.")
    ] = None,
    repeats: Annotated[int | None, Option(help="For the stochastic measures.")] = None,
    seed: Seed = None,
    threads: Threads = None,
    as_json: Json = False,
) -> None:
    """Measure a network.

    \b
    Example:
      plantednet measure net clustering mixing --json
    """
    net = network.read()
    chosen = split_names([*(names or []), *(measures or [])])
    result = pn.measure(net, chosen, repeats=repeats, seed=seed, threads=threads)
    print_values(result, as_json, standard_errors=result.standard_errors, reasons=result.reasons)
    if seed is None and result.standard_errors:
        say(f"The estimates used seed {result.seed}.")


@reads_network
def plot(
    network: NetworkFile,
    out: Annotated[Path, Option(help="A .png, .svg or .pdf file.")],
    force: Force = False,
) -> None:
    """Draw a network on the disk, coloured by community.

    \b
    Example:
      plantednet plot net --out net.png
    """
    require_free(out, force)
    network.read().plot(out, force=force)
    say(f"Wrote {out}.")


def replay(
    network: Annotated[Path, Argument(metavar="NETWORK", help="A folder, or its network.json.")],
    out: OutFolder,
    format: Format = None,
    threads: Threads = None,
    force: Force = False,
) -> None:
    """Generate a network again, and check that it is the same.

    \b
    Example:
      plantednet replay net --out again
    """
    from plantednet.formats.writing import check_target

    check_target(out, format, force)
    pn.replay(network, threads=threads).write(out, format=format, force=force)
    say(f"Wrote {out}: the same network.")


@reads_network
def fit(
    network: NetworkFile,
    model: Annotated[str, Option(help="npso or lfr.")] = "npso",
    out: Annotated[Path | None, Option(help="An experiment file to write, for the twins.")] = None,
    seed: Seed = None,
    threads: Threads = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Find the parameters with which a model resembles your network.

    \b
    Example:
      plantednet fit football.gml --labels value --out twins.toml
    """
    if out:
        require_free(out, force)
    result = pn.fit(network.read(), model, seed=seed, threads=threads)
    # Reading it back turns NaN, which JSON lacks, into null.
    plain = json.loads(json.dumps(asdict(result)), parse_constant=lambda _: None)
    print(json.dumps(plain) if as_json else result)
    if out:
        result.write_experiment(out, force=force)
        say(f"Wrote {out}. Rank the methods with: plantednet run {out} --out results")


COMMANDS: list[Callable[..., None]] = [detect, score, measure, plot, replay, fit]
