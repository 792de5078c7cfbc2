"""network.dat and community.dat, in the layout of Lancichinetti and Fortunato's programs."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from plantednet.core.communities import group_codes
from plantednet.core.network import Network
from plantednet.core.pairs import edge_keys, key_pairs
from plantednet.errors import InputError
from plantednet.formats.definition import ReadOptions
from plantednet.formats.tables import edge_table
from plantednet.formats.text import edge_list, label_files

EDGES = "network.dat"
COMMUNITIES = "community.dat"
STATISTICS = "statistics.dat"
_LAYOUTS = {
    EDGES: rb"(?:[1-9]\d*\t[1-9]\d*(?:\t\S+)?\r?\n)+",
    COMMUNITIES: rb"(?:[1-9]\d*\t(?:\d+ )+\r?\n)+",
    STATISTICS: rb"(?s)(?:in-)?degree distribution \(probability density.*",
}


def _start(path: Path) -> bytes:
    """The first lines of a file, if there is one."""
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return b"".join(file.readlines(2**12))


def earlier_output(folder: Path) -> set[str]:
    """The files that are as a run of the programs leaves them, which keep no other record."""
    found = {
        name for name, layout in _LAYOUTS.items() if re.fullmatch(layout, _start(folder / name))
    }
    return set() if found == {EDGES} else found  # Alone, it may be anybody's edge list.


def read(path: Path, options: ReadOptions) -> Network:
    options = options.as_written(b"in-degree" in _start(path.with_name(STATISTICS)))
    network, communities = edge_list.read(path, options), path.with_name(COMMUNITIES)
    if path.name == EDGES and communities.exists():
        try:
            return label_files.attach(network, communities, layout="labels")
        except InputError as error:
            raise InputError(f"in {COMMUNITIES}, {error}") from None
    return network


def write(network: Network, path: Path) -> None:
    """Nodes and communities count from 1, and an undirected link is listed both ways."""
    edges, weights = network.edges, network.weights
    if not network.directed:
        edges = np.concatenate([edges, edges[:, ::-1]])
        weights = None if weights is None else np.tile(weights, 2)
    keys = edge_keys(edges, network.n, ordered=True)
    weights = None if weights is None else weights[np.argsort(keys)]
    keys.sort()
    listed = Network(network.n + 1, key_pairs(keys, network.n) + 1, weights=weights)
    edge_table(listed).write_csv(path, separator="\t", include_header=False)
    rows = network.membership_rows()
    if rows is not None:
        table = pl.DataFrame({"node": rows[:, 0] + 1, "label": group_codes(rows[:, 1]) + 1})
        lines = table.group_by("node", maintain_order=True).agg(pl.col("label").cast(pl.String))
        lines = lines.with_columns(pl.col("label").list.join(" ") + " ")
        lines.write_csv(path.with_name(COMMUNITIES), separator="\t", include_header=False)
