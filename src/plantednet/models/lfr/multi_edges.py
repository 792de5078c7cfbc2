"""Removing the rare link that two overlapping communities have both made."""

import numpy as np

from plantednet.core.pairs import edge_keys
from plantednet.runtime.arrays import Array, run_starts

_TRIES = 500


def swap_away(edges: Array, starts: Array, keys: Array, n: int, rng: np.random.Generator) -> bool:
    """Swap ends between one copy and another link of its community, which changes no degree.

    `starts` gives each community's first edge, and `keys` has all edges' keys in order.
    """
    repeated, added = keys[~run_starts(keys)], set[int]()
    inner = edge_keys(edges[: starts[-1]], n)
    rows = np.flatnonzero(np.isin(inner, repeated))

    def key(u: int, v: int) -> int:
        return min(u, v) * n + max(u, v)

    def is_free(u: int, v: int) -> bool:
        place = min(int(keys.searchsorted(key(u, v))), len(keys) - 1)
        return u != v and keys[place] != key(u, v) and key(u, v) not in added

    def swap(row: int) -> bool:
        community = int(starts.searchsorted(row, "right")) - 1
        for pick in rng.integers(2 * starts[community], 2 * starts[community + 1], _TRIES).tolist():
            other, way = pick >> 1, -1 if pick & 1 else 1
            (a, b), (c, d) = edges[row].tolist(), edges[other, ::way].tolist()
            if is_free(a, d) and is_free(c, b):
                edges[row], edges[other] = (a, d), (c, b)
                added.update((key(a, d), key(c, b)))
                return True
        return False

    for twice in np.unique(repeated).tolist():
        # An earlier swap may have taken a copy away.
        copies = [row for row in rows[inner[rows] == twice] if key(*edges[row].tolist()) == twice]
        spare = len(copies) - 1
        for row in copies:
            spare -= spare > 0 and swap(row)
        if spare > 0:
            return False
    return True
