"""The program: its commands, and how it ends."""

import atexit
import gc
import io
import logging
import signal
import sys
from typing import Annotated

import typer

from plantednet import __version__
from plantednet.cli import experiments, generate, networks, original_lfr
from plantednet.cli.flags import with_flags
from plantednet.errors import InputError, log


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show it.")
    ] = False,
) -> None:
    """Generate networks with planted communities, measure them, and rank methods on them.

    \b
    Example:
      plantednet generate npso --n 1000 --m 10 --communities 8 --out net
      plantednet detect net --method louvain --out found.tsv
      plantednet score net found.tsv
    """


def build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.add_typer(generate.build_app(arguments), name="generate")
    for command in *networks.COMMANDS, *experiments.COMMANDS:
        is_typed = arguments[:1] == [command.__name__]
        register = app.command(command.__name__, help=command.__doc__)
        register(with_flags(command) if is_typed else lambda: None)
    app.command(context_settings=original_lfr.CONTEXT, no_args_is_help=True)(original_lfr.lfr)
    return app


def main() -> None:
    # The libraries make many objects that last. Searching them for cycles, on loading and at exit,
    # would take a third of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # As in our files, whatever the locale can hold.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    log.addHandler(logging.StreamHandler())
    # A scheduler's polite kill cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        build_app(sys.argv[1:])(prog_name="plantednet")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError:
        sys.exit("Error: the machine ran out of memory.")
