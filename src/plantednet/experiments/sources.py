"""Where an experiment's networks come from: each [[networks]] table is a grid of settings."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from plantednet import __version__
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.experiments.dependencies import fingerprints
from plantednet.experiments.spec import FileBlock, parse
from plantednet.formats.reading import read
from plantednet.models.base_graphs.bases import BASES
from plantednet.models.table import get_model
from plantednet.runtime.seeds import digest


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
        lists_of_numbers = {
            name
            for model in (models if isinstance(models, list) else [models])
            for name, entry in get_model(model).signature.parameters.items()
            if "numbers" in getattr(entry.annotation, "__metadata__", ())
        }
        axes: dict[str, Any] = {}
        for name, value in block.items():
            if not isinstance(value, list | tuple | range | np.ndarray):
                continue
            if len(value) == 0:
                raise InputError(f"{name} is an empty list. Give it a value, or leave it out.")
            is_one_value = name in lists_of_numbers or name == "mixture"
            if not is_one_value or isinstance(value[0], str | list | tuple | np.ndarray):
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
    as_written = {}
    base = setting.get("base")
    if isinstance(base, str | Path) and base not in BASES:
        as_written["base"], setting["base"] = str(base), folder / base
        version += _contents({"path": folder / base})
    recipe = model.plan(setting)
    model.require_room(recipe)
    columns = {"model": model.name, **recipe.parameters, **as_written}
    return Source(columns, model.name, setting, version, recipe.has_communities, recipe.overlapping)


def _stored(setting: dict[str, Any], folder: Path) -> Source:
    block = parse(FileBlock, setting)
    options: dict[str, Any] = block.model_dump(exclude={"file"}, exclude_defaults=True)
    columns = {"file": str(block.file)} | {key: str(value) for key, value in options.items()}
    options["path"] = folder / block.file.expanduser()
    if not options["path"].exists():
        raise InputError(
            f"{options['path']} does not exist. Paths start at the experiment's folder."
        )
    if block.labels and (folder / block.labels).is_file():
        options["labels"] = folder / block.labels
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
