"""Results with scores of a test's own choice, for the statistics and the paper's files."""

import numpy as np
import polars as pl

from plantednet.experiments.results import Benchmark, MethodRecord, Results


def made_up(scores, sizes, columns=None, **facts):
    """`scores` has each method's AMI on each network, with a row for each point of a sweep.

    `sizes` has the replicates of each setting, and `columns` any others, as expressions.
    """
    setting = np.repeat(np.arange(len(sizes)), sizes)
    replicate = np.concatenate([np.arange(size) for size in sizes])
    runs, methods = [], {}
    for name, values in scores.items():
        points = list(range(len(values))) if np.ndim(values) == 2 else [None]
        sweep = {} if points == [None] else {"alpha": points}
        methods[name] = MethodRecord("function", "mine:detect", sweep=sweep)
        runs += [(name, point) for point in points]
    table = pl.DataFrame(
        {
            "setting": np.tile(setting, len(runs)),
            "replicate": np.tile(replicate, len(runs)),
            "method": pl.Series([name for name, _ in runs for _ in setting]),
            "alpha": pl.Series([point for _, point in runs for _ in setting], dtype=pl.Int64),
            "ami": pl.Series(np.vstack(list(scores.values())).ravel() * 1.0, nan_to_null=True),
        }
    ).with_columns(model=pl.lit("npso"), status=pl.lit("ok"), message=None, seconds=0.5, groups=4)
    usual = {
        "title": "made up",
        "task": "communities",
        "task_options": {},
        "seed": 1,
        "replicates": max(sizes),
        "timeout": None,
        "methods": methods,
        "scores": ["ami"],
        "rank_by": "ami",
        "measures": [],
        "benchmarks": [Benchmark("npso", "model", [], list(range(len(sizes))))],
        "null_settings": [],
        "parameters": ["model"],
        "source": "",
        "command": "",
        "versions": {"plantednet": "0.2.0"},
    }
    return Results(table.with_columns(**columns or {}), **usual | facts)


def two_benchmarks(first, second):
    return [Benchmark("npso", "model", [], first), Benchmark("npso 2", "model", [], second)]
