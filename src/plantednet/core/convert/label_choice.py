"""Which of a table's columns holds the communities, and what to say where that is open."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from plantednet.errors import InputError

LabelColumn = str | int | None
"""A column's name, or its number from 0. The commands give a number as text."""

_MOST_LISTED = 12


def count_groups(values: Any) -> int:
    """How many different labels a column holds. None, NaN and "" are no labels."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        known = np.ma.compressed(values)
        return len(np.unique(known[known == known]))
    return len({str(value) for value in values if value is not None and value == value} - {""})


def listing(groups: Iterable[tuple[str, int]], total: int) -> str:
    """The first of `total` candidates, each with its number of groups."""
    shown = [
        f"{name:.40} ({count} group{'s' * (count != 1)})"
        for _, (name, count) in zip(range(_MOST_LISTED), groups, strict=False)
    ]
    return ", ".join(shown) + (f" and {total - len(shown)} more" if total > len(shown) else "")


def listed_columns(columns: Mapping[str, Any]) -> str:
    return listing(((str(key), count_groups(columns[key])) for key in columns), len(columns))


def unknown_column(kind: str, name: object, titles: Iterable[str], choices: str) -> InputError:
    close = difflib.get_close_matches(str(name), list(titles), n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    offer = f"Choose from: {choices}." if choices else "There are none to choose."
    return InputError(f"Unknown {kind} {name!r}.{hint} {offer}")


def column_index(titles: Sequence[str], chosen: str | int) -> int | None:
    """The chosen column's place, if it is there. A title counts before a number."""
    if isinstance(chosen, str):
        for places in (
            [i for i, title in enumerate(titles) if title == chosen],
            [i for i, title in enumerate(titles) if title.casefold() == chosen.casefold()],
        ):
            if len(places) > 1:
                raise InputError(f"the columns {places} are all called {chosen}. Give a number.")
            if places:
                return places[0]
        if not (chosen.isdecimal() and len(chosen) < 20):
            return None
    return int(chosen) if 0 <= int(chosen) < len(titles) else None
