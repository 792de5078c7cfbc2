"""Who takes part in a ranking, with each one's score on each network."""

import itertools
from dataclasses import dataclass

import numpy as np
import polars as pl

from plantednet.experiments.results import Benchmark, Results
from plantednet.experiments.statistics.means import CROSS_FITTED, DIGITS, LEVEL, Estimate, Strata
from plantednet.experiments.statistics.selection import NETWORK, NO_CHOICE, contest_rows
from plantednet.runtime.arrays import Array


@dataclass(frozen=True)
class Comparison:
    better: str
    worse: str
    difference: Estimate
    p_holm: float

    @property
    def is_tie(self) -> bool:
        return self.p_holm > LEVEL


def holm(p: Array) -> Array:
    """Holm's step-down adjustment of p-values."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


class Contest:
    """A method is ranked only if it has a score on every network, so no gap can help it."""

    def __init__(
        self, results: Results, score: str | None = None, benchmark: Benchmark | None = None
    ) -> None:
        self.score = score or results.rank_by
        rows = contest_rows(results, self.score, benchmark) if results.methods else None
        self.networks = (results.table.clear() if rows is None else rows).select(NETWORK)
        self.networks = self.networks.unique(maintain_order=True)
        parts = {} if rows is None else rows.partition_by("method", as_dict=True)
        self.rows: dict[str, pl.DataFrame] = {
            name: parts[name,] for name in results.methods if (name,) in parts
        }
        self._takes_partitions = results.score(self.score).takes == "partitions"
        self.unranked = {name: why for name in self.rows if (why := self._gap(name))}
        values = {
            k: v[self.score].to_numpy() for k, v in self.rows.items() if k not in self.unranked
        }
        self.sign = -1 if results.score(self.score).higher_is_better else 1
        """A mean times this sorts the best first."""
        order = sorted(values, key=lambda name: round(self.sign * values[name].mean(), DIGITS))
        self.values: dict[str, Array] = {name: values[name] for name in order}
        self.cross_fitted = {name for name in order if self.rows[name][CROSS_FITTED].any()}

    def _gap(self, method: str) -> str:
        own, networks = self.rows[method], len(self.networks)
        if own["status"].has_nulls():
            return NO_CHOICE
        if missing := networks - own[self.score].count():
            cause = ", where a node is in several communities" * self._takes_partitions
            return f"it has no {self.score} on {missing} of {networks} networks{cause}"
        return ""

    def comparisons(self) -> list[Comparison]:
        """Every pair of ranked methods, tested on their differences on each network."""
        strata = Strata(self.networks["setting"].to_numpy())
        pairs = list(itertools.combinations(self.values, 2))
        differences = [
            strata.estimate(self.values[a] - self.values[b], bool({a, b} & self.cross_fitted))
            for a, b in pairs
        ]
        adjusted = holm(np.array([difference.p for difference in differences]))
        return [
            Comparison(*pair, difference, float(p))
            for pair, difference, p in zip(pairs, differences, adjusted, strict=True)
        ]
