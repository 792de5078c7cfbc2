"""Results with known contents, made without running anything."""

import itertools

import numpy as np
import polars as pl

from plantednet.experiments.results import Benchmark, MethodRecord, Results

NPSO = {"model": "npso", "communities": [4, 8], "temperature": [0.1, 0.3, 0.5, 0.7, 0.9]}
SIZES = {"model": "lfr", "n": [1000, 3000, 10_000], "mixing": [0.1, 0.3, 0.5, 0.7]}
NULL = {"model": "configuration", "n": 1000}
MINE = MethodRecord("function", "mine:detect", sweep={"alpha": [0.1, 1, 10]}, given=["k"])


def made_up(tables=(NPSO,), methods=("louvain", "leiden", "infomap"), replicates=4):
    """Method i takes time as n^(1 + i/10), and the score falls with temperature or mixing."""
    rng = np.random.default_rng(1)
    records = {name: MINE if name == "mine" else MethodRecord() for name in methods}
    rows, benchmarks, nulls, numbers = [], [], [], itertools.count()
    for table in tables:
        axes = [key for key, value in table.items() if isinstance(value, list)]
        benchmarks.append(Benchmark(table["model"], "model", axes, []))
        is_null = table["model"] == "configuration"
        for values in itertools.product(*(table[axis] for axis in axes)):
            setting = table | dict(zip(axes, values, strict=True)) | {"setting": next(numbers)}
            benchmarks[-1].settings.append(setting["setting"])
            nulls += [setting["setting"]] * is_null
            for replicate, (place, name) in itertools.product(
                range(replicates), enumerate(methods)
            ):
                rows += [
                    setting
                    | {"replicate": replicate, "method": name, "alpha": alpha}
                    | _run(rng, setting, place, alpha, is_null)
                    for alpha in records[name].sweep.get("alpha", [None])
                ]
    return Results(
        pl.DataFrame(rows, infer_schema_length=None), "Made up", "communities", {}, 1, replicates,
        None, records, ["ami", "conductance", "found_modularity"], "ami", ["clustering"],
        benchmarks, nulls, list({key: None for table in tables for key in table}), "", "", {},
    )  # fmt: skip


def _run(rng, setting, place, alpha, is_null):
    hardness = setting.get("temperature", setting.get("mixing", 0.5))
    n, planted = setting.get("n", 1000), setting.get("communities", 20)
    limit = 0.85 - 0.035 * place - planted / 200 - 0.1 * abs(np.log10(alpha or 1))
    ami = float(1 / (1 + np.exp(7 * (hardness - limit) + rng.normal(0, 0.3))))
    return {
        "seed": 1,
        "nodes": n,
        "status": "ok",
        "message": None,
        "seconds": 1e-5 * n ** (1 + place / 10) * rng.lognormal(0, 0.05),
        "peak_mb": 1e-3 * n * (1 + place) * rng.lognormal(0, 0.05),
        "groups": max(1, round(planted * ami ** (place % 3 - 1.2))),
        "planted_groups": None if is_null else planted,
        "ami": None if is_null else ami,
        "conductance": 0.9 - 0.8 * ami,
        "found_modularity": 0.7 * ami,
        "clustering": 0.8 - 0.7 * hardness + planted / 100 + rng.normal(0, 0.01),
    }
