"""The tables, pages and figures of a results folder. People keep their own files among them."""

import contextlib
import hashlib
import itertools
import json
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from plantednet.errors import log
from plantednet.runtime.files import staged

_RECORD = ".written"
# Release 0.1.0 kept no record. What it wrote under our names is replaced, but never removed.
_OLD_MARKS = ("experiment.json", "npso.json", "orman-labatut.json")
_OLD_FOLDER = "."


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


class Outputs:
    """Replaces or removes a file only if it is, byte for byte, one that we recorded writing."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written: set[str] = set()
        self._hashes: dict[str, set[str]] = defaultdict(set)
        if (folder / _RECORD).exists():
            for line in (folder / _RECORD).read_bytes().splitlines():
                with contextlib.suppress(ValueError, TypeError):  # A crash cut the line short.
                    name, content = json.loads(line)
                    self._hashes[name].add(content)
        if not self._hashes and any((folder / name).exists() for name in _OLD_MARKS):
            self._record(_OLD_FOLDER, "0.1.0")

    def _is_ours(self, name: str) -> bool:
        path = self.folder / name
        is_inside = ".." not in Path(name).parts and not Path(name).is_absolute()
        return is_inside and path.is_file() and _hash(path.read_bytes()) in self._hashes[name]

    def _record(self, name: str, content: str) -> None:
        if content not in self._hashes[name]:
            with (self.folder / _RECORD).open("a") as record:
                record.write("\n" + json.dumps([name, content]))
            self._hashes[name].add(content)

    def write(self, name: str, content: bytes) -> bool:
        """Write a file, and say whether it is new or different."""
        path = self.folder / name
        self.written.add(name)
        self.folder.mkdir(parents=True, exist_ok=True)
        is_same = path.is_file() and path.read_bytes() == content
        is_old = self._hashes[_OLD_FOLDER] and not self._hashes[name]
        if path.exists() and not (is_same or is_old or self._is_ours(name)):
            _set_aside(path)
        self._record(name, _hash(content))  # First, so that a crash leaves no unrecorded file.
        if not is_same:
            with staged(path) as scratch:
                scratch.write_bytes(content)
        return not is_same

    def remove_outdated(self, among: Callable[[str], bool] = lambda name: True) -> None:
        """Remove our earlier files that were not written again."""
        for name in filter(among, self._hashes.keys() - self.written):
            if self._is_ours(name):
                (self.folder / name).unlink()


def _set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.yours-{number}") for number in itertools.count(1))
    free = next(name for name in names if not name.exists())
    path.rename(free)
    log.warning(f"{path} was not as plantednet wrote it, so it is kept as {free.name}.")
