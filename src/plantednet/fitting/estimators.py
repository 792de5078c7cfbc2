"""Each model's parameters from a labelled network, by matching statistics."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import brentq

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.measures.measuring import measure
from plantednet.models.base_graphs.power_law import PowerLaw
from plantednet.models.table import get_model
from plantednet.runtime.arrays import Array
from plantednet.runtime.seeds import derive_seed

_MOST_TRIAL_EDGES = 10**6
_ROUNDS = 3
# Just above T=0 clustering drops, and then hardly changes up to about this temperature.
_COLD = 0.05
_LFR_TRIALS = 20


@dataclass(frozen=True)
class Target:
    network: Network
    seed: int
    threads: int
    notes: list[str]
    labels_given: bool

    @property
    def sizes(self) -> list[int]:
        return np.bincount(np.asarray(self.network.labels)).tolist()  # type: ignore[no-any-return]

    def statistic(self, name: str, network: Network) -> float:
        if name != "hubs":
            return measure(network, name, seed=0, threads=self.threads)[name]
        # The share of the links' ends that the top 5% of the nodes hold.
        return float(
            np.sort(network.degrees)[-math.ceil(network.n / 20) :].sum() / network.edges.size
        )

    def trials(self, model: str, parameters: dict[str, Any], count: int) -> list[Network]:
        """The same seeds for every setting, so that a statistic is a smooth function of it."""
        seeds = (derive_seed(self.seed, "trial", i) for i in range(count))
        return [
            get_model(model).attempt({**parameters, "seed": s, "threads": self.threads})
            for s in seeds
        ]


def _solve(miss: Callable[[float], float], low: float, high: float) -> float:
    """A root, or else the end that comes nearer."""
    at_low, at_high = miss(low), miss(high)
    if at_low * at_high > 0:
        return low if abs(at_low) <= abs(at_high) else high
    return float(brentq(miss, low, high, xtol=(high - low) / 500))


def npso(target: Target) -> dict[str, Any]:
    """γ from the hubs' share of the links, T from clustering, and the spread from mixing."""
    real, sizes = target.network, target.sizes
    # The inverse of E = m(m + 1)/2 + (n − m − 1)m.
    m = real.n - 0.5 - math.sqrt(max(0, (real.n - 0.5) ** 2 - 2 * len(real.edges)))
    n = min(real.n, max(int(_MOST_TRIAL_EDGES / m), math.ceil(20 * m)))
    if n < real.n:
        target.notes.append(f"The parameters are estimated on twins of {n} nodes.")
    usual_spread = 2 * math.pi / len(sizes) / 6
    found: dict[str, Any] = {"n": n, "m": max(1.0, round(m, 3)), "gamma": 3.0, "temperature": 0.4}
    found |= {
        "communities": len(sizes),
        "spread": float(f"{usual_spread:.3g}"),
        "proportions": sizes,
    }
    count = int(np.clip(150_000 / (n * m), 1, 10))
    unknowns = [
        ("gamma", "hubs", 2, 8),
        ("temperature", "clustering", _COLD, 3),
        ("spread", "mixing", usual_spread / 4, 2 * usual_spread),
    ]
    # Leiden may split a community, and the mixing of its parts says nothing of the spread.
    unknowns = unknowns if target.labels_given and len(sizes) > 1 else unknowns[:2]
    wanted = {statistic: target.statistic(statistic, real) for _, statistic, _, _ in unknowns}
    for name, statistic, low, high in unknowns * _ROUNDS:

        def miss(value: float, name: str = name, statistic: str = statistic) -> float:
            twins = target.trials("npso", found | {name: value}, count)
            return (
                float(np.mean([target.statistic(statistic, twin) for twin in twins]))
                - wanted[statistic]
            )

        found[name] = float(f"{_solve(miss, low, high):.3g}")
        if name == "temperature" and found[name] == _COLD and abs(miss(0)) < abs(miss(_COLD)):
            found[name] = 0
    for name, _, low, high in unknowns[:2]:
        if found[name] in (low, high):
            target.notes.append(f"{name} is at the end of its range, {low} to {high}.")
    return found | {"n": real.n}


def _lfr_gamma(degrees: Array) -> float:
    """The γ at which LFR's law, with this mean and maximum, has this mean logarithm."""
    quantiles = (np.arange(4000) + 0.5) / 4000

    def miss(gamma: float) -> float:
        try:
            law = PowerLaw.with_mean(degrees.mean(), int(degrees.max()), gamma)
        except InputError:  # So flat a law has too high a mean, even from degree 1.
            return -1.0
        drawn = law.at(quantiles)
        return float(np.log(drawn / drawn.mean()).mean() - np.log(degrees / degrees.mean()).mean())

    gamma = math.ceil(100 * _solve(miss, 0, 10)) / 100
    while miss(gamma) == -1.0 and gamma < 20:
        gamma = round(gamma + 0.01, 2)
    return gamma


def lfr(target: Target) -> dict[str, Any]:
    """Mixing, mean and largest degree and the sizes as they are, as far as LFR can build them."""
    real, degrees = target.network, target.network.degrees
    found = {
        "n": real.n,
        "mixing": round(target.statistic("mixing", real), 4),
        "mean_degree": min(round(float(degrees.mean()), 3), float(degrees.max())),
        "max_degree": int(degrees.max()),
        "gamma": _lfr_gamma(degrees),
    }
    drawn = (
        "LFR cannot give every node this mixing in communities of the real sizes, so they are drawn"
    )
    options: list[tuple[dict[str, Any], str]] = [
        ({"community_sizes": target.sizes}, ""),
        ({"min_community": min(target.sizes), "size_exponent": 1}, f"{drawn}."),
        ({}, f"{drawn}."),
    ]
    for share in 0.7, 0.5, 0.3:
        top = max(math.ceil(degrees.mean()), int(share * degrees.max()))
        options.append(({"max_degree": top}, f"{drawn}, and the largest degree is cut to {top}."))
    for extra, note in options:
        try:
            target.trials("lfr", found | extra, int(np.clip(2e6 / len(real.edges), 1, _LFR_TRIALS)))
        except InputError as error:
            reason = str(error)
        else:
            target.notes.extend(filter(None, [note]))
            return found | extra
    raise InputError(f"LFR has no twin of this network: {reason} Try the model npso.")


ESTIMATORS = {"npso": npso, "lfr": lfr}
