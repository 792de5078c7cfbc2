"""One point of a [[networks]] table, as the networks that it stands for."""

import glob
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from plantednet import __version__
from plantednet.errors import InputError
from plantednet.experiments.blobs import content_hash
from plantednet.experiments.dependencies import fingerprints
from plantednet.experiments.functions import plain, user_function, watching
from plantednet.experiments.sources.generated import as_labelled_network
from plantednet.experiments.sources.origins import (
    FromFile,
    FromFunction,
    FromModel,
    FromObject,
    Origin,
    Table,
    hashes_of,
    packed_network,
)
from plantednet.experiments.spec import Custom, parse
from plantednet.formats.reading import read
from plantednet.models.table import MODELS, get_model
from plantednet.runtime.options import Options, option
from plantednet.runtime.seeds import digest


@dataclass(frozen=True)
class Facts:
    """What decides whether a method or a score can work on a network."""

    n: int
    labelled: bool
    overlapping: bool
    placed: bool


@dataclass(frozen=True)
class Member:
    identity: str
    """The seeds derive from it, so that more settings or files change no earlier network."""
    origin: Origin
    columns: Table = field(default_factory=dict)
    must_be_stored: bool = False


@dataclass(frozen=True)
class Setting:
    name: str
    columns: Table
    members: list[Member]
    is_list: bool = False
    """Then each member is one replicate. Otherwise the one member gives them all."""
    facts: Facts | None = None
    """If they are known without making or reading a network."""


def of_model(keys: Table, folder: Path) -> Setting:
    model = get_model(keys.pop("model"))
    version: list[Any] = [model.version, __version__, np.__version__]
    version += filter(None, [MODELS.plug_in_version(model.name)])
    as_written = model.input_files(keys)
    for name, path in as_written.items():
        keys[name] = folder / path
        version += hashes_of({"path": folder / path})
    recipe = model.plan(keys)
    model.require_room(recipe)
    if has_objects := not _is_plain(keys):
        version.append(fingerprints.of_object({k: keys[k] for k in keys.keys() - as_written}))
    columns = {"model": model.name, **recipe.parameters, **as_written}
    member = Member(digest(plain(columns)), FromModel(model.name, keys, version), {}, has_objects)
    facts = Facts(
        columns.get("n", 0), recipe.has_communities, recipe.overlapping, model.has_coordinates
    )
    return Setting(model.name, columns, [member], facts=facts)


def _is_plain(keys: Table) -> bool:
    try:
        json.dumps(
            keys, default=lambda value: list(value) if isinstance(value, range) else value.tolist()
        )
    except (AttributeError, TypeError):
        return False
    return True


def of_function(keys: Table, folder: Path) -> Setting:
    own = parse(Custom, {k: keys.pop(k) for k in ("function", "depends", "version") if k in keys})
    function = user_function(own.function, keys, watching(folder, own.depends))
    columns = {"function": function.name.removeprefix("__main__:"), **plain(keys)}
    origin = FromFunction(function, [function.fingerprint, own.version, own.depends])
    member = Member(digest(columns), origin, must_be_stored=True)
    return Setting(function.name.partition(":")[2], columns, [member])


def of_network(keys: Table, folder: Path) -> Setting:
    given = keys.pop("network")
    for key in keys:
        raise InputError(f"{key} has no effect on a network that is given. Use tags for a column.")
    members, is_list = [], isinstance(given, list)
    for network in map(as_labelled_network, given if is_list else [given]):
        content = content_hash(packed_network(network))
        members.append(Member(content, FromObject(network, content), must_be_stored=True))
    name = network.provenance.get("model") or network.provenance.get("file") or "network"
    return Setting(name, {"network": f"{name} {members[0].identity[:6]}"}, members, is_list)


def _file_keys(
    file: Annotated[Path, option("A network folder or file.")],
    weighted: Annotated[bool, option("False drops its weights.")] = True,
) -> None:
    """The keys of a table with a file, beside those of `read`."""


_FILE_KEYS = Options(_file_keys, unknown_as="key")
_FILE_KEYS.update(Options(read, skip=["path"]))


def of_file(keys: Table, folder: Path, labels_beside: bool = False) -> Setting:
    checked = _FILE_KEYS.check(keys)
    file = Path(checked.pop("file"))
    options = {key: value for key, value in checked.items() if value != _FILE_KEYS[key].default}
    columns = {"file": str(file)} | {key: str(value) for key, value in options.items()}
    options["path"] = path = folder / file.expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist. Paths start at the experiment's folder.")
    if "labels" in options:
        places = [path, path.parent, folder] if labels_beside else [folder]
        files = filter(Path.is_file, (place / str(options["labels"]) for place in places))
        options["labels"] = next(files, str(options["labels"]))
    seeded = {key: value for key, value in columns.items() if (key, value) != ("directed", "False")}
    member = Member(digest(seeded), FromFile(options, hashes_of(options)))
    return Setting(file.name or str(file), columns, [member])


def of_files(keys: Table, folder: Path) -> Setting:
    given = keys.pop("files")
    patterns, matches = (
        [str(p) for p in (given if isinstance(given, list) else [given])],
        dict[str, None](),
    )
    for pattern in patterns:
        found = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)
        if not found:
            raise InputError(f"no file matches {pattern!r}. Paths start at {folder}.")
        matches |= dict.fromkeys(sorted(found, key=_in_natural_order))
    singles = [of_file(keys | {"file": match}, folder, labels_beside=True) for match in matches]
    members = [
        Member(single.members[0].identity, single.members[0].origin, {"file": match})
        for single, match in zip(singles, matches, strict=True)
    ]
    shared = {key: value for key, value in singles[0].columns.items() if key != "file"}
    folders = [part for part in Path(patterns[0]).parts if re.fullmatch(r"\w[^*?\[]*", part)]
    name = folders[0] if folders and not Path(patterns[0]).is_absolute() else "files"
    return Setting(name, {"files": " ".join(patterns), **shared}, members, is_list=True)


def _in_natural_order(name: str) -> list[str | int]:
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name))]
