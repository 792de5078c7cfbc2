"""One pass over the edges, for the weight that stays in each group and the weight that leaves."""

from plantednet.kernels.jit import kernel
from plantednet.runtime.arrays import Array

SOURCES, TARGETS, CUT, SOURCES_ELSEWHERE, TARGETS_ELSEWHERE = range(5)
"""A group's sums: the weight of the links that start in it, that end in it, and that cross its
border, and how much of the first two belongs to its nodes' other groups."""


@kernel
def sum_links(
    edges: Array, weights: Array | None, sole: Array, starts: Array, groups: Array, sums: Array
) -> tuple[float, float]:
    """Fill each group's row of `sums`, and return the weight inside groups and the whole weight.

    Node u belongs by equal shares to groups[starts[u]:starts[u + 1]], which are sorted. `sole` has
    its group, or -1 if it has several; that one look-up makes a partition several times quicker.
    """
    inside = total = 0.0
    for edge in range(len(edges)):
        source, target = edges[edge, 0], edges[edge, 1]
        weight = 1.0 if weights is None else weights[edge]
        total += weight
        first, second = sole[source], sole[target]
        if first >= 0 and second >= 0:
            crossing = weight * (first != second)
            inside += weight - crossing
            sums[first, SOURCES] += weight
            sums[second, TARGETS] += weight
            sums[first, CUT] += crossing
            sums[second, CUT] += crossing
            continue
        i, i_end, j, j_end = starts[source], starts[source + 1], starts[target], starts[target + 1]
        source_share, target_share = 1 / (i_end - i), 1 / (j_end - j)
        while i < i_end or j < j_end:
            has_source = j == j_end or (i < i_end and groups[i] <= groups[j])
            has_target = i == i_end or (j < j_end and groups[j] <= groups[i])
            group = groups[i] if has_source else groups[j]
            if has_source:
                sums[group, SOURCES] += weight
                sums[group, SOURCES_ELSEWHERE] += weight * (1 - source_share)
                i += 1
            if has_target:
                sums[group, TARGETS] += weight
                sums[group, TARGETS_ELSEWHERE] += weight * (1 - target_share)
                j += 1
            if has_source and has_target:
                inside += weight * source_share * target_share
            else:
                sums[group, CUT] += weight
    return inside, total
