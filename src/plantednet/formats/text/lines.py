"""Text files as people save them, cut into fields."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from plantednet.errors import InputError
from plantednet.formats.content import read_text as read_text
from plantednet.runtime.arrays import Array
from plantednet.runtime.interrupts import let_ctrl_c_end_waits

let_ctrl_c_end_waits()  # Every use of Polars comes through this module.
# Polars panics if Ctrl-C lands in its first use of NumPy, so that happens before any work begins.
pl.Series(np.zeros(1, np.int32))

ROW_NUMBER_TITLES = ("", "index", "Unnamed: 0")
MISSING = ["", "NA", "NaN", "nan", "N/A", "#N/A", "null", "NULL"]
_NOT_FINITE = re.compile(r"[-+]?(?:nan|inf|infinity)|#?n/?a|null|none", re.IGNORECASE)
GROUPED = r"^-?\d{1,3}(?:(?:,\d{3})+(?:\.\d+)?|(?:\.\d{3})+,\d+)$"
"""A number with marks for its thousands."""
_DEFAULT_TITLE = re.compile(r"[VX]\d+")  # What R calls a column that has no name.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_QUOTED = r'"(?:[^"]|"")*"'
_CELL_OR_COMMENT = re.compile(
    r'^ *(?:#|%|//).*|(?<![^\n,;\t]) *"(?:[^"]|"")*+"(?= *(?:[,;\t]|$))', re.MULTILINE
)
_RULE = re.compile(r"-+(?:[ \t]+-+)+")  # Under a header, in the tables of PowerShell and SQL.
_TOP_LINES = 24
_COMMENT = r"^(?:#|%|//)"
ERROR_CELL = r"^#(?:N/A|(?:DIV/0|REF|VALUE|NUM|NULL)!|NAME\?)"
# What a spreadsheet would compute. A sign or an @ before a plain word is harmless.
_FORMULA = r"'*\s*(?:=|[-+@].*[^\w. ])"


def as_text(column: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return column.str.replace(f"^({_FORMULA})", "'$1")


def from_text(column: pl.Expr) -> pl.Expr:
    """The inverse of `as_text`."""
    return column.str.replace(f"^'({_FORMULA})", "$1")


def write_table(
    table: pl.DataFrame, path: Path | IO[bytes], *, separator: str = "\t", header: bool = True
) -> None:
    # Quotes keep a name with spaces or a comment sign in one piece when it is read back.
    has_text = pl.String in table.dtypes and separator == "\t"
    table.with_columns(as_text(pl.col(pl.String))).write_csv(
        path,
        separator=separator,
        include_header=header,
        quote_style="non_numeric" if has_text and _needs_quotes(table) else "necessary",
    )


def _needs_quotes(table: pl.DataFrame) -> bool:
    awkward = pl.col(pl.String).str.contains(r"^(?:#|%|//|\s)|\s$|\s#|[,;]").any()
    return any(table.select(awkward).row(0))


def counts_up(column: pl.Series) -> bool:
    numbers = column.cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and numbers.is_sorted() and numbers.is_unique().all()


# Whether the first row is surely a header, in the kind of file that is being read.
HeaderTest = Callable[["Rows"], bool]


@dataclass
class Rows:
    """The lines that hold data: `line`, its number, and `fields`, a list of strings."""

    frame: pl.DataFrame
    separator: str
    comments: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    top: dict[int, str] = field(default_factory=dict)
    """The text of the first rows, by their lines' numbers."""

    def head(self, count: int) -> list[list[str]]:
        return self.frame["fields"].head(count).to_list()

    def skip(self, count: int, what: str) -> None:
        for line, fields in self.frame.head(count).iter_rows():
            self.notes.append(f"Skipped line {line} as {what}: {' '.join(fields)!r:.80}.")
        self.frame = self.frame.slice(count)

    def drop_row_numbers(self, is_header: HeaderTest) -> None:
        """pandas and R save the rows' numbers by default, as a column without a title."""
        top = list(self.top.values())[:2]
        if len(self.frame) < 3:
            return
        titles, first = self.head(2)
        untitled = len(titles) == len(first) and titles[0] in ROW_NUMBER_TITLES
        short = len(titles) == len(first) - 1 > 1 and not any(map(is_number, titles))
        short &= ("\t" in top[0]) == ("\t" in top[1])  # A header is separated as its rows are.
        if len(first) > 2 and (untitled or short) and counts_up(self.column(0).slice(1)):
            if short and not all(text.startswith('"') for text in top):  # R's default quotes.
                self._refuse_possible_title(is_header)
            titles = [
                f"column {title}" if is_number(title) else title for title in titles[untitled:]
            ]
            fields = pl.concat([pl.Series([titles]), self.frame["fields"].slice(1).list.slice(1)])
            self.frame = self.frame.with_columns(fields=fields)
            self.notes.append("Ignored the first column, which numbers the rows.")

    def _refuse_possible_title(self, is_header: HeaderTest) -> None:
        """Under a title, `1 2 5` is an edge with a weight. Under R's header, it is row 1."""
        titles, first = self.head(2)
        if is_value(first[2]) and not (
            all(map(_DEFAULT_TITLE.fullmatch, titles)) or is_header(self)
        ):
            self.refuse_first(
                "may be a title, or a header over rows that start with row numbers. Put # before "
                "a title. Give a header a name for each column, with index for the row numbers."
            )

    def column(self, index: int) -> pl.Series:
        return self.frame["fields"].list.get(index, null_on_oob=True)

    def numbers(self, width: int, expected: str) -> Array:
        """The rows as a matrix, less a header if there is one."""
        if len(self.frame) > 1 and not any(map(is_value, self.head(1)[0])):
            self.skip(1, "a header")
        values = self.frame["fields"].cast(pl.List(pl.Float64), strict=False)
        bad = (values.list.len() != width) | (values.list.drop_nulls().list.len() != width)
        self.refuse(bad, f"is not {expected}.")
        return values.list.to_array(width).to_numpy().reshape(-1, width)

    def refuse(self, mask: pl.Series, problem: str) -> None:
        """Fail at the first row of the mask, if there is one."""
        if mask.any():
            line, fields = self.frame.filter(mask).row(0)
            raise InputError(f"line {line} ({self.separator.join(fields)!r:.80}) {problem}")

    def refuse_first(self, problem: str) -> None:
        self.refuse(pl.int_range(len(self.frame), eager=True) == 0, problem)


def read_rows(text: str, is_header: HeaderTest = lambda _: False) -> Rows:
    rows = split_rows(text)
    rows.drop_row_numbers(is_header)
    return rows


def _numbered_records(text: str) -> pl.DataFrame:
    """The lines, with those that a quoted cell spans joined under the first one's number."""
    content = pl.col("text")
    lines = numbered_lines(text)
    if '"' not in text or not (lines["text"].str.count_matches('"', literal=True) % 2).sum():
        return lines
    # NUL, which no text holds, stands in for the line breaks inside cells.
    lines = numbered_lines(_CELL_OR_COMMENT.sub(lambda cell: cell[0].replace("\n", "\0"), text))
    breaks = content.str.count_matches("\0", literal=True)
    return lines.with_columns(
        pl.col("line") + breaks.cum_sum() - breaks, content.str.replace_all("\0", "\n")
    )


def numbered_lines(text: str, first: int = 1) -> pl.DataFrame:
    """The columns `line` and `text`."""
    return pl.read_lines(
        text.encode() or b"\n", name="text", row_index_name="line", row_index_offset=first
    )


def split_rows(text: str) -> Rows:
    content = pl.col("text")
    lines = _numbered_records(text).with_columns(content.str.strip_chars(" \u00a0\x1a"))
    comments = lines.clear()
    if any(sign in text for sign in "#%/"):
        starts = lines["text"].str.strip_chars_start()
        is_comment = starts.str.contains(_COMMENT) & ~starts.str.contains(ERROR_CELL)
        comments = lines.filter(is_comment)
        trailing = rf'^((?:[^"]|{_QUOTED})*?)\s+#(?:\s.*)?$'
        lines = lines.filter(~is_comment).with_columns(content.str.replace(trailing, "$1"))
    # Spreadsheets pad short and empty rows with separators.
    lines = lines.with_columns(content.str.strip_chars_end(" \t,;")).filter(content != "")
    if len(lines) > 2 and _RULE.fullmatch(lines["text"][1]):
        lines = pl.concat([lines.head(1), lines.slice(2)])
    separator = _separator(lines["text"].gather_every(len(lines) // 200 + 1).to_list())
    fields = _split(lines["text"], separator, quoted='"' in text or "'" in text)
    notes = [f"Skipped {len(comments)} comment lines."] if len(comments) else []
    top = dict(lines.head(_TOP_LINES).iter_rows())
    return Rows(lines.select("line", fields=fields), separator, comments, notes, top)


def _separator(sample: list[str]) -> str:
    """The first of tab, semicolon and comma that most lines have; else white space."""
    bare = [(re.sub(_QUOTED, "x", line) if '"' in line else line).strip() for line in sample]
    telling = [line for line in bare if re.search(r"[\s,;]", line)]
    # Numbers hold no spaces, so between them tabs and spaces are the same.
    if 2 * sum(bool(re.fullmatch(r"[-+\d.eE\s]+", line)) for line in telling) > len(telling):
        return " "
    for separator in "\t;,":
        if 2 * sum(separator in line for line in telling) > len(telling):
            decimal_comma = r"[^\s,]+\s+[^\s,]+\s+-?\d+,\d+"
            if separator != "," or not all(
                re.fullmatch(decimal_comma, t) for t in telling if "," in t
            ):
                return separator
    return " "


def _split(lines: pl.Series, separator: str, quoted: bool) -> pl.Series:
    item = pl.element()
    if quoted:
        if separator == " ":
            fields = lines.str.extract_all(rf"{_QUOTED}|\S+")
        else:
            fields = (lines + separator).str.extract_all(
                rf"(?: *{_QUOTED} *|[^{separator}]*){separator}"
            )
            item = item.str.strip_suffix(separator).str.strip_chars()
        inner = item.str.slice(1, item.str.len_chars() - 2).str.replace_all('""', '"', literal=True)
        is_quoted = item.str.contains(f"^{_QUOTED}$")
        return fields.list.eval(from_text(pl.when(is_quoted).then(inner).otherwise(item)))
    if separator != " ":
        fields, spaced = lines.str.split(separator), rf"[^\S{separator}]"
        return (
            fields.list.eval(item.str.strip_chars()) if lines.str.contains(spaced).any() else fields
        )
    if lines.str.contains(r"^\s|\s\s|[^\S \t]").any():
        return lines.str.extract_all(r"\S+")
    return lines.str.replace_all("\t", " ", literal=True).str.split(" ")


def read_numbers(path: Path) -> Array:
    """One row or one column of numbers."""
    rows = read_rows(read_text(path))
    width = len(rows.head(1)[0]) if len(rows.frame) == 1 else 1
    return rows.numbers(width, "one number").ravel()


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?", text))


def is_value(text: str) -> bool:
    """Whether it is a number, or what programs write in place of one."""
    return is_number(text) or bool(_NOT_FINITE.fullmatch(text) or re.match(GROUPED, text))


def plain_word(text: str) -> str:
    """A column's title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", text.lower())


def as_ids(texts: pl.Series) -> pl.Series:
    """Integers if that loses nothing (7, 7.0 and 7e+00 are 7; 007 is a name), else the texts."""
    sample = texts.head(100).drop_nulls()
    if sample.cast(pl.Float64, strict=False).has_nulls():
        return texts
    padded = texts.str.starts_with("+") | (texts.str.starts_with("0") & (texts != "0"))
    if padded.any() and texts.filter(padded).str.contains(r"^(?:\+|0\d)").any():
        return texts
    integers = texts.cast(pl.Int64, strict=False)
    if integers.null_count() == texts.null_count():
        return integers
    floats = texts.cast(pl.Float64, strict=False)
    # 2e4 may be a name, but R's 1e+05 is a number.
    if floats.null_count() > texts.null_count() or not texts.str.contains(r"\.|[eE]\+").any():
        return texts
    whole = ((floats == floats.floor()) & (floats.abs() < 2**53)).all()
    return floats.cast(pl.Int64) if whole else texts


def plain_name(name: Any) -> Any:
    """A whole number as an integer, whether a format stores it as a float or as text."""
    if isinstance(name, str):
        return int(name) if _WHOLE.fullmatch(name) else name
    return int(name) if isinstance(name, float) and name.is_integer() else name
