"""The experiment file."""

import pprint
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from plantednet.errors import InputError
from plantednet.formats.reading import errors_name_file
from plantednet.formats.text.lines import read_text
from plantednet.runtime.files import PathLike
from plantednet.runtime.options import Options, option
from plantednet.tasks.method import GraphForm
from plantednet.tasks.table import TASKS
from plantednet.tasks.task import Task

T = TypeVar("T")
Table = dict[str, Any]


def keys_of(kind: type) -> Options:
    return Options(kind, unknown_as="key")


def parse(kind: type[T], table: Table) -> T:
    return kind(**keys_of(kind).check(table))


@dataclass(frozen=True, kw_only=True)
class Custom:
    """A [custom.NAME] table: a command, a function, or a built-in method with options."""

    method: Annotated[str | None, option("A built-in method, whose options may follow.")] = None
    function: Annotated[
        Any, option('As "module:name", or the function itself.', shown_as="str or function")
    ] = None
    command: Annotated[list[str] | None, option("A program's arguments. No shell reads them.")] = (
        None
    )
    options: Annotated[Table, option("The function's keywords.")] = field(default_factory=dict)
    graph: Annotated[
        GraphForm | None,
        option(
            "The form in which a function takes the graph. By default network, or their own for "
            "the functions of cdlib, networkx and igraph."
        ),
    ] = None
    given: Annotated[
        tuple[Literal["k"], ...],
        option('["k"] passes the planted number of communities.', shown_as="list"),
    ] = ()
    sweep: Annotated[Table, option("For each option to vary, a list of its values.")] = field(
        default_factory=dict
    )
    depends: Annotated[
        tuple[str, ...], option("Further files and folders that its answers depend on.")
    ] = ()
    version: Annotated[str | int | float | None, option("Changing it recomputes the rows.")] = None
    weighted: Annotated[bool | None, option("As at the top, for this method alone.")] = None


@dataclass(frozen=True, kw_only=True)
class Spec:
    """The top of the file. The task's own options stand there too."""

    networks: Annotated[list[Any], option("The [[networks]] tables. In Python, also networks.")]
    title: Annotated[str | None, option("Of the report. By default the file's name.")] = None
    task: Annotated[str, option(f"One of {', '.join(TASKS)}.")] = "communities"
    seed: Annotated[
        int | None, option("The root seed. If it is drawn, the results folder keeps it.", ge=0)
    ] = None
    replicates: Annotated[int, option("Networks for each setting; for a file, runs.", ge=1)] = 1
    methods: Annotated[
        list[str] | None, option("Built-in names and those in [custom]. By default both.")
    ] = None
    scores: Annotated[list[str] | None, option("By default the task's usual ones.")] = None
    rank_by: Annotated[str | None, option("The score that ranks the methods.")] = None
    measures: Annotated[
        tuple[str, ...], option("Measures of each network, or generation_seconds.")
    ] = ()
    repeats: Annotated[
        int | dict[str, int] | None, option("For the stochastic measures, or for each by name.")
    ] = None
    weighted: Annotated[bool, option("False hides the weights from the methods.")] = True
    timeout: Annotated[float | None, option("Seconds for one method on one network.", gt=0)] = None
    custom: Annotated[dict[str, Table], option("The [custom.NAME] tables.")] = field(
        default_factory=dict
    )


@dataclass(frozen=True)
class Experiment:
    spec: Spec
    task: Task
    task_options: Table
    folder: Path
    """Where its paths start."""
    file: Path | None
    text: str

    @property
    def title(self) -> str:
        return self.spec.title or (self.file.stem if self.file else "Experiment")


def load(experiment: PathLike | Table) -> Experiment:
    if isinstance(experiment, dict):
        text = pprint.pformat(experiment, sort_dicts=False)
        return Experiment(*_parsed(experiment), Path.cwd(), None, text)
    path = Path(experiment)
    with errors_name_file(path):
        text = read_text(path)
        try:
            return Experiment(*_parsed(tomllib.loads(text)), path.resolve().parent, path, text)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"it is not valid TOML: {error}") from None


def _parsed(table: Table) -> tuple[Spec, Task, Table]:
    task = TASKS[table.get("task", Spec.task)]
    for other in TASKS.values():
        for key in table.keys() & other.options.keys() - task.options.keys():
            raise InputError(f'{key} belongs to {other.title}. Add task = "{other.name}".')
    own = {key: value for key, value in table.items() if key in task.options}
    spec = parse(Spec, {key: value for key, value in table.items() if key not in own})
    for key in "networks", "scores":
        if getattr(spec, key) == []:
            raise InputError(f"{key} is an empty list. Give it at least one item.")
    return spec, task, task.options.defaults | task.options.check(own)
