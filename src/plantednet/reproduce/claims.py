"""A paper's claim as a statistic, a range that it must lie in, and a verdict."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from plantednet.runtime.arrays import Array
from plantednet.runtime.seeds import stream

METHOD = (
    "Each claim is a statistic of the settings' means and a range, which is our reading of the "
    "paper's words. The ± is 1.96 standard deviations of the statistic when each mean is redrawn "
    "with its standard error; it is absent with one replicate. A claim agrees if that interval is "
    "inside the range, does not reproduce if it is outside, and is otherwise undecided. A "
    "median's standard error is found by the bootstrap."
)
_REDRAWS = 100
_RESAMPLES = 1000


def _replicates(
    rows: pl.DataFrame, axes: list[str], columns: list[str]
) -> tuple[dict[str, list[Any]], Array]:
    """Each axis's levels, and the values by those axes, replicate and column."""
    levels = {axis: rows[axis].unique(maintain_order=True).to_list() for axis in axes}
    groups = rows.partition_by(axes, as_dict=True)
    cells = [groups[key].select(columns).to_numpy() for key in itertools.product(*levels.values())]
    return levels, np.array(cells, float).reshape(*map(len, levels.values()), -1, len(columns))


@dataclass(frozen=True)
class Means:
    """Means over the replicates, and their standard errors, on a full grid of settings."""

    levels: dict[str, list[Any]]
    values: dict[str, Array]
    errors: dict[str, Array]

    @classmethod
    def of(cls, rows: pl.DataFrame, axes: list[str], columns: list[str]) -> "Means":
        levels, data = _replicates(rows, axes, columns)
        count = data.shape[-2]
        errors = (
            data.std(axis=-2, ddof=1) / math.sqrt(count) if count > 1 else data[..., 0, :] * np.nan
        )
        by_column = (
            dict(zip(columns, np.moveaxis(x, -1, 0), strict=True))
            for x in (data.mean(axis=-2), errors)
        )
        return cls(levels, *by_column)

    @classmethod
    def of_medians(cls, rows: pl.DataFrame, axes: list[str], column: str) -> "Means":
        """Medians in place of the means, with standard errors by the bootstrap."""
        levels, data = _replicates(rows, axes, [column])
        values, count = data[..., 0], data.shape[-2]
        resamples = stream(0, "medians").integers(count, size=(_RESAMPLES, count))
        errors = np.median(values[..., resamples], axis=-1).std(axis=-1)
        return cls(
            levels,
            {column: np.median(values, axis=-1)},
            {column: errors if count > 1 else errors * np.nan},
        )

    def __or__(self, other: "Means") -> "Means":
        assert self.levels == other.levels
        return Means(self.levels, self.values | other.values, self.errors | other.errors)

    def redrawn(self, rng: np.random.Generator) -> "Means":
        return replace(
            self,
            values={
                k: v + self.errors[k] * rng.normal(size=v.shape) for k, v in self.values.items()
            },
        )

    def cells(self, column: str, **chosen: Any) -> Array:
        """An axis is chosen by a level, a list of levels, or a test of a level."""
        values = self.values[column]
        for position, (axis, levels) in enumerate(self.levels.items()):
            if (wanted := chosen.get(axis)) is not None:
                test = wanted if callable(wanted) else np.atleast_1d(wanted).tolist().__contains__
                values = values.compress(list(map(test, levels)), position)
        return values

    def mean(self, column: str, **chosen: Any) -> float:
        return float(self.cells(column, **chosen).mean())

    def along(self, column: str, axis: str, **chosen: Any) -> Array:
        values = np.moveaxis(self.cells(column, **chosen), list(self.levels).index(axis), 0)
        return np.asarray(values.reshape(len(values), -1).mean(axis=1))

    def rise(self, column: str, axis: str, **chosen: Any) -> float:
        """From the axis's first level to its last."""
        return float(np.diff(self.along(column, axis, **chosen)[[0, -1]])[0])

    def straightness(self, column: str, axis: str, **chosen: Any) -> float:
        """R² of a line."""
        return float(np.corrcoef(self.levels[axis], self.along(column, axis, **chosen))[0, 1] ** 2)


@dataclass(frozen=True)
class Claim:
    where: str
    text: str
    paper: str
    statistic: str
    value: float
    margin: float
    low: float
    high: float
    why: str = ""
    """What is known, if it does not agree."""

    @property
    def verdict(self) -> str:
        margin = 0 if math.isnan(self.margin) else self.margin
        if self.low <= self.value - margin and self.value + margin <= self.high:
            return "agrees"
        if self.value + margin < self.low or self.value - margin > self.high:
            return "does not reproduce"
        return "undecided"

    def as_row(self) -> dict[str, str]:
        accepted = f"{self.low:.3g} to {self.high:.3g}"
        if math.isinf(self.low) or math.isinf(self.high):
            accepted = f"≤ {self.high:.3g}" if math.isinf(self.low) else f"≥ {self.low:.3g}"
        margin = "" if math.isnan(self.margin) else f" ± {self.margin:.2g}"
        return {
            "where": self.where,
            "claim": self.text,
            "paper": self.paper,
            "statistic": f"{self.statistic}: {accepted}",
            "ours": f"{self.value:.3g}{margin}",
            "verdict": self.verdict
            + (f". {self.why}" if self.why and self.verdict != "agrees" else ""),
        }


Range = tuple[float, float]
POSITIVE: Range = (0, math.inf)
NEGATIVE: Range = (-math.inf, 0)


def near(value: float, tolerance: float) -> Range:
    return value - tolerance, value + tolerance


def at_most(value: float) -> Range:
    return -math.inf, value


def at_least(value: float) -> Range:
    return value, math.inf


@dataclass
class Judge:
    """Collects claims about some grids. A statistic is a function of those grids."""

    grids: tuple[Means, ...]
    where: str = ""
    claims: list[Claim] = field(default_factory=list)

    def __post_init__(self) -> None:
        rng = stream(0, "claims")
        self._redrawn = [[grid.redrawn(rng) for grid in self.grids] for _ in range(_REDRAWS)]

    def __call__(
        self,
        text: str,
        paper: str,
        statistic: str,
        accepted: Range,
        compute: Callable[..., Any],
        why: str = "",
    ) -> None:
        with np.errstate(invalid="ignore"):
            margin = 1.96 * float(np.std([compute(*grids) for grids in self._redrawn]))
        value = float(compute(*self.grids))
        if margin == 0 and any(np.isnan(e).any() for g in self.grids for e in g.errors.values()):
            margin = math.nan  # A share hides that a single replicate has no errors to redraw with.
        self.claims.append(Claim(self.where, text, paper, statistic, value, margin, *accepted, why))

    def trend(
        self, text: str, column: str, axis: str, rises: bool, why: str = "", **chosen: Any
    ) -> None:
        first, *_, last = self.grids[0].levels[axis]
        self(
            text,
            "rises" if rises else "falls",
            f"change from {axis}={first:g} to {last:g}",
            POSITIVE if rises else NEGATIVE,
            lambda grid, *_: grid.rise(column, axis, **chosen),
            why,
        )
