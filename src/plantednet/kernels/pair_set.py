"""A set of pairs of nodes for kernels: a matrix of bits for the first nodes, and a hash table.

The matrix is the faster, so it pays to give the hubs the lowest numbers.
"""

from typing import NamedTuple

import numpy as np

from plantednet.kernels.jit import inlined, subroutine
from plantednet.kernels.lanes import prefetch
from plantednet.runtime.arrays import Array

_MATRIX_NODES = 1024  # So many nodes never need the table.
_BITS_PER_PAIR = 256

PairSetMemory = tuple[Array, Array]


class PairSet(NamedTuple):
    n: int
    ordered: bool
    matrix_keys: np.uint64  # The keys below this are in the matrix.
    bits: int  # of a slot's number in the hash table
    matrix: Array
    table: Array


def allocate_pair_set(n: int, pairs: int, hubs_first: bool = False) -> PairSetMemory:
    """Memory for any set of up to so many nodes and pairs."""
    slots = 1 << int(1.6 * pairs + 2).bit_length() if n > _MATRIX_NODES else 0
    keys = min(n * n, _MATRIX_NODES**2 + _BITS_PER_PAIR * pairs * hubs_first)
    return np.empty(keys // 64 + 1, np.uint64), np.empty(slots, np.uint64)


@inlined
def empty_pair_set(memory: PairSetMemory, n: int, pairs: int, ordered: bool) -> PairSet:
    matrix, table = memory
    keys, bits = min(n * n, 64 * len(matrix), _MATRIX_NODES**2 + _BITS_PER_PAIR * pairs), 0
    for i in range(np.uint64((keys + 63) // 64)):
        matrix[i] = 0
    if keys < n * n:
        while 1 << bits <= int(1.6 * pairs + 2):
            bits += 1
        for i in range(np.uint64(1 << bits)):
            table[i] = 0
    return PairSet(n, ordered, np.uint64(keys), bits, matrix, table)


@inlined
def _key(pairs: PairSet, u: int, v: int) -> np.uint64:
    """Never 0, which marks an empty slot, because loops are not stored."""
    first, second = (u, v) if pairs.ordered else (min(u, v), max(u, v))
    return np.uint64(first * pairs.n + second)


@inlined
def _word(key: np.uint64) -> np.uint64:
    return key >> np.uint64(6)


@inlined
def _bit(key: np.uint64) -> np.uint64:
    return np.uint64(1) << (key & np.uint64(63))


@inlined
def _home(bits: int, key: np.uint64) -> np.uint64:
    return (key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits)


@inlined
def _slot(pairs: PairSet, key: np.uint64) -> np.uint64:
    slot = _home(pairs.bits, key)
    while (pairs.table[slot] != 0) & (pairs.table[slot] != key):
        slot = (slot + np.uint64(1)) & np.uint64((1 << pairs.bits) - 1)
    return slot


@inlined
def prefetch_pair(pairs: PairSet, u: int, v: int) -> None:
    """Start fetching the memory in which a pair will soon be looked up."""
    if pairs.n > _MATRIX_NODES:
        key = _key(pairs, u, v)
        in_matrix = np.uint64(key < pairs.matrix_keys)  # A branch would often be mispredicted.
        prefetch(pairs.matrix, _word(key) * in_matrix)
        prefetch(pairs.table, _home(max(pairs.bits, 1), key) * (np.uint64(1) - in_matrix))


@inlined
def contains(pairs: PairSet, u: int, v: int) -> bool:
    key = _key(pairs, u, v)
    if key < pairs.matrix_keys:
        return bool(pairs.matrix[_word(key)] & _bit(key))
    return bool(pairs.table[_slot(pairs, key)])


@inlined
def add(pairs: PairSet, u: int, v: int) -> None:
    key = _key(pairs, u, v)
    if key < pairs.matrix_keys:
        pairs.matrix[_word(key)] |= _bit(key)
    else:
        pairs.table[_slot(pairs, key)] = key


@subroutine
def _remove_hashed(table: Array, bits: int, hole: np.uint64) -> None:
    """Close the hole by moving later keys back, so that searches need no tombstones."""
    mask = np.uint64((1 << bits) - 1)
    slot = (hole + np.uint64(1)) & mask
    while table[slot] != 0:
        if (slot - _home(bits, table[slot])) & mask >= (slot - hole) & mask:
            table[hole], hole = table[slot], slot
        slot = (slot + np.uint64(1)) & mask
    table[hole] = 0


@inlined
def remove(pairs: PairSet, u: int, v: int) -> None:
    key = _key(pairs, u, v)
    if key < pairs.matrix_keys:
        pairs.matrix[_word(key)] &= ~_bit(key)
    else:
        _remove_hashed(pairs.table, pairs.bits, _slot(pairs, key))


@inlined
def prefetch_swap(pairs: PairSet, edges: Array, i: int, j: int, flip: int) -> None:
    a, b, c, d = edges[i, 0], edges[i, 1], edges[j, flip], edges[j, 1 - flip]
    prefetch_pair(pairs, a, d)
    prefetch_pair(pairs, c, b)


@inlined
def try_swap(pairs: PairSet, edges: Array, i: int, j: int, flip: int) -> bool:
    """Turn a–b and c–d into a–d and c–b, if the graph stays simple. `flip` reverses c–d first."""
    a, b, c, d = edges[i, 0], edges[i, 1], edges[j, flip], edges[j, 1 - flip]
    if a == d or c == b or contains(pairs, a, d) or contains(pairs, c, b):
        return False
    remove(pairs, a, b)
    remove(pairs, c, d)
    add(pairs, a, d)
    add(pairs, c, b)
    edges[i, 1], edges[j, 1 - flip] = d, b
    return True
