"""Writing GML and GraphML, with every digit of their numbers."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import IO

import polars as pl

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.tables import edge_table, node_table

_ROWS_AT_ONCE = 2**16
_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"

# How the files start that we write, and have written in every release, for directed networks.
DIRECTED_GML = re.compile(r'Creator "plantednet"\ngraph \[\n  directed 1\n')
DIRECTED_GRAPHML = re.compile(
    rf'<\?xml .*\n<graphml xmlns="{_GRAPHML}">\n'
    r'(?:  <key id="(\w+)" for="\w+" attr.name="\1" .*\n)*'
    r'  <graph id="G" edgedefault="directed">\n(?:    <node id="n0"><|  </graph>)'
)


def _tables(network: Network) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Names go as text, because readers take numbers for floats."""
    nodes = node_table(network).rename({"label": "community"}, strict=False)
    texts = [c.name for c in nodes if c.name == "name" or not c.dtype.is_numeric()]
    nodes = nodes.cast(dict.fromkeys(texts, pl.String)).fill_nan(None)
    return nodes, edge_table(replace(network, names=None))


def _write_rows(file: IO[bytes], table: pl.DataFrame, *parts: pl.Expr) -> None:
    """A part is left out of a row that has no value for it."""
    line = pl.concat_str(*parts, ignore_nulls=True)
    for rows in table.iter_slices(_ROWS_AT_ONCE):
        rows.select(line).write_csv(file, include_header=False, quote_style="never")


def _gml_pairs(table: pl.DataFrame, names: list[str]) -> list[pl.Expr]:
    pairs = []
    for name in names:
        value = pl.col(name).cast(pl.String)
        if table[name].dtype == pl.String:
            value = '"' + value.str.replace_many({"&": "&amp;", '"': "&quot;"}) + '"'
        elif table[name].dtype.is_float():
            value = value.str.replace(r"^(-?\d+)e", "${1}.0e")  # A real needs its point.
        pairs.append(pl.format(f"\n    {name} {{}}", value))
    return pairs


def write_gml(network: Network, path: Path) -> None:
    nodes, edges = _tables(network)
    # networkx identifies nodes by `label`.
    label = pl.col("node" if network.names is None else "name").cast(pl.String)
    nodes = nodes.with_columns(label=label).rename({"node": "id"})
    listed = io.BytesIO()
    _write_rows(
        listed, nodes, pl.lit("  node ["), *_gml_pairs(nodes, nodes.columns), pl.lit("\n  ]")
    )
    with path.open("wb") as file:
        file.write(f'Creator "plantednet"\ngraph [\n  directed {network.directed:d}\n'.encode())
        file.write(listed.getvalue().decode().encode("ascii", "xmlcharrefreplace"))  # GML is ASCII.
        ends = pl.format("  edge [\n    source {}\n    target {}", "source", "target")
        _write_rows(file, edges, ends, *_gml_pairs(edges, edges.columns[2:]), pl.lit("\n  ]"))
        file.write(b"]\n")


def _graphml_data(table: pl.DataFrame, names: list[str]) -> list[pl.Expr]:
    data = []
    for name in names:
        value = pl.col(name)
        if table[name].dtype == pl.String:
            if len(bad := table[name].filter(table[name].str.contains(_NOT_IN_XML))):
                raise InputError(f"Cannot write GraphML: XML forbids a character in {bad[0]!r}.")
            value = value.str.replace_many({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
        data.append(pl.format(f'<data key="{name}">{{}}</data>', value))
    return data


def write_graphml(network: Network, path: Path) -> None:
    nodes, edges = _tables(network)
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', f'<graphml xmlns="{_GRAPHML}">']
    for owner, table in ("node", nodes.drop("node")), ("edge", edges.drop("source", "target")):
        for name, dtype in table.schema.items():
            kind = "long" if dtype.is_integer() else "double" if dtype.is_float() else "string"
            lines.append(
                f'  <key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
            )
    lines.append(f'  <graph id="G" edgedefault="{"" if network.directed else "un"}directed">\n')
    with path.open("wb") as file:
        file.write("\n".join(lines).encode())
        node = pl.format('    <node id="n{}">', "node")
        _write_rows(file, nodes, node, *_graphml_data(nodes, nodes.columns[1:]), pl.lit("</node>"))
        edge = pl.format('    <edge source="n{}" target="n{}">', "source", "target")
        _write_rows(file, edges, edge, *_graphml_data(edges, edges.columns[2:]), pl.lit("</edge>"))
        file.write(b"  </graph>\n</graphml>\n")
