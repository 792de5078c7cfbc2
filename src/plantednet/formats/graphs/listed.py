"""A graph as its file lists it, and the one way from there to a network."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from plantednet.core.convert.attributes import with_attributes, with_chosen_labels
from plantednet.core.network import Network
from plantednet.core.node_columns import NODE_COLUMNS
from plantednet.core.notes import with_notes
from plantednet.core.pairs import lower_first
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.text.lines import plain_name
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import require_memory

Attributes = dict[str, Any]
"""Each attribute's values by node or edge, of which few need have any one attribute."""

_OURS = ("community", "communities", *(column.name for column in NODE_COLUMNS))
_MOST_LISTED = 30


def no_attributes() -> Attributes:
    return defaultdict(dict)


class WithDefault(Mapping[int, Any]):
    """An attribute that all nodes or edges have, though few may say so."""

    def __init__(self, own: Mapping[int, Any], default: Any, count: int) -> None:
        self.own, self.default, self.count = own, default, count

    def __getitem__(self, item: int) -> Any:
        return self.own.get(item, self.default)

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.count))

    def __len__(self) -> int:
        return self.count


def require_room(nodes: int) -> None:
    require_memory(400.0 * nodes, f"A network of {nodes:,} nodes", "Check the number.")


def chosen(options: ReadOptions) -> list[str]:
    """What the user has called the attribute of the communities."""
    return [name for name in (options.attribute, options.label_column) if isinstance(name, str)]


def some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def weight_attribute(counts: dict[str, int], edges: int) -> str | None:
    """Which edge attribute may hold the weights, given how many edges have each."""
    named = [name for name in ("weight", "Weight", "WEIGHT") if name in counts]
    return named[0] if named else "value" if counts.get("value") == edges else None


def ignored_edge_notes(names: set[str]) -> list[str]:
    ignored = sorted(names - {"id"})
    return [f"Ignored the edge attributes {some(ignored)}."] if ignored else []


def edge_weights(attributes: Attributes, edges: int) -> tuple[Array | None, list[str]]:
    """The weights among the edges' attributes, with NaN for none, and a note on the others."""
    name = weight_attribute({name: len(values) for name, values in attributes.items()}, edges)
    values = attributes[name] if name else {}
    if name is None or (name == "value" and not set(map(type, values.values())) <= {int, float}):
        return None, ignored_edge_notes(set(attributes))
    weights = np.full(edges, np.nan)
    try:
        weights[list(values)] = np.fromiter(map(float, values.values()), float, len(values))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"Weights must be numbers: {error}") from None
    return weights, ignored_edge_notes(set(attributes) - {name})


@dataclass
class ListedGraph:
    ids: Sequence[Any]
    """What the file calls each node."""
    edges: Array
    arcs: Array | bool | None
    """Which edges have a direction. None if the format does not say."""
    weights: Array | None = None
    """NaN where an edge has none."""
    attributes: Attributes = field(default_factory=no_attributes)
    notes: list[str] = field(default_factory=list)

    def network(self, options: ReadOptions, named_by: Sequence[str] = ()) -> Network:
        """The names are the first of `named_by` that tells all nodes apart, or else the ids."""
        network, columns = self._links(options), self._columns(options)
        network = with_chosen_labels(network, columns, options.attribute, options.label_column)
        candidates = [self._column(name) for name in named_by if self._is_name(name, options)]
        for values in (*candidates, self.ids):
            names = list(map(plain_name, values))
            usable = all(isinstance(name, str | int | float) and name == name for name in names)
            if usable and len(set(names) - {""}) == len(names):
                return with_attributes(network, {"name": names}, None)
        return with_attributes(network, {"name": list(map(repr, self.ids))}, None)

    def alias(self, name: str, title: str) -> None:
        """Let an attribute answer to its id as to its title."""
        if title in self.attributes and name not in self.attributes:
            self.attributes[name] = self.attributes[title]

    def mark_modes(self, first_mode: int) -> None:
        """For a two-mode network whose first nodes, so many of them, are one mode."""
        n = len(self.ids)
        self.attributes["type"] = {node: int(node >= first_mode) for node in range(n)}
        self.notes.append(f"Read two modes, of {first_mode} and {n - first_mode} nodes, as one.")

    def _is_name(self, name: str, options: ReadOptions) -> bool:
        return name not in chosen(options) and name in self.attributes

    def _column(self, name: str) -> list[Any]:
        return list(map(self.attributes[name].get, range(len(self.ids))))

    def _columns(self, options: ReadOptions) -> dict[str, list[Any]]:
        """Those that are asked for and the fullest, since all together may not fit in memory."""
        fullest = sorted(self.attributes, key=lambda name: -len(self.attributes[name]))
        wanted = {*_OURS, *chosen(options), *fullest[:_MOST_LISTED]}
        return {name: self._column(name) for name in self.attributes if name in wanted}

    def _links(self, options: ReadOptions) -> Network:
        edges, weights, notes = self.edges.reshape(-1, 2), self.weights, list(self.notes)
        if weights is not None and (absent := np.isnan(weights)).any():
            notes.append(f"Gave weight 1 to {absent.sum()} edges that have none.")
            weights = np.where(absent, 1, weights)
        has_arcs = bool(options.directed if self.arcs is None else np.any(self.arcs))
        notes += options.direction_notes(has_arcs)
        directed = has_arcs and bool(options.directed)
        if directed and isinstance(self.arcs, np.ndarray) and not self.arcs.all():
            both_ways = ~self.arcs & (edges[:, 0] != edges[:, 1])
            notes.append(f"Counted {both_ways.sum()} edges among the arcs both ways.")
            edges = np.concatenate([edges, edges[both_ways, ::-1]])
            weights = None if weights is None else np.concatenate([weights, weights[both_ways]])
        network = Network.from_edges(edges, len(self.ids), weights=weights, directed=directed)
        if not has_arcs:
            network = replace(network, edges=lower_first(network.edges))
        return with_notes(network, *notes)
