"""A results folder, opened: its table, its statistics, and each row's network and answer."""

import functools
import inspect
import operator
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Concatenate, ParamSpec, TypeVar

import polars as pl

from plantednet.core.network import Network
from plantednet.errors import InputError, look_up
from plantednet.experiments.index import Index
from plantednet.experiments.results import Benchmark, Results
from plantednet.experiments.statistics.pairwise import pairwise_frame
from plantednet.experiments.statistics.ranking import ranking_frame
from plantednet.report import plots
from plantednet.runtime.arrays import Array
from plantednet.runtime.files import PathLike
from plantednet.runtime.forks import require_unforked
from plantednet.runtime.options import document, option
from plantednet.tasks.table import TASKS
from plantednet.tasks.task import Problem

if TYPE_CHECKING:
    import pandas

P = ParamSpec("P")
R = TypeVar("R")
Row = Annotated[int, option("A row of `table`, counted from 0.")]
ScoreName = Annotated[str | None, option("One of the run's scores. By default the ranking one.")]
BenchmarkName = Annotated[str | None, option("One of `benchmarks`. By default all together.")]


def _as_method(
    function: Callable[Concatenate[Results, P], R],
) -> Callable[Concatenate["StoredResults", P], R]:
    """With the function's parameters and help, and `self` in place of the first."""

    def method(self: "StoredResults", /, *arguments: P.args, **options: P.kwargs) -> R:
        return function(self.record, *arguments, **options)

    shown = inspect.signature(function)
    first, *rest = shown.parameters.values()
    parameters = [first.replace(name="self", annotation=first.empty), *rest]
    method.__name__ = function.__name__
    method.__doc__ = re.sub(rf"{first.name} : .*\n    .*\n", "", function.__doc__ or "", count=1)
    method.__dict__["__signature__"] = shown.replace(parameters=parameters)
    return method


class StoredResults:
    """What `results` returns.

    `table` is a Polars table with a row for each network and method, and `benchmarks` has the names
    of the [[networks]] tables.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.record = folder, Results.read(folder)
        self.table = self.record.table
        self.benchmarks = [benchmark.name for benchmark in self.record.benchmarks]
        self.index = Index(folder)
        self._network = functools.lru_cache(1)(self.index.network)

    def __repr__(self) -> str:
        counts = f"{len(self.table):,} rows, {len(self.record.methods)} methods"
        return f"<Results of {self.record.title!r}: {counts}, on {', '.join(self.benchmarks)}>"

    def _repr_html_(self) -> str:
        from plantednet.report.page import html_summary

        return html_summary(self.record)

    def _scope(
        self, score: str | None, benchmark: str | None
    ) -> tuple[str | None, Benchmark | None]:
        if score is not None:
            look_up("score of this run", score, dict.fromkeys(self.record.scores))
        by_name = dict(zip(self.benchmarks, self.record.benchmarks, strict=True))
        return score, None if benchmark is None else look_up("benchmark", benchmark, by_name)

    @document
    def ranking(self, score: ScoreName = None, *, benchmark: BenchmarkName = None) -> pl.DataFrame:
        """The methods, best first, with their means, intervals and ties."""
        return ranking_frame(self.record, *self._scope(score, benchmark))

    @document
    def differences(
        self, score: ScoreName = None, *, benchmark: BenchmarkName = None
    ) -> pl.DataFrame:
        """For each pair of methods, their difference, its interval and its adjusted p-value."""
        return pairwise_frame(self.record, *self._scope(score, benchmark))

    plot = _as_method(plots.plot)

    def to_pandas(self) -> "pandas.DataFrame":
        """The table, for pandas. It needs no PyArrow."""
        import pandas

        return pandas.DataFrame({column.name: column.to_numpy() for column in self.table})

    def _checked(self, row: int) -> int:
        try:
            return range(len(self.table))[operator.index(row)]
        except (IndexError, TypeError):
            raise InputError(f"row={row!r}: it must be from 0 to {len(self.table) - 1}.") from None

    @document
    def network(self, row: Row) -> Network:
        """The row's network, with its communities and in its own order of nodes."""
        return self._network(self.index.network_number(self._checked(row)))

    def _problem(self, row: int) -> Problem:
        network, seed = self.network(row), self.table["seed"][self._checked(row)]
        return TASKS[self.record.task].problem(network, seed, **self.record.task_options)

    @document
    def found(self, row: Row) -> Array | list[set[Any]] | tuple[Array, Array]:
        """The row's answer, in the order of `network(row)`.

        Communities are labels, masked where a node was left out, or node sets for a cover, and
        `score(network(row), found(row))` gives the row's figures. A link prediction is its pairs
        and their scores.
        """
        answer = self.index.answer(row := self._checked(row))
        if answer is None:
            cause = self.table["message"][row] or "no method ran"
            raise InputError(f"Row {row} has no answer: {cause}")
        return self._problem(row).found(answer)  # type: ignore[no-any-return]

    @document
    def hidden(self, row: Row) -> Array:
        """The links of `network(row)` that its method did not see."""
        return self._problem(row).hidden


@document
def results(
    folder: Annotated[PathLike, option("The `out` of a finished run.", shown_as="str or path")],
) -> StoredResults:
    """Open a results folder: its table, ranking and plots, and each row's network and answer."""
    require_unforked()
    return StoredResults(Path(folder))
