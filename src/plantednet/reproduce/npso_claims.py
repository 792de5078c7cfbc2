"""What Muscoloni and Cannistraci (2018) claim, in the order of their text."""

import math
from typing import Any

import numpy as np
import polars as pl
from scipy import stats

import plantednet as pn
from plantednet.experiments.results import Results
from plantednet.models.hyperbolic.geometry import Growth
from plantednet.reproduce.claims import (
    NEGATIVE,
    POSITIVE,
    Claim,
    Judge,
    Means,
    at_least,
    at_most,
    near,
)

ONE, TWO, THREE = (f"implementation-{number}" for number in (1, 2, 3))
T = "temperature"
_RARELY_PERFECT = (
    "With C=8, igraph's Louvain is perfect on well under 1% of such networks. Its mean NMI on ours "
    "matches that on the authors' own, so the generator is not the cause."
)
_TINY_CLUBS = (
    "Most networks have p near 0, but some have about 0.25: a null often links the two top hubs "
    "by chance, and such a club of two can outdo the network's peak. A setting's mean then lies "
    "near 0.05, on either side. Our test matches the authors' tool on its reference graphs. "
    "The paper does not say whether it took the mean or the median."
)
_FEW_NETWORKS = (
    "The median of a few networks is still raised when half of them have a high p. The paper "
    "has 10 networks in each setting."
)
_CROSSING = (
    "It is small there, but ω crosses 0 elsewhere in the grid, and one setting lands nearer."
)
_DENSE = "The exceptions are small, dense networks at high T, whose degrees have hardly any tail."
_LARGE = [500, 1000]
_MIDDLE = [0.3, 0.6]


def about_samples(results: Results) -> list[Claim]:
    judge = Judge((Means.of(results.table, [T, "communities"], ["nmi"]),), "Fig. 2")
    best = results.table.filter(temperature=0.1).group_by("communities").agg(pl.col("nmi").max())
    text, statistic = "The best network is detected perfectly at T=0.1", "lower of C=4 and C=8"
    judge.claims.append(
        Claim(
            "Fig. 2",
            text,
            "NMI 1",
            statistic,
            min(best["nmi"]),
            math.nan,
            *at_least(0.995),
            _RARELY_PERFECT,
        )
    )
    judge.trend("NMI falls with T", "nmi", T, False)
    return judge.claims


def about_samplers(results: Results) -> list[Claim]:
    p_values = [
        stats.f_oneway(*(own[name].to_numpy() for own in rows.partition_by("sampler"))).pvalue
        for rows in results.table.partition_by("model", T)
        for name in results.measures
    ]
    corrected = min(1.0, min(p_values) * len(p_values))
    net = pn.npso(1000, m=10, communities=8, seed=results.seed)
    assert net.angles is not None
    growth = Growth(net.n, 10, 0.1, 3)
    weights = np.concatenate([growth.log_weights(net.angles, node) for node in range(1, net.n)])
    beyond = float(np.mean(weights < math.log(0.5)))
    return [
        Claim("Supp. tables 2–6", "All implementations give the same topology", "no change",
              "least ANOVA p, Bonferroni-corrected", corrected, math.nan, *at_least(0.05)),
        Claim("Supp. table 1", "Most pairs are further apart than R", "majority",
              "share in one network, N=1000", beyond, math.nan, *at_least(0.5)),
    ]  # fmt: skip


def about_times(hyperbolic: Means, gpa: Means) -> list[Claim]:
    """Both grids hold `log`, the log10 of the seconds. A capped time counts as the cap."""
    judge = Judge((hyperbolic, gpa), "Fig. 3")

    def slower(
        text: str, slow: dict[str, Any], fast: dict[str, Any], why: str = "", **both: Any
    ) -> None:
        def ratio(grid: Means, _: Means) -> float:
            return grid.mean("log", **slow, **both) - grid.mean("log", **fast, **both)

        judge(text, "slower", "log10 of the ratio of times", POSITIVE, ratio, why)

    slower(
        "At T=0.1, implementation 1 is slower on nPSO than on PSO",
        {"communities": [4, 8]},
        {"communities": 0},
        sampler=ONE,
        temperature=0.1,
    )
    slower(
        "It is slower with C=4 than with C=8", {"communities": 4}, {"communities": 8}, sampler=ONE
    )
    slower(
        "It is slower with m=10 than with m=14",
        {"m": 10},
        {"m": 14},
        sampler=ONE,
        communities=[4, 8],
    )
    slower("It is slower than implementation 2", {"sampler": ONE}, {"sampler": TWO})
    slower("Implementation 2 is slower than 3", {"sampler": TWO}, {"sampler": THREE})
    for sampler in TWO, THREE:
        judge(
            f"Low T does not slow implementation {sampler[-1]}",
            "no issue",
            "log10 of the time at T=0.1 over T=0.5",
            at_most(0.3),
            lambda grid, _, s=sampler: -grid.rise("log", T, sampler=s),
        )
    judge.where = "Supp. figs 6–7"
    judge(
        "On GPA at T=0.1, implementation 1 is slower than 3",
        "slower",
        "log10 of the ratio of times",
        POSITIVE,
        lambda _, grid: -grid.rise("log", "sampler"),
    )
    return judge.claims


def _minor_effect(judge: Judge, column: str, name: str, span: float) -> None:
    """Minor is taken as a tenth of the figure's range of colours."""

    def spread(grid: Means, _: Means) -> float:
        return float(grid.cells(column).std(axis=(0, 1)).mean())

    judge(
        f"The mixture and C hardly affect {name}",
        "minor",
        "mean sd over mixtures and C",
        at_most(span / 10),
        spread,
    )


def _more_so(
    judge: Judge, text: str, column: str, axis: str, strong: dict[str, Any], weak: dict[str, Any]
) -> None:
    def gap(grid: Means, _: Means) -> float:
        return abs(grid.rise(column, axis, **strong)) - abs(grid.rise(column, axis, **weak))

    judge(text, "stronger", "difference of the two changes", POSITIVE, gap)


def _detectability(judge: Judge) -> None:
    judge.where = "Fig. 4"
    judge.trend("NMI rises with N", "nmi", "n", True)
    judge.trend("NMI falls with C", "nmi", "communities", False)
    small: dict[str, Any] = {"n": 100, "communities": 5, "mixture": "gaussian"}
    judge.trend("N=100, C=5, m=5: NMI falls with T", "nmi", T, False, m=5, **small)
    judge.trend("N=100, C=5, m=20: NMI rises with T", "nmi", T, True, m=20, **small)
    judge.trend("N=100, C=5, T=0: NMI falls with m", "nmi", "m", False, temperature=0, **small)
    judge.trend("N=100, C=5, T=0.9: NMI rises with m", "nmi", "m", True, temperature=0.9, **small)
    judge(
        "N ≥ 500, C=5: NMI is high",
        "high",
        "mean",
        at_least(0.8),
        lambda g, _: g.mean("nmi", n=_LARGE, communities=5),
    )

    def middle_less_ends(grid: Means, **chosen: Any) -> float:
        return grid.mean("nmi", temperature=_MIDDLE, **chosen) - grid.mean(
            "nmi", temperature=[0, 0.9], **chosen
        )

    many: dict[str, Any] = {"n": _LARGE, "communities": [15, 20]}
    statistic = "T=0.3 and 0.6, less T=0 and 0.9"
    judge(
        "N ≥ 500, C=5: middle T is best",
        "better",
        statistic,
        POSITIVE,
        lambda g, _: middle_less_ends(g, n=_LARGE, communities=5),
    )
    judge(
        "N ≥ 500, C ≥ 15, m=5: middle T is best",
        "better",
        statistic,
        POSITIVE,
        lambda g, _: middle_less_ends(g, m=5, **many),
    )
    judge.trend(
        "N ≥ 500, C ≥ 15, middle T: low m is best", "nmi", "m", False, temperature=_MIDDLE, **many
    )
    large: dict[str, Any] = {"n": 1000, "communities": 20, "mixture": "gaussian"}
    judge.trend("N=1000, C=20, T=0: NMI falls with m", "nmi", "m", False, temperature=0, **large)
    judge(
        "N=1000, C=20, T=0.9: m hardly matters",
        "almost constant",
        "change from m=5 to 20",
        near(0, 0.06),
        lambda g, _: g.rise("nmi", "m", temperature=0.9, **large),
    )
    judge(
        "The three mixtures show the same patterns",
        "consistent",
        "least correlation of two heatmaps",
        at_least(0.8),
        lambda g, _: np.corrcoef(g.cells("nmi").reshape(3, -1)).min(),
    )
    judge.where = "Fig. 5"
    for axis, symbol, rises in (
        ("communities", "C", True),
        ("n", "N", False),
        (T, "T", True),
        ("m", "m", True),
    ):
        judge.trend(f"Mixing {'rises' if rises else 'falls'} with {symbol}", "mixing", axis, rises)
    _more_so(
        judge,
        "Its rise with m is stronger at high C",
        "mixing",
        "m",
        {"communities": 20},
        {"communities": 5},
    )


def _local_structure(judge: Judge) -> None:
    judge.where = "Fig. 6"
    judge.trend("Clustering falls with T", "clustering", T, False)
    judge(
        "It falls almost linearly",
        "linear",
        "R² in PSO",
        at_least(0.9),
        lambda _, pso: pso.straightness("clustering", T),
    )
    judge.trend("Clustering rises with m", "clustering", "m", True)
    _more_so(judge, "More so in small networks", "clustering", "m", {"n": 100}, {"n": 1000})
    judge.trend(
        "N ≥ 500, T=0.3: it rises with C, towards PSO's",
        "clustering",
        "communities",
        True,
        n=_LARGE,
        temperature=0.3,
    )
    _minor_effect(judge, "clustering", "clustering", 1)
    judge.where = "Fig. 7"
    judge.trend("Path length falls with T", "path_length", T, False)
    _more_so(
        judge,
        "More so in sparse networks",
        "path_length",
        T,
        {"n": 1000, "m": 5},
        {"n": 100, "m": 20},
    )
    judge.trend("Path length falls with m", "path_length", "m", False)
    _minor_effect(judge, "path_length", "path length", 3)
    judge.where = "Fig. 8"
    judge(
        "No setting is strongly assortative",
        "none",
        "largest mean",
        at_most(0.2),
        lambda g, _: g.cells("assortativity").max(),
    )
    judge(
        "Small, cold networks are disassortative",
        "negative",
        "mean at N=100, T=0",
        NEGATIVE,
        lambda g, _: g.mean("assortativity", n=100, temperature=0),
    )
    judge.trend("Assortativity rises with T", "assortativity", T, True)
    judge.trend("N=100, T=0: it falls with m", "assortativity", "m", False, n=100, temperature=0)
    _minor_effect(judge, "assortativity", "assortativity", 0.6)
    judge.where = "Fig. 9"
    judge(
        "LCP-correlation is high in every nPSO setting",
        "≥ 0.7",
        "least mean",
        at_least(0.7),
        lambda g, _: g.cells("lcp_correlation").min(),
    )
    judge.trend("It falls with T", "lcp_correlation", T, False)
    _more_so(
        judge,
        "More so at low m and high N",
        "lcp_correlation",
        T,
        {"n": 1000, "m": 5},
        {"n": 100, "m": 20},
    )
    _minor_effect(judge, "lcp_correlation", "LCP-correlation", 0.5)


def _global_structure(judge: Judge) -> None:
    judge.where, consistency = "Fig. 10", "structural_consistency"
    judge.trend("Structural consistency falls with T", consistency, T, False)
    _more_so(judge, "Most of all from T=0 to 0.3", consistency, T, {T: [0, 0.3]}, {T: _MIDDLE})
    judge.trend("At T=0 it rises with m", consistency, "m", True, temperature=0)
    judge.trend("It falls with N", consistency, "n", False)
    _minor_effect(judge, consistency, "structural consistency", 1)
    judge.where, exponent = "Supp. fig. 9", "powerlaw_exponent"
    judge(
        "All fitted exponents are very close to 3",
        "3",
        "share of settings within 0.5",
        at_least(0.95),
        lambda g, _: np.mean(abs(g.cells(exponent) - 3) <= 0.5),
        _DENSE,
    )
    judge("The same, at N=1000", "3", "mean", near(3, 0.5), lambda g, _: g.mean(exponent, n=1000))
    judge(
        "Communities do not bias the exponent",
        "no bias",
        "nPSO less PSO",
        near(0, 0.2),
        lambda g, pso: g.mean(exponent) - pso.mean(exponent),
    )
    judge.where = "Supp. fig. 10"
    judge(
        "Mixing and modularity are anticorrelated",
        "−0.91",
        "Pearson's r",
        near(-0.91, 0.05),
        lambda g, _: np.corrcoef(g.cells("mixing").ravel(), g.cells("modularity").ravel())[0, 1],
    )
    judge(
        "PSO's modularity is lower",
        "lower",
        "PSO less nPSO",
        NEGATIVE,
        lambda g, pso: pso.mean("modularity") - g.mean("modularity"),
    )
    sparse = {"n": 1000, "m": 5, T: 0}
    judge(
        "Except at N=1000, m=5, T=0",
        "not lower",
        "PSO less nPSO",
        at_least(-0.05),
        lambda g, pso: pso.mean("modularity", **sparse) - g.mean("modularity", **sparse),
    )
    judge.where = "Supp. fig. 11"

    def lead_of_the_closest(grid: Means, _: Means) -> float:
        distances = abs(grid.cells("omega").mean(axis=(0, 1)))
        return float(distances.min() - distances[0, 2:, 0].min())

    judge(
        "ω is closest to 0 at N=100, m ≥ 15, T=0",
        "closest",
        "least |ω| anywhere minus that there",
        at_least(-0.01),
        lead_of_the_closest,
        _CROSSING,
    )
    judge.trend("ω rises with T", "omega", T, True)
    judge.trend("At T=0, ω rises with m", "omega", "m", True, temperature=0)
    _minor_effect(judge, "omega", "ω", 2)


def about_heatmaps(npso: Means, pso: Means) -> list[Claim]:
    """The axes are mixture, communities, n, m and temperature; PSO lacks the first two."""
    judge = Judge((npso, pso))
    _detectability(judge)
    _local_structure(judge)
    _global_structure(judge)
    return judge.claims


def about_rich_clubs(rows: pl.DataFrame, axes: list[str]) -> list[Claim]:
    """The paper does not say how it combined a setting's p-values, so both ways are judged."""

    def elsewhere(grid: Means) -> float:
        failing = grid.cells("rich_club_p") > 0.05
        failing[:, :, 0, 0, 2:] = False
        return float(failing.mean())

    claims = []
    for summary, grid, why in (
        ("mean", Means.of(rows, axes, ["rich_club_p"]), _TINY_CLUBS),
        ("median", Means.of_medians(rows, axes, "rich_club_p"), _FEW_NETWORKS),
    ):
        judge = Judge((grid,), "Supp. fig. 12")
        judge(
            f"Almost all settings have a rich club ({summary} p)",
            "p ≤ 0.05",
            "share of settings",
            at_least(0.9),
            lambda g: np.mean(g.cells("rich_club_p") <= 0.05),
            why,
        )
        judge(
            f"The exceptions are at N=100, m=5 and high T ({summary} p)",
            "only there",
            "share of settings that fail elsewhere",
            at_most(0.02),
            elsewhere,
            "As above.",
        )
        claims += judge.claims
    return claims
