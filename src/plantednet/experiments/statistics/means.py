"""A mean over networks, with an interval and a test that are stratified by setting."""

import math
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import stdtr, stdtrit

from plantednet.runtime.arrays import Array

LEVEL = 0.05
DIGITS = 12
"""Means that agree to this many decimals are equal, whatever the order of their sums."""
CROSS_FITTED = "cross_fitted"
"""The column that marks a row whose point of a sweep was chosen on other replicates."""


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float
    """The standard error. A single network gives NaN."""
    freedom: float

    @property
    def margin(self) -> float:
        """Half the 95% interval."""
        return float(self.error * stdtrit(self.freedom, 1 - LEVEL / 2))

    @property
    def p(self) -> float:
        """Two-sided, against a mean of 0."""
        if math.isnan(self.error) or abs(self.mean) < 10**-DIGITS:
            return 1.0
        return float(2 * stdtr(self.freedom, -abs(self.mean) / self.error)) if self.error else 0.0


class Strata:
    """The groups of networks within which a spread is noise. Settings are chosen, not sampled.

    A setting with one replicate shows no spread. Such settings form one stratum, and a lone one
    joins the largest setting. Differences between settings then count as noise too.
    """

    def __init__(self, settings: Array) -> None:
        _, stratum, sizes = np.unique(settings, return_inverse=True, return_counts=True)
        self.has_replicates = bool((sizes > 1).any())
        if len(single := np.flatnonzero(sizes == 1)):
            stratum[sizes[stratum] == 1] = single[0] if len(single) > 1 else sizes.argmax()
        _, self._stratum, self._sizes = np.unique(stratum, return_inverse=True, return_counts=True)

    def estimate(self, values: Array, cross_fitted: bool = False) -> Estimate:
        """The plain mean, with Satterthwaite's degrees of freedom."""
        mean, sizes = float(values.mean()), self._sizes
        if len(values) == 1:
            return Estimate(mean, math.nan, 1.0)
        residuals = values - (np.bincount(self._stratum, values) / sizes)[self._stratum]
        parts = np.bincount(self._stratum, residuals**2) * sizes / (sizes - 1)
        variance = parts.sum() / len(values) ** 2
        if variance < 1e-30:
            return Estimate(mean, 0.0, 1.0)
        freedom = parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()
        # Two halves that choose for each other are correlated, which at most doubles the variance.
        return Estimate(mean, math.sqrt(variance * (2 if cross_fitted else 1)), float(freedom))


def mean_and_margin(rows: pl.DataFrame, column: str) -> tuple[float, float]:
    """The mean of the values that are there, and half its 95% interval. NaN stands for none."""
    values = rows[column].cast(pl.Float64).to_numpy()
    known = ~np.isnan(values)
    if not known.any():
        return math.nan, math.nan
    strata = Strata(rows["setting"].to_numpy()[known])
    cross_fitted = CROSS_FITTED in rows.columns and rows[CROSS_FITTED].any()
    estimate = strata.estimate(values[known], cross_fitted)
    return estimate.mean, estimate.margin if strata.has_replicates else math.nan


def shown(value: float | None, form: str = ".3f") -> str:
    return "–" if value is None or math.isnan(value) else format(value, form)


def with_margin(mean: float | None, margin: float | None, form: str = ".3f") -> str:
    has_interval = margin is not None and not math.isnan(margin)
    return shown(mean, form) + (f" ± {margin:{form}}" if has_interval else "")
