"""The report: one page that needs no other file and no network."""

import base64
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import jinja2
import polars as pl
from matplotlib.figure import Figure

from plantednet.experiments.outputs import Outputs
from plantednet.experiments.ranking import counted, describe_test, ranking_table
from plantednet.experiments.results import Results
from plantednet.report import charts
from plantednet.report.style import rendered, short, styled

_UNREMARKABLE = {("sampler", "fast"), ("overlap", 0), ("overlapping_nodes", 0)}
_MOST_ROWS = 100
_MOST_HEATMAPS = 10


@dataclass
class Section:
    title: str
    text: str = ""
    table: list[dict[str, str]] = field(default_factory=list)
    figures: list[dict[str, str]] = field(default_factory=list)
    code: list[str] = field(default_factory=list)


@dataclass
class Gallery:
    """Saves figures beside the page, and gives what the page needs to embed them."""

    outputs: Outputs

    def add(
        self,
        name: str,
        caption: str,
        draw: Callable[..., Figure],
        *arguments: Any,
        embed: str = "svg",
    ) -> dict[str, str]:
        with styled():
            figure = draw(*arguments)
        files = rendered(figure, dict.fromkeys([embed, "svg", "pdf"]))
        for suffix, content in files.items():
            self.outputs.write(f"figures/{name}.{suffix}", content)
        return _embedded(name, caption, files[embed], embed)


def _embedded(name: str, caption: str, content: bytes, suffix: str) -> dict[str, str]:
    kind = "svg+xml" if suffix == "svg" else suffix
    address = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return {"name": name, "caption": caption, "address": address, "suffix": suffix}


def write_page(outputs: Outputs, title: str, summary: str, sections: list[Section]) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("plantednet.report", "."), autoescape=True
    )
    page = templates.get_template("page.html").render(
        title=title, summary=summary, sections=sections
    )
    outputs.write("report.html", page.encode())


def describe(rows: pl.DataFrame, parameters: list[str]) -> str:
    """What the rows' settings have in common."""
    fixed = {
        k: rows[k][0] for k in parameters if rows[k].n_unique() == 1 and rows[k][0] is not None
    }
    name = fixed.pop("model", None) or fixed.pop("file", "networks")
    fixed = {k: v for k, v in fixed.items() if (k, v) not in _UNREMARKABLE}
    details = ", ".join(f"{key}={short(value)}" for key, value in fixed.items())
    return f"{name} ({details})" if details else str(name)


def html_summary(results: Results) -> str:
    raise NotImplementedError


def write_report(
    results: Results,
    outputs: Outputs,
    rank_by: str | None = None,
    *,
    style: str | None = None,
    columns: int | None = None,
) -> None:
    """The figures of another score than the run's own get that score's name."""
    suffix = "" if rank_by in (None, results.rank_by) else f"-{rank_by}"
    results, gallery = replace(results, rank_by=rank_by or results.rank_by), Gallery(outputs)
    sections = []
    if results.methods:
        sections.append(_ranking(results))
        sections += [
            _block(results, number, gallery, suffix) for number in range(len(results.blocks))
        ]
        caption = "Median, quartiles and extremes over the runs that finished."
        times = gallery.add(
            "times", caption, charts.spreads, _by_method(results, results.table), "seconds"
        )
        text = "Without conversion or compilation. A command's time includes its start."
        sections.append(Section("Run times", text, figures=[times]))
    if results.measures:
        sections.append(_measures(results, gallery))
    sample = outputs.folder / "figures" / "sample.png"
    if sample.exists():
        caption = describe(results.table.head(1), results.parameters)
        sections.append(
            Section(
                "A sample network",
                figures=[_embedded("sample", caption, sample.read_bytes(), "png")],
            )
        )
    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    text = f"The root seed is {results.seed}. The results were computed with {versions}."
    sections += [
        _failures(results),
        Section("How to run it again", text, code=[results.command, results.source]),
    ]
    settings = results.table["setting"].n_unique()
    summary = (
        f"{settings} settings × {results.replicates} replicates, {len(results.methods)} methods."
    )
    write_page(outputs, results.title, summary, sections)


def _by_method(results: Results, rows: pl.DataFrame) -> charts.Parts:
    return {name: rows.filter(pl.col("method") == name) for name in results.methods}


def _ranking(results: Results) -> Section:
    text = (
        f"Mean {results.rank_by} over all networks. {describe_test(results)} Seconds and groups "
        "are medians."
    )
    if failed := (results.table["status"] != "ok").sum():
        text += f" {failed} runs failed or timed out. Each counts as 0, here and in the figures."
    return Section("Ranking", text, ranking_table(results))


def _block_rows(results: Results, number: int) -> tuple[pl.DataFrame, list[str]]:
    block = results.blocks[number]
    rows = results.table.filter(pl.col("setting").is_in(block["settings"]))
    names = (f"{axis}_requested" if axis in results.measures else axis for axis in block["axes"])
    return rows, [axis for axis in names if axis in rows.columns and rows[axis].n_unique() > 1]


def _block(results: Results, number: int, gallery: Gallery, suffix: str) -> Section:
    (rows, axes), score = _block_rows(results, number), results.rank_by
    parts = _by_method(results, rows.with_columns(counted(score)))
    section = Section(describe(rows, results.parameters))
    if axes:
        others = ", averaged over the other axes" if len(axes) > 1 else ""
        caption = f"Mean {score} with 95% bands{others}."
        section.figures.append(
            gallery.add(
                f"curves-{number + 1}{suffix}", caption, charts.curves, parts, axes, [score]
            )
        )
    else:
        caption = f"Median, quartiles and extremes of {score} over the replicates."
        section.figures.append(
            gallery.add(f"spread-{number + 1}{suffix}", caption, charts.spreads, parts, score)
        )
        means = {name: charts.mean_and_margin(own, score) for name, own in parts.items()}
        ordered = sorted(means.items(), key=lambda item: -item[1][0])
        section.table = [{"method": name, score: _with_margin(*value)} for name, value in ordered]
    for index, (y, x) in enumerate(
        itertools.islice(itertools.combinations(axes, 2), _MOST_HEATMAPS), 1
    ):
        name, caption = f"heatmap-{number + 1}-{index}{suffix}", f"Mean {score} by {x} and {y}."
        section.figures.append(gallery.add(name, caption, charts.heatmaps, parts, x, y, score))
    return section


def _with_margin(mean: float, margin: float) -> str:
    return (
        "undefined"
        if mean != mean
        else f"{mean:.3f}" + (f" ± {margin:.3f}" if margin == margin else "")
    )


def _measures(results: Results, gallery: Gallery) -> Section:
    section = Section("The networks' measures", "Means with 95% intervals.")
    for number in range(len(results.blocks)):
        rows, axes = _block_rows(results, number)
        rows, name = (
            rows.unique(["setting", "replicate"], maintain_order=True),
            describe(rows, results.parameters),
        )
        line = {"networks": name}
        for measure in results.measures:
            line[measure] = _with_margin(*charts.mean_and_margin(rows, measure))
            if 0 < (absent := rows[measure].fill_nan(None).null_count()) < len(rows):
                line[measure] += f" (without {absent} that have no value)"
        section.table.append(line)
        if axes:
            arguments = {"": rows}, axes, results.measures
            section.figures.append(
                gallery.add(f"measures-{number + 1}", name, charts.curves, *arguments)
            )
    if "measure_message" in results.table.columns:
        section.code = (
            results.table["measure_message"].drop_nulls().unique().sort().head(10).to_list()
        )
    return section


def _failures(results: Results) -> Section:
    failures = results.failures
    if failures.is_empty():
        return Section("Failures", "None.")
    table = [
        {
            "method": row["method"] or "",
            "network": describe(failures[index], results.parameters),
            "replicate": str(row["replicate"]),
            "status": row["status"] if row["status"] != "ok" else "a measure failed",
            "message": row["message"] or row["measure_message"],
        }
        for index, row in enumerate(failures.head(_MOST_ROWS).iter_rows(named=True))
    ]
    more = f" The first {_MOST_ROWS} are here, and all are in results.csv." * (
        len(failures) > _MOST_ROWS
    )
    return Section(
        "Failures", f"{len(failures)} rows failed.{more} --retry runs them again.", table
    )
