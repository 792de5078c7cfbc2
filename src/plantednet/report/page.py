"""An experiment's report: what it says, and in which order."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import polars as pl

from plantednet.errors import InputError
from plantednet.experiments.outputs import Outputs
from plantednet.experiments.results import LACKS_NETWORK, Benchmark, Results
from plantednet.experiments.statistics.means import mean_and_margin, with_margin
from plantednet.experiments.statistics.nulls import null_table
from plantednet.experiments.statistics.pairwise import pairwise_table
from plantednet.experiments.statistics.ranking import describe_test, ranking_table
from plantednet.experiments.statistics.selection import NETWORK, chosen_table, sweep_table
from plantednet.report import views
from plantednet.report.document import Gallery, Picture, Section, filled, write_page
from plantednet.report.paper import write_paper_files
from plantednet.report.scene import Scene, View
from plantednet.report.sheet import WIDTHS
from plantednet.report.style import styled
from plantednet.report.wording import short
from plantednet.runtime.files import PathLike

_UNREMARKABLE = {("sampler", "fast"), ("overlap", 0), ("overlapping_nodes", 0)}
_MOST_FAILURES = 100
_MOST_OPEN_ROWS = 15
_MOST_PARTS = 3
_SECONDARY = ("bands", "groups", "time", "memory")  # They get one part, as drawing is slow.
_MOST_METHODS_WITHOUT_BANDS = 6


def describe(rows: pl.DataFrame, parameters: list[str], name: str = "") -> str:
    """What the rows' settings have in common."""
    fixed = {
        k.removesuffix("_requested"): rows[k][0]
        for k in parameters
        if rows[k].n_unique() == 1 and rows[k][0] is not None
    }
    sources = [
        fixed.pop(k) for k in ("model", "function", "files", "file", "network") if k in fixed
    ]
    name = name or str(next(iter(sources), "networks"))
    fixed = {k: v for k, v in fixed.items() if (k, v) not in _UNREMARKABLE}
    details = ", ".join(f"{key}={short(value)}" for key, value in fixed.items())
    return f"{name} ({details})" if details else name


def _counts(results: Results) -> str:
    counts = {
        "benchmark": len(results.benchmarks),
        "setting": results.table["setting"].n_unique(),
        "network": results.table.n_unique(NETWORK),
        "method": len(results.methods),
        "row": len(results.table),
    }
    words = ", ".join(f"{count:,} {name}{'s' * (count != 1)}" for name, count in counts.items())
    return f"{words}; {len(results.failures):,} failed."


def html_summary(results: Results) -> str:
    """The title, the counts and the rankings, as a fragment for a notebook."""
    sections = []
    if results.methods:
        sections.append(Section(f"Ranking by {results.rank_by}", table=ranking_table(results)))
        for item in results.benchmarks:
            if _has_own_ranking(results):
                sections.append(Section(item.name, table=ranking_table(results, None, item)))
            sections.append(Section(f"Null control: {item.name}", table=null_table(results, item)))
    return filled("summary.html", results.title, _counts(results), sections)


def _has_own_ranking(results: Results) -> bool:
    """Whether a benchmark's ranking differs from the overall one."""
    needs_truth = results.score(results.rank_by).needs_truth
    return sum(not (needs_truth and results.is_null(b)) for b in results.benchmarks) > 1


def write_report(
    results: Results,
    outputs: Outputs,
    rank_by: str | None = None,
    *,
    style: PathLike | None = None,
    columns: int | None = None,
) -> None:
    """The figures and tables of another score than the run's own get that score's name."""
    if columns not in (None, *WIDTHS):
        raise InputError(f"columns={columns!r}: a figure is 1 or 2 columns wide.")
    suffix = "" if rank_by in (None, results.rank_by) else f"-{rank_by}"
    results = replace(results, rank_by=rank_by or results.rank_by)
    with styled(style):
        sections = _Report(results, Gallery(outputs), suffix, columns).sections()
    sample = outputs.folder / "figures" / "sample.png"
    if sample.exists():
        caption = describe(results.table.head(1), results.parameters)
        picture = Picture("sample", caption, sample.read_bytes(), "image/png", 4.5)
        sections.append(Section("A sample network", figures=[picture]))
    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    text = f"The root seed is {results.seed}. The results were computed with {versions}."
    sections += [
        _failures(results),
        Section("Methods paragraph", write_paper_files(results, outputs, suffix)),
        Section("How to run it again", text, code=[results.command, results.source]),
    ]
    write_page(outputs, results.title, _counts(results), sections)


def _ranking_and_note(
    results: Results, benchmark: Benchmark | None
) -> tuple[list[dict[str, str]], str]:
    """Why a method is not ranked is too long for a cell."""
    table = ranking_table(results, None, benchmark)
    reasons = {row["method"]: row.pop("not ranked, because", "") for row in table}
    return table, "".join(
        f"{k} is not ranked, because {why}. " for k, why in reasons.items() if why
    )


def _folded(title: str, text: str, table: list[dict[str, str]]) -> Section:
    return Section(title, text, table, most_open_rows=_MOST_OPEN_ROWS)


@dataclass
class _Report:
    results: Results
    gallery: Gallery
    suffix: str
    columns: int | None

    def sections(self) -> list[Section]:
        results = self.results
        scenes = {
            number: Scene(results, benchmark, results.rank_by, self.columns)
            for number, benchmark in enumerate(results.benchmarks, 1)
        }
        sections = []
        if results.methods:
            ranked = {number: scene for number, scene in scenes.items() if len(scene.contest)}
            if ranked:
                sections.append(self._ranking())
                sections += [self._benchmark(number, scene) for number, scene in ranked.items()]
                sections += [self._mean_ranks(ranked), self._sweeps(ranked)]
            sections += [self._nulls(scenes), self._cost(scenes)]
        if results.measures:
            sections.append(self._measures(scenes))
        return [s for s in sections if any(p.table or p.figures for p in [s, *s.parts])]

    def _draw(self, name: str, found: Iterable[View], by_score: bool = True) -> list[Picture]:
        pictures, most = [], 1 if name.startswith(_SECONDARY) else _MOST_PARTS
        for view in found:
            if view.part <= most:
                numbers = [*view.key, *[f"part{view.part}"] * (view.part > 1)]
                file = "-".join(map(str, [name, *numbers])) + self.suffix * by_score
                pictures.append(self.gallery.add(file, view.caption, view.draw))
            elif view.part == most + 1:
                more = " The page stops here. In Python, plot(where=...) draws any other panel."
                pictures[-1] = replace(pictures[-1], caption=pictures[-1].caption + more)
        return pictures

    def _pairs(self, benchmark: Benchmark | None) -> Section:
        text = "The better method's mean minus the other's. Only the p-values are adjusted."
        table = pairwise_table(self.results, None, benchmark)
        return Section("Pairwise differences", text, table, most_open_rows=6)

    def _ranking(self) -> Section:
        results, score = self.results, self.results.score(self.results.rank_by)
        scope = " that have communities" * bool(results.null_settings and score.needs_truth)
        text = (
            f"Mean {results.rank_by} over all networks{scope}"
            f"{'; lower is better' * (not score.higher_is_better)}. "
            "Seconds, memory and groups are medians."
        )
        if failed := (results.table.filter(~LACKS_NETWORK)["status"] != "ok").sum():
            text += (
                f" Runs that failed or timed out: {failed:,}. Each counts as {score.worst:g}, here "
                "and in the figures."
            )
        if lacking := len(results.table.filter(LACKS_NETWORK)):
            text += f" Rows whose network could not be made are left out: {lacking:,}."
        table, unranked = _ranking_and_note(results, None)
        note = unranked + describe_test(results)
        return Section("Ranking", text, table, parts=[self._pairs(None)], note=note)

    def _benchmark(self, number: int, scene: Scene) -> Section:
        results, benchmark = self.results, scene.benchmark
        text = describe(scene.rows, results.parameters, benchmark.name)
        axes = ", ".join(axis.removesuffix("_requested") for axis in benchmark.axes)
        section = Section(benchmark.name, text + (f", by {axes}." if axes else "."))
        is_crowded = len(results.methods) > _MOST_METHODS_WITHOUT_BANDS
        section.figures = [
            *(
                self._draw(f"curves-{number}", views.curves(scene))
                or self._draw(f"spread-{number}", views.spread(scene))
            ),
            *self._draw(f"bands-{number}", views.bands(scene) if is_crowded else ()),
            *self._draw(f"groups-{number}", views.groups(scene)),
            *self._draw(f"heatmap-{number}", views.heatmap(scene)),
        ]
        if _has_own_ranking(results):
            section.table, section.note = _ranking_and_note(results, benchmark)
            section.parts = [self._pairs(benchmark)]
        return section

    def _mean_ranks(self, scenes: dict[int, Scene]) -> Section:
        overall = views.ranks(views.whole(next(iter(scenes.values()))))
        section = Section("Mean ranks", figures=self._draw("ranks", overall))
        for number, scene in scenes.items() if len(scenes) > 1 else ():
            figures = self._draw(f"ranks-{number}", views.ranks(scene))
            section.parts.append(Section(scene.benchmark.name, figures=figures))
        return section

    def _sweeps(self, scenes: dict[int, Scene]) -> Section:
        text = "The point that is best on one half of the replicates is scored on the other half."
        section = _folded("Sweeps", text, chosen_table(self.results))
        for number, scene in scenes.items():
            figures = self._draw(f"sweep-{number}", views.sweep(scene))
            figures += self._draw(f"option-{number}", views.option(scene))
            section.parts.append(Section(scene.benchmark.name, figures=figures))
        text = "The best of these means is optimistic: the same runs would choose it and score it."
        section.parts.append(_folded("Every point", text, sweep_table(self.results)))
        return section

    def _nulls(self, scenes: dict[int, Scene]) -> Section:
        text = (
            "These networks have no planted communities, so they show what a method finds anyway. "
            "The numbers are means over the runs that finished, with 95% intervals."
        )
        section = Section("Null control", text)
        for number, scene in scenes.items():
            if table := null_table(self.results, scene.benchmark):
                title = describe(scene.rows, self.results.parameters, scene.benchmark.name)
                section.parts.append(part := _folded(title, "", table))
                part.figures = self._draw(f"null-{number}", views.null(scene), False)
        return section

    def _cost(self, scenes: dict[int, Scene]) -> Section:
        text = (
            "Without conversion or compilation. A command's time includes its start. Memory is "
            "what the run itself added."
        )
        section, whole = Section("Run times", text), views.whole(scenes[1])
        for name, column in ("times", "seconds"), ("memory", "peak_mb"):
            section.figures += self._draw(name, views.cost_spread(column, whole), False)
        for number, scene in scenes.items():
            section.parts.append(part := Section(f"Against the size of {scene.benchmark.name}"))
            for kind in "time", "memory":
                part.figures += self._draw(f"{kind}-{number}", views.KINDS[kind](scene), False)
        return section

    def _measures(self, scenes: dict[int, Scene]) -> Section:
        results = self.results
        section = _folded("The networks' measures", "Means with 95% intervals.", [])
        for number, scene in scenes.items():
            rows = scene.rows.unique(NETWORK, maintain_order=True)
            line = {"networks": describe(rows, results.parameters, scene.benchmark.name)}
            section.table.append(line | {name: _measure(rows, name) for name in results.measures})
            section.figures += self._draw(f"measures-{number}", views.measures(scene), False)
        if "measure_message" in results.table.columns:
            messages = results.table["measure_message"].drop_nulls().unique()
            section.code = messages.sort().head(10).to_list()
        return section


def _measure(rows: pl.DataFrame, name: str) -> str:
    mean, margin = mean_and_margin(rows, name)
    if math.isnan(mean):
        return "undefined"
    absent = rows[name].cast(pl.Float64).fill_nan(None).null_count()
    return with_margin(mean, margin) + f" (without {absent} that have no value)" * bool(absent)


def _failures(results: Results) -> Section:
    failures = results.failures
    if failures.is_empty():
        return Section("Failures", "None.")
    table = []
    for index, row in enumerate(failures.head(_MOST_FAILURES).iter_rows(named=True)):
        method = row["method"] and results.marked(row["method"])
        for column in results.methods[row["method"]].sweep if method else ():
            method += f", {column}={row[column]}"
        table.append(
            {
                "method": method or "",
                "network": describe(failures[index], results.parameters),
                "replicate": str(row["replicate"]),
                "status": row["status"] if row["status"] != "ok" else "a measure failed",
                "message": row["message"] or row.get("measure_message") or "",
            }
        )
    more = f" The first {_MOST_FAILURES} are here, and all are in results.csv."
    text = f"{len(failures)} rows failed.{more * (len(failures) > _MOST_FAILURES)}"
    return _folded("Failures", f"{text} --retry runs them again.", table)
