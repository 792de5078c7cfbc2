"""A network's nodes and edges as tables, for the writers."""

import numpy as np
import polars as pl

from plantednet.core.convert.attributes import node_attributes
from plantednet.core.network import Network
from plantednet.runtime.arrays import Array


def node_table(network: Network) -> pl.DataFrame:
    columns = {name: series(values) for name, values in node_attributes(network).items()}
    table = pl.DataFrame({"node": np.arange(network.n), **columns})
    return table.rename({"community": "label"}, strict=False)


def edge_table(network: Network) -> pl.DataFrame:
    """With the nodes' names, if there are any."""
    columns = {"source": pl.Series(network.edges[:, 0]), "target": pl.Series(network.edges[:, 1])}
    if network.names is not None:
        names = series(network.names)
        columns = {key: names.gather(nodes) for key, nodes in columns.items()}
    return pl.DataFrame(
        columns
        if network.weights is None
        else {**columns, "weight": np.asarray(network.weights, float)}
    )


def series(values: Array) -> pl.Series:
    """A column from an array that may be masked, or may hold any objects."""
    plain = np.asarray(values)
    column = (
        pl.Series(list(map(str, plain)), dtype=pl.String)
        if plain.dtype.kind in "OU"
        else pl.Series(plain)
    )
    return (
        column.scatter(np.flatnonzero(np.ma.getmask(values)), None)
        if np.ma.is_masked(values)
        else column
    )
