"""One figure of a set of results, by its kind."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import polars as pl

from plantednet.errors import InputError, log, look_up, unknown
from plantednet.experiments.results import Results
from plantednet.runtime.files import PathLike
from plantednet.runtime.options import Options, document, is_list, option

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Kind = Literal[
    "curves", "bands", "sweep", "option", "groups", "time", "memory", "ranks", "null", "heatmap",
    "spread", "measures",
]  # fmt: skip
_NEEDS = {
    "curves": "a benchmark on which the chosen methods have this score",
    "bands": "a benchmark with an axis, and methods with this score",
    "sweep": "a method with a sweep, and a benchmark with an axis",
    "option": "a method with a sweep",
    "groups": "methods that found groups in networks with planted ones",
    "time": "a run that finished",
    "memory": "a run whose memory was recorded",
    "ranks": "three methods with this score in two settings",
    "null": "networks without communities",
    "heatmap": "a benchmark with two axes, and methods with this score",
    "spread": "a benchmark on which the chosen methods have this score",
    "measures": "measures, and a benchmark with an axis",
}


@document
def plot(
    results: Annotated[Results, option("An experiment's results.", checked=False)],
    kind: Annotated[Kind, option("Which figure. docs/report.md describes each.")] = "curves",
    *,
    score: Annotated[str | None, option("By default the one that ranks the methods.")] = None,
    x: Annotated[
        str | None,
        option("The axis, or for 'option' the swept option, that runs across the page."),
    ] = None,
    benchmark: Annotated[
        str | None,
        option("A benchmark's name. By default the first that suits, or all for 'ranks'."),
    ] = None,
    methods: Annotated[
        str | Sequence[str] | None, option("The methods to show. By default all.")
    ] = None,
    where: Annotated[
        Mapping[str, Any] | None,
        option("Keeps the settings with these values, such as {'n': 1000} or {'n': [100, 1000]}."),
    ] = None,
    columns: Annotated[
        Literal[1, 2] | None,
        option("The width in journal columns: 3.4 or 7 inches. By default as the panels need."),
    ] = None,
    path: Annotated[
        PathLike | None,
        option("A PNG, SVG or PDF file to save it in.", shown_as="str or path or None"),
    ] = None,
    force: Annotated[bool, option("Whether to replace an earlier output at `path`.")] = False,
) -> "Figure":
    """Draw one of the report's figures, and return Matplotlib's figure."""
    choices = {"kind": kind, "score": score, "x": x, "benchmark": benchmark, "methods": methods}
    Options(plot).check(choices | {"results": results, "where": where, "columns": columns})
    from plantednet.report import style, views  # Only now is Matplotlib needed.
    from plantednet.report.scene import Scene

    style.check_destination(path, force)
    chosen = [methods] if isinstance(methods, str) else methods
    if x not in results.parameters and f"{x}_requested" in results.parameters:
        x = f"{x}_requested"
    _check_names(results, kind, score, x, chosen)
    if kind == "ranks" and where:
        raise InputError("Mean ranks are over all of a benchmark's settings. Leave out `where`.")
    by_name = {item.name: item for item in results.benchmarks}
    named = by_name.values() if benchmark is None else [look_up("benchmark", benchmark, by_name)]
    filters = _filters(results, where or {})
    scenes = [
        Scene(results, item, score or results.rank_by, columns, x, chosen, filters)
        for item in named
        if x not in results.parameters or x in item.axes
    ]
    with style.styled():
        found = views.first_suitable(kind, scenes, pooled=benchmark is None)
        if not found:
            is_narrowed = x or benchmark or where or methods is not None
            raise InputError(
                f"There is nothing to draw{' with these choices' if is_narrowed else ''}: "
                f"{kind!r} needs {_NEEDS[kind]}."
            )
        if len(found) > 1:
            log.warning(
                f"This is the first of {len(found)} such figures. Choose another with where=, "
                "methods= or x=."
            )
        figure = found[0].draw()
        style.save(figure, path, force)
    return figure


def _check_names(
    results: Results, kind: str, score: str | None, x: str | None, methods: Sequence[str] | None
) -> None:
    axes = [axis for item in results.benchmarks for axis in item.axes]
    swept = [column for record in results.methods.values() for column in record.sweep]
    if x is not None and kind in ("time", "memory", "ranks", "spread"):
        raise InputError(f"{kind!r} has no choice of axis. Leave out `x`.")
    across = ("swept option", swept) if kind == "option" else ("axis", axes)
    checks = [("score", results.scores, score), (*across, x)]
    for what, known, name in checks + [("method", list(results.methods), m) for m in methods or ()]:
        if name is not None and name not in known:
            raise unknown(what, name, dict.fromkeys(known))


def _filters(results: Results, where: Mapping[str, Any]) -> list[pl.Expr]:
    """A parameter that was also measured, and so is NAME_requested, goes by either name."""
    columns = {c.removesuffix("_requested"): c for c in results.parameters}
    columns |= {column: column for column in results.parameters}
    filters = []
    for name, wanted in where.items():
        column = look_up("parameter", name, columns)
        levels = results.table[column].drop_nulls().unique(maintain_order=True).to_list()
        values = list(wanted) if is_list(wanted) else [wanted]
        for value in values:
            if value not in levels:
                raise unknown(f"value of {name}", value, map(str, levels))
        filters.append(pl.col(column).is_in([level for level in levels if level in values]))
    return filters
