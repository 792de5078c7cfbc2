"""For each row of results.csv, where its network and its answer are."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plantednet import __version__
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.experiments.blobs import ANSWERS, Address, BlobFile, content_hash, unpacked
from plantednet.experiments.outputs import Outputs
from plantednet.experiments.results import TABLE
from plantednet.experiments.sources.origins import from_record, network_checksum
from plantednet.tasks.task import Answer

INDEX = "index.json"


@dataclass
class Addresses:
    origins: list[dict[str, Any]] = field(default_factory=list)
    networks: list[tuple[int, int, int | None]] = field(default_factory=list)
    """Each one's place in `origins`, its seed and its checksum."""
    rows: list[tuple[int, Address | None]] = field(default_factory=list)
    """Each one's place in `networks`, and its answer."""


def _table_hash(folder: Path) -> str:
    return content_hash((folder / TABLE).read_bytes())


def write_index(addresses: Addresses, outputs: Outputs) -> None:
    record = {"table": _table_hash(outputs.folder), **vars(addresses)}
    outputs.write(INDEX, json.dumps(record, separators=(",", ":")).encode())


class Index:
    """It is read at once, so that it stays true to the table if the experiment runs again."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._fault = folder.absolute(), ""
        try:
            record = json.loads((folder / INDEX).read_bytes())
            if record.pop("table") != _table_hash(folder):
                self._fault = f"{folder / TABLE} has been changed since it was written"
            self._addresses = Addresses(**record)
        except FileNotFoundError:
            self._fault = f"{folder} has no {INDEX}; release 0.1.0 kept no networks or answers"
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            self._fault = f"{folder / INDEX} is damaged"

    def _row(self, row: int) -> tuple[int, Address | None]:
        if self._fault:
            raise InputError(f"{self._fault}. Run the experiment again to renew it.")
        return self._addresses.rows[row]

    def network_number(self, row: int) -> int:
        return self._row(row)[0]

    def network(self, number: int) -> Network:
        origin, seed, checksum = self._addresses.networks[number]
        network = from_record(self._addresses.origins[origin], self._folder).network(seed)
        if checksum not in (None, network_checksum(network)):
            raise InputError(
                f"plantednet {__version__} gives another network than the one that these results "
                "are of. Install the versions that the report names."
            )
        return network

    def answer(self, row: int) -> Answer | None:
        address = self._row(row)[1]
        return (
            None if address is None else unpacked(BlobFile(self._folder / ANSWERS)[address].read())
        )
