"""Excel workbooks. A sheet is read by the rules for a table of text."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from plantednet.core.network import Network
from plantednet.core.notes import with_notes
from plantednet.errors import InputError
from plantednet.formats import content, table_pairs
from plantednet.formats.definition import ReadOptions
from plantednet.formats.table_pairs import EDGES, NODES, ZIP, only
from plantednet.runtime.machine import require_memory

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_BYTES_PER_CELL = 64
_UNTITLED = "__UNNAMED__"


def recognises(head: bytes) -> bool:
    is_office = re.match(rb"(?s)PK\x03\x04.{26}(?:\[Content_Types|_rels|xl/|docProps)", head)
    return bool(is_office) or head.startswith(_OLD_WORKBOOK)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import fastexcel

    if content.read_head(path).startswith(ZIP):
        _require_room(path)
    try:
        yield fastexcel.read_excel(content.read_bytes(path))
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"it cannot be read as an Excel workbook: {reason}") from None


def _sheet(role: re.Pattern[str], sheets: list[str]) -> str | None:
    """NodeXL has Group Edges beside Edges."""
    return only(role, list(filter(role.fullmatch, sheets)) or sheets)


def _only_filled(book: Any, sheets: list[str], role: str) -> str:
    # A sheet of one column beside a table holds remarks.
    widths = {name: len(sheets) == 1 or min(book.load_sheet(name).width, 2) for name in sheets}
    filled = [name for name, width in widths.items() if width and width == max(widths.values())]
    if len(filled) != 1:
        raise InputError(
            f"it has the sheets {', '.join(book.sheet_names)}. Call one of them {role}."
        )
    return filled[0]


def read_node_sheet(path: Path) -> str:
    """The table of nodes as text: the sheet that is called so, or else the only one."""
    with _opened(path) as book:
        sheet = _sheet(NODES, book.sheet_names) or _only_filled(book, book.sheet_names, "nodes")
        return _as_text(book, sheet).decode()


def read(path: Path, options: ReadOptions) -> Network:
    with _opened(path) as book:
        sheets = book.sheet_names
        nodes, edges = _sheet(NODES, sheets), _sheet(EDGES, sheets)
        if edges is None:
            edges = _only_filled(book, [name for name in sheets if name != nodes], "edges")
        network = table_pairs.read_tables(edges, nodes, lambda name: _as_text(book, name), options)
    ignored = [name for name in sheets if name not in (edges, nodes)]
    return with_notes(network, *[f"Ignored the sheets {', '.join(ignored)}."] * bool(ignored))


def _require_room(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so a single far cell can take all memory."""
    with table_pairs.opened_zip(path) as archive:
        content.require_readable(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.endswith("workbook.bin"):
                raise InputError("it is a binary workbook. Save it as .xlsx.")
            part = table_pairs.unzipped(archive, name)
            last = re.match(rb"(?s).*\sr=.[A-Z]+(\d{1,10})", part)
            if last and b"sheetData" in part:
                wide = set(re.findall(rb"r=.([A-Z]{2,7})\d", part))
                width = max(map(_column_number, wide), default=26)
                remedy = "Delete the cells far from the table, or save it as CSV."
                require_memory(_BYTES_PER_CELL * width * float(last[1]), "A sheet", remedy)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**i for i, letter in enumerate(letters[::-1]))


def _as_text(book: Any, sheet: str) -> bytes:
    cells = book.load_sheet(sheet, schema_sample_rows=None).to_polars()
    titles = [None if title.startswith(_UNTITLED) else title for title in cells.columns]
    is_mixed = cells.select(pl.col(pl.String).cast(pl.Float64, strict=False).is_not_null().any())
    # fastexcel renames repeated titles, and rounds the numbers in a column that also has text.
    if any(map(any, is_mixed.rows())) or any(re.search(r"_\d+$", t or "") for t in titles):
        cells = _exact_cells(book, sheet)
    elif titles:
        top = pl.DataFrame([titles], dict.fromkeys(cells.columns, pl.String), orient="row")
        cells = pl.concat([top, pl.DataFrame([_written(c) for c in cells])])
    filled = [column for column in cells if column.null_count() < len(column)]
    text = pl.DataFrame(filled).write_csv(include_header=False) if filled else ""
    return content.decode(text.encode(), "utf-8")[0]


def _written(column: pl.Series) -> pl.Series:
    texts = column.cast(pl.String)
    return texts.str.strip_suffix(".0") if column.dtype.is_float() else texts


def _exact_cells(book: Any, sheet: str) -> pl.DataFrame:
    texts, numbers = (
        book.load_sheet(sheet, header_row=None, dtypes=kind).to_polars()
        for kind in ("string", "float")
    )
    return pl.DataFrame(
        [
            _written(number).zip_with(
                (text.cast(pl.Float64, strict=False) != number).fill_null(False), text
            )
            for text, number in zip(texts, numbers, strict=True)
        ]
    )
