"""Weights for LFR (Lancichinetti and Fortunato, 2009): strength k^β, a share μ_w of it external."""

from dataclasses import replace

import numpy as np

from plantednet.core.communities import leaves_community
from plantednet.core.network import Network
from plantednet.kernels.jit import kernel
from plantednet.models.advice import InfeasibleError
from plantednet.runtime.arrays import Array

TOLERANCE = 0.01
_WORST_STRENGTH = 0.1
_ROUNDS = 120
_MANY_LINKS = 200_000  # With more, there is time to try only the safer proposals.
_LEAST = 1e-4  # of a node's mean weight; it keeps a weight from vanishing where targets conflict


@kernel
def _rescale(slots: Array, factors: Array, floors: Array, weights: Array, sums: Array) -> None:
    for i in range(len(weights)):
        a, b = np.uint32(slots[i, 0]), np.uint32(slots[i, 1])
        weights[i] = max(weights[i] * factors[a] * factors[b], floors[i])
        sums[a] += weights[i]
        sums[b] += weights[i]


def _out_of_reach(network: Network, mixing: float, nearest: float, cause: str) -> InfeasibleError:
    """The nearest value depends on the seed and on the aim, so the proposals go beyond it."""
    way, easiest = 1 if nearest > mixing else -1, network.provenance["achieved"]["mixing"]
    steps = (0.01, 0.04, 0.1) if len(network.edges) < _MANY_LINKS else ()
    beyond = [min(1.0, max(0.0, nearest + way * step)) for step in steps]
    beyond += [(nearest + easiest) / 2, easiest]
    return InfeasibleError(
        f"weight_mixing={mixing:g} is out of reach: it is too {'low' if way > 0 else 'high'}, "
        f"{cause}.",
        *({"weight_mixing": round(value, 2)} for value in beyond),
        {"weight_exponent": 1},
    )


def weighted(network: Network, mixing: float, exponent: float) -> Network:
    """Scale each link by the mean of what its two ends call for, until both have their strengths.

    A node with links of one kind only puts all its strength on them; the others make up for it.
    """
    n, degrees = network.n, network.degrees
    # Slot 2u is node u's internal strength, and 2u + 1 its external one.
    slots = network.edges.view(np.uint32) * np.uint32(2) + leaves_community(network)[:, None]
    sums = np.bincount(slots.ravel(), minlength=2 * n).astype(float).reshape(n, 2)
    both, only_external, linked = sums.min(axis=1) > 0, sums[:, 0] == 0, degrees > 0
    strengths = np.maximum(degrees, 1.0) ** exponent
    floors = _LEAST * (strengths / np.maximum(degrees, 1))[network.edges].min(axis=1)
    weights = np.ones(len(slots))
    least, most = (only_external[linked].mean() + share * both[linked].mean() for share in (0, 1))
    if not least - TOLERANCE <= mixing <= most + TOLERANCE:
        cause = "as some nodes have links of one kind only"
        raise _out_of_reach(network, mixing, float(np.clip(mixing, least, most)), cause)
    boost = np.ones(n)  # Where a node cannot meet both targets, its total strength comes first.
    aim = (mixing - least) / max(most - least, 1e-9)
    for done in range(_ROUNDS):
        aim = float(np.clip(aim, 1e-4, 1 - 1e-4))
        shares = np.where(both, aim, only_external)
        targets = (strengths * boost)[:, None] * np.column_stack([1 - shares, shares])
        factors = np.sqrt(targets / np.where(sums > 0, sums, 1))
        sums[:] = 0
        _rescale(slots, factors.ravel(), floors, weights, sums.ravel())
        totals = (sums[:, 0] + sums[:, 1])[linked]
        reached, ratios = float(np.mean(sums[linked, 1] / totals)), totals / strengths[linked]
        error = float(np.mean(np.abs(ratios - 1)))
        if error < 2e-3 and abs(reached - mixing) < 1e-3:
            break
        if done >= 10:
            aim += (mixing - reached) / 4
            boost[linked] = np.clip(boost[linked] / np.sqrt(ratios), 1e-3, 1e3)
    if abs(reached - mixing) > TOLERANCE:
        raise _out_of_reach(network, mixing, reached, "as the strengths of linked nodes conflict")
    if error > _WORST_STRENGTH:
        lower = [round(exponent * share, 1) for share in (0.8, 0.6) if exponent * share > 1]
        raise InfeasibleError(
            f"Strengths miss degree^{exponent:g} by {error:.0%} on average, as the hubs need more "
            "than their neighbours have.",
            *({"weight_exponent": value} for value in [*lower, 1]),
            {"weight_mixing": round(network.provenance["achieved"]["mixing"], 2)},
        )
    network.provenance["achieved"] |= {"weight_mixing": reached, "strength_error": error}
    return replace(network, weights=weights)
