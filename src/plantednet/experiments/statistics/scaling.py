"""How time and memory grow with the size of the network."""

import math

import numpy as np
import polars as pl

from plantednet.experiments.results import Benchmark, Results
from plantednet.experiments.statistics.means import Estimate
from plantednet.experiments.statistics.selection import variants


def slopes(results: Results, column: str, benchmark: Benchmark) -> dict[str, tuple[float, float]]:
    """The least-squares slope of log `column` on log nodes, and half its 95% interval.

    Only finished runs with a positive value count, and a variant needs them at two sizes.
    """
    size = "nodes" if "nodes" in results.table.columns else "n"
    if not {size, column} <= set(results.table.columns):
        return {}
    is_usable = (pl.col("status") == "ok") & (pl.col(column) > 0) & (pl.col(size) > 0)
    rows, found = results.rows_of(benchmark).filter(is_usable), {}
    for method in results.methods:
        for label, is_own in variants(results, method).items():
            own = rows.filter(is_own)
            if own[size].n_unique() > 1:
                x, y = (np.log(own[name].cast(pl.Float64).to_numpy()) for name in (size, column))
                x, y, freedom = x - x.mean(), y - y.mean(), len(own) - 2
                slope = float(x @ y / (x @ x))
                variance = ((y - slope * x) ** 2).sum() / freedom if freedom else math.nan
                found[label] = slope, Estimate(slope, math.sqrt(variance / (x @ x)), freedom).margin
    return found
