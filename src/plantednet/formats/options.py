"""What every format's reader and writer have in common."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from plantednet.core.network import Network
from plantednet.errors import InputError

SIGNATURE = "plantednet:"


def signature(network: Network) -> str:
    """A line for formats that cannot otherwise say what kind of network they hold."""
    weighted = "unweighted" if network.weights is None else "weighted"
    return f"{SIGNATURE} {'directed' if network.directed else 'undirected'} {weighted}"


def signed_as(kind: str, line: str) -> bool:
    """Whether the line is a signature, perhaps as a comment, with "directed" or "weighted"."""
    words = line.lstrip("#%").split()
    return words[:1] == [SIGNATURE] and kind in words


@dataclass(frozen=True)
class ReadOptions:
    attribute: str | None = None
    directed: bool | None = None
    """None keeps the direction of a file that we wrote, and drops that of any other."""
    header: bool | None = None

    def as_written(self, directed: bool) -> "ReadOptions":
        """For a file of ours that is known to be directed, unless the user has chosen."""
        return replace(self, directed=True) if directed and self.directed is None else self

    def refuse_attribute(self) -> None:
        if self.attribute is not None:
            raise InputError(
                f"labels={self.attribute!r} is not a file, and this format has no node attributes."
            )

    def direction_notes(self, file_is_directed: bool) -> list[str]:
        if file_is_directed and self.directed is None:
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
