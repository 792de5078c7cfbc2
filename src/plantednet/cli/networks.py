"""The commands that work on one network."""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import plantednet as pn
from plantednet.cli.common import (
    Force,
    Json,
    NetworkPath,
    OutFolder,
    print_values,
    say,
    split_names,
)
from plantednet.cli.flags import Command, of_call, takes
from plantednet.errors import InputError
from plantednet.runtime.files import require_free, staged
from plantednet.runtime.options import Option as Declared
from plantednet.runtime.options import option

Given = dict[str, Any]
READING = of_call("read", "path")


def format_option() -> dict[str, Declared]:
    return {"format": pn.Network.write.options["format"]}  # type: ignore[attr-defined]


def _detection_options() -> dict[str, Declared]:
    from plantednet.tasks.communities.methods import METHODS
    from plantednet.tasks.method import options_of

    shared = of_call("detect", "net", "options", *options_of(METHODS.built_in.values()))()
    method = replace(shared["method"], note=option(f"One of {', '.join(METHODS)}."))
    own = {
        name: entry for name, entry in options_of(METHODS.values()).items() if name not in shared
    }
    return {**shared, "method": method, **own}


@takes(options=_detection_options, reading=READING)
def detect(
    *,
    network: NetworkPath,
    out: Annotated[Path | None, Option(help="The file to write, else standard output.")] = None,
    options: Given,
    force: Force = False,
    reading: Given,
) -> None:
    """Find communities, and write each node with its label: a line for each, if it has several.

    \b
    Example:
      plantednet detect net --method louvain --seed 1 --out found.tsv
    """
    from plantednet.formats.text.label_files import label_table
    from plantednet.formats.text.lines import write_table
    from plantednet.runtime.seeds import resolve_seed
    from plantednet.tasks.communities.grouping import as_grouping, placed_in
    from plantednet.tasks.communities.methods import METHODS

    method, seed = options.pop("method", "louvain"), resolve_seed(options.pop("seed", None))
    METHODS[method].options.check(
        {key: value for key, value in options.items() if key not in ("threads", "weighted")}
    )
    METHODS[method].require_library()
    if out:
        require_free(out, force)
    net = pn.read(network, **reading)
    rows = placed_in(net, as_grouping(pn.detect(net, method, seed=seed, **options)))
    if out:
        with staged(out, force=force) as scratch:
            write_table(
                label_table(net, rows), scratch, separator="," if out.suffix == ".csv" else "\t"
            )
    else:
        write_table(label_table(net, rows), sys.stdout.buffer)
    whose = "igraph's " if METHODS[method].form(options) == "igraph" else ""
    say(f"{whose}{method} found {rows[:, 1].max(initial=-1) + 1} communities with seed {seed}.")


@takes(reading=READING)
def score(
    *,
    network: NetworkPath,
    found: Annotated[Path, Argument(metavar="FOUND", help="A file of communities.")],
    scores: Annotated[
        list[str] | None, Option("--scores", "--names", help="Joined by commas.")
    ] = None,
    as_json: Json = False,
    reading: Given,
) -> None:
    """Compare found communities with a network's own.

    \b
    Example:
      plantednet score net found.tsv --scores ami,nmi
    """
    from plantednet.tasks.communities.scores import SCORES

    truth, names = pn.read(network, **reading), split_names(scores)
    if truth.membership_rows() is None and (not names or any(SCORES[k].needs_truth for k in names)):
        raise InputError(f"{network} has no communities to score against. Give them with --labels.")
    print_values(pn.score(truth, _answer(truth, found), names), as_json)


def _answer(network: "pn.Network", file: Path) -> "pn.Network":
    from plantednet.formats.definition import ReadOptions
    from plantednet.formats.label_sources import with_label_file
    from plantednet.formats.reading import errors_name_file

    with errors_name_file(file):
        return with_label_file(network, file, ReadOptions(), add_nodes=False)


@takes(options=of_call("measure", "net", "names"), reading=READING)
def measure(
    *,
    network: NetworkPath,
    names: Annotated[list[str] | None, Argument(help="The measures; else the cheap ones.")] = None,
    measures: Annotated[
        list[str] | None, Option("--measures", "--names", help="The same, joined by commas.")
    ] = None,
    options: Given,
    as_json: Json = False,
    reading: Given,
) -> None:
    """Measure a network.

    \b
    Example:
      plantednet measure net clustering mixing --json
    """
    net = pn.read(network, **reading)
    chosen = split_names([*(names or []), *(measures or [])])
    result = pn.measure(net, chosen, **options)
    print_values(result, as_json, standard_errors=result.standard_errors, reasons=result.reasons)
    if "seed" not in options and result.standard_errors:
        say(f"The estimates used seed {result.seed}.")


@takes(reading=READING)
def plot(
    *,
    network: NetworkPath,
    out: Annotated[Path, Option(help="A .png, .svg or .pdf file.")],
    found: Annotated[
        Path | None, Option(help="A file of found communities to draw, with their mistakes.")
    ] = None,
    force: Force = False,
    reading: Given,
) -> None:
    """Draw a network on the disk, coloured by community.

    \b
    Example:
      plantednet plot net --out net.png
    """
    require_free(out, force)
    net = pn.read(network, **reading)
    net.plot(out, labels=None if found is None else _answer(net, found), force=force)
    say(f"Wrote {out}.")


@takes(options=of_call("replay", "source"), writing=format_option)
def replay(
    *,
    network: Annotated[Path, Argument(metavar="NETWORK", help="A folder, or its network.json.")],
    out: OutFolder,
    writing: Given,
    options: Given,
    force: Force = False,
) -> None:
    """Generate a network again, and check that it is the same.

    \b
    Example:
      plantednet replay net --out again
    """
    from plantednet.formats.writing import check_target

    check_target(out, writing.get("format"), force)
    pn.replay(network, **options).write(out, force=force, **writing)
    say(f"Wrote {out}: the same network.")


@takes(options=of_call("fit", "net"), reading=READING)
def fit(
    *,
    network: NetworkPath,
    out: Annotated[Path | None, Option(help="An experiment file to write, for the twins.")] = None,
    options: Given,
    as_json: Json = False,
    force: Force = False,
    reading: Given,
) -> None:
    """Find the parameters with which a model resembles your network.

    \b
    Example:
      plantednet fit football.gml --labels value --out twins.toml
    """
    if out:
        require_free(out, force)
    result = pn.fit(pn.read(network, **reading), **options)
    # Reading it back turns NaN, which JSON lacks, into null.
    plain = json.loads(json.dumps(asdict(result)), parse_constant=lambda _: None)
    print(json.dumps(plain) if as_json else result)
    if out:
        result.write_experiment(out, force=force)
        say(f"Wrote {out}. Rank the methods with: plantednet run {out} --out results")


COMMANDS: list[Command] = [detect, score, measure, plot, replay, fit]
