"""The experiment file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from plantednet.errors import InputError, invalid, unknown
from plantednet.formats.access import blaming
from plantednet.formats.text.lines import read_text
from plantednet.models.definition import Real, Whole
from plantednet.runtime.files import PathLike

Repeats = Annotated[Whole, Field(ge=1, le=10**6)]


class Section(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


S = TypeVar("S", bound=Section)


def parse(kind: type[S], data: dict[str, Any]) -> S:
    for key in data.keys() - kind.model_fields.keys():
        raise unknown("key", key, kind.model_fields)
    try:
        return kind(**data)
    except ValidationError as error:
        raise invalid(error) from None


class Custom(Section):
    """A [custom.NAME] table: a command, a function, or a built-in method with options."""

    command: Annotated[list[str], Field(min_length=1)] | None = None
    function: Any = None
    method: str | None = None
    options: dict[str, Any] = {}
    graph: Literal["network", "igraph", "networkx", "scipy"] = "network"
    depends: list[str] = []
    version: str | int | float | None = None
    weighted: bool | None = None


class FileBlock(Section):
    file: Path
    labels: str | Path | None = None
    directed: bool | None = None
    header: bool | None = None
    weighted: bool = True


class Spec(Section):
    title: str | None = None
    task: Literal["communities", "links"] = "communities"
    hide: Annotated[Real, Field(gt=0, lt=1)] = 0.1
    seed: Annotated[Whole, Field(ge=0, lt=2**63)] | None = None
    replicates: Annotated[Whole, Field(ge=1)] = 1
    methods: list[str] | None = None
    scores: Annotated[list[str], Field(min_length=1)] | None = None
    rank_by: str | None = None
    measures: list[str] = []
    repeats: Repeats | dict[str, Repeats] | None = None
    weighted: bool = True
    timeout: Annotated[Real, Field(gt=0)] | None = None
    networks: Annotated[list[dict[str, Any]], Field(min_length=1)]
    custom: dict[str, dict[str, Any]] = {}


def load(experiment: PathLike | dict[str, Any]) -> tuple[Spec, Path, str | None]:
    """The specification, the folder that its paths start from, and its text if it is a file."""
    if isinstance(experiment, dict):
        return parse(Spec, experiment), Path.cwd(), None
    path = Path(experiment)
    with blaming(path):
        text = read_text(path)
        try:
            return parse(Spec, tomllib.loads(text)), path.resolve().parent, text
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"it is not valid TOML: {error}") from None
