"""Finished work, as lines of JSON that are only ever appended."""

import contextlib
import json
import threading
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from plantednet.errors import InputError
from plantednet.runtime.files import exclusive

FORMAT_VERSION = 2
ROWS = "rows.jsonl"


def stored_records(folder: Path) -> dict[str, dict[str, Any]]:
    """Each key's latest record, oldest first. A line that a crash cut short is passed over."""
    records: dict[str, dict[str, Any]] = {}
    if (folder / ROWS).exists():
        with (folder / ROWS).open("rb") as lines:
            for line in lines:
                with contextlib.suppress(
                    ValueError, KeyError, TypeError, AttributeError, RecursionError
                ):
                    record = json.loads(line)
                    records.pop(key := record.pop("key"), None)
                    records[key] = record
    if records.get("format", {}).get("version", 0) > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer release. Upgrade plantednet.")
    return records


class Store:
    def __init__(self, folder: Path | None, *, read_only: bool = False) -> None:
        self.records = stored_records(folder) if folder else {}
        self._file = (
            (folder / ROWS).open("ab", buffering=0) if folder and not read_only else BytesIO()
        )
        self._turn = threading.Lock()

    def add(self, key: str, record: dict[str, Any]) -> None:
        # The line break comes first, so that it also ends a line that was cut short.
        data = b"\n" + json.dumps({"key": key, **record}).encode()
        with self._turn:
            while data:
                data = data[self._file.write(data) :]
            self.records.pop(key, None)
            self.records[key] = record

    def close(self) -> None:
        self._file.close()


def require_results_folder(folder: Path, force: bool) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give the name of a folder.")
    occupied = folder.is_dir() and any(path.name != ".lock" for path in folder.iterdir())
    if occupied and not (folder / ROWS).exists() and not force:
        raise InputError(
            f"{folder} already exists and holds no results. Choose another folder, or write into "
            "it with --force (force=True in Python)."
        )


@contextlib.contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    with exclusive(folder), contextlib.closing(Store(folder)) as store:
        if store.records.get("format") != {"version": FORMAT_VERSION}:
            store.add("format", {"version": FORMAT_VERSION})
        yield store
