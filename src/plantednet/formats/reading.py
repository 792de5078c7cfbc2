"""Reading a network from a folder or a file."""

import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats import content, folder, lfr_files, table_pairs
from plantednet.formats.definition import ReadOptions
from plantednet.formats.label_sources import with_label_file
from plantednet.formats.recognition import format_of
from plantednet.formats.table import FORMATS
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
    if encoding is not None:
        content.require_encoding(encoding)
    if format is not None:
        format = FORMATS[format].name
    options = ReadOptions(
        attribute, given["directed"], given["header"], given["label_column"], encoding, format
    )
    if (source / lfr_files.EDGES).is_file() and not (source / folder.RECORD).exists():
        source /= lfr_files.EDGES
    if folder.unfinished_request(source.parent):
        source = source.parent  # Some shards are not the network, so fail as the folder does.
    with errors_name_file(source), _rereadable(source) as file:
        own = replace(options, label_column=None) if label_file else options
        network = _read_network(file, own, has_labels=label_file is not None)
    if label_file:
        with errors_name_file(label_file):
            network = with_label_file(network, label_file, options)
    return with_notes(network, *options.notes) if options.notes else network


@contextmanager
def _rereadable(path: Path) -> Iterator[Path]:
    """A pipe is copied to a file, since its start is read once to tell its format."""
    if path.is_file() or path.is_dir():
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, path.name)
        copy.write_bytes(content.read_bytes(path))
        yield copy


def _read_network(path: Path, options: ReadOptions, has_labels: bool) -> Network:
    if path.is_dir():
        is_ours = any((path / name).exists() for name in (folder.RECORD, folder.INCOMPLETE))
        if not is_ours and path.suffix == ".parquet":
            name = "parquet"
        elif not is_ours and table_pairs.is_in_folder(path):
            name = "tables"
        else:
            return folder.read_folder(path, options)
    elif path.name == folder.RECORD and folder.is_record(path):
        return folder.read_folder(path, options)
    else:
        name = options.format or format_of(path, options.encoding)
    if name == "lfr" and has_labels:  # They take the place of community.dat.
        name = "tsv"
    network = FORMATS[name].read(path, options.as_written(folder.holds_directed_edges(path)))
    return replace(network, provenance={"file": path.name, **network.provenance})


_OPTIONS = Options(read)
