"""The elements of a MATLAB file, unpacked and checked, since SciPy trusts what they declare."""

import math
import struct
import zlib
from dataclasses import dataclass

from plantednet.errors import InputError
from plantednet.formats.content import require_readable

_HEADER = 128
_ORDERS = {b"IM": "<", b"MI": ">"}
_MATRIX, _COMPRESSED = 14, 15
_VALUE_TYPES = frozenset({1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18})
_CELL, _STRUCT, _OBJECT, _TEXT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_IS_COMPLEX = 0x800


def unpacked(content: bytes) -> bytes:
    """The same file without compression. Version 4 has none, and no elements."""
    if 0 in content[:4]:
        return content
    order = _ORDERS.get(content[_HEADER - 2 : _HEADER])
    if content.startswith(b"\x89HDF") or content[124:_HEADER] in (b"\0\2IM", b"\2\0MI"):
        raise InputError("it is a MATLAB v7.3 file, which is HDF5. Save it with the option -v7.")
    if order is None:
        raise InputError("it is not a MATLAB file. In MATLAB or Octave, save with the option -v7.")
    tag, view = struct.Struct(f"{order}II"), memoryview(content)
    stored, total, start = [], 0, _HEADER
    while start < len(content):
        kind, size = tag.unpack_from(view, start)
        body, start = view[start + 8 : start + 8 + size], start + 8 + size
        if kind == _COMPRESSED:
            _, size = tag.unpack(zlib.decompressobj().decompress(body[: 2**12], tag.size))
        stored.append((kind, size, body))
        total += size
    require_readable(total)
    parts: list[bytes | memoryview] = [content[:_HEADER]]
    for kind, size, body in stored:
        if kind == _COMPRESSED:
            # With room to spare, so that zlib goes on to its checksum.
            body = memoryview((stream := zlib.decompressobj()).decompress(body, size + 64))[8:]
            if stream.unconsumed_tail:
                raise ValueError("a variable is longer than it declares")
        _Elements(body, order, len(body) + 2**10).check_array()
        parts += [tag.pack(_MATRIX, len(body)), body]
    return b"".join(parts)


@dataclass
class _Elements:
    """One variable. A wrong type would crash SciPy, and a wrong shape would exhaust the memory."""

    body: memoryview
    order: str
    items_left: int
    """Each number, character or cell takes at least a byte."""
    position: int = 0

    def _values(self) -> memoryview:
        kind, size = struct.unpack_from(f"{self.order}II", self.body, self.position)
        start = self.position + 8
        if kind >> 16:  # Up to four bytes share a word with their type.
            kind, size, start, self.position = kind & 0xFFFF, kind >> 16, start - 4, start
        else:
            self.position = start + size + -size % 8
        if kind not in _VALUE_TYPES or start + size > len(self.body):
            raise ValueError("a variable is damaged or cut short")
        return self.body[start : start + size]

    def _integers(self) -> tuple[int, ...]:
        values = self._values()
        if not 4 <= len(values) <= 128:
            raise ValueError("a variable has no proper shape")
        return struct.unpack(f"{self.order}{len(values) // 4}i", values)

    def check_array(self) -> None:
        start, flags = self.position, self._integers()[0]
        if self.position != start + 16:
            raise ValueError("a variable has no proper flags")
        kind, parts = flags & 0xFF, 1 + bool(flags & _IS_COMPLEX)
        shape = (1,) if kind == _OPAQUE else self._integers()
        items = 0 if kind == _SPARSE else math.prod(shape)
        self._values()  # Its name.
        further = {_CELL: 0, _STRUCT: 0, _OBJECT: 1, _TEXT: 1, _FUNCTION: 0, _OPAQUE: 2}
        for _ in range(further.get(kind, parts + 2 * (kind == _SPARSE))):
            self._values()
        nested = {_CELL: items, _FUNCTION: 1, _OPAQUE: 1}.get(kind, 0)
        if kind in (_STRUCT, _OBJECT):
            name_length = max(self._integers()[0], 1)
            nested = items * (len(self._values()) // name_length)
        self.items_left -= max(items, nested)
        if min(shape) < 0 or self.items_left < 0:
            raise ValueError("a variable declares more than it holds")
        for _ in range(nested):
            _, size = struct.unpack_from(f"{self.order}II", self.body, self.position)
            self.position += 8
            if size:
                self.check_array()
