"""Flags from the options of Python calls, so that a command lists none by hand."""

import inspect
import json
import os
import typing
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

import plantednet as pn
from plantednet.errors import InputError
from plantednet.runtime.options import REQUIRED, Option

Command = Callable[..., None]
Group = Callable[[], Mapping[str, Option]]
"""Gives some options. It is called only for the command that was typed, as it loads the library."""

_OPPOSITES = {"directed": "undirected", "weighted": "unweighted"}
_TEXT = {str, Path, os.PathLike, type(None)}


def of_call(name: str, *without: str) -> Group:
    return lambda: {k: v for k, v in getattr(pn, name).options.items() if k not in without}


def takes(**groups: Group) -> Callable[[Command], Command]:
    """Each named parameter of the command gets a dict of the flags of its group that were given."""

    def mark(command: Command) -> Command:
        command.__dict__["groups"] = groups
        return command

    return mark


def with_flags(command: Command) -> Command:
    """The command as Typer needs it, with its groups spread out."""
    groups = {name: load() for name, load in getattr(command, "groups", {}).items()}
    own = inspect.signature(command).parameters
    taken, parameters = set(own) - set(groups), []
    for name, parameter in own.items():
        if name not in groups:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
            continue
        # A plug-in's option may not take the place of a flag that the command has.
        groups[name] = {key: entry for key, entry in groups[name].items() if key not in taken}
        taken |= set(groups[name])
        parameters += map(_parameter, groups[name].values())

    def spread(**given: Any) -> None:
        gathered = {}
        for name, options in groups.items():
            texts = {key: given.pop(key) for key in options}
            gathered[name] = {
                key: _value(options[key], text) for key, text in texts.items() if text is not None
            }
        command(**given, **gathered)

    spread.__doc__ = command.__doc__
    spread.__dict__["__signature__"] = inspect.Signature(parameters)
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread


def dashed(name: str) -> str:
    return name.replace("_", "-")


def _classes(entry: Option) -> set[Any]:
    return {typing.get_origin(kind) or kind for kind in entry.kinds}


def _parameter(entry: Option) -> inspect.Parameter:
    """A value is taken as text, so that the call's own checks give the messages."""
    flag, text, classes = f"--{dashed(entry.name)}", entry.description, _classes(entry)
    kind: Any = str | None
    if classes - {type(None)} == {bool}:
        kind = bool | None
        if entry.default is not False:
            flag += "/--" + _OPPOSITES.get(entry.name, f"no-{dashed(entry.name)}")
    elif classes == {str, Sequence} and not entry.note.depth:
        kind, text = list[str] | None, f"{text} It may be repeated."
    elif _takes_file_of_numbers(entry):
        text += " Numbers joined by commas, or a file of them."
    if entry.default not in (REQUIRED, None, ()) and entry.default is not False:
        text += f"  [default: {entry.default}]"
    metavar = None if kind == bool | None else "VALUE"
    return inspect.Parameter(
        entry.name,
        inspect.Parameter.KEYWORD_ONLY,
        annotation=Annotated[kind, typer.Option(flag, help=text, metavar=metavar)],
        default=REQUIRED if entry.default is REQUIRED else None,
    )


def _takes_file_of_numbers(entry: Option) -> bool:
    return entry.note.depth == 1 and _classes(entry).isdisjoint({str, typing.Literal})


def _value(entry: Option, text: Any) -> Any:
    if not isinstance(text, str) or _classes(entry) <= _TEXT:
        return text
    value = parse_value(text)
    if not _takes_file_of_numbers(entry):
        return value
    if isinstance(value, str):
        from plantednet.formats.reading import errors_name_file
        from plantednet.formats.text.lines import read_numbers

        with errors_name_file(Path(value)):
            return read_numbers(Path(value))
    return value if isinstance(value, list) else [value]


def parse_value(text: str) -> Any:
    """A number, a list such as 1,2,3, JSON, or else the text itself."""
    for candidate in text, f"[{text}]":
        try:
            return json.loads(candidate)
        except ValueError:
            pass
        except RecursionError:
            raise InputError(f"The value {text[:20]}... is nested too deeply.") from None
    try:
        values = [float(item) for item in text.split(",")]  # .5 and nan, which JSON lacks
    except ValueError:
        return text
    return values if len(values) > 1 else values[0]
