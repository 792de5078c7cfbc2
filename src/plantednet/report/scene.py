"""Which rows a figure shows, as which lines, in which panels."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import polars as pl
from matplotlib.figure import Figure

from plantednet.experiments.results import Benchmark, Results
from plantednet.experiments.statistics.selection import contest_rows, variants
from plantednet.report.curves import Line, Panel, curves, has_bands, levels_of
from plantednet.report.sheet import width_of, wrapped
from plantednet.report.style import line_style, ordered_style, variant_style
from plantednet.report.wording import Quantity, as_text, quantity, short

T = TypeVar("T")

MOST_PANELS = 12
MOST_LINES = 16


@dataclass(frozen=True)
class View:
    """A figure that is not drawn yet."""

    caption: str
    draw: Callable[[], Figure]
    part: int = 1
    """Above 1, it continues a figure that had no room for all its panels or lines."""
    key: tuple[int, ...] = ()
    """The numbers that tell it from others of its kind on one benchmark."""


@dataclass(frozen=True)
class Scene:
    """A benchmark, and the user's choices. Build its lines inside `styled`."""

    results: Results
    benchmark: Benchmark
    score: str
    columns: int | None = None
    x: str | None = None
    methods: Sequence[str] | None = None
    where: Sequence[pl.Expr] = ()

    @functools.cached_property
    def rows(self) -> pl.DataFrame:
        return self.results.rows_of(self.benchmark).filter(True, *self.where)

    @functools.cached_property
    def contest(self) -> pl.DataFrame:
        """The rows that the ranking compares."""
        if not self.results.methods:
            return self.rows.clear()
        return contest_rows(self.results, self.score, self.benchmark).filter(True, *self.where)

    @property
    def shown_methods(self) -> dict[int, str]:
        """By their places among all methods, which give them their styles."""
        places = enumerate(self.results.methods)
        return {i: name for i, name in places if self.methods is None or name in self.methods}

    def axes(self, rows: pl.DataFrame) -> list[str]:
        return [axis for axis in self.benchmark.axes if rows[axis].n_unique() > 1]

    def main_axis(self, rows: pl.DataFrame) -> str | None:
        """The user's, or the last of the numeric axes with most values. Size has other figures."""

        def fitness(axis: str) -> tuple[bool, int, bool]:
            return rows[axis].dtype.is_numeric(), rows[axis].n_unique(), axis != "n"

        axes = self.axes(rows)
        return self.x if self.x in axes else max(reversed(axes), key=fitness, default=None)

    def quantity(self, column: str) -> Quantity:
        model = self.rows["model"][0] if "model" in self.rows.columns and len(self.rows) else None
        return quantity(self.results, column, model)

    def method_lines(self, rows: pl.DataFrame) -> list[Line]:
        return [
            Line(_label(self.results.marked(name)), rows.filter(method=name), line_style(place))
            for place, name in self.shown_methods.items()
        ]

    def variant_lines(self, rows: pl.DataFrame) -> dict[str, Line]:
        """A line for each method and point of its sweep, by the variant's name."""
        lines = {}
        for place, method in self.shown_methods.items():
            name, points = self.results.marked(method), variants(self.results, method)
            for index, (variant, is_own) in enumerate(points.items()):
                style = variant_style(place, index) if len(points) > 1 else line_style(place)
                label = _label(name) + as_text(short(variant.removeprefix(name), 40))
                lines[variant] = Line(label, rows.filter(is_own), style)
        return lines

    def level_lines(
        self, rows: pl.DataFrame, columns: list[str], symbols: bool = True
    ) -> list[Line]:
        """A line for each combination of the columns' values."""
        parts = _parts(rows, columns)
        if not columns:
            return [Line("", rows, line_style(0))]
        return [
            Line(
                ", ".join(self._equations(columns, key, symbols)),
                own,
                ordered_style(index, len(parts)),
            )
            for index, (key, own) in enumerate(parts.items())
        ]

    def _equations(
        self, columns: list[str], key: tuple[object, ...], symbols: bool = True
    ) -> list[str]:
        return [
            self.quantity(c).equals(value, symbols) for c, value in zip(columns, key, strict=True)
        ]

    def faceted(
        self,
        caption: str,
        lines: list[Line],
        x: Quantity,
        ys: list[Quantity],
        others: list[str],
        extra: Sequence[Line] = (),
    ) -> Iterator[View]:
        """A panel for each of `ys` and each combination of `others`. All panels have `extra`."""
        if not (lines := with_values(lines, ys)):
            return
        rows = pl.concat([line.rows for line in lines])
        facets = needed_axes(rows, x.column, others)
        cells = [(key, y) for key in _parts(rows, facets) for y in ys]
        per_row = len(ys) if len(ys) > 1 else rows[facets[-1]].n_unique() if facets[1:] else 1
        across = self.across(len(cells), per_row, 1 if ys[0].geometric else len(lines))
        room = width_of(self.columns, 2) / across - 0.3

        def draw(cells: list[tuple[tuple[object, ...], Quantity]], lines: list[Line]) -> Figure:
            split = [(line, _parts(line.rows, facets)) for line in [*lines, *extra]]
            panels = [
                Panel(
                    wrapped(", ".join(self._equations(facets, key)), room),
                    y,
                    [replace(line, rows=by.get(key, line.rows.clear())) for line, by in split],
                )
                for key, y in cells
            ]
            return curves(panels, x, min(across, len(panels)), self.columns)

        down = min(MOST_PANELS // across, 4)
        pages = [(c, own) for c in chunks(cells, across * down) for own in _in_groups(lines)]
        for part, (some, own) in enumerate(pages, 1):
            intervals = " Bars, set a little apart, are 95% intervals."
            if has_bands(levels_of(rows[x.column]), own, ys[0]):
                intervals = " Bands are 95% intervals."
            intervals *= rows["replicate"].n_unique() > 1
            count = f" Part {part} of {len(pages)}." * (len(pages) > 1)
            yield View(caption + intervals + count, functools.partial(draw, some, own), part)

    def across(self, count: int, per_row: int = 1, lines: int = 1) -> int:
        """If it fits, a row of panels runs through the last axis."""
        most = (
            4 if lines <= 8 else 3 if count == 3 else 2
        )  # Bars that stand side by side need wider panels.
        if width_of(self.columns, 2) < 5:
            most = 1 if count <= 3 or lines > 8 else 2
        if 1 < per_row <= most:
            return per_row * (most // per_row if count > 6 else 1)
        return 2 if count == 4 and most > 1 else math.ceil(count / math.ceil(count / most))


def _label(name: str) -> str:
    return as_text(short(name))


def chunks(items: list[T], size: int) -> list[list[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _in_groups(lines: list[Line]) -> list[list[Line]]:
    """As few as hold the lines, of about one size."""
    return chunks(lines, math.ceil(len(lines) / math.ceil(len(lines) / MOST_LINES)))


def _parts(rows: pl.DataFrame, columns: list[str]) -> dict[tuple[object, ...], pl.DataFrame]:
    """The rows by the columns' values, with the last column running fastest."""
    if not columns:
        return {(): rows}
    levels = [levels_of(rows[column]) for column in columns]
    parts = rows.partition_by(columns, as_dict=True)
    return {
        key: parts[key] for key in sorted(parts, key=lambda k: list(map(list.index, levels, k)))
    }


def with_values(lines: list[Line], ys: Sequence[Quantity]) -> list[Line]:
    """Those that have anything to draw."""

    def has(line: Line, y: Quantity) -> bool:
        values = line.rows.get_column(y.column, default=pl.Series([])).cast(pl.Float64)
        return bool((values.is_finite() & (values > 0 if y.log else True)).any())

    return [line for line in lines if any(has(line, y) for y in ys)]


def needed_axes(rows: pl.DataFrame, x: str, others: list[str]) -> list[str]:
    """Those of the others that do not follow from `x` and the ones before them."""
    kept = [x]
    for axis in others:
        if axis not in kept and rows.n_unique([*kept, axis]) > rows.n_unique(kept):
            kept.append(axis)
    return kept[1:]
