"""The members of one family by name: our own, and those that other packages plug in."""

import functools
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from plantednet.errors import InputError, log, unknown
from plantednet.runtime.seeds import digest

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


class Named(Protocol):
    @property
    def name(self) -> str: ...


T = TypeVar("T", bound=Named)


def entries_in(table: Mapping[str, object], kind: type[T]) -> list[T]:
    """The members among a module's globals, in order. A public call has one as its `entry`."""
    entries = (getattr(value, "entry", value) for value in table.values())
    return [entry for entry in entries if isinstance(entry, kind)]


class Catalogue(Mapping[str, T]):
    """An unknown name raises InputError, with the nearest known one.

    A plug-in is an entry point of `group`. It loads only when it is named or all members are
    listed, and it cannot take a built-in name.
    """

    def __init__(self, family: str, built_in: Iterable[T], group: str = "") -> None:
        self.family, self.group = family, group
        self.built_in = {entry.name: entry for entry in built_in}
        self._loaded: dict[str, T] = {}

    @functools.cached_property
    def plug_ins(self) -> dict[str, "EntryPoint"]:
        from importlib.metadata import entry_points

        points = entry_points(group=self.group) if self.group else ()
        return {point.name: point for point in points if point.name not in self.built_in}

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (name in self.built_in or name in self.plug_ins)

    def __getitem__(self, name: str) -> T:
        if name not in self:
            raise unknown(self.family, name, [*self.built_in, *self.plug_ins])
        if name in self.built_in:
            return self.built_in[name]
        if name not in self._loaded:
            self._loaded[name] = self._load(self.plug_ins[name])
        return self._loaded[name]

    def _load(self, point: "EntryPoint") -> T:
        kind = type(next(iter(self.built_in.values())))
        try:
            entry = getattr(loaded := point.load(), "entry", loaded)
            if not isinstance(entry, kind) or entry.name != point.name:
                raise TypeError(f"{point.value} is not a {self.family} of that name")
        except (Exception, SystemExit) as error:
            package = point.dist.name if point.dist else point.module
            raise InputError(
                f"The {self.family} {point.name!r} of the package {package} is broken "
                f"({type(error).__name__}: {error}). Upgrade or uninstall that package."
            ) from error
        return entry

    def __iter__(self) -> Iterator[str]:
        yield from self.built_in
        for name in self.plug_ins:
            try:
                self[name]
            except InputError as error:
                log.warning(str(error))
            else:
                yield name

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def plug_in_version(self, name: str) -> str:
        """Changes with a plug-in's version and with any edit to its code. Empty for our own."""
        if self[name] is self.built_in.get(name):
            return ""
        point = self.plug_ins[name]
        top = sys.modules[point.module.partition(".")[0]]
        folders = map(Path, getattr(top, "__path__", ()))
        files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
        sources = [file.read_bytes().hex() for file in files or [Path(top.__file__ or "")]]
        return f"{point.dist.version if point.dist else ''}+{digest(sources)[:8]}"
