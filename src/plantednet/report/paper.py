"""The tables, the methods paragraph and the bibliography that a paper needs."""

import io
from collections.abc import Iterator

import polars as pl

from plantednet.experiments.outputs import Outputs
from plantednet.experiments.results import Benchmark, Results
from plantednet.experiments.statistics import nulls, pairwise, ranking, selection
from plantednet.experiments.statistics.friedman import mean_ranks
from plantednet.experiments.statistics.means import CROSS_FITTED, DIGITS
from plantednet.experiments.statistics.scaling import slopes
from plantednet.formats.text.lines import write_table
from plantednet.report.bibliography import bibtex
from plantednet.report.latex import Table
from plantednet.report.methods_text import MethodsText

Files = Iterator[tuple[str, Table | pl.DataFrame]]
"""Names without an ending. A frame becomes a CSV file, and a table becomes LaTeX."""


def write_paper_files(results: Results, outputs: Outputs, suffix: str) -> str:
    """Write them, and return the paragraph in plain text.

    A `suffix` marks the tables of another score than the run's own, and nothing else is written.
    """
    for name, content in _tables(results) if results.methods else ():
        if isinstance(content, Table) and content.rows:
            outputs.write(f"tables/{name}{suffix}.tex", content.tex(name + suffix).encode())
        elif isinstance(content, pl.DataFrame) and len(content):
            write_table(content, text := io.BytesIO(), separator=",")
            outputs.write(f"tables/{name}{suffix}.csv", text.getvalue())
    if not suffix:
        methods = MethodsText(results, markdown=True)
        outputs.write("methods.md", f"{methods.paragraph}\n".encode())
        outputs.write("references.bib", bibtex(methods.cited).encode())
    return MethodsText(results, markdown=False).paragraph


def _tables(results: Results) -> Files:
    yield from _comparison(results, None, "")
    for number, benchmark in enumerate(results.benchmarks, 1):
        yield from _comparison(results, benchmark, f"-{number}")
        yield f"null-{number}", nulls.null_frame(results, benchmark)
        caption = (
            f"What each method claims to find in {benchmark.name}, where no communities were "
            "planted: means over the finished runs, with any 95% intervals."
        )
        rows = nulls.null_table(results, benchmark)
        yield f"null-{number}", Table(rows, caption, headings=_headings(results))
    yield from _sweeps(results)
    fitted = [
        (benchmark.name, label, column, *slope)
        for benchmark in results.benchmarks
        for column in ("seconds", "peak_mb")
        for label, slope in slopes(results, column, benchmark).items()
    ]
    columns = ["benchmark", "method", "of", "slope", "margin"]
    yield "slopes", pl.DataFrame(fitted, columns, orient="row").fill_nan(None)


def _headings(results: Results) -> dict[str, str]:
    labels = {name: results.score(name).label for name in results.scores}
    chosen = {f"{name} on the others": f"{label} on the others" for name, label in labels.items()}
    return labels | chosen | {"p (Holm)": "p (Holm)"}


def _comparison(results: Results, benchmark: Benchmark | None, number: str) -> Files:
    frame = ranking.ranking_frame(results, None, benchmark)
    if frame.is_empty():
        return
    label, networks = results.score(results.rank_by).label, frame["networks"].max()
    scope = f"{networks!s} network{'s' * (networks != 1)}"
    scope += f" of {benchmark.name}" if benchmark else " in all"
    ties = pl.col("tied_with").cast(pl.List(pl.String)).list.join(" ")
    yield f"ranking{number}", frame.with_columns(ties)
    yield f"ranking{number}", _ranking(results, frame, f"Mean {label} on {scope}")
    pairs = pairwise.pairwise_frame(results, None, benchmark)
    yield f"pairwise{number}", pairs
    caption = (
        f"Paired differences in {label} on {scope}. The p-values have Holm's correction over all "
        "pairs, and the intervals have none."
    )
    rows = _without(pairwise.pairwise_in_words(pairs), {"verdict"})
    yield f"pairwise{number}", Table(rows, caption, keys=2, headings=_headings(results))
    if ranks := mean_ranks(results, None, benchmark):
        means = pl.DataFrame(list(ranks.ranks.items()), ["method", "mean_rank"], orient="row")
        yield f"mean-ranks{number}", means
        rows = [{"method": name, "mean rank": f"{rank:.2f}"} for name, rank in means.rows()]
        where = f"in {benchmark.name}" if benchmark else "overall"
        yield f"mean-ranks{number}", Table(rows, f"Mean ranks by {label} {where}. {ranks.text}")


def _without(rows: list[dict[str, str]], columns: set[str]) -> list[dict[str, str]]:
    return [{k: cell for k, cell in row.items() if k not in columns} for row in rows]


def _ranking(results: Results, frame: pl.DataFrame, caption: str) -> Table:
    score, best = results.rank_by, frame.row(0, named=True)
    caption += ", with 95% intervals." if frame["margin"].count() else "."
    if best["networks"] > 1:
        is_top = (pl.col("rank") == 1) | pl.col("rank").is_in(best["tied_with"] or [])
        caption += " Bold marks the best, and those that the test cannot tell from it at 5%."
    else:
        is_top = pl.col(score).round(DIGITS) == pl.col(score).round(DIGITS).first()
        caption += " Bold marks the best value. One network allows no test."
    if any(record.sweep for record in results.methods.values()):
        caption += " A sweep's point is chosen on other replicates than those that score it."
    if frame["failed"].sum():
        caption += f" A failed run counts as {results.score(score).worst:g}."
    caption += " Seconds are medians."
    for method, note in frame.select("method", "note").drop_nulls().rows():
        caption += f" The method {method} is not ranked, because {note}."
    rows = ranking.ranking_in_words(results, frame)
    idle = {k for k in ("ignored", "failed") if all(row.get(k) in ("", "0") for row in rows)}
    rows = _without(rows, {"not ranked, because", "within noise of", "peak_mb", "groups", *idle})
    top = frame.select(is_top.fill_null(False).arg_true()).to_series()
    bold = {(index, column) for index in top for column in ("method", score)}
    return Table(rows, caption, keys=2, bold=bold, headings=_headings(results))


def _sweeps(results: Results) -> Files:
    if not (columns := {k: None for record in results.methods.values() for k in record.sweep}):
        return
    label, headings = results.score(results.rank_by).label, _headings(results)
    yield "sweeps", selection.sweep_frame(results)
    points = selection.sweep_table(results)
    chosen = []
    for number, benchmark in enumerate(results.benchmarks, 1):
        caption = (
            f"Mean {label} on {benchmark.name} at every point of each sweep. The best of these "
            "means is optimistic, because the same runs would choose it and score it."
        )
        rows = [row for row in points if row["benchmark"] == benchmark.name]
        yield f"sweep-{number}", Table(_without(rows, {"benchmark"}), caption, 2, (), headings)
        used = selection.contest_rows(results, results.rank_by, benchmark).filter(CROSS_FITTED)
        kept = (*selection.NETWORK, "method", *columns, "status", *results.scores)
        used = used.select(kept).rename({"benchmark": "method_benchmark"}, strict=False)
        chosen.append(used.select(pl.lit(benchmark.name).alias("benchmark"), pl.all()))
    yield "chosen-rows", pl.concat(chosen)
    caption = (
        f"The best point of each sweep on each half of the replicates, and the mean {label} of "
        "those points on the other half."
    )
    yield "chosen", Table(selection.chosen_table(results), caption, 2, (), headings)
