"""SLPA, the speaker-listener label propagation that finds overlapping communities."""

from typing import Annotated

import numpy as np

from plantednet import references as papers
from plantednet.core.adjacency import adjacency
from plantednet.core.communities import group_codes
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.kernels.draws import below, new_state
from plantednet.kernels.jit import kernel
from plantednet.runtime.arrays import Array, offsets, run_starts
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.options import option
from plantednet.runtime.seeds import stream
from plantednet.tasks.communities.grouping import Grouping
from plantednet.tasks.method import method, overlapping

_MOST_MEMORIES = 2**30


@overlapping
@method(papers.XIE_2011, by_default=False)
def slpa(
    network: Network,
    seed: int,
    *,
    rounds: Annotated[int, option("How often each node listens.", symbol="T", ge=1, le=10**4)] = 21,
    threshold: Annotated[
        float,
        option(
            "The share of a node's memory that a label needs. Above 0.5 there is no overlap.",
            symbol="r",
            ge=0,
            le=1,
        ),
    ] = 0.1,
) -> Grouping:
    """Each node remembers the labels that it hears most, and joins several communities by them."""
    n, rng = network.n, stream(seed, "slpa")
    if n * rounds > _MOST_MEMORIES:
        raise InputError(
            f"slpa cannot remember {rounds} rounds for {n} nodes. Use rounds="
            f"{_MOST_MEMORIES // n} or fewer."
        )

    def find() -> Grouping:
        starts, neighbours = adjacency(network.edges, n)
        memories = np.repeat(np.arange(n, dtype=np.uint32)[:, None], rounds + 1, axis=1)
        lengths, votes, state = np.ones(n, np.uint16), np.zeros(n, np.int32), new_state(rng)
        heard = np.empty(np.diff(starts).max(initial=0), np.uint32)
        for _ in range(rounds):
            _listen(starts, neighbours, rng.permutation(n), memories, lengths, votes, heard, state)
        return _without_nested(*_frequent_labels(memories, threshold), n)

    return interruptible(find, size=(n + len(network.edges)) * rounds)


@kernel
def _listen(
    starts: Array,
    neighbours: Array,
    listeners: Array,
    memories: Array,
    lengths: Array,
    votes: Array,
    heard: Array,
    state: Array,
) -> None:
    for listener in listeners:
        first = starts[listener]
        degree = starts[listener + 1] - first
        for i in range(degree):
            speaker = neighbours[first + i]
            heard[i] = memories[speaker, np.uint32(below(state, lengths[speaker]))]
        for i in range(degree):
            votes[heard[i]] += 1
        most, winner = 0, np.uint32(listener)
        for i in range(degree):  # Of tied labels the first that was heard wins, as in cdlib.
            if votes[heard[i]] > most:
                most, winner = votes[heard[i]], heard[i]
            votes[heard[i]] = 0
        memories[listener, lengths[listener]] = winner
        lengths[listener] += 1


def _frequent_labels(memories: Array, threshold: float) -> tuple[Array, Array]:
    """Each node with each label that fills enough of its memory, in the order of the nodes."""
    size = memories.shape[1]
    memories.sort(axis=1)
    is_first = run_starts(memories.ravel())
    is_first[::size] = True
    firsts = np.flatnonzero(is_first)
    firsts = firsts[np.diff(firsts, append=memories.size) / size >= threshold]
    return firsts // size, group_codes(memories.ravel()[firsts])


def _without_nested(nodes: Array, groups: Array, n: int) -> Grouping:
    """Drop each community that lies within another. Of equal ones the first stays."""
    from scipy import sparse

    sizes, starts = np.bincount(groups), offsets(np.bincount(nodes, minlength=n))
    member = sparse.csr_array((np.ones(len(nodes), np.int32), groups, starts), (n, len(sizes) or 1))
    shared = (member.T @ member).tocoo()
    inner, outer = shared.coords
    is_nested = (shared.data == sizes[inner]) & ((sizes[outer] > sizes[inner]) | (outer < inner))
    kept = ~np.isin(groups, inner[is_nested])
    return Grouping(nodes[kept], group_codes(groups[kept]), n)
