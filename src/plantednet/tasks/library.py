"""A library that a method needs, and that pip cannot install with plantednet."""

import importlib
import warnings
from dataclasses import dataclass
from types import ModuleType

from plantednet.errors import InputError


@dataclass(frozen=True)
class Library:
    name: str
    module: str
    remedy: str

    def load(self, user: str) -> ModuleType:
        try:
            with warnings.catch_warnings(action="ignore"):  # Of optional parts, such as drawing.
                return importlib.import_module(self.module)
        except ImportError as error:
            raise InputError(
                f"{user} needs {self.name}, which cannot be imported ({error}). {self.remedy}"
            ) from None
