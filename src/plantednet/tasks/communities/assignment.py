"""The heaviest matching in a sparse table of counts, by the Hungarian method.

SciPy's sparse solver visits every column for each row, which takes minutes on a million groups.
Here a row's search for an augmenting path costs only as much as the cells that it reaches.
"""

import numpy as np

from plantednet.kernels.jit import inlined, kernel
from plantednet.runtime.arrays import Array, offsets

_UNREACHED = np.iinfo(np.int64).max


@inlined
def _push(heap: Array, size: int, key: int) -> None:
    while size > 0 and heap[(size - 1) // 2] > key:
        heap[size] = heap[(size - 1) // 2]
        size = (size - 1) // 2
    heap[size] = key


@inlined
def _drop_least(heap: Array, size: int) -> None:
    key, place, child = heap[size - 1], 0, 1
    while child < size - 1:
        if heap[child + 1] < heap[child]:
            child += 1
        if key <= heap[child]:
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = key


@kernel
def _match(
    starts: Array,
    table: tuple[Array, Array, Array],
    by_row: Array,
    by_column: Array,
    by_cell: Array,
) -> None:
    """Add the rows one by one, each along the path that loses least (Dijkstra's search).

    A row's profit and a column's price add up to at least their cell's count, and to just that if
    they are matched. Both are 0 where there is no match. That proves the matching the heaviest.
    """
    rows, columns, counts = table
    matched, profits = by_row[0], by_row[1]
    owners, prices, distances, via = by_column[0], by_column[1], by_column[2], by_column[3]
    heap, reached = by_cell[0], by_cell[1]
    for root in range(len(matched)):
        for cell in range(starts[root], starts[root + 1]):
            profits[root] = max(profits[root], counts[cell] - prices[columns[cell]])
        # A path ends in a free column, or with a row that gives up its match and takes cell -1.
        shortest, last_row, last_cell = profits[root], root, -1
        row, distance, size, turns = root, 0, 0, 0
        while distance < shortest:
            if distance + profits[row] < shortest:
                shortest, last_row, last_cell = distance + profits[row], row, -1
            for cell in range(starts[row], starts[row + 1]):
                column = columns[cell]
                further = distance + profits[row] + prices[column] - counts[cell]
                if further < shortest and owners[column] < 0:
                    shortest, last_row, last_cell = further, row, cell
                elif further < min(shortest, distances[column]):
                    distances[column], via[column], reached[turns] = further, cell, column
                    _push(heap, size, further * len(counts) + turns)  # Ties go breadth first.
                    size, turns = size + 1, turns + 1
            distance = shortest
            while size > 0:
                key = heap[0]
                _drop_least(heap, size)
                size, column = size - 1, reached[key % len(counts)]
                if key // len(counts) == distances[column]:
                    row, distance = owners[column], distances[column]
                    break
        profits[root] -= shortest
        for column in reached[:turns]:
            rise = max(0, shortest - distances[column])
            prices[column] += rise
            profits[owners[column]] -= rise
            distances[column] = _UNREACHED
        while True:
            given_up, matched[last_row] = matched[last_row], last_cell
            if last_cell >= 0:
                owners[columns[last_cell]] = last_row
            if last_row == root:
                break
            last_cell = via[columns[given_up]]
            last_row = rows[last_cell]


def heaviest_cells(rows: Array, columns: Array, counts: Array) -> Array:
    """The cells, no two in a row or a column, whose counts have the largest sum.

    The cells are in order of their rows, and their counts are positive.
    """
    starts = offsets(np.bincount(rows))
    by_row = np.repeat([[-1], [0]], len(starts) - 1, axis=1)
    by_column = np.repeat([[-1], [0], [_UNREACHED], [-1]], columns.max() + 1, axis=1)
    _match(starts, (rows, columns, counts), by_row, by_column, np.empty((2, len(counts)), np.int64))
    return np.asarray(by_row[0, by_row[0] >= 0])
