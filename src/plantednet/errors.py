"""The error for bad input, and the wording that its messages share."""

import difflib
import logging
import reprlib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pydantic import ValidationError

T = TypeVar("T")

log = logging.getLogger("plantednet")


class InputError(ValueError):
    """A parameter or a file that cannot be used. The message names the cause and a remedy."""


def unknown(kind: str, name: object, known: Iterable[str], meant: Iterable[str] = ()) -> InputError:
    """The error for a name not among `known`. It suggests those `meant`, or the nearest."""
    choices = list(known)
    close = list(meant) or difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {' or '.join(map(repr, close))}?" if close else ""
    listing = f" Choose from: {', '.join(choices)}." if choices else " There are none to choose."
    return InputError(f"Unknown {kind} {name!r}.{hint}{listing}")


def look_up(kind: str, name: object, table: Mapping[str, T]) -> T:
    if not isinstance(name, str) or name not in table:
        raise unknown(kind, name, table)
    return table[name]


def invalid(error: "ValidationError") -> InputError:
    """Pydantic's findings as one sentence for each option."""
    sentences: dict[str, str] = {}
    for problem in error.errors():
        name = str(problem["loc"][0]) if problem["loc"] else "value"
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "it must")
        if problem["type"].startswith("missing"):
            sentences.setdefault(name, f"{name} is required.")
        else:
            sentences.setdefault(name, f"{name}={reprlib.repr(problem['input'])}: {reason}.")
    return InputError(" ".join(sentences.values()))
