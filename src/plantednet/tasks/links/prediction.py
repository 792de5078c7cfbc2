"""Link prediction outside an experiment."""

from typing import Annotated

import numpy as np

from plantednet.core.any_graph import as_network
from plantednet.core.network import Network, NetworkArgument, node_pairs
from plantednet.core.pairs import Pairs
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.machine import require_memory
from plantednet.runtime.options import Seed, citing, option
from plantednet.runtime.seeds import resolve_seed
from plantednet.tasks.links.methods import PREDICTORS
from plantednet.tasks.links.neighbourhoods import Neighbourhood
from plantednet.tasks.links.pair_scores import Listed, Prediction, as_prediction
from plantednet.tasks.method import papers_of


@citing(*papers_of(PREDICTORS.built_in.values()))
def predict(
    net: NetworkArgument,
    method: Annotated[
        str, option(f"One of {', '.join(PREDICTORS.built_in)}, or a plug-in's name.")
    ],
    pairs: Annotated[
        Pairs | None,
        option(
            "The (node, node) pairs to score. By default the non-edges, without those that a "
            "neighbourhood predictor scores 0.",
            shown_as="array of pairs or None",
        ),
    ] = None,
    *,
    seed: Seed = None,
    **options: Annotated[object, option("A plug-in's own. The built-in predictors have none.")],
) -> tuple[Array, Array]:
    """Pairs of nodes and their scores; a higher score is a likelier link.

    >>> import plantednet as pn
    >>> pairs, scores = predict(pn.Network.from_edges([(0, 1), (1, 2)]), "resource_allocation")
    >>> pairs.tolist(), scores.tolist()
    ([[0, 2]], [0.5])
    """
    network, entry, number = as_network(net), PREDICTORS[method], resolve_seed(seed)

    def scored() -> tuple[Array, Array]:
        plain = network.undirected()
        checked = None if pairs is None else node_pairs(pairs, plain.n)
        prediction = as_prediction(entry.prepare(plain, options)(number), plain)
        if checked is None:
            return _all_scored(prediction, plain)
        return checked, prediction.scores(checked)

    return interruptible(scored, size=np.inf)


def _most_pairs(prediction: Prediction, network: Network) -> tuple[int, str]:
    """A bound on the number of pairs that the prediction lists, and what makes it large."""
    n, degrees = network.n, network.degrees
    if isinstance(prediction, Listed):
        return len(prediction.keys), ""
    if not isinstance(prediction, Neighbourhood):
        return n * (n - 1) // 2, f"The method scores every pair of the {n:,} nodes."
    ends = network.edges
    two_steps = np.bincount(ends.ravel(), degrees[ends[:, ::-1]].ravel() - 1, n)
    return int(np.minimum(two_steps, n - 1 - degrees).sum()) // 2, (
        "Any two neighbours of a node make a pair, and the largest hub has "
        f"{degrees.max(initial=0):,} neighbours."
    )


def _all_scored(prediction: Prediction, network: Network) -> tuple[Array, Array]:
    most, cause = _most_pairs(prediction, network)
    what, remedy = f"The list of up to {most:,} scored pairs", "Pass the pairs that you need."
    require_memory(16.0 * most, what, f"{cause} {remedy}")
    try:
        pairs, scores = np.empty((most, 2), np.int32), np.empty(most)
    except MemoryError:
        raise InputError(f"{what} does not fit in memory. {cause} {remedy}") from None
    count = 0
    for block, values in prediction.blocks():
        start, count = count, count + len(values)
        pairs[start:count], scores[start:count] = block, values
    pairs.resize((count, 2), refcheck=False)
    scores.resize(count, refcheck=False)
    return pairs, scores
