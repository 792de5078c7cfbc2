"""Every format. A new one is a reader, a writer and an entry here."""

from pathlib import Path

from plantednet.formats import content, lfr_files, parquet, table_pairs, workbooks
from plantednet.formats.definition import NODE_ATTRIBUTES, Format
from plantednet.formats.graphs import (
    adjacency_list,
    gexf,
    gml,
    graphml,
    metis,
    node_link,
    pajek,
    ucinet,
)
from plantednet.formats.matrices import market, matlab, npz
from plantednet.formats.text import edge_list, konect
from plantednet.runtime.catalogue import Catalogue

_EDGE_LIST = frozenset({"weights", "direction", "names"})
_MATRIX = frozenset({"weights", "direction", "isolated nodes"})
_ATTRIBUTED_GRAPH = _MATRIX | NODE_ATTRIBUTES

FORMATS = Catalogue(
    "format",
    [
        Format(
            "tsv",
            (".tsv", ".csv", ".txt", ".edges", ".edgelist"),
            "edges.tsv",
            _EDGE_LIST,
            edge_list.read,
            edge_list.write,
        ),
        Format(
            "parquet",
            (".parquet",),
            "edges.parquet",
            _EDGE_LIST,
            parquet.read,
            parquet.write,
            parquet.recognises,
        ),
        Format(
            "lfr",
            (),
            lfr_files.EDGES,
            frozenset({"weights", "communities"}),
            lfr_files.read,
            lfr_files.write,
        ),
        Format(
            "graphml",
            (".graphml", ".xml"),
            "network.graphml",
            _ATTRIBUTED_GRAPH,
            graphml.read,
            graphml.write,
            graphml.recognises,
        ),
        Format(
            "gml",
            (".gml",),
            "network.gml",
            _ATTRIBUTED_GRAPH,
            gml.read,
            gml.write,
            gml.recognises,
        ),
        Format(
            "pajek",
            (".net", ".paj", ".pajek"),
            "network.net",
            _MATRIX | {"names"},
            pajek.read,
            recognises=pajek.recognises,
        ),
        Format(
            "gexf",
            (".gexf",),
            "network.gexf",
            _ATTRIBUTED_GRAPH,
            gexf.read,
            gexf.write,
            gexf.recognises,
        ),
        Format("dl", (".dl",), "", _MATRIX | {"names"}, ucinet.read, recognises=ucinet.recognises),
        Format("metis", (".graph", ".metis"), "", _MATRIX - {"direction"}, metis.read),
        Format(
            "adjlist",
            (".adjlist",),
            "",
            _EDGE_LIST - {"weights"} | {"isolated nodes"},
            adjacency_list.read,
        ),
        Format(
            "json",
            (".json",),
            "",
            _ATTRIBUTED_GRAPH,
            node_link.read,
            recognises=node_link.recognises,
        ),
        Format(
            "mtx", (".mtx",), "network.mtx", _MATRIX, market.read, market.write, market.recognises
        ),
        Format(
            "mat",
            (".mat",),
            "network.mat",
            _ATTRIBUTED_GRAPH,
            matlab.read,
            matlab.write,
            matlab.recognises,
        ),
        Format(
            "npz", (".npz",), "network.npz", _ATTRIBUTED_GRAPH, npz.read, npz.write, npz.recognises
        ),
        Format("matrix", (), "", _MATRIX | {"names"}, edge_list.read_matrix),
        Format(
            "konect",
            (),
            "",
            frozenset({"weights", "direction"}),
            konect.read,
            None,
            konect.recognises,
        ),
        Format(
            "excel",
            (".xlsx", ".xlsm", ".xls"),
            "",
            _ATTRIBUTED_GRAPH,
            workbooks.read,
            recognises=workbooks.recognises,
        ),
        Format(
            "tables",
            (".zip",),
            "",
            _ATTRIBUTED_GRAPH,
            table_pairs.read,
            recognises=table_pairs.recognises,
        ),
    ],
)


def format_by_suffix(path: Path) -> str | None:
    """The name of the format whose files end as `path` does, gzipped or not."""
    suffix = content.suffix_of(path.name)
    return next((entry.name for entry in FORMATS.values() if suffix in entry.suffixes), None)
