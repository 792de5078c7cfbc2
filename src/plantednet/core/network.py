"""The one data type: arrays and provenance."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike

from plantednet.core.convert import graphs, matrices
from plantednet.core.convert.edges import from_edges
from plantednet.core.fields import NetworkFields
from plantednet.core.geometry import distance
from plantednet.core.pairs import Pairs, edge_keys, key_pairs
from plantednet.core.pairs import node_pairs as node_pairs
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array, run_starts
from plantednet.runtime.files import PathLike
from plantednet.runtime.options import Options, document, option

if TYPE_CHECKING:
    import igraph
    import networkx
    import scipy.sparse
    from matplotlib.figure import Figure

_ForeignGraph: TypeAlias = Union["igraph.Graph", "networkx.Graph", "scipy.sparse.sparray"]
_ANY_GRAPH = option("A network, an igraph or networkx graph, or a SciPy sparse matrix.")
_Force = Annotated[bool, option("Whether to replace an earlier output at `path`.")]


@dataclass(frozen=True, eq=False, repr=False)
class Network(NetworkFields):
    """A simple graph on the nodes 0 to n − 1, with whatever is known about them.

    Build one with `from_edges`, which checks its input; the constructor does not. Each parameter
    is also an attribute.
    """

    def __repr__(self) -> str:
        source = self.provenance.get("model") or self.provenance.get("file")
        return (
            f"<Network{f' ({source})' if source else ''}: {self.n} nodes, {len(self.edges)} edges>"
        )

    @staticmethod
    @document
    def from_edges(
        edges: Annotated[
            Pairs, option("Pairs of nodes, which are numbered from 0.", shown_as="(E, 2) array")
        ],
        n: Annotated[
            int | None,
            option("The number of nodes. By default it follows from the labels, or the edges."),
        ] = None,
        labels: Annotated[
            ArrayLike | None,
            option(
                "Each node's community, as a number or text. None, NaN and '' stand for none.",
                shown_as="array or None",
            ),
        ] = None,
        *,
        weights: Annotated[
            ArrayLike | None, option("A finite number for each edge.", shown_as="array or None")
        ] = None,
        directed: Annotated[bool, option("Whether each pair is a source and a target.")] = False,
    ) -> "Network":
        """A network from pairs of 0-based nodes. Loops and repeats are removed and reported.

        The weights of repeats add up, unless the network is undirected and the whole list is its
        own mirror image: an edge and its mirror image then count once.

        >>> Network.from_edges([(0, 1), (1, 2)], labels=[0, 0, 1])
        <Network: 3 nodes, 2 edges>
        """
        return Network(**vars(from_edges(edges, n, labels, weights, directed)))

    @staticmethod
    @document
    def from_graph(
        graph: Annotated[Union["Network", _ForeignGraph], _ANY_GRAPH],
        *,
        labels: Annotated[
            str | None,
            option("The node attribute that holds the communities. By default it is `community`."),
        ] = None,
    ) -> "Network":
        """A network from igraph, networkx or SciPy. Loops and repeats are removed and reported."""
        if isinstance(graph, Network):
            return graph
        if hasattr(graph, "get_edgelist"):
            fields = graphs.from_igraph(graph, labels)
        elif hasattr(graph, "is_multigraph"):
            fields = graphs.from_networkx(graph, labels)
        elif hasattr(graph, "tocoo"):
            fields = matrices.from_matrix(graph)
        else:
            raise InputError(
                f"Expected a Network, an igraph or networkx graph or a SciPy sparse matrix, not "
                f"{type(graph).__name__}. Use read() for a file and Network.from_edges() for pairs."
            )
        return Network(**vars(fields))

    @property
    def degrees(self) -> Array:
        """Each node's number of links, in and out together if they are directed."""
        return np.bincount(self.edges.ravel(), minlength=self.n)

    @property
    def communities(self) -> list[set[int]] | None:
        """The communities as sets of nodes, with their overlaps, or None if there are none."""
        rows = self.membership_rows()
        if rows is None:
            return None
        rows = rows[np.argsort(rows[:, 1], kind="stable")]
        cuts = np.flatnonzero(run_starts(rows[:, 1]))
        return [set(part.tolist()) for part in np.split(rows[:, 0], cuts)[1:]]

    def membership_rows(self) -> Array | None:
        """(node, community) rows, for a partition as for a cover, or None if there are none."""
        if self.memberships is not None or self.labels is None:
            return self.memberships
        nodes = np.flatnonzero(~np.ma.getmaskarray(self.labels))
        return np.column_stack([nodes, np.asarray(self.labels)[nodes]])

    @document
    def hyperbolic_distances(
        self, pairs: Annotated[Pairs, option("Pairs of nodes.", shown_as="(k, 2) array")]
    ) -> Array:
        """The distance, in the final disk, for each of the given (node, node) pairs."""
        if self.angles is None or self.radii is None:
            raise InputError("This network has no coordinates. pso, npso and gpa give them.")
        first, second = node_pairs(pairs, self.n).T
        angles = self.angles[first] - self.angles[second]
        return distance(self.radii[first], self.radii[second], angles)

    def edge_properties(self) -> str:
        """What its edges have, in words: "weights", "direction", "weights and direction" or ""."""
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

    def to_igraph(self) -> "igraph.Graph":
        """An igraph graph, with the edge attribute `weight` if there are weights.

        Its vertex attributes are `name`, `community`, `communities` (for overlap), `angle` and
        `radius`, as far as they are known, and the arrays of `node_data`.
        """
        return graphs.to_igraph(self)

    def to_networkx(self) -> "networkx.Graph":
        """A Graph or DiGraph, keyed by `names` if there are any, with `to_igraph`'s attributes."""
        return graphs.to_networkx(self)

    def to_scipy(self) -> "scipy.sparse.csr_array":
        """The adjacency matrix, whose entries are the weights, or else ones."""
        return matrices.to_scipy(self)

    @document
    def write(
        self,
        path: Annotated[
            PathLike, option("A folder, or a file with a format's suffix.", shown_as="str or path")
        ],
        *,
        format: Annotated[
            str | None,
            option("One of the formats in docs/formats.md. By default the suffix's, or else tsv."),
        ] = None,
        force: _Force = False,
    ) -> None:
        """Write a network folder, or one file if `path` ends as a format's files do."""
        from plantednet.formats.writing import write

        write(self, path, format=format, force=force)

    @document
    def plot(
        self,
        path: Annotated[
            PathLike | None,
            option("A PNG, SVG or PDF file to save it in.", shown_as="str or path or None"),
        ] = None,
        *,
        labels: Annotated[
            object,
            option(
                "An answer to draw in place of the network's own communities. Each of its groups "
                "has the colour of the planted one that it best matches, and a ring marks each "
                "node outside that matching or left out.",
                shown_as="labels, mapping, node sets or None",
            ),
        ] = None,
        force: _Force = False,
    ) -> "Figure":
        """Draw the disk, coloured by community, and return Matplotlib's figure."""
        from plantednet.report.disk import plot

        return plot(self, path, labels=labels, force=force)


# `document` takes functions, so the class's docstring goes through its constructor.
Network.__init__.__doc__ = Network.__doc__
Network.__doc__ = document(Network.__init__, Options(NetworkFields)).__doc__

GraphLike: TypeAlias = Network | _ForeignGraph
NetworkArgument = Annotated[GraphLike, _ANY_GRAPH]
