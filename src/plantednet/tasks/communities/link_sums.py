"""One pass over the edges, for the weight that stays in each group and the weight that leaves."""

from plantednet.kernels.jit import kernel
from plantednet.runtime.arrays import Array


@kernel
def sum_links(
    edges: Array, weights: Array | None, starts: Array, groups: Array, strengths: Array, cuts: Array
) -> float:
    """Add up each node's (out, in) strengths and each group's cut, and return the weight inside.

    Node u is in groups[starts[u]:starts[u + 1]], which are sorted. For the weight inside, a node
    belongs to each of its groups by an equal share.
    """
    inside = 0.0
    for edge in range(len(edges)):
        source, target = edges[edge, 0], edges[edge, 1]
        weight = 1.0 if weights is None else weights[edge]
        strengths[source, 0] += weight
        strengths[target, 1] += weight
        i, i_end, j, j_end = starts[source], starts[source + 1], starts[target], starts[target + 1]
        combinations = float(i_end - i) * (j_end - j)
        while i < i_end or j < j_end:
            if j == j_end or (i < i_end and groups[i] < groups[j]):
                cuts[groups[i]] += weight
                i += 1
            elif i == i_end or groups[j] < groups[i]:
                cuts[groups[j]] += weight
                j += 1
            else:
                inside += weight / combinations
                i, j = i + 1, j + 1
    return inside
