"""A program of the user's, and the placeholders in its arguments."""

import os
import re
import shutil
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plantednet.errors import InputError, unknown

# Doubled braces give single ones, and ${name} belongs to a shell.
_PLACEHOLDER = re.compile(r"\{(\{[^\W\d][\w-]*\})\}|(?<!\$)\{([^\W\d][\w-]*)\}|\$\{(\w+)\}")
_ALWAYS = ("edges", "out", "seed", "n")
_AWK_ACTIONS = ("print", "next", "exit")


@dataclass(frozen=True)
class Command:
    arguments: list[str]
    folder: Path

    @property
    def program(self) -> str:
        """A bare `python` is ours, which has the libraries even outside its environment."""
        name = self.arguments[0]
        if name == "python":
            return sys.executable
        found = shutil.which(str(self.folder / name) if "/" in name else name)
        if found is None:
            raise InputError(
                f"the program {name!r} was not found, or is not executable. The command is a list "
                "of arguments, and no shell reads it. Write a program in this folder as ./name."
            )
        return os.path.abspath(found)

    def check(self, further: Collection[str]) -> None:
        """`further` are the names that are swept or given, each of which it must use."""
        for name in "edges", "out", *further:
            if not _PLACEHOLDER.fullmatch(f"{{{name}}}"):
                raise InputError(f"{name!r} cannot be a placeholder. Use letters, digits, - and _.")
            if not any(f"{{{name}}}" in argument for argument in self.arguments):
                raise InputError(f"the command needs {{{name}}} among its arguments.")
        known = [*_ALWAYS, *further]
        for before, argument in zip(["", *self.arguments], self.arguments, strict=False):
            for name in set(re.findall(r"(?<![${])\{([\w-]+)[:!][^{} ]*\}", argument)) & {*known}:
                raise InputError(f"write {{{name}}} as it is, since a placeholder takes no format.")
            for _, name, _ in _PLACEHOLDER.findall(argument):
                if name and name not in known and not self._is_code(name, before, argument):
                    error = unknown("placeholder", f"{{{name}}}", [f"{{{k}}}" for k in known])
                    remedy = 'Add given = ["k"]' if name == "k" else "Add it to sweep"
                    raise InputError(f"{error} {remedy}, or write {{{{{name}}}}} for the text.")
        script = self.arguments[1] if len(self.arguments) > 1 else ""
        if script.endswith(".py") and "{" not in script and not (self.folder / script).is_file():
            raise InputError(f"the script {self.folder / script} does not exist.")

    def _is_code(self, name: str, before: str, argument: str) -> bool:
        """As in awk '{print}', or an f-string of python -c whose variable the code also names."""
        is_python = before == "-c" and "python" in os.path.basename(self.arguments[0])
        is_variable = is_python and re.search(rf"(?<![\w{{]){name}\b", argument)
        return bool(is_variable or (name in _AWK_ACTIONS and "awk" in " ".join(self.arguments)))

    def filled(self, values: Mapping[str, Any]) -> list[str]:
        """In one pass, so that a value is never read as a placeholder."""

        def fill(match: re.Match[str]) -> str:
            name = match[2] or match[3]
            if name not in values:
                return match[1] or match[0]
            value = values[name]
            return "$" * bool(match[3]) + (
                str(value).lower() if isinstance(value, bool) else str(value)
            )

        return [self.program, *(_PLACEHOLDER.sub(fill, word) for word in self.arguments[1:])]
