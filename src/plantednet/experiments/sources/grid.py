"""Each [[networks]] table is a grid of settings."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from plantednet.errors import InputError
from plantednet.experiments.functions import plain
from plantednet.experiments.sources import settings
from plantednet.experiments.sources.origins import Table
from plantednet.experiments.sources.settings import Setting
from plantednet.models.table import get_model
from plantednet.runtime.options import is_list
from plantednet.runtime.seeds import digest
from plantednet.tasks.communities.grouping import is_graph

KINDS: dict[str, Callable[[Table, Path], Setting]] = {
    "model": settings.of_model,
    "function": settings.of_function,
    "files": settings.of_files,
    "file": settings.of_file,
    "network": settings.of_network,
}
_NEVER_AXES = ("files", "network", "depends")
_PLACES = ("file", "files", "network", "labels")


@dataclass(frozen=True)
class Grid:
    kind: str
    fixed: Table
    axes: dict[str, list[Any]]
    tags: Table

    @classmethod
    def of(cls, table: Any) -> "Grid":
        table = {"network": table} if is_graph(table) else table
        if not isinstance(table, dict):
            raise InputError(f"expected a table or a network, not {table!r:.60}.")
        kinds = ["function"] if "function" in table else [kind for kind in KINDS if kind in table]
        if len(kinds) != 1:
            raise InputError("give exactly one of model, file, files, function and network.")
        for key in {"seed", "threads"} & table.keys():
            raise InputError(f"{key} is set by the experiment. Use seed and replicates at the top.")
        models = table["model"] if kinds == ["model"] else []
        declared = {
            name: entry
            for model in (models if isinstance(models, list) else [models])
            for name, entry in get_model(model).options.items()
        }
        fixed, axes = {}, {}
        for name, value in table.items():
            if is_list(value) and len(value) == 0 and name != "depends":
                raise InputError(f"{name} is an empty list. Give it a value, or leave it out.")
            is_axis = declared[name].is_axis(value) if name in declared else is_list(value)
            if is_axis and name not in _NEVER_AXES:
                axes[name] = value.tolist() if hasattr(value, "tolist") else value
            elif name != "tags":
                fixed[name] = value
        return cls(kinds[0], fixed, axes, _checked_tags(table.get("tags", {})))

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    @property
    def family(self) -> str | None:
        """The same for tables that differ only in their tags, and in which files those describe."""
        keys = {k: v for k, v in (self.fixed | self.axes).items() if k not in _PLACES}
        return digest(self.kind, plain(keys), sorted(self.tags)) if self.tags else None

    def settings(self, folder: Path) -> Iterator[Setting]:
        for values in itertools.product(*self.axes.values()):
            keys = self.fixed | dict(zip(self.axes, values, strict=True))
            setting = KINDS[self.kind](keys, folder)
            for tag in self.tags.keys() & {*setting.columns, *setting.members[0].columns}:
                raise InputError(f"the tag {tag} has the name of a parameter. Rename it.")
            yield replace(setting, columns=setting.columns | self.tags)


def _checked_tags(tags: Any) -> Table:
    tags = plain(tags)
    if not isinstance(tags, dict) or any(isinstance(v, list | dict) for v in tags.values()):
        raise InputError("tags must be a table of single values, such as { xi = 0.2 }.")
    return tags
