"""Lines of two whole numbers and perhaps a weight, which is what nearly every large file holds."""

import itertools

import numpy as np
import polars as pl

from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import thread_map

_IN_CACHE = 2**17
_MOST_DIGITS = 18
_PADDING = b"0" * 24
_LEAST = np.array([10, 0, *(10**digits for digits in range(1, _MOST_DIGITS))], np.uint64)
# For each word from a number's end and each length: the bytes of the word that hold its digits.
_DIGIT_BYTES = np.array(
    [
        [2**64 - 256 ** min(8, max(0, reach - length)) for length in range(_MOST_DIGITS + 1)]
        for reach in (8, 16, 24)
    ],
    np.uint64,
)


class _IrregularError(Exception):
    pass


def read_lines(
    text: str, start: int, separator: str, weighted: bool
) -> tuple[Array, Array | None] | None:
    """The pairs and weights from `start` on, or None if any line is not exactly of that form.

    007 and +7 are not: they are names.
    """
    end = len(text)
    while end > start and text[end - 1] == "\n":
        end -= 1
    cuts = [start]
    while cuts[-1] < end:
        # Polars has a price for each call, so with weights the parts are larger.
        newline = text.find("\n", cuts[-1] + _IN_CACHE * (1 + 15 * weighted), end)
        cuts.append((end if newline < 0 else newline) + 1)

    def read(span: tuple[int, int]) -> tuple[Array, Array | None]:
        lines = text[span[0] : span[1] - 1].encode()
        pairs = _pairs(b"".join([_PADDING, lines, b"\n"]), separator, 2 + weighted)
        return pairs, _weights(lines, separator) if weighted else None

    try:
        parts = thread_map(
            read, itertools.pairwise(cuts), pl.thread_pool_size() if len(cuts) > 32 else 1
        )
    except _IrregularError:
        return None
    if not parts:
        return None
    pairs, weights = zip(*parts, strict=True)
    return np.concatenate(pairs), np.concatenate(weights) if weighted else None


def _pairs(lines: bytes, separator: str, width: int) -> Array:
    data = np.frombuffer(lines, np.uint8)
    # Tabs and spaces come before all that a number may hold, so one comparison finds both ends.
    is_end = data <= ord(" ")
    ends = np.flatnonzero(is_end if separator.isspace() else is_end | (data == ord(separator)))
    if data.take(ends).tobytes() != (separator * (width - 1) + "\n").encode() * (
        len(ends) // width
    ):
        raise _IrregularError
    lengths = ends - 1
    lengths[1:] -= ends[:-1]
    lengths[0] -= len(_PADDING) - 1
    if width > 2:
        ends, lengths = (
            np.column_stack([each[::3], each[1::3]]).ravel() for each in (ends, lengths)
        )
    return _numbers(lines, ends, lengths).reshape(-1, 2)


def _numbers(lines: bytes, ends: Array, lengths: Array) -> Array:
    """Eight digits at a time, as the bytes of one word, whose neighbours are joined thrice."""
    longest = int(lengths.max())
    if not 0 < longest <= _MOST_DIGITS:
        raise _IrregularError
    words: Array = np.ndarray(len(lines) - 7, "<u8", lines, strides=1)
    for done in range(0, longest, 8):
        digits = words[ends - (8 + done)]
        digits ^= 0x3030303030303030
        digits &= _DIGIT_BYTES[done // 8].take(lengths)
        if digits.view(np.uint8).max() > 9:
            raise _IrregularError
        for bits, mask in (8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF), (32, 0xFFFFFFFF):
            digits *= (10 ** (bits // 8) << bits) + 1
            digits >>= bits
            digits &= mask
        if done == 0:
            numbers = digits
        else:
            numbers += digits * 10**done
    if (numbers < _LEAST.take(lengths)).any():
        raise _IrregularError
    return np.asarray(numbers, np.int32 if longest < 10 else np.int64)


def _weights(lines: bytes, separator: str) -> Array:
    schema = dict.fromkeys("abw", pl.Float64)
    table = pl.scan_csv(
        lines, separator=separator, has_header=False, schema=schema, quote_char=None
    )
    try:
        weights = table.select("w").collect().to_series().to_numpy()
    except pl.exceptions.PolarsError:
        raise _IrregularError from None
    if not np.isfinite(weights).all():
        raise _IrregularError
    return weights
