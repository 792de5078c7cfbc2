"""Options and output that commands share."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Force = Annotated[bool, Option("--force", help="Replace what is at --out.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
NetworkPath = Annotated[Path, Argument(metavar="NETWORK", help="A network folder or file.")]
Scheduler = Annotated[str | None, Option(help="A Dask scheduler's address, to work there.")]
OutFolder = Annotated[Path, Option(help="The folder to write.")]


def say(message: str) -> None:
    print(message, file=sys.stderr)


def split_names(given: list[str] | None) -> list[str] | None:
    """Names may be repeated, or joined by commas."""
    return [name.strip() for item in given for name in item.split(",")] if given else None


def print_values(
    values: Mapping[str, float], as_json: bool, **qualifiers: Mapping[str, Any]
) -> None:
    if as_json:
        plain = {name: value if value == value else None for name, value in values.items()}
        extras = {
            kind: {name: item if item == item else None for name, item in items.items()}
            for kind, items in qualifiers.items()
            if items
        }
        print(json.dumps(plain | extras))
        return
    width = max(map(len, values), default=0)
    for name, value in values.items():
        error = qualifiers.get("standard_errors", {}).get(name)
        print(f"{name:<{width}}  {value:.6g}" + ("" if error is None else f" ± {error:.2g}"))


def print_table(rows: list[dict[str, str]], title: str = "") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    if not rows:
        return
    if title:
        print("".join(filter(str.isprintable, title)))
    columns = (Column(Text(name), overflow="fold") for name in rows[0])
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:  # As Text, a name is not read as markup.
        table.add_row(*(Text("".join(filter(str.isprintable, cell))) for cell in row.values()))
    Console(width=None if sys.stdout.isatty() else 200).print(table)
