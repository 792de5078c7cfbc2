"""The network folder: the edges, a table of nodes, and network.json."""

import contextlib
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from plantednet.core.convert.attributes import with_attributes, with_chosen_labels
from plantednet.core.network import Network, node_pairs
from plantednet.core.node_columns import flat_columns, joined_columns, node_data_columns
from plantednet.core.pairs import edge_keys
from plantednet.errors import InputError
from plantednet.formats import lfr_files, parquet
from plantednet.formats.content import read_head
from plantednet.formats.definition import Format, ReadOptions
from plantednet.formats.table import FORMATS
from plantednet.formats.tables import edge_table, node_table, series
from plantednet.formats.text import lines
from plantednet.runtime.arrays import Array
from plantednet.runtime.files import staged
from plantednet.runtime.machine import spans

FORMAT_VERSION = 1
RECORD = "network.json"
INCOMPLETE = "incomplete.json"
CHECKSUMS = 2**48
_NODES = "nodes.tsv"
NODES_PARQUET = "nodes.parquet"
_LAYOUT = ("format_version", "format", "n", "edges", "directed", "weighted", "columns", "checksum")
_NODE_DATA = "node_data"
"""In the record only if there is any: the dtype and the shape of each array."""
_TYPES = {"integer": pl.Int64, "real": pl.Float64, "text": pl.String}


def checksum(edges: Array, n: int) -> int:
    """A 48-bit sum over the edges. Neither their order nor their direction matters."""
    total = 0
    for start, stop in spans(len(edges), 2**16):
        mixed = edge_keys(edges[start:stop], n).view(np.uint64)
        for _ in range(2):
            mixed *= np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(29)
        total += int(mixed.sum())
    return total % CHECKSUMS


def _read_object(file: Path, *keys: str) -> dict[str, Any]:
    """A JSON object that has at least these keys."""
    try:
        record = json.loads(file.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise InputError(f"There is no {file}, so this is no complete network folder.") from None
    except ValueError as error:
        raise InputError(f"{file} is not a network's record: {error}") from None
    except RecursionError:
        raise InputError(f"{file} is not a network's record: it is nested too deeply.") from None
    for key in keys:
        if not isinstance(record, dict) or key not in record:
            raise InputError(f"{file} is not a network's record: it has no {key}.")
    return dict(record)


def _read_supported(file: Path, *keys: str) -> dict[str, Any]:
    record = _read_object(file, "format_version", *keys)
    if not isinstance(version := record["format_version"], int):
        raise InputError(f"{file} is not a network's record: its format_version is no number.")
    if version > FORMAT_VERSION:
        raise InputError(f"{file} has format version {version}. Upgrade plantednet to read it.")
    return record


def read_record(path: Path) -> dict[str, Any]:
    file = path / RECORD if path.is_dir() else path
    if file.with_name(INCOMPLETE).exists():
        raise InputError("the folder is incomplete. Run the same generate command to finish it.")
    return _read_supported(file)


def is_record(file: Path) -> bool:
    """Other programs' node-link JSON is often called network.json too."""
    return not re.search(rb'"(?:nodes|links|edges)"\s*:\s*\[', head := read_head(file)) or (
        b'"format_version"' in head
    )


def unfinished_request(folder: Path) -> dict[str, Any] | None:
    """The provenance of the shards that are being written here, if any are."""
    with contextlib.suppress(InputError, OSError):
        return _read_object(folder / INCOMPLETE, "model", "seed", "shard_edges")
    return None


def recorded_names(folder: Path) -> set[str]:
    """What the folder's records say that we wrote. A record that is not ours says nothing."""
    names = set()
    if unfinished_request(folder):
        names |= {INCOMPLETE, FORMATS["parquet"].file_name, NODES_PARQUET}
    with contextlib.suppress(InputError, OSError, TypeError):
        record = _read_supported(folder / RECORD, *_LAYOUT)
        name = record["format"]
        edges = FORMATS[name].file_name
        names |= {RECORD, edges, NODES_PARQUET if name == "parquet" else _NODES}
        if name == "lfr" and {"label", "communities"} & set(record["columns"]):
            names.add(lfr_files.COMMUNITIES)
    return names


def holds_directed_edges(file: Path) -> bool:
    """Whether the file is the edges of a directed network's folder."""
    with contextlib.suppress(InputError, OSError):
        record = _read_supported(file.with_name(RECORD), *_LAYOUT)
        entry = FORMATS[record["format"]]
        return entry.file_name == file.name and record["directed"] is True
    return False


def write_record(
    folder: Path, provenance: dict[str, Any], nodes: pl.DataFrame, **layout: Any
) -> None:
    kinds = {
        name: "integer" if dtype.is_integer() else "real" if dtype.is_float() else "text"
        for name, dtype in nodes.schema.items()
    }
    record = {"format_version": FORMAT_VERSION, **layout, "columns": kinds, **provenance}
    entries = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
    with staged(folder / RECORD) as scratch:
        scratch.write_text("{\n" + ",\n".join(entries) + "\n}\n", "utf-8")


def _stored(name: str, values: Array) -> pl.Series:
    """Booleans go as 0 and 1, and floats with the digits of a float64, so that all come back."""
    stored_as = {"b": np.uint8, "f": np.float64}.get(values.dtype.kind)
    return series(values.astype(stored_as or values.dtype.newbyteorder("="))).alias(name)


def write_folder(network: Network, folder: Path, entry: Format) -> None:
    name, further = entry.name, node_data_columns(network)
    nodes = node_table(network).hstack([_stored(*column) for column in further.items()])
    arrays = {
        key: {"dtype": "str" if data.dtype.kind == "U" else data.dtype.name, "shape": data.shape}
        for key, data in network.node_data.items()
    }
    edges = edge_table(replace(network, names=None))
    if name == "parquet":
        parquet.save(nodes, folder / NODES_PARQUET)
        parquet.save(edges, folder / entry.file_name)
    else:
        lines.write_table(nodes, folder / _NODES)
        if name == "tsv":
            lines.write_table(edges, folder / entry.file_name, header=False)
        elif entry.write:
            entry.write(network, folder / entry.file_name)
    write_record(
        folder,
        network.provenance,
        nodes,
        format=name,
        n=network.n,
        edges=len(network.edges),
        directed=network.directed,
        weighted=network.weights is not None,
        checksum=checksum(network.edges, network.n),
        **({_NODE_DATA: arrays} if arrays else {}),
    )


def read_folder(path: Path, options: ReadOptions) -> Network:
    folder = path if path.is_dir() else path.parent
    record = read_record(folder)
    try:
        network = _read_edges(folder, record)
        nodes = _read_nodes(folder, record).drop_nulls("node").sort("node")
        node_data = _read_node_data(nodes, record.get(_NODE_DATA, {}))
        intact = checksum(network.edges, network.n) == record["checksum"]
    except (AttributeError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"the folder is damaged: {str(error).splitlines()[0]}") from None
    if not intact:
        raise InputError(
            f"the edges ({len(network.edges)}) are not those that {RECORD} records "
            f"({record['edges']}). If you edited them on purpose, read their file by itself."
        )
    if not np.array_equal(nodes["node"].to_numpy(), np.arange(network.n)):
        raise InputError(f"{_NODES} must list each of the {network.n} nodes once.")
    columns = {c.name: c.to_list() if c.has_nulls() else c.to_numpy(writable=True) for c in nodes}
    if "label" in columns:
        columns["community"] = columns["label"]
    provenance = {key: value for key, value in record.items() if key not in (*_LAYOUT, _NODE_DATA)}
    network = replace(network, provenance=provenance, node_data=node_data)
    if options.label_column is None:
        return with_attributes(network, columns, options.attribute)
    return with_chosen_labels(network, columns, options.attribute, options.label_column)


def _read_nodes(folder: Path, record: dict[str, Any]) -> pl.DataFrame:
    if record["format"] == "parquet":
        return parquet.load(folder / NODES_PARQUET)
    schema = {name: _TYPES[kind] for name, kind in record["columns"].items()}
    for name, about in record.get(_NODE_DATA, {}).items():
        if about["dtype"] == "uint64":
            titles = flat_columns(name, np.empty((0, *about["shape"][1:])))
            schema |= dict.fromkeys(titles, pl.UInt64)
    nodes = pl.read_csv(folder / _NODES, separator="\t", schema_overrides=schema, glob=False)
    return nodes.with_columns(lines.from_text(pl.col(pl.String)))


def _read_node_data(nodes: pl.DataFrame, arrays: dict[str, Any]) -> dict[str, Array]:
    whole = {c.name: c.to_numpy() for c in nodes if arrays and not c.has_nulls()}
    node_data = {}
    for name, about in arrays.items():
        values = joined_columns(name, whole, len(about["shape"]))
        if values is None or list(values.shape) != about["shape"]:
            raise InputError(f"the folder is damaged: the node data {name} is incomplete.")
        node_data[name] = values.astype(about["dtype"])
    return node_data


def _read_edges(folder: Path, record: dict[str, Any]) -> Network:
    n, directed, name = record["n"], record["directed"], record["format"]
    entry = FORMATS[name]
    file = folder / entry.file_name
    if record["edges"] == 0:
        return Network(n, node_pairs([], n), directed=directed)
    if name == "parquet":
        table = parquet.load(file)
    elif name in ("tsv", "lfr"):
        schema = {"source": pl.Int32, "target": pl.Int32, "weight": pl.Float64}
        schema = dict(list(schema.items())[: 2 + record["weighted"]])
        table = pl.read_csv(file, separator="\t", has_header=False, schema=schema, glob=False)
        table = table.drop_nulls()  # Blank lines. The checksum tells if it was more.
        if name == "lfr":
            table = table.with_columns(pl.col("source", "target") - 1)
            table = table if directed else table.filter(pl.col("source") < pl.col("target"))
    else:
        stored = entry.read(file, ReadOptions(directed=directed))
        return Network(n, stored.edges, weights=stored.weights, directed=directed)
    edges = node_pairs(table.select("source", "target").to_numpy(order="c", writable=True), n)
    weights = table["weight"].to_numpy(writable=True) if record["weighted"] else None
    return Network(n, edges, weights=weights, directed=directed)
