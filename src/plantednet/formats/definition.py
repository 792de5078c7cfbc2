"""What a format declares, and what all readers and writers have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from plantednet.core.network import Network
from plantednet.core.node_columns import NODE_COLUMNS, declared_arrays
from plantednet.errors import InputError
from plantednet.formats import content

SIGNATURE = "plantednet:"
NODE_ATTRIBUTES = frozenset({"names", "communities", *(column.group for column in NODE_COLUMNS)})
"""What a format holds if its nodes can have attributes."""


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
    label_column: str | int | None = None
    encoding: str | None = None
    format: str | None = None
    """As the user gave it, which settles whether a table is an edge list or a matrix."""
    notes: list[str] = field(default_factory=list, compare=False)
    """On the files that were decoded. `read` adds them to the network's."""

    def utf8(self, path: Path) -> bytes:
        """A file's text, unpacked and decoded, with \\n for each line ending."""
        return content.read_utf8(path, self.encoding, self.notes)

    def text(self, path: Path) -> str:
        return self.utf8(path).decode()

    def as_written(self, directed: bool) -> "ReadOptions":
        """For a file of ours that is known to be directed, unless the user has chosen."""
        return replace(self, directed=True) if directed and self.directed is None else self

    def refuse_attribute(self) -> None:
        if self.attribute is not None:
            raise InputError(
                f"labels={self.attribute!r} is not a file, and this format has no node attributes."
            )
        if self.label_column is not None:
            raise InputError("label_column needs a table of nodes. Give one as labels.")

    def direction_notes(self, file_is_directed: bool) -> list[str]:
        if file_is_directed and self.directed is None:
            return ["Ignored the direction of the links. To keep it, ask for directed."]
        return []


def contents(network: Network) -> set[str]:
    """What the network has beyond its edges, in the words of `Format.holds`."""
    present = {
        "weights": network.weights is not None,
        "direction": network.directed,
        "isolated nodes": not network.degrees.all(),
        "names": network.names is not None,
        "communities": network.labels is not None or network.memberships is not None,
        "node data": bool(network.node_data),
        **{column.group: True for column in declared_arrays(network)},
    }
    return {part for part, is_present in present.items() if is_present}


@dataclass(frozen=True)
class Format:
    """A file format, as a way from a path to a network and back."""

    name: str
    suffixes: tuple[str, ...]
    file_name: str
    """The name of its file in a network folder. Empty if it is only read."""
    holds: frozenset[str]
    """Which of a network's `contents` come back from a single file. A folder holds them all."""
    read: Callable[[Path, ReadOptions], Network]
    write: Callable[[Network, Path], None] | None = None
    """None if the format is only read."""
    recognises: Callable[[bytes], bool] | None = None
    """Whether a file that starts with `content.read_head` surely has this format, whatever its
    suffix."""
