"""The rows that a ranking compares. A sweep's point is never chosen on the rows that score it."""

from typing import Any

import polars as pl

from plantednet.experiments.results import LACKS_NETWORK, Benchmark, Results
from plantednet.experiments.statistics.means import (
    CROSS_FITTED,
    DIGITS,
    mean_and_margin,
    with_margin,
)

NETWORK = ("setting", "replicate")
IS_EVEN = pl.col("replicate") % 2 == 0
_HALVES = {"even": IS_EVEN, "odd": ~IS_EVEN}
NO_CHOICE = "one replicate leaves no other on which to choose a point of its sweep"


def point_label(point: dict[str, Any]) -> str:
    return ", ".join(f"{column}={value}" for column, value in point.items())


def _points(rows: pl.DataFrame, columns: list[str]) -> list[dict[str, Any]]:
    return rows.select(columns).unique(maintain_order=True).to_dicts()


def _is_at(point: dict[str, Any]) -> pl.Expr:
    return pl.all_horizontal(pl.col(column).eq_missing(value) for column, value in point.items())


def variants(results: Results, method: str) -> dict[str, pl.Expr]:
    """A filter for each point of the method's sweep, or one for a method that has none."""
    is_own, name = pl.col("method") == method, results.marked(method)
    if not (columns := list(results.methods[method].sweep)):
        return {name: is_own}
    points = _points(results.table.select("method", *columns).filter(is_own), columns)
    return {f"{name}, {point_label(point)}": is_own & _is_at(point) for point in points}


def scored_rows(results: Results, score: str, benchmark: Benchmark | None = None) -> pl.DataFrame:
    """The rows that count, with a failure at its worst. Nulls count if the score needs no truth."""
    rows = results.rows_of(benchmark) if benchmark else results.table
    rows = rows.filter(~LACKS_NETWORK)
    definition, value = results.score(score), pl.col(score).cast(pl.Float64).fill_nan(None)
    is_null = pl.col("setting").is_in(results.null_settings)
    if definition.needs_truth:
        rows = rows.filter(~is_null)
    failed_on_null = is_null & (pl.col("status") != "ok")
    counted = pl.when(failed_on_null).then(definition.worst).otherwise(value).alias(score)
    return rows.with_columns(counted)


def _choices(
    results: Results, score: str, own: pl.DataFrame, columns: list[str]
) -> dict[str, dict[str, Any]]:
    """For each half of the replicates, the best point on the other. The first wins a tie."""
    if own.select(IS_EVEN.n_unique()).item() < 2:
        return {}
    definition = results.score(score)
    mean = pl.col(score).fill_null(definition.worst).mean().round(DIGITS)
    chosen = {}
    for half, is_in_half in _HALVES.items():
        means = own.filter(~is_in_half).group_by(columns, maintain_order=True).agg(mean)
        ordered = means.sort(score, descending=definition.higher_is_better, maintain_order=True)
        chosen[half] = ordered.select(columns).row(0, named=True)
    return chosen


def _chosen_rows(results: Results, score: str, own: pl.DataFrame, method: str) -> pl.DataFrame:
    columns = list(results.methods[method].sweep)
    if chosen := _choices(results, score, own, columns):
        is_chosen = pl.any_horizontal(_HALVES[half] & _is_at(at) for half, at in chosen.items())
        return own.filter(is_chosen).with_columns(pl.lit(True).alias(CROSS_FITTED))
    of_a_run = {*columns, *results.scores, "status", "seconds", "peak_mb", "groups", "message"}
    emptied = (pl.lit(None, kind).alias(k) for k, kind in own.schema.items() if k in of_a_run)
    return own.unique(NETWORK, maintain_order=True).with_columns(emptied)


def _swept(results: Results) -> list[str]:
    return [name for name, record in results.methods.items() if record.sweep]


def contest_rows(results: Results, score: str, benchmark: Benchmark | None = None) -> pl.DataFrame:
    """A row for each network and method, in the order of the networks.

    A swept method's row is that of the point chosen on the benchmark's other replicates. Where
    there are none, all that the row says of the run is empty.
    """
    rows = scored_rows(results, score, benchmark).with_columns(pl.lit(False).alias(CROSS_FITTED))
    is_swept = pl.col("method").is_in(_swept(results))
    parts, swept = [rows.filter(~is_swept)], rows.filter(is_swept)
    for each in [benchmark] if benchmark else results.benchmarks:
        inside = swept.filter(pl.col("setting").is_in(each.settings))
        for (method,), own in inside.group_by("method", maintain_order=True):
            parts.append(_chosen_rows(results, score, own, method))
    # A setting that two benchmarks share counts once, with the choice of the first.
    once = pl.concat(parts).unique([*NETWORK, "method"], keep="first", maintain_order=True)
    return once.sort(NETWORK, maintain_order=True)


def sweep_frame(results: Results, score: str | None = None) -> pl.DataFrame:
    """Each point's own mean on each benchmark, and the replicates for which it was chosen."""
    score, lines = score or results.rank_by, []
    for benchmark in results.benchmarks if _swept(results) else ():
        rows = scored_rows(results, score, benchmark)
        for method in _swept(results):
            own, columns = rows.filter(method=method), list(results.methods[method].sweep)
            chosen = _choices(results, score, own, columns)
            for point in _points(own, columns):
                at = own.filter(_is_at(point))
                mean, margin = mean_and_margin(at, score)
                halves = " and ".join(half for half in chosen if chosen[half] == point)
                names = benchmark.name, results.marked(method), point_label(point)
                counts = at[score].count(), at[score].null_count(), (at["status"] != "ok").sum()
                lines.append((*names, mean, margin, *counts, halves or None))
    schema = dict.fromkeys(["benchmark", "method", "point"], pl.String())
    numbers = {"mean": float, "margin": float, "networks": int, "unscored": int, "failed": int}
    frame = pl.DataFrame(lines, {**schema, **numbers, "chosen_for": pl.String()}, orient="row")
    return frame.fill_nan(None)


def sweep_table(results: Results, score: str | None = None) -> list[dict[str, str]]:
    """`sweep_frame` in words. The highest of these means is biased, so none is called the best."""
    table = []
    for line in sweep_frame(results, score).iter_rows(named=True):
        mean = with_margin(line["mean"], line["margin"])
        if line["unscored"] and line["networks"]:
            mean += f" (without {line['unscored']} that have no score)"
        row = {key: line[key] for key in ("benchmark", "method", "point")}
        row |= {score or results.rank_by: mean, "failed": str(line["failed"])}
        table.append(row | {"chosen for replicates": line["chosen_for"] or ""})
    return table


def chosen_table(results: Results, score: str | None = None) -> list[dict[str, str]]:
    """For each benchmark and swept method, the two chosen points and what they scored together."""
    score, table = score or results.rank_by, []
    for benchmark in results.benchmarks if _swept(results) else ():
        rows = contest_rows(results, score, benchmark)
        for method in _swept(results) if len(rows) else ():
            own, columns = rows.filter(method=method), list(results.methods[method].sweep)
            row = {"benchmark": benchmark.name, "method": results.marked(method)}
            for half, is_in_half in _HALVES.items():
                points = _points(own.filter(CROSS_FITTED, ~is_in_half), columns)
                row[f"best on {half} replicates"] = point_label(points[0]) if points else "–"
            figure = "–" if own[score].has_nulls() else with_margin(*mean_and_margin(own, score))
            table.append(row | {f"{score} on the others": figure})
    return table
