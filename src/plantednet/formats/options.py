"""What every format's reader and writer have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from plantednet.errors import InputError
from plantednet.network import Network


@dataclass(frozen=True)
class ReadOptions:
    attribute: str | None = None
    directed: bool = False
    header: bool | None = None

    def refuse_attribute(self) -> None:
        if self.attribute is not None:
            raise InputError(
                f"labels={self.attribute!r} is not a file, and this format has no node attributes."
            )

    def direction_notes(self, file_is_directed: bool) -> list[str]:
        if file_is_directed and not self.directed:
            return ["Ignored the direction of the links. To keep it, ask for directed."]
        return []


@dataclass(frozen=True)
class Format:
    file_name: str
    """Of the edges, in a network folder."""
    suffixes: tuple[str, ...]
    read: Callable[[Path, ReadOptions], Network]
    write: Callable[[Network, Path], list[str]] | None
    """Returns a note for each thing that the file cannot hold."""
