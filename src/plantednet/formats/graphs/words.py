"""Text cut into words that know their line, for formats whose lines differ in length."""

import html
import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from plantednet.errors import InputError
from plantednet.formats.text.lines import numbered_lines
from plantednet.runtime.arrays import Array

_ENTITY = re.compile(r"&#?\w{1,32};")


def without_entities(text: str) -> str:
    """Only with its semicolon is it an entity: `R&D` and `a&copy=1` stay as they are."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    decoded = html.unescape(entity[0])
    return entity[0] if len(decoded) > 1 and decoded.endswith(";") else decoded


def stripped_lines(text: str, first: int = 1) -> pl.DataFrame:
    """The columns `line` and `text`, which has no space around it."""
    return numbered_lines(text, first).with_columns(pl.col("text").str.strip_chars(" \t\u00a0\x1a"))


@dataclass(frozen=True)
class Words:
    lines: pl.DataFrame
    texts: pl.Series
    rows: Array
    """Each word's row of `lines`."""
    places: Array
    """Each word's place in its line, from 0."""

    @staticmethod
    def of(lines: pl.DataFrame, pattern: str = r'"[^"]*"|\S+') -> "Words":
        """The pattern need only be tried on lines with more than letters, digits and spaces."""
        text = lines["text"]
        plain = not text.str.contains(r"[^0-9A-Za-z. +-]|  ").any()
        lists = text.str.split(" ") if plain else text.str.extract_all(pattern)
        filled = (text != "").to_numpy() & (lists.list.len() > 0).to_numpy()
        counts = lists.list.len().to_numpy().astype(np.int64) * filled
        rows = np.repeat(np.arange(len(lines)), counts)
        places = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
        texts = lists.filter(filled).explode() if len(rows) else pl.Series(dtype=pl.String)
        return Words(lines, texts, rows, places)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, mask: Array) -> "Words":
        return Words(self.lines, self.texts.filter(mask), self.rows[mask], self.places[mask])

    def refuse(self, mask: Array, problem: str) -> None:
        """Fail at the first word of the mask, if there is one."""
        if mask.any():
            first = int(mask.argmax())
            line, text = self.lines.row(int(self.rows[first]))
            raise InputError(f"line {line} ({text!r:.80}): {self.texts[first]!r:.40} {problem}")

    def numbers(self) -> Array:
        values = self.texts.cast(pl.Float64, strict=False).to_numpy()
        self.refuse(~np.isfinite(values), "is not a finite number, written like 1.5e3.")
        return values

    def nodes(self, count: int) -> Array:
        """The nodes, from 0, of numbers that count from 1."""
        values = self.texts.cast(pl.Int64, strict=False).fill_null(0).to_numpy()
        self.refuse((values < 1) | (values > count), f"is not a node's number from 1 to {count}.")
        return np.asarray(values - 1)

    def weighted_pairs(self) -> tuple["Words", "Words", Array | None]:
        """Of lines `source target [weight]`. A weight that is left out is NaN."""
        sources, targets, third = (self[self.places == place] for place in range(3))
        if len(sources) != len(targets):
            sources.refuse(~np.isin(sources.rows, targets.rows), "has no second node.")
        if not len(third):
            return sources, targets, None
        weights = np.full(len(self.lines), np.nan)
        weights[third.rows] = third.numbers()
        return sources, targets, weights[sources.rows]

    def lists(self, nodes: Array) -> Array:
        """The pairs of lines `source target target ...`, given each word's node."""
        later = np.flatnonzero(self.places)
        return np.column_stack([nodes[later - self.places[later]], nodes[later]])
