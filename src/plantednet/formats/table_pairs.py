"""A table of edges with a table of nodes, in a folder or a zip, as Gephi and Netzschleuder give."""

import contextlib
import lzma
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import polars as pl

from plantednet.core.convert.attributes import with_attributes, with_chosen_labels
from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats import content, foreign
from plantednet.formats.definition import ReadOptions
from plantednet.formats.tables import series
from plantednet.formats.text import edge_list, headers, lines

ZIP = b"PK\x03\x04"
EDGES = re.compile(r"(?i)(?:^|[\W_])(?:edge|link|tie)s?(?:[ _]?list)?\W*$")
NODES = re.compile(r"(?i)(?:^|[\W_])(?:nodes?|vertices)(?:[ _]?list)?\W*$")
_ID = re.compile(r"(?:node|vertex)?(?:id|index)|node|vertex")
_NAME = re.compile(r"(?:node|vertex)?name|label")
_FIRST_MEMBER = re.compile(rb"(?s)PK\x03\x04.{26}(?:[^\0]{0,255}?\.npy|\[Content_|_rels|xl/|docPr)")


def recognises(head: bytes) -> bool:
    """Any zip but a workbook or NumPy's."""
    return head.startswith(ZIP) and not _FIRST_MEMBER.match(head)


@contextlib.contextmanager
def opened_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except InputError:
        raise
    except (zipfile.BadZipFile, RuntimeError, ValueError, lzma.LZMAError) as error:
        raise InputError(f"it cannot be read as a zip archive: {error}") from None


def unzipped(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    content.require_readable(member.file_size)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Only these can be unpacked no further than the size that they declare.
        raise InputError(f"its {name} is packed in an unusual way. Unpack the archive first.")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _tables(names: Iterable[str]) -> list[str]:
    """Without the hidden companions that macOS adds."""
    return sorted(name for name in names if re.search(r"(?i)(?:^|/)[^./][^/]*\.csv$", name))


def only(role: re.Pattern[str], names: list[str]) -> str | None:
    """The one table or sheet that is named for its role, if there is any."""
    found = [name for name in names if role.search(re.sub(r"(?i)\.csv$", "", name))]
    if len(found) > 1:
        raise InputError(f"it holds {', '.join(found):.200}. Keep the tables of one network only.")
    return found[0] if found else None


def is_in_folder(path: Path) -> bool:
    return only(EDGES, _tables(entry.name for entry in path.iterdir())) is not None


def read(path: Path, options: ReadOptions) -> Network:
    if path.is_dir():
        names = [entry.name for entry in path.iterdir()]
        return _read_among(names, lambda name: content.read_bytes(path / name), options)
    with opened_zip(path) as archive:
        return _read_among(archive.namelist(), lambda name: unzipped(archive, name), options)


def _read_among(names: list[str], load: Callable[[str], bytes], options: ReadOptions) -> Network:
    def text(name: str) -> bytes:
        raw = load(name)
        foreign.refuse(raw[: content.HEAD_BYTES])
        decoded = content.as_utf8(raw, PurePosixPath(name).name, options.encoding, options.notes)
        # Netzschleuder writes its headers as comments.
        return re.sub(rb"\A# (?=(?:source|index)\b)", b"", decoded[:20]) + decoded[20:]

    tables = _tables(names)
    nodes = only(NODES, tables)
    edges = only(EDGES, tables) or (tables[0] if len(tables) == 1 and not nodes else None)
    if edges is None:
        raise InputError(
            f"it holds no edges.csv, but {', '.join(names) or 'nothing':.200}. "
            "Unpack it, and read the network's file."
        )
    return read_tables(edges, nodes, text, options)


@contextlib.contextmanager
def _inside(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"in {name}, {error}") from None


def read_tables(
    edges: str, nodes: str | None, text: Callable[[str], bytes], options: ReadOptions
) -> Network:
    """`text` gives the table of each name as UTF-8."""
    if nodes is None:
        options.refuse_attribute()
    with _inside(edges):
        network = edge_list.from_text(text(edges), options)
    if nodes is None:
        return network
    with _inside(nodes):
        return _with_nodes(network, _node_columns(text(nodes).decode()), options)


def _node_columns(text: str) -> dict[str, pl.Series]:
    rows = lines.split_rows(text)
    head = rows.head(headers.TITLE_LINES)
    known = (i for i, row in enumerate(head) if _titled(row, _ID) or _titled(row, _NAME))
    start = next(known, 0)
    if head and not start and lines.is_number(head[0][0]):  # There is no header.
        titles = [str(place) for place in range(max(map(len, head)))]
    elif len(rows.frame) < start + 2:
        raise InputError("there are no nodes. It needs a header, and a line for each node.")
    else:
        titles, rows.frame = head[start], rows.frame.slice(start + 1)
    if len(titles) == 1 and rows.separator == " ":  # A single column has no separator.
        rows.frame = rows.frame.with_columns(pl.concat_list(pl.col("fields").list.join(" ")))
    if len(set(titles)) < len(titles):
        raise InputError("two columns have the same title.")
    rows.refuse(rows.frame["fields"].list.len() > len(titles), "has more fields than the header.")
    return {title: lines.as_ids(rows.column(i).replace("", None)) for i, title in enumerate(titles)}


def _titled(titles: Iterable[str], role: re.Pattern[str]) -> list[str]:
    return [title for title in titles if role.fullmatch(lines.plain_word(title))]


def _with_nodes(network: Network, columns: dict[str, pl.Series], options: ReadOptions) -> Network:
    """The table's nodes, in its order, of which the edges may use any part."""
    named = _titled(columns, _NAME)
    keys = _titled(columns, _ID) + named or list(columns)[:1]
    distinct = [key for key in keys if not columns[key].has_nulls()]
    distinct = [key for key in distinct if columns[key].is_unique().all()]
    if not distinct:
        raise InputError(f"the column {keys[0]} must name each node once.")
    ends = series(np.arange(network.n) if network.names is None else network.names)
    found = {key: _places(ends, columns[key]) for key in distinct}
    key = next((key for key in distinct if not found[key].has_nulls()), None)
    if key is None:
        stranger = str(ends.filter(found[distinct[0]].is_null())[0])
        raise InputError(f"there is no node {stranger!r:.60}, which an edge has.")
    ids, places = columns[key], found[key].to_numpy()
    network = replace(network, n=len(ids), edges=places[network.edges], names=None)
    chosen = options.attribute, options.label_column
    name = next((title for title in named if title in distinct and title not in chosen), key)
    values: dict[str, Any] = {
        title: column.to_list() if column.has_nulls() else column.to_numpy(writable=True)
        for title, column in columns.items()
    }
    network = with_chosen_labels(network, values, *chosen)
    network = with_attributes(network, {"name": values[name]}, None)
    return with_notes(network, *[f"Took the names from the column {name}."] * (name != key))


def _places(ends: pl.Series, ids: pl.Series) -> pl.Series:
    """Each end's row among the ids, or null."""
    if ends.dtype != ids.dtype:
        ends, ids = ends.cast(pl.String), ids.cast(pl.String)
    return ends.replace_strict(ids, np.arange(len(ids)), default=None, return_dtype=pl.Int32)
