"""The file that `read` takes its labels from: text, a workbook, or a Pajek partition."""

from pathlib import Path

import numpy as np

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats import content, foreign, workbooks
from plantednet.formats.definition import ReadOptions
from plantednet.formats.graphs import pajek
from plantednet.formats.text import label_files, label_layouts
from plantednet.formats.text.node_tables import node_names
from plantednet.runtime.arrays import Array


def with_label_file(
    network: Network, path: Path, options: ReadOptions, *, add_nodes: bool = True
) -> Network:
    head = content.read_head(path) if path.is_file() else b""  # A pipe can be read only once.
    foreign.refuse(head)
    text = workbooks.read_node_sheet(path) if workbooks.recognises(head) else options.text(path)
    if not pajek.recognises(text[: content.HEAD_BYTES].encode()):
        return label_files.attach_text(
            network, text, path.name, add_nodes=add_nodes, label_column=options.label_column
        )
    if options.label_column is not None:
        raise InputError("a Pajek partition has no columns. Leave out label_column.")
    return _with_partition(network, pajek.read_partition(text))


def _with_partition(network: Network, classes: Array) -> Network:
    """Pajek lists the classes in the order of its vertices, whatever their names."""
    if len(classes) != network.n:
        raise InputError(f"it has {len(classes)} vertices, and the network {network.n} nodes.")
    if network.provenance.get("format") != "pajek":
        if (first := label_layouts.first_id(network)) is None:
            raise InputError(
                "a Pajek partition needs a Pajek network, or ids that count from 0 or 1 without "
                "gaps. Give a node and its label on each line."
            )
        classes = classes[node_names(network).to_numpy() - first]
    return label_files.with_communities(network, np.arange(network.n), classes, [])
