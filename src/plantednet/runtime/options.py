"""A function's signature as the one statement of its options.

Each parameter is annotated with `option(...)`. From that come its checks, its entry in the
docstring, its flag on the command line and its row in the reference.
"""

import functools
import inspect
import sys
import textwrap
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from plantednet.errors import InputError, invalid, unknown
from plantednet.references import Reference

F = TypeVar("F", bound=Callable[..., Any])

REQUIRED: Any = inspect.Parameter.empty
_STARS: dict[object, str] = {
    inspect.Parameter.VAR_POSITIONAL: "*",
    inspect.Parameter.VAR_KEYWORD: "**",
}
_LIMITS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


@dataclass(frozen=True)
class Note:
    """What an annotation says of an option, beyond its type."""

    help: str
    symbol: str
    limits: tuple[tuple[str, float], ...]
    depth: int
    checked: bool
    shown_as: str


def option(
    help: str,
    *,
    symbol: str = "",
    depth: int = 0,
    checked: bool = True,
    shown_as: str = "",
    **limits: float,
) -> Note:
    """Describe a parameter, as in `Annotated[float, option("The resolution.", ge=0)]`.

    Parameters
    ----------
    help : str
        What it means, in whole sentences.
    symbol : str, default ''
        What the paper calls it.
    depth : int, default 0
        1 if one value is a list, and 2 if it is a matrix. In an experiment, only a list that is
        nested deeper than this is an axis.
    checked : bool, default True
        False if the function checks the value itself. A list or a matrix is always left to it.
    shown_as : str, default ''
        The type in words, where the annotation would read badly.
    **limits : float
        Any of ge, gt, le and lt.
    """
    return Note(help, symbol, tuple(limits.items()), depth, checked and not depth, shown_as)


@dataclass(frozen=True)
class Option:
    name: str
    type: Any
    default: Any
    note: Note
    kind: inspect._ParameterKind

    @property
    def kinds(self) -> tuple[Any, ...]:
        """The members of its type, if that is a union."""
        is_union = typing.get_origin(self.type) in (typing.Union, types.UnionType)
        return typing.get_args(self.type) if is_union else (self.type,)

    @property
    def type_text(self) -> str:
        return self.note.shown_as or " or ".join(dict.fromkeys(map(_in_words, self.kinds)))

    @property
    def description(self) -> str:
        """The help, with the paper's symbol and the limits."""
        limits = " and ".join(f"{_LIMITS[key]} {bound:,.10g}" for key, bound in self.note.limits)
        sentences = [
            self.note.help,
            self.note.symbol and f"The paper's {self.note.symbol}.",
            limits and f"It is {limits}.",
        ]
        return " ".join(filter(None, sentences))

    def is_axis(self, value: object) -> bool:
        """Whether an experiment's value is a list of values of this option."""
        for _ in range(self.note.depth):
            value = value[0] if is_list(value) and len(value) else None  # type: ignore[index,arg-type]
            if isinstance(value, str):  # Names in place of a list.
                return True
        return is_list(value)

    def as_numpydoc(self) -> str:
        stars = _STARS.get(self.kind, "")
        default = "" if self.default is REQUIRED else f", default {self.default!r}"
        text = textwrap.fill(self.description, 88, initial_indent="    ", subsequent_indent="    ")
        return f"{stars}{self.name} : {self.type_text}{default}\n{text}"


def is_list(value: object) -> bool:
    is_array = hasattr(value, "tolist") and getattr(value, "ndim", 0) > 0
    return is_array or isinstance(value, list | tuple | range)


def _in_words(kind: Any) -> str:
    if typing.get_origin(kind) is Literal:
        return " or ".join(map(repr, typing.get_args(kind)))
    if isinstance(kind, typing.ForwardRef | str):
        return str(getattr(kind, "__forward_arg__", kind))
    kind = typing.get_origin(kind) or kind
    return "None" if kind is type(None) else getattr(kind, "__name__", str(kind))


def _option(parameter: inspect.Parameter) -> Option:
    kind, notes = parameter.annotation, []
    if typing.get_origin(kind) is Annotated:
        kind, *notes = typing.get_args(kind)
    note = next((note for note in reversed(notes) if isinstance(note, Note)), option(""))
    return Option(
        parameter.name, Any if kind is REQUIRED else kind, parameter.default, note, parameter.kind
    )


def _plain_number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value.item() if getattr(value, "shape", None) == () else value


def _checked_type(entry: Option) -> Any:
    from pydantic import BeforeValidator, Field

    if not entry.note.checked:
        return Any
    is_number = not {int, float}.isdisjoint(entry.kinds) and bool not in entry.kinds
    limits: dict[str, Any] = dict(entry.note.limits)
    kind = Annotated[entry.type, Field(**limits)]  # type: ignore[name-defined]
    return Annotated[kind, BeforeValidator(_plain_number)] if is_number else kind


class Options(dict[str, Option]):
    """A function's options by name. `owner` is what messages call the function."""

    def __init__(
        self,
        function: Callable[..., Any],
        owner: str = "",
        skip: Sequence[str] = (),
        unknown_as: str = "",
    ) -> None:
        # `document` leaves a signature without the notes, so they are read from the annotations.
        signature, notes = inspect.signature(function), inspect.get_annotations(function)
        for name, parameter in signature.parameters.items():
            if name not in (*skip, "self"):
                kind = notes.get(name, REQUIRED)
                if isinstance(kind, str):  # The module postpones its annotations.
                    kind = eval(kind, vars(sys.modules[function.__module__]))
                self[name] = _option(parameter.replace(annotation=kind))
        self.owner, self.returns = owner or function.__name__, signature.return_annotation
        self._unknown_as = unknown_as or f"{self.owner} option"

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: item.default for name, item in self.items() if item.default is not REQUIRED}

    @functools.cached_property
    def _validator(self) -> Any:
        from pydantic import ConfigDict, TypeAdapter, with_config
        from typing_extensions import TypedDict

        fields = {name: _checked_type(entry) for name, entry in self.items()}
        shape: Any = TypedDict("Options", fields, total=False)  # type: ignore[misc]
        config = ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
        return TypeAdapter(with_config(config)(shape))

    def check(
        self, given: Mapping[str, Any], meant: Callable[[str], Sequence[str]] = lambda name: ()
    ) -> dict[str, Any]:
        """The given values as their declared types. `meant` suggests names for an unknown one."""
        from pydantic import ValidationError

        for name in given:
            if name not in self:
                raise unknown(self._unknown_as, name, self, meant(str(name)))
        for name, entry in self.items():
            if entry.default is REQUIRED and name not in given:
                raise InputError(f"{name} is required.")
        try:
            return self._validator.validate_python(given)  # type: ignore[no-any-return]
        except ValidationError as error:
            raise invalid(error) from None


class _Words(str):
    def __repr__(self) -> str:
        return self


def _shown_type(entry: Option) -> Any:
    """The type itself, unless `help` would spell it out over several lines."""
    return (
        entry.type if len(str(entry.type)) < 40 else _Words(entry.type_text.replace(" or ", " | "))
    )


def document(
    function: F,
    options: Options | None = None,
    references: Sequence[Reference] = (),
    returns: Any = None,
) -> F:
    """Give a public call's docstring its Parameters and References, and `help` a plain signature.

    It may stand alone as a decorator. The docstring's first `>>>` begins its Examples.
    """
    options = Options(function) if options is None else options
    text, prompt, example = inspect.cleandoc(function.__doc__ or "").partition(">>>")
    sections = {
        "Parameters": "\n".join(entry.as_numpydoc() for entry in options.values()),
        "References": "\n".join(textwrap.fill(str(paper), 88) for paper in references),
        "Examples": prompt + example,
    }
    parts = (f"{title}\n{'-' * len(title)}\n{body}" for title, body in sections.items() if body)
    function.__doc__ = "\n\n".join([text.rstrip(), *parts])
    parameters = [
        p.replace(annotation=_shown_type(options[p.name])) if p.name in options else p
        for p in inspect.signature(function).parameters.values()
    ]
    shown = inspect.Signature(parameters, return_annotation=returns or options.returns)
    function.__dict__.update(__signature__=shown, options=options)
    return function


def citing(*references: Reference) -> Callable[[F], F]:
    """`document`, for a call that has papers."""
    return lambda function: document(function, references=references)


Seed = Annotated[int | None, option("Fixes the result. It is drawn and recorded if not given.")]
Threads = Annotated[
    int | None, option("How many to use; all cores by default. It never changes the result.")
]
