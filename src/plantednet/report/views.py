"""The kinds of figure. Each gives no view of a benchmark that it does not suit."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import polars as pl
from matplotlib.figure import Figure

from plantednet.experiments.results import Benchmark
from plantednet.experiments.statistics.friedman import mean_ranks
from plantednet.experiments.statistics.scaling import slopes
from plantednet.experiments.statistics.selection import NETWORK, scored_rows
from plantednet.report import charts
from plantednet.report.curves import MOST_BANDS, Line, Panel
from plantednet.report.curves import curves as draw_curves
from plantednet.report.scene import MOST_PANELS, Scene, View, chunks, needed_axes, with_values
from plantednet.report.sheet import wrapped
from plantednet.report.style import line_style, ordered_style
from plantednet.report.wording import Quantity, as_text

_MOST_HEATMAPS = 10
_BEHIND = {"color": "#d0d0d0", "linestyle": "-", "linewidth": 0.6, "marker": ",", "zorder": 1}
_PLANTED = {
    "color": "#b0b0b0", "linestyle": "-", "linewidth": 3, "zorder": 1,
    "marker": "_", "markersize": 8, "markeredgewidth": 2,
}  # fmt: skip


def _score_words(scene: Scene) -> str:
    score = scene.results.score(scene.score)
    return score.label + " (lower is better)" * (not score.higher_is_better)


def _remarks(scene: Scene, lines: list[Line]) -> str:
    """What a reader of the ranking's rows must know."""
    results, methods = scene.results, scene.shown_methods.values()
    y, remarks = scene.quantity(scene.score), ""
    pairs = zip(methods, lines, strict=True)
    if absent := [results.marked(name) for name, line in pairs if not with_values([line], [y])]:
        remarks += f" Without a score, and not drawn: {', '.join(absent)}."
    if any(results.methods[name].sweep for name in methods):
        remarks += " A swept method is at the point that was chosen on other replicates."
    if any((line.rows["status"] != "ok").any() for line in lines):
        remarks += f" A failed run counts as {results.score(scene.score).worst:g}."
    return remarks


def curves(scene: Scene) -> Iterator[View]:
    if axis := scene.main_axis(rows := scene.contest):
        lines, x, y = scene.method_lines(rows), scene.quantity(axis), scene.quantity(scene.score)
        caption = f"Mean {_score_words(scene)}.{_remarks(scene, lines)}"
        yield from scene.faceted(caption, lines, x, [y], scene.axes(rows))


def bands(scene: Scene) -> Iterator[View]:
    """The curves again, with a panel for each method, so that no method's band hides another's."""
    if not (axis := scene.main_axis(rows := scene.contest)):
        return
    x, y = scene.quantity(axis), scene.quantity(scene.score)
    methods = with_values(everyone := scene.method_lines(rows), [y])
    others = needed_axes(rows, axis, scene.axes(rows))
    levels = chunks(scene.level_lines(rows, others), MOST_BANDS)
    caption = f"Mean {_score_words(scene)} of each method, with 95% intervals."

    def panel(method: Line, lines: list[Line]) -> Panel:
        if not others:
            behind = [Line("", line.rows, _BEHIND, is_reference=True) for line in methods]
            return Panel(wrapped(method.label, 1.3), y, [*behind, replace(method, label="")])
        name = method.rows["method"][0]
        own = (line.rows.filter(method=name) for line in lines)
        styles = (ordered_style(index, len(lines)) for index in range(len(lines)))
        return Panel(
            wrapped(method.label, 1.3),
            y,
            list(map(Line, (line.label for line in lines), own, styles)),
        )

    def draw(some: list[Line], lines: list[Line]) -> Figure:
        panels = [panel(method, lines) for method in some]
        return draw_curves(panels, x, scene.across(len(some)), scene.columns)

    caption += " The other methods are grey." * (not others) + _remarks(scene, everyone)
    for part, (lines, some) in enumerate(
        itertools.product(levels, chunks(methods, MOST_PANELS)), 1
    ):
        yield View(caption, partial(draw, some, lines), part)


def _boxes(scene: Scene, caption: str, lines: list[Line], y: Quantity) -> Iterator[View]:
    if lines := with_values(lines, [y]):
        yield View(caption, partial(charts.by_method, [Panel("", y, lines)], scene.columns, True))


def spread(scene: Scene) -> Iterator[View]:
    lines = scene.method_lines(scene.contest)
    caption = f"Median, quartiles and extremes of {_score_words(scene)} over the networks."
    return _boxes(scene, caption + _remarks(scene, lines), lines, scene.quantity(scene.score))


def heatmap(scene: Scene) -> Iterator[View]:
    axes, z = scene.axes(scene.contest), scene.quantity(scene.score)
    lines = with_values(scene.method_lines(scene.contest), [z])
    pairs = list(itertools.combinations(axes, 2)) if lines else []
    if scene.x:
        pairs = [(a if b == scene.x else b, scene.x) for a, b in pairs if scene.x in (a, b)]
    rises = scene.results.score(scene.score).higher_is_better
    for number, (down, across) in enumerate(pairs[:_MOST_HEATMAPS], 1):
        others = ", averaged over the other axes" * (len(axes) > 2)
        x, y = scene.quantity(across), scene.quantity(down)
        draw = partial(charts.heatmaps, lines, x, y, z, rises, scene.columns)
        yield View(f"Mean {_score_words(scene)}{others}. Brighter is better.", draw, key=(number,))


def _swept(scene: Scene) -> Iterator[tuple[int, str, pl.DataFrame]]:
    for place, name in scene.shown_methods.items():
        if scene.results.methods[name].sweep:
            rows = scored_rows(scene.results, scene.score, scene.benchmark)
            if len(rows := rows.filter(*scene.where, method=name)):
                yield place, name, rows


def sweep(scene: Scene) -> Iterator[View]:
    for place, name, rows in _swept(scene):
        if axis := scene.main_axis(rows):
            marked = scene.results.marked(name)
            lines = scene.level_lines(rows, list(scene.results.methods[name].sweep))
            caption = f"Mean {_score_words(scene)} of {marked} at each point of its sweep."
            x, y = scene.quantity(axis), _of_method(scene, name)
            for view in scene.faceted(caption, lines, x, [y], scene.axes(rows)):
                yield replace(view, key=(place + 1,))


def _of_method(scene: Scene, method: str) -> Quantity:
    """The score, where the lines do not name the method."""
    return replace(scene.quantity(scene.score), heading=scene.results.marked(method))


def option(scene: Scene) -> Iterator[View]:
    for place, name, rows in _swept(scene):
        options, axis = list(scene.results.methods[name].sweep), scene.main_axis(rows)
        lines = scene.level_lines(rows, [axis] if axis else [])
        others = [other for other in scene.axes(rows) + options if other != axis]
        for number, swept in enumerate(options, 1):
            if scene.x == swept or scene.x not in _options(scene):
                caption = f"Mean {_score_words(scene)} of {scene.results.marked(name)} by {swept}."
                x, y = scene.quantity(swept), _of_method(scene, name)
                for view in scene.faceted(caption, lines, x, [y], others):
                    yield replace(view, key=(place + 1, number))


def _options(scene: Scene) -> set[str]:
    return {column for record in scene.results.methods.values() for column in record.sweep}


def groups(scene: Scene) -> Iterator[View]:
    if "planted_groups" not in scene.contest.columns:
        return
    rows, y = scene.contest.drop_nulls("planted_groups"), scene.quantity("groups")
    truth = rows.unique(NETWORK).with_columns(groups="planted_groups", cross_fitted=False)
    planted = Line("planted groups", truth.sort(NETWORK), _PLANTED, is_reference=True)
    caption = "The mean number of groups that each method found, and the number planted."
    lines = with_values(scene.method_lines(rows), [y])
    if axis := scene.main_axis(rows):
        x = scene.quantity(axis)
        yield from scene.faceted(caption, lines, x, [y], scene.axes(rows), [planted])
    elif lines:
        planted = replace(planted, style=_PLANTED | {"marker": "|"})
        yield from _dots(scene, caption, [*lines, planted], [replace(y, words="Groups")])


def _dots(scene: Scene, caption: str, lines: list[Line], ys: list[Quantity]) -> Iterator[View]:
    if lines := with_values(lines, ys):
        draw = partial(charts.by_method, [Panel("", y, lines) for y in ys], scene.columns, False)
        yield View(f"{caption} Bars are 95% intervals.", draw)


def null(scene: Scene) -> Iterator[View]:
    rows = scene.rows.filter(pl.col("setting").is_in(scene.results.null_settings), status="ok")
    ys = [scene.quantity(name) for name in ("groups", "found_modularity") if name in rows.columns]
    lines = list(scene.variant_lines(rows).values())
    caption = "What each method claims in networks that have no communities."
    if axis := scene.main_axis(rows):
        return scene.faceted(caption, lines, scene.quantity(axis), ys, scene.axes(rows))
    return _dots(scene, caption, lines, ys)


def _with_nominal_sizes(rows: pl.DataFrame, axes: list[str]) -> pl.DataFrame:
    """A generator's sizes may vary a little, so each value of the axis that sets them has one."""
    nodes = pl.col("nodes")

    def sets_size(axis: str) -> bool:
        return bool(rows.select((nodes.max() <= 1.5 * nodes.min()).over(axis).all()).item())

    group = next(filter(sets_size, axes), "setting")
    return rows.with_columns(nodes.median().round().cast(pl.Int64).over(group))


def _zeros(column: str, scene: Scene) -> str:
    count = (scene.rows.get_column(column, default=pl.Series([1])) <= 0).sum()
    return f" A log axis has no place for those with a value of 0: {count:,}." * bool(count)


def growth(column: str, scene: Scene) -> Iterator[View]:
    """A cost against the size, where the settings' sizes differ."""
    rows, size = scene.rows.filter(status="ok"), "n"
    if size not in scene.axes(rows):
        if "nodes" not in rows.columns or rows.is_empty():
            return
        if axes := scene.axes(rows):
            rows = _with_nominal_sizes(rows, axes)
        if (sizes := rows[size := "nodes"].to_numpy()).max() < 2 * sizes.min():
            return
    shown = replace(scene.benchmark, settings=rows["setting"].unique().to_list())
    found, lines = slopes(scene.results, column, shown), []
    for variant, line in scene.variant_lines(rows).items():
        slope, half = found.get(variant, (math.nan, math.nan))
        words = f": {slope:z.2f}".replace("-", "−") + f" ± {half:.2f}" * math.isfinite(half)
        lines.append(replace(line, label=line.label + as_text(words) * math.isfinite(slope)))
    caption = (
        "Geometric means over the runs that finished. The legend has each least-squares slope on "
        "the log axes, over all panels, with its 95% interval."
    ) + _zeros(column, scene)
    x, y = replace(scene.quantity(size), log=True), scene.quantity(column)
    y = replace(y, heading="Slopes on the log axes")
    yield from scene.faceted(caption, lines, x, [y], scene.axes(rows))


def cost_spread(column: str, scene: Scene) -> Iterator[View]:
    lines = list(scene.variant_lines(scene.rows.filter(status="ok")).values())
    caption = f"Median, quartiles and extremes over the runs that finished.{_zeros(column, scene)}"
    return _boxes(scene, caption, lines, scene.quantity(column))


def ranks(scene: Scene) -> Iterator[View]:
    if not scene.results.methods:
        return
    benchmark = scene.benchmark if scene.benchmark in scene.results.benchmarks else None
    if found := mean_ranks(scene.results, scene.score, benchmark):
        marked = {scene.results.marked(m): line_style(i) for i, m in scene.shown_methods.items()}
        if styles := {name: style for name, style in marked.items() if name in found.ranks}:
            caption = f"Mean ranks by {_score_words(scene)}; 1 is the best. {found.text}"
            draw = partial(charts.critical_difference, found, styles, scene.columns)
            yield View(caption + " A bar joins methods that are not told apart.", draw)


def measures(scene: Scene) -> Iterator[View]:
    rows = scene.rows.unique(NETWORK, maintain_order=True)
    ys = [scene.quantity(name) for name in scene.results.measures]
    ys = [y for y in ys if with_values([Line("", rows, {})], [y])]
    if ys and (axis := scene.main_axis(rows)):
        lines = scene.level_lines(rows, needed_axes(rows, axis, scene.axes(rows)), symbols=False)
        x = scene.quantity(axis)
        caption = f"The mean measures of the networks of {scene.benchmark.name}."
        yield from scene.faceted(caption, lines, x, ys, [])


def whole(scene: Scene) -> Scene:
    """All benchmarks as one."""
    settings = scene.results.table["setting"].unique().to_list()
    return replace(scene, benchmark=Benchmark("", "model", [], settings))


Kind = Callable[[Scene], Iterator[View]]
KINDS: dict[str, Kind] = {
    kind.__name__: kind
    for kind in (curves, bands, sweep, option, groups, ranks, null, heatmap, spread, measures)
} | {"time": partial(growth, "seconds"), "memory": partial(growth, "peak_mb")}
_WITHOUT_AN_AXIS: dict[str, list[Kind]] = {
    "curves": [spread],
    "sweep": [option],
    "time": [partial(cost_spread, "seconds")],
    "memory": [partial(cost_spread, "peak_mb")],
}


def first_suitable(kind: str, scenes: list[Scene], pooled: bool) -> list[View]:
    """The views of the first scene that has any. `pooled` joins the scenes where a kind can."""
    for attempt in [KINDS[kind], *_WITHOUT_AN_AXIS.get(kind, [])]:
        is_cost_spread = kind in ("time", "memory") and attempt is not KINDS[kind]
        for scene in (
            [whole(scenes[0])] if pooled and (kind == "ranks" or is_cost_spread) else scenes
        ):
            if found := list(attempt(scene)):
                return found
    return []
