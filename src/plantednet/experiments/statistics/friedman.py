"""Mean ranks over the settings, with Friedman's test and Nemenyi's critical difference."""

import functools
import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import chdtrc

from plantednet.experiments.results import Benchmark, Results
from plantednet.experiments.statistics.contest import Contest
from plantednet.experiments.statistics.means import DIGITS, LEVEL
from plantednet.experiments.statistics.pairwise import shown_p
from plantednet.experiments.statistics.selection import IS_EVEN


@dataclass(frozen=True)
class MeanRanks:
    ranks: dict[str, float]
    """By marked name, best first. The best rank is 1."""
    settings: int
    statistic: float
    p: float
    critical_difference: float
    even_replicates_only: bool

    @property
    def cliques(self) -> list[list[str]]:
        """The largest runs of methods that are not told apart: all, unless Friedman's rejects."""
        names, ranks = list(self.ranks), np.array(list(self.ranks.values()))
        if self.p > LEVEL:
            return [names]
        ends = np.searchsorted(ranks, ranks + self.critical_difference)
        is_new = np.diff(ends, prepend=0) > 0
        return [names[i:end] for i, end in enumerate(ends) if is_new[i] and end - i > 1]

    @property
    def text(self) -> str:
        half = " on the even replicates" * self.even_replicates_only
        p = shown_p(self.p) if self.p < 0.001 else f"= {self.p:.3f}"
        verdict = (
            "no difference is shown"
            if self.p > LEVEL
            else f"mean ranks that are at least {self.critical_difference:.2f} apart differ at 5% "
            "(Nemenyi's critical difference)"
        )
        return (
            f"With the methods ranked by their means{half} in each of {self.settings} settings, "
            f"Friedman's test gives χ²({len(self.ranks) - 1}) = {self.statistic:.2f} and p {p}, "
            f"so {verdict}."
        )


@functools.cache
def _studentized_range(methods: int) -> float:
    from scipy.stats import studentized_range  # Slow to import, and only needed here.

    return float(studentized_range.ppf(1 - LEVEL, methods, math.inf))


def mean_ranks(
    results: Results, score: str | None = None, benchmark: Benchmark | None = None
) -> MeanRanks | None:
    """None with fewer than three ranked methods or two settings."""
    contest = Contest(results, score, benchmark)
    k, settings = len(contest.values), contest.networks["setting"].n_unique()
    if k < 3 or settings < 2:
        return None
    rows = pl.concat(contest.rows[name] for name in contest.values)
    if contest.cross_fitted:  # Halves that choose for each other make the settings dependent.
        rows = rows.filter(IS_EVEN)
    mean = (contest.sign * pl.col(contest.score).mean()).round(DIGITS).alias("mean")
    ranked = rows.group_by("method", "setting", maintain_order=True).agg(mean)
    ranked = ranked.select("method", "setting", rank=pl.col("mean").rank().over("setting"))
    settings, middle = ranked["setting"].n_unique(), (k + 1) / 2
    means = ranked.group_by("method", maintain_order=True).agg(pl.col("rank").mean())
    between = settings**2 * ((means["rank"].to_numpy() - middle) ** 2).sum()
    spread = ((ranked["rank"].to_numpy() - middle) ** 2).sum()  # Ties shrink it.
    statistic = float((k - 1) * between / spread) if spread else 0.0
    return MeanRanks(
        {results.marked(m): rank for m, rank in means.sort("rank", maintain_order=True).rows()},
        settings,
        statistic,
        float(chdtrc(k - 1, statistic)),
        _studentized_range(k) * math.sqrt(k * (k + 1) / (12 * settings)),
        bool(contest.cross_fitted),
    )
