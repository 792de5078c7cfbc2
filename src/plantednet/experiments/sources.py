"""Where an experiment's networks come from: each [[networks]] table is a grid of settings."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from plantednet import __version__
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.experiments.dependencies import fingerprints
from plantednet.formats.reading import read
from plantednet.models.table import MODELS, get_model
from plantednet.runtime.options import Options, is_list, option
from plantednet.runtime.seeds import digest


def _file_table(
    file: Annotated[Path, option("A network folder or file.")],
    weighted: Annotated[bool, option("False drops its weights.")] = True,
) -> None:
    """The keys of a [[networks]] table with a file, beside those of `read`."""


_FILE_KEYS = Options(_file_table, unknown_as="key")
_FILE_KEYS.update(Options(read, skip=["path"]))


@dataclass(frozen=True)
class Source:
    """One setting of a model, or one file."""

    columns: dict[str, Any]
    """What identifies it in the table of results. The networks' seeds derive from it."""
    model: str | None
    options: dict[str, Any]
    """For the model, or for `read`."""
    version: Any
    """Whatever else the networks depend on: the generator's version, or the files' contents."""
    has_communities: bool = True
    overlapping: bool = False

    @cached_property
    def identity(self) -> str:
        return digest(self.columns)

    @property
    def files(self) -> list[Path]:
        return [] if self.model else _files(self.options)

    def network(self, seed: int) -> Network:
        if self.model:
            return get_model(self.model).generate({**self.options, "seed": seed, "threads": 1})
        if _contents(self.options) != self.version:
            raise InputError(f"{self.columns['file']} has changed since the run began.")
        options = dict(self.options)
        weighted, network = options.pop("weighted", True), read(**options)
        return network if weighted else replace(network, weights=None)


@dataclass(frozen=True)
class Grid:
    fixed: dict[str, Any]
    axes: dict[str, list[Any]]

    @classmethod
    def of(cls, block: dict[str, Any]) -> "Grid":
        if ("model" in block) == ("file" in block):
            raise InputError("give either model or file.")
        for key in {"seed", "threads"} & block.keys():
            raise InputError(f"{key} is set by the experiment. Use seed and replicates at the top.")
        models = block.get("model", [])
        known = {
            name: entry
            for model in (models if isinstance(models, list) else [models])
            for name, entry in get_model(model).options.items()
        }
        axes: dict[str, Any] = {}
        for name, value in block.items():
            if is_list(value) and len(value) == 0:
                raise InputError(f"{name} is an empty list. Give it a value, or leave it out.")
            if known[name].is_axis(value) if name in known else is_list(value):
                axes[name] = value.tolist() if isinstance(value, np.ndarray) else value
        return cls({key: value for key, value in block.items() if key not in axes}, axes)

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    def sources(self, folder: Path) -> Iterator[Source]:
        for values in itertools.product(*self.axes.values()):
            setting = self.fixed | dict(zip(self.axes, values, strict=True))
            yield _generated(setting, folder) if "model" in setting else _stored(setting, folder)


def _generated(setting: dict[str, Any], folder: Path) -> Source:
    model = get_model(setting.pop("model"))
    version: list[Any] = [model.version, __version__, np.__version__]
    version += filter(None, [MODELS.plug_in_version(model.name)])
    as_written = model.input_files(setting)
    for name, path in as_written.items():
        setting[name] = folder / path
        version += _contents({"path": folder / path})
    recipe = model.plan(setting)
    model.require_room(recipe)
    columns = {"model": model.name, **recipe.parameters, **as_written}
    return Source(columns, model.name, setting, version, recipe.has_communities, recipe.overlapping)


def _stored(setting: dict[str, Any], folder: Path) -> Source:
    checked = _FILE_KEYS.check(setting)
    file = Path(checked.pop("file"))
    options = {key: value for key, value in checked.items() if value != _FILE_KEYS[key].default}
    columns = {"file": str(file)} | {key: str(value) for key, value in options.items()}
    options["path"] = folder / file.expanduser()
    if not options["path"].exists():
        raise InputError(
            f"{options['path']} does not exist. Paths start at the experiment's folder."
        )
    if "labels" in options and (labels := folder / str(options["labels"])).is_file():
        options["labels"] = labels
    return Source(columns, None, options, _contents(options))


def _contents(options: dict[str, Any]) -> list[str]:
    return [fingerprints.of_file(path) for path in _files(options)]


def _files(options: dict[str, Any]) -> list[Path]:
    path = options["path"]
    # Some are read together with the files beside them.
    whole = path.parent if path.name == "network.json" else path
    paths = [
        whole,
        options.get("labels"),
        path.suffix == ".dat" and path.with_name("community.dat"),
        path.suffix == ".dat" and path.with_name("statistics.dat"),
        path.is_file() and path.with_name("network.json"),
    ]
    return [p for p in paths if isinstance(p, Path) and p.exists()]
