"""Writes docs/options.md from the families' own entries. Run it with `make reference`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from plantednet.experiments.spec import Custom, Spec, keys_of
from plantednet.formats.table import FORMATS
from plantednet.measures.table import MEASURES
from plantednet.models.table import MODELS
from plantednet.references import Reference
from plantednet.runtime.options import REQUIRED, Option
from plantednet.tasks.table import TASKS
from plantednet.tasks.task import Task

INTRODUCTION = """# Models, methods, scores and their options

`make reference` writes this page from the code. An option has the same name in Python and in an
experiment, and its flag is that name with dashes."""


def table(header: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows]
    rule = "|---" * (header.count("|") + 1) + "|"
    return "\n".join([f"| {header} |", rule, *(f"| {line} |" for line in lines)]) if lines else ""


def options(entries: Mapping[str, Option]) -> str:
    def default(value: object) -> str:
        is_empty = value is None or value == () or repr(value) == "<factory>"
        return "Required" if value is REQUIRED else "" if is_empty else f"`{value!r}`"

    rows = (
        [
            f"`{name}`",
            entry.type_text.removesuffix(" or None"),
            default(entry.default),
            entry.description,
        ]
        for name, entry in entries.items()
    )
    return table("Option | Type | Default | Meaning", rows)


def papers(references: Iterable[Reference | None]) -> str:
    return "; ".join(paper.short for paper in references if paper)


def models() -> Iterable[str]:
    yield "## Models\n\nEach also takes `seed` and `threads`."
    for name, model in MODELS.built_in.items():
        yield f"### `{name}`\n\n{model.summary} See {papers(model.references)}."
        yield options({k: v for k, v in model.options.items() if k not in ("seed", "threads")})


def task_sections(task: Task) -> Iterable[str]:
    yield f'## {task.title.capitalize()}\n\nIn an experiment, this is `task = "{task.name}"`.'
    yield options(task.options)
    methods = task.methods.built_in
    rows = (
        [
            f"`{name}`",
            entry.summary + (f" At most {entry.most_nodes:,} nodes." if entry.most_nodes else ""),
            ", ".join(sorted(entry.uses)),
            "Yes" * entry.by_default,
            papers(entry.references[:1]),
        ]
        for name, entry in methods.items()
    )
    yield table("Method | What it does | Uses | Runs by default | Paper", rows)
    yield options({f"{name}: {k}": v for name in methods for k, v in methods[name].options.items()})
    rows = (
        [f"`{name}`", score.summary, score.takes, "Higher" if score.higher_is_better else "Lower"]
        for name, score in task.scores.items()
    )
    yield table("Score | What it is | Takes | Better", rows)


def page() -> str:
    parts = [INTRODUCTION, *models()]
    for task in TASKS.values():
        parts += task_sections(task)
    measures = ([f"`{name}`", entry.summary] for name, entry in MEASURES.items())
    formats = (
        [
            f"`{name}`",
            ", ".join(entry.suffixes),
            ", ".join(sorted(entry.holds)),
            "Yes" * bool(entry.write),
        ]
        for name, entry in FORMATS.items()
    )
    parts += ["## Measures", table("Measure | What it is", measures)]
    parts += ["## Formats", table("Format | Suffixes | A single file holds | Written", formats)]
    parts += ["## The experiment file", options(keys_of(Spec))]
    parts += ["A `[custom.NAME]` table takes these:", options(keys_of(Custom))]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("options.md").write_text(page(), "utf-8")
