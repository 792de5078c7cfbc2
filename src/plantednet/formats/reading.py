"""Reading a network from a folder or a file."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats import folder, lfr_files
from plantednet.formats.definition import ReadOptions
from plantednet.formats.table import FORMATS, format_by_suffix
from plantednet.formats.text import label_files
from plantednet.runtime.files import PathLike
from plantednet.runtime.forks import require_unforked
from plantednet.runtime.options import Options, document, option


@contextmanager
def errors_name_file(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong while it is read."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    try:
        yield
    except (InputError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: it is nested too deeply to be read.") from None


@document
def read(
    path: Annotated[
        PathLike, option("A network folder or file.", checked=False, shown_as="str or path")
    ],
    *,
    labels: Annotated[
        PathLike | None,
        option(
            "A file of communities, or the name of the node attribute that holds them.",
            checked=False,
            shown_as="str or path or None",
        ),
    ] = None,
    label_column: Annotated[
        str | int | None,
        option("The column that holds the communities, in a table of nodes: a name or a number."),
    ] = None,
    format: Annotated[
        str | None,
        option("The file's format. By default its first bytes or its suffix tell."),
    ] = None,
    encoding: Annotated[
        str | None,
        option("The encoding of text. By default it is UTF-8, UTF-16 or Windows-1252, as fits."),
    ] = None,
    directed: Annotated[
        bool | None,
        option(
            "Whether to keep a file's direction. By default only a file that plantednet wrote "
            "keeps it. A folder always does."
        ),
    ] = None,
    header: Annotated[
        bool | None,
        option("Whether an edge list's first row names its columns, where that is in doubt."),
    ] = None,
) -> Network:
    """Read a network folder or file. docs/formats.md lists the formats and the rules.

    What was merged, dropped or ignored is logged, and kept in `provenance["notes"]`.
    """
    require_unforked()
    source = Path(path)
    label_file = Path(labels) if labels is not None and Path(labels).is_file() else None
    attribute = None if labels is None or label_file else str(labels)
    given = _OPTIONS.check(
        {"path": path, "label_column": label_column, "format": format, "encoding": encoding}
        | {"directed": directed, "header": header}
    )
    options = ReadOptions(
        attribute, given["directed"], given["header"], given["label_column"], encoding
    )
    if (source / lfr_files.EDGES).is_file() and not (source / folder.RECORD).exists():
        source /= lfr_files.EDGES
    if folder.unfinished_request(source.parent):
        source = source.parent  # Some shards are not the network, so fail as the folder does.
    with errors_name_file(source):
        parts = source.suffix == ".parquet" and not (source / folder.RECORD).exists()
        if (source.is_dir() and not parts) or source.name == folder.RECORD:
            network = folder.read_folder(source, options)
        else:
            # Given labels take the place of community.dat.
            is_lfr = source.name == lfr_files.EDGES and not label_file
            name = format or ("lfr" if is_lfr else format_by_suffix(source) or "tsv")
            options = options.as_written(folder.holds_directed_edges(source))
            network = FORMATS[name].read(source, options)
            network = replace(network, provenance={"file": source.name, **network.provenance})
    if label_file:
        with errors_name_file(label_file):
            network = label_files.attach(network, label_file)
    return with_notes(network, *options.notes) if options.notes else network


_OPTIONS = Options(read)
