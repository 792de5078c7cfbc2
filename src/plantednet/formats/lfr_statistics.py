"""statistics.dat, in the layout of Lancichinetti and Fortunato's programs."""

import numpy as np

from plantednet.core.communities import leaves_community, outside_shares
from plantednet.core.network import Network
from plantednet.runtime.arrays import Array

_RULE = "\n" + "-" * 38 + "\n"


def _rows(x: Array, y: Array) -> str:
    return "".join(f"{a:g}\t{b:g}\n" for a, b in zip(x, y, strict=True))


def _shares(values: Array) -> str:
    levels, counts = np.unique(values, return_counts=True)
    return _rows(levels, counts / len(values))


def _binned(values: Array, edges: Array, *, density: bool = False) -> str:
    """For each bin that is not empty, the mean of its values and their share."""
    bins = np.searchsorted(edges[1:-1], values * (1 - 1e-12))
    counts = np.bincount(bins, minlength=len(edges) - 1)
    widths = np.diff(edges) if density and edges[-1] > edges[0] else np.ones(len(counts))
    used = counts > 0
    means = np.bincount(bins, values, len(counts))[used] / counts[used]
    return _rows(means, (counts / len(values) / widths)[used])


def _histogram(title: str, values: Array) -> str:
    if len(values) == 0:
        return f"{title}\n{_RULE}"
    edges = np.linspace(values.min(), values.max(), 21)
    return f"{title}\n{_binned(values, edges)}{_RULE}"


def _degree_blocks(prefix: str, degrees: Array) -> str:
    positive = degrees[degrees > 0]
    density = _binned(positive, np.geomspace(positive.min(), positive.max(), 11), density=True)
    return (
        f"{prefix}degree distribution (probability density function of the degree in logarithmic "
        f"bins) \n{density}\n{prefix}degree distribution (degree-occurrences) \n"
        f"{_shares(degrees)}\n{_RULE}"
    )


def statistics_text(network: Network) -> str:
    outside, rows = leaves_community(network), network.membership_rows()
    assert rows is not None
    sides = {"": network.edges}
    if network.directed:
        sides = {"in-": network.edges[:, 1:], "out-": network.edges[:, :1]}
    blocks = [
        _degree_blocks(side, np.bincount(ends.ravel(), minlength=network.n))
        for side, ends in sides.items()
    ]
    sizes = np.unique(rows[:, 1], return_counts=True)[1]
    blocks.append(f"community distribution (size-occurrences)\n{_shares(sizes)}\n{_RULE}")
    for side, ends in sides.items():
        which = f" ({side}links)" if side else "" if network.weights is None else " (topology)"
        blocks.append(_histogram(f"mixing parameter{which}", outside_shares(ends, outside)))
    if (weights := network.weights) is not None:
        blocks.append(
            _histogram(
                "mixing parameter (weights)", outside_shares(network.edges, outside, weights)
            )
        )
        blocks.append(_histogram("internal weights (weight-occurrences)", weights[~outside]))
        blocks.append(
            _histogram("external weights (weight-occurrences)", weights[outside]).removesuffix(
                _RULE
            )
        )
    return "".join(blocks)
