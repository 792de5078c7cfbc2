"""Planting communities in a degree sequence: a bounded number of attempts, each one checked."""

import math
from typing import Any

import numpy as np

from plantednet.core.network import Network
from plantednet.core.pairs import key_pairs, pair_keys
from plantednet.errors import InputError
from plantednet.models.advice import Change, InfeasibleError
from plantednet.models.lfr.assignment import Assignment
from plantednet.models.lfr.communities import SizeSampler, assign_communities, draw_quotas
from plantednet.models.lfr.request import Request
from plantednet.models.lfr.wiring import wire
from plantednet.runtime.arrays import Array

_ENLARGEMENTS = 12
_NO_PARTNERS = "The nodes of high degree lack partners inside communities of these sizes."
_TOO_HEAVY = "One community has over half of the external links' ends, so they lack partners."
_STUCK = "The links cannot be placed without repeats, as too few nodes are eligible."
_OFF_MIXING = "Communities of these sizes force another mixing."


def plant(
    request: Request, degrees: Array, base: Array | None, rng: np.random.Generator, effort: float
) -> Network:
    """A lower `effort` makes the same attempts, but gives up sooner."""
    if not degrees.any():
        raise InputError("Every degree is 0, so there are no links to arrange.")
    if base is not None:  # Links are kept on a first come basis, so none may be favoured.
        base = rng.permutation(np.ascontiguousarray(base, np.int32).view(np.int64).ravel())
        base = base.view(np.int32).reshape(-1, 2)
    outcome = _attempts(request, degrees, base, rng, effort)
    if isinstance(outcome, str):
        raise InfeasibleError(outcome, *_proposals(request, degrees))
    return outcome


def _attempts(
    request: Request, degrees: Array, base: Array | None, rng: np.random.Generator, effort: float
) -> Network | str:
    """The network, or the constraint that stopped most attempts."""
    obstacles: list[str] = []
    linked = np.count_nonzero(degrees)
    count = effort * np.clip(4e6 / degrees.sum(), _ENLARGEMENTS, 10 * _ENLARGEMENTS)
    for attempt in range(math.ceil(count)):
        if attempt % _ENLARGEMENTS == 0 or obstacles[-1] not in (_NO_PARTNERS, _STUCK):
            size_sampler = SizeSampler(request, degrees)
        quotas = draw_quotas(request, degrees, rng)
        sizes = size_sampler.draw(quotas.internal + 1, rng)
        assignment, needs = assign_communities(request, degrees, quotas, sizes, rng)
        if len(needs):
            obstacles.append(_NO_PARTNERS)
            size_sampler.make_room(sizes, needs, max(1.0, quotas.internal.mean()), rng)
        elif 2 * assignment.external_sum.max() > assignment.external.sum():
            obstacles.append(_TOO_HEAVY)
        elif abs(assignment.error[0]) > request.tolerance * linked:
            obstacles.append(_OFF_MIXING)
        elif (edges := wire(assignment, base, rng)) is None:
            obstacles.append(_STUCK)
            size_sampler.least = math.ceil(
                1.3 * sizes.min()
            )  # It is the dense communities that stick.
            if (
                obstacles.count(_STUCK) >= effort * _ENLARGEMENTS
            ):  # These attempts are the costly ones.
                break
        else:
            return _network(request, assignment, edges, size_sampler.enlarged, rng)
    return max(obstacles, key=obstacles.count)


def _proposals(request: Request, degrees: Array) -> list[Change]:
    """More freedom for the sizes, smaller hubs, a middling mixing, or fewer links."""
    top, mean = int(degrees.max()), float(degrees.mean())
    sizes: list[Change] = [{"min_community": None}, {"max_community": None}, request.free_sizes]
    step = 0.1 if request.mixing < 0.55 else -0.1
    mixings = [{"mixing": round(request.mixing + k * step, 2)} for k in (1, 2, 4)]
    hubs = [{"max_degree": most} for most in (3 * top // 4, top // 2) if most >= mean]
    overlap = [{"memberships": 2}, {"overlapping_nodes": request.overlapping_nodes // 4}]
    sparser: list[Change] = [
        {"mean_degree": round(mean / 2), "max_degree": None},
        {"m": round(mean / 4)},
    ]
    return [*sizes, *hubs, *mixings, *(overlap if request.overlapping_nodes else []), *sparser]


def _network(
    request: Request, assignment: Assignment, edges: Array, enlarged: int, rng: np.random.Generator
) -> Network:
    sizes, linked = np.diff(assignment.starts), assignment.degree > 0
    shares = assignment.external[linked] / assignment.degree[linked]
    achieved = {
        "mixing": float(shares.mean()),
        "mixing_error_per_node": float(np.abs(shares - request.mixing).mean()),
        "mixing_limit": float(1 - sizes[0] / request.n),
        "min_degree": int(assignment.degree.min()),
        "max_degree": int(assignment.degree.max()),
        "communities": len(sizes),
        "smallest_community": int(sizes[-1]),
        "largest_community": int(sizes[0]),
        "communities_drawn_for_hubs": enlarged,
    }
    # Slots are in order of size. Given sizes get their own order back, and drawn ones a random one.
    given = request.sizes
    numbers = rng.permutation(len(sizes)) if given is None else np.argsort(-given, kind="stable")
    labels = numbers[assignment.community].astype(np.int32)
    fields: dict[str, Any] = {"labels": labels}
    if request.slots > request.n:
        keys = np.sort(pair_keys(assignment.node, labels, len(sizes), ordered=True))
        fields = {"memberships": key_pairs(keys, len(sizes)).astype(np.int64)}
    return Network(
        request.n, edges, directed=request.directed, provenance={"achieved": achieved}, **fields
    )
