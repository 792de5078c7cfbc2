"""A file's bytes or its text, unpacked and decoded, within the limit on size."""

import codecs
import gzip
import math
import os
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import IO, cast

from plantednet.errors import InputError
from plantednet.runtime.machine import memory_bytes

HEAD_BYTES = 2**14
_GZIP = b"\x1f\x8b\x08"
_CHUNK = 2**22
_USUAL_PACKING = 8
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def size_limit() -> int:
    """Bytes of text that can be read: parsing needs up to 12 times as much memory."""
    return memory_bytes() // 12


def require_readable(size: int) -> None:
    if size > (limit := size_limit()):
        raise InputError(f"it is over this machine's limit of {limit / 1e9:.1f} GB of text.")


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_GZIP)) == _GZIP


def _opened(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path)) if is_gzipped(path) else path.open("rb")


def suffix_of(name: str) -> str:
    """In lower case, and before any .gz."""
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


def read_head(path: Path, encoding: str | None = None) -> bytes:
    """The first bytes, unpacked. Text in UTF-16 comes as UTF-8, and without a byte-order mark."""
    with _opened(path) as file:
        head = file.read(HEAD_BYTES)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return head.decode("utf-16", "replace").encode()
    if encoding and b"\0" in "a".encode(encoding):
        return head.decode(encoding, "replace").encode()
    return head.removeprefix(codecs.BOM_UTF8)


def read_bytes(path: Path) -> bytes:
    """The whole file, unpacked if it is gzipped."""
    if not path.is_file():  # A pipe can be read only once.
        with path.open("rb") as pipe:
            content = pipe.read(size_limit() + 1)
        require_readable(len(content))
        return content
    require_readable(size := path.stat().st_size)
    return _unpacked(lambda: _opened(path), size) if is_gzipped(path) else path.read_bytes()


def _unpacked(opened: Callable[[], IO[bytes]], packed_size: int) -> bytes:
    """What unpacks to an unusual size is measured before any memory is spent on it."""
    usual = min(_USUAL_PACKING * packed_size, size_limit())
    with opened() as file:
        content = file.read(usual)
        size = len(content)
        while chunk := file.read(_CHUNK):
            require_readable(size := size + len(chunk))
        if size > len(content):
            file.seek(0)
            return file.read()
    return content


def decode(content: bytes, encoding: str | None = None) -> tuple[bytes, str]:
    """The text as UTF-8, with \\n for each line ending, and the encoding that it was in."""
    found = encoding or "UTF-8"
    if encoding or not content.isascii() or b"\0" in content:
        text, found = (_as_given(content, encoding), found) if encoding else _as_detected(content)
        # é is one name, however it was typed.
        content = unicodedata.normalize("NFC", text.removeprefix("\ufeff")).encode(errors="replace")
    if b"\0" in content:
        raise InputError("it holds NUL bytes, so it is not text. Save it as UTF-8.")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, found


def require_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"encoding={encoding!r} is not a text encoding, such as 'cp1251'."
        ) from None


def _as_given(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except (LookupError, ValueError) as error:  # XML may declare any word.
        raise InputError(f"it is not {encoding} text: {error}.") from None


def _as_detected(content: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # Names and numbers are no prose, so the first encoding that fits counts, and not the neatest.
    order = list(_ENCODINGS)
    fits = from_bytes(content, cp_isolation=order, threshold=math.inf, preemptive_behaviour=False)
    match = min(fits, key=lambda match: order.index(match.encoding), default=None)
    if match is None:
        raise InputError(
            "it is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or name its "
            "encoding with --encoding (encoding= in Python)."
        )
    return str(match), _ENCODINGS[match.encoding]


def read_utf8(path: Path, encoding: str | None = None, notes: list[str] | None = None) -> bytes:
    return as_utf8(read_bytes(path), path.name, encoding, notes)


def as_utf8(raw: bytes, name: str, encoding: str | None, notes: list[str] | None) -> bytes:
    """A file's decoded text. An encoding that was detected, unless UTF-8, is added to `notes`."""
    content, found = decode(raw, encoding)
    note = f"Read {name} as {found} text."
    if notes is not None and encoding is None and found != "UTF-8" and note not in notes:
        notes.append(note)
    return content


def read_text(path: Path, encoding: str | None = None, notes: list[str] | None = None) -> str:
    return read_utf8(path, encoding, notes).decode()
