"""Overlapping nPSO communities. The 2018 paper leaves the rule open; this one is plantednet's."""

import numpy as np

from plantednet.models.hyperbolic.geometry import Growth
from plantednet.runtime.arrays import Array


def _expected_degrees(growth: Growth) -> Array:
    """Over m. From dk/dt ∝ (1 − β)·j^−β·t^(β−1), so it follows from the radius alone."""
    log_age = np.log(growth.n / np.arange(1.0, growth.n + 1))
    share = max(1 - growth.beta, 1 / np.log(growth.n))  # At γ=2 the sum of 1/j is ln n.
    return np.asarray(1 + share * np.expm1(growth.beta * log_age) / growth.beta)


def memberships(growth: Growth, angles: Array, labels: Array, overlap: float) -> Array:
    """(node, community) rows, in which a share `overlap` of the nodes is twice.

    A node reaches about as many nodes to its side as its radius gives it links. Those with the
    most reach for the mixture's mass between them and a border also join the community beyond it.
    """
    n, order = len(angles), np.argsort(angles, kind="stable")
    ring, places = labels[order], np.arange(n)
    rows = np.column_stack([places, labels])
    starts = np.flatnonzero(ring != np.roll(ring, 1))
    if len(starts) == 0:
        return rows
    borders = np.concatenate([starts[-1:] - n, starts, starts[:1] + n])
    after = np.searchsorted(borders, places, side="right")
    ahead, behind = borders[after] - places, places - borders[after - 1] + 1
    beyond = ring[np.where(ahead <= behind, places + ahead, places - behind) % n]
    relative_reach = _expected_degrees(growth)[order] / np.minimum(ahead, behind)
    chosen = np.argsort(-relative_reach, kind="stable")[: round(overlap * n)]
    rows = np.concatenate([rows, np.column_stack([order[chosen], beyond[chosen]])])
    return np.asarray(rows[np.lexsort(rows.T[::-1])])
