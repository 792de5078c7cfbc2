"""Output that appears whole or not at all."""

import errno
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plantednet.errors import InputError

PathLike = str | os.PathLike[str]

LOCK = ".lock"
_NO_LOCKS = errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP


def require_free(path: Path, force: bool) -> None:
    if path.exists() and not force and not (path.is_dir() and not any(path.iterdir())):
        raise InputError(
            f"{path} already exists. Choose another name, or replace it with --force "
            "(force=True in Python)."
        )


def scratch_name(path: Path) -> Path:
    """A new, hidden name beside `path`."""
    return path.with_name(f".partial-{secrets.token_hex(4)}-{path.name[-100:]}")


def is_scratch(path: Path) -> bool:
    """Whether the name is from `scratch_name`. A process that is killed leaves such files."""
    return bool(re.match(r"\.partial-[0-9a-f]{8}-", path.name))


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def staged(path: PathLike, *, force: bool = True) -> Iterator[Path]:
    """Give a scratch name beside `path`; what is written there takes its place on success.

    It replaces only a plain file, never a folder.
    """
    _require_replaceable(Path(path), force)
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_name(target)
    try:
        yield scratch
        _require_replaceable(Path(path), force)  # Something may have appeared meanwhile.
        scratch.replace(target)
    finally:
        remove(scratch)


def _require_replaceable(path: Path, force: bool) -> None:
    require_free(path, force)
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "a device or a pipe"
        raise InputError(f"{path} is {kind}. Give the name of a file.")


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. The system lifts the lock when its process ends.

    Where the file system lacks flock, filelock takes the file's existence for the lock. A killed
    run leaves that file, and only a later run on the same machine can tell that it is stale.
    """
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is using {folder}. Wait for it, or choose another. If that run has "
            "ended on every machine, its lock was left behind, as happens on file systems without "
            f"flock: delete {folder / LOCK}, and run the same command to resume."
        ) from None
    except (OSError, NotImplementedError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
            raise
        raise InputError(
            f"The file system of {folder} cannot lock files (flock). Use a folder on another, such "
            "as a local disk. To resume, move this folder there and give its new path."
        ) from None
    try:
        yield
    finally:
        lock.release()
