"""Tables that need only booktabs, and fit the page however wide or long they are."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from plantednet.report.tex_text import ems, escaped

# In ems of the smallest font that a table takes, on the narrowest of LaTeX's standard pages.
_PAGE_WIDTH, _COLUMN_WIDTH, _GAP = 42.5, 25, 0.9
_WRAPS = (20, 15, 12, 10, 8)
_WRAP_IN_PANELS = 12
_HEADING_WIDTH = 5
_LINES_ON_A_PAGE = 36
_MOST_WAITING_FLOATS = 8
_NUMBER = re.compile(r"(?:< )?-?\d[-+.e\d]*(?: (?:±|to) -?[.\d]+)?|–")


@dataclass(frozen=True)
class Table:
    rows: list[dict[str, str]]
    caption: str
    keys: int = 1
    """How many leading columns name a row. Each part of a wide table repeats them."""
    bold: Collection[tuple[int, str]] = ()
    """Cells, by row and column."""
    headings: dict[str, str] | None = None

    def _heading(self, column: str) -> str:
        return (self.headings or {}).get(column, column[:1].upper() + column[1:])

    @cached_property
    def _numeric(self) -> set[str]:
        return {k for k in self.rows[0] if all(_NUMBER.fullmatch(row[k]) for row in self.rows)}

    @cached_property
    def _natural_widths(self) -> dict[str, float]:
        """A long heading may wrap between its words."""
        widths = {}
        for k in self.rows[0]:
            heading = self._heading(k)
            cells = (_width(row[k], (i, k) in self.bold) for i, row in enumerate(self.rows))
            widths[k] = max(min(ems(heading), _HEADING_WIDTH), *map(ems, heading.split()), *cells)
        return widths

    def _wrapped(self, wrap: float) -> dict[str, float]:
        widths = self._natural_widths.items()
        return {k: width if k in self._numeric else min(width, wrap) for k, width in widths}

    def _widths(self) -> dict[str, float]:
        """With text wrapped as little as lets all the columns fit, if any wrapping does."""
        for wrap in _WRAPS:
            if _total(widths := self._wrapped(wrap)) <= _PAGE_WIDTH:
                return widths
        return self._wrapped(_WRAP_IN_PANELS)

    def _panels(self) -> list[dict[str, float]]:
        widths = list(self._widths().items())
        keys = dict(widths[: self.keys])
        panels = [dict(keys)]
        for column, width in widths[self.keys :]:
            if _total(panels[-1] | {column: width}) > _PAGE_WIDTH and panels[-1] != keys:
                panels.append(dict(keys))
            panels[-1][column] = width
        return panels

    def _pages(self, panel: dict[str, float]) -> Iterator[range]:
        start = lines = 0
        for index, row in enumerate(self.rows):
            height = max(_lines(row[k], width) for k, width in panel.items())
            if lines + height > _LINES_ON_A_PAGE and index > start:
                yield range(start, index)
                start, lines = index, 0
            lines += height
        yield range(start, len(self.rows))

    def _cell(self, text: str, column: str, width: float, is_bold: bool = False) -> str:
        wraps, is_number = _width(text, is_bold) > width, column in self._numeric
        if is_number and _NUMBER.fullmatch(text):
            tex = re.sub(r"(?<!e)-(?=\d)", "$-$", escaped(text))
        else:
            widest = max((_width(word, is_bold) for word in text.split()), default=0)
            tex = escaped(text, int(width / 1.2) if widest > width else None)
        tex = rf"\textbf{{{tex}}}" if is_bold else tex
        tex = tex.replace("(given k)", "(given~k)") if wraps else tex
        ragged = "raggedleft" if is_number else "raggedright"
        return rf"\parbox[t]{{{width:.1f}em}}{{\{ragged}\strut {tex}\strut}}" if wraps else tex

    def _tabular(self, panel: dict[str, float], page: range) -> list[str]:
        head = [self._cell(self._heading(k), k, width) for k, width in panel.items()]
        body = (
            [
                self._cell(self.rows[i][k], k, width, (i, k) in self.bold)
                for k, width in panel.items()
            ]
            for i in page
        )
        first, *rest = (" & ".join(cells) + r" \\" for cells in (head, *body))
        alignment = "".join("r" if column in self._numeric else "l" for column in panel)
        begin = rf"\begin{{tabular}}{{{alignment}}}"
        return [begin, r"\toprule", first, r"\midrule", *rest, r"\bottomrule", r"\end{tabular}"]

    def tex(self, label: str) -> str:
        """One float, or several that share the first one's number."""
        lines, panels = [r"% Needs \usepackage{booktabs}."], self._panels()
        kind = "table*" if max(map(_total, panels)) > _COLUMN_WIDTH else "table"
        parts = [(panel, page) for panel in panels for page in self._pages(panel)]
        for number, (panel, page) in enumerate(parts):
            if number and number % _MOST_WAITING_FLOATS == 0:
                lines.append(r"\clearpage")
            caption = (
                rf"\tablename~\ref{{tab:{label}}}, continued.\par"
                if number
                else rf"\caption{{{escaped(self.caption, 30)}}}\label{{tab:{label}}}"
            )
            lines += [rf"\begin{{{kind}}}[tp]", r"\centering", caption]
            lines.append(rf"\footnotesize\ifdim\linewidth<{_total(panel):.1f}em\scriptsize\fi")
            lines.append(rf"\setlength{{\tabcolsep}}{{{_GAP / 2}em}}\smallskip")
            lines += [*self._tabular(panel, page), rf"\end{{{kind}}}"]
        return "\n".join(lines) + "\n"


def _width(text: str, is_bold: bool) -> float:
    return ems(text) * (1.16 if is_bold else 1)


def _total(widths: dict[str, float]) -> float:
    return sum(widths.values()) + _GAP * len(widths)


def _lines(text: str, width: float) -> int:
    """A ragged line is about three quarters full."""
    return 1 if ems(text) <= width else math.ceil(ems(text) / (0.75 * width))
