"""Output that appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from plantednet.errors import InputError

PathLike = str | os.PathLike[str]


def require_free(path: Path, force: bool) -> None:
    if path.exists() and not force and not (path.is_dir() and not any(path.iterdir())):
        raise InputError(
            f"{path} already exists. Choose another name, or replace it with --force "
            "(force=True in Python)."
        )


@contextmanager
def staged(path: PathLike, *, force: bool = True) -> Iterator[Path]:
    """Give a scratch name beside `path`; what is written there replaces `path` on success."""
    require_free(Path(path), force)
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".partial-{secrets.token_hex(4)}-{target.name[-100:]}")
    try:
        yield scratch
        if scratch.is_dir() and target.is_dir():
            _swap_folder(scratch, target)
        elif target.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file.")
        else:
            scratch.replace(target)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        scratch.unlink(missing_ok=True)


def _swap_folder(new: Path, target: Path) -> None:
    old = new.with_name(new.name.replace(".partial", ".replaced", 1))
    target.rename(old)
    try:
        new.rename(target)
    except BaseException:
        old.rename(target)
        raise
    shutil.rmtree(old)


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """The system lifts the lock when its process ends, however it ends."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another run is using {folder}. Wait for it, or choose another."
        ) from None
    try:
        yield
    finally:
        lock.release()
