"""Writing a network, as a folder or as a single file."""

from pathlib import Path

from plantednet.core.any_graph import as_network
from plantednet.core.network import GraphLike
from plantednet.errors import InputError, log
from plantednet.formats import folder, foreign, ownership
from plantednet.formats.definition import contents
from plantednet.formats.table import FORMATS, format_by_suffix
from plantednet.runtime.files import PathLike, require_free, staged
from plantednet.runtime.forks import require_unforked

_NOT_FOLDERS = (
    *(".dat", ".gz", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".bin", ".ckpt"),
    *(".safetensors", ".tab", ".ncol", ".el", ".mm", ".clu", ".tex", ".md"),
)
"""Beside the suffixes of the formats that are known, whether they are read or not."""


def _choices() -> str:
    suffixes = [entry.suffixes[0] for entry in FORMATS.values() if entry.write and entry.suffixes]
    return f"Give a folder's name, or a file's that ends in one of {', '.join(suffixes)}."


def check_target(path: Path, format: str | None, force: bool) -> str:
    """The format to write in. Commands ask before they start their work."""
    by_suffix = format_by_suffix(path)
    name = format or by_suffix or "tsv"
    if FORMATS[name].write is None:
        raise InputError(f"The format {name} can be read but not written. {_choices()}")
    if (suffix := path.suffix.lower()) in _NOT_FOLDERS or foreign.by_suffix(suffix):
        raise InputError(f"Cannot write a {path.suffix} file. {_choices()}")
    if by_suffix is None:
        ownership.replaceable_files(path, force)
    elif name != by_suffix:
        raise InputError(f"Cannot write {path.name} as {name}. Give a folder's name instead.")
    else:
        require_free(path, force)
    return name


def write(
    graph: GraphLike, path: PathLike, *, format: str | None = None, force: bool = False
) -> None:
    """`Network.write`, for any graph."""
    require_unforked()
    network, target = as_network(graph), Path(path)
    entry = FORMATS[check_target(target, format, force)]
    assert entry.write is not None
    if not format_by_suffix(target):
        with ownership.atomic_folder(target, force) as scratch:
            folder.write_folder(network, scratch, entry)
        return
    with staged(target, force=force) as scratch:
        entry.write(network, scratch)
    if lost := sorted(contents(network) - entry.holds):
        log.warning(f"A {target.suffix} file holds no {' or '.join(lost)}. A folder does.")
