"""What Orman and Labatut (2010) claim. The mean degree is 30 unless a claim says otherwise."""

import itertools
from typing import Any

import numpy as np

from plantednet.reproduce.claims import (
    NEGATIVE,
    POSITIVE,
    Claim,
    Judge,
    Means,
    Range,
    at_least,
    at_most,
    near,
)
from plantednet.runtime.arrays import Array

_SHORT = {"fast_greedy": "FG", "label_propagation": "LP", "louvain": "LV", "walktrap": "WT"}
_ONE_WAY = "The one-way figure is positive, so the paper's is probably an artefact of measurement."
_SIZES = (
    "The paper does not give its range of sizes. EV's curves are near the paper's with CM's range."
)
_ALIKE = "With the default sizes BA and EV give much the same networks."
_SMALLER = (
    "Our largest communities follow the largest degree, and have a few hundred nodes at most."
)
_SENSITIVE = ["label_propagation", "louvain", "walktrap"]
_CORRELATIONS = {"assortativity": "Newman's", "one_way_correlation": "one-way"}


def _curves(grid: Means, column: str, **chosen: Any) -> Array:
    """A row for each base, along μ."""
    return np.array(
        [
            grid.along(column, "mixing", base=base, **{"degree": 30} | chosen)
            for base in grid.levels["base"]
        ]
    )


def _value(
    judge: Judge, text: str, paper: str, accepted: Range, column: str, why: str = "", **chosen: Any
) -> None:
    judge(text, paper, "mean", accepted, lambda grid: grid.mean(column, degree=30, **chosen), why)


def about_networks(measures: Means) -> list[Claim]:
    judge = Judge((measures,), "Section III.A")
    judge(
        "BA's and EV's largest degree is of CM's order",
        "same order",
        "ratio",
        at_most(10),
        lambda g: g.mean("largest_degree", base=["BA", "EV"]) / g.mean("largest_degree", base="CM"),
    )
    _value(
        judge,
        "The mixing limit (largest community about 700)",
        "0.86",
        near(0.86, 0.03),
        "mixing_limit",
        _SMALLER,
    )

    def likeness(grid: Means) -> float:
        columns = ["path_length", "transitivity", "one_way_correlation"]
        return float(
            min(
                np.corrcoef([grid.cells(c, degree=k).ravel() for k in (15, 30)])[0, 1]
                for c in columns
            )
        )

    judge(
        "Mean degrees 15 and 30 give similar curves",
        "very similar",
        "least correlation",
        at_least(0.8),
        likeness,
    )
    judge.where = "Fig. 1a"
    judge(
        "The least average distance",
        "about 2.5",
        "least mean",
        near(2.5, 0.3),
        lambda g: _curves(g, "path_length").min(),
    )
    judge(
        "The largest average distance",
        "about 4",
        "largest mean",
        near(4, 0.3),
        lambda g: _curves(g, "path_length").max(),
    )
    judge(
        "It is similar for the three bases",
        "similar",
        "mean range over bases",
        at_most(0.3),
        lambda g: np.ptp(_curves(g, "path_length"), axis=0).mean(),
    )
    judge(
        "It is stable for μ > 0.3",
        "stable",
        "largest range over μ",
        at_most(0.3),
        lambda g: np.ptp(_curves(g, "path_length", mixing=lambda mu: mu > 0.3), axis=1).max(),
    )
    _transitivity(judge)
    _correlations(judge)
    return judge.claims


def _transitivity(judge: Judge) -> None:
    judge.where, column = "Fig. 1c", "transitivity"
    for base, value in ("CM", 0.6), ("BA", 0.25), ("EV", 0.45):
        _value(
            judge,
            f"{base}'s transitivity at μ=0.05",
            f"about {value}",
            near(value, 0.05),
            column,
            _SIZES * (base == "EV"),
            base=base,
            mixing=0.05,
        )
    judge(
        "All are near 0 at μ=0.95",
        "about 0",
        "largest mean",
        at_most(0.05),
        lambda g: _curves(g, column)[:, -1].max(),
    )
    judge(
        "EV's is above CM's for μ > 0.3",
        "higher",
        "EV less CM",
        POSITIVE,
        lambda g: g.rise(column, "base", degree=30, mixing=lambda mu: mu > 0.3),
        _SIZES,
    )
    judge(
        "The fall is not linear",
        "convex",
        "middle minus the mean of the ends",
        NEGATIVE,
        lambda g: (
            g.mean(column, degree=30, mixing=0.5) - g.mean(column, degree=30, mixing=[0.05, 0.95])
        ),
    )
    judge(
        "CM is the most sensitive to μ",
        "largest range",
        "CM's range minus the next",
        POSITIVE,
        lambda g: np.ptp(_curves(g, column)[0]) - np.ptp(_curves(g, column)[1:], axis=1).max(),
    )


def _correlations(judge: Judge) -> None:
    judge.where = "Fig. 1b"
    _value(
        judge,
        "CM's degree correlation at μ=0.05",
        "0.25",
        near(0.25, 0.1),
        "assortativity",
        base="CM",
        mixing=0.05,
    )
    _value(
        judge,
        "It is about 0 for μ > 0.4",
        "about 0",
        near(0, 0.05),
        "assortativity",
        base="CM",
        mixing=lambda mu: mu > 0.4,
    )
    for column, kind in _CORRELATIONS.items():
        why = _ONE_WAY if column == "assortativity" else _SIZES
        for base, mixing, paper, accepted in [
            ("BA", 0.05, "0.25", near(0.25, 0.1)),
            ("BA", 0.95, "0.35", near(0.35, 0.1)),
            ("EV", 0.05, "over 0.5", at_least(0.5)),
            ("EV", 0.95, "0.25", near(0.25, 0.1)),
        ]:
            _value(
                judge,
                f"{base} at μ={mixing} ({kind})",
                paper,
                accepted,
                column,
                why,
                base=base,
                mixing=mixing,
            )
        for base, rises in ("BA", True), ("EV", False):
            text = f"{base}'s {'rises' if rises else 'falls'} with μ ({kind})"
            judge.trend(text, column, "mixing", rises, why, base=base, degree=30)


def _drop_off(grid: Means, **chosen: Any) -> float:
    """The μ at which NMI first falls to 80% of its value at μ=0.05."""
    curve, mixings = grid.along("nmi", "mixing", degree=30, **chosen), grid.levels["mixing"]
    after = int(np.argmax(curve < 0.8 * curve[0]))
    return float(
        np.interp(0.8 * curve[0], curve[[after, after - 1]], [mixings[after], mixings[after - 1]])
    )


def _above(
    judge: Judge,
    text: str,
    better: dict[str, Any],
    worse: dict[str, Any],
    why: str = "",
    **both: Any,
) -> None:
    def lead(grid: Means) -> float:
        return grid.mean("nmi", **{"degree": 30} | both | better) - grid.mean(
            "nmi", **{"degree": 30} | both | worse
        )

    judge(text, "higher", "difference of mean NMI", POSITIVE, lead, why)


def about_methods(scores: Means) -> list[Claim]:
    judge = Judge((scores,), "Fig. 2")
    fg, lp, lv, wt = _SHORT
    _above(judge, "Mean degree 30 is easier than 15", {"degree": 30}, {"degree": 15})
    judge.trend("NMI falls with μ", "nmi", "mixing", False, degree=30)
    judge(
        "All methods succeed at μ=0.05",
        "success",
        "least mean NMI",
        at_least(0.9),
        lambda g: g.along("nmi", "method", degree=30, mixing=0.05).min(),
    )
    judge(
        "All do badly for μ > 0.86",
        "bad",
        "largest mean NMI",
        at_most(0.4),
        lambda g: g.along("nmi", "method", degree=30, mixing=lambda mu: mu > 0.86).max(),
    )
    judge(
        "FG falls almost linearly",
        "linear",
        "R²",
        at_least(0.9),
        lambda g: g.straightness("nmi", "mixing", method=fg, degree=30),
    )
    statistic = "μ where NMI is down to 80%"
    for method, base, value in (
        (lv, None, 0.7),
        (wt, None, 0.7),
        (lp, None, 0.5),
        (lp, "CM", 0.7),
        (lp, "BA", 0.5),
        (lp, "EV", 0.4),
    ):
        text = f"{_SHORT[method]}'s drop-off" + (f" with {base}" if base else "")
        judge(
            text,
            f"about {value}",
            statistic,
            near(value, 0.1),
            lambda g, m=method, b=base: _drop_off(g, method=m, base=b),
        )
    _above(
        judge,
        "Before it, WT stays maximal while LV declines",
        {"method": wt},
        {"method": lv},
        mixing=lambda mu: 0.3 < mu < 0.6,
    )
    _above(judge, "WT is above LV near μ=1", {"method": wt}, {"method": lv}, mixing=0.95)
    for worse, better in itertools.pairwise(_SHORT):
        _above(
            judge,
            f"Overall, {_SHORT[worse]} < {_SHORT[better]}",
            {"method": better},
            {"method": worse},
        )

    def sensitivity(grid: Means, **chosen: Any) -> float:
        return float(np.ptp(grid.along("nmi", "base", degree=30, **chosen)))

    judge(
        "FG is insensitive to the base",
        "insensitive",
        "range of mean NMI",
        at_most(0.05),
        lambda g: sensitivity(g, method=fg),
    )
    judge(
        "So are LV and WT before the drop-off",
        "insensitive",
        "range of mean NMI, μ ≤ 0.5",
        at_most(0.05),
        lambda g: sensitivity(g, method=[lv, wt], mixing=lambda mu: mu <= 0.5),
    )
    _above(judge, "LP does far better with CM", {"base": "CM"}, {"base": ["BA", "EV"]}, method=lp)
    for base in "CM", "EV":
        _above(
            judge,
            f"After it, LV and WT do better with {base} than BA",
            {"base": base},
            {"base": "BA"},
            _ALIKE,
            method=[lv, wt],
            mixing=lambda mu: mu > 0.6,
        )
    _above(
        judge,
        "WT does better with CM than EV at μ=0.55 to 0.75",
        {"base": "CM"},
        {"base": "EV"},
        method=wt,
        mixing=lambda mu: 0.55 <= mu <= 0.75,
    )
    _above(
        judge, "CM is the easiest base: above EV", {"base": "CM"}, {"base": "EV"}, method=_SENSITIVE
    )
    _above(
        judge,
        "BA is the hardest base: below EV",
        {"base": "EV"},
        {"base": "BA"},
        _ALIKE,
        method=_SENSITIVE,
    )
    errors = Means(scores.levels, scores.errors, scores.errors).along("nmi", "method")
    ratio = errors[0] / errors[1:].max()
    judge.claims.append(
        Claim(
            "Fig. 2",
            "LP varies the most",
            "high variance",
            "its mean sd over the next",
            ratio,
            np.nan,
            *at_least(1),
        )
    )
    return judge.claims
