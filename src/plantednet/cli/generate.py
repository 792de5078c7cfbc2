"""`generate MODEL`, whose flags are made from the model's own signature."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from plantednet.cli.common import Force, Format, OutFolder, Scheduler, parse_value, say
from plantednet.cli.reading import Header
from plantednet.errors import InputError, unknown
from plantednet.models.synonyms import our_names
from plantednet.models.table import MODELS, get_model

_HELP = """Generate a network, and write it as a folder.

\b
Example:
  plantednet generate npso --n 1000 --m 10 --communities 8 --temperature 0.3 --seed 1 --out net
"""
_SHARDS = "Stream Parquet shards of this many edges. A large --format parquet does so anyway."


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(help=_HELP, no_args_is_help=True, rich_markup_mode=None)
    typed = arguments[1] if arguments[:1] == ["generate"] and len(arguments) > 1 else ""
    for name, (_, summary, example) in MODELS.items():
        dashed = name.replace("_", "-")
        # Only the model that was asked for is loaded.
        asked = typed in (name, dashed)
        text = f"{summary}\n\n\b\nExample:\n  plantednet generate {dashed} {example} --out net"
        if asked:
            _refuse_foreign_flags(name, arguments[2:])
        app.command(typed if asked else dashed, help=text)(
            _command(name) if asked else lambda: None
        )
    return app


def _refuse_foreign_flags(name: str, words: list[str]) -> None:
    """For --mu, the parser's own guess by spelling would be --m."""
    known = get_model(name).defaults
    for flag in (word.partition("=")[0] for word in words if word.startswith("-")):
        key = flag.lstrip("-").replace("-", "_")
        if key not in known and (meant := our_names(key, known)):
            ours, flags = (["--" + n.replace("_", "-") for n in names] for names in (meant, known))
            raise unknown("option", flag, flags, ours)


def _flag(parameter: inspect.Parameter) -> inspect.Parameter:
    """Every value is taken as text, so that the model's own checks give the messages."""
    kind, *notes = get_args(parameter.annotation)
    text = next(note.description for note in notes if hasattr(note, "description"))
    flag = "--" + parameter.name.replace("_", "-")
    if kind is bool:
        return parameter.replace(annotation=Annotated[bool, typer.Option(flag, help=text)])
    if "numbers" in notes:
        text += " Numbers joined by commas, or a file of them."
    required = parameter.default is parameter.empty
    if not required and parameter.default is not None:
        text += f"  [default: {parameter.default}]"
    annotation = Annotated[str | None, typer.Option(flag, help=text, metavar="VALUE")]
    default = parameter.empty if required else None
    return parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _value(parameter: inspect.Parameter, text: str | bool) -> Any:
    if isinstance(text, bool):
        return text
    value = parse_value(text)
    if "numbers" not in get_args(parameter.annotation):
        return value
    if isinstance(value, str):
        from plantednet.formats.reading import errors_name_file
        from plantednet.formats.text.lines import read_numbers

        with errors_name_file(Path(value)):
            return read_numbers(Path(value))
    return value if isinstance(value, list) else [value]


def _is_for_shards(name: str, options: dict[str, Any], format: str | None, out: Path) -> bool:
    if format != "parquet" or out.suffix == ".parquet" or MODELS[name][0] != "hyperbolic":
        return False
    from plantednet.models.hyperbolic.streaming import SHARD_EDGES, can_stream

    recipe = get_model(name).plan(options)
    return can_stream(recipe) and recipe.parameters["n"] * recipe.parameters["m"] > 2 * SHARD_EDGES


def _command(name: str) -> Callable[..., None]:
    model = get_model(name)
    parameters = model.signature.parameters

    def command(
        *,
        out: OutFolder,
        format: Format = None,
        force: Force = False,
        header: Header = None,
        shard_edges: Annotated[int | None, typer.Option(help=_SHARDS)] = None,
        scheduler: Scheduler = None,
        **given: Any,
    ) -> None:
        from plantednet.formats.reading import read
        from plantednet.formats.writing import check_target

        options = {k: _value(parameters[k], text) for k, text in given.items() if text is not None}
        if header is not None:
            if "base" not in options:
                raise InputError(
                    "--header and --no-header apply to a file that is given as --base."
                )
            options["base"] = read(given["base"], header=header)
        if scheduler or shard_edges is not None or _is_for_shards(name, options, format, out):
            from plantednet.models.hyperbolic.streaming import SHARD_EDGES, write_shards

            if format not in (None, "parquet"):
                raise InputError(f"Shards are Parquet, so --format {format} cannot apply.")
            size = SHARD_EDGES if shard_edges is None else shard_edges
            record = write_shards(
                name, out=out, shard_edges=size, client=scheduler, force=force, **options
            )
        else:
            check_target(out, format, force)
            network = model.generate(options)
            network.write(out, format=format, force=force)
            record = network.provenance
        sizes = f"{record['parameters']['n']:,} nodes, {record['achieved']['edges']:,} edges"
        say(f"Wrote {out}: {sizes}, seed {record['seed']}.")

    own = list(inspect.signature(command).parameters.values())[:-1]
    if MODELS[name][0] != "hyperbolic":
        own = own[:-2]  # Only those stream.
    if "base" not in parameters:
        own = [parameter for parameter in own if parameter.name != "header"]
    command.__dict__["__signature__"] = inspect.Signature([*map(_flag, parameters.values()), *own])
    return command
