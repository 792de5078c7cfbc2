"""Every measure. A new one is a function of a `MeasureContext`, and an entry here."""

from collections.abc import Callable
from dataclasses import dataclass

from plantednet import references
from plantednet.measures import (
    against_nulls,
    local,
    modularity,
    paths,
    perturbation,
    planted,
    power_law,
)
from plantednet.measures.context import Estimate, MeasureContext
from plantednet.references import Reference
from plantednet.runtime.catalogue import Catalogue


@dataclass(frozen=True)
class Measure:
    """One number that describes a network.

    Parameters
    ----------
    name : str
        What calls, commands and experiments ask for.
    function : callable
        Takes a `MeasureContext`. It returns a number or an `Estimate`, or raises `UndefinedError`.
    label : str
        For the axis of a figure.
    summary : str
        The definition, in one sentence.
    reference : Reference or None, default None
        The paper that the definition follows.
    needs_labels : bool, default False
        Whether it is undefined on a network without communities.
    by_default : bool, default False
        Whether `measure` gives it when no measure is named.
    cost : callable, default no time
        Takes a `MeasureContext`, and estimates the seconds that `function` needs on one thread.
    """

    name: str
    function: Callable[[MeasureContext], float | Estimate]
    label: str
    summary: str
    reference: Reference | None = None
    needs_labels: bool = False
    by_default: bool = False
    cost: Callable[[MeasureContext], float] = lambda context: 0.0


_BUILT_IN = [
    Measure(
        "mixing",
        planted.mixing,
        "Mixing μ",
        "The mean share of a node's links that leave its communities.",
        references.LANCICHINETTI_2008,
        needs_labels=True,
        by_default=True,
    ),
    Measure(
        "planted_modularity",
        planted.planted_modularity,
        "Planted modularity Q",
        "The modularity of the network's own labels.",
        references.NEWMAN_2004,
        needs_labels=True,
        by_default=True,
    ),
    Measure(
        "clustering",
        local.clustering,
        "Clustering coefficient C",
        "The mean local clustering coefficient.",
        references.WATTS_1998,
        by_default=True,
    ),
    Measure(
        "transitivity",
        local.transitivity,
        "Transitivity",
        "The share of paths of two links that are closed.",
        by_default=True,
    ),
    Measure(
        "assortativity",
        local.assortativity,
        "Assortativity r",
        "The correlation of the degrees at an edge's two ends.",
        references.NEWMAN_2002,
        by_default=True,
    ),
    Measure(
        "lcp_correlation",
        local.lcp_correlation,
        "LCP correlation",
        "The correlation of an edge's common neighbours with the links among them.",
        references.CANNISTRACI_2013,
        by_default=True,
        cost=local.lcp_seconds,
    ),
    Measure(
        "path_length",
        paths.path_length,
        "Path length L",
        "The mean distance over the pairs that a path joins.",
        references.WATTS_1998,
        by_default=True,
    ),
    Measure(
        "powerlaw_exponent",
        power_law.powerlaw_exponent,
        "Power-law exponent γ",
        "The exponent of a discrete power law fitted to the degrees.",
        references.CLAUSET_2009,
        by_default=True,
    ),
    Measure(
        "powerlaw_p",
        power_law.powerlaw_p,
        "Power-law p-value",
        "The bootstrap p-value of the power law fitted to the degrees.",
        references.CLAUSET_2009,
        cost=power_law.powerlaw_seconds,
    ),
    Measure(
        "modularity",
        modularity.modularity,
        "Modularity Q",
        "The highest modularity that Leiden and Louvain find.",
        references.NEWMAN_2004,
        cost=modularity.modularity_seconds,
    ),
    Measure(
        "structural_consistency",
        perturbation.structural_consistency,
        "Structural consistency",
        "The share of a removed tenth of the edges that perturbation ranks highest.",
        references.LU_2015,
        cost=perturbation.consistency_seconds,
    ),
    Measure(
        "omega",
        against_nulls.omega,
        "Small-worldness ω",
        "Small-worldness as L_random / L − C / C_lattice.",
        references.TELESFORD_2011,
        cost=against_nulls.small_world_seconds,
    ),
    Measure(
        "sigma",
        against_nulls.sigma,
        "Small-worldness σ",
        "Small-worldness as (C / C_random) / (L / L_random).",
        references.HUMPHRIES_2008,
        cost=against_nulls.small_world_seconds,
    ),
    Measure(
        "rich_club_p",
        against_nulls.rich_club_p,
        "Rich-club p-value",
        "The share of null networks whose rich club is at least as strong.",
        references.MUSCOLONI_2017,
        cost=against_nulls.rich_club_seconds,
    ),
    Measure(
        "one_way_correlation",
        local.one_way_correlation,
        "One-way degree correlation",
        "The correlation of the degree at an edge's lower-numbered end with that at the other.",
    ),
    Measure("largest_degree", local.largest_degree, "Largest degree", "The largest degree."),
    Measure(
        "mixing_limit",
        planted.mixing_limit,
        "Mixing limit",
        "The share of the nodes that lie outside the largest community.",
        references.ORMAN_2010,
        needs_labels=True,
    ),
]
MEASURES = Catalogue("measure", _BUILT_IN)
