"""Arrays that a results folder keeps, in files that are only ever appended to.

A row names its blob by place and hash, and is written after it. So a crash can leave a blob that no
row names, but never a row without its blob.
"""

import hashlib
import io
import threading
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from plantednet.errors import InputError
from plantednet.runtime.arrays import Array

ANSWERS = "answers.bin"
NETWORKS = "networks.bin"

Address = list[Any]
"""The offset, the length and the hash."""


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def packed(arrays: Mapping[str, Array]) -> bytes:
    """An .npz file, deflated as a whole. Integers take the narrowest type that holds them."""
    narrowed: dict[str, Any] = dict(arrays)
    for name, values in arrays.items():
        if values.dtype == np.int64 and values.size and 0 <= values.min() <= values.max() < 2**32:
            narrowed[f"{name}:int64"] = narrowed.pop(name).astype(np.min_scalar_type(values.max()))
    np.savez(buffer := io.BytesIO(), **narrowed)
    return zlib.compress(buffer.getbuffer(), 1)


def unpacked(data: bytes) -> dict[str, Array]:
    with np.load(io.BytesIO(zlib.decompress(data))) as arrays:
        return {
            name.removesuffix(":int64"): values.astype(np.int64) if ":" in name else values
            for name, values in arrays.items()
        }


@dataclass(frozen=True)
class Blob:
    path: Path
    offset: int
    length: int
    hash: str
    data: bytes | None = None
    """The bytes themselves, for a worker that cannot see the file."""

    def read(self) -> bytes:
        data = self.data
        if data is None and self.path.is_file():
            with self.path.open("rb") as file:
                file.seek(self.offset)
                data = file.read(self.length)
        if data is None or content_hash(data) != self.hash:
            raise InputError(
                f"{self.path} is missing or damaged. Running the experiment again computes what "
                "it lacks."
            )
        return data

    def is_intact(self) -> bool:
        try:
            self.read()
        except InputError:
            return False
        return True


class BlobFile:
    def __init__(self, path: Path) -> None:
        self.path, self._turn = path, threading.Lock()

    def add(self, data: bytes) -> Address:
        with self._turn, self.path.open("ab") as file:
            offset = file.tell()
            file.write(data)
        return [offset, len(data), content_hash(data)]

    def __getitem__(self, address: Address) -> Blob:
        return Blob(self.path, *address)
