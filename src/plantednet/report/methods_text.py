"""The paragraph that says what was run. Each sentence comes from the record or from the table."""

import contextlib
import json
import math
import re
import tomllib
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from plantednet import references as papers
from plantednet.experiments.results import LACKS_NETWORK, Benchmark, Results
from plantednet.experiments.statistics.contest import Contest
from plantednet.experiments.statistics.friedman import mean_ranks
from plantednet.experiments.statistics.means import CROSS_FITTED
from plantednet.experiments.statistics.ranking import describe_test
from plantednet.experiments.statistics.selection import NETWORK, contest_rows
from plantednet.measures.table import MEASURES
from plantednet.references import Reference
from plantednet.report.bibliography import model_papers
from plantednet.tasks.method import Method
from plantednet.tasks.table import TASKS

_MOST_VALUES = 30
_ORIGINS = {
    "function": "from our own generator",
    "file": "read from a file",
    "files": "read from files",
    "network": "supplied as they are",
}


def _listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class MethodsText:
    """In Pandoc's Markdown with citation keys, or in plain text with authors and years."""

    def __init__(self, results: Results, markdown: bool) -> None:
        self.results, self.markdown = results, markdown
        self.cited: list[Reference] = []
        parts = [self._networks(), self._measures()]
        if results.methods:
            parts += [self._methods(), self._sweeps(), self._scores(), self._tests()]
        sentences = [sentence for part in parts for sentence in part]
        versions = [self._text(f"{name} {version}") for name, version in results.versions.items()]
        if versions:
            sentences.append(f"The results were computed with {_listed(versions)}.")
        self.paragraph = " ".join(sentences)

    def _cite(self, *cited: Reference | None) -> str:
        known = [paper for paper in cited if paper]
        self.cited += known
        if self.markdown:
            return f" [{'; '.join(f'@{paper.key}' for paper in known)}]" * bool(known)
        return f" [{'; '.join(re.sub('[()]', '', paper.short) for paper in known)}]" * bool(known)

    def _text(self, value: Any) -> str:
        """Anything but plain words and numbers goes in a code span, where it cannot be markup."""
        if isinstance(value, float):
            return repr(value).removesuffix(".0")
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        text = "".join(c if c.isprintable() else " " for c in text).strip() or '""'
        if not self.markdown or re.fullmatch(r"-?[^\W_]+(?:(?:[-_ ]|\.(?=\d))[^\W_]+)*", text):
            return text
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        padding = " " * ("`" in text)
        return f"{fence}{padding}{text}{padding}{fence}"

    def _assigned(self, name: str, values: list[Any]) -> str:
        if len(values) == 1:
            return f"{self._text(name)} = {self._text(values[0])}"
        texts = list(map(self._text, values))
        if len(values) > _MOST_VALUES:
            texts = [*texts[:3], "…", f"{texts[-1]} ({len(values)} values)"]
        return f"{self._text(name)} ∈ {{{', '.join(texts)}}}"

    def _networks(self) -> Iterator[str]:
        results = self.results
        networks = results.table.unique(NETWORK, maintain_order=True)
        settings = _counted(networks["setting"].n_unique(), "setting")
        subject = f"We evaluated {_counted(len(results.methods), 'method')} of "
        subject = f"{subject}{TASKS[results.task].title} on" if results.methods else "We measured"
        yield f"{subject} {_counted(len(networks), 'network')} in {settings}."
        for benchmark in results.benchmarks:
            rows = networks.filter(pl.col("setting").is_in(benchmark.settings))
            yield from self._benchmark(benchmark, rows)
        yield f"All seeds derive from the root seed {results.seed}."

    def _benchmark(self, benchmark: Benchmark, networks: pl.DataFrame) -> Iterator[str]:
        sizes = networks["setting"].unique_counts().sort()
        replicates = _counted(sizes[-1], "replicate") + " each" * (len(sizes) > 1)
        replicates = replicates if sizes[0] == sizes[-1] else f"{sizes[0]} to {replicates}"
        values = {
            name: networks[name].drop_nulls().unique(maintain_order=True).to_list()
            for name in self.results.parameters
        }
        origin = _ORIGINS.get(benchmark.kind, "")
        if benchmark.kind == "model":
            origin = "from the model " + _listed(
                self._text(model) + self._cite(*model_papers(model, networks))
                for model in values.pop("model")
            )
        axes = {name: values.pop(name) for name in benchmark.axes if values.get(name)}
        fixed = [self._assigned(name, known) for name, known in values.items() if known]
        yield (
            f"The benchmark {self._text(benchmark.name)} has {_counted(len(sizes), 'setting')} "
            f"with {replicates}, {origin}{', with ' + _listed(fixed) if fixed else ''}."
        )
        if axes:
            is_grid = len(axes) > 1 and math.prod(map(len, axes.values())) == len(sizes)
            varied = _listed(self._assigned(name, known) for name, known in axes.items())
            yield f"Its settings {'are all combinations of' if is_grid else 'have'} {varied}."
        if benchmark.kind in ("file", "network") and sizes[-1] > 1:
            yield "A setting's replicates are the same network with other seeds."
        if nulls := len(set(benchmark.settings) & set(self.results.null_settings)):
            which = "It has" if nulls == len(sizes) else f"In {nulls} of them it has"
            purpose = ", as a null control" * bool(self.results.methods)
            yield f"{which} no planted communities{purpose}."

    def _measures(self) -> Iterator[str]:
        if names := self.results.measures:
            cited = (
                self._text(name)
                + self._cite(MEASURES[name].reference if name in MEASURES else None)
                for name in names
            )
            yield f"For each network we computed {_listed(cited)}."

    def _built_in(self, name: str) -> Method | None:
        record, entries = self.results.methods[name], TASKS[self.results.task].methods
        if record.kind == "unrecorded":  # The user's own method may have taken a built-in name.
            with contextlib.suppress(tomllib.TOMLDecodeError):
                custom = tomllib.loads(self.results.source).get("custom", {})
                return None if name in custom else entries.built_in.get(name)
        is_known = record.kind == "built-in" and record.target in entries
        return entries[record.target] if is_known else None

    def _method(self, name: str) -> str:
        record, details = self.results.methods[name], []
        if record.kind in ("function", "command"):
            details.append(f"the {record.kind} {self._text(record.target)}")
        elif record.kind == "built-in" and record.target != name:
            details.append(f"the method {self._text(record.target)}")
        details += [self._assigned(k, [v]) for k, v in record.options.items() if v is not None]
        details += [] if record.version is None else [f"version {self._text(record.version)}"]
        details += [] if record.weighted else ["without weights"]
        if "ignored" in self.results.table.columns:
            ignored = self.results.table.filter(method=name)["ignored"].drop_nulls().unique().sort()
            details += [f"ignoring {what} where a network has them" for what in ignored]
        entry = self._built_in(name)
        # Until there was a choice, igraph ran.
        ran = record.sweep.get("implementation", [record.options.get("implementation", "igraph")])
        cited = self._cite(*entry.papers(ran)) if entry else ""
        return self._text(name) + (f" ({', '.join(details)})" if details else "") + cited

    def _methods(self) -> Iterator[str]:
        results = self.results
        described = "; ".join(map(self._method, results.methods))
        yield f"The {'methods were' if len(results.methods) > 1 else 'method was'} {described}."
        yield "Every run saw its network with the nodes shuffled and without labels."
        placed = [
            self._text(name)
            for name in results.methods
            if (entry := self._built_in(name)) and "coordinates" in entry.uses
        ]
        if placed:
            yield f"Only {_listed(placed)} saw the true coordinates."
        if results.task == "links":
            hide = results.task_options.get("hide")
            share = f"A share of {hide:g}" if hide else "A share"
            yield (
                f"{share} of the links was hidden at random, and all non-edges of the "
                "rest were ranked, without weights or direction."
            )
        if given := [self._text(name) for name, record in results.methods.items() if record.given]:
            on_null = " (k = 1 on a null)" * bool(results.null_settings)
            yield f"The planted number of communities k{on_null} was given to {_listed(given)}."

    def _sweeps(self) -> Iterator[str]:
        results = self.results
        swept = {name: record.sweep for name, record in results.methods.items() if record.sweep}
        for name, sweep in swept.items():
            grid = _listed(self._assigned(column, values) for column, values in sweep.items())
            every = "every combination of" if len(sweep) > 1 else "every"
            yield f"We ran {self._text(name)} with {every} {grid}."
        if swept and contest_rows(results, results.rank_by)[CROSS_FITTED].any():
            yield (
                "For each benchmark, the point of a sweep with the best mean "
                f"{results.score(results.rank_by).label} on the even replicates was scored on the "
                "odd ones, and the reverse, so no run both chose a point and scored it."
            )

    def _scores(self) -> Iterator[str]:
        results, table = self.results, self.results.table
        scores = [results.score(name) for name in results.scores if table[name].count()]
        if scores:
            cited = (score.label + self._cite(score.reference) for score in scores)
            yield f"The answers were scored by {_listed(cited)}."
        if results.null_settings:
            yield (
                "On a null we report the groups and the modularity that each method claims, over "
                "its finished runs, and use no score that needs a truth."
            )
        if results.timeout is not None:
            yield f"A run was stopped after {results.timeout:g} seconds."
        if lacking := table.filter(LACKS_NETWORK).n_unique(["setting", "replicate"]):
            yield f"We left out {_counted(lacking, 'network')} that could not be made."
            table = table.filter(~LACKS_NETWORK)
        unfinished = table.filter(pl.col("status") != "ok")
        if unfinished.is_empty():
            yield f"Of {_counted(len(table), 'run')}, none failed."
            return
        late = (unfinished["status"] == "timeout").sum()
        outcomes = {"failed": len(unfinished) - late, "timed out": late}
        counts = _listed(f"{count} {outcome}" for outcome, count in outcomes.items() if count)
        yield f"Of {_counted(len(table), 'run')}, {counts}."
        if scores:
            worst = " or ".join(sorted({f"{score.worst:g}" for score in scores}))
            yield f"In a ranking such a run counts as the worst score, {worst}."

    def _tests(self) -> Iterator[str]:
        results, contest = self.results, Contest(self.results)
        if contest.networks.is_empty():
            return
        label = results.score(results.rank_by).label
        scope = _counted(len(contest.networks), "network")
        each = ", and within each benchmark" * (len(results.benchmarks) > 1)
        yield f"Methods are ranked by their mean {label} over {scope}{each}."
        for name, reason in contest.unranked.items():
            yield f"The method {self._text(name)} is not ranked overall, because {reason}."
        is_replicated = contest.networks["setting"].is_duplicated().any()
        contests = [contest, *(Contest(results, None, each) for each in results.benchmarks)]
        if any(len(each.values) > 1 and len(each.networks) > 1 for each in contests):
            text = describe_test(results)
            if is_replicated:
                cited = self._cite(papers.SATTERTHWAITE_1946)
                text = text.replace("degrees of freedom", f"degrees of freedom{cited}")
            yield text.replace("correction", f"correction{self._cite(papers.HOLM_1979)}")
        elif is_replicated and contest.values:
            cited = self._cite(papers.SATTERTHWAITE_1946)
            yield f"The 95% intervals are t-intervals that are stratified by setting{cited}."
        if ranks := next(
            filter(None, (mean_ranks(results, None, b) for b in (None, *results.benchmarks))), None
        ):
            half = ", on the even replicates alone," * ranks.even_replicates_only
            yield (
                f"Mean ranks over the settings{half} are compared by Friedman's test"
                f"{self._cite(papers.FRIEDMAN_1937)} with the correction for ties and, where it "
                f"rejects at 5%, by Nemenyi's critical difference{self._cite(papers.DEMSAR_2006)}."
            )
