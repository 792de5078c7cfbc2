"""Which method is best, and which differences are within noise."""

import itertools
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import stdtr, stdtrit

from plantednet.experiments.results import Results
from plantednet.runtime.arrays import Array

LEVEL = 0.05


@dataclass(frozen=True)
class Standing:
    method: str
    means: dict[str, float]
    margin: float
    """Half the 95% interval of the ranking score's mean; NaN with a single replicate."""
    tied_with: list[str]
    seconds: float
    """The median."""
    groups: float
    failed: int
    ignored: str


def counted(name: str) -> pl.Expr:
    """A failed row scores 0, so that failing on the hard networks cannot raise a mean."""
    return pl.when(pl.col("status") == "ok").then(pl.col(name)).otherwise(0.0).alias(name)


def _standard_error(values: Array) -> tuple[float, float]:
    """Of the mean of a (settings, replicates) array, with Satterthwaite's degrees of freedom.

    The settings are chosen, not sampled, so only the spread among replicates is noise.
    """
    settings, replicates = values.shape
    if replicates == 1:
        return float("nan"), 1.0
    variances = values.var(axis=1, ddof=1) / replicates
    if variances.sum() < 1e-30:
        return 0.0, 1.0
    freedom = (replicates - 1) * variances.sum() ** 2 / (variances**2).sum()
    return float(np.sqrt(variances.sum()) / settings), float(freedom)


def margin(values: Array) -> float:
    """Half the 95% interval of the mean of a (settings, replicates) array."""
    error, freedom = _standard_error(values)
    return float(error * stdtrit(freedom, 1 - LEVEL / 2))


def paired_p(differences: Array) -> float:
    if differences.shape[1] == 1:  # With no replicates, the settings are the only sample.
        differences = differences.T
    error, freedom = _standard_error(differences)
    mean = abs(differences.mean())
    if np.isnan(error) or mean < 1e-12:
        return 1.0
    return float(2 * stdtr(freedom, -mean / error)) if error else 0.0


def describe_test(results: Results) -> str:
    """Exactly what `margin` and `paired_p` compute for these results."""
    if results.replicates == 1:
        return (
            "With one replicate there are no intervals. Two methods are within noise if a "
            "two-sided paired t-test over the settings, with Holm's correction over all pairs of "
            "methods, cannot tell them apart at 5%."
        )
    return (
        "The 95% intervals and the tests are stratified by setting: the settings count as fixed, "
        "and only the spread among a setting's replicates as noise. For two methods, take their "
        "difference on each network. With S settings of R replicates, and v the sample variance of "
        "the differences within a setting, the mean difference has the standard error √(Σv/R)/S, "
        "with Satterthwaite's (R − 1)(Σv)²/Σv² degrees of freedom. The methods are within noise if "
        "this two-sided t-test, with Holm's correction over all pairs of methods, cannot tell them "
        "apart at 5%. It differs from a paired t-test on the pooled rows, unless there is one "
        "setting."
    )


def _ties(scores: dict[str, Array]) -> set[frozenset[str]]:
    """The pairs that the stratified t-test cannot tell apart, after Holm's correction."""
    pairs = itertools.combinations(scores, 2)
    tests = sorted((paired_p(scores[a] - scores[b]), a, b) for a, b in pairs)
    told_apart = 0
    while told_apart < len(tests) and tests[told_apart][0] <= LEVEL / (len(tests) - told_apart):
        told_apart += 1
    return {frozenset((a, b)) for _, a, b in tests[told_apart:]}


def rank(results: Results) -> list[Standing]:
    if not results.methods:
        return []
    table = results.table.sort("setting", "replicate").with_columns(map(counted, results.scores))
    rows = {name: table.filter(pl.col("method") == name) for name in results.methods}
    scores = {
        name: own[results.rank_by].to_numpy().reshape(-1, results.replicates)
        for name, own in rows.items()
    }
    order, ties = sorted(rows, key=lambda name: -scores[name].mean()), _ties(scores)

    def median(own: pl.DataFrame, column: str) -> float:
        values = own.get_column(column, default=pl.Series([])).drop_nulls().to_numpy()
        return float(np.median(values)) if len(values) else float("nan")

    return [
        Standing(
            name,
            {score: float(rows[name][score].to_numpy().mean()) for score in results.scores},
            margin(scores[name]),
            [other for other in order if frozenset((name, other)) in ties],
            median(rows[name], "seconds"),
            median(rows[name], "groups"),
            int((rows[name]["status"] != "ok").sum()),
            ", ".join(
                sorted(set(rows[name].get_column("ignored", default=pl.Series([])).drop_nulls()))
            ),
        )
        for name in order
    ]


def ranking_table(results: Results) -> list[dict[str, str]]:
    """The ranking in words, for the terminal and the page alike."""
    standings = rank(results)
    places = {standing.method: str(place) for place, standing in enumerate(standings, 1)}

    def shown(value: float, form: str) -> str:
        return "–" if np.isnan(value) else format(value, form)

    table = []
    for standing in standings:
        best = f"{standing.means[results.rank_by]:.3f}"
        interval = "" if np.isnan(standing.margin) else f" ± {standing.margin:.3f}"
        row = {"#": places[standing.method], "method": standing.method}
        row[results.rank_by] = best + interval
        row |= {k: f"{mean:.3f}" for k, mean in standing.means.items() if k != results.rank_by}
        row["within noise of"] = ", ".join(f"#{places[name]}" for name in standing.tied_with)
        if len(results.table) == len(results.methods):  # One network allows no test.
            row["within noise of"] = "not tested"
        row["seconds"] = shown(standing.seconds, ".3g")
        if "groups" in results.table.columns:
            row["groups"] = shown(standing.groups, "g")
        row["failed"] = str(standing.failed)
        if "ignored" in results.table.columns:
            row["ignored"] = standing.ignored
        table.append(row)
    return table
