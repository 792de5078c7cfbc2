"""The characteristic path length, by breadth-first searches from 64 sources at once."""

import math

import numpy as np

from plantednet.core.adjacency import Adjacency, adjacency
from plantednet.kernels.jit import kernel
from plantednet.kernels.lanes import popcount
from plantednet.measures.context import Estimate, MeasureContext
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import spans, thread_map
from plantednet.runtime.seeds import stream

# In visits to an edge, of which about 10^9 take a second.
_EXACT_WORK = 6e9
_SAMPLE_WORK = 4e9
_SAMPLES = 32


@kernel
def _search(graph: Adjacency, sources: Array, bits: Array, queues: Array) -> tuple[int, int, int]:
    """The sum of the distances, the number of pairs, and the longest distance.

    A node has a bit for each source: in `seen` once reached, in `fresh` if just reached.
    """
    starts, neighbours = graph
    seen, fresh, arriving = bits[0], bits[1], bits[2]
    frontier, touched = queues[0], queues[1]
    for i in range(len(sources)):
        frontier[i] = sources[i]
        seen[sources[i]] = fresh[sources[i]] = np.uint64(1) << np.uint64(i)
    size, distance, total, pairs = len(sources), 0, 0, 0
    while size:
        distance += 1
        count = 0
        # A wide frontier touches most nodes, and then it is cheaper not to list them.
        wide = 16 * size > len(seen)
        for u in frontier[:size]:
            wave = fresh[u]
            for v in neighbours[starts[u] : starts[u + 1]]:
                if not wide:
                    touched[np.uint64(count)] = v
                    count += arriving[v] == 0
                arriving[v] |= wave
        size = 0
        for i in range(len(seen) if wide else count):
            v = np.uint32(i) if wide else touched[i]
            fresh[v] = wave = arriving[v] & ~seen[v]
            seen[v] |= wave
            arriving[v] = 0
            frontier[np.uint64(size)] = v
            size += wave != 0
            pairs += popcount(wave)
            total += distance * popcount(wave)
    return total, pairs, distance - 1


def _searches(graph: Adjacency, batches: list[Array], threads: int) -> Array:
    n = len(graph.starts) - 1

    def search(sources: Array) -> tuple[int, int, int]:
        return _search(graph, sources, np.zeros((3, n), np.uint64), np.empty((2, n + 1), np.uint32))

    return np.array(thread_map(search, batches, threads), float)


def path_length(context: MeasureContext) -> Estimate | float:
    """The mean distance over the pairs that a path joins; from sampled sources if that is slow."""
    context.require_edges()
    graph, sources = adjacency(context.edges, context.n), np.flatnonzero(context.degrees)
    depth = _searches(graph, [np.array([context.degrees.argmax()])], 1)[0, 2]
    batch_work = min(64, depth + 1) * len(graph.neighbours)
    count = max(2, context.repeats or _SAMPLES)
    if len(sources) <= 64 * count or len(sources) / 64 * batch_work <= _EXACT_WORK:
        batches = [sources[start:stop] for start, stop in spans(len(sources), 64)]
        total, pairs, _ = _searches(graph, batches, context.threads).sum(axis=0)
        return float(total / pairs)
    # Where paths are long, sources share little work, so a batch takes fewer of them.
    affordable = _SAMPLE_WORK / _SAMPLES
    size = 64 if batch_work <= 2 * affordable else math.ceil(affordable / len(graph.neighbours))
    sample = stream(context.seed, "path_length").choice(sources, (count, size), replace=False)
    totals, pairs, _ = _searches(graph, list(sample), context.threads).T
    mean = totals.sum() / pairs.sum()
    unsampled = 1 - sample.size / len(sources)
    return Estimate(
        mean, np.std(totals - mean * pairs, ddof=1) * math.sqrt(unsampled / count) / pairs.mean()
    )
