"""The ways in which a worker, or a reader of the results, gets one network."""

import json
import os
import zlib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.experiments.blobs import NETWORKS, Blob, packed, unpacked
from plantednet.experiments.dependencies import fingerprints
from plantednet.experiments.functions import UserFunction, plain
from plantednet.experiments.sources.generated import as_labelled_network
from plantednet.formats.folder import checksum
from plantednet.formats.reading import read
from plantednet.models.table import get_model

Table = dict[str, Any]


@dataclass(frozen=True)
class FromModel:
    model: str
    options: Table
    version: Any
    """Whatever else the network depends on."""

    def network(self, seed: int) -> Network:
        return get_model(self.model).generate({**self.options, "seed": seed, "threads": 1})


@dataclass(frozen=True)
class FromFile:
    options: Table
    """Those of `read`, and `weighted`."""
    hashes: list[str]

    @property
    def version(self) -> list[Any]:
        return [*self.hashes, self.options.get("directed")]

    def network(self, seed: int) -> Network:
        if not self.options["path"].exists() or hashes_of(self.options) != self.hashes:
            raise InputError(f"{self.options['path']} has changed or moved since the run began.")
        options = dict(self.options)
        weighted, network = options.pop("weighted", True), read(**options)
        return network if weighted else replace(network, weights=None)


@dataclass(frozen=True)
class FromFunction:
    function: UserFunction
    version: Any

    def network(self, seed: int) -> Network:
        return as_labelled_network(self.function.bound(seed)())


@dataclass(frozen=True)
class FromObject:
    given: Network
    version: str

    def network(self, seed: int) -> Network:
        return self.given


@dataclass(frozen=True)
class FromStore:
    """A network that we could not make again is made once, and kept in the results folder."""

    blob: Blob
    seconds: float | None = None
    """That its generation took."""

    @property
    def version(self) -> str:
        return self.blob.hash

    def network(self, seed: int) -> Network:
        arrays: Table = unpacked(self.blob.read())
        facts = json.loads(arrays.pop("facts").item())
        if "unlabelled" in arrays:
            arrays["labels"] = np.ma.masked_array(arrays["labels"], arrays.pop("unlabelled"))
        node_data = {key[1:]: arrays.pop(key) for key in list(arrays) if key.startswith(".")}
        return Network(**arrays, **facts, node_data=node_data)


@dataclass(frozen=True)
class Missing:
    """A network that could not be made. Its rows fail with the cause."""

    version: str

    def network(self, seed: int) -> Network:
        raise InputError(self.version)


Origin = FromModel | FromFile | FromFunction | FromObject | FromStore | Missing


def packed_network(network: Network) -> bytes:
    values = {item.name: getattr(network, item.name) for item in fields(network)}
    values |= {f".{name}": column for name, column in values.pop("node_data").items()}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    if np.ma.is_masked(network.labels):
        arrays["unlabelled"] = np.ma.getmaskarray(arrays["labels"])
    for name, array in arrays.items():  # Objects would need a pickle, which is not safe to open.
        arrays[name] = (
            np.array(list(map(str, array)))
            if array.dtype == object and array.ndim == 1
            else np.asarray(array)
        )
    if "names" in arrays and len(np.unique(arrays["names"])) < network.n:
        del arrays["names"]
    facts = {"n": int(network.n), "directed": bool(network.directed)}
    facts_text = json.dumps(facts | {"provenance": plain(network.provenance)})
    return packed(arrays | {"facts": np.array(facts_text)})


def network_checksum(network: Network) -> int:
    rows = network.membership_rows()
    labels = 0 if rows is None else zlib.crc32(np.ascontiguousarray(rows, "<i8").data)
    return checksum(network.edges, network.n) ^ labels


def files_of(options: Table) -> list[Path]:
    path = options["path"]
    # Some are read together with the files beside them.
    whole = path.parent if path.name == "network.json" else path
    paths = [
        whole,
        options.get("labels"),
        path.suffix == ".dat" and path.with_name("community.dat"),
        path.suffix == ".dat" and path.with_name("statistics.dat"),
        path.is_file() and path.with_name("network.json"),
    ]
    return [p for p in paths if isinstance(p, Path) and p.exists()]


def hashes_of(options: Table) -> list[str]:
    return [fingerprints.of_file(path) for path in files_of(options)]


def as_record(origin: Origin, folder: Path) -> Table:
    """Plain data. Its paths start at the results folder, so that both may be moved together."""
    if isinstance(origin, FromModel):
        return {"model": origin.model, "options": plain(origin.options)}
    if isinstance(origin, FromStore):
        return {"stored": [origin.blob.offset, origin.blob.length, origin.blob.hash]}
    if not isinstance(origin, FromFile):
        return {"missing": origin.version}
    paths = {k: v for k, v in origin.options.items() if isinstance(v, Path)}
    return {
        "paths": {key: os.path.relpath(path, folder.resolve()) for key, path in paths.items()},
        "options": {key: value for key, value in origin.options.items() if key not in paths},
        "hashes": origin.hashes,
    }


def from_record(record: Table, folder: Path) -> Origin:
    if "model" in record:
        return FromModel(record["model"], record["options"], None)
    if "stored" in record:
        return FromStore(Blob(folder / NETWORKS, *record["stored"]))
    if "missing" in record:
        return Missing(record["missing"])
    paths = {k: Path(os.path.normpath(folder.resolve() / v)) for k, v in record["paths"].items()}
    return FromFile(record["options"] | paths, record["hashes"])
