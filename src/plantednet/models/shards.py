"""Writing a streamed network as a folder of Parquet shards, here or on a Dask cluster."""

import json
import math
import shutil
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Union

import numpy as np
import polars as pl

from plantednet.core.network import Network
from plantednet.errors import InputError, log
from plantednet.formats import folder, ownership, parquet
from plantednet.formats.table import FORMATS
from plantednet.formats.tables import edge_table, node_table
from plantednet.models.hyperbolic.sampler.fast import tile_spans
from plantednet.models.shared_options import Size
from plantednet.models.streaming import (
    SHARD_EDGES,
    EdgeChunks,
    ModelOptions,
    StreamingModel,
    edge_chunks,
    streaming_plan,
)
from plantednet.models.table import get_model
from plantednet.references import MUSCOLONI_2018
from plantednet.runtime.cluster import cluster_map, connected, tidy_up
from plantednet.runtime.files import PathLike, exclusive, is_scratch, remove, staged
from plantednet.runtime.forks import require_unforked
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.machine import resolve_threads, spans, thread_map
from plantednet.runtime.options import citing, option
from plantednet.runtime.seeds import resolve_seed

if TYPE_CHECKING:
    from distributed import Client

_EDGES = FORMATS["parquet"].file_name

Cluster = Annotated[
    Union["Client", str, None],
    option(
        "A Dask client or a scheduler's address. Its workers write the shards, and must see out."
    ),
]


@dataclass(frozen=True)
class _Job:
    model: str
    options: dict[str, Any]
    record: str
    """The provenance as JSON, which identifies the network."""
    out: Path
    shard_edges: int


# A process places and sorts the nodes once, for all the shards that it writes.
_prepared: dict[str, EdgeChunks] = {}
_preparing = threading.Lock()


def _chunks(job: _Job) -> EdgeChunks:
    with _preparing:
        if job.record not in _prepared:
            _prepared.clear()
            _prepared[job.record] = edge_chunks(
                job.model, chunk_edges=job.shard_edges, **job.options
            )
        return _prepared[job.record]


def _forget() -> None:
    _prepared.clear()


def _shard_path(out: Path, part: str, index: int) -> Path:
    return out / part / f"part-{index:06}.parquet"


def _write_shard(job: _Job, part: str, index: int) -> None:
    marker = job.out / folder.INCOMPLETE
    if not marker.exists() or marker.read_text("utf-8") != job.record:
        raise InputError(
            f"A worker does not see this run in {job.out}. They must share the folder."
        )
    chunks = _chunks(job)
    growth = chunks._sampler.growth
    if part == _EDGES:
        edges = chunks._sampler.some_edges(chunks._spans[index])
        table, about = (
            edge_table(Network(growth.n, edges)),
            {"checksum": folder.checksum(edges, growth.n)},
        )
    else:
        start, stop = spans(growth.n, job.shard_edges // 4)[index]
        labels = None if chunks.labels is None else chunks.labels[start:stop]
        radii = growth.radii(growth.n, start, stop)
        nodes = Network(stop - start, np.empty((0, 2)), labels, chunks.angles[start:stop], radii)
        table = node_table(nodes).with_columns(pl.col("node") + start)
        about = {} if index else chunks.provenance
    with staged(_shard_path(job.out, part, index)) as scratch:
        metadata = {ownership.SHARD_KEY: json.dumps(about)}
        parquet.save(table, scratch, compression="snappy", metadata=metadata)


def _about(path: Path) -> Any:
    return json.loads(parquet.metadata(path)[ownership.SHARD_KEY])


def _claim_folder(out: Path, record: str, force: bool) -> None:
    """Keep the shards that the same request left, and clear any others only if forced."""
    marker = out / folder.INCOMPLETE
    resumes = marker.exists() and marker.read_text("utf-8") == record
    earlier = ownership.own_files(out)
    if earlier and not resumes and not force:
        raise InputError(
            f"{out} already holds another network. Choose another name, or replace it with --force."
        )
    leftovers = [path for path in [*out.glob("*/*"), *out.iterdir()] if is_scratch(path)]
    for path in leftovers + ([out / folder.RECORD] if resumes else earlier):
        remove(path)
    with staged(marker) as scratch:
        scratch.write_text(record, "utf-8")


@citing(MUSCOLONI_2018)
def write_shards(
    model: StreamingModel,
    n: Size,
    out: Annotated[PathLike, option("The folder to write.", shown_as="path")],
    *,
    shard_edges: Annotated[
        int, option("About how many edges a shard has.", ge=1000, le=2**27)
    ] = SHARD_EDGES,
    client: Cluster = None,
    force: Annotated[bool, option("Replace another network that the folder holds.")] = False,
    **options: ModelOptions,
) -> dict[str, Any]:
    """Write a hyperbolic network as a folder of Parquet shards, and return its provenance.

    The edges need not fit in memory. The same call resumes after an interruption.
    """
    require_unforked()
    target = Path(out).resolve()
    given: dict[str, Any] = {"n": n, **options}
    recipe, grower = streaming_plan(model, given, shard_edges)
    threads = resolve_threads(given.get("threads"))
    growth, marker = grower.growth, target / folder.INCOMPLETE
    ownership.own_files(target)  # Before the lock puts a file in somebody else's folder.
    with connected(client) as cluster, exclusive(target):
        if given.get("seed") is None and (unfinished := folder.unfinished_request(target)):
            given["seed"] = unfinished["seed"]
        given["seed"] = resolve_seed(given.get("seed"))
        request = get_model(model).provenance(recipe, given["seed"]) | {"shard_edges": shard_edges}
        job = _Job(model, given, json.dumps(request), target, shard_edges)
        counts = {
            _EDGES: len(tile_spans(growth, shard_edges)),
            folder.NODES_PARQUET: len(spans(growth.n, shard_edges // 4)),
        }
        _require_disk(target, 7.0 * growth.edge_count + 20.0 * growth.n)
        _claim_folder(target, job.record, force)
        shards = [(part, index) for part, count in counts.items() for index in range(count)]
        missing = [shard for shard in shards if not _shard_path(target, *shard).exists()]
        log.warning(
            f"Writing {len(missing)} of {len(shards)} shards. If stopped, run it again to resume."
        )
        _write_all(job, missing, cluster, threads)
        first_nodes = _shard_path(target, folder.NODES_PARQUET, 0)
        provenance: dict[str, Any] = _about(first_nodes)
        sizes = {"edges": growth.edge_count, "mean_degree": 2 * growth.edge_count / growth.n}
        provenance["achieved"] = sizes | provenance.get("achieved", {})
        checksum = (
            sum(_about(_shard_path(target, _EDGES, i))["checksum"] for i in range(counts[_EDGES]))
            % folder.CHECKSUMS
        )
        layout = {"n": growth.n, "edges": growth.edge_count, "directed": False, "weighted": False}
        nodes = pl.read_parquet(first_nodes, n_rows=0, glob=False)
        folder.write_record(
            target, provenance, nodes, format="parquet", **layout, checksum=checksum
        )
        marker.unlink()
    return provenance


def _require_disk(out: Path, needed: float) -> None:
    room = shutil.disk_usage(out).free + sum(path.stat().st_size for path in out.rglob("part-*"))
    if needed > room:
        raise InputError(
            f"The shards need {needed / 1e9:,.1f} GB, and {out} has room for {room / 1e9:,.1f}."
        )


def _write_all(job: _Job, shards: list[tuple[str, int]], cluster: Any, threads: int) -> None:
    try:
        if cluster is None:
            interruptible(
                thread_map, lambda shard: _write_shard(job, *shard), shards, threads, size=math.inf
            )
        else:
            list(cluster_map(cluster, _write_shard, ((None, (job, *shard)) for shard in shards)))
    finally:
        _forget()
        if cluster is not None:
            tidy_up(lambda: cluster.run(_forget, on_error="ignore"))
