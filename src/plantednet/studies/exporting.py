"""An experiment's networks as folders with a manifest, for programs in other languages."""

import io
from pathlib import Path
from typing import Annotated

import polars as pl

from plantednet.errors import InputError, log
from plantednet.experiments.outputs import Outputs
from plantednet.formats.table import FORMATS
from plantednet.formats.text.lines import write_table
from plantednet.formats.writing import check_target
from plantednet.runtime.files import PathLike, require_free
from plantednet.runtime.options import document, option
from plantednet.studies.stored import StoredResults, results

MANIFEST = "manifest.csv"
_WRITTEN = ", ".join(name for name, entry in FORMATS.items() if entry.write)


@document
def export(
    folder: Annotated[PathLike, option("The `out` of a finished run.", shown_as="str or path")],
    out: Annotated[PathLike, option("The folder to write.", shown_as="str or path")],
    *,
    format: Annotated[
        str | None,
        option(f"Of the edges: one of {_WRITTEN}. By default tsv."),
    ] = None,
    force: Annotated[bool, option("Write into a folder that holds other files.")] = False,
) -> pl.DataFrame:
    """Write an experiment's networks, each as a network folder, and return their manifest.

    The manifest, which is also written as manifest.csv, has each network's `path`, and joins
    results.csv on `setting` and `replicate`. For link prediction, `hidden` names a file of the
    links that methods did not see.
    """
    opened, target = results(folder), Path(out)
    require_free(target, force)
    if target.is_file():
        raise InputError(f"{target} is a file. Give the name of a folder.")
    columns = [*opened.record.parameters, "setting", "replicate", "seed", "nodes", "edges"]
    firsts = opened.table.with_row_index("@row").unique(
        ["setting", "replicate"], keep="first", maintain_order=True
    )
    opened.index.network_number(0)  # An old or edited folder is refused before anything is written.
    outputs = Outputs(target)
    files = [
        _write_one(opened, row, f"setting-{setting}/replicate-{replicate}", outputs, format, force)
        for row, setting, replicate in firsts.select("@row", "setting", "replicate").iter_rows()
    ]
    paths = pl.DataFrame(files, infer_schema_length=None)
    own = firsts.select(columns).rename(lambda name: f"{name}_requested" if name in paths else name)
    manifest = paths.hstack(own)
    write_table(manifest, text := io.BytesIO(), separator=",")
    outputs.write(MANIFEST, text.getvalue())
    return manifest


def _write_one(
    opened: StoredResults, row: int, name: str, outputs: Outputs, format: str | None, force: bool
) -> dict[str, str | None]:
    check_target(outputs.folder / name, format, force)
    try:
        network, hidden = opened.network(row), opened.hidden(row)
    except InputError as error:
        if opened.table["nodes"][row] is not None:
            raise
        log.warning(f"{name} is left out, as it failed in the run too: {error}")
        return {"path": None}
    network.write(outputs.folder / name, format=format, force=force)
    if len(hidden) == 0:
        return {"path": name}
    write_table(pl.from_numpy(hidden, orient="row"), text := io.BytesIO(), header=False)
    outputs.write(file := f"{name}-hidden.tsv", text.getvalue())
    return {"path": name, "hidden": file}
