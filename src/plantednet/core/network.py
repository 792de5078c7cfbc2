"""The one data type: arrays and provenance."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, Union

import numpy as np

from plantednet.core.geometry import distance
from plantednet.core.pairs import edge_keys, key_pairs
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array, run_starts
from plantednet.runtime.files import PathLike
from plantednet.runtime.machine import MAX_NODES
from plantednet.runtime.options import option

if TYPE_CHECKING:
    import igraph
    import networkx
    import scipy.sparse
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A simple graph on the nodes 0 to n − 1, with whatever is known about them.

    Build one with `from_edges`, which checks its input; the constructor does not.
    """

    n: int
    edges: Array
    """(E, 2) int32. An undirected edge is listed once; a directed one as source, target."""
    labels: Array | None = None
    """Each node's community. A masked array if some nodes have none."""
    angles: Array | None = None
    radii: Array | None = None
    names: Array | None = None
    """The ids that a file or a graph object used."""
    weights: Array | None = None
    directed: bool = False
    memberships: Array | None = None
    """(node, community) rows, where communities overlap."""
    label_names: Array | None = None
    """What each label stands for, where the source's labels were not whole numbers."""
    provenance: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        source = self.provenance.get("model") or self.provenance.get("file")
        return (
            f"<Network{f' ({source})' if source else ''}: {self.n} nodes, {len(self.edges)} edges>"
        )

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        n: int | None = None,
        labels: Any = None,
        *,
        weights: Any = None,
        directed: bool = False,
    ) -> "Network":
        """A network from pairs of 0-based nodes. Loops and repeats are removed and reported.

        The weights of repeats add up, unless the network is undirected and the whole list is its
        own mirror image: an edge and its mirror image then count once.

        >>> Network.from_edges([(0, 1), (1, 2)], labels=[0, 0, 1])
        <Network: 3 nodes, 2 edges>
        """
        from plantednet.core.convert.edges import from_edges

        return from_edges(edges, n, labels, weights, directed)

    @staticmethod
    def from_graph(graph: Any, *, labels: str | None = None) -> "Network":
        """A network from igraph, networkx or SciPy. `labels` names a node attribute."""
        from plantednet.core.convert.any_graph import as_network

        return as_network(graph, labels)

    @property
    def degrees(self) -> Array:
        """Each node's number of links, in and out together if they are directed."""
        return np.bincount(self.edges.ravel(), minlength=self.n)

    @property
    def communities(self) -> list[set[int]] | None:
        """The communities as sets of nodes, with their overlaps."""
        rows = self.membership_rows()
        if rows is None:
            return None
        rows = rows[np.argsort(rows[:, 1], kind="stable")]
        cuts = np.flatnonzero(run_starts(rows[:, 1]))
        return [set(part.tolist()) for part in np.split(rows[:, 0], cuts)[1:]]

    def membership_rows(self) -> Array | None:
        """(node, community) rows, for a partition as for a cover."""
        if self.memberships is not None or self.labels is None:
            return self.memberships
        nodes = np.flatnonzero(~np.ma.getmaskarray(self.labels))
        return np.column_stack([nodes, np.asarray(self.labels)[nodes]])

    def hyperbolic_distances(self, pairs: Any) -> Array:
        """The distance, in the final disk, for each of the given (node, node) pairs."""
        if self.angles is None or self.radii is None:
            raise InputError("This network has no coordinates. pso, npso and gpa give them.")
        first, second = node_pairs(pairs, self.n).T
        angles = self.angles[first] - self.angles[second]
        return distance(self.radii[first], self.radii[second], angles)

    def edge_properties(self) -> str:
        """What a computation on the plain graph ignores: "weights", "direction", both or ""."""
        return " and ".join(
            ["weights"] * (self.weights is not None) + ["direction"] * self.directed
        )

    def undirected(self) -> "Network":
        """Without direction. Opposite arcs become one edge, with the sum of their weights."""
        if not self.directed:
            return self
        keys, edge_of = np.unique(edge_keys(self.edges, self.n), return_inverse=True)
        weights = None if self.weights is None else np.bincount(edge_of, self.weights)
        return replace(self, edges=key_pairs(keys, self.n), weights=weights, directed=False)

    def to_igraph(self) -> Any:
        """With the vertex attributes name, community, angle and radius, as far as known."""
        from plantednet.core.convert.graphs import to_igraph

        return to_igraph(self)

    def to_networkx(self) -> Any:
        """Keyed by `names` if there are any, with the attributes of `to_igraph`."""
        from plantednet.core.convert.graphs import to_networkx

        return to_networkx(self)

    def to_scipy(self) -> Any:
        """The adjacency matrix as a CSR array."""
        from plantednet.core.convert.matrices import to_scipy

        return to_scipy(self)

    def write(self, path: PathLike, *, format: str | None = None, force: bool = False) -> None:
        """Write a network folder, or one file if `path` ends as a format's files do."""
        from plantednet.formats.writing import write

        write(self, path, format=format, force=force)

    def plot(self, path: PathLike | None = None, *, force: bool = False) -> "Figure":
        """Draw the disk, coloured by community, and save it if given a PNG, SVG or PDF path."""
        from plantednet.report.disk import plot

        return plot(self, path, force=force)


GraphLike: TypeAlias = Union[Network, "igraph.Graph", "networkx.Graph", "scipy.sparse.sparray"]
NetworkArgument = Annotated[
    GraphLike, option("A network, an igraph or networkx graph, or a SciPy sparse matrix.")
]


def node_pairs(pairs: Any, n: int | None) -> Array:
    """Checked (E, 2) int32 pairs of nodes below `n`."""
    try:
        array = np.asarray(pairs if hasattr(pairs, "__array__") else list(pairs))
    except (TypeError, ValueError) as error:
        raise InputError(f"Expected pairs of nodes: {error}") from None
    if array.size == 0:
        return np.empty((0, 2), np.int32)
    if array.ndim != 2 or array.shape[1] != 2:
        raise InputError(f"Expected pairs of nodes, of shape (E, 2), not {array.shape}.")
    kind = array.dtype.kind
    if kind not in "iuf" or (kind == "f" and not np.array_equal(array, np.floor(array))):
        raise InputError("Nodes must be whole numbers from 0. For other ids, use read().")
    limit = MAX_NODES if n is None else n
    low, high = array.min(), array.max()
    if low < 0 or high >= limit:
        raise InputError(f"Node {low if low < 0 else high} is outside 0 to {limit - 1}.")
    return np.ascontiguousarray(array, np.int32)
