"""Reading and writing networks."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from plantednet.core.convert.any_graph import as_network
from plantednet.core.convert.edges import noted
from plantednet.core.network import Network
from plantednet.errors import InputError, look_up
from plantednet.formats import (
    folder,
    graph_files,
    graph_writers,
    lfr_files,
    matrices,
    ownership,
    parquet,
)
from plantednet.formats.options import Format, ReadOptions
from plantednet.formats.text import edge_list, label_files
from plantednet.runtime.files import PathLike, require_free, staged
from plantednet.runtime.forks import require_unforked

FORMATS = {
    "tsv": Format(
        "edges.tsv",
        (".tsv", ".csv", ".txt", ".edges", ".edgelist"),
        edge_list.read_text,
        edge_list.write_text,
    ),
    "parquet": Format("edges.parquet", (".parquet",), parquet.read, parquet.write),
    "lfr": Format(lfr_files.EDGES, (), lfr_files.read, lfr_files.write),
    "graphml": Format(
        "network.graphml",
        (".graphml", ".xml"),
        graph_files.read_graphml,
        graph_writers.write_graphml,
    ),
    "gml": Format("network.gml", (".gml",), graph_files.read_gml, graph_writers.write_gml),
    "pajek": Format("network.net", (".net", ".paj", ".pajek"), graph_files.read_pajek, None),
    "mtx": Format("network.mtx", (".mtx",), matrices.read_mtx, matrices.write_mtx),
    "mat": Format("network.mat", (".mat",), matrices.read_mat, matrices.write_mat),
}

_BY_SUFFIX = {suffix: name for name, entry in FORMATS.items() for suffix in entry.suffixes}
_NOT_FOLDERS = (".dat", ".gexf", ".json", ".xlsx", ".dot", ".gz", ".zip")


def _format_by_suffix(path: Path) -> str | None:
    return _BY_SUFFIX.get(os.path.splitext(path.name.lower().removesuffix(".gz"))[1])


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Name the file in whatever goes wrong while it is read."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    try:
        yield
    except (InputError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: it is nested too deeply to be read.") from None


def read(
    path: PathLike,
    *,
    labels: PathLike | None = None,
    directed: bool | None = None,
    header: bool | None = None,
) -> Network:
    """Read a network folder or file. docs/formats.md lists the formats and the rules.

    `labels` is a file's path or the name of a node attribute. `directed` keeps or drops a file's
    direction; by default only a file that plantednet wrote keeps it, and a folder always does.
    `header` settles whether an edge list's first row names its columns. What was merged, dropped
    or ignored is logged, and kept in `provenance["notes"]`.
    """
    require_unforked()
    source = Path(path)
    label_file = Path(labels) if labels is not None and Path(labels).is_file() else None
    attribute = None if labels is None or label_file else str(labels)
    options = ReadOptions(attribute, directed, header)
    if (source / lfr_files.EDGES).is_file() and not (source / folder.RECORD).exists():
        source /= lfr_files.EDGES
    if folder.unfinished_request(source.parent):
        source = source.parent  # Some shards are not the network, so fail as the folder does.
    with blaming(source):
        parts = source.suffix == ".parquet" and not (source / folder.RECORD).exists()
        if (source.is_dir() and not parts) or source.name == folder.RECORD:
            network = folder.read_folder(source, options, FORMATS)
        else:
            # Given labels take the place of community.dat.
            is_lfr = source.name == lfr_files.EDGES and not label_file
            name = "lfr" if is_lfr else _format_by_suffix(source) or "tsv"
            options = options.as_written(folder.holds_directed_edges(source, FORMATS))
            network = FORMATS[name].read(source, options)
            network = replace(network, provenance={"file": source.name, **network.provenance})
    if label_file:
        with blaming(label_file):
            network = label_files.attach(network, label_file)
    return network


def check_target(path: Path, format: str | None, force: bool) -> str:
    """The format to write in. Commands ask before they start their work."""
    by_suffix = _format_by_suffix(path)
    name = format or by_suffix or "tsv"
    if look_up("format", name, FORMATS).write is None:
        raise InputError(f"The format {name} can be read but not written.")
    if path.suffix.lower() in _NOT_FOLDERS:
        raise InputError(f"Cannot write a {path.suffix} file. Give a folder's name, and a format.")
    if by_suffix is None:
        ownership.replaceable_files(path, FORMATS, force)
    elif name != by_suffix or path.suffix.lower() == ".gz":
        raise InputError(f"Cannot write {path.name} as {name}. Give a folder's name instead.")
    else:
        require_free(path, force)
    return name


def write(graph: Any, path: PathLike, *, format: str | None = None, force: bool = False) -> None:
    require_unforked()
    network, target = as_network(graph), Path(path)
    name = check_target(target, format, force)
    entry = FORMATS[name]
    assert entry.write is not None
    if _format_by_suffix(target):
        with staged(target, force=force) as scratch:
            noted(network, *entry.write(network, scratch))
    else:
        with ownership.staged_folder(target, FORMATS, force) as scratch:
            folder.write_folder(network, scratch, name, entry)
