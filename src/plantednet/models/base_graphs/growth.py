"""The growing base networks. Both start from a clique; `starts` gives each node's first edge."""

from typing import NamedTuple

import numpy as np

from plantednet.core.pairs import all_pairs
from plantednet.kernels.draws import IN_CACHE, below, new_state, peek_below, uniform, weighted
from plantednet.kernels.jit import inlined, kernel, subroutine
from plantednet.kernels.lanes import prefetch
from plantednet.models.base_graphs.game import Game
from plantednet.runtime.arrays import Array, offsets
from plantednet.runtime.machine import spans


def _clique_and_room(links: Array) -> tuple[Array, Array, int]:
    starts = offsets(links)
    clique = int(links.max()) + 1
    edges = np.empty((starts[-1], 2), np.int32)
    edges[: starts[clique]] = all_pairs(clique)
    return edges, starts, clique


@kernel
def _attach(ends: Array, starts: Array, first: int, stop: int, marks: Array, state: Array) -> None:
    for node in range(first, stop):
        later = min(node + 8, stop - 1)
        for edge in range(starts[later], starts[later + 1] if starts[node] > IN_CACHE else 0):
            prefetch(ends, peek_below(state, edge - starts[node], 2 * starts[later]))
        # A uniform draw among the edges' ends is a draw in proportion to degree.
        # All are drawn before any is checked, so that the memory reads overlap.
        older, stop_place = np.uint64(2 * starts[node]), np.uint64(2 * starts[node + 1])
        for place in range(older, stop_place, np.uint64(2)):
            ends[place], ends[place | np.uint64(1)] = (
                ends[np.uint64(below(state, 2 * starts[node]))],
                node,
            )
        for place in range(older, stop_place, np.uint64(2)):
            while marks[np.uint32(ends[place])] == node:
                ends[place] = ends[below(state, 2 * starts[node])]
            marks[np.uint32(ends[place])] = node


def preferential_edges(links: Array, rng: np.random.Generator) -> Array:
    edges, starts, clique = _clique_and_room(links)
    marks, state = np.zeros(len(links), np.int32), new_state(rng)
    for first, stop in spans(len(links), 2**22 // clique + 1):
        _attach(edges.ravel(), starts, max(first, clique), stop, marks, state)
    return edges


class _Players(NamedTuple):
    cooperates: Array
    friends: Array  # the number of cooperating neighbours
    degrees: Array
    lists: Array  # where each node's neighbours start in the pool
    pool: Array
    used: Array  # of the pool
    weight_ends: Array
    switching: Array
    marks: Array


@inlined
def _payoff(game: Game, players: _Players, node: int) -> float:
    return float(players.friends[node] * (1.0 if players.cooperates[node] else game.temptation))


@inlined
def _befriend(players: _Players, node: int, other: int) -> None:
    degree = players.degrees[node]
    if degree & (degree - 1) == 0:  # The list is full, so move it to twice the room.
        for i in range(degree):
            players.pool[players.used[0] + i] = players.pool[players.lists[node] + i]
        players.lists[node] = players.used[0]
        players.used[0] += max(1, 2 * degree)
    players.pool[players.lists[node] + degree] = other
    players.degrees[node] += 1
    players.friends[node] += players.cooperates[other]


@subroutine
def _play_round(game: Game, players: _Players, count: int, state: Array) -> None:
    total, switches = 0.0, 0
    for node in range(count):
        payoff, degree = _payoff(game, players, node), players.degrees[node]
        total += 1.0 - game.selection + game.selection * payoff
        players.weight_ends[node] = total
        if players.friends[node] == degree * players.cooperates[node]:
            continue  # No neighbour has another strategy.
        other = players.pool[players.lists[node] + below(state, degree)]
        gain = _payoff(game, players, other) - payoff
        threshold = uniform(state) * game.temptation * max(degree, players.degrees[other])
        players.switching[switches] = node
        switches += (players.cooperates[other] != players.cooperates[node]) & (threshold < gain)
    for node in players.switching[:switches]:
        players.cooperates[node] ^= 1
        for i in range(players.lists[node], players.lists[node] + players.degrees[node]):
            players.friends[players.pool[i]] += 2 * players.cooperates[node] - 1


@inlined
def _choose_target(players: _Players, node: int, state: Array) -> int:
    """An older node that is not yet marked, in proportion to its weight."""
    ends = players.weight_ends
    for _ in range(50 if ends[node - 1] > 0 else 0):
        chosen = weighted(state, ends, node)
        if players.marks[chosen] != node:
            return chosen
    # The marked nodes hold nearly all the weight, so go through the others.
    chosen, total, seen = 0, 0.0, 0
    for other in range(node):
        if players.marks[other] != node:
            weight = ends[other] - (ends[other - 1] if other else 0.0)
            total, seen = total + weight, seen + 1
            if uniform(state) < (weight / total if total > 0 else 1 / seen):
                chosen = other
    return chosen


@kernel
def _evolve(
    game: Game,
    players: _Players,
    edges: Array,
    starts: Array,
    clique: int,
    span: tuple[int, int],
    state: Array,
) -> None:
    for node in range(span[0], span[1]):
        if node >= clique:
            for _ in range(game.rounds if (node - clique) % game.additions == 0 else 0):
                _play_round(game, players, node, state)
            players.cooperates[node] = uniform(state) < 0.5
            players.weight_ends[node] = players.weight_ends[node - 1] + (1.0 - game.selection)
        for edge in range(starts[node], starts[node + 1]):
            if node >= clique:
                edges[edge, 0], edges[edge, 1] = _choose_target(players, node, state), node
            target = edges[edge, 0]
            players.marks[target] = node
            _befriend(players, node, target)
            _befriend(players, target, node)


def evolutionary_edges(links: Array, game: Game, rng: np.random.Generator) -> tuple[Array, float]:
    """The edges, and the share of nodes that end as cooperators."""
    edges, starts, clique = _clique_and_room(links)
    n, state = len(links), new_state(rng)
    players = _Players(
        cooperates=np.ones(n, np.int8),
        friends=np.zeros(n, np.int32),
        degrees=np.zeros(n, np.int32),
        lists=np.zeros(n, np.int64),
        pool=np.empty(8 * len(edges), np.uint32),
        used=np.zeros(1, np.int64),
        weight_ends=np.zeros(n),
        switching=np.zeros(n + 1, np.uint32),
        marks=np.zeros(n, np.int32),
    )
    for span in spans(n, 2**25 * game.additions // (n * game.rounds) + 1):
        _evolve(game, players, edges, starts, clique, span, state)
    return edges, float(players.cooperates.mean())
