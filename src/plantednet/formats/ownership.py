"""Replacing a network folder. Only the files that its record accounts for are ever removed."""

import contextlib
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from plantednet.errors import InputError
from plantednet.formats import folder, parquet
from plantednet.runtime.files import LOCK, exclusive, is_scratch, require_free, scratch_name, staged

SHARD_KEY = "plantednet"
"""Of the metadata that every shard carries."""
_SHARD = re.compile(r"part-\d{6,}\.parquet")


def own_files(path: Path) -> list[Path]:
    """The folder's network, with its records last. It is an error if the folder holds more."""
    if not path.exists():
        return []
    if not path.is_dir():
        raise InputError(f"{path} already exists as a file. Choose another name for the folder.")
    recorded = folder.recorded_names(path)
    entries = [entry for entry in _entries(path) if entry.name != LOCK]
    for entry in entries:
        if entry.name not in recorded or entry.is_symlink():
            raise _foreign(path, entry)
        if entry.is_dir():
            if entry.suffix != ".parquet":
                raise _foreign(path, entry)
            for part in _entries(entry):
                if not (_SHARD.fullmatch(part.name) and SHARD_KEY in parquet.metadata(part)):
                    raise _foreign(path, part)
    return _records_last(entries)


def _entries(path: Path) -> list[Path]:
    return sorted(entry for entry in path.iterdir() if not is_scratch(entry))


def _records_last(entries: list[Path]) -> list[Path]:
    return sorted(entries, key=lambda entry: entry.name in (folder.RECORD, folder.INCOMPLETE))


def _foreign(path: Path, entry: Path) -> InputError:
    return InputError(
        f"{path} already exists and holds {entry.relative_to(path)}, which plantednet has no "
        "record of writing. Move that away, or choose another folder."
    )


def replaceable_files(path: Path, force: bool) -> list[Path]:
    """As `own_files`, but an earlier network is an error too unless `force`."""
    if files := own_files(path):
        require_free(path, force)
    return files


@contextlib.contextmanager
def atomic_folder(path: Path, force: bool) -> Iterator[Path]:
    """Give an empty folder, whose files take the place of the network at `path` on success."""
    if not path.exists():
        with staged(path, force=force) as new:
            new.mkdir()
            yield new
        return
    # The folder itself stays: it may be a shell's working directory, or a mount point.
    scratch = scratch_name(path / "network")
    new, old = scratch / "new", scratch / "old"
    with exclusive(path) if (path / LOCK).exists() else contextlib.nullcontext():
        try:
            new.mkdir(parents=True)
            old.mkdir()
            yield new
            # A record leaves last and arrives first, so even a kill leaves no unrecorded file.
            leaving = replaceable_files(path, force)
            arriving = reversed(_records_last(_entries(new)))
            _move_all(
                [(file, old / file.name) for file in leaving]
                + [(file, path / file.name) for file in arriving]
            )
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make all the moves, or none."""
    with contextlib.ExitStack() as undo:
        for source, destination in moves:
            undo.callback(_move_back, source, destination)  # First, as Ctrl-C may come between.
            source.rename(destination)
        undo.pop_all()


def _move_back(source: Path, destination: Path) -> None:
    if destination.exists() and not source.exists():
        destination.rename(source)
