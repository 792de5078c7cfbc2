"""`generate MODEL`, whose flags are the model's own options."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import plantednet as pn
from plantednet.cli.common import Force, OutFolder, say
from plantednet.cli.flags import Command, dashed, of_call, takes, with_flags
from plantednet.cli.networks import Given, format_option
from plantednet.errors import InputError, unknown
from plantednet.runtime.options import Option, Options, option

if TYPE_CHECKING:
    from plantednet.models.definition import Model

_HELP = """Generate a network, and write it as a folder.

\b
Example:
  plantednet generate npso --n 1000 --m 10 --communities 8 --temperature 0.3 --seed 1 --out net
"""


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(help=_HELP, no_args_is_help=True, rich_markup_mode=None)
    app.callback()(lambda: None)
    if arguments[:1] != ["generate"]:
        return app
    from plantednet.models.table import MODELS, get_model

    if len(arguments) > 1 and not arguments[1].startswith("-"):
        model = get_model(arguments[1])
        _refuse_foreign_flags(model, arguments[2:])
        app.command(arguments[1], help=_help(model))(with_flags(_command(model)))
    else:
        for model in MODELS.values():
            app.command(dashed(model.name), help=_help(model))(lambda: None)
    return app


def _help(model: "Model") -> str:
    line = " ".join(filter(None, ["plantednet generate", dashed(model.name), model.example]))
    papers = "".join(f"{paper}\n\n" for paper in model.references)
    return f"{model.summary}\n\n{papers}\b\nExample:\n  {line} --out net"


def _refuse_foreign_flags(model: "Model", words: list[str]) -> None:
    """For --mu, the parser's own guess by spelling would be --m."""
    from plantednet.models.synonyms import our_names

    known = model.options
    for flag in (word.partition("=")[0] for word in words if word.startswith("-")):
        key = flag.lstrip("-").replace("-", "_")
        if key not in known and (meant := our_names(key, known)):
            ours, flags = ([f"--{dashed(name)}" for name in names] for names in (meant, known))
            raise unknown("option", flag, flags, ours)


def _streaming(
    shard_edges: Annotated[
        int | None,
        option(
            "Stream Parquet shards of this many edges. A large --format parquet does so anyway."
        ),
    ] = None,
    scheduler: Annotated[str | None, option("A Dask scheduler's address, to work there.")] = None,
) -> None:
    """The further options of a model that streams."""


def _is_for_shards(model: "Model", options: Given, format: str | None, out: Path) -> bool:
    if format != "parquet" or out.suffix == ".parquet" or not model.streams:
        return False
    from plantednet.models.streaming import SHARD_EDGES, can_stream

    recipe = model.plan(options)
    return can_stream(recipe) and recipe.parameters["n"] * recipe.parameters["m"] > 2 * SHARD_EDGES


def _command(model: "Model") -> Command:
    def reading() -> dict[str, Option]:  # The model decides labels and direction itself.
        return dict(of_call("read", "path", "labels", "directed")()) if model.file_options else {}

    @takes(
        options=lambda: model.options,
        writing=format_option,
        reading=reading,
        streaming=lambda: Options(_streaming) if model.streams else {},
    )
    def command(
        *,
        options: Given,
        out: OutFolder,
        writing: Given,
        force: Force = False,
        reading: Given,
        streaming: Given,
    ) -> None:
        from plantednet.formats.writing import check_target

        format, files = writing.get("format"), model.input_files(options)
        if reading:
            if not files:
                flags = " or ".join(f"--{dashed(name)}" for name in model.file_options)
                raise InputError(f"--{next(iter(reading))} applies to a file given as {flags}.")
            options |= {name: pn.read(path, **reading) for name, path in files.items()}
        if streaming or _is_for_shards(model, options, format, out):
            if format not in (None, "parquet"):
                raise InputError(f"Shards are Parquet, so --format {format} cannot apply.")
            client = streaming.pop("scheduler", None)
            record = pn.write_shards(
                model.name, out=out, client=client, force=force, **streaming, **options
            )
        else:
            check_target(out, format, force)
            network = model.generate(options)
            network.write(out, format=format, force=force)
            record = network.provenance | {"parameters": {"n": network.n}}
        sizes = f"{record['parameters']['n']:,} nodes, {record['achieved']['edges']:,} edges"
        say(f"Wrote {out}: {sizes}, seed {record['seed']}.")

    return command
