"""How well found communities agree with the truth."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from plantednet import references as papers
from plantednet.core.any_graph import as_network
from plantednet.core.communities import group_codes
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array, run_starts
from plantednet.runtime.catalogue import Catalogue
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.options import citing, option
from plantednet.tasks.communities import covers, partitions, quality
from plantednet.tasks.communities.grouping import (
    Grouping,
    Joined,
    as_grouping,
    covered,
    in_step,
    is_graph,
    join,
    nodes_of,
    placed_in,
    require_same_order,
)
from plantednet.tasks.communities.partitions import Table
from plantednet.tasks.score import Score, refuse_cover

SCORES = Catalogue(
    "score",
    [
        Score(partitions.ami, "AMI", "partitions", papers.VINH_2010),
        Score(partitions.nmi, "NMI", "partitions", papers.DANON_2005),
        Score(partitions.ari, "ARI", "partitions", papers.HUBERT_1985),
        Score(partitions.rmi, "RMI", "partitions", papers.JERDEE_2024),
        Score(partitions.ecs, "ECS", "partitions", papers.GATES_2019),
        Score(partitions.accuracy, "Accuracy", "partitions", papers.MEILA_2001),
        Score(covers.onmi, "Overlapping NMI", "covers", papers.MCDAID_2011),
        Score(covers.omega_index, "Omega index", "covers", papers.COLLINS_1988),
        Score(
            covers.onmi_lfk, "Overlapping NMI (LFK)", "covers", papers.LANCICHINETTI_KERTESZ_2009
        ),
        Score(covers.f1, "F1", "covers", papers.YANG_2013),
        Score(quality.found_modularity, "Modularity", "network", papers.NEWMAN_2004),
        Score(
            quality.conductance,
            "Conductance",
            "network",
            papers.KANNAN_2004,
            higher_is_better=False,
        ),
    ],
)
USUAL_SCORES = ("ami", "nmi", "ari", "rmi", "ecs")
USUAL_COVER_SCORES = ("onmi", "omega_index")

Communities = Network | Array | Mapping[Any, Any] | Iterable[Any]
_SIDE = "labels, a node-to-label mapping, node sets or a labelled network"


@citing(*(entry.reference for entry in SCORES.values() if entry.reference))
def score(
    truth: Annotated[
        Communities,
        option(
            f"The true communities: {_SIDE}. For found_modularity and conductance it must "
            "be the network, which then needs no labels."
        ),
    ],
    found: Annotated[Communities, option("The found ones, in any of those forms.")],
    names: Annotated[
        str | Iterable[str] | None,
        option(
            f"Any of {', '.join(SCORES)}. By default {', '.join(USUAL_SCORES)}, or, where "
            f"communities overlap, {' and '.join(USUAL_COVER_SCORES)}."
        ),
    ] = None,
) -> dict[str, float]:
    """Compare found communities with the true ones; 1 is full agreement.

    Only nodes that the truth labels are scored. Those that `found` leaves out count as misplaced,
    and the result then also has its "coverage". docs/measures.md has the rule.
    found_modularity and conductance judge `found` by the links instead, over all nodes.

    >>> score([0, 0, 1, 1], [{2, 3}, {0, 1}], ["ami", "ari"])
    {'ami': 1.0, 'ari': 1.0}
    """
    names = [names] if isinstance(names, str) else None if names is None else list(names)
    wanted = list(USUAL_SCORES) if names is None else names
    if in_step(truth, found) and _taking("partitions", wanted) == wanted:
        arrays = np.asarray(truth), np.asarray(found)
        return interruptible(
            lambda: _partition_scores(group_codes(arrays[0]), group_codes(arrays[1]), wanted),
            size=100 * len(arrays[0]),
        )
    if _taking("network", wanted):
        return _score_in_network(truth, as_grouping(found), wanted)
    sides = as_grouping(truth), as_grouping(found)
    require_same_order(*sides)
    memberships = sum(len(side.groups) for side in sides)
    return interruptible(lambda: score_joined(join(*sides), names), size=1000 * memberships)


def _score_in_network(graph: Any, found: Grouping, names: list[str]) -> dict[str, float]:
    """Refuse each score that does not apply, and say why."""
    first = _taking("network", names)[0]
    if not is_graph(graph):
        raise InputError(
            f"{first} is computed from the links, so the first argument must be the network "
            "itself, not its labels."
        )
    network = as_network(graph)
    if lacking := quality.obstacle(network):
        raise InputError(f"{first} needs {lacking}.")
    for name in names:
        if SCORES[name].needs_truth and not _has_communities(network):
            raise InputError(f"{name} needs the true communities, and the network has none.")
    require_same_order(nodes_of(network), found)
    values = _applicable_scores(network, found, names)
    refuse_cover(SCORES[name] for name in names if name not in values)
    return {name: values[name] for name in names} | values


def score_answer(network: Network, found: Any, names: Iterable[str]) -> dict[str, float | None]:
    """As `score`, but a score that does not apply to this network or this answer is None."""
    names = list(names)
    return dict.fromkeys(names) | _applicable_scores(network, as_grouping(found), names)


def _has_communities(network: Network) -> bool:
    if network.memberships is not None:
        return len(network.memberships) > 0
    return network.labels is not None and np.ma.count(network.labels) > 0


def _applicable_scores(network: Network, found: Grouping, names: list[str]) -> dict[str, float]:
    def compute() -> dict[str, float]:
        rows, values = placed_in(network, found), {}
        if _has_communities(network):
            sides = join(as_grouping(network), Grouping(rows[:, 0], rows[:, 1], network.n))
            kinds = ("covers",) if sides.overlapping else ("covers", "partitions")
            values = score_joined(sides, [name for name in names if SCORES[name].takes in kinds])
        elif covered(rows) < network.n:
            values["coverage"] = covered(rows) / network.n
        if (unaided := _taking("network", names)) and not quality.obstacle(network):
            division = quality.Division.of(network, rows)
            values |= {name: SCORES[name].function(division) for name in unaided}
        return values

    size = 1000 * (network.n + len(found.groups)) + 10 * len(network.edges)
    return interruptible(compute, size=size)


def _taking(kind: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if SCORES[name].takes == kind]


def score_joined(sides: Joined, names: str | Iterable[str] | None) -> dict[str, float]:
    if names is None:
        names = USUAL_COVER_SCORES if sides.overlapping else USUAL_SCORES
    names = [names] if isinstance(names, str) else list(names)
    if sides.overlapping:
        refuse_cover(SCORES[name] for name in names)
    coverage = covered(sides.found) / sides.n
    completions = [sides] if coverage == 1 or not names else _completions(sides)
    values = np.min([_scores(completed, names) for completed in completions], axis=0)
    result = dict(zip(names, np.minimum(values, values * coverage).tolist(), strict=True))
    if coverage < 1:
        result["coverage"] = coverage
    if sides.truth_coverage < 1:
        result["truth_coverage"] = sides.truth_coverage
    return result


def _partition_scores(truth: Array, found: Array, names: Iterable[str]) -> dict[str, float]:
    table = Table.of(truth, found)
    return {name: 1.0 if table.identical else SCORES[name].function(table) for name in names}


def _scores(sides: Joined, names: list[str]) -> list[float]:
    wanted = _taking("partitions", names)
    values = _partition_scores(sides.truth[:, 1], sides.found[:, 1], wanted) if wanted else {}
    values |= {name: SCORES[name].function(sides) for name in _taking("covers", names)}
    return [values[name] for name in names]


def _evened_out(table: Table, truth: Array) -> Array:
    """For nodes of these sorted true communities: the large found group where each is rarest."""
    largest = np.argsort(-table.found_sizes, kind="stable")[:8]
    kinds, first, row, sizes = np.unique(
        truth, return_index=True, return_inverse=True, return_counts=True
    )
    counts = np.zeros((len(kinds), len(largest)))
    for place, group in enumerate(largest):
        cells = (table.columns == group) & np.isin(table.rows, kinds)
        counts[np.searchsorted(kinds, table.rows[cells]), place] = table.counts[cells]
    totals, placing = table.found_sizes[largest].astype(float), np.empty(len(truth), np.int64)
    # The shares change as nodes are placed, so they go in 16 helpings.
    helping = (np.arange(len(truth)) - first[row]) * 16 // sizes[row]
    for turn in range(16):
        now = helping == turn
        chosen = ((counts[row[now]] + 0.5) / (totals + 0.5)).argmin(axis=1)
        np.add.at(counts, (row[now], chosen), 1)
        totals += np.bincount(chosen, minlength=len(totals))
        placing[now] = largest[chosen]
    return placing


def _completions(sides: Joined) -> list[Joined]:
    """The sides again, with the nodes that were left out misplaced in four ways."""
    truth = sides.truth[run_starts(sides.truth[:, 0]), 1]
    nodes, groups = sides.found.T
    missing = np.flatnonzero(np.bincount(nodes, minlength=sides.n) == 0)
    missing = missing[np.argsort(truth[missing], kind="stable")]
    count, turn = int(groups.max(initial=-1)) + 1, np.arange(len(missing))
    placings = [count + turn]  # each alone
    if count:
        table = Table.of(truth[nodes], groups)
        best = np.full(truth.max() + 1, -1)
        order = np.argsort(table.counts, kind="stable")
        best[table.rows[order]] = table.columns[order]
        right = best[truth[missing]]
        largest = np.argsort(-table.found_sizes, kind="stable")[[0, min(1, count - 1)]]
        placings.append((right + 1 + turn % max(1, count - 1)) % count)  # dealt to wrong groups
        placings.append(np.where(right == largest[0], largest[1], largest[0]))  # in one wrong group
        placings.append(_evened_out(table, truth[missing]))

    def completed(placing: Array) -> Joined:
        rows = np.concatenate([sides.found, np.column_stack([missing, placing])])
        return replace(sides, found=rows[np.argsort(rows[:, 0], kind="stable")])

    return list(map(completed, placings))
