"""What each method claims to find in networks that have no communities."""

import polars as pl

from plantednet.experiments.results import Benchmark, Results
from plantednet.experiments.statistics.means import mean_and_margin, with_margin
from plantednet.experiments.statistics.selection import variants

_CLAIMS = ("groups", "found_modularity")


def null_frame(results: Results, benchmark: Benchmark) -> pl.DataFrame:
    """Means over the finished runs, at every point of a sweep: a null has no best point."""
    rows = results.rows_of(benchmark).filter(pl.col("setting").is_in(results.null_settings))
    claims = [name for name in _CLAIMS if name in rows.columns]
    lines = []
    for method in results.methods if len(rows) and claims else ():
        for label, is_own in variants(results, method).items():
            own = rows.filter(is_own)
            finished = own.filter(status="ok")
            figures = (figure for name in claims for figure in mean_and_margin(finished, name))
            lines.append((label, *figures, len(finished), len(own) - len(finished)))
    numbers = {f"{name}{end}": float for name in claims for end in ("", "_margin")}
    schema = {"method": str, **numbers, "finished": int, "failed": int}
    return pl.DataFrame(lines, schema, orient="row").fill_nan(None)


def null_table(results: Results, benchmark: Benchmark) -> list[dict[str, str]]:
    forms = dict(zip(_CLAIMS, (".1f", ".3f"), strict=True))
    return [
        {"method": line["method"]}
        | {k: with_margin(line[k], line[f"{k}_margin"], f) for k, f in forms.items() if k in line}
        | {name: str(line[name]) for name in ("finished", "failed")}
        for line in null_frame(results, benchmark).iter_rows(named=True)
    ]
